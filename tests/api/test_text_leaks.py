"""`train` names a column of text or characters that gives the label away, and no honest one."""

import random
import warnings

import pandas as pd
import pytest

import sqlnb
from sqlnb.core.errors import LeakWarning

STARTS = {"cancelled": ["CX", "CN"], "active": ["AC"], "paused": ["PZ"]}
COLUMNS = dict.fromkeys(["reference", "note", "review", "label"], "VARCHAR") | {"w": "DOUBLE"}


def accounts(n, labels=("active", "cancelled")):
    """In the order of their labels. A review has telling words, but one in five has none."""
    rng, words, rows = random.Random(0), [f"word{i}" for i in range(300)], []
    for label in sorted(rng.choices(labels, k=n)):
        reference = f"{rng.choice(STARTS[label])}-{rng.randrange(10**6):06}"
        note = [*rng.sample(words, rng.randrange(4, 20)), *[label] * (label != "active")]
        review = [*rng.sample(words, 6), *[f"{label}{rng.randrange(2)}"] * (rng.random() < 0.8)]
        rows.append((reference, " ".join(note), " ".join(review), label, rng.choice([20, 50])))
    return rows


@pytest.mark.everywhere
@pytest.mark.slow(but="duckdb")
def test_on_each_engine(box):
    box.create("past", COLUMNS, accounts(150, list(STARTS)))
    with pytest.warns(LeakWarning, match="^Each of '(reference', 'note|note', 'reference)' alone predicts"):
        sqlnb.train(box.db, table="past", chars="reference", text="note,review", weight="w")


@pytest.mark.parametrize("column", ["reference", "note"])
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.slow
def test_with_auto(column, weight):
    rows = pd.DataFrame(accounts(400), columns=list(COLUMNS))[[column, "label", *["w"] * bool(weight)]]
    with pytest.warns(LeakWarning, match=f"^'{column}' alone predicts 'label'"):
        sqlnb.train(rows, auto=True, weight=weight)


@pytest.mark.parametrize(
    "options", [{"text": "review"}, pytest.param({"auto": True}, marks=pytest.mark.slow)]
)
def test_telling_words_are_no_leak(options):
    rows = pd.DataFrame(accounts(400), columns=list(COLUMNS))
    with warnings.catch_warnings(action="error"):
        sqlnb.train(rows[["review", "label"]], **options)


@pytest.mark.slow
def test_a_large_sorted_table_and_a_column_of_very_many_values():
    rows = pd.DataFrame(accounts(12_000) * 2, columns=list(COLUMNS)).sort_values("label")
    with pytest.warns(LeakWarning, match="^Each of 'reference', 'note' alone"):
        sqlnb.train(rows, categorical="reference", text="note,review", exclude="w")
