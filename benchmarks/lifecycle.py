"""Each step of a model's life on one DuckDB table, beside scikit-learn or beside doing it from scratch.

python benchmarks/lifecycle.py [--rows 1000000]
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import duckdb
from common import header, median, row
from peer import Peer
from sklearn import metrics
from tables import generated

import sqlnb


def peer_metrics(peer):
    arrays, y = peer.fetch(training=True)
    [(kind, X)] = arrays.items()
    p = peer.estimators[kind].predict_proba(X)
    guess = p.argmax(axis=1)
    by_label = metrics.balanced_accuracy_score, metrics.classification_report, metrics.confusion_matrix
    by_probability = metrics.log_loss, metrics.brier_score_loss, metrics.roc_auc_score
    return [f(y, guess) for f in by_label], [f(y, p[:, 1]) for f in by_probability]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    n = parser.parse_args().rows
    warnings.simplefilter("ignore")
    header("duckdb", "scikit-learn")
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(Path(folder, "life.duckdb")) as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(f"CREATE TABLE t AS {generated(n, ['string'] * 20, classes=2)}")
        db.execute("CREATE TABLE new AS FROM t LIMIT 100; CHECKPOINT")
        train = median(lambda: sqlnb.train(db, table="t", replace=True))
        model, peer, file = sqlnb.load(db), Peer(db, "t"), Path(folder, "model.json")
        peer_train, peer_evaluate = median(peer.train), median(lambda: peer_metrics(peer))
        evaluate = median(lambda: model.evaluate(table="t"))
        model.explain(table="t", keep=[], into="why")
        writing = median(lambda: db.execute("CREATE OR REPLACE TABLE copied AS FROM why"))
        size = f"{n:,} x 20 strings"
        row(f"`evaluate`, {size}", "fetch, encode, predict, metrics", evaluate, peer_evaluate, 2)
        refit = "fetch, encode, fit on all", peer_train, 2
        jobs = {
            "10 folds": (
                lambda: model.evaluate(table="t", folds=10),
                "3 x its own train and evaluate",
                3 * (train + evaluate),
                1,
            ),
            "`report`": (lambda: model.report(table="t"), "3 x its own `evaluate`", 3 * evaluate, 1),
            "`drift`": (lambda: model.drift(table="t"), "2 x its own `train`", 2 * train, 1),
            "`explain` into a table": (
                lambda: model.explain(table="t", keep=[], into="why", replace=True),
                "2 x writing its result alone",
                2 * writing,
                1,
            ),
            "`update` by 100 rows": (lambda: model.update(table="new", again=True), *refit),
            "`forget` 100 rows": (lambda: model.forget(table="new"), *refit),
            "`merge`": (lambda: sqlnb.merge([model, model], "both", again=True, replace=True), *refit),
            "`export` as SQL": (lambda: model.export("sql"), "its own `train`", train, None),
            "`export` as JSON": (
                lambda: model.export(output=file, replace=True),
                "its own `train`",
                train,
                None,
            ),
            "`import`": (
                lambda: sqlnb.import_model(db, file, model="copy", replace=True),
                "its own `train`",
                train,
                None,
            ),
        }
        for name, (job, beside, theirs, target) in jobs.items():
            row(f"{name}, {size}", beside, median(job), theirs, target)


if __name__ == "__main__":
    main()
