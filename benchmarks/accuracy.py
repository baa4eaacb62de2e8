"""Accuracy of --auto beside plain naive Bayes and its peers, set by set, on the same splits.

    python benchmarks/accuracy.py DATA [--sets NAME,..] [--splits 3]

DATA holds tabular/*.csv.gz and text/*.csv.gz. Each file has a header and the class in `label`, with an
empty cell for a missing value; a text set has its documents in `text`.
"""

import argparse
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
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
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


OURS = {"auto": ours(auto=True), "plain": ours(auto=False)}
METHODS = {
    "tabular": {**OURS, "logistic": logistic, "boosting": boosting},
    "text": {**OURS, "LinearSVC": svm},
}


def measure(path: Path, methods: Mapping[str, Method], splits: int) -> dict[str, float]:
    """Each method's mean error in percent, and mean log-loss."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    frame["label"] = pd.factorize(frame.label, sort=True)[0]
    results = []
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
    cells = (f"{x:.2f}" if key.startswith("error") else f"{x:.3f}" for key, x in figures.items())
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def targets(kind: str, table: pd.DataFrame) -> dict[str, bool]:
    error, loss = (
        table.mean().filter(like=word).rename(lambda key: key.split()[-1]) for word in ("error", "loss")
    )
    if kind == "text":
        return {"error within 1 point of LinearSVC's": error.auto <= error.LinearSVC + 1}
    return {
        "error at most half of plain naive Bayes's": error.auto <= error.plain / 2,
        "error below logistic regression's": error.auto < error.logistic,
        "error within 1 point of boosting's": error.auto <= error.boosting + 1,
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
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for kind, methods in METHODS.items():
        results: dict[str, dict[str, float]] = {}
        for path in sorted((options.data / kind).glob("*.csv.gz")):
            name = path.name.removesuffix(".csv.gz")
            if options.sets is None or name in options.sets:
                results[name] = figures = measure(path, methods, options.splits)
                if len(results) == 1:
                    print(f"\n| set | {' | '.join(figures)} |\n|---|{'--:|' * len(figures)}")
                show(name, figures)
        if results:
            table = pd.DataFrame(results).T
            show("**mean**", dict(table.mean()))
            print()
            for target, met in targets(kind, table).items():
                print(f"- {'met' if met else 'MISSED'}: {target}")


if __name__ == "__main__":
    main()
