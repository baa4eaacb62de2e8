"""What is particular to Spark: its quoting and types, versions in place of transactions, and Connect."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from oracle import KINDS, MIXED, close, mixed_rows, probabilities, textbook
from sandbox import Spark
from servers.spark import LOOPBACK, serve_cluster

import sqlnb
from sqlnb import SqlnbError
from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family, Name, number_text
from sqlnb.engines import locking
from sqlnb.engines.connect import connect
from sqlnb.engines.spark import database as spark_models

pytestmark = [
    pytest.mark.engines("spark"),
    pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning"),
]

AWKWARD = ["${x}", "${env:HOME}", "back\\slash\\", "it's", "\\'; --", "nul\0", "'" * 60, "", "é\n"]
SMALL = "SELECT * FROM VALUES ('a', 1), ('a', 1), ('b', 2), ('b', 2) AS v (x, y)"


def small(box, query=SMALL, **options):
    return sqlnb.train(box.db, query=query, model="m", categorical="x", **options)


def versions(box):
    return sorted(name for name in box.names() if name[-1].isdigit())


@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize("escaped", ["false", "true"])
@pytest.mark.core("spark")
def test_literals_stay_data(box, copies, escaped):
    rows = [(text, -(2**63), 5e-324) for text in AWKWARD] * copies + [(None, None, None)]
    box.db.conf.set("spark.sql.parser.escapedStringLiterals", escaped)
    try:
        with connect(box.db).session() as db:
            columns = {"a": Family.TEXT, "b": Family.INTEGER, "c": Family.FLOAT}
            assert db.fetch(db.dialect.rows(columns, rows)) == rows
    finally:
        box.db.conf.unset("spark.sql.parser.escapedStringLiterals")


@pytest.mark.core("spark")
def test_numbers_are_spelled_as_in_python(box):
    rng = random.Random(0)
    numbers = [rng.uniform(-1, 1) * 10 ** rng.randint(-25, 25) for _ in range(500)]
    numbers += [2e23, 1e-5, 1e-4, 0.002, 1e7 + 0.5, 1e18, 1e300, 5e-324, -0.0]
    with connect(box.db).session() as db:
        text = db.expand("number_text", Sql("x"), Family.FLOAT)
        rows = db.dialect.rows({"x": Family.FLOAT}, [[x] for x in numbers])
        assert db.fetch(Sql(f"SELECT {text} FROM ({rows})")) == [(number_text(x),) for x in numbers]


@pytest.mark.core("spark")
def test_substitution_never_reaches_names_or_values(box):
    rows = box.db.createDataFrame([(text, text) for text in AWKWARD[:4]], ["it's `${x}`\\", "y"])
    rows.write.saveAsTable("t")
    model = sqlnb.train(box.db, table="t")
    model.predict(table="t", proba=True, view="scored")
    scored = box.db.table("scored")
    assert scored.columns[0] == rows.columns[0]
    assert scored.columns[4:] == [f"p_{label}" for label in model.classes]
    assert sorted(row[:4] for row in scored.collect()) == [(x, x, x, close(0.4)) for x in sorted(AWKWARD[:4])]


def test_own_types_in_a_temporary_view_and_an_untouched_session(box):
    box.sql(
        "CREATE TABLE t (padded CHAR(4), folded STRING COLLATE UTF8_LCASE, tags ARRAY<STRING>, "
        "day DATE, y DECIMAL(4, 2)) USING parquet"
    )
    box.sql(
        "INSERT INTO t VALUES ('a', 'a', array('X y', NULL), DATE '2020-01-01', 1.5), "
        "('b', 'A', array(), NULL, 2)"
    )
    box.sql("CREATE TEMPORARY VIEW passing AS SELECT * FROM t")
    settings, before = box.db.conf.getAll, box.names()
    model = sqlnb.train(box.db, table="passing", model="m")
    counted = [("folded", "A"), ("folded", "a"), ("padded", "a"), ("padded", "b"), ("tags", "X y")]
    assert sorted(box.sql("SELECT feature, value FROM m_counts")) == counted
    predicted = model.predict(table="passing", keep=[]).to_arrow()["prediction"].to_pylist()
    assert sorted(predicted) == [Decimal("1.50"), Decimal("2.00")]
    with pytest.raises(SqlnbError, match="temporary view"):
        sqlnb.train(box.db, table="passing", model="following", live=True)
    with pytest.raises(SqlnbError, match="only ASCII letters"):
        sqlnb.train(box.db, table="passing", model="a-b")
    model.drop()
    assert (box.db.conf.getAll, box.names()) == (settings, before)
    box.sql("DROP VIEW passing")


@pytest.mark.core("spark")
def test_readers_see_a_whole_model_after_every_statement_of_a_replacement(box, monkeypatch):
    small(box)
    box.sql("CREATE VIEW mine AS SELECT CAST(label AS STRING) AS label, n FROM m_class_counts")
    running = box.db.table("mine")
    seen, execute = [], spark_models.SparkDatabase.execute

    def watched(db, sql):
        execute(db, sql)
        seen.append(sorted(box.sql("SELECT * FROM mine")))

    monkeypatch.setattr(spark_models.SparkDatabase, "execute", watched)
    small(box, "SELECT * FROM VALUES ('a', 'no'), ('b', 'yes') AS v (x, y)", replace=True)
    old, new = [("1", 2), ("2", 2)], [("no", 1), ("yes", 1)]
    assert seen == [old] * seen.count(old) + [new] * seen.count(new)
    assert seen[-1] == new
    assert sorted(map(tuple, running.collect())) == old


def test_old_versions_go_after_a_while_or_with_forgotten_rows(box, monkeypatch):
    model = small(box)
    model.update(query=SMALL, again=True)
    first, second = versions(box)
    monkeypatch.setattr(spark_models, "GRACE", 0)
    model.update(alpha=2)
    assert versions(box)[0] == second != first
    model.forget(query=SMALL)
    assert len(versions(box)) == 1
    assert model.class_counts == {1: 2, 2: 2}


@pytest.mark.core("spark")
def test_one_writer_at_a_time(box, monkeypatch):
    model = small(box)
    before = box.names()
    monkeypatch.setattr(locking, "LOCK_WAIT", 0)
    with connect(box.db).session(write=True) as other:
        other.lock(other.qualify(Name((), "m__store")))
        for _ in range(2):
            with pytest.raises(SqlnbError, match="Another writer"):
                model.update(query=SMALL, again=True)
    assert box.names() == before
    monkeypatch.setattr(locking, "LOCK_WAIT", 600)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: sqlnb.load(box.db, "m").update(query=SMALL, again=True), range(2)))
    assert sqlnb.load(box.db, "m").class_counts == {1: 6, 2: 6}


@pytest.mark.core("spark")
def test_a_prediction_that_fails_keeps_the_last(box):
    model = small(box)
    model.predict(query=SMALL, keep=[], into="scored")
    before = box.names()
    failing = f"SELECT x, CAST(raise_error('broken') AS INT) AS z FROM ({SMALL})"
    with pytest.raises(SqlnbError, match="broken"):
        model.predict(query=failing, into="scored", replace=True)
    assert box.names() == before
    assert sorted(box.sql("SELECT prediction FROM scored")) == [(1,), (1,), (2,), (2,)]


@pytest.mark.core("spark")
def test_a_server_that_is_down_is_refused_without_the_token(installed, monkeypatch):
    from pyspark.sql.connect.client.retries import RetryPolicyState

    # As many attempts, without the waits between them.
    wait = RetryPolicyState.next_attempt
    monkeypatch.setattr(RetryPolicyState, "next_attempt", lambda *given: wait(*given) and 0)
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        address = f"sc://{LOOPBACK}:{deaf.getsockname()[1]}"
        for url, cause in {
            "/;token=hunter2": "cannot be reached",
            "/;hunter2": "not a Spark Connect",
        }.items():
            with pytest.raises(SqlnbError, match=cause) as refusal:
                sqlnb.models(address + url)
            assert "hunter2" not in str(refusal.value)


def test_connect_to_a_separate_executor(installed, tmp_path):
    """With Spark's default settings too, so with generated code and adaptive plans."""
    from pyspark.sql.connect.session import SparkSession

    rows = mixed_rows(60)
    with serve_cluster(tmp_path) as url, SparkSession(url) as session, Spark(session, tmp_path) as remote:
        remote.create("ask", MIXED, rows)
        sqlnb.train(url, table=f"{remote.database}.ask", **KINDS)
        assert probabilities(sqlnb.load(session)) == close(textbook(rows, rows))
        assert SparkSession.getActiveSession() is None
        assert session.conf.get("spark.master").startswith("local-cluster")
