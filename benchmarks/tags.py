"""Multi-label models beside tf-idf of words and pairs with one LinearSVC for each label: accuracy and speed.

    python benchmarks/tags.py DATA

It reads each DATA/tags/*.csv.gz, whose columns are `part` (train or test), `text` and `tags`. debtags.py makes one.
"""

import argparse
import re
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from common import best, header, row
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import sqlnb


def split(cells):
    return [[tag for tag in re.split("[,;|]", cell) if tag] for cell in cells]


def peer(train, test):
    """Each test row's labels, and at least its best."""
    words, labels = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), MultiLabelBinarizer()
    svm = OneVsRestClassifier(LinearSVC()).fit(
        words.fit_transform(train.text), labels.fit_transform(split(train.tags))
    )
    scores = svm.decision_function(words.transform(test.text))
    return labels.inverse_transform((scores > 0) | (scores == scores.max(axis=1, keepdims=True)))


def ours(train, test, **options):
    with duckdb.connect() as db:
        model = sqlnb.train(db, data=train, target="tags", text=["text"], multi_label=True, **options)
        return split(model.predict(data=test[["text"]]).to_pandas().prediction)


def f1(train, test, predicted):
    """Micro and macro F1 in percent, over the labels that either part has."""
    labels = MultiLabelBinarizer().fit(split([*train.tags, *test.tags]))
    truth, predicted = labels.transform(split(test.tags)), labels.transform(predicted)
    return [100 * f1_score(truth, predicted, average=kind, zero_division=0) for kind in ("micro", "macro")]


def with_labels(texts, count):
    """Two labels a row, drawn at random from that many."""
    random = np.random.default_rng(0)
    first = random.integers(count, size=len(texts))
    second = (first + random.integers(1, count, size=len(texts))) % count
    return pd.DataFrame({"text": texts, "tags": [f"t{a},t{b}" for a, b in zip(first, second, strict=True)]})


def training(rows):
    with duckdb.connect() as db:
        sqlnb.train(db, data=rows, target="tags", text=["text"], multi_label=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeat", type=int, default=3)
    arguments = parser.parse_args()
    timed, scores = partial(best, repeat=arguments.repeat), {}
    header("duckdb", "scikit-learn")
    for path in sorted((arguments.data / "tags").glob("*.csv.gz")):
        name, rows = path.name.removesuffix(".csv.gz"), pd.read_csv(path, keep_default_na=False)
        train, test = (rows.loc[rows.part == part, ["text", "tags"]] for part in ("train", "test"))
        jobs = partial(ours, auto=True), ours, peer
        (auto, plain, theirs), found = zip(*(timed(partial(job, train, test)) for job in jobs), strict=True)
        scores[name] = np.transpose([f1(train, test, predicted) for predicted in found]).ravel()
        row(f"{name}: train and predict", "LinearSVC", plain, theirs, 10)
        row(f"{name}: the same with --auto", "LinearSVC", auto, theirs, 2)
        many, few = (timed(partial(training, with_labels(train.text, count)))[0] for count in (500, 5))
        row(f"{name}: train with 500 labels", "5 labels", many, few, 0.33)

    names = [f"{kind} F1: {who}" for kind in ("micro", "macro") for who in ("auto", "plain", "LinearSVC")]
    print(f"\n| set | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for name, figures in scores.items():
        print(f"| {name} | {' | '.join(f'{x:.1f}' for x in figures)} |")


if __name__ == "__main__":
    main()
