"""predict --append scores each row once."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import sqlalchemy
from oracle import close

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
COLUMNS = {"id": "INTEGER", "code": "VARCHAR", "plan": "VARCHAR", "y": "VARCHAR"}
ROWS = [(i, f"c{i}", "pq"[i % 2], "AB"[i % 2 and i % 3 > 0]) for i in range(12)]
LATER = [(20 + i, f"C{i}", "r", "a much longer label") for i in range(6)]
APPEND = {"table": "t", "into": "s", "append": True}


def trained(box):
    box.create("t", COLUMNS, ROWS)
    return sqlnb.train(box.db, table="t", features="plan")


@pytest.mark.parametrize("key", [pytest.param("id", marks=pytest.mark.everywhere), "code", "plan,code"])
def test_only_new_rows_are_scored(box, key):
    model = trained(box)
    first = model.predict(table="t", keep="id").fetch()[1]
    model.predict(**APPEND, key=key, keep="id", proba=True)
    box.insert("t", LATER)
    model.refresh()
    for _ in range(2):
        model.predict(**APPEND, key=key, keep="id", proba=True)
    later = model.predict(query="SELECT * FROM t WHERE id >= 20", keep="id").fetch()[1]
    assert {row[1] for row in later} == {"a much longer label"}
    assert sorted(box.sql("SELECT id, prediction, probability FROM s")) == list(
        map(close, sorted(first + later))
    )
    assert box.sql(f"SELECT COUNT({box.quote('p_a much longer label')}) FROM s") == [(6,)]


@pytest.mark.parametrize(("bad", "said"), [(None, "is NULL"), (3, "repeats")])
def test_a_bad_key_is_refused(box, bad, said):
    model = trained(box)
    model.predict(**APPEND, key="id")
    box.insert("t", [*LATER, (bad, "x", "p", "A")])
    for into in ("s", "other"):
        with pytest.raises(SqlnbError, match=f"key 'id' {said} in some rows of table 't'"):
            model.predict(**APPEND | {"into": into}, key="id")
    assert box.sql("SELECT COUNT(*) FROM s") == [(12,)]
    assert "other" not in box.names()


def test_appends_at_once_neither_repeat_nor_miss_a_row(box):
    trained(box)

    def append(_):
        # DuckDB lets both start, and refuses the second.
        with suppress(*([SqlnbError] if box.engine == "duckdb" else [])):
            sqlnb.load(box.db.cursor() if box.engine == "duckdb" else box.db).predict(**APPEND, key="id")

    for rows, total in (([], 12), (LATER, 18)):
        box.insert("t", rows)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(append, range(3)))
        assert box.sql("SELECT COUNT(*), COUNT(DISTINCT id) FROM s") == [(total, total)]


@pytest.mark.engines("duckdb", "postgresql")
def test_an_old_snapshot_repeats_no_row(box):
    model = trained(box)
    model.predict(**APPEND, key="id")
    box.insert("t", LATER)
    duck = box.engine == "duckdb"
    engine = None if duck else sqlalchemy.create_engine(box.db, isolation_level="REPEATABLE READ")
    with box.db.cursor() if duck else engine.connect() as late:
        late.begin()
        slow = sqlnb.load(late)
        model.predict(**APPEND, key="id")
        with pytest.raises(SqlnbError):
            slow.predict(**APPEND, key="id")
    assert box.sql("SELECT COUNT(*) FROM s") == [(18,)]


def test_what_cannot_be_appended_is_refused(duck):
    model = trained(duck)
    model.predict(table="t", view="v")
    model.predict(table="t", into="keyless", keep="plan")
    duck.sql("CREATE TABLE own AS FROM t")
    for options, said in (
        ({"key": None}, "Name it with --key"),
        ({"append": False}, "--key .* --append"),
        ({"into": None}, "--append .* --into"),
        ({"replace": True}, "--append .* --replace"),
        ({"into": "t"}, "is the input"),
        ({"into": "own"}, "not made by predict"),
        ({"into": "v"}, "is a view"),
        ({"into": "keyless"}, "no column 'id' in table 'keyless'"),
    ):
        with pytest.raises(SqlnbError, match=said):
            model.predict(**APPEND | {"key": "id"} | options)


def test_files_are_appended_from_the_command_line(cli, tmp_path):
    (tmp_path / "one.csv").write_text("id,plan,label\n1,p,A\n2,q,B\n3,q,B\n")
    (tmp_path / "two.csv").write_text("id,plan,label\n3,p,B\n4,p,A\n")
    cli("train", "one.csv", "--features", "plan")
    for file in ("one.csv", "two.csv"):
        cli("predict", "--file", file, "--into", "s", "--key", "id", "--append", "--keep", "plan")
    rows = cli("predict", "--query", "SELECT id, plan FROM s ORDER BY id").stdout.splitlines()[1:]
    assert [row[:3] for row in rows] == ["1,p", "2,q", "3,q", "4,p"]
