"""DuckDB."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, ClassVar

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.types import ColumnType, Family


class DuckDB(Dialect):
    engine = "duckdb"
    folders = ("duckdb",)
    wide_integers: ClassVar[Mapping[str, int]] = {"HUGEINT": 2**127, "UHUGEINT": 2**128}
    nul = "chr(0)"
    arrays = True
    lists = True
    reads_files = True
    local_tables = True
    splits_before_tokenising = True

    def texts(self, values: Iterable[str]) -> Sql:
        # Quoting a vocabulary in one step is ten times faster than value by value.
        listed = list(values)
        if not listed or "\0" in "".join(listed):
            return super().texts(listed)
        return Sql("'" + "\0".join(listed).replace("'", "''").replace("\0", "', '") + "'")

    def bytes_text(self, value: bytes) -> str:
        return "".join(chr(x) if 32 <= x < 127 and x not in b"\\'\"" else f"\\x{x:02X}" for x in value)

    def duration_text(self, value: timedelta) -> str:
        return re.sub("^-1 days", "-1 day", super().duration_text(value))

    def type_if_number(self, column: ColumnType) -> ColumnType:
        """No type of decimal holds every decimal."""
        return ColumnType(Family.ANY) if column.family is Family.DECIMAL else column

    def native_type(self, column: ColumnType) -> Sql:
        if column.engine == self.engine and column.choices:
            return Sql(f"ENUM({', '.join(map(self.text, column.choices))})")
        return super().native_type(column)

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        # One JSON array a column parses over ten times faster than VALUES. The arrays come from a subquery
        # because the optimiser would turn them into constants, and then compare each with every other.
        texts = (f"{self._json([row[i] for row in rows])} AS {name}" for i, name in enumerate(columns))
        exact = {Family.TEXT: ' COLLATE "binary"'}
        lists = (
            f"unnest({self._parsed(f'j.{name}', family)}){exact.get(family, '')} AS {name}"
            for name, family in columns.items()
        )
        return Sql(f"SELECT {', '.join(lists)} FROM (SELECT {', '.join(texts)}) AS j")

    def array(self, items: Sequence[Any], family: Family) -> Sql:
        return self._parsed(self._json(items), family)

    def _json(self, items: Sequence[Any]) -> Sql:
        return self.text(json.dumps(items, ensure_ascii=False))

    def _parsed(self, text: str, family: Family) -> Sql:
        return Sql(f"from_json({text}, '[\"{self.type(family)}\"]')")


DIALECT = DUCKDB = DuckDB()
