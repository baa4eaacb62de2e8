"""Reads a feature's value as a category or a bin, in SQL and in Python.

A term of one feature takes the plain value. A combination takes its *name*, which is escaped, and is MISSING for a
missing cell.
"""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family, Reading, as_printed, number_text
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Values
from sqlnb.method.kinds.bins import bin_names, bin_of, check_cuts
from sqlnb.method.kinds.keys import JoinKey, Numbering, cell_code

MISSING = "(missing)"
#: A category has a backslash put before each of these, so that no two combinations are written alike.
SPECIAL = ("\\", "&", "|", MISSING)


def category_text(name: str) -> str:
    """The text of the category that has this name."""
    return re.sub(r"\\(.)", r"\1", name)


def _escaped(text: str) -> str:
    for special in SPECIAL:
        text = text.replace(special, "\\" + special)
    return text


def alias_of(*facts: object) -> Sql:
    """Terms that share an axis share its cells, so each row is binned once."""
    return Sql("a" + hashlib.sha256(repr(facts).encode()).hexdigest()[:12])


@dataclass(frozen=True)
class Axis:
    column: str
    reading: Reading
    cuts: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        check_cuts(self.cuts or ())

    @cached_property
    def alias(self) -> Sql:
        return alias_of(self)

    @cached_property
    def bins(self) -> list[str] | None:
        """The name of each bin, by its code."""
        return None if self.cuts is None else [*bin_names(self.cuts), MISSING]

    @property
    def matched(self) -> bool:
        return self.reading is Reading.TEXT and self.cuts is None

    def size(self, counting: Counting) -> int:
        """About how many values it has, without MISSING."""
        return counting.distinct[self.column] if self.cuts is None else len(self.cuts) + 1

    def value(self, row: Values) -> str | None:
        """One row's category or bin, in Python."""
        cell = row.get(self.column)
        if cell is None:
            return None
        if self.bins:
            return self.bins[bisect_right(self.cuts or (), as_printed(cell))]
        return cell if isinstance(cell, str) else number_text(cell)

    def cell(self, columns: Mapping[str, Column]) -> Column:
        """The same in SQL."""
        column = columns[self.column]
        if self.cuts is None:
            return column
        name = bin_of(column, self.cuts, tuple(map(column.dialect.text, bin_names(self.cuts))), Sql("NULL"))
        return Column(column.dialect, self.column, ColumnType(Family.TEXT), name)

    def group(self, columns: Mapping[str, Column]) -> Sql:
        """The cheapest thing to GROUP BY."""
        column = columns[self.column]
        if self.cuts is None:
            return column.group
        return bin_of(column, self.cuts, range(len(self.cuts) + 1), len(self.cuts) + 1)

    def code(
        self, name: Sql, columns: Mapping[str, Column], numbering: Numbering, *, missing: bool = False
    ) -> JoinKey | None:
        """The value as a small number, in a cell of this name. With `missing`, a missing cell has the last code."""
        if self.bins:
            return cell_code(name, self.group(columns), dict(zip(self.bins, count())), len(self.bins))
        if not (codes := numbering(self.column)):
            return None
        code = macros(columns[self.column].dialect, "match/codes").category_code(codes, missing)
        return cell_code(name, Sql(code), codes.numbers, len(codes.numbers) + 1 + missing)

    def name(self, row: Values) -> str:
        value = self.value(row)
        return MISSING if value is None else value if self.bins else _escaped(value)

    def name_code(self, columns: Mapping[str, Column], numbering: Numbering) -> JoinKey | None:
        """A code for each name."""
        code = self.code(
            self.alias if self.bins else alias_of(self, "code"), columns, numbering, missing=True
        )
        if self.bins or not code:
            return code
        names = {_escaped(text): i for text, i in code.digits[0].items()}
        return code._replace(digits=[names | {MISSING: code.size - 1}])

    def key(self, columns: Mapping[str, Column]) -> Sql:
        """A bin's code, or a category's name."""
        return self.group(columns) if self.bins else self._category(columns[self.column])

    def name_of_group(self, columns: Mapping[str, Column], group: Sql) -> Sql:
        column = columns[self.column]
        return self.name_of_key(columns, group) if self.bins else self._category(column.grouped(group))

    def name_of_key(self, columns: Mapping[str, Column], key: Sql) -> Sql:
        if not self.bins:
            return key
        return Sql(macros(columns[self.column].dialect, "match/codes").named(key, self.bins))

    def _category(self, column: Column) -> Sql:
        return Sql(macros(column.dialect, "match/codes").category(column.text, SPECIAL, MISSING))
