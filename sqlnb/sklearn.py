"""sqlnb as a scikit-learn classifier. The model lives in an in-memory DuckDB database."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from sqlnb.api import import_model, train
from sqlnb.core.errors import SqlnbError, needs
from sqlnb.core.options import COLUMN_OPTIONS, Hyperparameters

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
except ImportError as error:
    raise needs(
        "scikit-learn" if error.name == "sklearn" else str(error.name), "sklearn", "sqlnb.sklearn"
    ) from error

#: Columns by name or by position.
Columns = Sequence[str | int] | None

_LABEL, _WEIGHT = "sqlnb_label", "sqlnb_weight"


class Refusal(SqlnbError, ValueError):
    """A SqlnbError, as the kind of error that scikit-learn expects of bad input."""


class NaiveBayesClassifier(Hyperparameters[Columns], ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes on numbers, categories and text together, with missing values left as they are.

    The parameters are the keywords of `sqlnb.train`. An array's columns are called x0, x1 and so on.
    After `fit`, `model_` is the `sqlnb.Model`. Its labels are positions in `classes_`.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = column_or_1d(validate_data(self, y=y), warn=True)
        table = self._table(X, reset=True)
        check_consistent_length(range(len(table)), y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        options = self._options(table.column_names)
        table = table.append_column(_LABEL, pa.array(codes))
        if sample_weight is not None:
            weights = column_or_1d(check_array(sample_weight, ensure_2d=False, dtype=float))
            check_consistent_length(y, weights)
            if not weights.any():
                raise Refusal("Every sample weight is zero.", "Give some rows a weight above 0.")
            table, options["weight"] = table.append_column(_WEIGHT, pa.array(weights)), _WEIGHT
        try:
            self.model_ = train(data=table, target=_LABEL, **options)
        except SqlnbError as error:
            raise Refusal(error.cause, error.remedy) from error
        return self

    def predict(self, X: Any) -> Any:
        codes = self._scored(X)["prediction"].to_numpy()
        return self.classes_[codes]

    def predict_proba(self, X: Any) -> Any:
        scored = self._scored(X, proba=True)
        # A class whose rows all had weight 0 is not in the model.
        found = np.zeros((len(scored), len(self.classes_)))
        for code in self.model_.classes:
            found[:, code] = scored[f"p_{code}"].to_numpy()
        return found

    def predict_log_proba(self, X: Any) -> Any:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def _scored(self, X: Any, proba: bool = False) -> Any:
        check_is_fitted(self, "model_")
        return self.model_.predict(data=self._table(X, reset=False), keep=[], proba=proba).to_arrow()

    def _table(self, X: Any, *, reset: bool) -> Any:
        """A data frame keeps each column's type. An array of objects is typed column by column."""
        if isinstance(X, pd.DataFrame) or (hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns")):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            # NumPy would turn a list's numbers into strings if it also held one string.
            dtype = object if isinstance(X, list) else None
            X = pd.DataFrame(validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=False))
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        columns = [_column(x) for _, x in X.items()] if isinstance(X, pd.DataFrame) else pa.table(X).columns
        return pa.table(columns, names=list(names))

    def _options(self, names: Sequence[str]) -> dict[str, Any]:
        # A search over a NumPy grid sets NumPy's own numbers.
        options = {key: x.item() if isinstance(x, np.generic) else x for key, x in self.get_params().items()}
        for key in COLUMN_OPTIONS:
            if options[key] is not None and not isinstance(options[key], str):
                options[key] = [name if isinstance(name, str) else names[name] for name in options[key]]
        if not isinstance(self.priors, str):
            if set(self.priors) != set(self.classes_):
                raise Refusal("The priors do not name exactly the classes.", "Give each class one share.")
            options["priors"] = {code: self.priors[label] for code, label in enumerate(self.classes_)}
        return options

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | ({"model_": self.model_.export()} if "model_" in state else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(dict(state))
        if "model_" in state:
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder, "model.json")).write_text(state["model_"], encoding="utf-8")
                self.model_ = import_model(":memory:", file)


def _column(values: Any) -> Any:
    """NaN, None and NA are all missing. Objects of mixed types are taken as strings."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array(values.map(str, na_action="ignore"), pa.string(), from_pandas=True)
