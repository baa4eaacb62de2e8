"""scikit-learn's fastest route from a DuckDB query: Arrow out, dictionary encoding, no pandas."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB


class Peer:
    """One estimator for each kind of column. Their log likelihoods add up, less the repeated prior."""

    def __init__(self, connection, source, text=None):
        self.connection, self.source = connection, source
        #: Keywords for CountVectorizer, if the column `text` is a document.
        self.text = text

    def fetch(self, *, training):
        """The arrays that each estimator takes, and the labels."""
        wanted = "*" if training else "* EXCLUDE (label)"
        table = self.connection.sql(f"SELECT {wanted} FROM {self.source}").to_arrow_table()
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
        """The job that sqlnb does: from the table to a table of predictions and probabilities."""
        p = self.predict(self.fetch(training=False)[0])
        best = p.argmax(axis=1)
        labels = pa.DictionaryArray.from_arrays(best.astype(np.int32), self.values["label"])
        scored = pa.table(
            {"prediction": labels, "probability": np.take_along_axis(p, best[:, None], 1).ravel()}
        )
        self.connection.register("scored_rows", scored)
        self.connection.execute("CREATE OR REPLACE TABLE theirs AS FROM scored_rows")
        self.connection.unregister("scored_rows")
