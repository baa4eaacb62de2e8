"""ClickHouse's SQL. Nothing in it depends on a setting, since a user under readonly=1 can change none."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from sqlnb.core.dialect import Dialect, Sql, without_nul
from sqlnb.core.types import ColumnType, Family

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\0": "\\0", "\n": "\\n", "\r": "\\r"})


class ClickHouse(Dialect):
    engine = "clickhouse"
    folders = ("clickhouse",)
    #: A LEFT JOIN fills a column of any other type with 0 or '' where it finds no row.
    types: ClassVar[Mapping[Family, str]] = {
        Family.TEXT: "Nullable(String)",
        Family.INTEGER: "Nullable(Int64)",
        Family.DECIMAL: "Nullable(Float64)",
        Family.FLOAT: "Nullable(Float64)",
        Family.BOOLEAN: "Nullable(Bool)",
    }
    quotations = (r"'(?:[^'\\]|\\.)*'", r'"(?:[^"\\]|\\.)*"', r"`(?:[^`\\]|\\.)*`")
    line_comment = "(?:--|#[ !]|//)"
    transactional_ddl = False
    public_definitions = True
    recomputes = True
    follows_live = False
    case_sensitive_names = True
    arrays = True
    lists = True
    max_statement = 262_144

    def name(self, *parts: str) -> Sql:
        return super().name(*(part.replace("\\", "\\\\") for part in map(without_nul, parts)))

    def text(self, value: str) -> Sql:
        return Sql("'" + str(value).translate(_ESCAPES) + "'")

    def native_type(self, column: ColumnType) -> Sql:
        own = column.engine == self.engine and column.family is not Family.TEXT
        if own and re.fullmatch(r"\w+(\(\d+(, \d+)?\))?", column.native):
            return Sql(f"Nullable({column.native})")
        return self.type(column.family)

    def array(self, items: Sequence[Any], family: Family) -> Sql:
        return Sql("[" + ",".join(self.literal(item, family) for item in items) + "]")

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        structure = ", ".join(f"{name} {self.type(family)}" for name, family in columns.items())
        listed = self.values(columns, rows).removeprefix("VALUES ")
        return Sql(f"SELECT * FROM values('{structure}', {listed}){'' if rows else ' WHERE 0'}")

    def literal(self, value: Any, family: Family) -> Sql:
        """Brackets round a negative number would make each item of a list count as a part of the statement."""
        literal = super().literal(value, family)
        return Sql(literal.strip("()")) if family is Family.FLOAT else literal


DIALECT = ClickHouse()
