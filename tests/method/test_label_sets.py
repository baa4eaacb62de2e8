"""The ways in which a target writes several labels, and a prediction writes them back."""

import csv
import json
import warnings
from collections import Counter
from functools import partial

import numpy as np
import pandas
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from tagged import LABELS, create, tickets

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

CELLS = {
    "bug,login": ["bug", "login"],
    " login ;bug|bug, ,": ["bug", "login"],
    "slow\u00a0,\tBug": ["slow", "Bug"],
    "": [],
    " , ": [],
    "[]": [],
    ' ["a, b", " bug", "bug", null, ""]': ["a, b", "bug"],
    '["caf\\u00e9", "say \\"hi\\"", "back\\\\slash", 7]': ["café", 'say "hi"', "back\\slash", "7"],
    "['bug', \"don't\", 'x|y']": ["bug", "don't", "x|y"],
    "['slow' 'bug']": ["slow", "bug"],
    "{'bug', 'a, b'}": ["bug", "a, b"],
    "('bug', 'slow')": ["bug", "slow"],
    "('bug',)": ["bug"],
    "set()": [],
    "(new),(old)": ["(new)", "(old)"],
    "[bug, 'area:ui', 'don\\'t']": ["bug", "area:ui", "don't"],
    """['say "hi"']""": ['say "hi"'],
    "[bug, slow]": ["bug", "slow"],
    '{bug,"two words"}': ["bug", "two words"],
    "[new],[urgent]": ["[new]", "[urgent]"],
    "[draft] it's 100%;all;🙂": ["[draft] it's 100%", "all", "🙂"],
    'a\\,"b"': ["a\\", '"b"'],
}


@pytest.mark.everywhere
def test_every_engine_reads_a_cell_alike(box):
    rows = [(f"v{i}", cell) for i, cell in enumerate([*CELLS, None])]
    box.create("t", {"token": "VARCHAR", "labels": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="t", target="labels", multi_label=True, categorical="token", alpha=0)
    counted = {(row["value"], row["label"]): row["n"] for row in model.view("counts")}
    assert counted == {(f"v{i}", label): 1 for i, labels in enumerate(CELLS.values()) for label in labels}
    assert model.skipped == 1


@pytest.mark.everywhere
@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        pytest.param(
            lambda labels: json.dumps(labels, separators=",:"),
            marks=pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb", "mysql"),
        ),
        pytest.param(
            "; ".join, marks=pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb", "mysql")
        ),
    ],
)
def test_a_prediction_is_written_as_the_target_is(box, written):
    """At alpha 0 each row is given its own labels, in their sort order."""
    sets = [['a "b"', "c\\d"], ["c\\d"], [], ["it's", "z"], ["z"]]
    box.create(
        "t", {"x": "VARCHAR", "y": "VARCHAR"}, [(f"v{i}", written(some)) for i, some in enumerate(sets)]
    )
    model = sqlnb.train(box.db, table="t", multi_label=True, categorical="x", alpha=0, model="m")
    model.predict(table="t", view="v")
    for rows in (model.predict(table="t").fetch()[1], box.sql("SELECT * FROM v")):
        assert [row[2] for row in sorted(rows)] == list(map(written, sets))
    assert [model.predict_one({"x": f"v{i}"}).prediction for i in range(5)] == list(map(written, sets))
    assert model.evaluate(table="t").accuracy == 1


@pytest.mark.engines("duckdb", "postgresql", "spark")
@pytest.mark.parametrize("sets", [[["a, b", "c"], [], ["c"]], [[2, 10], [], [10]]])
def test_a_list_needs_no_flag_and_comes_back_as_a_list(box, sets):
    item = "INTEGER" if sets[0][0] == 2 else "STRING" if box.engine == "spark" else "VARCHAR"
    kind, opening, closing = (
        (f"ARRAY<{item}>", "array(", ")") if box.engine == "spark" else (f"{item}[]", "ARRAY[", "]")
    )
    lists = [opening + ", ".join(map(repr, some + some)) + closing for some in sets] + ["NULL"]
    selects = (f"SELECT 'v{i}' AS x, CAST({some} AS {kind}) AS y" for i, some in enumerate(lists))
    box.sql(f"CREATE TABLE t AS {' UNION ALL '.join(selects)}")
    model = sqlnb.train(box.db, table="t", categorical="x", alpha=0, model="m")
    assert (model.multi_label, model.classes, model.skipped) == (True, sets[0], 1)

    model.predict(table="t", view="v")
    for rows in (model.predict(table="t").fetch()[1], box.sql("SELECT * FROM v")):
        assert [row[2] for row in sorted(rows)][:3] == sets
    assert model.predict_one({"x": "v0"}).prediction == sets[0]
    assert model.evaluate(table="t").accuracy == 1
    assert [row["y"] for row in sqlnb.fill(box.db, table="t", model="m").to_dicts() if row["x"] == "v3"] != [
        None
    ]
    if box.engine == "postgresql":
        assert box.sql(f"""SELECT prediction::{kind} FROM m_predict_row('{{"x": "v0"}}')""") == [(sets[0],)]


@pytest.mark.engines("duckdb", "postgresql", "mysql")
def test_a_column_of_json_needs_no_flag(box):
    kind = "JSONB" if box.engine == "postgresql" else "JSON"
    box.create("t", {"x": "VARCHAR", "y": kind}, [("a", "[2, 10]"), ("b", "[10]"), ("c", "[]")])
    model = sqlnb.train(box.db, table="t", categorical="x", alpha=0)
    model.predict(table="t", into="scored")
    assert model.classes == [2, 10]
    same = "prediction = y" if box.engine != "duckdb" else "prediction::INT[] = y::INT[]"
    assert box.sql(f"SELECT COUNT(*) FROM scored WHERE {same}") == [(3,)]
    box.insert("t", [("n", "null")])
    assert sqlnb.train(box.db, table="t", model="skipping", categorical="x").skipped == 1
    box.insert("t", [("d", '{"a": 1}')])
    with pytest.raises(sqlnb.SqlnbError, match="neither a class nor a list"):
        sqlnb.train(box.db, table="t", model="other")


@pytest.mark.engines("sqlite", "mariadb", "mysql")
def test_an_engine_without_lists_gets_json(box):
    box.create("t", {"x": "VARCHAR"}, [("a",)])
    model = sqlnb.train(
        data=pyarrow.table({"x": ["a", "b"], "y": [["p", "q"], ["q"]]}), categorical="x", alpha=0
    )
    assert box.sql(model.export("sql", dialect=box.engine, table="t", keep=[]))[0][0] == '["p", "q"]'


@pytest.mark.engines("sqlite")
def test_ids_in_a_column_of_numbers(box):
    box.create("t", {"x": "VARCHAR", "y": "INTEGER"}, [("a", "1,2"), ("b", 3), ("a", 1)])
    assert sqlnb.train(box.db, table="t", multi_label=True).class_counts == {"1": 2, "2": 1, "3": 1}


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize(
    "kind, cells, guess", [("mood[]", ["{a}", "{b}"], "{a}"), ("mood", "ab", "a"), ("INTEGER", "12", "1")]
)
def test_fill_suits_a_column_of_any_type(box, kind, cells, guess):
    box.sql("CREATE TYPE mood AS ENUM ('a', 'b')")
    box.sql(f"CREATE TABLE t (id INTEGER, x TEXT, y {kind})")
    box.sql(f"INSERT INTO t VALUES (1, 'u', '{cells[0]}'), (2, 'v', '{cells[1]}'), (3, 'u', NULL)")
    sqlnb.fill(box.db, table="t", target="y", multi_label=True, features="x", into="filled")
    assert box.sql("SELECT y::TEXT FROM filled WHERE id = 3") == [(guess,)]


def test_files_of_every_format_give_one_model(tmp_path):
    rows = [{"team": row["team"], "tags": row["tags"]} for row in tickets(60, bare=0)] + [
        {"team": "x", "tags": None}
    ]
    table, expected = (
        pyarrow.Table.from_pylist(rows),
        Counter(tag for row in rows for tag in row["tags"] or ()),
    )
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pandas.DataFrame(rows).to_csv(tmp_path / "python.csv", index=False)
    table.to_pandas().to_csv(tmp_path / "numpy.csv", index=False)
    sqlnb.train(data=table, target="tags").predict(
        data=table, keep=["team", "tags"], output=tmp_path / "own.csv"
    )
    for name in ("t.parquet", "t.jsonl", "python.csv", "numpy.csv", "own.csv"):
        model = sqlnb.train(file=tmp_path / name, target="tags", features="team", multi_label=".csv" in name)
        assert (model.class_counts, model.skipped) == (expected, 1), name


@pytest.mark.parametrize("holder", [set, frozenset, tuple, np.array])
def test_a_frame_may_hold_any_collection(holder):
    frame = pd.DataFrame({"x": ["a", "b"], "y": [holder(["bug", "a, b"]), holder(["bug"])]})
    assert sqlnb.train(data=frame, target="y").class_counts == {"a, b": 1, "bug": 2}


@pytest.mark.parametrize(
    "cell",
    ["[a, 'dark, mode']", '{"d, e",a}', "[ 1 10]", "[np.str_('a')]", '[{"name": "b"}]', '[["a"], ["b"]]'],
)
def test_a_list_that_would_be_misread_is_refused(box, cell):
    for name, cells in ("good", ["a", "b"]), ("bad", ["a", "b", cell]):
        box.create(name, {"x": "VARCHAR", "y": "VARCHAR"}, [("v", each) for each in cells])
    model = sqlnb.train(box.db, table="good", multi_label=True)
    for job in (partial(sqlnb.train, box.db, multi_label=True), model.update, model.evaluate):
        with pytest.raises(sqlnb.SqlnbError, match="cannot be told apart"):
            job(table="bad")


def test_a_label_that_holds_a_separator_is_never_written_as_text():
    plain = pd.DataFrame({"x": ["a", "b", "b"], "y": ["a;b", "b", "b"]})
    odd = pd.DataFrame({"x": ["c"], "y": ['["p;q"]']})
    both = sqlnb.train(data=pd.concat([plain, odd]), multi_label=True, alpha=0)
    assert both.predict_one({"x": "c"}).prediction == '["p;q"]'
    with pytest.raises(sqlnb.SqlnbError, match="holds a separator"):
        sqlnb.train(data=plain, multi_label=True).update(data=odd)


def test_a_file_as_people_type_it(tmp_path):
    cells = ["bug, login"] * 30 + ["Bug; bug", "LOGIN.|slow", "?", "", "1,2", "2"]
    with open(tmp_path / "t.csv", "w", newline="") as file:
        csv.writer(file).writerows([("x", "y"), *((i % 3, cell) for i, cell in enumerate(cells))])
    with pytest.warns(sqlnb.SqlnbWarning, match="'Bug' as 'bug'"):
        model = sqlnb.train(file=tmp_path / "t.csv", multi_label=True)
    assert (model.class_counts, model.skipped) == ({"1": 1, "2": 2, "bug": 31, "login": 31, "slow": 1}, 2)
    assert sqlnb.cross_validate(file=tmp_path / "t.csv", multi_label=True).classes.keys() == {*model.classes}


def test_labels_that_are_numbers_are_no_decimals(tmp_path):
    (tmp_path / "t.csv").write_text("x;y\n" + "a;1,2\nb;2\nc;1,25\n" * 5)
    model = sqlnb.train(file=tmp_path / "t.csv", multi_label=True)
    assert model.class_counts == {"1": 10, "2": 10, "25": 5}


def test_other_spellings_of_known_labels_are_those_labels(box):
    rows = tickets(40)
    create(box, "t", rows)
    create(box, "loud", rows, lambda labels: ",".join([*map(str.upper, labels), *labels[:1]]))
    model = sqlnb.train(box.db, table="t", target="tags", multi_label=True, features="team")
    counts, expected = model.class_counts, model.evaluate(table="t").classes
    assert model.evaluate(table="loud").classes == expected
    assert model.update(table="loud", again=True).class_counts == {
        label: 2 * counts[label] for label in LABELS
    }


@pytest.mark.parametrize(
    ("cells", "warns"),
    [
        (["bug", "login", "bug,login", "login,bug"], True),
        (["bug|slow", "bug", "slow|login", "login"], True),
        (['["a"]', '["b", "c"]'], True),
        (["Paris, France", "Lyon, France", "Rome, Italy"], False),
        (["yes", "no", "no, thanks"], False),
        (["1,000", "2,000", "3,000"], False),
    ],
)
def test_strings_that_look_like_lists_get_a_warning(cells, warns):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = sqlnb.train(data=pyarrow.table({"x": ["a"] * len(cells), "y": cells}))
    assert any("--multi-label" in str(one.message) for one in caught) is warns
    assert len(model.classes) == len(cells)
