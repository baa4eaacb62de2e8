"""Thresholds, and models side by side."""

import json

import numpy as np
import pandas as pd
import pytest
from judged import COLUMNS, KINDS, assert_as_sklearn, labelled_rows, predictions
from sklearn import metrics

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def rare_class(n, seed):
    """x and y tell a little about a class of one row in ten."""
    rng = np.random.default_rng(seed)
    label = (rng.random(n) < 0.1).astype(int)
    return pd.DataFrame(
        {"x": rng.normal(2 * label), "y": rng.normal(label), "label": label, "w": rng.random(n)}
    )


def test_thresholds_stay_exact_when_the_curve_is_thinned():
    rows, model = rare_class(30_000, 1), sqlnb.train(rare_class(500, 0), target="label", weight="w")
    found = model.evaluate(data=rows)
    assert found.positive == 1 and len(found._curve(1)) < 8_000
    assert_as_sklearn(found, predictions(model, [0, 1], data=rows), [0, 1], weighted=True)


def test_any_class_can_be_the_positive_one():
    labels = [2, 10, 33]
    rows = pd.DataFrame(labelled_rows(200, labels), columns=list(COLUMNS))
    model = sqlnb.train(rows, **KINDS)
    plain, named = model.evaluate(data=rows), model.evaluate(data=rows, positive="10")
    assert (plain.positive, plain.thresholds, named.positive) == (None, [], 10)
    assert plain.average_precision == pytest.approx(
        np.mean([c.average_precision for c in plain.classes.values()])
    )
    assert_as_sklearn(named, predictions(model, labels, data=rows), labels)
    with pytest.raises(SqlnbError, match="--positive"):
        plain.threshold(recall=0.5)


@pytest.mark.slow(but="duckdb")
def test_a_threshold_flags_the_same_rows_by_every_route(box):
    """Few probabilities, so that many rows lie right at the threshold."""
    labels = ["a", "b", "c"]
    box.create("past", COLUMNS, labelled_rows(90, labels))
    model = sqlnb.train(box.db, table="past", features="colour")
    with pytest.raises(SqlnbError, match="Name it with --positive"):
        model.predict(table="past", threshold=0.5)
    with pytest.raises(SqlnbError, match="Give --threshold"):
        model.predict(table="past", positive="c")
    chosen = model.evaluate(table="past", positive="c").threshold(recall=0.6)
    options = {"table": "past", "keep": "id", "positive": "c", "threshold": chosen.threshold}
    rows = model.predict(table="past", keep="id", proba=True).fetch()[1]
    expected = {row[0]: "c" if row[5] >= chosen.threshold else "ab"[row[4] > row[3]] for row in rows}
    assert (
        list(expected.values()).count("c") == round(90 * chosen.flagged) > sum(row[1] == "c" for row in rows)
    )
    model.predict(view="flagged", **options)
    exported = model.export("sql", **options)
    for found in (model.predict(**options).fetch()[1], box.sql("SELECT * FROM flagged"), box.sql(exported)):
        assert {row[0]: row[1] for row in found} == expected
    # A view keeps its threshold when a new class makes sqlnb write it again.
    model.update(row={"colour": "black", "label": "d"})
    again = {row[0]: row[1] for row in model.predict(**options).fetch()[1]}
    assert {row[0]: row[1] for row in box.sql("SELECT * FROM flagged")} == again


def test_thresholds_that_cannot_be_had():
    rows = pd.DataFrame({"x": list("uuuuvvvv"), "label": list("aabbaaaa")})
    model = sqlnb.train(rows)
    found = model.evaluate(data=rows)
    for aim, message in [
        ({"precision": 0.9}, "The best is 0.500, at a recall of 1"),
        ({"precision": 90}, "at most 1"),
        ({"recall": float("nan")}, "at most 1"),
        ({}, "either"),
    ]:
        with pytest.raises(SqlnbError, match=message):
            found.threshold(**aim)
    with pytest.raises(SqlnbError, match="No row is of class 'b'"):
        model.evaluate(data=rows[4:]).threshold(recall=1)


@pytest.mark.slow(but="sqlite")
def test_a_comparison_on_each_engine(box):
    columns = {"x": "DOUBLE", "y": "DOUBLE", "label": "INTEGER"}
    box.create("later", columns, rare_class(400, 1)[list(columns)].itertuples(index=False))
    weak, strong = (
        sqlnb.train(box.db, table="later", target="label", model=name, features=name) for name in "yx"
    )
    found = sqlnb.compare([weak, strong, weak], table="later")
    assert list(found.evaluations) == ["y", "x", "y (3)"]
    assert found.evaluations["x"].log_loss == pytest.approx(strong.evaluate(table="later").log_loss)
    assert found.differences["x"]["roc_auc"].low > 0 > found.differences["x"]["log_loss"].high
    # The rows are paired, so a model does not differ from itself even by chance.
    assert np.array(list(found.differences["y (3)"].values())) == pytest.approx(0, abs=1e-9)


@pytest.mark.slow
def test_the_interval_is_as_wide_as_a_bootstrap_finds():
    rows, rng = rare_class(4000, 1), np.random.default_rng(0)
    models = [
        sqlnb.train(rare_class(500, 0), target="label", model=f"m{len(some)}", features=some)
        for some in (["x"], ["x", "y"])
    ]
    found = sqlnb.compare(models, data=rows).differences["m2"]
    first, second = (np.array([row[3][1] for row in predictions(m, [0, 1], data=rows)]) for m in models)
    samples, label = rng.integers(len(rows), size=(60, len(rows))), rows.label.to_numpy()
    for name, score in {
        "average_precision": metrics.average_precision_score,
        "roc_auc": metrics.roc_auc_score,
        "log_loss": metrics.log_loss,
    }.items():
        spread = np.std([score(label[i], second[i]) - score(label[i], first[i]) for i in samples])
        assert found[name].difference == pytest.approx(score(label, second) - score(label, first), rel=1e-9)
        assert found[name].high - found[name].low == pytest.approx(4 * spread, rel=0.45)


def test_models_that_cannot_be_compared():
    rows = rare_class(100, 0).assign(other=[0, 1] * 50)
    model = sqlnb.train(rows, target="label")
    for others, message in [
        ([], "two models"),
        (["name"], "not their names"),
        ([sqlnb.train(rows, target="other")], "one target"),
        ([sqlnb.train(rows, target="label", weight="w")], "weigh the rows alike"),
    ]:
        with pytest.raises(SqlnbError, match=message):
            sqlnb.compare([model, *others], data=rows)


def test_commands(cli, tmp_path):
    rare_class(800, 0).assign(day=range(800)).to_csv(tmp_path / "rows.csv", index=False)
    for name in "xy":
        cli("train", "--file", "rows.csv", "--target", "label", "--model", name, "--features", name)
    both = [
        "evaluate",
        "--file",
        "rows.csv",
        "--model",
        "y",
        "--model",
        "x",
        "--split-by",
        "day",
        "--recall",
        "0.8",
    ]
    shown, found = cli(*both).stdout, json.loads(cli(*both, "--format", "json").stdout)
    threshold = found["evaluations"]["x"]["threshold"]
    assert threshold["recall"] >= 0.8 and found["evaluations"]["x"]["rows"] == 200
    assert f"x: --positive 1 --threshold {threshold['threshold']} " in shown and "95% interval" in shown
    assert "share flagged" in cli("evaluate", "--file", "rows.csv", "--model", "x").stdout
    cli(*both, "--precision", "0.5", status=2)
