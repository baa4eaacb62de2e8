"""Data frames on their way into an engine, and results on their way back to pandas."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from numbers import Real
from typing import Any

from sqlnb.core.errors import SqlnbError

#: In microseconds.
_DAY = 86_400_000_000


def prepared(data: Any) -> Any:
    """A frame that can be scanned many times, and whose types DuckDB need not guess."""
    if hasattr(type(data), "to_spark"):  # Spark's imitation of pandas
        return data.to_spark()
    if is_spark(data):
        return data
    if hasattr(type(data), "collect_schema") and not hasattr(type(data), "shape"):  # a lazy Polars frame
        data = data.collect()
    elif hasattr(type(data), "read_all"):  # an Arrow stream
        data = data.read_all()
    if not (hasattr(data, "columns") and hasattr(data, "shape")):
        raise SqlnbError(
            f"A {type(data).__name__} is not a data frame.", "Pass one of pandas, Polars, Arrow or Spark."
        )
    _check_case(data)
    if not is_pandas(data):
        return _with_days(readable(data))
    data = data.copy(deep=False)
    for i, name in enumerate(list(data.columns)):
        column = data.iloc[:, i]
        data.isetitem(i, _settled(column))
        if (real := _real_among_strings(column)) is not None:
            data[real_flag(str(name))] = real
    return data


def real_flag(name: str) -> str:
    """The name of a column that is added beside one of both strings and real numbers, to say which are the numbers."""
    return f"sqlnb:real {name}"


def _real_among_strings(column: Any) -> Any:
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.inferred_type.startswith(
        "mixed"
    ):
        column = column.astype(object)
    if column.dtype != object or pd.api.types.infer_dtype(column) not in ("mixed", "mixed-integer"):
        return None
    real = (
        column.map(lambda cell: isinstance(cell, Real | Decimal)).to_numpy(bool) & column.notna().to_numpy()
    )
    return real if real.any() and any(isinstance(cell, str) for cell in column) else None


def _names(data: Any) -> list[Any]:
    return list(data.column_names if hasattr(type(data), "column_names") else data.columns)


def _check_case(data: Any) -> None:
    """DuckDB would rename whichever comes second, so a row or a later frame could give one for the other."""
    seen: dict[bytes, str] = {}
    for name in map(str, _names(data)):
        if (first := seen.setdefault(name.encode().lower(), name)) != name:
            raise SqlnbError(
                f"The data frame has the columns {first!r} and {name!r}, which DuckDB cannot tell apart.",
                "Rename one of them.",
            )


def readable(data: Any) -> Any:
    """A frame of Polars or Arrow, with each type of number that DuckDB or Arrow lacks turned into the nearest one."""
    if hasattr(type(data), "with_columns"):
        odd = [column for column in data if str(column.dtype) in ("Float16", "Int128", "UInt128")]
        return data.with_columns(map(_polars_numbers, odd)) if odd else data
    if not hasattr(type(data), "set_column"):
        return data
    import pyarrow as pa

    for i, column in enumerate(data.columns):
        if pa.types.is_float16(column.type):
            data = data.set_column(i, data.column_names[i], column.cast(pa.float32()))
        elif pa.types.is_decimal256(column.type):
            try:
                narrower = column.cast(pa.decimal128(38, column.type.scale))
            except pa.ArrowInvalid:
                narrower = column.cast(pa.float64())
            data = data.set_column(i, data.column_names[i], narrower)
    return data


def _polars_numbers(column: Any) -> Any:
    """Integers keep every digit, as strings if nothing else holds them."""
    import polars as pl

    if column.dtype.is_float():
        return column.cast(pl.Float32)
    casts = (column.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Decimal(38, 0), pl.String))
    return next(cast for cast in casts if cast.null_count() == column.null_count())


def _with_days(data: Any) -> Any:
    """DuckDB spells a duration of Polars or Arrow 39:00:00, but one of pandas or Python 1 day 15:00:00."""
    schema = getattr(data, "schema", None)
    types = getattr(data, "dtypes", None) or getattr(schema, "types", ())
    if not (durations := [i for i, kind in enumerate(types) if str(kind).lower().startswith("duration")]):
        return data
    import numpy as np
    import pyarrow as pa

    data = pa.table(data)
    for i in durations:
        column = data[i].combine_chunks().cast(pa.duration("us"), safe=False).cast(pa.int64())
        micros = column.fill_null(0).to_numpy()
        rest = np.fmod(micros, _DAY)
        parts = np.zeros(len(micros), [("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
        parts["days"], parts["nanoseconds"] = (micros - rest) // _DAY, 1000 * rest
        buffers = [column.is_valid().buffers()[1], pa.py_buffer(parts)]
        intervals = pa.Array.from_buffers(pa.month_day_nano_interval(), len(parts), buffers)
        data = data.set_column(i, data.column_names[i], intervals)
    return data


def is_pandas(data: Any) -> bool:
    return hasattr(type(data), "isetitem")


def is_spark(data: Any) -> bool:
    return hasattr(type(data), "createOrReplaceTempView")


@contextmanager
def spark_view(data: Any, name: str) -> Iterator[None]:
    """Make a Spark DataFrame readable under a name, in its own session."""
    # Dropping a view of the frame itself would also drop the frame from Spark's cache.
    data.where("true").createTempView(name)
    try:
        yield
    finally:
        data.sparkSession.catalog.dropTempView(name)


def _settled(column: Any) -> Any:
    """A pandas column in a type that DuckDB reads. It judges objects by a sample, and would round or refuse the rest."""
    import numpy as np
    import pandas as pd

    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if (
        isinstance(column.dtype, pd.ArrowDtype) and column.dtype.numpy_dtype.char in "me"
    ):  # durations, 16-bit floats
        column = column.astype(column.dtype.numpy_dtype)
    if isinstance(column.dtype, np.dtype) and (column.dtype.char == "g" or not column.dtype.isnative):
        return column.astype(float if column.dtype.char == "g" else column.dtype.newbyteorder("="))
    if isinstance(column.dtype, pd.CategoricalDtype):
        ranges = isinstance(column.cat.categories, pd.IntervalIndex | pd.PeriodIndex)
        return column.cat.rename_categories(str) if ranges else column
    if isinstance(column.dtype, pd.IntervalDtype | pd.PeriodDtype):
        return column.astype("string")
    if column.dtype != object:
        return column
    held = pd.api.types.infer_dtype(column, skipna=True)
    if held in ("floating", "mixed-integer-float"):
        singles = all(type(value).__name__ == "float32" for value in column if not pd.isna(value))
        return column.astype("Float32") if singles else pd.to_numeric(column)
    if held == "mixed" and any(isinstance(cell, set | frozenset | np.ndarray) for cell in column):
        return column.map(_as_list)
    return column.astype("string") if held == "mixed-integer" else column


def _as_list(cell: Any) -> Any:
    """DuckDB would print a set, and refuses an array of NumPy's strings."""
    if isinstance(cell, set | frozenset):
        return sorted(cell, key=str)
    return cell.tolist() if type(cell).__name__ == "ndarray" and cell.dtype.kind == "U" else cell


def declared_kinds(data: Any) -> dict[str, str]:
    """The pandas columns that are declared as categories. DuckDB reads those of numbers as plain numbers."""
    if not is_pandas(data):
        return {}
    return {str(name): "categorical" for name, dtype in data.dtypes.items() if dtype.name == "category"}


def unnamed(data: Any, names: Iterable[str]) -> dict[str, str]:
    """Those of the engine's `names` that it made up for columns without one, each with that as the reason."""
    return {name: "it has no name" for name, given in zip(names, _names(data), strict=False) if given == ""}


def to_pandas(table: Any) -> Any:
    """An Arrow table's rows. Integers with gaps stay integers, as floats would change large keys."""
    import pandas as pd
    import pyarrow as pa

    frame = table.to_pandas()
    for i, column in enumerate(table.columns):
        if column.null_count and pa.types.is_integer(column.type):
            nullable = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
            frame.isetitem(i, column.to_pandas(types_mapper={column.type: nullable}.get))
    return frame
