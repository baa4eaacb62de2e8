"""DuckDB's choices. It has no index to look evidence up in, but pivots it fast, and works a column at a time."""

from collections.abc import Collection
from functools import cached_property

from sqlnb.method.columns import Column
from sqlnb.method.kinds.keys import Codes
from sqlnb.method.scoring.duckdb.codes import enum_codes, range_codes, text_codes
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

    def codes(self, column: Column, known: Collection[str]) -> Codes | None:
        if not 0 < len(known) <= SMALL:
            return None
        brief = len(self.spec.readings) > MOST_JOINS
        return enum_codes(column) or range_codes(column, known) or text_codes(column, known, brief=brief)

    def _most_joins(self, addends: int) -> int:
        return min(MOST_JOINS, max(2, _JOINED_COLUMNS // len(self.summary.classes)))
