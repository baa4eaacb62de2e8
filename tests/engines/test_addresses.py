"""How a database is named, and told from other files."""

import os
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import sqlnb
from sqlnb import SqlnbError
from sqlnb.engines.header import file_engine

QUERY = "SELECT 'a' AS x, 'A' AS y UNION ALL SELECT 'b', 'B'"


@pytest.mark.parametrize(
    "db",
    [
        "host=h password=s3cret",
        "sslmode=require password = s3cret host=/run/postgresql",
        "Driver={PostgreSQL};UID=me;PWD=s3cret",
        "md:analytics",
        "duckdb:///md:analytics?motherduck_token=s3cret",
        "postgresql:/me:s3cret@h/db",
        Path("postgresql://me:s3cret@h/db"),
        "u:s3cret@h",
        "sqlite:app.db",
        "jdbc:postgresql://h/db?password=s3cret",
    ],
)
def test_an_address_never_becomes_a_file_or_a_message(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("x,y\na,A\nb,B\n")
    with pytest.raises(SqlnbError, match="postgresql://") as refused:
        sqlnb.train(db, file="rows.csv")
    assert "s3cret" not in "".join(traceback.format_exception(refused.value))
    assert os.listdir() == ["rows.csv"]


@pytest.mark.parametrize("db", ["./md:analytics", "user=7/a.duckdb", "2024-05-01T10:00.duckdb"])
def test_odd_names_of_files_are_still_files(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("user=7").mkdir()
    Path("rows.csv").write_text("x,y\na,A\nb,B\n")
    sqlnb.train(db, file="rows.csv")
    assert file_engine(Path(db)) == "duckdb"


@pytest.mark.parametrize("executable", ["/bin/false", None])
def test_a_database_is_known_without_another_python(tmp_path, monkeypatch, executable):
    with closing(sqlite3.connect(path := tmp_path / "app.db")) as app:
        app.execute(f"CREATE TABLE t AS {QUERY}")
    monkeypatch.setattr(sys, "executable", executable)
    model = sqlnb.train(path, table="t")
    with pytest.raises(SqlnbError, match="database"):
        model.export(output=path, replace=True)
    assert sqlnb.load(path).classes == ["A", "B"]


def test_looking_at_databases_keeps_their_locks_and_few_descriptors(tmp_path):
    lite, duck = tmp_path / "lite.db", tmp_path / "duck.db"
    with closing(sqlite3.connect(lite)) as writer, duckdb.connect(duck):
        writer.executescript("CREATE TABLE t (x); BEGIN IMMEDIATE")
        before = len(os.listdir("/dev/fd"))
        assert [file_engine(path) for path in (lite, duck, lite)] == ["sqlite", "duckdb", "sqlite"]
        for number in range(200):
            (other := tmp_path / f"{number}.db").write_bytes(b"SQLite format 3\0")
            assert file_engine(other) == "sqlite"
        assert len(os.listdir("/dev/fd")) < before + 100
        take = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
        for path in (lite, duck):
            tried = subprocess.run([sys.executable, "-S", "-c", take, path], capture_output=True, text=True)
            assert "BlockingIOError" in tried.stderr


def test_a_drivers_own_connection_is_told_from_sqlalchemys():
    with (
        closing(sqlite3.connect(":memory:")) as db,
        pytest.raises(SqlnbError, match=r"A sqlite3\.Connection is not"),
    ):
        sqlnb.models(db)
