"""Each engine's own tools restore a database with every kind of model in it, also under another name."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy
from oracle import close
from sandbox import SANDBOXES

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

COLUMNS = {
    "id": "INTEGER",
    "colour": "VARCHAR",
    "x": "DOUBLE",
    "n": "INTEGER",
    "body": "VARCHAR",
    "y": "VARCHAR",
}
WORDS = ["ripe", "plum", "it's", "grün", "好", "a\\b"]
ROWS = [
    (i, WORDS[i % 3 + 2 * (i % 2)], i % 7 / 3 + i % 2, i % 4, f"{WORDS[i % 6]} {WORDS[i % 5]}", "AÉ"[i % 2])
    for i in range(40)
]
TABULAR = {"categorical": "colour", "gaussian": "x", "counts": "n", "features": "colour,x,n"}
#: The names sort on both sides of the table's and of the views' that read them.
MODELS = {
    "a": TABULAR,
    "live": {"categorical": "colour", "gaussian": "x", "features": "colour,x", "live": True},
    "words": {"text": "body", "ngrams": 2, "features": "body"},
    "bernoulli": {"text": "body", "text_model": "bernoulli", "features": "body"},
    "complement": {"text": "body", "text_model": "complement", "features": "body"},
    "Tuned": {"auto": True, "features": "colour,x,n"},
}


def run(*command, given=b""):
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def mysql_client(box, program):
    socket = sqlalchemy.make_url(box.db).query["unix_socket"]
    folder = os.environ.get("SQLNB_TEST_MYSQL_BIN") if box.engine == "mysql" else None
    name = program if box.engine == "mysql" else program.replace("mysqldump", "mariadb-dump")
    return shutil.which(name, path=folder), "--no-defaults", f"--socket={socket}", "--user=root"


def postgresql_client(box, program):
    folder = run("pg_config", "--bindir").decode().strip()
    return (
        Path(folder, program),
        "-h",
        sqlalchemy.make_url(box.db).query["host"],
        "-U",
        "postgres",
        box.database,
    )


def restore(box, copy, folder, *options):
    if box.engine == "duckdb":
        box.sql(f"EXPORT DATABASE '{folder}' (FORMAT parquet)")
        copy.sql(f"IMPORT DATABASE '{folder}'")
    elif box.engine == "sqlite":
        run("sqlite3", "-bail", copy.path, given=run("sqlite3", box.path, ".dump"))
    elif box.engine == "postgresql":
        dump = run(*postgresql_client(box, "pg_dump"), *options)
        run(*postgresql_client(copy, "psql"), "-X", "-v", "ON_ERROR_STOP=1", given=dump)
    else:
        gtids = ["--set-gtid-purged=OFF"] * (box.engine == "mysql")
        run(
            *mysql_client(copy, "mysql"),
            copy.database,
            given=run(*mysql_client(box, "mysqldump"), *gtids, box.database),
        )


@pytest.fixture
def restored(box, server, tmp_path):
    """A function that copies the database under another name, and then empties the original."""

    @contextmanager
    def copied(*options):
        with SANDBOXES[box.engine](server(box.engine), tmp_path) as copy:
            if box.engine == "duckdb":
                copy.sql("ATTACH ':memory:' AS another; USE another")
            restore(box, copy, tmp_path / "dump", *options)
            assert copy.names() == box.names()
            if box.engine in ("mariadb", "mysql"):  # Only there could a view still read the original.
                box.sql(f"DROP DATABASE {box.database}")
                with box.admin.connect() as admin:
                    admin.exec_driver_sql(f"CREATE DATABASE {box.database}")
            yield copy

    return copied


def fill(box, names):
    """Train the models, each with a view, and put a user's view on top. Returns the queries that read them."""
    box.create("t", COLUMNS, ROWS)
    queries = []
    for name in names:
        model = sqlnb.train(box.db, table="t", target="y", model=name, **MODELS[name])
        queries.append(
            f"SELECT label, probability FROM {box.quote(name + '_priors')} ORDER BY probability, label"
        )
        queries.append(f"SELECT COUNT(*), SUM(contribution) FROM {box.quote(name + '_evidence')}")
        if box.engine != "sqlite" or "text" not in MODELS[name]:
            model.predict(table="t", keep="id", view=f"{name.lower()}_scored")
            queries.append(f"SELECT * FROM {name.lower()}_scored ORDER BY id")
        if box.engine == "duckdb":
            queries.append(f"SELECT id, probability FROM {name}_predict('t') ORDER BY id")
    box.sql(
        "CREATE VIEW mine AS SELECT s.id, s.probability, c.n FROM a_scored AS s, a_class_counts AS c WHERE c.label = 'A'"
    )
    return [*queries, "SELECT * FROM mine ORDER BY id"]


def answers(box, queries, names):
    by_sql = [row for query in queries for row in box.sql(query)]
    return by_sql + [
        row
        for name in names
        for row in sorted(sqlnb.load(box.db, name).predict(table="t", keep="id").fetch()[1])
    ]


@pytest.mark.slow(but="duckdb")
def test_a_restored_database_gives_the_same_predictions(box, restored):
    queries = fill(box, MODELS)
    sqlnb.load(box.db, "a").predict(table="t", into="kept")
    expected = answers(box, queries, MODELS)
    with restored() as copy:
        assert answers(copy, queries, MODELS) == [close(row) for row in expected]
        model = sqlnb.train(copy.db, table="t", target="y", model="a", replace=True, **TABULAR)
        model.predict(table="t", keep="id", view="a_scored", replace=True)
        if box.engine == "duckdb":
            copy.sql("COMMENT ON TABLE kept IS 'sqlnb:prediction'")
        model.predict(table="t", into="kept", replace=True)
        sqlnb.load(copy.db, "complement").update(alpha=2)


@pytest.mark.engines("postgresql")
def test_a_dump_without_comments(box, restored):
    queries = fill(box, ["a", "live"])
    box.sql("CREATE TABLE live_notes AS SELECT 1 AS x")
    expected = answers(box, queries, ["a", "live"])
    with restored("--no-comments") as copy:
        assert answers(copy, queries, ["a", "live"]) == [close(row) for row in expected]
        assert sqlnb.models(copy.db) == ["a", "live"]
        copy.sql("COMMENT ON VIEW a_scored IS 'sqlnb:prediction'")
        sqlnb.load(copy.db, "a").update(alpha=2).predict(table="t", keep="id", view="a_scored", replace=True)
        sqlnb.train(copy.db, table="t", target="y", model="a", replace=True, features="colour")
        copy.sql("DROP VIEW mine, a_scored, live_scored")
        for name in ("a", "live"):
            sqlnb.drop(copy.db, name)
        assert copy.names() == {"t", "live_notes"}
        assert copy.sql("SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace") == []
