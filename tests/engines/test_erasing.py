"""After `forget`, a value's bytes are gone from the files, or go by the steps that the manual gives."""

import sqlite3
from contextlib import closing

import duckdb
import pytest
import sqlalchemy
from production import CLASSES, COLUMNS, ROWS

import sqlnb
from sqlnb import SqlnbWarning

SECRET = "SELECT 'tur' || 'quoise' AS colour, 'big' AS size, 'A' AS y"
#: Enough values to fill several pages, which a smaller revision then leaves free.
MANY = """WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 900)
    SELECT 'a' || i AS colour, 'big' AS size, 'A' AS y FROM r"""

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def holding(folder):
    return [path.name for path in folder.iterdir() if b"turquoise" in path.read_bytes()]


def with_secret(db):
    model = sqlnb.train(db, table="t", model="m").update(query=SECRET).update(query=MANY)
    return sqlnb.train(db, query=f"SELECT * FROM t UNION ALL {SECRET}", model=model.name, replace=True)


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("journal", ["DELETE", "PERSIST", "WAL"])
def test_sqlite(box, tmp_path, journal):
    box.create("t", COLUMNS, ROWS)
    with box.client.connect() as connection, closing(sqlite3.connect(box.path)) as other:
        connection.exec_driver_sql(f"PRAGMA journal_mode = {journal}")
        connection.exec_driver_sql("PRAGMA secure_delete = OFF")
        other.execute("SELECT * FROM t").fetchall()
        model = with_secret(connection)
        assert holding(tmp_path)
        model.forget(query=SECRET)
        assert holding(tmp_path) == []
        assert connection.exec_driver_sql("PRAGMA secure_delete").scalar() == 0


@pytest.mark.engines("sqlite")
def test_sqlite_with_a_reader_that_still_has_the_old_counts(box, tmp_path):
    box.create("t", COLUMNS, ROWS)
    box.sql("PRAGMA journal_mode = WAL")
    model = with_secret(sqlalchemy.make_url(f"{box.db}?timeout=0.1"))
    with closing(sqlite3.connect(box.path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM m_counts")
        with pytest.warns(SqlnbWarning, match="A reader") as warned:
            model.forget(query=SECRET)
        reader.rollback()
        reader.execute(str(warned[-1].message).partition(" run ")[2].rstrip("."))
        assert holding(tmp_path) == []


@pytest.mark.engines("duckdb")
def test_duckdb_by_the_manuals_steps(engine, tmp_path):
    old, new = tmp_path / "old.duckdb", tmp_path / "new.duckdb"
    with duckdb.connect(old) as db:
        db.execute("CREATE TABLE t AS FROM (VALUES " + ", ".join(map(str, ROWS)) + ") AS v (colour, size, y)")
    with_secret(old).forget(query=SECRET).predict(table="t", view="scored")
    with duckdb.connect() as db:
        db.execute(f"ATTACH '{old}' AS old; ATTACH '{new}' AS new; COPY FROM DATABASE old TO new")
    new.replace(old)
    assert holding(tmp_path) == []
    assert sqlnb.load(old).class_counts == CLASSES
    sqlnb.load(old).update(query=SECRET).predict(table="t", view="scored", replace=True)
