"""One column of a combination: its categories or its bins, and a value for where it is missing."""

import hashlib
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from sqlnb.columns import Column
from sqlnb.dialects import Sql
from sqlnb.kinds.base import Counting, Values
from sqlnb.kinds.binned import bin_names, bin_of, check_cuts
from sqlnb.render import macros
from sqlnb.types import Reading, number_text

MISSING = "(missing)"
#: A category has a backslash put before each of these, so that no two combinations are spelled alike.
SPECIAL = ("\\", "&", "|", MISSING)


@dataclass(frozen=True)
class Axis:
    column: str
    reading: Reading
    cuts: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        check_cuts(self.cuts or ())

    @cached_property
    def alias(self) -> Sql:
        """Terms that share an axis share its cell, so each row is binned once."""
        return Sql("a" + hashlib.sha256(repr(self).encode()).hexdigest()[:12])

    @cached_property
    def bins(self) -> list[str] | None:
        """The name of each bin, by its code."""
        return None if self.cuts is None else [*bin_names(self.cuts), MISSING]

    def size(self, counting: Counting) -> int:
        return len(self.bins) if self.bins else counting.distinct(self.column) + 1

    def group(self, columns: Mapping[str, Column]) -> Sql:
        """The cheapest thing to GROUP BY."""
        column = columns[self.column]
        if self.cuts is None:
            return column.group
        return bin_of(column, self.cuts, range(len(self.cuts) + 1), len(self.cuts) + 1)

    def key(self, columns: Mapping[str, Column]) -> Sql:
        """What to join on: a bin's code, or a category's name."""
        return self.group(columns) if self.bins else self._category(columns[self.column])

    def name_of_group(self, columns: Mapping[str, Column], group: Sql) -> Sql:
        column = columns[self.column]
        return self.name_of_key(columns, group) if self.bins else self._category(column.grouped(group))

    def name_of_key(self, columns: Mapping[str, Column], key: Sql) -> Sql:
        return Sql(macros(columns[self.column].dialect, "cells").named(key, self.bins)) if self.bins else key

    def _category(self, column: Column) -> Sql:
        return Sql(macros(column.dialect, "cells").category(column.text, SPECIAL, MISSING))

    def name(self, row: Values) -> str:
        """The name of one row's bin or category, in Python."""
        value = row.get(self.column)
        if value is None:
            return MISSING
        if self.bins:
            return self.bins[bisect_right(self.cuts or (), float(value))]
        text = value if isinstance(value, str) else str(number_text(value))
        for special in SPECIAL:
            text = text.replace(special, "\\" + special)
        return text
