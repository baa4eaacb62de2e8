"""Cross-validation equals separate trainings on the folds that it exposes."""

import random
from collections import Counter

import duckdb
import pandas as pd
import pytest
from judged import COLUMNS, KINDS, assert_as_sklearn, labelled_rows, predictions

import sqlnb
from sqlnb import SqlnbError
from sqlnb.jobs.evaluate import folds

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def assert_as_separate_trainings(found, **options):
    rows, labels, predicted = found.fold_rows().to_pandas(), list(found.classes), []
    for fold, own in enumerate(found.folds, 1):
        others, held_out = (rows[(rows.sqlnb_fold == fold) == side].iloc[:, :-1] for side in (False, True))
        some = predictions(sqlnb.train(data=others, **options), labels, data=held_out)
        weights = [row[1] if "weight" in options else 1 for row in some]
        right = sum(w for w, row in zip(weights, some, strict=True) if row[0] == row[2])
        assert own.accuracy == pytest.approx(right / sum(weights))
        predicted += some
    assert_as_sklearn(found, predicted, labels, weighted="weight" in options)


def frame(n, labels):
    return pd.DataFrame(labelled_rows(n, labels), columns=list(COLUMNS))


@pytest.mark.spark
def test_on_each_engine(box):
    box.create("past", COLUMNS, labelled_rows(90, ["a", "b", "c"]))
    before = box.names()
    found = sqlnb.cross_validate(box.db, table="past", folds=3, weight="w", **KINDS)
    assert box.names() == before
    assert_as_separate_trainings(found, weight="w", **KINDS)


@pytest.mark.parametrize(
    ("k", "options"),
    [
        (10, {}),
        (3, {"text_model": "bernoulli", "ngrams": 2, "min_count": 3, "stop_words": ["up"], "alpha": 0.3}),
        (3, {"alpha": 0, "priors": {"no": 1, "yes": 3}, "gaussian": ["size"], "counts": ["w"]}),
        (3, {"gaussian": [], "binned": ["size"]}),
        (2, {"auto": True}),
    ],
)
def test_settings(k, options):
    rows, options = frame(300, ["no", "yes"]), KINDS | options
    found = sqlnb.cross_validate(rows, folds=k, **options)
    assert_as_separate_trainings(found, **options)
    stored = sqlnb.train(rows, **options).evaluate(data=rows, folds=k)
    assert stored.log_loss == pytest.approx(found.log_loss, rel=1e-9)


def test_bins_are_chosen_in_each_fold(box):
    box.create("past", COLUMNS, labelled_rows(90, ["a", "b"]))
    options = {"features": ["colour"], "binned": ["size"]}
    assert_as_separate_trainings(sqlnb.cross_validate(box.db, table="past", folds=2, **options), **options)


def test_a_class_of_one_row_and_an_outlier():
    rows = frame(60, ["a", "b"])
    rows.loc[0, "label"], rows.loc[1, "size"] = "rare", 1e12
    found = sqlnb.cross_validate(rows, folds=3, **KINDS)
    assert found.classes["rare"].recall == 0
    assert_as_separate_trainings(found, **KINDS)


def test_folds_are_stratified_and_follow_from_the_rows_alone(box):
    rows, dealt = labelled_rows(50, ["a", "b"]), []
    for name, some in {"one": rows, "other": rows[::-1]}.items():
        box.create(name, COLUMNS, some)
        found = sqlnb.cross_validate(box.db, query=f"SELECT * FROM {name}", folds=4, features="colour")
        dealt.append({(row["id"], row["label"], row["sqlnb_fold"]) for row in found.fold_rows().to_pylist()})
    assert dealt[0] == dealt[1]
    sizes = [n for (label, _), n in Counter(row[1:] for row in dealt[0]).items() if label == "a"]
    assert len(sizes) == 4 and max(sizes) - min(sizes) <= 1


@pytest.mark.parametrize("stratified_rows", [10, 10**6])
@pytest.mark.parametrize("rows", [{"table": "noise"}, {"query": "FROM noise"}])
def test_sorted_and_repeated_rows_leak_nothing(duck, monkeypatch, rows, stratified_rows):
    monkeypatch.setattr(folds, "STRATIFIED_ROWS", stratified_rows)
    rng = random.Random(0)
    noise = sorted((f"v{i % 300}", rng.choice("ab")) for i in range(6000))
    duck.db.from_df(pd.DataFrame(noise, columns=["x", "label"])).create("noise")
    found = sqlnb.cross_validate(duck.db, folds=5, **rows)
    # Spreading each value evenly over the folds gives 0.59, and keeping equal rows together 0.2.
    assert found.accuracy == pytest.approx(0.5, abs=0.035)
    assert [fold.rows for fold in found.folds] == pytest.approx([1200] * 5, rel=0.1)


def test_a_guessed_kind_is_checked_as_in_training():
    rows = frame(3000, ["a", "b"]).assign(late=lambda rows: (rows.id > 1500) * (rows.id % 97))
    found = sqlnb.cross_validate(rows, folds=2, features="late")
    assert found.log_loss == pytest.approx(
        sqlnb.cross_validate(rows, folds=2, features=[], gaussian="late").log_loss
    )


def test_read_only_file(tmp_path):
    with duckdb.connect(tmp_path / "rows.duckdb") as connection:
        connection.from_df(frame(40, ["a", "b"])).create("past")
    with duckdb.connect(tmp_path / "rows.duckdb", read_only=True) as connection:
        assert sqlnb.cross_validate(connection, table="past", folds=2).rows == 40
        assert connection.execute("SELECT table_name FROM duckdb_tables()").fetchall() == [("past",)]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("aabb", {"folds": 1}, "from 2 to"),
        ("aabb", {"folds": 5}, "cannot fill"),
        ("aaab", {"folds": 2}, "fewer than two classes"),
        ("aabb", {"folds": 2, "priors": "a=1,c=1"}, "priors name"),
        ("aabb", {"folds": 2, "weight": "w"}, "negative"),
    ],
)
def test_refusals(labels, options, message):
    rows = pd.DataFrame({"label": list(labels), "x": list("uvuv"), "w": [1, 1, 1, -1]})
    with pytest.raises(SqlnbError, match=message):
        sqlnb.cross_validate(rows, **options)
