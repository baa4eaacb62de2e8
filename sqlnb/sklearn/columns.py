"""Reads the `X` of a call, and names its columns."""

from collections.abc import Sequence
from itertools import count
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn.utils.validation import check_array

from sqlnb.inputs import frames
from sqlnb.sklearn.errors import Refusal


def distinct_names(names: Sequence[str]) -> list[str]:
    """DuckDB ignores the case of ASCII letters, so ["a", "A"] gives ["a", "A_1"]."""
    given = {name.encode().lower() for name in names}
    if len(given) == len(names):
        return list(names)
    found: dict[bytes, str] = {}
    for name in names:
        others = (f"{name}_{n}" for n in count(1))
        if name.encode().lower() in found:
            name = next(x for x in others if x.encode().lower() not in given | found.keys())
        found[name.encode().lower()] = name
    return list(found.values())


def column_names(option: str, given: Sequence[Any], names: Sequence[str]) -> list[str]:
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


def as_matrix(X: Any) -> Any:
    return X if sparse.issparse(X) else check_array(X, dtype=float, ensure_all_finite=False)


def stacked(tables: Sequence[Any]) -> Any:
    if len(tables) == 1:
        return tables[0]
    return pd.concat([each if frames.is_pandas(each) else each.to_pandas() for each in tables])


def row_values(X: Any) -> Any:
    """Each row's values, with the types that their columns have."""
    if isinstance(X, np.ndarray) and X.dtype.kind == "m":
        X = pd.DataFrame(X)
    if isinstance(X, np.ndarray):
        # Python's own values are read faster, but it has no 32-bit floats and no nanoseconds.
        return X.tolist() if X.dtype == float or X.dtype.kind in "biuU" else X
    if isinstance(X, pa.Table):
        columns = (x.to_numpy() if x.type == pa.float32() else x.to_pylist() for x in X.columns)
        return zip(*columns, strict=True)
    rows = X.to_numpy(dtype=object, copy=True)
    for i, dtype in enumerate(X.dtypes):
        if dtype.kind == "f" and getattr(dtype, "subtype", dtype).itemsize < 8:
            rows[:, i] = list(X.iloc[:, i].to_numpy("float32", na_value=np.nan))
    return rows
