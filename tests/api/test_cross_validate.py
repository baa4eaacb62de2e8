"""Cross-validation equals separate trainings on the folds that it exposes."""

import random
from collections import Counter
from datetime import datetime, timedelta

import duckdb
import pandas as pd
import pytest
from judged import COLUMNS, KINDS, assert_as_sklearn, frame, labelled_rows, predictions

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


@pytest.mark.everywhere
def test_on_each_engine(box):
    box.create("past", COLUMNS, labelled_rows(90, ["a", "b", "c"]))
    before = box.names()
    found = sqlnb.cross_validate(
        box.db, table="past", folds=2 if box.engine == "spark" else 3, weight="w", **KINDS
    )
    assert box.names() == before
    assert_as_separate_trainings(found, weight="w", **KINDS)


@pytest.mark.parametrize(
    ("k", "options"),
    [
        pytest.param(10, {}, marks=pytest.mark.slow),
        (3, {"text_model": "bernoulli", "ngrams": 2, "min_count": 3, "stop_words": ["up"], "alpha": 0.3}),
        (3, {"alpha": 0, "priors": {"no": 1, "yes": 3}, "gaussian": ["size"], "counts": ["w"]}),
        (3, {"gaussian": [], "binned": ["size"]}),
        pytest.param(2, {"auto": True}, marks=pytest.mark.slow),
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
    # Without weights, unlike rows can have equal probabilities, and rounding then decides the ROC AUC.
    options = {"features": ["colour"], "binned": ["size"], "weight": "w"}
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


def copied_noise(n, times, seed=0):
    """Random labels on rows that could hardly repeat by chance."""
    rng = random.Random(seed)
    words = [f"w{i}" for i in range(2000)]
    rows = [
        (*(f"v{rng.randrange(n // 2)}" for _ in range(3)), " ".join(rng.sample(words, 6)), rng.choice("ab"))
        for _ in range(n)
    ]
    return pd.DataFrame(rows * times, columns=["x", "y", "z", "note", "label"]).sort_values("label")


def test_copies_of_noise_score_at_chance(box):
    rows = copied_noise(150, 3).drop(columns="note")
    box.create("noise", dict.fromkeys(rows, "VARCHAR"), rows.values.tolist())
    found = sqlnb.cross_validate(box.db, table="noise", target="label", folds=3)
    assert found.accuracy < 0.62 and "Identical rows share a fold" in found.headline
    assert found.fold_rows().to_pandas().groupby(["x", "y", "z"]).sqlnb_fold.nunique().max() == 1


@pytest.mark.parametrize(
    "options",
    [
        {"features": [], "text": "note"},
        {"features": ["x", "y", "z"], "large": True},
        {"features": ["x", "y"], "binned": ["serial"]},
        pytest.param({"features": ["x", "y", "z"], "auto": True}, marks=pytest.mark.slow),
    ],
)
def test_copies_leak_by_no_route(tmp_path, monkeypatch, options):
    options = dict(options)
    if options.pop("large", False):
        monkeypatch.setattr(folds, "STRATIFIED_ROWS", 10)
    # Each copy has an id of its own, which is no feature.
    rows = copied_noise(400, 3).assign(id=range(1200), serial=lambda rows: rows.index % 400 + 0.5)
    rows.to_csv(tmp_path / "noise.csv", index=False)
    found = sqlnb.cross_validate(file=tmp_path / "noise.csv", target="label", folds=3, **options)
    assert found.accuracy == pytest.approx(0.5, abs=0.08)


def test_a_stored_index_is_no_feature(tmp_path):
    copied_noise(400, 1).reset_index(drop=True)[["x", "label"]].sample(frac=1).to_parquet(
        tmp_path / "noise.parquet"
    )
    assert sqlnb.cross_validate(file=tmp_path / "noise.parquet").accuracy < 0.6


@pytest.mark.parametrize("noisy", [False, True])
def test_natural_repeats_are_dealt_one_by_one(noisy):
    """Kept together, each shop would be new to the model that scores it, and the accuracy would be 0.5."""
    rng = random.Random(0)
    rows = pd.DataFrame({"shop": [f"s{i % 60}" for i in range(600)], "label": list("ab") * 300})
    if noisy:  # Two columns allow many rows, but copies would not differ in their labels.
        rows = rows.assign(town=rows.shop, label=[rng.choice([k] * 9 + ["a"]) for k in rows.label])
    found = sqlnb.cross_validate(rows)
    assert found.accuracy > 0.9 and not found.split


@pytest.mark.parametrize("large", [False, True])
def test_a_group_stays_in_one_fold(box, monkeypatch, large):
    monkeypatch.setattr(folds, "STRATIFIED_ROWS", 1 if large else 100)
    rows = [(*row, None if row[0] < 3 else row[0] % 17) for row in labelled_rows(90, ["a", "b"])]
    box.create("past", COLUMNS | {"customer": "INTEGER"}, rows)
    options = {"features": ["colour", "size"]}
    found = sqlnb.cross_validate(box.db, table="past", group_by="CUSTOMER", folds=2, **options)
    dealt = found.fold_rows().to_pandas()
    assert dealt.groupby("customer", dropna=False).sqlnb_fold.nunique().tolist() == [1] * 18
    assert_as_separate_trainings(found, **options)


def test_a_split_by_time_tests_the_last_quarter(box):
    rows = [
        (*row, datetime(2024, 1, 1) + timedelta(days=row[0] * 7 % 40))
        for row in labelled_rows(80, ["a", "b"])
    ]
    rows.append((80, "a", "red", 1.0, "up", 1, None))
    box.create("past", COLUMNS | {"at": "TIMESTAMP NULL" if "sql" in box.engine else "TIMESTAMP"}, rows)
    with pytest.warns(sqlnb.SqlnbWarning, match="1 row without 'at'"):
        found = sqlnb.cross_validate(box.db, table="past", split_by="at", **KINDS)
    assert found.rows == 20 and "'at' is 2024-01-31" in found.headline
    table = pd.DataFrame(rows[:80], columns=[*COLUMNS, "at"])
    later = table["at"] >= "2024-01-31"
    earlier = sqlnb.train(table[~later], **KINDS)
    assert_as_sklearn(found, predictions(earlier, ["a", "b"], data=table[later]), ["a", "b"])


@pytest.mark.parametrize(
    ("moments", "tested"),
    [([1] * 32 + [2] * 8, 8), ([1, 2] * 20, 20), ([f"2024-{i % 8 + 5:02}" for i in range(40)], 10)],
)
def test_a_split_by_time_never_parts_one_moment(moments, tested):
    found = sqlnb.cross_validate(frame(40, ["a", "b"]).assign(at=moments), split_by="at", features="colour")
    assert found.rows == tested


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
        ("aabb", {"group_by": "x"}, "2 groups cannot fill"),
        ("aabb", {"group_by": "z"}, "no column 'z'"),
        ("aabb", {"split_by": "x"}, "does not sort by time"),
        ("aabb", {"split_by": "w", "folds": 2}, "one split"),
        ("aabb", {"split_by": "w"}, "earlier rows have fewer than two"),
        ("aabb", {"folds": 2, "positive": "c"}, "no class"),
        ("aabb", {"folds": 2, "weight": "w"}, "negative"),
    ],
)
def test_refusals(labels, options, message):
    rows = pd.DataFrame({"label": list(labels), "x": list("uvuv"), "w": [1, 1, 1, -1]})
    with pytest.raises(SqlnbError, match=message):
        sqlnb.cross_validate(rows, **options)
