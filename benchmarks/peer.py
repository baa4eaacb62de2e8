"""Other classifiers, each by its fastest route from a DuckDB query to a table of predictions."""

import os

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB


def likeliest(labels, probabilities):
    """Each row's likeliest class and its probability, which is what sqlnb gives."""
    best = probabilities.argmax(axis=1)
    prediction = pa.DictionaryArray.from_arrays(best.astype(np.int32), labels)
    return prediction, np.take_along_axis(probabilities, best[:, None], 1).ravel()


def write(connection, labels, probabilities):
    store(connection, *likeliest(labels, probabilities))


def store(connection, prediction, probability):
    connection.register("scored_rows", pa.table({"prediction": prediction, "probability": probability}))
    connection.execute("CREATE OR REPLACE TABLE theirs AS FROM scored_rows")
    connection.unregister("scored_rows")


class Peer:
    """scikit-learn's naive Bayes: Arrow out, dictionary encoding, no pandas.

    There is one estimator for each kind of column. Their log likelihoods add up, less the repeated prior.
    """

    name = "scikit-learn"

    def __init__(self, connection, source, text=None):
        self.connection, self.source = connection, source
        #: Keywords for CountVectorizer, if the column `text` is a document.
        self.text = text

    def read(self, *, training):
        wanted = "*" if training else "* EXCLUDE (label)"
        return self.connection.sql(f"SELECT {wanted} FROM {self.source}").to_arrow_table()

    def fetch(self, *, training):
        """The arrays that each estimator takes, and the labels."""
        table = self.read(training=training)
        if training:
            self.values, self.counter = {}, CountVectorizer(**self.text or {})
        names = [name for name in table.column_names if name != "label"]
        documents = ["text"] if self.text is not None else []
        numbers = [name for name in names if pa.types.is_floating(table[name].type)]
        categories = [name for name in names if name not in numbers + documents]
        arrays = {}
        if categories:
            arrays[CategoricalNB] = self._matrix([self._codes(table, name, training) for name in categories])
        if numbers:
            arrays[GaussianNB] = self._matrix([table[name].to_numpy() for name in numbers])
        if documents:
            count = self.counter.fit_transform if training else self.counter.transform
            arrays[MultinomialNB] = count(table["text"].fill_null("").to_pylist())
        return arrays, self._codes(table, "label", True) if training else None

    def _codes(self, table, name, training):
        column = table[name]
        if pa.types.is_integer(column.type):  # codes already
            return column.to_numpy()
        if pa.types.is_dictionary(column.type):  # an enum
            return column.combine_chunks().indices.to_numpy()
        if not training:
            return pc.index_in(column, self.values[name]).fill_null(0).to_numpy()
        encoded = pc.dictionary_encode(column).combine_chunks()
        self.values[name] = encoded.dictionary
        return encoded.indices.to_numpy()

    @staticmethod
    def _matrix(columns):
        return np.stack(columns).T

    def fit(self, arrays, labels):
        self.estimators = {kind: kind().fit(X, labels) for kind, X in arrays.items()}

    def predict(self, arrays):
        """Each class's probability."""
        if len(arrays) == 1:
            [(kind, X)] = arrays.items()
            return self.estimators[kind].predict_proba(X)
        joint = sum(self.estimators[kind].predict_joint_log_proba(X) for kind, X in arrays.items())
        return softmax(joint - (len(arrays) - 1) * self.estimators[CategoricalNB].class_log_prior_, axis=1)

    def train(self):
        self.fit(*self.fetch(training=True))

    def score(self):
        write(self.connection, self.values["label"], self.predict(self.fetch(training=False)[0]))


class Boosting:
    """LightGBM with its default settings, on the table `t`."""

    name = "LightGBM"

    def __init__(self, connection):
        from lightgbm import LGBMClassifier

        self.connection, self.model = connection, LGBMClassifier(verbose=-1)

    def fetch(self):
        return self.connection.table("t").to_arrow_table().to_pandas(strings_to_categorical=True)

    def train(self):
        X = self.fetch()
        self.model.fit(X, X.pop("label"))

    def score(self):
        probabilities = self.model.predict_proba(self.fetch().drop(columns="label"))
        write(self.connection, pa.array(self.model.classes_), probabilities)


class FastText:
    """fastText with its default settings, on the column `text` of the table `t`. It trains from a file."""

    name = "fastText"
    LINE = "lower(translate(text, chr(10) || chr(13), '  '))"

    def __init__(self, connection, folder):
        from fasttext import train_supervised

        self.connection, self.path, self.fit = connection, folder / "lines.txt", train_supervised

    def train(self):
        lines = f"SELECT '__label__' || label || ' ' || {self.LINE} FROM t"
        self.connection.execute(f"COPY ({lines}) TO '{self.path}' (FORMAT csv, HEADER false, QUOTE '')")
        self.model = self.fit(str(self.path), thread=os.cpu_count(), verbose=0)

    def score(self):
        lines = self.connection.sql(f"SELECT {self.LINE} FROM t").to_arrow_table()[0].to_pylist()
        labels, probabilities = self.model.predict(lines)
        store(self.connection, [label for [label] in labels], np.concatenate(probabilities))
