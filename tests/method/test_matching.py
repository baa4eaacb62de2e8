"""Two spellings are one value only where they cannot be two, and an update says which it joined."""

import warnings

import pytest
from oracle import close
from routes import from_outside, in_python, in_sql
from sandbox import TRANSACTIONAL

import sqlnb
from sqlnb import SqlnbWarning

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

COLUMNS = {"a": "VARCHAR", "y": "VARCHAR"}


def trained(box, values, **options):
    """A model in which each value has its own probability of `p`, and an unknown one has a half."""
    rows = [(x, "p") for i, x in enumerate(values) for _ in range(2**i)]
    box.create("t", COLUMNS, [*rows, *[(values[0], "q")] * len(rows)])
    model = sqlnb.train(box.db, table="t", model="m", categorical="a", **options)
    in_q = [len(rows) + 1, *[1] * len(values)]
    return model, {None: 0.5} | {x: (2**i + 1) / (2**i + 1 + in_q[i]) for i, x in enumerate(values)}


MEANINGS = {
    "a pair among others": (["F", "M", "T"], {"N": None, "no": None, "0": None, "true": None, " f": "F"}),
    "half a pair": (["F", "M"], {"N": None, "false": None, "m": "M"}),
    "bits among numbers": (["0", "1", "2"], {"no": None, "T": None, "01": "1"}),
    "a pair": (["F", "T"], {"N": "F", "1": "T", "1.0": "T", "yes ": "T", "2": None}),
    "bits": (["0", "1"], {"no": "0", "T": "1", "00": "0"}),
    "versions": (["3.1", "3.9", "4.10"], {"3.10": None, "4.1": None, "03.9": None, " 3.9": "3.9"}),
    "codes": (["7", "007", "A7"], {"07": None, "7.0": None, " 7": "7", "007 ": "007", "N7.": None}),
    "whole": (
        ["7", "-7", "070\n"],
        {"7.0": "7", " 007": "7", "-007": "-7", "70": "070\n", "7.5": None, "--7": None},
    ),
}


@pytest.mark.parametrize(
    "case", [pytest.param(x, marks=[pytest.mark.everywhere] * (x in ("whole", "versions"))) for x in MEANINGS]
)
def test_what_a_string_stands_for(box, tmp_path, case):
    values, meanings = MEANINGS[case]
    model, probability = trained(box, values)
    box.create("ask", {"id": "INTEGER", "a": "VARCHAR"}, list(enumerate(meanings)))
    rows = [{"a": cell} for cell in meanings]
    found = in_sql(box, model) | in_python(box, model, rows) | from_outside(model, rows, tmp_path)
    assert found == dict.fromkeys(found, close([probability[known] for known in meanings.values()]))


def test_a_cell_that_is_a_number_has_no_spelling_and_matches_by_value(box):
    model, probability = trained(box, ["9.90", "4.00", "1.5", "1.50", "free"])
    meanings = {9.9: "9.90", 4.0: "4.00", 1.5: "1.5", 2.0: None}
    box.create("ask", {"id": "INTEGER", "a": "DOUBLE"}, list(enumerate(meanings)))
    rows = [{"a": cell} for cell in meanings]
    found = in_sql(box, model) | in_python(box, model, rows) | from_outside(model, rows)
    assert found == dict.fromkeys(found, close([probability[known] for known in meanings.values()]))
    model.update(row={"a": 9.9, "y": "p"}).update(query="SELECT a, 'q' AS y FROM ask WHERE id = 1")
    assert {row["value"] for row in model.view("counts")} == {"9.90", "4.00", "1.5", "1.50", "free"}


@pytest.mark.parametrize(
    ("known", "third", "cell"),
    [(["F", "T"], "M", "N"), (["7", "8", "9"], "A7", "007")],
    ids=["pair", "whole"],
)
@pytest.mark.engines(*TRANSACTIONAL)
def test_a_live_view_matches_by_what_the_table_holds_now(box, known, third, cell):
    model, probability = trained(box, known, live=True)
    box.create("ask", {"a": "VARCHAR"}, [(cell,)])
    model.predict(table="ask", view="scored", keep=[], proba=True)
    assert box.sql("SELECT p_p FROM scored") == [close((probability[known[0]],))]
    box.insert("t", [(third, "p"), (third, "q")])
    assert box.sql("SELECT p_p FROM scored") == [close((0.5,))]


@pytest.mark.parametrize(
    ("known", "added"),
    [
        (["A", "F", "T"], ["N"]),
        (["F", "T"], ["N", "A"]),
        (["3.1", "3.9"], ["3.10"]),
        (["250.10", "250.20"], ["250.1"]),
    ],
    ids=str,
)
def test_an_update_keeps_a_new_class_and_value_apart(box, known, added):
    box.create("t", COLUMNS, [(x, x) for x in known])
    box.create("more", COLUMNS, [(x, x) for x in added] * 7)
    model = sqlnb.train(box.db, table="t", categorical="a")
    with warnings.catch_warnings(action="error"):
        model.update(table="more")
    expected = dict.fromkeys(known, 1) | dict.fromkeys(added, 7)
    assert model.class_counts == expected
    assert {row["value"]: row["n"] for row in model.view("counts")} == expected
    assert model.forget(table="more").class_counts == dict.fromkeys(known, 1)


def test_an_update_says_what_it_took_for_other_spellings(box):
    box.create("t", COLUMNS, [("Paris", "7"), ("Rome", "-7")])
    box.create("more", COLUMNS, [("PARIS", "007"), ("PARIS", "007"), ("rome", "-007"), ("Rome", "7")])
    model = sqlnb.train(box.db, table="t", categorical="a")
    with pytest.warns(SqlnbWarning) as said:
        model.update(table="more")
    assert model.class_counts == {"-7": 2, "7": 4}
    for part in (
        "'007' as '7' in 2 rows",
        "'-007' as '-7' in 1 row",
        "in 3 cells",
        "'rome' as 'Rome' in 'a'",
    ):
        assert part in str(said[0].message)


def test_the_command_says_so_of_a_file_too(cli, tmp_path):
    (tmp_path / "t.csv").write_text("a,y\np,keep\nq,drop\n")
    (tmp_path / "more.csv").write_text("a,y\np,Keep.\np,Keep.\n")
    cli("train", "t.csv")
    assert "'Keep.' as 'keep' in 2 rows" in " ".join(cli("update", "more.csv").stderr.split())


@pytest.mark.parametrize(("first", "added"), [("0", "1000"), ("0", "guest"), ("guest", "1000")])
def test_a_large_column_is_matched_alike_after_an_update_of_part_of_it(box, first, added):
    box.create("t", COLUMNS, [(first, "p"), *((str(i), "pq"[i % 2]) for i in range(1, 600))])
    box.create(
        "ask", {"id": "INTEGER", "a": "VARCHAR"}, list(enumerate(["007", " 7", "01000", " 1000", "GUEST"]))
    )
    model = sqlnb.train(box.db, table="t", model="m", categorical="a").update(row={"a": added, "y": "q"})
    box.insert("t", [(added, "q")])
    sqlnb.train(box.db, table="t", model="whole", categorical="a")
    spellings = "SELECT normalised, value FROM {}__store WHERE normalised IS NOT NULL"
    assert sorted(box.sql(spellings.format("m"))) == sorted(box.sql(spellings.format("whole")))
    padded, spaced, *_ = in_sql(box, model)["view"]
    assert (padded == close(spaced)) == ("guest" not in (first, added))


def test_a_blank_value_is_found_before_the_whole_model_is_fetched(duck):
    duck.sql("CREATE TABLE t AS SELECT 'v' || i AS a, 'pq'[i % 2 + 1] AS y FROM range(12000) AS r(i)")
    duck.sql("INSERT INTO t SELECT '', 'p' FROM range(99)")
    model = sqlnb.train(duck.db, table="t", categorical="a", priors="uniform")
    odds = (100 / (6099 + 12001)) / (1 / (6000 + 12001))
    assert [model.predict_one({"a": " "}).probability for _ in range(4)] == close([odds / (odds + 1)] * 4)


def test_so_it_does_where_a_files_classes_are_numbers(cli, tmp_path):
    (tmp_path / "t.csv").write_text("a,y\np,3.1\nq,3.9\n")
    (tmp_path / "more.csv").write_text("a,y\np,3.10\np,3.10\nq,3.9\n")
    cli("train", "t.csv")
    assert "classes: '3.10' as '3.1' in 2 rows." in " ".join(cli("update", "more.csv").stderr.split())
