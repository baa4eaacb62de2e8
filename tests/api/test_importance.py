"""What each column tells, and what `train` says of a model that is too good or too poor."""

import json
import re
import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy, norm
from sklearn.metrics import mutual_info_score
from tagged import tickets
from typer.testing import CliRunner

import sqlnb
from sqlnb import SqlnbWarning
from sqlnb.inputs.source import Input
from sqlnb.jobs.effects import effects
from sqlnb.jobs.evaluate import samples


def customers(n, seed=0):
    rng = np.random.default_rng(seed)
    label = (rng.random(n) < 0.3).astype(int)
    return pd.DataFrame(
        {
            "rare": [f"r{i}" for i in rng.integers(n // 3, size=n)],
            "weak": np.where(rng.random(n) < 0.4 + 0.25 * label, "u", "v"),
            "size": rng.normal(1.2 * label),
            "plan": np.where(rng.random(n) < 0.1 + 0.7 * label, "basic", "plus"),
            "label": label,
        }
    )


def ranked(model):
    return dict(model.importance().fetch()[1])


def create(box, rows):
    types = {name: {"f": "DOUBLE", "i": "INTEGER"}.get(rows[name].dtype.kind, "VARCHAR") for name in rows}
    box.create("past", types, rows.astype(object).values.tolist())


def test_importance_is_the_share_of_the_entropy_that_a_column_removes():
    rows = customers(20_000)
    found, whole = ranked(sqlnb.train(rows)), entropy(rows.label.value_counts())
    assert list(found) == ["plan", "size", "weak", "rare"]
    for name in ("plan", "weak"):
        assert found[name] == pytest.approx(mutual_info_score(rows[name], rows.label) / whole, abs=1e-3)
    joint = np.array([share * norm.pdf(rows["size"], 1.2 * k) for k, share in enumerate([0.7, 0.3])])
    assert found["size"] == pytest.approx(1 - entropy(joint).mean() / whole, rel=0.1)
    # On the rows that it has seen, a column of rare values seems to tell much.
    assert found["rare"] < 1e-3 < 0.3 < mutual_info_score(rows.rare, rows.label) / whole


def test_on_each_engine(box):
    rows = customers(200).assign(
        note=lambda rows: rows.weak + " " + rows.plan, a=lambda rows: rows.label + 1, b=2
    )
    create(box, rows)
    options = {"text": "note", "counts": "a,b", "exclude": "rare"}
    found = sqlnb.train(box.db, table="past", **options).importance().to_pandas()
    assert list(found) == ["column", "importance"] and found.importance.is_monotonic_decreasing
    assert dict(found.values) == pytest.approx(ranked(sqlnb.train(rows, **options)))


@pytest.mark.slow(but="duckdb")
def test_terms_are_rolled_up_into_columns(box):
    rows = customers(600).assign(other=["p", "q"] * 300)
    rows["label"] ^= (rows.other == "p").astype(int)
    create(box, rows[["plan", "other", "weak", "label"]])
    model = sqlnb.train(box.db, table="past", auto=True)
    found = ranked(model)
    assert any("&" in name or "|" in name for name in model.features)
    assert found.keys() == model.columns.keys() and next(iter(found)) in ("plan", "other")
    assert 0.2 < sum(found.values()) < 0.8

    options = {"table": "past", "keep": ["label"], "prefix": "x_"}
    by_column, by_term = (model.explain(**options, terms=terms).to_pandas() for terms in (False, True))
    assert set(by_term.x_feature.dropna()) <= model.features.keys()
    assert set(by_column.x_value[by_column.x_feature == "plan"]) == {"basic", "plus"}
    expected = Counter()
    for (name, label), total in by_term.groupby(["x_feature", "x_label"]).x_contribution.sum().items():
        columns = re.sub(r" #\d+$", "", name).split(" | ")[0].split(" & ")
        expected.update({(column, label): total / len(columns) for column in columns})
    assert by_column.groupby(["x_feature", "x_label"]).x_contribution.sum().to_dict() == pytest.approx(
        expected
    )

    # Over the counted rows, the columns' effects and the terms' contributions have the same sum.
    with model._handle.reading() as (db, stored):
        each = [effect for some in effects(db, stored).values() for effect in some.values()]
    assert sum(n * weights["1"] for n, weights in each) == pytest.approx(
        sum(total for (_, label), total in expected.items() if label == 1)
    )
    assert {one.feature for some in model.telling(by_column=True).values() for one in some} <= found.keys()


@pytest.mark.slow(but="duckdb")
def test_derived_features_are_rolled_up_into_their_columns(box):
    rows = customers(120)
    rows = rows.assign(
        at=[f"2024-0{i % 3 + 1}-1{i % 7} {3 + 12 * k + i % 2:02}:00:00" for i, k in enumerate(rows.label)],
        details=[
            json.dumps({"plan": plan, "size": round(x, 2)})
            for plan, x in zip(rows.plan, rows["size"], strict=True)
        ],
        code=[f"{weak}-{i % 30}" for i, weak in enumerate(rows.weak)],
        id=range(120),
    )[["id", "at", "details", "code", "weak", "label"]]
    create(box, rows)
    options = {"dates": "at", "json": "details", "chars": "code"}
    with pytest.warns(SqlnbWarning, match="^'at' alone predicts"):
        model = sqlnb.train(box.db, table="past", **options)
    assert ranked(model).keys() == {"at", "details", "code", "weak"} and next(iter(ranked(model))) == "at"

    parts = model.explain(table="past", keep="id").to_pandas()
    first = parts[(parts.id == 0) & (parts.label == 1)].dropna(subset="feature")
    assert dict(zip(first.feature, first.value, strict=True)) == dict(rows.iloc[0, 1:5]) and len(first) == 4
    scores = model.predict(table="past", keep="id", scores=True).to_pandas().sort_values("id")
    sums = parts.groupby(["id", "label"]).contribution.sum().unstack()
    assert sums.to_numpy() == pytest.approx(scores[["score_0", "score_1"]].to_numpy())

    # One day's rows all have the same month and weekday, which is no drift.
    today = model.drift(data=rows.assign(at="2024-09-09 " + rows["at"].str[11:], details="{}")).to_dicts()
    assert [row["column"] for row in today[:-1] if row["drifted"]] == ["details"]
    settings = model.evaluate(table="past", folds=2)
    assert settings.log_loss == pytest.approx(
        sqlnb.cross_validate(box.db, table="past", folds=2, **options).log_loss
    )


def test_commands(cli, tmp_path):
    customers(300).to_csv(tmp_path / "rows.csv", index=False)
    cli("train", "--file", "rows.csv", "--binned", "size", "--exclude", "rare")
    assert cli("importance").stdout.startswith("column,importance\nplan,0.")
    shown = cli("show").stdout
    assert shown.index("importance") < shown.index("binned") and re.search(r"size +[-\d.]+ or more", shown)


LEAKS = {
    "word": lambda rows: np.where(rows.label, "closed", "open"),
    "number": lambda rows: rows.label * 10 + rows["size"],
    "cut": lambda rows: (2 * rows.label - 1) * rows["size"].abs(),
    "refund": lambda rows: rows.label * np.exp(rows["size"] / 2),
}


@pytest.mark.parametrize(
    ("leak", "auto"),
    [
        ("word", False),
        ("number", False),
        ("cut", False),
        ("refund", False),
        pytest.param("refund", True, marks=pytest.mark.slow),
    ],
)
def test_train_names_a_column_that_gives_the_label_away(leak, auto):
    rows = customers(400).drop(columns="rare").assign(later=LEAKS[leak])
    with pytest.warns(SqlnbWarning, match="^'later' alone predicts 'label' almost perfectly"):
        sqlnb.train(rows, auto=auto)


@pytest.mark.slow(but="sqlite")
def test_a_leak_on_each_engine(box):
    create(box, customers(200).drop(columns="rare").assign(word=LEAKS["word"], refund=LEAKS["refund"]))
    with pytest.warns(SqlnbWarning, match="Each of 'word', 'refund' alone"):
        sqlnb.train(box.db, table="past")


def test_honest_columns_are_not_named():
    rows = customers(400)
    # Each value of `serial` has one class, and `bonus` is 0 in one class but also in half of the other.
    rows = rows.assign(serial=range(400), bonus=rows.label * (rows.index % 2) * (9 + rows["size"]))
    with warnings.catch_warnings(action="error"):
        sqlnb.train(rows, categorical="serial")


@pytest.mark.engines("duckdb", "postgresql")
def test_an_estimate_comes_from_a_bounded_sample(box, monkeypatch):
    monkeypatch.setattr(samples, "SAMPLE_ROWS", 300)
    create(box, customers(900).drop(columns="rare").sort_values("label"))
    found = samples.estimate(sqlnb.train(box.db, table="past")._handle, Input(table="past"))
    assert found.rows == pytest.approx(300, abs=3) and found.baseline == pytest.approx(0.7, abs=0.03)
    assert found.accuracy == pytest.approx(0.86, abs=0.06)


def test_only_a_terminal_waits_for_the_estimate(cli, tmp_path, monkeypatch):
    rows = customers(300)
    rows.assign(size=rows["size"] + 1.5 * rows.label).to_csv(tmp_path / "rows.csv", index=False)
    train = ["train", "--file", "rows.csv", "--replace", "--features"]
    assert "held-out" not in cli(*train, "weak").stdout
    with CliRunner().isolation():
        monkeypatch.setattr(type(sys.stdout), "isatty", lambda stream: stream is sys.stdout)
    monkeypatch.setattr("sqlnb.cli.estimate.SECONDS", 600)
    poor, good = cli(*train, "weak").stdout, cli(*train, "size,plan").stdout
    assert re.search(r"On 300 held-out rows, accuracy is \d\d.\d\d%. Always predicting 0 gives \d", poor)
    assert "--auto" in poor and "held-out" in good and "--auto" not in good


@pytest.mark.parametrize("several", [False, True])
def test_a_blended_text_tells_about_as_much_as_a_plain_one(several):
    rows = tickets(600, bare=0, missing=0)
    frame = pd.DataFrame([{"body": r["body"], "tags": r["tags"] if several else r["tags"][0]} for r in rows])
    plain, auto = (
        ranked(sqlnb.train(data=frame, target="tags", text="body", auto=auto))["body"]
        for auto in (False, True)
    )
    assert plain / 3 < auto < min(2 * plain, 0.8)
