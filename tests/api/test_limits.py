"""Wide tables and many classes work. Past the limits, the refusal comes before the memory is spent."""

import math
import statistics
import subprocess
import sys

import duckdb
import pytest
from oracle import close, probabilities

import sqlnb
from sqlnb.core.limits import MAX_ADDENDS, MAX_CLASSES, MAX_COLUMNS, MAX_WEIGHTS

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from sqlnb.cli.app import main
main()
"""


TOO_LARGE = {
    "continuous": ("i % 3", "i / 7", 3_000_000, "continuous numbers", "ranges"),
    "an identifier": ("i % 3", "'id' || i", 3_000_000, f"more than {MAX_CLASSES:,}", "--target"),
    "one class more": ("i % 3", f"i % {MAX_CLASSES + 1}", 10_000, f"{MAX_CLASSES:,} classes", "--query"),
    "values": ("'v' || i", "i % 2000", MAX_WEIGHTS // 2000 + 1, f"{MAX_WEIGHTS:,}", "--exclude"),
}


def refusal(path, select, *options):
    with duckdb.connect(path) as db:
        db.execute(f"CREATE VIEW t AS {select}")
    command = [sys.executable, "-c", CAPPED, "train", "--db", path, "--table", "t", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert "Traceback" not in done.stderr
    assert sqlnb.models(path) == []
    return done.stderr


@pytest.mark.parametrize("case", TOO_LARGE)
def test_too_many_classes_or_values(tmp_path, case):
    x, y, rows, cause, remedy = TOO_LARGE[case]
    select = f"SELECT {x} AS x, {y} AS y FROM range({rows}) AS r (i)"
    said = refusal(tmp_path / "d.duckdb", select, "--categorical", "x")
    assert cause in said
    assert remedy in said


@pytest.mark.parametrize(
    ("columns", "classes", "limit"),
    [(MAX_COLUMNS + 1, 2, MAX_COLUMNS), (MAX_ADDENDS // 1000 + 1, 1000, MAX_ADDENDS)],
)
def test_too_many_columns(tmp_path, columns, classes, limit):
    cells = ", ".join(f"'v' AS c{n}" for n in range(columns))
    select = f"SELECT {cells}, i % {classes} AS y FROM range({3 * classes}) AS r (i)"
    said = refusal(tmp_path / "d.duckdb", select)
    assert f"{limit:,}" in said
    assert "--features" in said


@pytest.mark.slow(but="sqlite")
def test_eleven_hundred_columns(box):
    # Half are categories and half numbers. Only the first and last differ by class.
    columns = {f"c{n}": "FLOAT4" if n % 2 else "CHAR(1)" for n in range(1100)}
    rows = [
        (first, *["ab"[i % 2] if n % 2 == 0 else i % 2 + 0.5 for n in range(1, 1099)], last, y)
        for i, (first, last, y) in enumerate(
            [("a", 0.5, "A"), ("a", 2.5, "A"), ("b", 1.5, "B"), ("b", 3.5, "B")]
        )
    ]
    listed = ", ".join(f"{name} {box.types.get(kind, kind)}" for name, kind in columns.items())
    # InnoDB allows 1,017 columns.
    storage = " ENGINE = MyISAM" if box.engine in ("mariadb", "mysql") else ""
    box.sql(f"CREATE TABLE t ({listed}, y CHAR(1)){storage}")
    box.insert("t", rows)
    model = sqlnb.train(box.db, table="t")
    assert len(model.features) == 1100
    odds = [3 * math.exp(1.5), 3 * math.exp(-0.5), math.exp(0.5) / 3, math.exp(-1.5) / 3]
    expected = [x / (1 + x) for x in odds]
    scored = model.predict(table="t", keep=["c1099"], proba=True).to_dicts()
    assert {row["c1099"]: row["p_A"] for row in scored} == close(
        {r[-2]: p for r, p in zip(rows, expected, strict=True)}
    )
    assert model.predict_one(dict(zip(columns, rows[0], strict=False))).probability == close(expected[0])


@pytest.mark.slow(but="sqlite")
def test_a_thousand_classes(box):
    rows = [(f"v{k % 2}", k + side, k) for k in range(1000) for side in (-0.125, 0.125)]
    box.create("t", {"colour": "VARCHAR", "x": "DOUBLE", "y": "INTEGER"}, rows)
    box.create("ask", {"colour": "VARCHAR", "x": "DOUBLE"}, [("v0", 998.5)])
    model = sqlnb.train(box.db, table="t")
    # A class of two rows has the least variance: a quarter of the column's.
    variance = statistics.pvariance(row[1] for row in rows) * (1 / 4 + 1e-9)
    odds = [(3, 1)[k % 2] * math.exp(-((998.5 - k) ** 2) / (2 * variance)) for k in range(1000)]
    best, last = odds[998] / sum(odds), odds[999] / sum(odds)
    assert model.predict_one({"colour": "v0", "x": 998.5}).probability == close(best)
    [row] = model.predict(table="ask", proba=True).to_dicts()
    assert (row["prediction"], row["probability"], row["p_999"]) == close((998, best, last))


def test_a_wide_model_is_scored_in_stages(box):
    columns = {"id": "INTEGER", **{f"c{j}": ("INTEGER", "DOUBLE")[j % 2] for j in range(130)}, "y": "INTEGER"}
    rows = [(i, *((i * j // 3) % 3 + j % 2 * (i % 5) / 8 for j in range(130)), i % 2) for i in range(12)]
    box.create(
        "ask", columns, [[x if j % 2 == 0 and j else int(x) for j, x in enumerate(row)] for row in rows]
    )
    model = sqlnb.train(box.db, table="ask")
    scored = model.predict(table="ask", scores=True).to_dicts()
    assert len(scored) == 12
    for row in scored:
        one = model.predict_one({name: row[name] for name in model.features})
        assert [row["score_0"], row["score_1"]] == close(list(one.scores.values()))


@pytest.mark.parametrize("alpha", [0, 1])
def test_many_classes_through_a_view(box, alpha):
    # As numbers and as text, these labels sort differently.
    rows = [(i, "abc"[i % 3], i % 5, i % 7 + 0.5, i % 12) for i in range(60)]
    box.create("ask", {"id": "INTEGER", "c": "VARCHAR", "n": "INTEGER", "x": "DOUBLE", "y": "INTEGER"}, rows)
    model = sqlnb.train(box.db, table="ask", alpha=alpha)
    ones = [model.predict_one(dict(zip("cnx", row[1:4], strict=True))) for row in rows]
    assert probabilities(model, view="scored") == close(
        [p for one in ones for p in one.probabilities.values()]
    )


def test_a_wide_model_through_the_macro(duck):
    columns = ", ".join(f"(hash(i, {j}) % 3 + i % 2){'' if j % 2 else ' / 7'} AS c{j}" for j in range(70))
    duck.sql(f"CREATE TABLE t AS SELECT i AS id, {columns}, hash(i) % 2 AS y FROM range(30) t(i)")
    expected = sqlnb.train(duck.db, table="t").predict(table="t", keep="id").fetch()[1]
    found = duck.sql("SELECT id, prediction, probability FROM t_nb_predict('t') ORDER BY id")
    assert found == [close(row) for row in expected]
