"""The scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from judged import COLUMNS, labelled_rows
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import sqlnb
from sqlnb.sklearn import NaiveBayesClassifier


@parametrize_with_checks([NaiveBayesClassifier()])
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.fixture
def rows():
    return pd.DataFrame(labelled_rows(120, ["a", "b", "c"]), columns=list(COLUMNS))


def test_mixed_frames_with_missing_values(rows):
    X = rows[["colour", "size", "note"]]
    expected = sqlnb.train(X.assign(label=rows.label), text="note").predict(data=X, proba=True).to_pandas()
    same = [
        X,
        X.astype({"colour": "category", "size": "Float64"}),
        pl.from_pandas(X),
        X.values,
        X.values.tolist(),
    ]
    for some in same:
        fitted = NaiveBayesClassifier(text=[2]).fit(some, rows.label)
        assert fitted.predict_proba(some) == pytest.approx(expected[["p_a", "p_b", "p_c"]].values)
    assert list(pickle.loads(pickle.dumps(fitted)).predict(some)) == list(expected.prediction)
    assert fitted.predict_proba([[None, None, None]])[0] == pytest.approx(
        (rows.label.value_counts().sort_index().values + 1) / 123
    )


def test_pipeline_equals_gaussian_nb():
    X, y = load_iris(return_X_y=True)
    ours = make_pipeline(StandardScaler(), NaiveBayesClassifier(priors={0: 1, 1: 1, 2: 2})).fit(X, y)
    theirs = make_pipeline(StandardScaler(), GaussianNB(priors=[0.25, 0.25, 0.5])).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-9)


def test_grid_search(rows):
    grid = {"alpha": np.array([1, 10_000])}
    search = GridSearchCV(NaiveBayesClassifier(features=["colour"]), grid, cv=2, scoring="neg_log_loss")
    assert search.fit(rows.drop(columns="label"), rows.label).best_params_ == {"alpha": 1}


def test_a_class_of_weight_zero(rows):
    fitted = NaiveBayesClassifier().fit(rows[["size"]], rows.label, sample_weight=rows.label != "b")
    assert list(fitted.predict_proba(rows[["size"]]).any(axis=0)) == [True, False, True]
