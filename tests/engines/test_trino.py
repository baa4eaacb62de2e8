"""What is particular to Trino: its catalogs, its cluster, and the latency of each statement."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy
from oracle import KINDS, MIXED, close, mixed_rows
from pages import blocks
from production import CLASSES, filled, retrain
from sandbox import Trino

import sqlnb
from sqlnb import SqlnbError
from sqlnb.engines.trino.database import TrinoDatabase

pytestmark = [pytest.mark.engines("trino"), pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")]


def scores(model, **rows):
    return sorted(model.predict(keep="id", proba=True, **rows).fetch()[1])


@pytest.fixture
def expected(duck):
    duck.create("t", MIXED, mixed_rows(120))
    return list(map(close, scores(sqlnb.train(duck.db, table="t", **KINDS), table="t")))


@pytest.mark.core("trino")
def test_a_small_training_takes_few_statements(box, sent):
    box.create("t", MIXED, mixed_rows(120))
    sqlnb.train(box.db, table="t", **KINDS)
    views = sum("CREATE OR REPLACE VIEW" in statement and "sqlnb:model" in statement for statement in sent)
    assert views == 9 and len(sent) - views <= 15
    sent.clear()
    sqlnb.train(box.db, table="t", replace=True, **KINDS)
    assert len(sent) <= 15


def test_a_large_model_is_smoothed_by_trino_itself(box, expected, monkeypatch):
    monkeypatch.setattr(TrinoDatabase, "few_counts", 0)
    box.create("t", MIXED, mixed_rows(120))
    assert scores(sqlnb.train(box.db, table="t", **KINDS), table="t") == expected


@pytest.mark.parametrize("catalog", ["delta", "hive"])
@pytest.mark.core("trino")
def test_other_catalogs_are_read_and_not_written(box, expected, sent, tmp_path, catalog):
    box.create("t", MIXED, mixed_rows(120))
    there, url = f"{catalog}.{box.database}", box.db.replace("/lake/", f"/{catalog}/")
    box.sql(f"CREATE SCHEMA {there}")
    box.sql(f"CREATE TABLE {there}.t AS SELECT id, colour, CAST(size AS SMALLINT) AS size, x, body, y FROM t")
    with pytest.raises(SqlnbError, match=r"cannot replace a table in one step.*--store"):
        sqlnb.train(url, table="t", **KINDS)
    model = sqlnb.train(url, table="t", store=tmp_path / "m.duckdb", **KINDS)
    assert scores(model, table="t") == expected
    assert model.evaluate(table="t").rows == 120
    with pytest.raises(SqlnbError, match="cannot replace a table in one step"):
        model.predict(table="t", into="scored")
    assert all(statement.startswith(("SELECT", "WITH")) for statement in sent)

    # Iceberg has no SMALLINT.
    model = sqlnb.train(box.db, table=f"{there}.t", model="m", **KINDS)
    model.predict(table=f"{there}.t", keep="id,size", proba=True, into="scored")
    assert [(row[0], *row[2:]) for row in sorted(box.sql("SELECT * FROM scored"))] == expected


def test_a_table_keeps_its_partitioning_and_comments(box):
    model = filled(box)
    model.predict(table="t", into="scored")
    box.sql("ALTER TABLE scored SET PROPERTIES partitioning = ARRAY['prediction']")
    box.sql("COMMENT ON COLUMN scored.probability IS 'how sure'")
    model.predict(table="other", keep=[], into="scored", replace=True)
    [(definition,)] = box.sql("SHOW CREATE TABLE scored")
    assert "partitioning = ARRAY['prediction']" in definition and "COMMENT 'how sure'" in definition


def test_forgotten_counts_stay_in_no_snapshot_and_a_lent_engine_is_left_as_it_was(box):
    filled(box)
    with sqlalchemy.create_engine(box.db).connect() as connection:
        model = sqlnb.load(connection).update(table="other").forget(table="other")
        assert model.class_counts == CLASSES
        assert connection.connection.dbapi_connection._client_session.properties == {}
    assert box.sql('SELECT COUNT(*) FROM "m__store$snapshots"') == [(1,)]


def test_a_stored_query_is_never_run(box):
    filled(box)
    with pytest.raises(SqlnbError, match=r"may be another user's.*--query"):
        retrain(box, table=None, query="SELECT * FROM t").refresh()


@pytest.mark.core("trino")
def test_the_manuals_page(box, tmp_path):
    box.sql("CREATE SCHEMA IF NOT EXISTS hive.sales")
    box.sql(
        """CREATE TABLE IF NOT EXISTS hive.sales.customers AS
        SELECT n AS id, IF(n % 2 = 0, 'basic', 'plus') AS plan, n % 60 AS tenure, IF(n % 60 < 20, 'yes', 'no') AS churned
        FROM UNNEST(sequence(1, 600)) AS t (n)"""
    )
    box.sql("CREATE TABLE leads AS SELECT id, plan, tenure FROM hive.sales.customers LIMIT 5")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "SQLNB_DB": box.db}
    for _, code in blocks("docs/warehouses.md", "## Trino"):
        done = subprocess.run(
            ["bash", "-euc", code], env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    assert box.sql("SELECT COUNT(prediction) FROM scored") == [(5,)]


def test_a_coordinator_and_two_workers(installed, expected, tmp_path):
    with installed.serve(tmp_path, workers=2, settings={"query-manager.required-workers": 2}) as url:
        box = Trino(url, tmp_path)
        box.create("t", MIXED)
        # Each INSERT writes a file of its own, and the files are dealt out among the workers.
        for first in range(0, 120, 20):
            box.insert("t", mixed_rows(120)[first : first + 20])
        sqlnb.train(box.db, table="t", **KINDS).predict(table="t", keep="id", proba=True, into="scored")
        assert sorted(box.sql("SELECT * FROM scored")) == expected
        readers = box.sql(
            """SELECT DISTINCT t.node_id FROM system.runtime.tasks AS t
            JOIN system.runtime.queries AS q ON q.query_id = t.query_id
            JOIN system.runtime.nodes AS n ON n.node_id = t.node_id AND NOT n.coordinator
            WHERE q.query LIKE 'CREATE TABLE%scored%' AND t.physical_input_bytes > 0"""
        )
        assert len(readers) == 2
