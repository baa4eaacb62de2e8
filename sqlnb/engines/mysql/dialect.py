"""MySQL, and what MariaDB shares with it. What is written here means the same under any sql_mode."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, ClassVar

from sqlnb.core.dialect import Dialect, Sql, clock_text
from sqlnb.core.render import expand_own
from sqlnb.core.types import Family

_NEEDS_HEX = re.compile(r"[\x00-\x1f\\\U00010000-\U0010ffff]")

#: Characters that fit an index of an in-memory table.
_SHORT = 100


class _ShortRows(Sql):
    """A SELECT of literal rows whose strings a join can index as they are."""

    short = True


class MySQL(Dialect):
    engine = "mysql"
    folders: tuple[str, ...] = ("mysql",)
    types: ClassVar[Mapping[Family, str]] = {
        Family.TEXT: "CHAR CHARACTER SET utf8mb4",
        Family.INTEGER: "SIGNED",
        Family.DECIMAL: "DOUBLE",
        Family.FLOAT: "DOUBLE",
        Family.BOOLEAN: "SIGNED",
    }
    #: Compares by code point, trailing spaces included.
    collation = Sql("utf8mb4_0900_bin")
    #: What comes before each row of VALUES.
    row_keyword = "ROW"

    quotations = (r"'(?:[^'\\]|\\.)*'", r'"(?:[^"\\]|\\.)*"', "`[^`]*`")
    line_comment = r"(?:--(?=\s|$)|#)"
    name_quote = "`"
    transactional_ddl = False
    indexed = True
    groups_by_one_key = True
    case_sensitive_names = True
    max_name_bytes = 3 * 64
    max_columns = 4_000

    def fits(self, name: str) -> bool:
        return bool(re.fullmatch("[\x01-\uffff]{1,64}", name)) and not name[-1].isspace()

    def text(self, value: str) -> Sql:
        return Sql(f"{self.string(value)} COLLATE {self.collation}")

    def string(self, value: str) -> Sql:
        """A literal without a collation.

        It is in hex where sql_mode decides its meaning (a backslash, the empty string), and where a
        view's definition, kept in three-byte UTF-8, could not hold it.
        """
        if value and not _NEEDS_HEX.search(value):
            return self.legible(value)
        return Sql(f"_utf8mb4 X'{value.encode().hex()}'")

    def legible(self, value: str) -> Sql:
        """A literal that is never in hex, at the cost of the characters that would need it."""
        return Sql("_utf8mb4'" + _NEEDS_HEX.sub("?", str(value)).replace("'", "''") + "'")

    def bytes_text(self, value: bytes) -> str:
        return value.hex().upper()

    def duration_text(self, value: timedelta) -> str:
        return "-" * (value.days < 0) + clock_text(abs(value))

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        def literal(value: Any, family: Family) -> Sql:
            is_string = family is Family.TEXT and value is not None
            return self.string(value) if is_string else self.literal(value, family)

        values = ", ".join(
            f"{self.row_keyword}({', '.join(map(literal, row, columns.values()))})"
            for row in rows or [[None] * len(columns)]
        )
        select = expand_own(self, "rows", columns, Sql(values), empty=not rows)
        short = all(len(value) <= _SHORT for row in rows for value in row if isinstance(value, str))
        return _ShortRows(select) if short else select


DIALECT = MySQL()
