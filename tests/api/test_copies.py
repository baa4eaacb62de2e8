"""Rows that a model reads alike share a fold, so copies of rows with random labels score at chance."""

import json
import random

import pandas as pd
import pytest

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def noise(ways):
    """150 rows with random labels. Each is written in every way, from its own five words."""
    rng = random.Random(0)
    vocabulary = ["é" + "".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(3000)]
    originals = [(rng.sample(vocabulary, 5), rng.choice("ab")) for _ in range(150)]
    return [(i, *way(words), label) for way in ways for i, (words, label) in enumerate(originals)]


def assert_copies_stay_together(found):
    assert found.fold_rows().to_pandas().groupby("original").sqlnb_fold.nunique().max() == 1
    assert found.accuracy == pytest.approx(0.5, abs=0.13)


TEXTS = [lambda w: [" ".join(w)], lambda w: [" ".join(w).capitalize() + "!"], lambda w: ["  ".join(w)]]
REORDERED = [*TEXTS, lambda w: [", the ".join(w[::-1])]]
CODES = [lambda w: [w[0]], lambda w: [w[0].upper() + "."], lambda w: [f" {w[0]}"]]
CATEGORIES = [lambda w: w[:3], lambda w: [x.upper() for x in w[:3]], lambda w: [f"{x} " for x in w[:3]]]
CASES = {
    "text": (REORDERED, {"text": "x", "stop_words": ["the"]}),
    "ngrams": (TEXTS, {"text": "x", "ngrams": 2}),
    "chars": (CODES, {"chars": "x"}),
    "one category": ([lambda w: w[:1], lambda w: [w[0].upper()]], {"categorical": "x"}),
    "categories": (CATEGORIES, {"categorical": "x,w,z"}),
}


@pytest.mark.slow(but="sqlite")
@pytest.mark.parametrize(
    "case",
    [pytest.param(case, marks=[pytest.mark.everywhere] * (case == "text")) for case in CASES],
)
def test_on_each_engine(box, case):
    ways, options = CASES[case]
    rows = noise(ways)
    names = [*"xwz"[: len(rows[0]) - 2], "label"]
    box.create("noise", {"original": "INTEGER"} | dict.fromkeys(names, "VARCHAR"), rows)
    assert_copies_stay_together(sqlnb.cross_validate(box.db, table="noise", folds=2, features=[], **options))


@pytest.mark.parametrize(
    ("ways", "auto"),
    [
        (TEXTS, False),
        pytest.param(TEXTS, True, marks=pytest.mark.slow),
        pytest.param(CODES, True, marks=pytest.mark.slow),
    ],
)
def test_a_file_whose_kinds_are_chosen(tmp_path, ways, auto):
    pd.DataFrame(noise(ways), columns=["original", "x", "label"]).to_csv(tmp_path / "noise.csv", index=False)
    found = sqlnb.cross_validate(file=tmp_path / "noise.csv", folds=3, exclude="original", auto=auto)
    assert_copies_stay_together(found)


@pytest.mark.slow
def test_json_and_lists_in_another_order():
    documents = [
        lambda w: [json.dumps({"a": w[0], "b": w[1]}), w[2:]],
        lambda w: [json.dumps({"b": w[1], "a": w[0]}, indent=1), w[:1:-1]],
    ]
    rows = pd.DataFrame(noise(documents), columns=["original", "details", "tags", "label"])
    options = {"json": "details", "categorical": "details.a,details.b", "exclude": "original"}
    assert_copies_stay_together(sqlnb.cross_validate(rows, folds=2, **options))
