"""What is particular to ClickHouse: its users' rights, its clients, its types and its kinds of table."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from oracle import KINDS, MIXED, close, mixed_rows
from pages import blocks
from production import CLASSES, filled
from routes import in_sql

import sqlnb
from sqlnb import SqlnbError

pytestmark = [pytest.mark.engines("clickhouse"), pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")]


@pytest.fixture
def sessions(box):
    if box.client.server_version.startswith("25."):
        pytest.skip("this release of chdb has one session for all")


@pytest.fixture
def reader(box, sessions):
    """The URL of a user under readonly=1."""
    return box.db.replace("default:", "reader:")


def scores(model, **rows):
    return sorted(model.predict(keep="id", proba=True, **rows).fetch()[1])


def test_one_under_readonly_keeps_the_model_elsewhere(box, duck, reader, tmp_path):
    for each in (box, duck):
        each.create("t", MIXED, mixed_rows(90))
    twin, store = sqlnb.train(duck.db, table="t", **KINDS), tmp_path / "models.duckdb"
    with pytest.raises(SqlnbError, match=r"may not do that.*--store"):
        sqlnb.train(reader, table="t", **KINDS)
    model = sqlnb.train(reader, table="t", store=store, **KINDS)
    assert scores(model, table="t") == list(map(close, scores(twin, table="t")))
    assert model.evaluate(table="t").log_loss == close(twin.evaluate(table="t").log_loss)
    assert sqlnb.cross_validate(reader, table="t", folds=2, **KINDS).rows == 90
    assert box.names() == {"t"}


def test_a_model_too_large_for_one_under_readonly_is_refused_unless_it_is_beside_the_rows(
    box, reader, tmp_path
):
    box.sql(
        "CREATE TABLE t AS SELECT number AS id, hex(MD5(toString(id))) AS code, id % 2 AS y FROM numbers(9000)"
    )
    model = sqlnb.train(reader, table="t", features="code", categorical="code", store=tmp_path / "m.duckdb")
    with pytest.raises(SqlnbError, match=r"has [\d,]+ bytes, and clickhouse takes 262,144.*beside the rows"):
        model.predict(table="t").fetch()
    sqlnb.train(box.db, table="t", features="code", categorical="code")
    rows = sqlnb.load(reader).predict(table="t", keep="y").fetch()[1]
    assert len(rows) == 9000 and all(y == prediction for y, prediction, _ in rows)


def test_a_wrong_password_is_not_shown(box):
    with pytest.raises(SqlnbError, match="refused the user or password") as refusal:
        sqlnb.models(re.sub(r":[^:@]*@", ":hunter2@", box.db))
    assert "hunter2" not in str(refusal.value)


def test_a_lent_client_is_left_as_it_was_and_its_row_limit_cuts_nothing(box):
    import clickhouse_connect

    filled(box)
    client = clickhouse_connect.get_client(dsn=box.db, query_limit=2, tz_mode="naive_utc")
    client.command("CREATE TEMPORARY TABLE mine AS SELECT * FROM t")
    before = dict(client.params)
    model = sqlnb.train(client, query="SELECT * FROM mine", model="lent")
    assert model.class_counts == CLASSES
    assert len(model.predict(query="SELECT * FROM mine").to_dicts()) == 8
    assert (client.params, client.query_limit) == (before, 2)


def test_its_own_types_are_read_alike_by_every_route(box):
    box.sql(
        """CREATE TABLE ask AS SELECT
            toInt32(number) AS id, toLowCardinality(['Oslo', 'Rome'][number % 2 + 1]) AS town,
            CAST(number % 3 + 1 AS Enum('a', 'b', 'c')) AS grade, toFixedString(['x', 'yy'][number % 2 + 1], 3) AS code,
            bitNot(toUInt64(number % 4)) AS huge, toFloat32(number % 3 / 10) AS single, number % 3 = 0 AS flag,
            toDecimal64(number / 4, 2) AS price, unhex(['FF', 'FE', '61'][number % 3 + 1]) AS src,
            toDateTime('2024-03-01 00:30:00', 'Asia/Tokyo') + number * 3600 AS seen,
            [['p', 'q'], ['q'], []][number % 3 + 1] AS words, ['A', 'B', 'B'][number % 3 + 1] AS y
        FROM numbers(30)"""
    )
    categories = "town,grade,code,huge,single,flag,src"
    model = sqlnb.train(box.db, table="ask", model="m", exclude="id", categorical=categories, dates="seen")
    values = {feature: set() for feature in model.features}
    for feature, value in box.sql("SELECT feature, value FROM m_counts"):
        values[feature].add(value)
    assert values["code"] == {"x", "yy"} and values["single"] == {"0", "0.1", "0.2"}
    assert str(2**64 - 1) in values["huge"] and len(values["src"]) == 3 and values["words"] == {"p", "q"}
    assert values["seen.month"] == {"2", "3"}
    found = in_sql(box, model)
    assert found == dict.fromkeys(found, close(found["table"]))


def test_the_arithmetic_avoids_the_functions_that_a_server_approximates(box, sent):
    box.create("t", MIXED, mixed_rows(60))
    for options in (KINDS, KINDS | {"text_model": "complement"}, {"auto": True, "exclude": "id"}):
        sqlnb.train(box.db, table="t", replace=True, **options).predict(table="t", reasons=1).fetch()
    assert any("log2(" in statement for statement in sent)
    assert [
        found[0] for statement in sent if (found := re.search(r"\b(ln|log|exp)\(", statement, re.I))
    ] == []


def test_a_database_that_cannot_exchange_tables_is_only_read(box, tmp_path):
    filled(box)
    box.sql(f"CREATE DATABASE {box.database}_memory ENGINE = Memory")
    with pytest.raises(SqlnbError, match=r"engine Memory.*--store"):
        sqlnb.train(box.db, table="t", model=f"{box.database}_memory.m")
    box.sql(f"DROP DATABASE {box.database}_memory")


def test_a_table_keeps_what_was_added_to_it(box):
    model = filled(box)
    model.predict(table="t", into="scored")
    box.sql("ALTER TABLE scored ADD INDEX sure probability TYPE minmax, ADD COLUMN seen String DEFAULT 'no'")
    model.predict(table="other", proba=True, into="scored", replace=True)
    assert box.sql("SELECT seen, COUNT(p_A) FROM scored GROUP BY seen") == [("no", 6)]
    assert box.sql("SELECT name FROM system.data_skipping_indices WHERE database = currentDatabase()") == [
        ("sure",)
    ]


def test_a_stored_query_runs_only_for_the_user_who_gave_it(box, reader):
    filled(box)
    model = sqlnb.train(box.db, query="SELECT * FROM t", model="m", replace=True)
    assert model.refresh().class_counts == CLASSES
    [(select,)] = box.sql(
        "SELECT as_select FROM system.tables WHERE database = currentDatabase() AND name = 'm__query'"
    )
    forged = select + ', 1 AS " DEFINER = default SQL SECURITY "'
    box.sql(f"CREATE OR REPLACE VIEW m__query AS ({forged}) COMMENT 'sqlnb:model'")
    with pytest.raises(SqlnbError, match="not given by this user"):
        model.refresh()


def test_the_manuals_page(box, tmp_path):
    box.sql(
        """CREATE TABLE customers AS SELECT
            number AS id, ['basic', 'plus'][number % 2 + 1] AS plan, toUInt8(number % 60) AS tenure,
            if(tenure < 10 + 20 * (plan = 'basic'), 'yes', 'no') AS churned
        FROM numbers(600)"""
    )
    box.sql("CREATE TABLE leads AS SELECT id, plan, tenure FROM customers LIMIT 5")
    environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "SQLNB_DB": box.db}

    def run(script):
        done = subprocess.run(
            ["bash", "-euc", script], env=environment, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    for language, code in blocks("docs/warehouses.md", "## ClickHouse"):
        if language == "sh":
            run(code)
        for statement in filter(str.strip, code.split(";")) if language == "sql" else ():
            box.sql(statement.strip())
    for statement in (tmp_path / "labelling.sql").read_text().split(";\n")[:-1]:
        box.sql(statement.strip())
    box.sql("INSERT INTO leads VALUES (1000, 'basic', 3)")
    box.sql("INSERT INTO customers SELECT number, 'basic', 3, 'no' FROM numbers(5000)")
    run("sqlnb refresh")
    box.sql("INSERT INTO leads VALUES (1001, 'basic', 3)")
    assert box.sql("SELECT id, prediction FROM labelled ORDER BY id") == [(1000, "yes"), (1001, "no")]
    assert box.sql("SELECT COUNT(*) FROM scored") == [(5,)]


INTERRUPTED = """if True:
    import signal, sys, threading, time, sqlnb, clickhouse_connect
    url, job = sys.argv[1:]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    client = clickhouse_connect.get_client(dsn=url)
    rows = "SELECT number % 2 AS y, toString(sipHash64(number) % 7) AS x FROM numbers({})"
    client.command("CREATE TABLE t ENGINE = MergeTree ORDER BY () AS " + rows.format(99))
    client.command("CREATE VIEW endless AS " + rows.format(10**13))
    model = sqlnb.train(url, table="t", target="y", categorical="x", model="m")
    names = client.query("SHOW TABLES").result_rows
    running = "SELECT count() FROM system.processes WHERE query LIKE '%end' || 'less%' AND elapsed > {}"

    def interrupt():
        while not client.command(running.format(1)):
            time.sleep(0.1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    try:
        if job == "train":
            sqlnb.train(url, table="endless", target="y", categorical="x", model="m", replace=True)
        elif job == "into":
            model.predict(table="endless", into="scored")
        else:
            model.predict(table="endless", output="scored.csv")
    except KeyboardInterrupt:
        while client.command(running.format(0)):
            time.sleep(0.1)
        print(client.query("SHOW TABLES").result_rows == names)
"""


@pytest.mark.parametrize("job", ["train", "into", "output"])
@pytest.mark.parametrize("embedded", [False, True])
def test_ctrl_c_stops_the_statement_and_leaves_nothing(box, sessions, tmp_path, embedded, job):
    url = f"chdb://{tmp_path}/db" if embedded else box.db
    command = [sys.executable, "-c", INTERRUPTED, url, job]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, cwd=tmp_path)
    assert done.stdout == "True\n", done.stderr


def test_embedded(installed, tmp_path):
    """In a process of its own, as chdb allows one folder a process."""
    program = """if True:
        import sqlnb, clickhouse_connect
        url = "chdb://" + folder
        client = clickhouse_connect.get_client(dsn=url)
        rows = "SELECT number % 2 AS y, toString(y) AS x FROM numbers(99)"
        client.command("CREATE TABLE t ENGINE = MergeTree ORDER BY () AS " + rows)
        sqlnb.train(client, table="t", target="y", categorical="x").predict(table="t", into="scored")
        client.close()
        model = sqlnb.load(url).update(table="t", again=True)
        print(model.class_counts, len(model.predict(table="t").to_dicts()), len(model.predict(table="t").fetch(3)[1]))
        print(model.predict(table="t", into="scored", replace=True).to_arrow().num_rows)
    """
    command = [sys.executable, "-c", f"folder = {str(tmp_path / 'db')!r}\n{program}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "{0: 100.0, 1: 98.0} 99 3\n99\n", done.stderr
    with pytest.raises(SqlnbError, match="no database"):
        sqlnb.load(f"chdb://{tmp_path}/absent")
