"""`evaluate` gives scikit-learn's metrics for the probabilities that `predict` gives."""

import json
import math

import pandas as pd
import pytest
from judged import COLUMNS, KINDS, assert_as_sklearn, labelled_rows, predictions
from sklearn import metrics

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning


def trained(box, labels, kind="VARCHAR", **options):
    box.create("past", COLUMNS | {"label": kind}, labelled_rows(80, labels))
    box.create("holdout", COLUMNS | {"label": kind}, labelled_rows(60, labels, seed=1))
    return sqlnb.train(box.db, table="past", **(KINDS | options))


@pytest.mark.everywhere
@pytest.mark.core("spark", "trino")
def test_two_classes(box):
    model = trained(box, ["no", "yes"])
    found = model.evaluate(table="holdout")
    predicted = predictions(model, ["no", "yes"], table="holdout")
    assert_as_sklearn(found, predicted, ["no", "yes"])
    assert (found.majority, found.baseline) == ("no", sum(row[0] == "no" for row in predicted) / 60)
    assert not found.on_training_rows


@pytest.mark.parametrize(
    ("labels", "kind", "options"),
    [
        (["A", "a", "a ", "it's"], "VARCHAR", {"weight": "w"}),
        ([2, 10, 33], "INTEGER", {"alpha": 0}),
        # Few distinct probabilities, so many ties in the ranking.
        ([False, True], "BOOLEAN", {"gaussian": [], "text": [], "weight": "w"}),
    ],
)
def test_labels_weights_and_ties(box, labels, kind, options):
    model = trained(box, labels, kind, **options)
    predicted = predictions(model, model.classes, table="holdout")
    assert_as_sklearn(model.evaluate(table="holdout"), predicted, model.classes, weighted="weight" in options)


def test_unseen_missing_and_certain(box):
    columns = {"label": "VARCHAR", "x": "DOUBLE"}
    box.create("past", columns, [("a", -1.0), ("a", 1.0), ("b", 99.0), ("b", 101.0)])
    box.create("holdout", columns, [("a", 0.0), ("b", 100.0), ("b", 0.0), ("c", 0.0), (None, 0.0)])
    model = sqlnb.train(box.db, table="past", alpha=0)
    with pytest.warns(SqlnbWarning) as caught:
        found = model.evaluate(table="holdout")
    assert ["never saw the label 'c'" in str(w.message) for w in caught] == [False, True]
    assert (found.rows, found.skipped, found.unseen, found.accuracy) == (4, 1, ["c"], 0.5)
    assert found.confusion["c"] == {"a": 1, "b": 0, "c": 0}
    assert found.classes["c"] == (0, 0, 0, None, 1, None)
    assert found.log_loss == pytest.approx(-math.log(2**-52) / 2)
    assert found.brier == pytest.approx(0.5)
    assert found.roc_auc == metrics.roc_auc_score([0, 1, 1, 0], [0, 1, 0, 0])
    assert found.calibration == [(1, 0.5, 4)]
    assert model.evaluate(query="SELECT * FROM holdout WHERE label = 'a'").roc_auc is None


def test_model_in_another_database(box, tmp_path):
    model = trained(box, ["a", "b", "c"], store=str(tmp_path / "models.duckdb"))
    predicted = predictions(model, model.classes, table="holdout")
    assert_as_sklearn(model.evaluate(table="holdout"), predicted, model.classes)


def test_files_and_frames(box, tmp_path):
    model = trained(box, ["no", "yes"], text=[])
    frame = pd.DataFrame(labelled_rows(60, ["no", "yes"], seed=1), columns=list(COLUMNS))
    frame.to_csv(tmp_path / "holdout.csv", index=False)
    predicted = predictions(model, model.classes, table="holdout")
    assert_as_sklearn(model.evaluate(data=frame), predicted, model.classes)
    found = model.evaluate(file=tmp_path / "holdout.csv", weight="w")
    assert_as_sklearn(found, predicted, model.classes, weighted=True)


def test_weights_are_optional_in_the_rows(duck):
    found = trained(duck, ["a", "b"], weight="w").evaluate(query="SELECT * EXCLUDE (w) FROM holdout")
    assert (found.weight, found.rows) == (None, 60)


def test_says_when_it_scores_the_training_rows(duck):
    with pytest.warns(SqlnbWarning, match="trained on table 'past'"):
        assert trained(duck, ["a", "b"]).evaluate(table="past").on_training_rows


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * EXCLUDE (label) FROM holdout", "no column 'label'"),
        ("SELECT * FROM holdout WHERE false", "no row with a label"),
        ("SELECT * REPLACE (w - 1 AS w) FROM holdout", "negative"),
        ("SELECT * REPLACE (NULLIF(w, 3) AS w) FROM holdout", "NULL"),
        ("SELECT holdout.* REPLACE (range::VARCHAR AS label) FROM holdout, range(3000)", "different values"),
    ],
)
def test_refusals(duck, query, message):
    with pytest.raises(SqlnbError, match=message):
        trained(duck, ["a", "b"], weight="w").evaluate(query=query)


def test_command(cli, tmp_path):
    pd.DataFrame(labelled_rows(90, ["a", "b"]), columns=list(COLUMNS)).to_csv("rows.csv", index=False)

    def run(line, status=0):
        return cli(*line.split(), "--file", "rows.csv", status=status)

    run("report --group-by colour --folds 2 --priors uniform")
    assert "share a fold" in (tmp_path / "report.html").read_text(encoding="utf-8")
    alone = json.loads(run("evaluate --folds 3 --format json").stdout)
    assert len(alone["folds"]) == 3 and not (tmp_path / "sqlnb.duckdb").exists()
    run("train")
    assert json.loads(run("evaluate --folds 3 --format json").stdout)["log_loss"] == pytest.approx(
        alone["log_loss"]
    )
    shown, found = run("evaluate"), json.loads(run("evaluate --format json").stdout)
    assert "flatter" in shown.stderr and found["on_training_rows"]
    assert f"{round(found['accuracy'], 4):g}" in shown.stdout and "baseline" in shown.stdout
    assert [one["label"] for one in found["classes"]] == ["a", "b"] and sum(
        map(sum, found["confusion"])
    ) == 90
    run("evaluate --model rows_nb --alpha 2", status=2)
    smoothed = json.loads(run("evaluate --alpha 50 --exclude note --format json").stdout)
    own = sqlnb.cross_validate(file="rows.csv", alpha=50, exclude="note")
    assert len(smoothed["folds"]) == 5 and smoothed["log_loss"] == pytest.approx(own.log_loss)
