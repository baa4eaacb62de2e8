"""What one engine's JSON asks for: PostgreSQL's casts raise, DuckDB's parser keeps memory, and SQLite has JSONB."""

import json
import random
import sqlite3

import pytest
from oracle import close
from routes import in_sql

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def trained(box, kind="VARCHAR"):
    """It gives the first class 0.75 for {"k": "v"}, and 0.5 for a missing cell."""
    box.create("t", {"d": kind, "y": "VARCHAR"}, [('{"k": "v"}', "a"), ('{"k": "w"}', "b")] * 2)
    return sqlnb.train(box.db, table="t", model="m", json="d")


def is_object(text):
    try:
        return json.loads(text).get("k") == "v"
    except ValueError:
        return False


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_no_damage_to_a_document_fails_a_statement(box):
    rng, whole = random.Random(0), '{"k":"v","a":[1,{"b":[],"c":{"d":["]\\"",-2.5e3]}},[null]],"e":{}}'
    cells = [whole[:end] for end in range(len(whole) + 1)]
    for _ in range(300):
        at = rng.randrange(9, len(whole))
        cells.append(
            whole[:at] + rng.choice(["", *'{}[]:,"1', '"x":', "{}"]) + whole[at + rng.randrange(3) :]
        )
    expected = [0.75 if is_object(cell) else 0.5 for cell in cells]
    for beyond in ('"hi \\ud83d"', "[" * 50_000 + "]" * 50_000, "0." + "1" * 20_000):
        cells.append(f'{{"k":"v","note":{beyond}}}')
        expected.append(0.5)
    model = trained(box)
    box.create("ask", {"id": "INTEGER", "d": "VARCHAR"}, list(enumerate(cells)))
    for route, found in in_sql(box, model).items():
        assert found == close(expected), route


@pytest.mark.engines("postgresql")
def test_a_json_column_may_hold_a_lone_surrogate(box):
    model = trained(box, "JSON")
    box.insert("t", [('{"k":"v","note":"hi \\ud83d"}', "a")])
    assert sorted(p for _, p in model.predict(table="t", keep=[]).fetch()[1]) == close([0.5, *[0.75] * 4])


@pytest.mark.slow
@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("item", ['{"a":[1,"\\ud83d\\ude00",NaN]},', '[{"a":1}],', '"\\"",'])
def test_a_long_document_takes_linear_time(box, item):
    """Quadratic time would be hours."""
    model, items = trained(box), item * (1_000_000 // len(item))
    cells = [f'{{"k":"v","z":[{items}1{end}' for end in ("]}", "}}")]
    box.create("ask", {"d": "VARCHAR"}, [(cell,) for cell in cells])
    select = model.export("sql", table="ask", keep=[])
    box.sql(f"ALTER DATABASE {box.database} SET statement_timeout = '60s'")
    box.client.dispose()
    assert sorted(p for _, p in box.sql(select)) == close([0.5, 0.75])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "keys", "padding", "auto"),
    [(400, 50, 50_000, False), (400, 50, 50_000, True), (2_000, 500, 0, False)],
)
def test_duckdb_needs_few_times_the_columns_bytes(duck, rows, keys, padding, auto):
    values = ["i % 2", *(f"hash(i * {keys} + {j}) % {3 if j % 2 else 999}" for j in range(1, keys))]
    members = ", ".join(f"""'"k{j}":', {value}, ','""" for j, value in enumerate(values))
    duck.sql(f"""CREATE TABLE t AS SELECT i % 2 AS y,
        concat('{{', {members}, '"z":[', repeat('{{"a":1}},', {padding // 8}), '{{}}]}}') AS d FROM range({rows}) AS r(i)""")
    [(size,)] = duck.sql("SELECT sum(strlen(d)) FROM t")
    duck.sql(f"SET memory_limit = '{200_000_000 + 10 * size}B'; SET temp_directory = ''")
    model = sqlnb.train(duck.db, table="t", json="d", auto=auto)
    model.predict(table="t", into="scored", keep=["y"])
    assert duck.sql("SELECT count(*) FROM scored WHERE prediction = y") == [(rows,)]
    assert duck.sql("SELECT count(*) FROM t_nb_predict('t') WHERE prediction = y") == [(rows,)]


@pytest.mark.engines("sqlite")
@pytest.mark.skipif(sqlite3.sqlite_version_info < (3, 45), reason="JSONB came with SQLite 3.45")
@pytest.mark.parametrize("kind", ["BLOB", "JSONB", "TEXT"])
def test_sqlite_reads_jsonb(box, kind):
    trained(box, kind)
    box.sql("UPDATE t SET d = jsonb(d)")
    model = sqlnb.train(box.db, table="t", json="d")
    box.sql(f"CREATE TABLE ask (id INTEGER, d {kind})")
    box.sql("""INSERT INTO ask VALUES (0, jsonb('{"k":"w","k":"v"}')), (1, '{"k":"w"}'), (2, x'00ff')""")
    for route, found in in_sql(box, model).items():
        assert found == close([0.75, 0.25, 0.5]), route
