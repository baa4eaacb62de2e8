"""What only SQLite has: loose types, files, and a tokeniser that lives on the connection."""

import math
import random
import shutil
import sqlite3
import sys
from collections import Counter
from contextlib import closing

import pytest
import sqlalchemy
from production import COLUMNS, ROWS

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.engines("sqlite")


def counts(box, feature):
    return dict(box.sql(f"SELECT value, SUM(n) FROM t_nb_counts WHERE feature = '{feature}' GROUP BY value"))


@pytest.mark.parametrize("rows", [{"table": "t"}, {"query": "SELECT * FROM t"}])
def test_the_values_decide_where_the_declared_type_does_not(box, rows):
    columns = {"whole": "", "words": "STRING", "part": "INTEGER", "blank": "INTEGER", "flag": "BOOLEAN"}
    data = [(n % 2, "ab"[n % 2], n + 0.5, n % 2 or "", n % 2, "2024-05-01", b"\xff", n % 2) for n in range(8)]
    box.create("t", columns | {"day": "DATE", "raw": "BLOB", "y": ""}, data)
    model = sqlnb.train(box.db, model="t_nb", **rows)
    kinds = dict(box.sql("SELECT * FROM t_nb_features"))
    assert kinds == dict.fromkeys(columns, "categorical") | {"part": "gaussian"}
    assert counts(box, "blank") == {"1": 4}
    assert counts(box, "flag") == {"true": 4, "false": 4}
    model.predict(into="scored", **rows)
    assert box.sql("SELECT DISTINCT prediction = y, typeof(prediction), day, raw FROM scored") == [
        (1, "integer", "2024-05-01", b"\xff")
    ]


def test_a_word_among_numbers_is_missing_and_named(box):
    box.create("t", {"x": "REAL", "y": "TEXT"}, [(1.5, "A"), (2.5, "A"), ("n/a", "A"), (7.5, "B")])
    with pytest.warns(SqlnbWarning, match="'x'.*'n/a'"):
        sqlnb.train(box.db, table="t")
    assert box.sql("SELECT n, mean FROM t_nb_gaussians WHERE label = 'A'") == [(2, 2)]


def test_values_are_counted_exactly(box):
    words = ["a", "A", "a ", "a\0b", "a\0c", "\1", "\0010", "\\u0000", "\\\0", '"', "[1]", "1", "é\n", None]
    draw = random.Random(0)
    numbers = [0.1, 0.1 + 0.2, 0.3, 1 / 3, 1e-7, 2.0, math.pi * 1e10]
    rows = [(draw.choice(words), draw.choice(numbers), draw.choice([0.3, 0.1 + 0.2])) for _ in range(300)]
    box.create("t", {"w": "TEXT COLLATE NOCASE", "x": "REAL", "y": "REAL"}, rows)
    model = sqlnb.train(box.db, table="t", categorical=["w", "x"])
    assert counts(box, "w") == Counter(w for w, *_ in rows if w is not None)
    assert counts(box, "x") == Counter(repr(x).removesuffix(".0") for _, x, _ in rows)
    assert dict(box.sql("SELECT * FROM t_nb_class_counts")) == Counter(y for *_, y in rows)
    for row in model.predict(table="t").to_dicts():
        assert row["probability"] == pytest.approx(
            model.predict_one({"w": row["w"], "x": row["x"]}).probability
        )


def test_what_would_store_the_tokeniser_is_refused(box):
    box.create("t", COLUMNS, ROWS)
    with pytest.raises(SqlnbError, match="no other client"):
        sqlnb.train(box.db, table="t", text=["size"], live=True)
    with pytest.raises(SqlnbError, match="no other client"):
        sqlnb.train(box.db, table="t", text=["size"]).predict(table="t", view="scored")


def test_the_views_work_in_a_plain_client_under_any_name(box, tmp_path):
    box.create("t", COLUMNS, ROWS)
    sqlnb.train(box.path, table="main.t", live=True).predict(table="t", view="scored")
    with closing(sqlite3.connect(":memory:")) as plain:
        plain.execute("ATTACH ? AS other", [str(box.path)])
        assert plain.execute("SELECT COUNT(prediction) FROM other.scored").fetchall() == [(8,)]
    assert len(sqlnb.load(shutil.copy(box.path, tmp_path / "renamed.db")).predict(table="t").to_dicts()) == 8


def test_attached_and_temporary_tables_can_be_read(box):
    box.create("t", COLUMNS, ROWS)
    with sqlalchemy.create_engine("sqlite://").begin() as connection:
        connection.exec_driver_sql("ATTACH ? AS other", (str(box.path),))
        connection.exec_driver_sql("CREATE TEMPORARY TABLE few AS SELECT * FROM other.t LIMIT 3")
        model = sqlnb.train(connection, table="other.t", model="m")
        assert len(model.predict(table="few").to_dicts()) == 3
        with pytest.raises(SqlnbError, match="main database"):
            sqlnb.train(connection, table="other.t", model="other.m")


def test_one_row_by_key_does_not_scan_the_table(box):
    box.create("t", {"id": "INTEGER PRIMARY KEY"} | COLUMNS, [(n, *row) for n, row in enumerate(ROWS)])
    sqlnb.train(box.db, table="t").predict(table="t", view="scored")
    plan = [step for *_, step in box.sql("EXPLAIN QUERY PLAN SELECT * FROM scored WHERE id = 3")]
    assert "SEARCH src USING INTEGER PRIMARY KEY (rowid=?)" in plan


def test_missing_read_only_and_locked_files(box, tmp_path):
    with pytest.raises(SqlnbError, match="no database"):
        sqlnb.load(tmp_path / "absent.sqlite")
    box.create("t", COLUMNS, ROWS)
    with pytest.raises(SqlnbError, match="no table"):
        sqlnb.train(box.db, table="absent", store=tmp_path / "absent.sqlite")
    assert not (tmp_path / "absent.sqlite").exists()
    read_only = f"sqlite:///file:{box.path}?mode=ro&uri=true"
    with pytest.raises(SqlnbError, match="--store"):
        sqlnb.train(read_only, table="t")
    assert sqlnb.train(read_only, table="t", store=tmp_path / "models.sqlite").predict(table="t").to_dicts()
    with closing(sqlite3.connect(box.path)) as writer, pytest.raises(SqlnbError, match="lock"):
        writer.execute("BEGIN IMMEDIATE")
        sqlnb.train(f"{box.db}?timeout=0.1", table="t")
    assert box.names() == {"t"}


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("oracle://me:s3cret@/db", "does not run on 'oracle'"),
        ("postgresql://me:s3cret@", "psycopg.*pip install"),
        ("postgresql://me:my@s3cret@/db", "%40"),
        ("no scheme://me:s3cret@/db", "not a database URL"),
    ],
)
def test_urls_that_cannot_be_used(engine, monkeypatch, url, said):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(SqlnbError, match=said) as refused:
        sqlnb.load(url)
    assert "s3cret" not in str(refused.value)
