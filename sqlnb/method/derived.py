"""Features that are worked out from a column: in SQL, and for one row in Python.

Terms read them as they read any column, so the rows to score need only the raw columns.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, ClassVar

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.notations import NOTATIONS, in_iso
from sqlnb.core.render import expand
from sqlnb.core.sharing import abridged, shared
from sqlnb.core.types import ColumnType, Family, Reading, number_text
from sqlnb.method.columns import Column
from sqlnb.method.python_values import read_value

TIME_PARTS = ("hour", "weekday", "day", "month")

#: ISO 8601, as sql/dialects/default/derived.sql reads it: a day, a clock and an offset.
_TIME = re.compile(
    r"(?:([1-9]\d{3}-\d\d-\d\d)(?:[ T](?=\d)|$))?"
    r"(?:((?:[01]\d|2[0-3]):\d\d)(?::[0-5]\d(?:\.\d+)?)?(?: ?(Z|[-+][01]\d(?::?[0-5]\d)?))?)?",
    re.ASCII,
)
OTHER_ORDER = {"dmy": "mdy", "mdy": "dmy"}
#: Both halves of a character beyond U+FFFF, as JSON escapes them, or else one half alone.
_SURROGATE = re.compile(r"\\ud(?:[89ab]..\\ud[c-f]|(?P<lone>[89a-f]))", re.IGNORECASE)
#: What no engine's JSON path can be trusted to hold.
_UNFIT_FOR_PATH = re.compile(r"""["'\\\x00-\x1f]|\$\{|^\*?$""")


@dataclass(frozen=True)
class Derived(ABC):
    """Its fields are stored with the model, so they are plain data."""

    #: The option that asks for it, and its name in stored models.
    option: ClassVar[str]
    #: How it reads its column.
    reads: ClassVar[Reading]

    #: One of the input's columns, or a feature that was derived before this one.
    column: str

    @abstractmethod
    def sql(self, column: Column) -> Column:
        """The feature. It keeps the name of the input's column, which is all that it reads."""

    @abstractmethod
    def value(self, cell: Any) -> Any:
        """The feature of a cell, both as `read_value` gives them."""

    @staticmethod
    def from_json(fields: Mapping[str, Any]) -> "Derived":
        if fields["option"] == TimePart.option:
            return TimePart(fields["column"], fields["part"], fields["notation"])
        return JsonKey(fields["column"], tuple(fields["path"]), Reading(fields["reading"]))


@dataclass(frozen=True)
class TimePart(Derived):
    """A whole number, in UTC if the time has a zone. Monday is weekday 1."""

    option = "dates"
    reads = Reading.TIME

    part: str
    #: How strings are written, of `NOTATIONS`.
    notation: str = "iso"

    def __post_init__(self) -> None:
        if self.part not in TIME_PARTS or self.notation not in NOTATIONS:
            raise ValueError(f"a time has no {self.part!r} in {self.notation!r}")

    def sql(self, column: Column) -> Column:
        value = expand(column.dialect, "time_part", time_sql(column, self.notation), self.part)
        return Column(column.dialect, column.name, ColumnType(Family.INTEGER), value, derived=True)

    def value(self, cell: str | None) -> int | None:
        if (time := parse_time(cell or "", self.notation)) is None:
            if cell and in_other_order(cell, self.notation):
                raise other_order_error(self.column, cell, self.notation)
            return None
        return self.of(time)

    def of(self, time: datetime) -> int:
        return time.isoweekday() if self.part == "weekday" else int(getattr(time, self.part))


@dataclass(frozen=True)
class JsonKey(Derived):
    """The scalar or the list under a key. One that is not of the feature's sort is missing, or an empty list."""

    option = "json"
    reads = Reading.JSON

    path: tuple[str, ...]
    reading: Reading

    def __post_init__(self) -> None:
        if not (self.path and all(map(fits_json_path, self.path))):
            raise ValueError(f"{self.path!r} is no path of keys")

    def sql(self, column: Column) -> Column:
        dialect = column.dialect
        parent = expand(dialect, "json_document", column.value, column.type)
        for key in self.path[:-1]:
            parent = abridged(dialect, expand(dialect, "json_member", parent, key))
        family, macro = {
            Reading.LIST: (Family.LIST, "json_list"),
            Reading.NUMBER: (Family.FLOAT, "json_number"),
        }.get(self.reading, (Family.TEXT, "json_scalar"))
        value = shared(abridged(dialect, expand(dialect, macro, parent, self.path[-1])))
        return Column(dialect, column.name, ColumnType(family), value, self.reading, derived=True)

    def value(self, cell: str | None) -> Any:
        member: Any = parse_object(cell or "")
        for key in self.path:
            member = member.get(key) if isinstance(member, dict) else None
        if self.reading is Reading.LIST:
            return scalar_texts(member) if isinstance(member, list) else []
        with suppress(ValueError, OverflowError):
            value = read_value(_scalar_text(member), self.reading)
            return float(value) if self.reading is Reading.NUMBER and value is not None else value
        return None


def time_sql(column: Column, notation: str) -> Sql:
    """`parse_time` in SQL: a timestamp in UTC, or on SQLite a string that its date functions read."""
    return expand(column.dialect, "as_time", column.value, column.type, notation, NOTATIONS[notation])


def in_other_order(text: str, notation: str) -> bool:
    """Whether this is a time only with its day and month exchanged, as 05/31/2024 is in "dmy"."""
    other = OTHER_ORDER.get(notation)
    return bool(other and not parse_time(text, notation) and parse_time(text, other))


def shows_other_order(cells: Mapping[str, int], notation: str) -> str | None:
    """One of these counted cells that is `in_other_order`, if those are too many to be slips.

    They are if they make a tenth of the cells that fit only one order. Cells such as 01/05/2024 would then be misread.
    """
    if not (against := [text for text in cells if in_other_order(text, notation)]):
        return None
    agreeing = sum(n for text, n in cells.items() if in_other_order(text, OTHER_ORDER[notation]))
    return min(against) if 9 * sum(cells[text] for text in against) >= agreeing else None


def other_order_error(column: str, cell: str, notation: str) -> SqlnbError:
    found, known = ("month", "day") if notation == "dmy" else ("day", "month")
    return SqlnbError(
        f"Column {column!r} has the {found} first, as in {cell!r}, but the model's dates have the {known} first.",
        f"Write them with the {known} first, or as 2024-05-31, or train a model on these rows.",
    )


def fits_json_path(key: str) -> bool:
    return not _UNFIT_FOR_PATH.search(key)


@lru_cache(maxsize=8)
def parse_time(text: str, notation: str) -> datetime | None:
    """To the minute. A time of day alone is given an arbitrary date."""
    if (iso := in_iso(text, notation)) and (found := _TIME.fullmatch(iso)):
        day, clock, zone = found.groups()
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(f"{day or '2001-01-02'} {clock or '00:00'}{zone or 'Z'}")
            return time.astimezone(UTC)
    return None


@lru_cache(maxsize=8)
def parse_object(text: str) -> dict[str, Any] | None:
    """The dialects' `json_document`, if that is an object."""
    # With each escaped backslash spelled another way, every backslash starts an escape.
    text = text.replace("\\\\", "\\u005c").replace("\\u0000", "\\u0020")
    with suppress(ValueError, RecursionError):
        found = json.loads(text.encode().decode(), parse_constant=lambda _: None)
        if isinstance(found, dict) and not any(escape["lone"] for escape in _SURROGATE.finditer(text)):
            return found
    return None


def scalar_texts(items: list[Any]) -> list[str]:
    return list(filter(None, map(_scalar_text, items)))


def _scalar_text(member: Any) -> str | None:
    """The dialects' `json_scalar`. 2.50 is "2.5", and 1e2 is "100"."""
    if member is None or isinstance(member, str):
        return member
    if isinstance(member, bool):
        return str(member).lower()
    if isinstance(member, list | dict):
        return None
    text = str(member)
    exact = isinstance(member, int) and (len(text) < 19 or len(text.rstrip("0")) > 15)
    return text if exact else number_text(float(text))
