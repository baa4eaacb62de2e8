"""Data frames on their way into an engine, and results on their way back to pandas."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlnb.core.errors import SqlnbError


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
    if not is_pandas(data):
        return data
    data = data.copy(deep=False)
    for i in range(data.shape[1]):
        data.isetitem(i, _settled(data.iloc[:, i]))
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
    """DuckDB judges a column of objects by a sample, and would round or refuse the rest."""
    import pandas as pd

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
    return column.astype("string") if held == "mixed-integer" else column


def declared_kinds(data: Any) -> dict[str, str]:
    """The pandas columns that are declared as categories. DuckDB reads those of numbers as plain numbers."""
    if not is_pandas(data):
        return {}
    return {str(name): "categorical" for name, dtype in data.dtypes.items() if dtype.name == "category"}


def unnamed(data: Any, names: Iterable[str]) -> dict[str, str]:
    """Those of the engine's `names` that it made up for columns without one, each with that as the reason."""
    own = data.column_names if hasattr(type(data), "column_names") else data.columns
    return {name: "it has no name" for name, given in zip(names, own, strict=False) if given == ""}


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
