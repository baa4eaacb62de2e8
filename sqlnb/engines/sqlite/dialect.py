"""SQLite."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.types import ColumnType, Family


class SQLite(Dialect):
    engine = "sqlite"
    folders = ("sqlite",)
    types: ClassVar[Mapping[Family, str]] = {
        Family.TEXT: "TEXT",
        Family.INTEGER: "INTEGER",
        Family.DECIMAL: "NUMERIC",
        Family.FLOAT: "REAL",
        Family.BOOLEAN: "INTEGER",
    }
    quotations = ("'[^']*'", '"[^"]*"', "`[^`]*`", r"\[[^]]*]")
    nul = "char(0)"
    indexed = True
    stable_variance = False
    builtin_tokeniser = False
    # A view is planned anew for each mention, which for a live model's labels takes gigabytes.
    lists_in_views = False
    typed_columns = False
    max_columns = 2_000
    groups_by_one_key = True
    #: Whether this process's SQLite can read JSONB, its binary form of JSON.
    reads_jsonb = sqlite3.sqlite_version_info >= (3, 45)

    def native_type(self, column: ColumnType) -> Sql:
        """A declared type is only a name here: CAST('2024-05-01' AS DATE) is 2024."""
        return self.type(column.family)

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        casts = (
            f"CAST(column{i} AS {self.type(f)}) AS {name}" for i, (name, f) in enumerate(columns.items(), 1)
        )
        # So that a join indexes them, the rows are made to seem many, and the limit keeps the casts inside.
        source = f"json_each('[0]') CROSS JOIN json_each('[0]') CROSS JOIN ({self.values(columns, rows)})"
        return Sql(f"SELECT {', '.join(casts)} FROM {source} LIMIT {-1 if rows else 0}")


DIALECT = SQLite()
