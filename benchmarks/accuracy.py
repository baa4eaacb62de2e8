"""Accuracy of --auto beside plain naive Bayes and its peers, set by set, on the same splits.

    python benchmarks/accuracy.py DATA [--sets NAME,..] [--splits 3] [--methods NAME,..]

DATA holds tabular/*.csv.gz, text/*.csv.gz and raw/*.csv.gz. Each file has a header and the class in `label`, with
an empty cell for a missing value; a text set has its documents in `text`. A raw set goes to sqlnb as it is, and to
its peer as features made by hand. The card sets are split once, by time.
"""

import argparse
import json
import time
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import sqlnb

#: From training rows and test rows, to each test row's probabilities by label.
Method = Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]


def ours(auto: bool) -> Method:
    def run(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
        with duckdb.connect() as db:
            model = sqlnb.train(db, data=train, target="label", auto=auto)
            rows = test.drop(columns="label").assign(place=range(len(test)))
            scored = model.predict(data=rows, keep=["place"], proba=True).to_pandas().sort_values("place")
            return scored[[f"p_{label}" for label in model.classes]].set_axis(model.classes, axis=1)

    return run


def probabilities(model, train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    features = [name for name in train if name != "label" and train[name].notna().any()]
    model.fit(train[features], train.label)
    return pd.DataFrame(model.predict_proba(test[features]), columns=model.classes_)


def words(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.select_dtypes(exclude="number") if frame[name].notna().any()]


def boosting(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    types = dict.fromkeys(words(train), "category")
    model = HistGradientBoostingClassifier(early_stopping=False, l2_regularization=1, random_state=0)
    return probabilities(model, train.astype(types), test.astype(types))


def logistic(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), words(train)),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    return probabilities(make_pipeline(columns, LogisticRegression(max_iter=1000)), train, test)


def svm(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """It gives no probabilities, so only its error means anything."""
    chinese = train.text.str.contains("[一-鿿]").mean() > 0.5
    tfidf = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), analyzer="char" if chinese else "word")
    model = make_pipeline(tfidf, LinearSVC(random_state=0)).fit(train.text.fillna(""), train.label)
    return pd.get_dummies(model.predict(test.text.fillna("")), dtype=float)


def characters() -> TfidfVectorizer:
    return TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 4), analyzer="char_wb")


def character_svm(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    model = make_pipeline(characters(), LinearSVC(random_state=0)).fit(train.text.fillna(""), train.label)
    return pd.get_dummies(model.predict(test.text.fillna("")), dtype=float)


def spending_svm(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    def unpacked(frame: pd.DataFrame) -> pd.DataFrame:
        keys = pd.DataFrame(map(json.loads, frame.details), index=frame.index)
        return keys.assign(merchant=frame.merchant.fillna(""), amount=frame.amount)

    columns = make_column_transformer(
        (characters(), "merchant"),
        (KBinsDiscretizer(20), ["amount"]),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    model = make_pipeline(columns, LinearSVC(random_state=0)).fit(unpacked(train), train.label)
    return pd.get_dummies(model.predict(unpacked(test)), dtype=float)


def flights_boosting(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    def with_parts(frame: pd.DataFrame) -> pd.DataFrame:
        at = pd.to_datetime(frame.departs).dt
        return frame.drop(columns="departs").assign(
            hour=at.hour, weekday=at.weekday, day=at.day, month=at.month
        )

    return boosting(with_parts(train), with_parts(test))


RAW_PEERS = {
    "surnames": character_svm,
    "wisesight-thai": character_svm,
    "flights": flights_boosting,
    "card-spending": spending_svm,
}
OURS = {"auto": ours(auto=True), "plain": ours(auto=False)}
METHODS = {
    "tabular": {**OURS, "logistic": logistic, "boosting": boosting},
    "text": {**OURS, "LinearSVC": svm},
}


def read(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return frame.assign(label=pd.factorize(frame.label, sort=True)[0])


def measure_raw(path: Path, methods: Mapping[str, Method], splits: int) -> dict[str, float]:
    """Each method's accuracy in percent, or with two classes 100 times its AUC, and its seconds."""
    frame, results = read(path), []
    by_time = path.name.startswith("card-")
    for seed in range(1 if by_time else splits):
        train, test = train_test_split(frame, test_size=0.25, random_state=seed, shuffle=not by_time)
        scores, seconds = {}, {}
        for name, method in methods.items():
            start = time.perf_counter()
            found = method(train, test)
            seconds[f"seconds: {name}"] = time.perf_counter() - start
            right = np.mean(found.idxmax(axis=1).to_numpy() == test.label)
            scores[f"score: {name}"] = 100 * (
                roc_auc_score(test.label, found[1]) if frame.label.max() == 1 else right
            )
        results.append(scores | seconds)
    return dict(pd.DataFrame(results).mean())


def measure(path: Path, methods: Mapping[str, Method], splits: int) -> dict[str, float]:
    """Each method's mean error in percent, and mean log-loss."""
    frame, results = read(path), []
    for seed in range(splits):
        train, test = train_test_split(frame, test_size=0.25, random_state=seed)
        errors, losses = {}, {}
        for name, method in methods.items():
            found = method(train, test).reindex(columns=range(frame.label.max() + 1), fill_value=0).to_numpy()
            errors[f"error: {name}"] = 100 * np.mean(found.argmax(axis=1) != test.label)
            if method is not svm:
                own = found[np.arange(len(test)), test.label]
                losses[f"log-loss: {name}"] = -np.log(np.maximum(own, 1e-15)).mean()
        results.append(errors | losses)
    return dict(pd.DataFrame(results).mean())


def show(name: str, figures: Mapping[str, float]) -> None:
    cells = (f"{x:.3f}" if key.startswith("log-loss") else f"{x:.2f}" for key, x in figures.items())
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def targets(kind: str, table: pd.DataFrame) -> dict[str, bool]:
    if kind == "raw":
        lead = table["score: auto"] - table["score: peer"]
        return {
            "ahead of the peers on the mean": lead.mean() > 0,
            "no set over 2 points behind": lead.min() >= -2,
        } | {
            f"{name} in at most half its peer's time": row["seconds: auto"] <= row["seconds: peer"] / 2
            for name, row in table.drop("surnames", errors="ignore").iterrows()
        }
    error, loss = (
        table.mean().filter(like=word).rename(lambda key: key.split()[-1]) for word in ("error", "loss")
    )
    if kind == "text":
        return {"error below LinearSVC's": error.auto < error.LinearSVC}
    return {
        "error at most half of plain naive Bayes's": error.auto <= error.plain / 2,
        "error below logistic regression's": error.auto < error.logistic,
        "error below boosting's": error.auto < error.boosting,
        "log-loss at most a quarter of plain naive Bayes's": loss.auto <= loss.plain / 4,
        "log-loss at most 1.1 times boosting's": loss.auto <= 1.1 * loss.boosting,
        "no set over 1 point worse than plain": (table["error: auto"] - table["error: plain"]).max() <= 1,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", type=lambda names: names.split(","), help="only these sets")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--methods", type=lambda names: names.split(","), help="only these, and no targets")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for kind in (*METHODS, "raw"):
        results: dict[str, dict[str, float]] = {}
        for path in sorted((options.data / kind).glob("*.csv.gz")):
            name = path.name.removesuffix(".csv.gz")
            if (options.sets is None or name in options.sets) and (kind != "raw" or name in RAW_PEERS):
                methods = METHODS.get(kind) or {"auto": OURS["auto"], "peer": RAW_PEERS[name]}
                methods = {
                    key: method for key, method in methods.items() if key in (options.methods or methods)
                }
                results[name] = figures = (measure_raw if kind == "raw" else measure)(
                    path, methods, options.splits
                )
                if len(results) == 1:
                    print(f"\n| set | {' | '.join(figures)} |\n|---|{'--:|' * len(figures)}")
                show(name, figures)
        if results:
            table = pd.DataFrame(results).T
            show("**mean**", dict(table.mean()))
            print()
            for target, met in ({} if options.methods else targets(kind, table)).items():
                print(f"- {'met' if met else 'MISSED'}: {target}")


if __name__ == "__main__":
    main()
