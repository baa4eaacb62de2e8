"""`--accuracy`, `--mistakes`, and the sentences that an evaluation opens with."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from judged import COLUMNS, KINDS, frame, labelled_rows

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def most_kept(scored, aim):
    """By trying every probability. `scored` has rows of label, weight, prediction and probability."""
    total, found = sum(row[1] for row in scored), 0
    for level in {round(row[3], 11) for row in scored}:
        kept = [row for row in scored if round(row[3], 11) >= level]
        weight, right = sum(row[1] for row in kept), sum(row[1] for row in kept if row[0] == row[2])
        found = max(found, weight / total if weight and right / weight >= aim - 1e-12 else 0)
    return found


def assert_lowest(model, aim, **rows):
    def scored(least=None):
        return model.predict(keep=["label", "w"], min_probability=least, **rows).fetch()[1]

    found, best = model.evaluate(weight="w", **rows), most_kept(scored(), aim)
    if not best:
        with pytest.raises(SqlnbError, match="No --min-probability gives"):
            found.min_probability(accuracy=aim)
        return
    chosen = found.min_probability(accuracy=aim)
    kept = [row for row in scored(chosen.min_probability) if row[2] is not None]
    weight = sum(row[1] for row in kept)
    assert chosen.coverage == pytest.approx(best) == weight / found.rows
    assert chosen.accuracy == pytest.approx(sum(row[1] for row in kept if row[0] == row[2]) / weight)
    assert (chosen.min_probability == 0) == (best == 1)


@pytest.mark.everywhere
@pytest.mark.parametrize("labels", [["a", "A", "a "], ["x", "y"]])
def test_predict_keeps_the_rows_that_the_accuracy_promised(box, labels):
    box.create("t", COLUMNS, labelled_rows(200, labels))
    assert_lowest(sqlnb.train(box.db, table="t", **KINDS), 0.93, table="t")


@settings(max_examples=12)
@given(st.integers(0, 999), st.integers(2, 6), st.integers(500, 1000), st.booleans())
def test_no_lower_probability_is_right_as_often(seed, classes, thousandths, ties):
    rows = pd.DataFrame(labelled_rows(150, "abcdef"[:classes], seed), columns=list(COLUMNS))
    model = sqlnb.train(rows, **({"features": "colour"} if ties else KINDS))
    assert_lowest(model, thousandths / 1000, data=rows)


@pytest.mark.everywhere
@pytest.mark.parametrize(("kind", "labels"), [("VARCHAR", "abc"), ("INTEGER", [3, 10])])
def test_mistakes_are_the_wrong_rows_with_the_surest_first(box, kind, labels):
    box.create(
        "t", COLUMNS | {"label": kind}, [*labelled_rows(120, labels), (120, None, "red", 1.0, "up", 1)]
    )
    model = sqlnb.train(box.db, table="t", **KINDS)
    wrong = [row for row in model.predict(table="t").fetch()[1] if row[1] not in (None, row[-2])]
    columns, rows = model.evaluate(table="t").mistakes().fetch()
    assert columns == [*COLUMNS, "prediction", "probability"]
    assert sorted(row[:-1] for row in rows) == sorted(row[:-1] for row in wrong) != []
    assert [row[-1] for row in rows] == pytest.approx(sorted((row[-1] for row in wrong), reverse=True))


@pytest.mark.everywhere
@pytest.mark.slow(but="duckdb")
@pytest.mark.parametrize("split", [{"folds": 3}, {"split_by": "id"}])
@pytest.mark.in_turn
def test_each_mistake_is_that_of_a_model_of_the_other_folds(box, split):
    box.create("t", COLUMNS, labelled_rows(120, "abc"))
    found = sqlnb.cross_validate(box.db, table="t", **split, **KINDS)
    dealt, wrong = found.fold_rows().to_pandas(), {}
    for fold in set(dealt.sqlnb_fold) - {0}:
        model = sqlnb.train(dealt[dealt.sqlnb_fold != fold], **KINDS)
        scored = model.predict(data=dealt[dealt.sqlnb_fold == fold], keep=["id", "label"]).fetch()[1]
        wrong |= {i: probability for i, label, prediction, probability in scored if label != prediction}
    assert {row[0]: row[-1] for row in found.mistakes().fetch()[1]} == pytest.approx(wrong)
    assert len(wrong) == round(found.rows * (1 - found.accuracy))
    assert len(found.mistakes().save("wrong").fetch()[1]) == len(wrong)
    with pytest.raises(SqlnbError, match="no SQL"):
        _ = found.mistakes().sql


def test_one_command_finds_labels_that_were_swapped(cli, tmp_path):
    rows = pd.DataFrame({"id": range(200), "note": ["late parcel", "wrong bill"] * 100, "probability": 5})
    rows["label"] = np.where((rows.id % 2 == 0) != rows.id.isin([17, 120]), "post", "money")
    options = ["--target", "label", "--group-by", "id", "--text", "note", "--mistakes", "wrong.csv"]
    cli("evaluate", "-", *options, input=rows.to_csv(index=False))
    wrong = pd.read_csv(tmp_path / "wrong.csv")
    assert sorted(wrong.id) == [17, 120] and list(wrong)[-2:] == ["new_prediction", "new_probability"]


def test_a_pickled_evaluation_has_no_way_to_its_database(duck):
    duck.create("t", COLUMNS, labelled_rows(60, "ab"))
    found = sqlnb.train(duck.db, table="t", **KINDS).evaluate(table="t")
    copy = pickle.loads(pickle.dumps(found))
    assert copy == found
    with pytest.raises(SqlnbError, match="cannot read its rows"):
        copy.mistakes()


def test_it_opens_with_plain_sentences():
    rows = frame(500, ["no", "yes"]).dropna()
    model = sqlnb.train(rows, **KINDS)
    found, scored = model.evaluate(data=rows), model.predict(data=rows, proba=True).to_pandas()
    right, why, fifth = found.summary
    assert right == (
        f"The model is right on {(scored.label == scored.prediction).mean():.1%} of the rows. "
        f"Always guessing no is right on {(rows.label == 'no').mean():.1%}."
    )
    assert why.startswith("The positive class, the one to find, is yes, since it is the rarer of the two")
    held = (scored.nlargest(len(rows) // 5, "p_yes").label == "yes").sum() / (rows.label == "yes").sum()
    assert float(re.search(r"holds (.*)%", fifth)[1]) == pytest.approx(100 * held, abs=0.7)
    assert "since --positive names it" in model.evaluate(data=rows, positive="no").summary[1]
    assert all(
        "rarer" in one.summary[1] for one in sqlnb.compare([model] * 2, data=rows).evaluations.values()
    )
    page = model.report(data=rows)
    assert page.index(right) < page.index("<table")


def test_the_answer_comes_first_and_only_the_worst_classes_follow(cli, tmp_path):
    frame(900, [f"k{k}" for k in range(14)]).to_csv(tmp_path / "t.csv", index=False)
    command = ["evaluate", "t.csv", "--features", "colour,note", "--accuracy", "0.9"]
    short, whole = cli(*command).stdout, cli(*command, "--format", "table").stdout
    plain = json.loads(cli(*command, "--format", "json").stdout)
    assert f"--min-probability {plain['min_probability']['min_probability']} keeps" in short.split("\n\n")[0]
    worst = [each["label"] for each in sorted(plain["classes"], key=lambda each: (each["f1"], -each["rows"]))]
    listed = [re.findall(r"^(k\d+) +\d", text, re.M) for text in (short, whole)]
    assert (
        listed == [worst[:10], worst]
        and "worst 10 of 14 classes. For all of them, add --format table" in short
    )


@pytest.mark.parametrize("judged", ["--folds 3", "--model t_nb"])
def test_a_mistake_in_the_options_is_refused_before_any_row_is_scored(cli, tmp_path, monkeypatch, judged):
    frame(60, "abc").to_csv(tmp_path / "t.csv", index=False)
    cli("train", "t.csv")
    (tmp_path / "report.html").write_text("")
    (tmp_path / "old.csv").write_text("")
    monkeypatch.delattr("sqlnb.jobs.evaluate.validation.dealt")
    monkeypatch.delattr("sqlnb.jobs.evaluate.judging.prepared")
    for command, message in {
        "evaluate --precision 0.9": "use --accuracy",
        "evaluate --recall 2 --positive a": "--recall cannot be 2",
        "evaluate --accuracy 97": "such as 0.95",
        "evaluate --positive z": "'z'",
        "evaluate --mistakes old.csv": "already exists",
        "evaluate --mistakes t.csv --replace": "is an input",
        "evaluate --mistakes wrong.txt": "does not give a format",
        "report": "already exists",
    }.items():
        assert message in cli(*command.split(), "t.csv", *judged.split(), status=1).stderr


def test_an_aim_out_of_reach_still_gets_the_evaluation_and_one_barely_in_reach_a_warning(cli, tmp_path):
    frame(200, "abc").to_csv(tmp_path / "t.csv", index=False)
    failed = cli("evaluate", "t.csv", "--features", "w", "--accuracy", "0.99", status=1)
    assert failed.stdout.startswith("The model is right on") and "The best is" in failed.stderr
    assert "rests on only" in cli("evaluate", "t.csv", "--features", "colour", "--accuracy", "0.99").stderr


def test_priors_for_other_classes_are_refused_before_a_search(monkeypatch):
    monkeypatch.delattr("sqlnb.choose.auto.tuning.tune")
    for job in (sqlnb.train, sqlnb.cross_validate):
        with pytest.raises(SqlnbError, match="priors"):
            job(frame(60, "ab"), auto=True, priors="A=0.5,z=0.5")
