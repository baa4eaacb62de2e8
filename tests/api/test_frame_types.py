"""Columns that DuckDB does not read as they are, in the estimator and in `data=`."""

from datetime import timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sqlnb
from sqlnb.sklearn import NaiveBayesClassifier

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
#: Of 40 rows, each class has one of two values, so a row's own class gets 21/22 from one such column.
Y, RIGHT = np.arange(40) % 2, 21 / 22


def spans(y):
    return [timedelta(hours=39, microseconds=5) * (2 * int(x) - 1) for x in y]


FRAMES = {
    "Polars durations": lambda y: pl.DataFrame({"a": spans(y)}),
    "Arrow durations": lambda y: pa.table({"a": spans(y)}),
    "Arrow durations in pandas": lambda y: pd.DataFrame({"a": spans(y)}, dtype="duration[us][pyarrow]"),
    "Int128": lambda y: pl.DataFrame({"a": y}).cast(pl.Int128),
    "Int128 past 64 bits": lambda y: pl.DataFrame(
        {"a": pl.Series([2**70 + int(x) for x in y], dtype=pl.Int128)}
    ),
    "UInt128 of 39 digits": lambda y: pl.DataFrame(
        {"a": pl.Series([2**127 + int(x) for x in y], dtype=pl.UInt128)}
    ),
    "Polars Float16": lambda y: pl.DataFrame({"a": y + 0.1}).cast(pl.Float16),
    "Arrow float16": lambda y: pa.table({"a": (y + 0.1).astype("float16")}),
    "decimal256": lambda y: pa.table({"a": pa.array(map(Decimal, y.tolist()), pa.decimal256(50, 2))}),
    "sparse dummies": lambda y: pd.get_dummies(y, sparse=True, drop_first=True).set_axis(["a"], axis=1),
    "sparse floats": lambda y: pd.DataFrame({"a": pd.arrays.SparseArray(y + 0.5)}),
}
ESTIMATOR_ONLY = {
    "a and A": lambda y: pd.DataFrame({"a": 0 * y, "A": y, "A_1": 0 * y}),
    "a and A in Polars": lambda y: pl.DataFrame({"a": 0 * y, "A": y}),
    "NumPy durations": lambda y: np.array(spans(y), "m8[us]")[:, None],
    "long doubles": lambda y: y.astype(np.longdouble)[:, None],
    "big-endian": lambda y: y.astype(">f8")[:, None],
}


@pytest.mark.parametrize("name", [*FRAMES, *ESTIMATOR_ONLY])
def test_the_estimator_scores_few_rows_as_it_does_many(name):
    make = (FRAMES | ESTIMATOR_ONLY)[name]
    fitted = NaiveBayesClassifier(categorical=range(make(Y).shape[1])).fit(make(Y), Y)
    for y in (Y, np.tile(Y, 6)):
        assert fitted.predict_proba(make(y))[np.arange(len(y)), y] == pytest.approx(RIGHT)


@pytest.mark.parametrize("name", FRAMES)
def test_a_row_is_scored_as_its_frame_is(name):
    X = FRAMES[name](Y)
    if isinstance(X, pa.Table):
        rows, row = X.append_column("y", pa.array(Y)), X.to_pylist()[1]
    elif isinstance(X, pl.DataFrame):
        rows, row = X.with_columns(y=Y), X.row(1, named=True)
    else:
        rows, row = X.assign(y=Y), X.to_dict("records")[1]
    model = sqlnb.train(rows, categorical="a")
    assert model.predict(data=X, proba=True).to_dicts()[1]["p_1"] == pytest.approx(RIGHT)
    assert model.predict_one(row).probabilities[1] == pytest.approx(RIGHT)


def test_durations_are_the_same_in_every_library():
    model = sqlnb.train(pd.DataFrame({"a": spans(Y), "y": Y}), categorical="a")
    asked = [*spans([1]), None]
    scored = model.predict(data=pl.DataFrame({"a": asked}), keep="a", proba=True).to_dicts()
    assert [(row["a"], row["p_1"]) for row in scored] == [(asked[0], pytest.approx(RIGHT)), (None, 0.5)]


def test_the_estimator_s_options_tell_a_from_capital_a():
    X = pd.DataFrame({"a": Y, "A": Y})
    for gaussian in ("A", ["A"], [1]):
        assert NaiveBayesClassifier(gaussian=gaussian).fit(X, Y).model_.features == {
            "a": "categorical",
            "A_1": "gaussian",
        }


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_of_names_that_differ_only_by_case_is_refused(library):
    with pytest.raises(sqlnb.SqlnbError, match="'a' and 'A', which DuckDB cannot tell apart"):
        sqlnb.train(library({"a": Y, "A": Y, "y": Y}))
