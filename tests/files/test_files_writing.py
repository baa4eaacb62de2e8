"""Results written by DuckDB's COPY and from Python rows."""

import csv
import datetime
import gzip
import io
import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pyarrow as pa
import pytest

import sqlnb
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.engines.duckdb.database import DuckDatabase
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files import write_rows

FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1", "=a\nb"]
HARMLESS = ["-5", "+1.5e-3", "-1.234,5", "-", "007", "a=b", "it's", 'a "b",\rc', "-5%"]
ONE = Sql("SELECT 1 AS a")


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as con:
        yield con


@pytest.fixture(params=["copy", "rows"])
def write(request, con):
    def write(select, path, format=None, **keywords):
        db = DuckDatabase(con, callers_transaction=False)
        query = (db, Sql(select)) if request.param == "copy" else None
        return write_rows(
            con.sql(select).columns, db.stream(Sql(select)), path, format, query=query, **keywords
        )

    return write


def texts(cells, name="=head"):
    return f"SELECT unnest([{', '.join(map(DUCKDB.text, cells))}]) AS {DUCKDB.name(name)}, -5 AS n"


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "O.CSV.GZ"])
def test_formulas_stay_text_and_the_rest_is_unchanged(write, tmp_path, name):
    assert write(texts(FORMULAS + HARMLESS), tmp_path / name) == len(FORMULAS + HARMLESS)
    with (gzip.open if name.endswith("GZ") else open)(tmp_path / name, "rt", newline="") as stream:
        rows = list(csv.reader(stream, delimiter="\t" if "tsv" in name else ","))
    assert rows == [
        ["'=head", "n"],
        *([f"'{cell}", "-5"] for cell in FORMULAS),
        *([cell, "-5"] for cell in HARMLESS),
    ]


def test_a_sheet_stores_text_as_text(write, tmp_path):
    write("SELECT '=1+1' AS \"=a\", '#N/A' AS b, -5 AS c, 12345678901234567 AS d", tmp_path / "o.xlsx")
    rows = [
        [(cell.value, cell.data_type) for cell in row]
        for row in openpyxl.load_workbook(tmp_path / "o.xlsx").active
    ]
    assert rows[0][0] == ("=a", "s")
    assert rows[1] == [("=1+1", "s"), ("#N/A", "s"), (-5, "n"), ("12345678901234567", "s")]


def test_a_cell_too_long_for_a_sheet_is_refused_not_cut(write, tmp_path):
    with pytest.raises(SqlnbError, match="32,767"):
        write("SELECT repeat('a', 40000) AS a", tmp_path / "o.xlsx")
    assert list(tmp_path.iterdir()) == []


def test_json_is_strict_and_unchanged(write, tmp_path):
    select = "SELECT '=1' AS a, 'nan'::DOUBLE AS b, true AS c FROM range(2)"
    write(select, tmp_path / "o.json")
    write(select, tmp_path / "o.jsonl")
    expected = [{"a": "=1", "b": None, "c": True}] * 2
    assert json.loads((tmp_path / "o.json").read_text()) == expected
    assert [*map(json.loads, (tmp_path / "o.jsonl").read_text().splitlines())] == expected


def test_parquet_keeps_types(write, con, tmp_path):
    write(
        "SELECT '=1' a, 1 b, 0.1::DOUBLE c, 1.50 d, DATE '2024-01-31' e, '\\x00a'::BLOB f, '' g",
        tmp_path / "o.parquet",
    )
    assert repr(con.execute(f"FROM '{tmp_path}/o.parquet'").fetchall()) == repr(
        [("=1", 1, 0.1, Decimal("1.50"), datetime.date(2024, 1, 31), b"\0a", "")]
    )


def test_streams():
    write_rows(["a", "b"], [[("=1", None)], [(True, -0.5)]], stream := io.StringIO(), "csv")
    assert stream.getvalue() == "a,b\n'=1,\ntrue,-0.5\n"
    write_rows(["a"], [], stream := io.StringIO(), "json")
    assert json.loads(stream.getvalue()) == []
    with pytest.raises(SqlnbError, match="encoding has no '東'"):
        write_rows(["a"], [[("東京",)]], io.TextIOWrapper(io.BytesIO(), "cp1252"))


def test_an_existing_file_needs_replace_and_keeps_its_rights_and_links(write, tmp_path):
    (path := tmp_path / "o.csv").write_text("old")
    path.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    with pytest.raises(SqlnbError, match="--replace"):
        write(ONE, link)
    assert path.read_text() == "old"
    write(ONE, link, replace=True)
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("a\n1\n", 0o600, True)


AS_ROOT = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
NOBODY = 65534


@contextmanager
def as_nobody():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.fixture
def open_folder():
    """One that any user can reach and write to."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


def access(path):
    return path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o7777


@AS_ROOT
@pytest.mark.parametrize("name", ["o.csv", "o.json.gz", "o.parquet", "o.xlsx"])
def test_a_replaced_file_keeps_its_owner_and_group(write, tmp_path, name):
    (path := tmp_path / name).write_text("old")
    os.chown(path, 1234, 5678)
    path.chmod(0o640)
    os.utime(path, (0, 0))
    write(ONE, path, replace=True)
    assert access(path) == (1234, 5678, 0o640)
    assert path.read_bytes() != b"old" and path.stat().st_mtime > 0


@AS_ROOT
def test_a_file_whose_owner_cannot_be_kept_is_not_replaced(open_folder):
    (path := open_folder / "o.csv").write_text("old")
    path.chmod(0o666)
    with as_nobody(), pytest.raises(SqlnbError, match="another user"):
        write_rows(["a"], [], path, replace=True)
    assert [(file, file.read_text()) for file in open_folder.iterdir()] == [(path, "old")]


def test_a_new_file_has_the_access_of_any_other_in_its_folder(write, tmp_path):
    (tmp_path / "other").touch()
    write(ONE, tmp_path / "o.csv")
    assert access(tmp_path / "o.csv") == access(tmp_path / "other")


def test_rows_are_private_while_they_replace_a_private_file(tmp_path):
    (path := tmp_path / "o.csv").touch(0o600)
    modes = ([(access(file)[2],)] for file in tmp_path.iterdir())
    write_rows(["mode"], modes, path, replace=True)
    assert path.read_text().split() == ["mode", str(0o600), str(0o600)]


def test_inputs_and_databases_are_never_replaced(write, tmp_path):
    (source := tmp_path / "in.csv").write_text("old")
    with duckdb.connect(tmp_path / "duck") as other:
        other.execute("CREATE TABLE t (a INT)")
    with closing(sqlite3.connect(tmp_path / "lite")) as other:
        other.execute("CREATE TABLE t (a INT)")
    for target, message in [
        (source, "an input"),
        (tmp_path / "duck", "database"),
        (tmp_path / "lite", "database"),
    ]:
        before = target.read_bytes()
        (soft := tmp_path / f"soft-{target.name}.csv").symlink_to(target)
        (hard := tmp_path / f"hard-{target.name}.csv").hardlink_to(target)
        for path in (target, soft, hard):
            with pytest.raises(SqlnbError, match=message):
                write(ONE, path, "csv", replace=True, protected=[source])
        assert target.read_bytes() == before
    with pytest.raises(SqlnbError, match="database"):
        write(ONE, tmp_path / "duck.wal", "csv", replace=True)


@pytest.mark.parametrize("executable", ["/bin/false", None])
def test_the_guard_needs_no_child_process(tmp_path, monkeypatch, executable):
    model = sqlnb.train(tmp_path / "m.duckdb", data=pa.table({"x": ["p", "q"], "y": ["a", "b"]}))
    with closing(sqlite3.connect(app := tmp_path / "app.db")) as other:
        other.execute("CREATE TABLE t (a INT)")
    before = app.read_bytes()
    monkeypatch.setattr(sys, "executable", executable)
    with pytest.raises(SqlnbError, match="is a database file"):
        model.export(output=app, replace=True)
    assert app.read_bytes() == before


@AS_ROOT
def test_a_file_that_cannot_be_read_is_not_replaced(open_folder):
    with closing(sqlite3.connect(path := open_folder / "app.db")) as other:
        other.execute("CREATE TABLE t (a INT)")
    before = path.read_bytes()
    os.chown(path, NOBODY, 0)
    path.chmod(0o200)
    with as_nobody(), pytest.raises(SqlnbError, match="Permission denied"):
        write_rows(["a"], [], path, "csv", replace=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("o.xls", None, "does not give a format"),
        ("o.parquet", "csv", "does not fit"),
        ("no/o.csv", None, "folder"),
    ],
)
def test_bad_names(write, tmp_path, name, format, message):
    with pytest.raises(SqlnbError, match=message):
        write(ONE, tmp_path / name, format)


FULL_DISK = """
import sys, duckdb
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.engines.duckdb.database import DuckDatabase
from sqlnb.inputs.files import write_rows
db, select = DuckDatabase(duckdb.connect(), callers_transaction=False), Sql("SELECT random() FROM range(20000)")
for path in sys.argv[1:]:
    for query in (None, (db, select)):
        try:
            write_rows(["a"], db.stream(Sql(select)), path, replace=True, query=query)
        except SqlnbError as error:
            print(error)
"""


def test_a_write_that_runs_out_of_room_leaves_the_old_file(tmp_path):
    paths = [tmp_path / f"o.{suffix}" for suffix in ("csv", "parquet", "xlsx")]
    for path in paths:
        path.write_text("old")
    done = subprocess.run(
        [sys.executable, "-B", "-c", FULL_DISK, *paths],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (done.stdout.count("File too large"), done.stderr) == (6, "")
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")
