"""A string in a column of numbers is the same number, or is missing, by every route."""

import csv
import random

import pytest
from oracle import close
from routes import first_class, from_outside, in_python, in_sql

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

MISSING = ["", " ", "NA", "n/a", " NULL", "NaN", "?", "inf", "-Infinity", "\xa0"]
#: A file and a typed row refuse these. Some engine's CAST, or Python's float, would read each.
WORDS = ["1_0", "0x1A", "0x1p3", "2d", "3 4", "5x", "--2", "1e", "٣"]
PADDING = ["", "", " ", "\t", "\r", "\n", "\xa0", "\u3000"]
KINDS = {"gaussian": "x", "binned": "b", "categorical": "c"}
COLUMNS = dict.fromkeys(KINDS.values(), "DOUBLE") | {"c": "INTEGER"}


def written(rng, number):
    forms = ["{}", "{:+}", "{:.3f}", "{:.4e}", "{:.4E}", "{:07.2f}"]
    return rng.choice(PADDING) + rng.choice(forms).format(number) + rng.choice(PADDING)


def numbers(rng, k=0):
    return round(rng.gauss(k, 2), 2), round(rng.gauss(3 * k, 2), 2), rng.randint(-1, 2 + k)


def trained(box, rng, **options):
    box.create("t", {**COLUMNS, "y": "VARCHAR"}, [(*numbers(rng, i % 2), "pq"[i % 2]) for i in range(80)])
    return sqlnb.train(box.db, table="t", model="m", **KINDS, **options)


def dirty(rng, model, others):
    """Rows of strings, each with one of `others` in it, and the answers for the numbers that they stand for."""
    rows, answers = [], []
    for i, other in enumerate(others * 3):
        clean = dict(zip(COLUMNS, numbers(rng), strict=True))
        gap = list(COLUMNS)[i // len(others)]
        rows.append({name: other if name == gap else written(rng, x) for name, x in clean.items()})
        answers.append(model.predict_one(clean | {gap: None}).probabilities["p"])
    return rows, close(answers)


def create(box, name, kind, rows):
    columns = {"id": "INTEGER"} | {column: kind or own for column, own in COLUMNS.items()}
    box.create(name, columns, [(i, *row.values()) for i, row in enumerate(rows)])


@pytest.mark.everywhere
def test_numbers_and_blanks_in_strings(box, tmp_path):
    model = trained(box, rng := random.Random(1))
    rows, expected = dirty(rng, model, MISSING)
    create(box, "ask", "VARCHAR", rows)
    found = in_sql(box, model) | from_outside(model, rows, tmp_path)
    found |= in_python(box, model, rows) if box.engine == "duckdb" else {}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.everywhere
def test_a_word_is_missing_in_a_table(box):
    model = trained(box, rng := random.Random(2))
    rows, expected = dirty(rng, model, WORDS)
    create(box, "ask", "VARCHAR", rows)
    found = in_sql(box, model) | from_outside(model, rows)
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize("word", WORDS)
def test_a_word_is_refused_in_a_typed_row(duck, word):
    with pytest.raises(sqlnb.SqlnbError, match="takes number values"):
        trained(duck, random.Random(3)).predict_one({"x": word})


def test_what_was_made_for_numbers_reads_their_table_once_it_holds_strings(box):
    model = trained(box, rng := random.Random(4))
    rows, expected = dirty(rng, model, MISSING[:3] + WORDS[:2])
    create(box, "ask", None, [])
    ask = {"table": "ask", "keep": ["id"], "proba": True}
    selects = [model.export("sql", **ask), model.predict(**ask).sql]
    if box.engine != "postgresql":  # which lets nobody drop a view's table
        model.predict(view="scored", **ask)
        selects.append("SELECT * FROM scored")
    box.sql("DROP TABLE ask")
    create(box, "ask", "VARCHAR", rows)
    assert [first_class(box.sql(select)) for select in selects] == [expected] * len(selects)


@pytest.mark.engines("duckdb", "sqlite", "mariadb", "mysql")
def test_so_does_a_live_model(box):
    model = trained(box, rng := random.Random(5), live=True)
    rows, before = box.sql("SELECT * FROM t"), [model.view(name) for name in ("gaussians", "counts")]
    box.sql("DROP TABLE t")
    rows = [(*(f" {written(rng, x).strip()}" for x in cells), y) for *cells, y in rows]
    box.create(
        "t", dict.fromkeys([*COLUMNS, "y"], "VARCHAR"), [*rows, ("", "NA", "", "p"), ("NA", "", "?", "q")]
    )
    for name, old in zip(("gaussians", "counts"), before, strict=True):
        assert sorted(model.view(name), key=str) == [close(row) for row in sorted(old, key=str)]


@pytest.mark.engines("sqlite")
def test_strings_that_sqlite_keeps_among_numbers(box):
    model = trained(box, rng := random.Random(6))
    rows, expected = dirty(rng, model, MISSING)
    create(box, "ask", None, rows)
    found = in_sql(box, model)
    assert found == dict.fromkeys(found, expected)


#: What each string is to a model whose file had decimal commas, and to one whose file had points.
MARKED = {
    "1.234": (1234, 1.234),
    "1,234": (1.234, 1234),
    "-12.345": (-12345, -12.345),
    "17,50": (17.5, 17.5),
    "17.50": (17.5, 17.5),
    "0.234": (0.234, 0.234),
    "0,234": (0.234, 0.234),
    "1234.567": (1234.567, 1234.567),
    "1 234,567": (1234.567, 1234.567),
    "1.234,56": (1234.56, 1234.56),
    "1,234.567": (1234.567, 1234.567),
    "1.234.567": (1234567, 1234567),
    "1,234,567": (1234567, 1234567),
    "1.234e2": (123.4, 123.4),
    "NA": (None, None),
}


def marked_model(db, folder, comma):
    """Any two of the numbers above get different answers from it."""
    cells = ["1,234.56", "-900.5", "400,000.25", "3.5", "-700,000.75", "2,000,000.5"]
    with open(folder / "t.csv", "w", newline="") as file:
        swapped = [cell.translate(str.maketrans(".,", ",.")) if comma else cell for cell in cells]
        csv.writer(file).writerows([["x", "y"], *zip(swapped, "pppqqq", strict=True)])
    return sqlnb.train(db, file=folder / "t.csv", model="m")


def answers(model, numbers):
    return pytest.approx([model.predict_one({"x": x}).probabilities["p"] for x in numbers], abs=1e-12)


@pytest.mark.parametrize("comma", [pytest.param(True, marks=pytest.mark.everywhere), False])
def test_a_string_that_reads_two_ways_is_read_by_the_models_mark(box, tmp_path, comma):
    model, rows = marked_model(box.db, tmp_path, comma), [{"x": cell} for cell in MARKED]
    box.create("ask", {"id": "INTEGER", "x": "VARCHAR"}, list(enumerate(MARKED)))
    found = in_sql(box, model) | from_outside(model, rows)
    found |= in_python(box, model, rows) if box.engine == "duckdb" else {}
    assert found == dict.fromkeys(found, answers(model, [both[not comma] for both in MARKED.values()]))


def test_a_number_is_not_read_again(box, tmp_path):
    model, rows = marked_model(box.db, tmp_path, comma=True), [{"x": 1.234}, {"x": 17.5}]
    box.create("ask", {"id": "INTEGER", "x": "DOUBLE"}, [(0, 1.234), (1, 17.5)])
    found = in_sql(box, model) | in_python(box, model, rows) | from_outside(model, rows)
    assert found == dict.fromkeys(found, answers(model, [1.234, 17.5]))
    assert answers(model, [1.234]) != [model.predict_one({"x": 1234}).probabilities["p"]]


@pytest.mark.parametrize(
    ("comma", "text", "first"),
    [
        (True, 'x,z\n1.234,a\n"17,50",b\n', 1234),
        (True, "x,z\n1.234,a\n17,b\n", 1234),
        (True, "x;z\n1.234;a\n17;b\n", 1234),
        (True, 'x,z\n"1,234",a\n17,b\n', 1.234),
        (True, "x,z\n1.234,a\n17.50,b\n", 1.234),
        (True, "x,z\n1.234,0.5\n17,2.5\n", 1.234),
        (False, "x;z\n1,234;a\n17;b\n", 1234),
        (False, "x;z\n1,234;a\n17,50;b\n", 1.234),
    ],
)
def test_a_file_is_read_by_the_models_mark_unless_it_shows_the_other(tmp_path, comma, text, first):
    model = marked_model(None, tmp_path, comma)
    (tmp_path / "later.csv").write_text(text)
    assert [model.predict(file=tmp_path / "later.csv", proba=True).to_dicts()[0]["p_p"]] == answers(
        model, [first]
    )


def test_strings_that_are_one_number_are_counted_as_one(box):
    box.create("t", {"c": "INTEGER", "y": "INTEGER"}, [(7, 1), (8, 2)])
    model = sqlnb.train(box.db, table="t", categorical="c")
    box.sql("DROP TABLE t")
    box.create("t", {"c": "VARCHAR", "y": "VARCHAR"}, [("7", "1"), ("7.0", "1"), ("7", "1.0"), ("8", "2")])
    counts = [(row["value"], row["label"], row["n"]) for row in model.refresh().view("counts")]
    assert (sorted(counts), model.class_counts) == ([("7", 1, 3), ("8", 2, 1)], {1: 3, 2: 1})


@pytest.mark.engines("duckdb", "sqlite", "mariadb", "mysql")
def test_a_view_of_whole_numbers_rounds_no_fraction_that_comes_later(box):
    model, rows = (
        trained(box, random.Random(7)),
        [{"x": 0.5, "b": 2.5, "c": 1.5}, {"x": 1.0, "b": 2.0, "c": 1.0}],
    )
    create(box, "ask", "INTEGER", [])
    model.predict(table="ask", view="scored", keep=["id"], proba=True)
    box.sql("DROP TABLE ask")
    create(box, "ask", "DOUBLE", rows)
    expected = [model.predict_one(row).probabilities["p"] for row in rows]
    assert first_class(box.sql("SELECT * FROM scored")) == close(expected)


def test_a_unit_that_comes_with_later_rows_brings_no_mark(tmp_path):
    for name, text in {
        "t": "x;y\n1;p\n2;p\n900;q\n1500;q",
        "more": "x;y\n1,25 kg;p",
        "ask": "x;z\n1,250 kg;a",
    }.items():
        (tmp_path / f"{name}.csv").write_text(text)
    model = sqlnb.train(file=tmp_path / "t.csv").update(file=tmp_path / "more.csv")
    with pytest.warns(sqlnb.SqlnbWarning, match="taken to start the decimals"):
        assert [model.predict(file=tmp_path / "ask.csv", proba=True).to_dicts()[0]["p_p"]] == answers(
            model, [1.25]
        )
    with pytest.raises(sqlnb.SqlnbError, match="takes number values"):
        model.predict_one({"x": "1,250 kg"})


@pytest.mark.parametrize(
    ("comma", "cell", "number"), [(True, "1.2005", 1.234), (False, "1,2005", 1234), (True, "1", 1234)]
)
def test_a_model_takes_the_mark_of_the_file_that_it_is_refreshed_from(tmp_path, comma, cell, number):
    (tmp_path / "new.csv").write_text(f"x;y\n{cell};p\n9;p\n900;q\n1500;q")
    model = marked_model(None, tmp_path, comma).refresh(file=tmp_path / "new.csv", replace=True)
    assert [model.predict_one({"x": "1.234"}).probabilities["p"]] == answers(model, [number])
