"""What follows training, on one DuckDB table of 14 string and 6 number columns and two classes.

    python benchmarks/lifecycle.py [--rows 1000000] [--repeat 2]

scikit-learn starts from the same table. A job that it cannot do is set beside one of sqlnb's own.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import duckdb
import numpy as np
from common import best, header, row
from peer import Peer
from scipy.special import softmax
from sklearn import metrics
from sklearn.model_selection import KFold
from sklearn.naive_bayes import CategoricalNB
from tables import generated

import sqlnb

FOLDS = 10


def probabilities(peer, arrays):
    joint = sum(peer.estimators[kind].predict_joint_log_proba(X) for kind, X in arrays.items())
    return softmax(joint - (len(arrays) - 1) * peer.estimators[CategoricalNB].class_log_prior_, axis=1)


def judged(labels, proba):
    """scikit-learn's log-loss, after working out the other metrics that `evaluate` gives."""
    predicted = proba.argmax(axis=1)
    metrics.confusion_matrix(labels, predicted)
    metrics.precision_recall_fscore_support(labels, predicted)
    metrics.brier_score_loss(labels, proba[:, 1])
    metrics.roc_auc_score(labels, proba[:, 1])
    return metrics.log_loss(labels, proba)


def peer_evaluate(peer):
    arrays, labels = peer.fetch(training=True)
    return judged(labels, probabilities(peer, arrays))


def peer_folds(peer):
    arrays, labels = peer.fetch(training=True)
    proba = np.empty((len(labels), 2))
    for others, held_out in KFold(FOLDS, shuffle=True, random_state=0).split(labels):
        peer.fit({kind: X[others] for kind, X in arrays.items()}, labels[others])
        proba[held_out] = probabilities(peer, {kind: X[held_out] for kind, X in arrays.items()})
    return judged(labels, proba)


def peer_update(peer):
    arrays, labels = peer.fetch(training=True)
    for kind, X in arrays.items():
        peer.estimators[kind].partial_fit(X, labels)


def run(db, folder, rows, repeat):
    def seconds(job):
        return best(job, repeat)[0]

    db.execute(f"CREATE TABLE t AS {generated(rows, ['string'] * 14 + ['double'] * 6, classes=2)}")
    db.execute(f"CREATE TABLE few AS FROM t LIMIT {rows // 100}; CHECKPOINT")
    train, model = best(lambda: sqlnb.train(db, table="t", model="m", replace=True), repeat)
    peer = Peer(db, "t")
    row("train", "scikit-learn", train, seconds(lambda: peer.fit(*peer.fetch(training=True))))

    evaluate, found = best(lambda: model.evaluate(table="t"), repeat)
    theirs, log_loss = best(lambda: peer_evaluate(peer), repeat)
    assert abs(found.log_loss - log_loss) < 1e-3, (found.log_loss, log_loss)
    row("evaluate", "scikit-learn", evaluate, theirs)
    folds = seconds(lambda: sqlnb.cross_validate(db, table="t", folds=FOLDS))
    row(f"{FOLDS} folds", "scikit-learn", folds, seconds(lambda: peer_folds(peer)))
    row(f"{FOLDS} folds", "3 times sqlnb's train and evaluate", folds, 3 * (train + evaluate), target=1)
    row("report", "sqlnb's evaluate", seconds(lambda: model.report(table="t")), evaluate)

    predict = seconds(lambda: model.predict(table="t", keep=[], into="scored", replace=True))
    explain = seconds(lambda: model.explain(table="t", into="explained", replace=True))
    row("explain into a table, 42 rows for each", "sqlnb's predict", explain, predict)

    row(
        "update with as many rows again",
        "scikit-learn's partial_fit",
        seconds(lambda: model.update(table="t")),
        seconds(lambda: peer_update(peer)),
    )
    row("forget those", "sqlnb's train", seconds(lambda: model.forget(table="t")), train)
    row("update with 1% more rows", "sqlnb's train", seconds(lambda: model.update(table="few")), train)
    row("forget those", "sqlnb's train", seconds(lambda: model.forget(table="few")), train)

    other, file = sqlnb.train(db, table="t", model="other"), folder / "model.json"
    for name, job in {
        "merge two models": lambda: sqlnb.merge([model, other], "both", replace=True),
        "export SQL for PostgreSQL": lambda: model.export("sql", dialect="postgresql"),
        "export JSON": lambda: model.export(output=file, replace=True),
        "import JSON": lambda: sqlnb.import_model(db, file, model="copy", replace=True),
    }.items():
        row(name, "sqlnb's train", seconds(job), train)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeat", type=int, default=2)
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "The model was trained on")
    header("duckdb", "scikit-learn")
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(Path(folder, "benchmark.duckdb")) as db:
        db.execute("SET enable_progress_bar = false")
        run(db, Path(folder), options.rows, options.repeat)


if __name__ == "__main__":
    main()
