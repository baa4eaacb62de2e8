"""The scikit-learn estimator beside that library's own naive Bayes, on arrays that are in memory already.

    python benchmarks/estimator.py [--data FOLDER]

The sparse matrix needs --data: a folder with text/banking77.csv.gz.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from common import header, median, row
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.utils.validation import check_is_fitted, validate_data

from sqlnb.sklearn import NaiveBayesClassifier


def seconds(job, calls=1):
    """Of some calls, after one that warms up."""
    job()
    return median(lambda: [job() for _ in range(calls)], repeat=5)


def one_row(name, X, y, as_mapping):
    ours, theirs, first = NaiveBayesClassifier().fit(X, y), GaussianNB().fit(X, y), X[:1]
    model = ours.model_

    def least():
        check_is_fitted(ours)
        validate_data(ours, first, reset=False, skip_check_array=isinstance(first, pd.DataFrame))
        model.predict_one(as_mapping(first))

    job, took = (
        f"estimator, one row of {name}, 1,000 calls",
        seconds(lambda: ours.predict_proba(first), 1_000),
    )
    row(job, "`predict_one` and scikit-learn's checks", took, seconds(least, 1_000), 1)
    row(job, "`GaussianNB`", took, seconds(lambda: theirs.predict_proba(first), 1_000))


def matrix(name, X, y):
    kinds = NaiveBayesClassifier, MultinomialNB
    whole = [seconds(lambda kind=kind: kind().fit(X, y).predict_proba(X)) for kind in kinds]
    row(f"estimator, `fit` and `predict_proba`, {name}", "`MultinomialNB`", *whole)
    fitted = [kind().fit(X, y) for kind in kinds]
    again = [seconds(lambda each=each: each.predict_proba(X)) for each in fitted]
    row(f"estimator, a later `predict_proba`, {name}", "`MultinomialNB`", *again)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    data = parser.parse_args().data
    header("duckdb", "scikit-learn")
    rng, names = np.random.default_rng(0), [f"x{i}" for i in range(20)]
    X, y = rng.normal(size=(1_000, 20)), rng.integers(3, size=1_000)
    one_row("an array of 20 doubles", X, y, lambda one: dict(zip(names, one[0].tolist(), strict=True)))
    one_row("a frame of 20 doubles", pd.DataFrame(X, columns=names), y, lambda one: one.iloc[0].to_dict())
    if data:
        queries = pd.read_csv(data / "text/banking77.csv.gz")
        X, y = CountVectorizer().fit_transform(queries.text), queries.label.to_numpy()
        matrix("banking77 as a sparse matrix", X, y)
        matrix("ten times banking77", X[np.tile(np.arange(len(y)), 10)], np.tile(y, 10))


if __name__ == "__main__":
    main()
