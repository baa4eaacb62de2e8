"""DuckDB."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlnb.dialects.base import Dialect, Sql
from sqlnb.types import ColumnType, Family


class DuckDB(Dialect):
    engine = "duckdb"
    spellings = ("duckdb",)
    table_macros = True
    splits_before_tokenising = True
    # A LATERAL subquery copies the whole document for each of its tokens, and runs out of memory on long ones.
    lateral_text = lateral_text_in_views = False

    def text(self, value: str) -> Sql:
        pieces = [Dialect.text(self, piece) for piece in value.split("\0")]
        return pieces[0] if len(pieces) == 1 else Sql(f"({' || chr(0) || '.join(pieces)})")

    def native_type(self, column: ColumnType) -> Sql:
        if column.engine == self.engine and column.choices:
            return Sql(f"ENUM({', '.join(map(self.text, column.choices))})")
        return super().native_type(column)

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        # One JSON array a column parses over ten times faster than VALUES.
        lists = (
            f"unnest(from_json({self.text(json.dumps([row[i] for row in rows], ensure_ascii=False))}, "
            f"'[\"{self.type(family)}\"]')) AS {name}"
            for i, (name, family) in enumerate(columns.items())
        )
        return Sql(f"SELECT {', '.join(lists)}")


DIALECT = DuckDB()
