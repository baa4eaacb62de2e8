"""Values as small numbers, which join several times faster than their text."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.matching import Matched, normalise

#: The most categories that get codes: on a vectorised engine, and on one that tries them in turn.
MOST_CODES, _MOST_CASES = 5_000, 20
#: On a vectorised engine, more joins than this in one statement take quadratic time and memory.
MOST_JOINS = 64


class Code(NamedTuple):
    """An expression from 0 to below `size`, never NULL."""

    #: Expressions over the input, by name, which `sql` reads from the row `r`.
    cells: Mapping[Sql, Sql]
    sql: Sql
    size: int
    #: Pairs of a value and a code that stands for it. A code without a value adds nothing.
    values: Sequence[tuple[str, int]]

    def when(self, conditions: Mapping[Sql, Sql]) -> "Code":
        """One more code, without a value, unless some conditions on the input hold."""
        if not conditions:
            return self
        all_hold = " AND ".join(f"r.{name}" for name in conditions)
        sql = Sql(f"CASE WHEN {all_hold} THEN {self.sql} ELSE {self.size} END")
        return Code({**self.cells, **conditions}, sql, self.size + 1, self.values)


def category_code(
    column: Column, known: Collection[str], name: Sql, *, missing: bool = False, brief: bool = False
) -> Code | None:
    """With `missing`, a NULL has the last code to itself. None if the categories are too many.

    `brief` says that the statement has so many columns that its length matters more than its speed for each row.
    """
    dialect, values = column.dialect, sorted(known)
    exact, spellings = (column.exact, column.spellings) if isinstance(column, Matched) else (column, {})
    if not 0 < len(values) <= (MOST_CODES if dialect.vectorised else _MOST_CASES):
        return None
    respelled = None
    if dialect.vectorised and exact.reading is Reading.TEXT and 0 < len(exact.type.choices) <= MOST_CODES:
        values = [spellings.get(normalise(choice), choice) for choice in exact.type.choices]
        position = expand(dialect, "position_in_enum", exact.value)
    elif dialect.vectorised and exact.key.family is Family.INTEGER and (span := _span(values)):
        values = list(map(str, span))
        position = expand(dialect, "position_in_range", exact.value, span.start, len(span))
    else:
        positions = {value: i for i, value in enumerate(values)}
        others = {key: str(positions[value]) for key, value in spellings.items() if value in positions}
        sample = column.sample if isinstance(column, Matched) else ()
        seldom_other = bool(sample) and positions.keys() >= set(sample)
        position = expand(dialect, "position_among", exact.text, values, brief, seldom_other)
        if others:
            normalised = macros(dialect, "match/normalise").normalise(exact.text)
            respelled = expand(dialect, "as_code", expand(dialect, "translate", normalised, others))
    code = Sql(
        macros(dialect, "match/codes").category_code(exact.text, position, respelled, len(values), missing)
    )
    pairs = [(value, i) for i, value in enumerate(values)]
    return Code({name: code}, Sql(f"r.{name}"), len(values) + 1 + missing, pairs)


def _span(values: Sequence[str]) -> range | None:
    """The whole numbers among `values` as a range, unless that would be mostly gaps."""
    whole = [int(value) for value in values if value.lstrip("-").isdecimal()] or [0]
    low, high = min(whole), max(whole)
    fits = max(-low, high) < 2**62 and high - low < min(MOST_CODES, 4 * len(whole) + 100)
    return range(low, high + 1) if fits else None
