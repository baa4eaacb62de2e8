"""SQLite."""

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
    stable_variance = False
    builtin_tokeniser = False
    max_columns = 2_000
    pack_groups = 5_000
    groups_by_one_key = True

    def text(self, value: str) -> Sql:
        if "\0" not in value:
            return super().text(value)
        return Sql(f"({' || char(0) || '.join(map(self.text, value.split(chr(0))))})")

    def native_type(self, column: ColumnType) -> Sql:
        """A declared type is only a name here: CAST('2024-05-01' AS DATE) is 2024."""
        return self.type(column.family)

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        families = list(columns.values())
        values = ", ".join(
            f"({', '.join(map(self.literal, row, families))})" for row in rows or [[None] * len(columns)]
        )
        casts = (
            f"CAST(column{i} AS {self.type(f)}) AS {name}" for i, (name, f) in enumerate(columns.items(), 1)
        )
        # So that a join indexes them, the rows are made to seem many, and the limit keeps the casts inside.
        source = f"json_each('[0]') CROSS JOIN json_each('[0]') CROSS JOIN (VALUES {values})"
        return Sql(f"SELECT {', '.join(casts)} FROM {source} LIMIT {-1 if rows else 0}")


DIALECT = SQLite()
