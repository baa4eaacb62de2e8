"""sqlnb as a scikit-learn classifier. The model lives in an in-memory DuckDB database."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from sqlnb.api import train
from sqlnb.core.errors import LeakWarning, SqlnbError, listing, needs
from sqlnb.core.options import COLUMN_OPTIONS, Hyperparameters
from sqlnb.inputs import frames
from sqlnb.jobs.predict.one import IMPOSSIBLE
from sqlnb.model import Model

try:
    import pandas as pd
    import pyarrow as pa
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )

    from sqlnb.jobs.matrix import MatrixModel
except ImportError as error:
    package = "scikit-learn" if error.name == "sklearn" else str(error.name)
    raise needs(package, "sklearn", "sqlnb.sklearn") from error

#: Columns by name or by position, or as a mask.
Columns = str | Sequence[str | int | bool]

_LABEL, _WEIGHT = "sqlnb_label", "sqlnb_weight"
#: Up to this many rows are scored in Python sooner than a statement is planned.
_FEW_ROWS = 200
#: The parameters that apply to a matrix of counts.
_MATRIX_OPTIONS = ("alpha", "priors", "text_model", "counts")


class Refusal(SqlnbError, ValueError):
    """A SqlnbError, as the kind of error that scikit-learn expects of bad input."""


class _Scored(NamedTuple):
    """For each row: the predicted class's position, and by class the probabilities and the log joint ones."""

    winners: Any
    probabilities: Any
    scores: Any


class NaiveBayesClassifier(Hyperparameters[Columns], ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes on numbers, categories and text together, with missing values left as they are.

    The parameters are the keywords of `sqlnb.train`. An array's columns are called x0, x1 and so on.
    A sparse matrix holds counts, and `text_model` chooses its model.
    After `fit`, `model_` is the `sqlnb.Model`. Its labels are positions in `classes_`.
    """

    #: The model of a table, or of a matrix of counts. Batches wait in a list until they hold two classes.
    _fitted: Model | MatrixModel | list[Any]
    classes_: Any
    class_count_: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    @property
    def model_(self) -> Model:
        check_is_fitted(self)
        if np.count_nonzero(self.class_count_) < 2:
            raise AttributeError("There is no model_ until rows of two classes have been seen.")
        return self._fitted if isinstance(self._fitted, Model) else Model(self._fitted.handle)  # type: ignore[union-attr]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.__dict__.pop("_fitted", None)
        self.partial_fit(X, y, sample_weight=sample_weight)
        if np.count_nonzero(self.class_count_) < 2:
            del self._fitted
            raise Refusal("The rows have only one class.", "A classifier needs rows of at least two classes.")
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add rows to the counts. `classes` lists every label, if the first batch may lack some."""
        first = not hasattr(self, "_fitted")
        y = _labels(y)
        X = self._validated(X, reset=first)
        check_consistent_length(range(X.shape[0]), y)
        weights = _weights(sample_weight, y)
        known = np.unique(y if classes is None else classes) if first else self.classes_
        if classes is not None and not np.array_equal(np.unique(classes), known):
            raise Refusal(f"classes={classes!r} is not the same as on the first call.", "Leave it out.")
        if strangers := set(np.unique(y).tolist()) - set(known.tolist()):
            raise Refusal(
                f"The labels {listing(sorted(strangers))} are not among the classes.",
                "List every label as classes= in the first call to partial_fit.",
            )
        codes = np.searchsorted(known, y)
        class_count = np.bincount(codes, weights, len(known)) + (0 if first else self.class_count_)
        if not class_count.any():
            raise Refusal("Every sample weight is zero.", "Give some rows a weight above 0.")
        options = self._options(known, class_count)
        with _refusing():
            fitted = self._start(X, len(known), options) if first else self._fitted
            if isinstance(fitted, MatrixModel):
                fitted = fitted.adding(_matrix(X), codes, weights, options["priors"])
            elif isinstance(fitted, Model):
                fitted.update(data=self._table(X, codes, weights), priors=options["priors"], again=True)
            else:
                fitted = [*fitted, self._table(X, codes, weights)]
                if np.count_nonzero(class_count) > 1:
                    # A search or a pipeline fits many times, on columns that its author has chosen already.
                    with warnings.catch_warnings(action="ignore", category=LeakWarning):
                        fitted = train(data=_stacked(fitted), target=_LABEL, weight=_WEIGHT, **options)
        self._fitted, self.classes_, self.class_count_ = fitted, known, class_count
        return self

    def predict(self, X: Any) -> Any:
        winners = self._score(X).winners
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> Any:
        return self._score(X, proba=True).probabilities

    def predict_joint_log_proba(self, X: Any) -> Any:
        """ln P(row, class), by class."""
        return self._score(X, scores=True).scores

    def predict_log_proba(self, X: Any) -> Any:
        """Finite even where a probability is too small for a float."""
        _, probabilities, scores = self._score(X, proba=True, scores=True)
        # At alpha 0 every class may be impossible. Those with the fewest factors of 0 then share the probability.
        possible = np.isfinite(scores).any(axis=1, keepdims=True)
        with np.errstate(divide="ignore"):
            scores = np.where(possible, scores, np.log(probabilities))
        return scores - logsumexp(scores, axis=1, keepdims=True)

    def _score(self, X: Any, *, proba: bool = False, scores: bool = False) -> _Scored:
        check_is_fitted(self)
        X, fitted = self._validated(X, reset=False), self._fitted
        # A class that has no rows, or only rows of weight 0, is not in the model.
        seen, shape = np.flatnonzero(self.class_count_), (X.shape[0], len(self.classes_))
        with _refusing():
            if isinstance(fitted, list) or len(seen) < 2:
                found = _Scored(np.full(shape[0], seen[0]), 1.0, 0.0)
            elif isinstance(fitted, MatrixModel):
                sums, zeros = fitted.sums(_matrix(X))
                found = _decide(sums[:, seen], zeros[:, seen], seen)
            else:
                found = self._by_row(fitted, X) or self._in_bulk(fitted, X, proba, scores)
        whole = _Scored(found.winners, np.zeros(shape), np.full(shape, -np.inf))
        if proba:
            whole.probabilities[:, seen] = found.probabilities
        if scores:
            whole.scores[:, seen] = np.where(np.less_equal(found.scores, IMPOSSIBLE), -np.inf, found.scores)
        return whole

    def _by_row(self, model: Model, X: Any) -> _Scored | None:
        if 0 < X.shape[0] <= _FEW_ROWS:
            # One row is refused for a word among numbers, which a table takes as missing.
            with suppress(SqlnbError):
                needed, names = model.columns, self._names
                rows = ({k: x for k, x in zip(names, row, strict=True) if k in needed} for row in _rows(X))
                found = list(map(model.predict_one, rows))
                return _Scored(
                    [each.prediction for each in found],
                    [list(each.probabilities.values()) for each in found],
                    [list(each.scores.values()) for each in found],
                )
        return None

    def _in_bulk(self, model: Model, X: Any, proba: bool, scores: bool) -> _Scored:
        table = model.predict(data=self._table(X), keep=[], proba=proba, scores=scores).to_arrow()
        by_class = (
            np.column_stack([table[f"{prefix}_{code}"].to_numpy() for code in model.classes])
            if wanted
            else None
            for prefix, wanted in (("p", proba), ("score", scores))
        )
        return _Scored(table["prediction"].to_numpy(), *by_class)

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """A data frame keeps each column's type. Anything else becomes an array or a sparse matrix."""
        if isinstance(X, pd.DataFrame) or (hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns")):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X if isinstance(X, pd.DataFrame) else pa.table(X)
        # NumPy would turn a list's numbers into strings if it also held one string.
        dtype = object if isinstance(X, list) else None
        X = validate_data(self, X, reset=reset, dtype=dtype, accept_sparse="csr", ensure_all_finite=False)
        return (
            X.toarray() if sparse.issparse(X) and not (reset or isinstance(self._fitted, MatrixModel)) else X
        )

    @property
    def _names(self) -> Sequence[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return [f"x{i}" for i in range(self.n_features_in_)]

    def _table(self, X: Any, codes: Any = None, weights: Any = None) -> Any:
        added = {} if codes is None else {_LABEL: codes, _WEIGHT: weights}
        if isinstance(X, pa.Table):
            return pa.table([*X.columns, *added.values()], names=[*self._names, *added])
        return pd.DataFrame(X).set_axis(self._names, axis=1).assign(**added)

    def _start(self, X: Any, classes: int, options: Mapping[str, Any]) -> MatrixModel | list[Any]:
        """A model of no rows: that of a matrix, if X is sparse or all its columns are counts."""
        others = [
            name
            for name, value in options.items()
            if name not in _MATRIX_OPTIONS and value != getattr(Hyperparameters, name)
        ]
        counts = options["counts"]
        all_counts = sparse.issparse(X) if counts is None else set(counts) == set(self._names)
        if all_counts and not others:
            return MatrixModel.empty(_LABEL, classes, X.shape[1], options["alpha"], options["text_model"])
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
        for key in COLUMN_OPTIONS:
            if options[key] is not None and not isinstance(options[key], str):
                options[key] = _column_names(key, list(options[key]), self._names)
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


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except SqlnbError as error:
        raise Refusal(error.cause, error.remedy) from error


def _labels(y: Any) -> Any:
    if y is None:
        raise Refusal("Fitting requires y to be passed, but the target y is None.", "Give each row a label.")
    y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    check_classification_targets(y)
    return y


def _weights(sample_weight: Any, y: Any) -> Any:
    if sample_weight is None:
        return np.ones(len(y))
    weights = column_or_1d(check_array(sample_weight, ensure_2d=False, dtype=float))
    check_consistent_length(y, weights)
    if (weights < 0).any():
        raise Refusal("A sample weight is negative.", "Give each row a weight of 0 or more.")
    return weights


def _column_names(option: str, given: Sequence[Any], names: Sequence[str]) -> list[str]:
    if given and all(isinstance(x, bool | np.bool_) for x in given):
        if len(given) != len(names):
            raise Refusal(
                f"The mask in {option}= has {len(given)} values for {len(names)} columns.",
                "Give each column one.",
            )
        return [name for name, wanted in zip(names, given, strict=True) if wanted]
    for x in given:
        if not (isinstance(x, str) or (isinstance(x, Integral) and -len(names) <= int(x) < len(names))):
            raise Refusal(
                f"{option}= has {x!r}, which is none of the {len(names)} columns.",
                "Give names, positions from 0, or a mask.",
            )
    return [x if isinstance(x, str) else names[x] for x in given]


def _matrix(X: Any) -> Any:
    return X if sparse.issparse(X) else check_array(X, dtype=float, ensure_all_finite=False)


def _stacked(tables: Sequence[Any]) -> Any:
    if len(tables) == 1:
        return tables[0]
    return pd.concat([each if frames.is_pandas(each) else each.to_pandas() for each in tables])


def _rows(X: Any) -> Any:
    """Each row's values, with the types that their columns have."""
    if isinstance(X, np.ndarray):
        return X
    if isinstance(X, pa.Table):
        columns = (x.to_numpy() if x.type == pa.float32() else x.to_pylist() for x in X.columns)
        return zip(*columns, strict=True)
    rows = X.to_numpy(dtype=object, copy=True)
    for i, dtype in enumerate(X.dtypes):
        if dtype.kind == "f" and dtype.itemsize < 8:
            rows[:, i] = list(X.iloc[:, i].to_numpy("float32", na_value=np.nan))
    return rows


def _decide(sums: Any, zeros: Any, labels: Any) -> _Scored:
    """For many rows at once, what `predict_one` does with a row's sums."""
    competing = np.where(zeros <= zeros.min(axis=1, keepdims=True), sums, -np.inf)
    best = competing.max(axis=1, keepdims=True)
    winners = labels[np.argmax(competing >= best - 1e-14 * np.abs(best) - 1e-12, axis=1)]
    return _Scored(winners, softmax(competing, axis=1), np.where(zeros > 0, IMPOSSIBLE, sums))
