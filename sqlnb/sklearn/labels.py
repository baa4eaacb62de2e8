"""Reads the `y` and `sample_weight` of a call."""

from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from sqlnb.core.errors import listing
from sqlnb.sklearn.errors import Refusal


def checked_labels(y: Any) -> Any:
    if y is None:
        raise Refusal("Fitting requires y to be passed, but the target y is None.", "Give each row a label.")
    if isinstance(y, list) and len({len(row) for row in y if isinstance(row, list | tuple | set)}) > 1:
        raise Refusal(
            "y holds lists of labels.", "Make an indicator matrix of them with MultiLabelBinarizer."
        )
    if is_multilabel(y):
        indicator = sparse.csr_array(
            check_array(y, accept_sparse="csr", input_name="y"), dtype=float, copy=True
        )
        indicator.eliminate_zeros()
        if (indicator.data != 1).any():
            raise Refusal("y has numbers other than 0 and 1.", "Give 1 where a row has a label, and else 0.")
        return indicator
    y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    check_classification_targets(y)
    return y


def as_indicator(y: Any, classes: Any, known: Any) -> tuple[Any, Any]:
    """The classes, and a sparse matrix of the rows by those. `known` are those of the first batch, after it."""
    labels, codes = (np.arange(y.shape[1]), None) if y.ndim == 2 else np.unique(y, return_inverse=True)
    known = np.unique(labels if classes is None else classes) if known is None else known
    if classes is not None and not np.array_equal(np.unique(classes), known):
        raise Refusal(f"classes={classes!r} is not the same as on the first call.", "Leave it out.")
    if codes is None:
        if not np.array_equal(labels, known):
            raise Refusal(
                "The indicator matrix does not have one column for each class.", "Number them from 0."
            )
        return known, y
    if strangers := set(labels.tolist()) - set(known.tolist()):
        raise Refusal(
            f"The labels {listing(sorted(strangers))} are not among the classes.",
            "List every label as classes= in the first call to partial_fit.",
        )
    cells = np.ones(len(y)), np.searchsorted(known, labels)[codes], np.arange(len(y) + 1)
    return known, sparse.csr_array(cells, shape=(len(y), len(known)))


def as_lists(indicator: Any) -> Any:
    return pa.ListArray.from_arrays(indicator.indptr.astype(np.int32), indicator.indices)


def outcomes(class_count: Any, empty_count: float | None) -> int:
    """A model needs two. Having none of the labels is one."""
    return int(np.count_nonzero(class_count)) + bool(empty_count)


def checked_weights(sample_weight: Any, y: Any) -> Any:
    if sample_weight is None:
        return np.ones(y.shape[0])
    if isinstance(sample_weight, Real):
        sample_weight = np.full(y.shape[0], sample_weight)
    weights = column_or_1d(check_array(sample_weight, ensure_2d=False, dtype=float))
    check_consistent_length(y, weights)
    if (weights < 0).any():
        raise Refusal("A sample weight is negative.", "Give each row a weight of 0 or more.")
    return weights
