"""What a row's value is joined by. A small number, its code, joins several times faster than its text."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, count
from operator import mul
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, Reading, number_text
from sqlnb.method.columns import Column
from sqlnb.method.matching import BY_VALUE, Matched, known_value

#: The most categories that get codes: on an engine that has `arrays`, and on one that tries them in turn.
MOST_CODES, _MOST_CASES = 5_000, 20
#: On a vectorised engine, more joins than this in one statement take quadratic time and memory.
MOST_JOINS = 64


class JoinKey(NamedTuple):
    """A row's value for a term, as a join compares it."""

    #: Expressions over the input, by name, which `sql` reads from the row `r`.
    cells: Mapping[Sql, Sql]
    sql: Sql
    family: Family
    #: A code runs from 0 to below its size, and is never NULL.
    size: int = 0
    #: What each part of a value adds to its code. Only a combination's values have several.
    digits: Sequence[Mapping[str, int]] = ()

    @property
    def is_code(self) -> bool:
        return self.size > 0

    def of(self, value: str) -> str | float | None:
        """The key of the rows that have this known value, if any can."""
        if self.is_code:
            parts = zip(self.digits, parts_of(value) if len(self.digits) > 1 else [value], strict=True)
            found = [digit[part] for digit, part in parts if part in digit]
            return sum(found) if len(found) == len(self.digits) else None
        if self.family is Family.TEXT:
            return value
        if self.family is Family.FLOAT:
            return float(value) if number_text(float(value)) == value else None
        return int(value) if value.lstrip("-").isdigit() and -(2**63) <= int(value) < 2**63 else None

    def when(self, conditions: Mapping[Sql, Sql]) -> "JoinKey":
        """It matches no value unless some conditions on the input hold, which are given by name."""
        if not conditions:
            return self
        all_hold = " AND ".join(f"r.{name}" for name in conditions)
        sql = Sql(f"CASE WHEN {all_hold} THEN {self.sql} ELSE {self.size or 'NULL'} END")
        return self._replace(cells={**self.cells, **conditions}, sql=sql, size=self.size and self.size + 1)


def parts_of(value: str) -> list[str]:
    """A combination's value for each of its axes."""
    return value.replace(" | ", " & ").split(" & ")


def combined(codes: Sequence[JoinKey]) -> tuple[JoinKey, list[int]]:
    """Several codes as one, and what each is multiplied by."""
    *strides, size = accumulate((code.size for code in codes), mul, initial=1)
    sql = " + ".join(
        f"{code.sql} * {x}" if x > 1 else code.sql for code, x in zip(codes, strides, strict=True)
    )
    cells = {name: cell for code in codes for name, cell in code.cells.items()}
    return JoinKey(cells, Sql(f"({sql})"), Family.INTEGER, size), strides


def listed_code(name: Sql, cell: Sql, values: Sequence[str], size: int) -> JoinKey:
    """A cell that gives a position among `values`, or one past them."""
    return JoinKey({name: cell}, Sql(f"r.{name}"), Family.INTEGER, size, [dict(zip(values, count()))])


def category_code(
    column: Column, known: Collection[str], name: Sql, *, missing: bool = False, brief: bool = False
) -> JoinKey | None:
    """With `missing`, a NULL has the last code to itself. None if the categories are too many.

    `brief` says that the statement has so many columns that its length matters more than its speed for each row.
    """
    dialect, values, respelled = column.dialect, sorted(known), None
    if not 0 < len(values) <= (MOST_CODES if dialect.arrays else _MOST_CASES):
        return None
    exact, spellings, sample = (
        (column.exact, column.spellings, column.sample)
        if isinstance(column, Matched) and column.spellings
        else (column, {}, ())
    )
    choices = exact.type.choices if exact.reading is Reading.TEXT else ()
    in_enum = [known_value(choice, spellings) for choice in choices]
    if dialect.vectorised and 0 < len(in_enum) == len(set(in_enum)) <= MOST_CODES:
        values, position = in_enum, expand(dialect, "position_in_enum", exact.value)
    elif dialect.vectorised and exact.key.family is Family.INTEGER and (span := _span(values)):
        values = list(map(str, span))
        position = expand(dialect, "position_in_range", exact.key.sql, span.start, len(span))
    else:
        positions = dict(zip(values, count()))
        seldom_other = bool(sample) and positions.keys() >= set(sample)
        position = expand(dialect, "position_among", exact.text, values, brief, seldom_other)
        if others := {key: positions[value] for key, value in spellings.items() if value in positions}:
            by_value = BY_VALUE in spellings
            respelled = macros(dialect, "match/normalise").respelled(exact, others, Family.INTEGER, by_value)
    code = macros(dialect, "match/codes").category_code(exact.text, position, respelled, len(values), missing)
    return listed_code(name, Sql(code), values, len(values) + 1 + missing)


def _span(values: Sequence[str]) -> range | None:
    """The whole numbers among `values` as a range, unless that would be mostly gaps."""
    whole = [int(value) for value in values if value.lstrip("-").isdecimal()] or [0]
    low, high = min(whole), max(whole)
    fits = max(-low, high) < 2**62 and high - low < min(MOST_CODES, 4 * len(whole) + 100)
    return range(low, high + 1) if fits else None
