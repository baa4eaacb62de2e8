"""Names and column types, as every engine shares them."""

import math
import re
from array import array
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple


class Family(StrEnum):
    """What a column holds, whatever its engine calls the type."""

    TEXT = "text"  #: strings, enums and UUIDs
    INTEGER = "integer"  #: whole numbers that fit a signed 64-bit integer
    DECIMAL = "decimal"  #: exact numbers of any size
    FLOAT = "float"
    BOOLEAN = "boolean"
    LIST = "list"  #: a list of strings
    TIME = "time"
    OTHER = "other"
    ANY = "any"  #: not known until the query runs, as in a macro


NUMERIC = frozenset({Family.INTEGER, Family.DECIMAL, Family.FLOAT})


class Reading(StrEnum):
    """How a model reads a column. It is fixed at training, and later inputs are converted to it."""

    TEXT = "text"
    NUMBER = "number"
    BOOLEAN = "boolean"
    LIST = "list"
    TIME = "time"
    JSON = "json"
    LABELS = "labels"  #: a multi-label target

    @classmethod
    def of(cls, family: Family) -> "Reading":
        if family in NUMERIC:
            return cls.NUMBER
        return cls(family.value) if family in (Family.BOOLEAN, Family.LIST, Family.TIME) else cls.TEXT


@dataclass(frozen=True)
class ColumnType:
    family: Family
    #: The engine that `native`, `choices` and `defined_as` belong to.
    engine: str = ""
    #: A built-in type as CAST writes it, such as DECIMAL(4,2).
    native: str = ""
    #: The values of an enum.
    choices: tuple[str, ...] = ()
    #: The qualified name of a type that a user defined.
    defined_as: tuple[str, ...] = ()

    @property
    def single(self) -> bool:
        """Whether it is a 32-bit float."""
        return self.family is Family.FLOAT and self.native in ("FLOAT", "real")

    @property
    def dated(self) -> bool:
        """Whether it is the engine's own date or timestamp."""
        return self.family is Family.TIME and self.native.upper().startswith(("DATE", "TIMESTAMP"))

    @property
    def zoned(self) -> bool:
        """Whether it is a timestamp that prints with its offset from UTC."""
        return self.family is Family.TIME and self.native.upper() == "TIMESTAMP WITH TIME ZONE"

    def as_label(self) -> "ColumnType":
        """The type that a target of this one is read and stored as."""
        return self


@dataclass(frozen=True)
class InstantType(ColumnType):
    """That of MySQL's TIMESTAMP, which prints in each session's own time zone."""

    #: The server's.
    zone: str = "SYSTEM"

    def as_label(self) -> ColumnType:
        return ColumnType(self.family, self.engine, self.native)


@dataclass(frozen=True)
class CompoundType(ColumnType):
    """That of PostgreSQL's arrays, ranges, composites, shapes and JSON, whose text is made of other types' text."""

    #: The names of those other types, as deep as they go. One that has a cast to JSON is called `json`.
    parts: tuple[str, ...] = ()

    @property
    def is_array(self) -> bool:
        return self.native.endswith("[]")

    @property
    def item(self) -> ColumnType:
        """The type of a built-in array's items. Any other type is its own."""
        return ColumnType(self.family, self.engine, self.native.removesuffix("[]"))


class WrittenTimeType(ColumnType):
    """That of SQLite's timestamps. They are strings, which a prediction equals only if it keeps their spelling."""

    def as_label(self) -> ColumnType:
        return ColumnType(Family.TEXT, self.engine, self.native)


class MixedType(ColumnType):
    """That of a column of numbers in which SQLite holds some strings."""


class Name(NamedTuple):
    """A table, view or model. `schema` may also hold a catalog; empty means the current one."""

    schema: tuple[str, ...]
    name: str

    @classmethod
    def parse(cls, typed: str) -> "Name":
        """Split at dots, but not at those inside double quotes or backticks."""
        part = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`(?![^.])|[^."]+'
        if not re.fullmatch(rf"(?:{part})(?:\.(?:{part}))*", typed):
            return cls((), typed)
        parts = [
            p[1:-1].replace(p[0] * 2, p[0]) if re.fullmatch('".+"|`.+`', p, re.S) else p
            for p in re.findall(part, typed)
        ]
        return cls(tuple(parts[:-1]), parts[-1])

    def suffixed(self, suffix: str) -> "Name":
        return Name(self.schema, self.name + suffix)

    def __str__(self) -> str:
        return ".".join((*self.schema, self.name))


class Float32(float):
    """A 32-bit float. Arithmetic takes it as it is, and comparisons as the decimal that it prints as."""


def as_printed(number: int | float | Decimal) -> float:
    """The double that a number is compared as: 0.1 for a 32-bit 0.1, not 0.10000000149011612."""
    if not isinstance(number, Float32) or not abs(number) < 3.402823e38:
        return float(number)
    rounded = (float(f"{number:.{digits}g}") for digits in range(6, 10))
    return next(x for x in rounded if array("f", [x])[0] == number)


def is_finite(number: int | float | Decimal) -> bool:
    """Also for an exact number that is too large for a double."""
    return (
        number.is_finite()
        if isinstance(number, Decimal)
        else isinstance(number, int) or math.isfinite(number)
    )


def number_text(number: int | float | Decimal) -> str | None:
    """The canonical text that a model stores for a number; the dialects' `number_text` in Python."""
    if isinstance(number, int):
        return str(int(number))
    if not is_finite(number):
        return None
    if isinstance(number, Decimal):
        digits = _trim_fraction(f"{number:f}")
        if len(digits) > 16 and not digits.lstrip("-").startswith("0.0000"):
            return digits
    double = as_printed(number)
    return str(int(double)) if double.is_integer() and abs(double) < 1e18 else repr(double)


def time_text(text: str) -> str:
    """The canonical text that a model stores for a date or time; the dialects' `time_text` in Python."""
    if stamp := re.fullmatch(r"(....-..-..).(..:..)(.*)", text):
        day, minute, rest = stamp.groups()
        if not re.fullmatch(r":\S{2,}([-+]..(:..)?|Z)", rest):
            return f"{day} {minute}{_trim_fraction(rest or ':00')}".removesuffix(" 00:00:00")
        with suppress(ValueError, OverflowError):
            return time_text(str(datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None)))
    return _trim_fraction(text) if re.fullmatch(r"..:..:..\.[^-+]*", text) else text


def _trim_fraction(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text
