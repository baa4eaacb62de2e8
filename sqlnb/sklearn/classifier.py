"""The estimator. Its model lives in an in-memory DuckDB database."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from scipy.special import expit, log_expit, logsumexp, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from sqlnb.api import train
from sqlnb.core.errors import LeakWarning, SqlnbError
from sqlnb.core.options import COLUMN_OPTIONS, Hyperparameters, split_names
from sqlnb.inputs import frames
from sqlnb.jobs.matrix import MatrixModel
from sqlnb.method.target import IMPOSSIBLE, Multilabel
from sqlnb.model import Model
from sqlnb.sklearn.columns import as_matrix, column_names, distinct_names, row_values, stacked
from sqlnb.sklearn.errors import Refusal, refusing
from sqlnb.sklearn.labels import as_indicator, as_lists, checked_labels, checked_weights, outcomes

#: Columns by name or by position, or as a mask.
Columns = str | Sequence[str | int | bool]
#: What a call wants of each row, as `Prediction` names it.
_Field = Literal["prediction", "probabilities", "scores"]

_LABEL, _WEIGHT = "sqlnb_label", "sqlnb_weight"
#: Up to this many rows are scored in Python sooner than a statement is planned.
_FEW_ROWS = 200
#: The parameters that apply to a matrix of counts.
_MATRIX_OPTIONS = ("alpha", "priors", "text_model", "counts")


class NaiveBayesClassifier(Hyperparameters[Columns], ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes on numbers, categories and text together, with missing values left as they are.

    The parameters are the keywords of `sqlnb.train`. An array's columns are called x0, x1 and so on.
    A sparse matrix holds counts, and `text_model` chooses its model. `y` may be an indicator matrix of several labels.
    After `fit`, `model_` is the `sqlnb.Model`. Its labels are positions in `classes_`.
    """

    #: The model of a table, or of a matrix of counts. Batches wait in a list until they hold two classes.
    _fitted: Model | MatrixModel | list[Any]
    classes_: Any
    class_count_: Any
    #: After an indicator matrix, the weight of the rows that had none of the labels. Otherwise None.
    _empty_count: float | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    @property
    def _has_model(self) -> bool:
        return outcomes(self.class_count_, self._empty_count) > 1

    @property
    def model_(self) -> Model:
        check_is_fitted(self)
        if not self._has_model:
            raise AttributeError("There is no model_ until rows of two classes have been seen.")
        return self._fitted if isinstance(self._fitted, Model) else Model(self._fitted.handle)  # type: ignore[union-attr]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.__dict__.pop("_fitted", None)
        self.partial_fit(X, y, sample_weight=sample_weight)
        if not self._has_model:
            del self._fitted
            raise Refusal("The rows have only one class.", "A classifier needs rows of at least two classes.")
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add rows to the counts. `classes` lists every label, if the first batch may lack some."""
        first = not hasattr(self, "_fitted")
        y = checked_labels(y)
        X = self._validated(X, reset=first)
        check_consistent_length(range(X.shape[0]), y)
        weights, multi_label = checked_weights(sample_weight, y), y.ndim == 2
        if not first and multi_label != (self._empty_count is not None):
            raise Refusal(
                "Only one of this batch and the first has an indicator matrix as y.", "Give both one form."
            )
        known, indicator = as_indicator(y, classes, None if first else self.classes_)
        class_count = weights @ indicator + (0 if first else self.class_count_)
        empty_count = None
        if multi_label:
            empty_count = weights @ (indicator.sum(axis=1) == 0) + (0 if first else self._empty_count)
        if not outcomes(class_count, empty_count):
            raise Refusal("Every sample weight is zero.", "Give some rows a weight above 0.")
        options = self._options(known, class_count)
        with refusing():
            fitted = self._start(X, len(known), options, multi_label) if first else self._fitted
            codes = as_lists(indicator) if multi_label else indicator.indices
            if isinstance(fitted, MatrixModel):
                fitted = fitted.adding(as_matrix(X), indicator, weights, options["priors"])
            elif isinstance(fitted, Model):
                fitted.update(data=self._table(X, codes, weights), priors=options["priors"], again=True)
            else:
                fitted = [*fitted, self._table(X, codes, weights)]
                if outcomes(class_count, empty_count) > 1:
                    # A search or a pipeline fits many times, on columns that its author has chosen already.
                    with warnings.catch_warnings(action="ignore", category=LeakWarning):
                        fitted = train(data=stacked(fitted), target=_LABEL, weight=_WEIGHT, **options)
        self._fitted, self.classes_, self.class_count_ = fitted, known, class_count
        self._empty_count = empty_count
        return self

    def predict(self, X: Any) -> Any:
        if self._is_multi_label():
            return self._given_labels(self._score(X, "scores"))
        winners = self._score(X, "prediction")
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> Any:
        return expit(self._score(X, "scores")) if self._is_multi_label() else self._score(X, "probabilities")

    def predict_joint_log_proba(self, X: Any) -> Any:
        """ln P(row, class), by class. With several labels a row, each label's log odds."""
        scores = self._score(X, "scores")
        return np.where(np.abs(scores) >= -IMPOSSIBLE, np.copysign(np.inf, scores), scores)

    def predict_log_proba(self, X: Any) -> Any:
        """Finite even where a probability is too small for a float."""
        scores = self.predict_joint_log_proba(X)
        if self._is_multi_label():
            return log_expit(scores)
        # At alpha 0 every class may be impossible. Those with the fewest factors of 0 then share the probability.
        if (impossible := np.isinf(scores).all(axis=1)).any():
            with np.errstate(divide="ignore"):
                scores[impossible] = np.log(self.predict_proba(X)[impossible])
        return scores - logsumexp(scores, axis=1, keepdims=True)

    def _is_multi_label(self) -> bool:
        return self._empty_count is not None

    def _given_labels(self, scores: Any) -> Any:
        """For many rows at once, the labels that `predict_one` gives, as an indicator matrix."""
        learned = self._fitted._handle.revision.spec.multi_label if isinstance(self._fitted, Model) else None
        given = scores >= (learned or Multilabel("list")).least_score()
        if not self._empty_count:
            likeliest = _decide(scores, None, np.arange(given.shape[1]), "prediction")
            given[np.arange(len(given)), likeliest] = True
        return given.astype(int)

    def _score(self, X: Any, field: _Field) -> Any:
        """For each row, the predicted class's position, or a number for each class."""
        if not hasattr(self, "_fitted"):
            check_is_fitted(self)  # This raises, but takes as long as a row when it does not.
        X, fitted = self._validated(X, reset=False), self._fitted
        # A class that has no rows, or only rows of weight 0, is not in the model.
        (seen,), rows = self.class_count_.nonzero(), X.shape[0]
        multi_label = self._is_multi_label()
        with refusing():
            if isinstance(fitted, list) or not self._has_model:
                found = _decide(np.full((rows, len(seen)), -IMPOSSIBLE * multi_label), None, seen, field)
            elif isinstance(fitted, MatrixModel) and multi_label:
                sums, zeros = fitted.sums(as_matrix(X))
                found = sums if zeros is None else np.where(zeros, np.sign(zeros) * IMPOSSIBLE, sums)
            elif isinstance(fitted, MatrixModel):
                found = _decide(*fitted.sums(as_matrix(X)), seen, field)
            else:
                found = self._by_row(fitted, X, field) or self._in_bulk(fitted, X, field)
        if field == "prediction" or len(seen) == len(self.classes_):
            return np.asarray(found)
        whole = np.full((rows, len(self.classes_)), IMPOSSIBLE if field == "scores" else 0.0)
        whole[:, seen] = found
        return whole

    def _by_row(self, model: Model, X: Any, field: _Field) -> list[Any] | None:
        if X.shape[0] <= _FEW_ROWS:
            # One row is refused for a word among numbers, which a table takes as missing.
            with suppress(SqlnbError):
                needed, names = model.columns, self._names
                rows = (
                    {k: x for k, x in zip(names, row, strict=True) if k in needed} for row in row_values(X)
                )
                found = [getattr(model.predict_one(row), field) for row in rows]
                return found if field == "prediction" else [list(each.values()) for each in found]
        return None

    def _in_bulk(self, model: Model, X: Any, field: _Field) -> Any:
        proba, scores = field == "probabilities", field == "scores"
        table = model.predict(data=self._table(X), keep=[], proba=proba, scores=scores).to_arrow()
        if field == "prediction":
            return table[field].to_numpy()
        return np.column_stack([table[f"{'p' if proba else 'score'}_{k}"].to_numpy() for k in model.classes])

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """A data frame keeps each column's type. Anything else becomes an array or a sparse matrix."""
        arrow = hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns")
        numbers = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "biuf"
        if isinstance(X, pd.DataFrame) or arrow or numbers:
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X if isinstance(X, pd.DataFrame | np.ndarray) else pa.table(frames.readable(X))
        # NumPy would turn a list's numbers into strings if it also held one string.
        dtype = object if isinstance(X, list) else None
        X = validate_data(self, X, reset=reset, dtype=dtype, accept_sparse="csr", ensure_all_finite=False)
        wanted_dense = not (reset or isinstance(self._fitted, MatrixModel))
        return X.toarray() if wanted_dense and sparse.issparse(X) else X

    @property
    def _given_names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", (f"x{i}" for i in range(self.n_features_in_))))

    @property
    def _names(self) -> list[str]:
        """What the model calls the columns."""
        return distinct_names(self._given_names)

    def _table(self, X: Any, codes: Any = None, weights: Any = None) -> Any:
        added = {} if codes is None else {_LABEL: codes, _WEIGHT: weights}
        if isinstance(X, pa.Table):
            return pa.table([*X.columns, *added.values()], names=[*self._names, *added])
        if isinstance(codes, pa.Array):
            added[_LABEL] = pd.arrays.ArrowExtensionArray(codes)
        return pd.DataFrame(X).set_axis(self._names, axis=1).assign(**added)

    def _start(
        self, X: Any, classes: int, options: Mapping[str, Any], multi_label: bool
    ) -> MatrixModel | list[Any]:
        """A model of no rows: that of a matrix, if X is sparse or all its columns are counts."""
        others = [
            name
            for name, value in options.items()
            if name not in _MATRIX_OPTIONS and value != getattr(Hyperparameters, name)
        ]
        counts = options["counts"]
        all_counts = sparse.issparse(X) if counts is None else set(counts) == set(self._names)
        if all_counts and not others:
            return MatrixModel.empty(
                _LABEL, classes, X.shape[1], options["alpha"], options["text_model"], multi_label=multi_label
            )
        if sparse.issparse(X):
            raise Refusal(
                f"Every column of a sparse matrix holds counts, so {(others or ['counts'])[0]}= cannot apply.",
                "Leave that out, or pass X.toarray().",
            )
        return []

    def _options(self, classes: Any, class_count: Any) -> dict[str, Any]:
        """The parameters as `train` takes them."""
        # A search over a NumPy grid sets NumPy's own numbers.
        options = {key: x.item() if isinstance(x, np.generic) else x for key, x in self.get_params().items()}
        renamed = dict(zip(self._given_names, self._names, strict=True))
        for key in COLUMN_OPTIONS:
            if (given := options[key]) is not None:
                listed = split_names(given, renamed) if isinstance(given, str) else list(given)
                options[key] = [renamed.get(x, x) for x in column_names(key, listed, self._given_names)]
        return options | {"priors": self._priors(classes, class_count)}

    def _priors(self, classes: Any, class_count: Any) -> str | dict[int, float]:
        priors: Any = self.priors
        if priors is None:  # as scikit-learn has them
            return "uniform" if self.text_model == "complement" else "empirical"
        if isinstance(priors, str):
            return priors
        if isinstance(priors, Mapping) and set(priors) == set(classes):
            priors = [priors[label] for label in classes]
        if isinstance(priors, Mapping) or np.shape(priors) != classes.shape:
            raise Refusal("The priors do not name exactly the classes.", "Give each class one share.")
        return {code: share for code, share in enumerate(priors) if class_count[code]}


def _decide(sums: Any, zeros: Any, labels: Any, field: _Field) -> Any:
    """For many rows at once, what `predict_one` does with a row's sums."""
    if zeros is not None:
        allowed = 0 if field == "scores" else zeros.min(axis=1, keepdims=True)
        sums = np.where(zeros <= allowed, sums, IMPOSSIBLE)
    if field != "prediction":
        return sums if field == "scores" else softmax(sums, axis=1)
    best = sums.max(axis=1, keepdims=True)
    return labels[np.argmax(sums >= best - 1e-14 * np.abs(best) - 1e-12, axis=1)]
