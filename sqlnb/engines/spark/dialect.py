"""Spark SQL."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, ClassVar

from sqlnb.core.dialect import Dialect, Sql, clock_text
from sqlnb.core.types import Family

#: What a backslash or a doubled quote means in a literal depends on the session's settings, and
#: `${x}` is substituted before parsing, again each time a view is read. So none is ever written.
_AWKWARD = re.compile(r"(['\\\0]|\$(?=\{))")
#: Beyond this many rows, VALUES takes longer to plan than JSON does to parse.
_MOST_VALUES = 100


def plain_literal(text: str) -> Sql:
    """A string literal for where no expression may stand, as in IDENTIFIER or COMMENT."""
    return Sql("'" + _AWKWARD.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "'")


class Spark(Dialect):
    engine = "spark"
    folders = ("spark",)
    types: ClassVar[Mapping[Family, str]] = {**Dialect.types, Family.TEXT: "STRING"}
    quotations = (r"'(?:[^'\\]|\\.)*'", r'"(?:[^"\\]|\\.)*"', "`[^`]*`")
    lists = True
    name_quote = "`"
    transactional_ddl = False
    public_definitions = True
    #: So that a stage's generated code stays small enough for the JVM to compile.
    stage_joins = 12
    #: Each GROUP BY is a scan, a shuffle and new code to compile, so one for many columns is cheaper.
    stacked_columns = 20
    #: The Hive metastore's limit.
    max_name_bytes = 255

    def name(self, *parts: str) -> Sql:
        quoted = super().name(*parts)
        return Sql(f"IDENTIFIER({plain_literal(quoted)})" if "${" in quoted else quoted)

    def text(self, value: str) -> Sql:
        parts = _AWKWARD.split(value)
        if len(parts) == 1:
            return Sql(f"'{value}'")
        if len(parts) > 50:
            return Sql(f"CAST(X'{value.encode().hex()}' AS STRING)")
        written = (f"chr({ord(part)})" if i % 2 else f"'{part}'" for i, part in enumerate(parts) if part)
        return Sql(f"concat({', '.join(written)})")

    def duration_text(self, value: timedelta) -> str:
        days, rest = divmod(abs(value), timedelta(days=1))
        return f"INTERVAL '{'-' * (value.days < 0)}{days} {clock_text(rest)}' DAY TO SECOND"

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        if len(rows) <= _MOST_VALUES:
            return super().rows(columns, rows)
        records = json.dumps(
            [dict(enumerate(row)) for row in rows], ensure_ascii=False, separators=(",", ":")
        )
        fields = ", ".join(f"`{i}`: {self.type(family)}" for i, family in enumerate(columns.values()))
        parsed = f"from_json({self.text(records)}, 'ARRAY<STRUCT<{fields}>>', map('mode', 'FAILFAST'))"
        return Sql(f"SELECT * FROM inline({parsed}) AS v ({', '.join(columns)})")


DIALECT = Spark()
