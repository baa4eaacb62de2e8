"""A few rows that were worked out already, as a `Result`."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.render import select_sql
from sqlnb.core.types import Family
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.source import Input
from sqlnb.jobs.predict.result import Result, Statement
from sqlnb.store.handle import Handle


def fixed_result(handle: Handle, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Result:
    """DuckDB gives them out, as it does the answer for one typed row, so they are alike on every engine."""
    families = {f"c{i}": Family.INTEGER if f is Family.BOOLEAN else f for i, f in enumerate(columns.values())}
    cells = [Sql(f"src.{cell}") for cell in families]
    named = [
        Sql(f"{cell}{' = 1' * (family is Family.BOOLEAN)} AS {DUCKDB.name(name)}")
        for cell, (name, family) in zip(cells, columns.items(), strict=True)
    ]
    select = select_sql(DUCKDB, named, Sql(f"({DUCKDB.rows(families, rows)})"))
    return Result(handle, Input(row={}), lambda job, use: Statement(select, list(columns)))
