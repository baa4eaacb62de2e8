"""Names and column types, as every engine shares them."""

import math
import re
from dataclasses import dataclass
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

    @classmethod
    def of(cls, family: Family) -> "Reading":
        if family in NUMERIC:
            return cls.NUMBER
        return cls(family.value) if family in (Family.BOOLEAN, Family.LIST) else cls.TEXT


@dataclass(frozen=True)
class ColumnType:
    family: Family
    #: The engine that `native`, `choices` and `defined_as` belong to.
    engine: str = ""
    #: A built-in type as CAST spells it, such as DECIMAL(4,2).
    native: str = ""
    #: The values of an enum.
    choices: tuple[str, ...] = ()
    #: The qualified name of a type that a user defined.
    defined_as: tuple[str, ...] = ()


class Name(NamedTuple):
    """A table, view or model. `schema` may also hold a catalog; empty means the current one."""

    schema: tuple[str, ...]
    name: str

    @classmethod
    def parse(cls, typed: str) -> "Name":
        """Split at dots, but not at those inside double quotes."""
        part = r'"(?:[^"]|"")+"|[^."]+'
        if not re.fullmatch(rf"(?:{part})(?:\.(?:{part}))*", typed):
            return cls((), typed)
        parts = [p[1:-1].replace('""', '"') if p[0] == '"' else p for p in re.findall(part, typed)]
        return cls(tuple(parts[:-1]), parts[-1])

    def suffixed(self, suffix: str) -> "Name":
        return Name(self.schema, self.name + suffix)

    def __str__(self) -> str:
        return ".".join((*self.schema, self.name))


def number_text(number: int | float | Decimal) -> str | None:
    """The one spelling that a model stores for a number; the dialects' `number_text` in Python."""
    if isinstance(number, int):
        return str(int(number))
    if not math.isfinite(number):
        return None
    if number == int(number) and (isinstance(number, Decimal) or abs(number) < 1e18):
        return str(int(number))
    return repr(float(number))
