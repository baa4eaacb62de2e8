"""`fill` writes what `train` and `predict` would give into the blank labels, and changes nothing else."""

import csv
import io
from functools import partial

import pandas as pd
import pytest
from judged import COLUMNS, KINDS, frame, labelled_rows

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def partly_labelled(n=240, labels="abc"):
    return [(i, None if i % 3 == 0 else label, *rest) for i, label, *rest in labelled_rows(n, labels)]


def sheet(n=240, labels="abc"):
    rows = frame(n, labels).drop(columns="w")
    return rows.assign(label=rows.label.where(rows.id % 3 > 0))


@pytest.mark.everywhere
@pytest.mark.slow(but="duckdb")
@pytest.mark.parametrize(
    ("kind", "labels"), [("VARCHAR", "abc"), ("INTEGER", [3, 10]), ("BOOLEAN", [False, True])]
)
@pytest.mark.in_turn
def test_blank_labels_get_the_predictions_of_a_model_of_the_others(box, kind, labels):
    box.create("t", COLUMNS | {"label": kind}, rows := partly_labelled(labels=labels))
    before = box.names()
    found = sqlnb.fill(box.db, table="t", min_probability=0.7, into="filled", **KINDS)
    assert {*box.names()} - {*before} == {"filled"}
    model = sqlnb.train(box.db, table="t", **KINDS)
    scored = {i: guess for i, *guess in model.predict(table="t", keep="id", min_probability=0.7).fetch()[1]}
    columns, filled = found.fetch()
    assert columns == [*COLUMNS, "probability"]
    for given, row in zip(rows, sorted(filled), strict=True):
        label, probability = scored[given[0]] if given[1] is None else (given[1], None)
        assert row[:-1] == (given[0], label, *given[2:])
        assert row[-1] == (None if label is None else pytest.approx(probability))
    assert found.filled == sum(row[-1] is not None for row in filled) == 80 - found.left_blank
    assert found.filled and found.left_blank and 0.7 < found.accuracy <= 1
    by_model = sqlnb.fill(box.db, table="t", model=model.name, min_probability=0.7)
    assert sorted(row[:-1] for row in by_model.fetch()[1]) == sorted(row[:-1] for row in filled)
    assert by_model.accuracy == pytest.approx(found.accuracy)


@pytest.mark.parametrize("least", [None, 0.9])
def test_it_is_right_about_as_often_as_it_expects(least):
    truth, found = frame(18_000, "abc").label, sqlnb.fill(sheet(18_000), min_probability=least, **KINDS)
    rows = found.to_pandas()
    guessed = rows.probability.notna()
    assert found.accuracy == pytest.approx((rows.label == truth)[guessed].mean(), abs=0.02)


def test_a_stored_model_is_measured_on_labels_that_it_has_not_counted():
    model = sqlnb.train(frame(900, "abc")[300:], **KINDS)
    assert sqlnb.fill(sheet(), model=model).accuracy == pytest.approx(model.evaluate(data=sheet()).accuracy)
    unlabelled = sqlnb.fill(sheet().assign(label=None), model=model)
    assert (unlabelled.filled, unlabelled.accuracy) == (240, None)
    assert "too few" in unlabelled.summary[1]
    with pytest.raises(SqlnbError, match="its own settings"):
        sqlnb.fill(sheet(), model=model, auto=True)


def test_a_file_keeps_its_order_and_its_labels_as_they_were_typed(cli, tmp_path):
    typed = ["Yes", "no", " yes", "no ", "", "Yes", "no", "no", "Yes", " ", "TBC", "Yes", "no"] + [
        "Yes",
        "no",
    ] * 9
    lines = [f"{i:03},{'blue' if 'n' in label.lower() else 'red'},{label}" for i, label in enumerate(typed)]
    (tmp_path / "in.csv").write_text(text := "\n".join(["code,colour,label", *lines]))
    for source in (["in.csv"], ["-"]):
        result = cli("fill", *source, "--features", "colour", input=text)
        rows = list(csv.reader(io.StringIO(result.stdout)))[1:]
        assert [row[0] for row in rows] == [line[:3] for line in lines]
        assert [row[2] for row in rows] == ["Yes" if i in (4, 9, 10) else x for i, x in enumerate(typed)]
        assert [i for i, row in enumerate(rows) if row[3]] == [4, 9, 10]
        assert "Filled 'label' in 3 rows." in result.stderr and "Expect about 100.0%" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
    cli("fill", "in.csv", "--features", "colour", "--into", "filled")
    assert sqlnb.models("sqlnb.duckdb") == []


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("abab", "Every row of file 'in.csv' has a label in 'label', so there is nothing to fill"),
        ("ab??", "If '?' stands for no label, empty those cells"),
        ("aa  ", "Every label in 'label' is 'a', and fill needs examples of at least two classes"),
        ("    ", "No row has a label in 'label'"),
    ],
)
def test_a_sheet_that_cannot_be_filled_gets_a_plain_message(cli, tmp_path, labels, message):
    (tmp_path / "in.csv").write_text("x,label\n" + "".join(f"v{i},{x}\n" for i, x in enumerate(labels)) * 3)
    assert message in cli("fill", "in.csv", "--output", "out.csv", status=1).stderr
    assert not (tmp_path / "out.csv").exists()


def test_the_destination_is_checked_before_anything_is_learned(cli, tmp_path, monkeypatch):
    sheet().to_csv(tmp_path / "in.csv", index=False)
    cli("fill", "in.csv", "--output", "out.csv")
    cli("fill", "in.csv", "--into", "out")
    monkeypatch.delattr("sqlnb.jobs.fill.filling.train_on")
    for options, message in {
        "--output in.csv --replace": "is an input",
        "--output out.csv": "already exists",
        "--output out.docx": "does not give a format",
        "--output nowhere/out.csv": "Cannot write",
        "--into out": "exists already",
        "--min-probability 90": "from 0 to 1",
    }.items():
        assert message in cli("fill", "in.csv", *options.split(), status=1).stderr


def test_training_on_a_filled_sheet_counts_the_guesses_and_leaves_their_probability_out(box):
    box.create("t", COLUMNS, partly_labelled())
    sqlnb.fill(box.db, table="t", into="filled", **KINDS)
    with pytest.warns(SqlnbWarning, match="In 80 rows, the label is a model's own guess"):
        model = sqlnb.train(box.db, table="filled")
    assert "what fill wrote" in model.left_out["probability"]


def test_guesses_are_known_after_a_spreadsheet_has_rounded_them_and_saved_decimal_commas(cli, tmp_path):
    sqlnb.fill(sheet(), **KINDS).to_pandas().round(2).to_csv(
        tmp_path / "t.csv", sep=";", decimal=",", index=False
    )
    assert "In 80 rows, the label is a model's own guess" in cli("train", "t.csv").stderr


def test_a_second_round_keeps_the_first_ones_guesses_and_learns_nothing_from_them(cli, tmp_path):
    sheet().to_csv(tmp_path / "in.csv", index=False)
    cli("fill", "in.csv", "--min-probability", "0.8", "--output", "once.csv")
    said = cli("fill", "once.csv", "--output", "twice.csv").stderr
    assert "are earlier guesses" in said
    assert said.splitlines()[-2] == cli("fill", "in.csv", "--output", "all.csv").stderr.splitlines()[-2]
    once, twice = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("once", "twice"))
    assert list(once) == list(twice) and once.label.hasnans
    assert twice[once.label.notna()].equals(once[once.label.notna()])
    pd.testing.assert_frame_equal(twice, pd.read_csv(tmp_path / "all.csv"))


@pytest.mark.parametrize("own", [[0.5, 0.9], [None, 0.1, 0.9], [None, 50, 90], [None, "high", "low"]])
def test_a_users_own_probability_is_a_feature_and_is_never_written_over(own, recwarn):
    rows = sheet().assign(probability=[own[i // 3 % len(own)] for i in range(240)])
    assert "probability" in sqlnb.train(rows).features
    assert not [each for each in recwarn if "guess" in str(each.message)]
    with pytest.raises(SqlnbError, match="has one that is not fill's"):
        sqlnb.fill(rows).fetch()


def test_a_probability_that_only_the_blank_rows_have_is_the_users_own():
    rows = sheet()
    with pytest.raises(SqlnbError, match="has one that is not fill's"):
        sqlnb.fill(rows.assign(Probability=rows.label.isna().map({True: 0.75})))


@pytest.mark.parametrize("job", ["fill", "predict"])
def test_a_table_is_never_emptied_by_a_query_that_reads_it(box, job):
    box.create("t", COLUMNS, partly_labelled())
    model = sqlnb.train(box.db, table="t", **KINDS)
    run = model.predict if job == "predict" else partial(sqlnb.fill, model=model)
    run(table="t", into="result", min_probability=0.9)
    try:
        run(query=f"SELECT {', '.join(COLUMNS)} FROM result", into="result", replace=True)
    except SqlnbError as error:
        assert error.cause == "The input reads 'result'."
    assert box.sql("SELECT COUNT(*) FROM result") == [(240,)]


def test_filling_a_table_again_keeps_a_column_that_was_added_to_it(duck):
    duck.create("t", COLUMNS, partly_labelled())
    sqlnb.fill(duck.db, table="t", into="filled", **KINDS)
    duck.sql("ALTER TABLE filled ADD COLUMN checked BOOLEAN")
    assert sqlnb.fill(duck.db, table="t", into="filled", replace=True, **KINDS).fetch()[0][-1] == "checked"
