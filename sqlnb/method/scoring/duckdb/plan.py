"""DuckDB's choices. It has no index to look evidence up in, but pivots it fast, and works a column at a time."""

from collections.abc import Collection, Sequence
from functools import cached_property

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, expand_own
from sqlnb.core.types import Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.keys import Positions
from sqlnb.method.matching import Matched, known_value
from sqlnb.method.scoring.plan import SMALL, Access, Plan
from sqlnb.method.spec import Spec

#: More joins than this in one statement take quadratic time and memory.
MOST_JOINS = 64
#: The columns that the joins of one SELECT may bring, since each join copies every column that passes it.
_JOINED_COLUMNS = 1_000
#: How many times faster than other engines it pivots evidence, beside the time of a lookup.
_PIVOT_SPEED = 10


class DuckDBPlan(Plan):
    @classmethod
    def can_follow(cls, spec: Spec) -> bool:
        """Without its values written out, each feature needs a join."""
        return len(spec.readings) <= MOST_JOINS or spec.live

    def _long_is_quicker(self, rows: int) -> bool:
        return self._few_beside_model(rows * _PIVOT_SPEED)

    @cached_property
    def literal_terms(self) -> Collection[int]:
        """None, since evidence is pivoted in less time than it would be parsed."""
        return ()

    def has_codes(self, term: int) -> bool:
        return self.access is not Access.FOLLOWING

    def positions(self, column: Column, known: Collection[str]) -> Positions | None:
        """An enum's cells, and whole numbers that lie close together, are positions already."""
        if not 0 < len(known) <= SMALL:
            return None
        exact, spellings = (
            (column.exact, column.spellings)
            if isinstance(column, Matched) and column.spellings
            else (column, {})
        )
        choices = exact.type.choices if exact.reading is Reading.TEXT else ()
        in_enum = [known_value(choice, spellings) for choice in choices]
        if 0 < len(in_enum) == len(set(in_enum)) <= SMALL:
            return Positions(in_enum, exact.text, expand_own(self.dialect, "position_in_enum", exact.value))
        if exact.key.family is Family.INTEGER and (span := _span(list(known))):
            position = expand_own(self.dialect, "position_in_range", exact.key.sql, span.start, len(span))
            return Positions(list(map(str, span)), exact.text, position)
        return super().positions(column, known)

    def _position(self, text: Sql, values: list[str], matched: Matched | None) -> Sql:
        seldom_other = bool(matched and matched.sample and set(values) >= set(matched.sample))
        brief = len(self.spec.readings) > MOST_JOINS
        return expand(self.dialect, "position_among", text, values, brief, seldom_other)

    def _most_joins(self, addends: int) -> int:
        return min(MOST_JOINS, max(2, _JOINED_COLUMNS // len(self.summary.classes)))


def _span(values: Sequence[str]) -> range | None:
    """The whole numbers among `values` as a range, unless that would be mostly gaps."""
    whole = [int(value) for value in values if value.lstrip("-").isdecimal()] or [0]
    low, high = min(whole), max(whole)
    fits = max(-low, high) < 2**62 and high - low < min(SMALL, 4 * len(whole) + 100)
    return range(low, high + 1) if fits else None
