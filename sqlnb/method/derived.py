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
from typing import Any, ClassVar, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.notations import NOTATIONS, in_iso
from sqlnb.core.render import expand
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.python_values import read_value

TIME_PARTS = ("hour", "weekday", "day", "month")

#: ISO 8601, as sql/dialects/default/derived.sql reads it: a day, a clock and an offset.
_TIME = re.compile(
    r"(?:([1-9]\d{3}-\d\d-\d\d)(?:[ T](?=\d)|$))?"
    r"(?:(\d\d:\d\d)(?::[0-5]\d(?:\.\d+)?)?(?: ?(Z|[-+][01]\d(?::?[0-5]\d)?))?)?",
    re.ASCII,
)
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
            return None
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
        document = expand(dialect, "json_document", column.value, column.type)
        family, macro = {
            Reading.LIST: (Family.LIST, "json_list"),
            Reading.NUMBER: (Family.FLOAT, "json_number"),
        }.get(self.reading, (Family.TEXT, "json_scalar"))
        value = expand(dialect, macro, document, _Path(self.path))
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


class _Path(NamedTuple):
    """Keys as the dialects take them."""

    keys: tuple[str, ...]

    @property
    def plain(self) -> str:
        return "$" + "".join(f'."{key}"' for key in self.keys)

    @property
    def escaped(self) -> str:
        return "$" + "".join(f".{json.dumps(key)}" for key in self.keys)


def time_sql(column: Column, notation: str) -> Sql:
    """`parse_time` in SQL: a timestamp in UTC, or on SQLite a string that its date functions read."""
    written = column.value
    if (steps := NOTATIONS[notation]) and not column.type.dated:
        written = expand(column.dialect, "in_iso", written, notation, steps)
    return expand(column.dialect, "as_time", written, column.type)


def fits_json_path(key: str) -> bool:
    return not _UNFIT_FOR_PATH.search(key)


@lru_cache(maxsize=8)
def parse_time(text: str, notation: str) -> datetime | None:
    """To the minute. A time of day alone is given an arbitrary date."""
    if text and (found := _TIME.fullmatch(in_iso(text, notation))):
        day, clock, zone = found.groups()
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(f"{day or '2001-01-02'} {clock or '00:00'}{zone or 'Z'}")
            return time.astimezone(UTC)
    return None


@lru_cache(maxsize=8)
def parse_object(text: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        return found if isinstance(found := json.loads(text), dict) else None
    return None


def scalar_texts(items: list[Any]) -> list[str]:
    return list(filter(None, map(_scalar_text, items)))


def _scalar_text(member: Any) -> str | None:
    if member is None or isinstance(member, str):
        return member
    return None if isinstance(member, list | dict) else json.dumps(member)
