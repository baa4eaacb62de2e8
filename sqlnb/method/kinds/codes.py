"""Values as small numbers, which join several times faster than their text."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, count
from operator import mul
from typing import NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.matching import Matched, normalise

#: The most categories that get codes: on an engine that has `arrays`, and on one that tries them in turn.
MOST_CODES, _MOST_CASES = 5_000, 20
#: On a vectorised engine, more joins than this in one statement take quadratic time and memory.
MOST_JOINS = 64


class Code(NamedTuple):
    """An expression from 0 to below `size`, never NULL."""

    #: Expressions over the input, by name, which `sql` reads from the row `r`.
    cells: Mapping[Sql, Sql]
    sql: Sql
    size: int
    #: What each part of a value adds to its code. Only a combination's has several. A code without a value adds nothing.
    digits: Sequence[Mapping[str, int]]

    def when(self, conditions: Mapping[Sql, Sql]) -> "Code":
        """One more code, without a value, unless some conditions on the input hold."""
        if not conditions:
            return self
        all_hold = " AND ".join(f"r.{name}" for name in conditions)
        sql = Sql(f"CASE WHEN {all_hold} THEN {self.sql} ELSE {self.size} END")
        return Code({**self.cells, **conditions}, sql, self.size + 1, self.digits)


def combined(dialect: Dialect, codes: Sequence[Code]) -> tuple[Code, list[int]]:
    """Several codes as one, which has no digits yet, and what each is multiplied by."""
    *strides, size = accumulate((code.size for code in codes), mul, initial=1)
    sql = macros(dialect, "match/codes").code(zip((code.sql for code in codes), strides, strict=True))
    return Code({name: x for code in codes for name, x in code.cells.items()}, Sql(sql), size, []), strides


def listed_code(name: Sql, cell: Sql, values: Sequence[str], size: int) -> Code:
    """A cell that gives a position among `values`, or one past them."""
    return Code({name: cell}, Sql(f"r.{name}"), size, [dict(zip(values, count()))])


def category_code(
    column: Column, known: Collection[str], name: Sql, *, missing: bool = False, brief: bool = False
) -> Code | None:
    """With `missing`, a NULL has the last code to itself. None if the categories are too many.

    `brief` says that the statement has so many columns that its length matters more than its speed for each row.
    """
    dialect, values, respelled = column.dialect, sorted(known), None
    exact, spellings, sample = (
        (column.exact, column.spellings, column.sample)
        if isinstance(column, Matched) and column.spellings
        else (column, {}, ())
    )
    if not 0 < len(values) <= (MOST_CODES if dialect.arrays else _MOST_CASES):
        return None
    choices = [spellings.get(normalise(choice), choice) for choice in exact.type.choices]
    if (
        dialect.vectorised
        and exact.reading is Reading.TEXT
        and 0 < len(choices) == len(set(choices)) <= MOST_CODES
    ):
        values, position = choices, expand(dialect, "position_in_enum", exact.value)
    elif dialect.vectorised and exact.key.family is Family.INTEGER and (span := _span(values)):
        values = list(map(str, span))
        position = expand(dialect, "position_in_range", exact.value, span.start, len(span))
    else:
        positions = dict(zip(values, count()))
        seldom_other = bool(sample) and positions.keys() >= set(sample)
        position = expand(dialect, "position_among", exact.text, values, brief, seldom_other)
        if others := {key: positions[value] for key, value in spellings.items() if value in positions}:
            respelled = macros(dialect, "match/normalise").respelled(exact.text, others, Family.INTEGER)
    code = macros(dialect, "match/codes").category_code(exact.text, position, respelled, len(values), missing)
    return listed_code(name, Sql(code), values, len(values) + 1 + missing)


def _span(values: Sequence[str]) -> range | None:
    """The whole numbers among `values` as a range, unless that would be mostly gaps."""
    whole = [int(value) for value in values if value.lstrip("-").isdecimal()] or [0]
    low, high = min(whole), max(whole)
    fits = max(-low, high) < 2**62 and high - low < min(MOST_CODES, 4 * len(whole) + 100)
    return range(low, high + 1) if fits else None
