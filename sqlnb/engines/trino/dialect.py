"""Trino's SQL."""

import json
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.types import Family

#: Beyond this many rows, VALUES takes longer to plan than JSON does to parse.
_MOST_VALUES = 30


class Trino(Dialect):
    engine = "trino"
    folders = ("trino",)
    quotations = ("'[^']*'", '"[^"]*"')
    transactional_ddl = False
    public_definitions = True
    recomputes = True
    follows_live = False
    tells_definers = False
    arrays = True
    lists = True
    #: The Hive metastore's limit.
    max_name_bytes = 255
    max_statement = 1_000_000
    #: A GROUP BY of few groups works on the dictionaries of a file's columns, and is three times as fast.
    pack_groups = 600

    def from_json(self, value: object, kind: str) -> Sql:
        """A constant of any size, which is worked out once, as the statement is planned."""
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        return Sql(f"CAST(JSON_PARSE({self.text(text)}) AS {kind})")

    def text(self, value: str) -> Sql:
        return Sql("'" + str(value).replace("'", "''") + "'")

    def array(self, items: Sequence[Any], family: Family) -> Sql:
        return self.from_json(list(items), f"ARRAY({self.type(family)})")

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        if len(rows) <= _MOST_VALUES:
            return super().rows(columns, rows)
        fields = ", ".join(f"{name} {self.type(family)}" for name, family in columns.items())
        listed = self.from_json(list(rows), f"ARRAY(ROW({fields}))")
        return Sql(f"SELECT * FROM UNNEST({listed}) AS v ({', '.join(columns)})")

    def bytes_text(self, value: bytes) -> str:
        return value.hex().upper()

    def duration_text(self, value: timedelta) -> str:
        (days, rest), sign = divmod(abs(value), timedelta(days=1)), "-" * (value.days < 0)
        minutes, seconds = divmod(rest.seconds, 60)
        return (
            f"{sign}{days} {minutes // 60:02}:{minutes % 60:02}:{seconds:02}.{rest.microseconds // 1000:03}"
        )


DIALECT = Trino()
