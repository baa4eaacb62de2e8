"""What is particular to MariaDB and MySQL."""

import datetime
import random
import struct
from collections import Counter
from contextlib import contextmanager
from decimal import Decimal

import pytest
import sqlalchemy
from production import User

import sqlnb
from sqlnb import SqlnbError
from sqlnb.core.tokens import grams, tokenise
from sqlnb.core.types import Family, Name, number_text
from sqlnb.engines.connect import connect

pytestmark = [
    pytest.mark.engines("mariadb", "mysql"),
    pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning"),
]

COLUMNS = {"x": "VARCHAR", "y": "VARCHAR"}
ROWS = [("red", "A"), ("red", "A"), ("blue", "A"), ("blue", "B")]


@contextmanager
def client(box, *statements):
    with sqlalchemy.create_engine(box.db, poolclass=sqlalchemy.NullPool).connect() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
        yield connection


def seen(box, feature="x"):
    found = Counter()
    for value, n in box.sql(f"SELECT value, n FROM t_nb_counts WHERE feature = '{feature}'"):
        found[value] += n
    return found


def agree(model, rows, features):
    """Scoring in SQL gives what adding up the weights in Python does."""
    for row in rows:
        one = model.predict_one({name: row[name] for name in features})
        assert row["probability"] == pytest.approx(one.probability, abs=1e-9), row


def viewed(box, columns):
    return [dict(zip(columns, row, strict=True)) for row in box.sql(f"SELECT {', '.join(columns)} FROM v")]


@pytest.mark.parametrize(
    ("sql_type", "values"),
    [
        ("VARCHAR(4) CHARACTER SET latin1", ["a", "A", "a ", "á", "", " ", "\\", "'", "a\0", "ÿþ"]),
        ("VARCHAR", ["😀", "😁", *("x" * n + end for n in (30, 31, 70_000) for end in "ab")]),
    ],
)
def test_values_compare_exactly(box, sql_type, values):
    rows = [(value, "aA"[i % 2]) for n, value in enumerate(values) for i in range(n + 1)]
    box.create("t", {"x": sql_type, "y": "CHAR(3)"}, rows)
    box.create("ask", {"x": "VARCHAR"}, [(value + end,) for value in values for end in ("", "z" * 40)])
    model = sqlnb.train(box.db, table="t", categorical=["x"])
    assert model.classes == ["A", "a"]
    assert seen(box) == Counter(value for value, _ in rows)
    model.predict(table="ask", view="v")
    agree(model, model.predict(table="ask").to_dicts() + viewed(box, ["x", "probability"]), ["x"])


@pytest.mark.parametrize(("text_model", "ngrams"), [("multinomial", 1), ("binary", 3)])
def test_tokens_are_those_of_python(box, text_model, ngrams):
    documents = [
        "İSTANBUL ΟΔΟΣ Ⱥb Ⱦ ẞ 𐐀 end",
        'a"b\\c,d\0e\nf_g $1 ["x"]',
        "好吃、コーヒー々⺀ひらがなabc。é\u0301—٣½😀x",
        "café café",
        "CAFE cafe",
        "z" * 5000 + " y",
        "",
        " ?! ",
    ]
    rows = [(text, "AB"[i % 2]) for i, text in enumerate([*documents, None])]
    box.create("t", {"x": "VARCHAR", "y": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="t", text=["x"], text_model=text_model, ngrams=ngrams)
    once = set if text_model == "binary" else list
    assert seen(box) == Counter(gram for text in documents for gram in once(grams(tokenise(text), ngrams)))
    # A short column lets MariaDB cache a subquery's result by the column's own, inexact collation.
    box.create("ask", {"x": "VARCHAR(50) CHARACTER SET utf8mb4"}, [(text and text[:50],) for text, _ in rows])
    agree(model, model.predict(table="ask").to_dicts(), ["x"])


def test_a_long_document(box):
    words = [f"wörd{i % 500}" for i in range(60_000)]
    box.create("t", COLUMNS, [(", ".join(words), "A"), ("other", "B")])
    sqlnb.train(box.db, table="t", text=["x"])
    assert seen(box) == Counter([*words, "other"])


def test_numbers_are_spelled_as_in_python(box):
    rng = random.Random(0)
    numbers = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(50)]
    numbers += [m * 10.0**e for e in range(-18, 21) for m in (1, -rng.uniform(1, 10))] + [1e-5, 1e-15, 5e-324]
    box.create("t", {"x": "DOUBLE"}, [(x,) for x in numbers])
    with connect(box.db).session() as db:
        text = db.expand("number_text", db.dialect.name("x"), Family.FLOAT)
        found = dict(db.fetch(f"SELECT x, {text} FROM t"))
    assert found == {x: number_text(x) for x in numbers}


def test_the_engines_own_types(box):
    kinds = {
        "big": ("BIGINT UNSIGNED", [2**64 - 1, 2**64 - 2], [str(2**64 - 1), str(2**64 - 2)]),
        "filled": ("INT(5) ZEROFILL", [7, 8], ["7", "8"]),
        "flag": ("BOOLEAN", [1, 2], ["1", "2"]),
        "bits": ("BIT(3)", [5, 0], ["5", "0"]),
        "choice": ("ENUM('z', 'a')", ["z", "a"], ["z", "a"]),
        "money": ("DECIMAL(6,2)", [Decimal("1.50"), 2], ["1.5", "2"]),
        "raw": ("VARBINARY(2)", [b"\xff\xfe", b"\xfe"], ["FFFE", "FE"]),
        "day": ("DATE", [datetime.date(2020, 1, 2), datetime.date(2021, 1, 1)], ["2020-01-02", "2021-01-01"]),
    }
    if box.engine == "mariadb":
        uuids = [f"123e4567-e89b-12d3-a456-42661417400{i}" for i in range(2)]
        kinds["uid"] = ("UUID", uuids, uuids)
    rows = [(*(values[i] for _, values, _ in kinds.values()), 2**63 + i) for i in (0, 0, 1)]
    box.create("t", {**{name: kind[0] for name, kind in kinds.items()}, "y": "BIGINT UNSIGNED"}, rows)
    model = sqlnb.train(box.db, table="t", categorical=list(kinds))
    for name, (*_, (first, second)) in kinds.items():
        assert seen(box, name) == {first: 2, second: 1}
    odds = 3 / 2 * (9 / 4) ** len(kinds)
    scored = model.predict(table="t", keep=[]).to_dicts()
    assert [row["prediction"] for row in scored] == [row[-1] for row in rows]
    assert scored[0]["probability"] == pytest.approx(odds / (1 + odds), abs=1e-12)


@pytest.mark.parametrize("mode", ["", "ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES,HIGH_NOT_PRECEDENCE", "own"])
def test_any_sql_mode(box, mode):
    if mode == "own":
        mode = "PAD_CHAR_TO_FULL_LENGTH" + ",ORACLE,EMPTY_STRING_IS_NULL" * (box.engine == "mariadb")
    columns = {"x": "VARCHAR", "code": "CHAR(4)", "amount": "VARCHAR", "body": "VARCHAR", "y": "VARCHAR"}
    rows = [
        ("a\\", "p", "1.5", "ripe plum", "it's"),
        ("", "p", "n/a", "", "it's"),
        (None, "q", "2e-5", None, "\\"),
        ("a\\", "q", "7", "好 plum plum", "\\"),
    ]
    box.create("t", columns, rows)
    options = {"categorical": ["x", "code"], "gaussian": ["amount"], "text": ["body"], "ngrams": 2}
    usual = sqlnb.train(box.db, table="t", model="usual", **options)
    expected = pytest.approx(sorted(row["probability"] for row in usual.predict(table="t").to_dicts()))
    guards = "SET sql_safe_updates = 1, sql_select_limit = 1, max_join_size = 1"
    with client(box, f"SET sql_mode = '{mode}'") as connection:
        statement = usual.predict(table="t", keep=[]).sql
        copied = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
        assert sorted(row.probability for row in copied) == expected
        connection.exec_driver_sql(guards)
        connection.commit()
        for live in (True, False, False):
            model = sqlnb.train(connection, table="t", replace=True, live=live, **options)
            assert seen(box, "code") == {"p": 2, "q": 2} or live
        model.predict(table="t", into="scored")
    assert sorted(p for (p,) in box.sql("SELECT probability FROM scored")) == expected


def test_the_sources_rows_are_not_locked(box):
    box.create("t", COLUMNS, ROWS)
    with client(box, "UPDATE t SET y = 'C'"):
        model = sqlnb.train(box.db, table="t")
        model.update(query="SELECT * FROM t", again=True)
        model.predict(table="t", into="scored")
    assert model.classes == ["A", "B"]
    assert box.sql("SELECT DISTINCT y FROM scored WHERE y = 'C'") == []


def test_a_random_query_is_run_once(box):
    box.create("t", {"z": "VARCHAR", **COLUMNS}, [("some words", *row) for row in ROWS * 100])
    sqlnb.train(box.db, query="SELECT * FROM t WHERE RAND() < 0.5", model="t_nb", text=["z"])
    [(rows,)] = box.sql("SELECT SUM(n) FROM t_nb_class_counts")
    assert (seen(box).total(), seen(box, "z").total()) == (rows, 2 * rows)


@pytest.mark.slow
def test_a_replacement_that_meets_a_lock_changes_nothing(box):
    box.create("t", COLUMNS, ROWS)
    box.create("numbered", {"x": "VARCHAR", "y": "INTEGER"}, [("teal", 1), ("teal", 2)])
    sqlnb.train(box.db, table="t")
    before = box.names()
    with client(box, "SELECT * FROM t_nb_priors"):
        with pytest.raises(SqlnbError, match="lock"):
            sqlnb.train(box.db, table="numbered", model="t_nb", replace=True)
        assert (box.names(), seen(box)) == (before, {"red": 2, "blue": 2})
        # With the same views, only rows change, and no reader is in the way.
        sqlnb.train(box.db, query="SELECT * FROM t WHERE x = 'blue'", model="t_nb", replace=True)
    assert seen(box) == {"blue": 2}


def test_a_first_training_that_fails_midway_leaves_nothing(box):
    box.create("t", COLUMNS, ROWS)
    user = User(box)
    box.sql(f"GRANT SELECT, CREATE, INSERT, DROP ON {box.database}.* TO {user.name}")
    with pytest.raises(SqlnbError, match="privilege"):
        sqlnb.train(user.db, table="t")
    assert box.names() == {"t"}
    box.sql(f"GRANT CREATE VIEW, SHOW VIEW, DELETE, ALTER ON {box.database}.* TO {user.name}")
    for live in (False, False, True):
        sqlnb.train(user.db, table="t", live=live, replace=True)
    sqlnb.load(user.db).drop()
    assert box.names() == {"t"}


def test_a_reader_needs_only_select(box):
    box.create("t", COLUMNS, ROWS)
    sqlnb.train(box.db, table="t")
    user = User(box)
    user.may_select(f"{box.database}.*")
    model = sqlnb.load(user.db)
    assert model.predict(table="t").to_dicts()[0]["probability"] == pytest.approx(18 / 23)
    with pytest.raises(SqlnbError, match="SHOW VIEW"):
        model.drop()


def test_a_live_model_whose_table_is_gone_is_replaced(box):
    box.create("gone", COLUMNS, [("😀 a", "😀"), ("b", "B")])
    sqlnb.train(box.db, table="gone", model="t_nb", live=True, text=["x"], priors={"😀": 1, "B": 3})
    assert dict(box.sql("SELECT label, probability FROM t_nb_priors")) == {"😀": 0.25, "B": 0.75}
    box.sql("DROP TABLE gone")
    box.create("t", COLUMNS, ROWS)
    sqlnb.train(box.db, table="t", replace=True)
    assert seen(box) == {"red": 2, "blue": 2}
    assert all(name.startswith("t") for name in box.names())


def test_a_transaction_begun_in_sql_is_not_committed(box):
    box.create("t", COLUMNS, ROWS)
    with box.client.connect() as connection:
        connection.exec_driver_sql("BEGIN")
        connection.exec_driver_sql("DELETE FROM t WHERE x = 'red'")
        with pytest.raises(SqlnbError, match="transaction"):
            sqlnb.train(connection, table="t")
        connection.exec_driver_sql("ROLLBACK")
    assert box.sql("SELECT COUNT(*) FROM t") == [(4,)]


def test_a_plain_url_finds_out_which_server_it_has(box):
    box.create("t", COLUMNS, ROWS)
    url = sqlalchemy.make_url(box.db).set(drivername="mysql")._replace(database=None)
    model = sqlnb.train(url, table=f"{box.database}.t")
    assert model.predict(table=f"{box.database}.t").to_dicts()[0]["probability"] == pytest.approx(18 / 23)
    with pytest.raises(SqlnbError, match="utf8mb4"):
        sqlnb.load(url.update_query_dict({"charset": "latin1"}))


def test_counts_larger_than_a_packet_are_held_exactly(box):
    rows = [(f'"é{i}\\' * 20, i / 7) for i in range(2000)] + [(None, None), ("", 5e-324)]
    with connect(box.db).session() as db:
        db.packet = 100_000
        with db.scratch_rows({"a": Family.TEXT, "b": Family.FLOAT}, rows, Name((), "m")) as held:
            assert db.fetch(f"SELECT * FROM {held} AS r") == rows


def test_a_result_that_is_left_early_leaves_the_connection_usable(box):
    box.create("t", COLUMNS, ROWS * 100)
    with box.client.connect() as connection:
        result = sqlnb.train(connection, table="t").predict(query="SELECT a.x FROM t AS a, t AS b")
        assert len(result.fetch(limit=3)[1]) == 3
        assert connection.exec_driver_sql("SELECT COUNT(*) FROM t").scalar() == 400


def test_one_row_by_key_does_not_scan_the_table(box):
    rows = [(i, f"v{i % 7}", i % 11 / 3, f"w{i % 50}", i % 3) for i in range(300)]
    box.create("t", {"id": "INTEGER", "c": "VARCHAR", "x": "DOUBLE", "body": "VARCHAR", "y": "INTEGER"}, rows)
    box.sql("CREATE UNIQUE INDEX by_id ON t (id)")
    model = sqlnb.train(box.db, table="t", text=["body"])
    model.predict(table="t", keep=["id"], view="scored")
    select = "SELECT * FROM scored WHERE id = 77"
    assert [
        step
        for step in box.sql(f"EXPLAIN FORMAT=TRADITIONAL {select}")
        if "by_id" in step and "const" in step
    ]
    one = model.predict_one(dict(zip(("c", "x", "body"), rows[77][1:4], strict=True)))
    assert box.sql(select) == [(77, one.prediction, pytest.approx(one.probability))]


def test_names_in_backticks(box):
    box.create("a.`b", COLUMNS, ROWS)
    model = sqlnb.train(box.db, table=f"`{box.database}`.`a.``b`", model="`m`")
    model.predict(table="`a.``b`", into="`order`")
    assert box.sql("SELECT COUNT(*) FROM `order`, m_priors") == [(2 * len(ROWS),)]


def test_a_kept_column_whose_default_is_a_zero_date(box):
    box.create("t", COLUMNS, ROWS)
    with client(box, "SET sql_mode = ''", "ALTER TABLE t ADD COLUMN seen DATE NOT NULL DEFAULT '0000-00-00'"):
        pass
    with client(box, "SET sql_mode = 'TRADITIONAL'") as connection:
        connection.commit()
        model = sqlnb.train(connection, table="t", features=["x"])
        for _ in range(2):
            model.predict(table="t", into="scored", replace=True)
        assert "NO_ZERO_DATE" in connection.exec_driver_sql("SELECT @@sql_mode").scalar()
    assert box.sql("SELECT DISTINCT CAST(seen AS CHAR) FROM scored") == [("0000-00-00",)]
