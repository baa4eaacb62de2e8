"""An --auto model answers from part of a row."""

import itertools

import numpy as np
import pandas as pd
import pytest
from oracle import close
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def customers(n, seed):
    """`paid` only repeats `tenure`, and a blank `coupon` is common and means something."""
    chance = np.random.default_rng(seed)
    contract, fibre, coupon = (
        chance.integers(3, size=n),
        chance.integers(2, size=n),
        chance.integers(2, size=n),
    )
    tenure = chance.integers(1, 72, size=n)
    risk = 1 - 1.2 * contract - tenure / 25 + fibre * (2.5 - contract) - coupon * (2 - fibre)
    return pd.DataFrame(
        {
            "contract": np.array(["month", "year", "two years"])[contract],
            "line": np.array(["dsl", "fibre"])[fibre],
            "coupon": np.array([None, "spring"])[coupon],
            "tenure": tenure * 1.0,
            "paid": tenure * chance.uniform(20, 60, size=n),
            "label": (chance.random(n) < expit(risk)).astype(int),
        }
    )


@pytest.fixture(scope="module")
def auto():
    return sqlnb.train(customers(1500, 0), auto=True)


def test_two_columns_tell_high_risk_from_low(auto):
    high, low = ({"contract": "month", "tenure": 2}, {"contract": "two years", "tenure": 70})
    assert auto.predict_one(high).probabilities[1] > 0.45
    assert auto.predict_one(low).probabilities[1] < 0.1


def test_it_is_never_clearly_worse_than_plain_whichever_columns_are_blank(auto):
    plain, asked = sqlnb.train(customers(1500, 0)), customers(500, 1)
    columns = ["contract", "line", "tenure", "paid"]
    blanks = [some for size in (1, 2, 3) for some in itertools.combinations(columns, size)]
    rows = pd.concat(
        [
            asked.assign(blank=str(some), **{c: asked[c].mask(asked.label >= 0) for c in some})
            for some in blanks
        ]
    )
    ours, theirs = (
        model.predict(data=rows, proba=True)
        .to_pandas()
        .groupby("blank")[["label", "p_1"]]
        .apply(lambda rows: roc_auc_score(rows.label, rows.p_1))
        for model in (auto, plain)
    )
    assert (ours - theirs).min() > -0.03


def test_a_column_that_is_not_given_tells_nothing_even_where_a_blank_does(auto):
    row = {"contract": "month", "line": "dsl", "tenure": 20, "paid": 800}
    blank, absent, filled = (
        auto.predict_one(row | more).probabilities[1] for more in ({"coupon": None}, {}, {"coupon": "spring"})
    )
    assert blank > absent > filled


@pytest.mark.parametrize(
    "row", [{"contract": "year"}, {"paid": 90, "coupon": None}, {"line": "dsl", "tenure": None}]
)
def test_a_typed_row_and_its_explanation_agree_with_predict_one(auto, row):
    expected = auto.predict_one(row)
    assert auto.predict(row=row).to_dicts()[0]["probability"] == close(expected.probability)
    parts = auto.explain(row=row).to_pandas().groupby("label").contribution.sum()
    assert list(parts) == close(list(expected.scores.values()))


def test_a_value_that_was_never_seen_leaves_what_the_other_columns_tell(auto):
    asked = customers(500, 1).assign(line="satellite")
    assert roc_auc_score(asked.label, auto.predict(data=asked, proba=True).to_pandas().p_1) > 0.7
