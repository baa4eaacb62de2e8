"""How an engine quotes names and values, and flags for how it behaves. Nothing here runs SQL."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, ClassVar

from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Family, Name

#: White space as people and programs leave it around a value.
SPACES = " \t\r\n\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


class Sql(str):
    """Text that is known to be SQL. Templates accept no other strings."""

    def __html__(self) -> str:
        # Jinja's mark for text that needs no escaping.
        return self


class Dialect:
    """The defaults. Each engine's subclass sets only what differs."""

    #: The name that users type and models record.
    engine = ""
    #: Folders of sql/dialects/ that are laid over the folder `default`, in order.
    folders: tuple[str, ...] = ()
    #: What CAST calls each family that a model's own tables hold.
    types: ClassVar[Mapping[Family, str]] = {
        Family.TEXT: "VARCHAR",
        Family.INTEGER: "BIGINT",
        Family.DECIMAL: "DOUBLE",
        Family.FLOAT: "DOUBLE",
        Family.BOOLEAN: "BOOLEAN",
    }

    #: Patterns of a quoted string or name, and of what starts a comment that runs to the end of its line.
    quotations: tuple[str, ...] = (
        "'[^']*'",
        '"[^"]*"',
        r"[eE]'(?:[^'\\]|\\.|'')*'",
        r"(?P<tag>\$\w*\$).*?(?P=tag)",
    )
    line_comment = "--"
    name_quote = '"'
    #: What gives a NUL, which no literal may hold. Empty if the engine's strings cannot.
    nul = ""
    #: Integer types beyond 64 bits, each with the least number that it cannot hold.
    wide_integers: ClassVar[Mapping[str, int]] = {}
    #: Types that a table, JSON and a driver each spell in their own way. If it has any, so do its compound types.
    respelled_types: tuple[str, ...] = ()

    #: CREATE and DROP can be rolled back.
    transactional_ddl = True
    #: A view that is replaced has to keep its columns' types.
    fixed_view_types = False
    #: A column's values all have its type. If not, the macro `read` has to take any value, and times are strings.
    typed_columns = True
    #: Any user can read a view's or function's definition, so none may hold a model's values.
    public_definitions = False
    #: It has arrays, and can find a string's position in a long one without trying each item.
    arrays = False
    #: A column can hold a list. If not, a list is a JSON array.
    lists = False
    #: A view may use `explode` and `different_items`.
    lists_in_views = True
    #: A join can look a value up in the model table's index.
    indexed = False
    #: A row can be joined to a relation that reads it. If not, the macros `lateral` and `lateral_sum` use subqueries.
    lateral = True
    #: Its sessions are DuckDB's, through which sqlnb reads files and data frames, and writes files.
    reads_files = False
    #: Its `Database` makes temporary tables even where it may only read, and a table's rows have lasting numbers.
    local_tables = False
    #: VAR_POP exists and does not subtract large sums of squares.
    stable_variance = True
    #: Tokenising needs only built-in functions, so a view or an export may do it.
    builtin_tokeniser = True
    #: Splitting text at spaces and tokenising each distinct word once beats tokenising it all.
    splits_before_tokenising = False
    #: A WITH clause is computed again wherever it is read, and its rows may then come in another order.
    recomputes = False
    #: It can plan a statement that counts a live model's table, smooths the counts and scores rows.
    follows_live = True
    #: It says who defined a view. If not, nothing shows who gave a stored query, so that is never run.
    tells_definers = True
    #: "a" and "A" name different tables.
    case_sensitive_names = False

    #: The longest name, in UTF-8 bytes.
    max_name_bytes = 1_000
    #: The longest statement that it takes by default, in UTF-8 bytes.
    max_statement = 2**40
    #: Joins, and terms of a sum, in one SELECT.
    max_joins = 50
    #: Columns in one SELECT.
    max_columns = 100_000
    #: Small columns are counted in one GROUP BY while it has at most this many groups.
    pack_groups = 5_000
    #: If set, a pack has this many columns, however large, and is unpivoted without being grouped first.
    stacked_columns = 0
    #: The packs share this many scans, as GROUPING SETS. With none, each pack has a scan of its own.
    grouping_scans = 0
    #: A pack is grouped by one string that holds its label and cells. A label that is a float has to be text there.
    groups_by_one_key = False
    #: Scoring is fastest with about this many joins in one SELECT.
    stage_joins = 1_000
    #: What is trimmed from a value that matches no known one exactly.
    spaces = SPACES

    def name(self, *parts: str) -> Sql:
        """A quoted name, qualified if it has several parts."""
        quote = self.name_quote
        return Sql(".".join(quote + without_nul(part).replace(quote, 2 * quote) + quote for part in parts))

    def table(self, name: Name) -> Sql:
        return self.name(*name.schema, name.name)

    def fits(self, name: str) -> bool:
        """Whether the engine keeps this name for a table or column as it is."""
        return 0 < len(name.encode()) <= self.max_name_bytes and "\0" not in name

    def text(self, value: str) -> Sql:
        """A string literal."""
        if self.nul and "\0" in value:
            return Sql("(" + f" || {self.nul} || ".join(map(self.text, value.split("\0"))) + ")")
        return Sql("'" + without_nul(value).replace("'", "''") + "'")

    def holds(self, text: str) -> bool:
        """Whether the database's encoding has these characters."""
        return True

    def cell_text(self, value: object) -> str | None:
        """What a cell that a driver gives as this object is stored as, if that is not the object's own text."""
        if isinstance(value, bytes | bytearray | memoryview):
            return self.bytes_text(bytes(value))
        return self.duration_text(value) if isinstance(value, timedelta) else None

    def bytes_text(self, value: bytes) -> str:
        return value.decode(errors="replace")

    def duration_text(self, value: timedelta) -> str:
        (days, rest), sign = divmod(abs(value), timedelta(days=1)), "-" * (value.days < 0)
        parts = [f"{sign}{days} day{'s' * (days > 1 or bool(sign))}"] * bool(days)
        return " ".join(parts + [sign + clock_text(rest)] * (bool(rest) or not days))

    def texts(self, values: Iterable[str]) -> Sql:
        """String literals, with commas between them."""
        return Sql(", ".join(map(self.text, values)))

    def double(self, value: float) -> Sql:
        """A double-precision literal, safe after a minus sign."""
        if not math.isfinite(value):
            raise ValueError(f"{value} has no portable literal")
        digits = repr(float(value))
        digits += "" if "e" in digits else "e0"
        return Sql(f"({digits})" if digits[0] == "-" else digits)

    def literal(self, value: Any, family: Family) -> Sql:
        """A literal of the text, integer or float family, or NULL."""
        if value is None:
            return Sql("NULL")
        if family is Family.TEXT:
            return self.text(value)
        return Sql(int(value)) if family is Family.INTEGER else self.double(value)

    def type(self, family: Family) -> Sql:
        return Sql(self.types.get(family, self.types[Family.TEXT]))

    def type_if_number(self, column: ColumnType) -> ColumnType:
        """What to read a cell as, in a statement that was made for this type but may meet any other number."""
        return column

    def native_type(self, column: ColumnType) -> Sql:
        """The column's own type where this engine has it, else its family's."""
        # A model file may have come from anywhere, so only what looks like a type is let through.
        plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_ ]*(\(\d+(, ?\d+)?\))?", column.native)
        if column.engine == self.engine and column.defined_as:
            return self.name(*column.defined_as)
        return Sql(column.native) if column.engine == self.engine and plain else self.type(column.family)

    def array(self, items: Sequence[Any], family: Family) -> Sql:
        """A literal, on an engine that has `arrays`."""
        raise NotImplementedError

    def rows(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> Sql:
        """A SELECT of literal rows, perhaps none. The column names are ours and need no quotes."""
        casts = ", ".join(f"CAST(v.{name} AS {self.type(kind)}) AS {name}" for name, kind in columns.items())
        where = "" if rows else " WHERE 1 = 0"
        return Sql(f"SELECT {casts} FROM ({self.values(columns, rows)}) AS v ({', '.join(columns)}){where}")

    def values(self, columns: Mapping[str, Family], rows: Sequence[Sequence[Any]]) -> str:
        """VALUES cannot be empty, so a row of NULLs stands for none."""
        literals = (map(self.literal, row, columns.values()) for row in rows or [[None] * len(columns)])
        return "VALUES " + ", ".join(f"({', '.join(row)})" for row in literals)


def without_nul(text: str) -> str:
    if "\0" in text:
        raise SqlnbError(f"{text!r} holds a NUL character, which this engine cannot quote.", "Remove it.")
    return str(text)  # A string that Jinja has marked would escape whatever is added to it.


def clock_text(duration: timedelta) -> str:
    """Hours, minutes and seconds, with no zeros at the end of a fraction."""
    minutes, seconds = divmod(duration.days * 86_400 + duration.seconds, 60)
    fraction = f".{duration.microseconds:06}".rstrip("0").rstrip(".")
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"
