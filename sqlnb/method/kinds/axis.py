"""One column of a combination: its categories or its bins, and a value for where it is missing."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import Reading, as_printed, number_text
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Values
from sqlnb.method.kinds.binned import bin_names, bin_of, check_cuts

MISSING = "(missing)"
#: A category has a backslash put before each of these, so that no two combinations are spelled alike.
SPECIAL = ("\\", "&", "|", MISSING)
#: Up to this many categories are told apart by a CASE. More are joined on by their text.
FEW = 20


def category_text(name: str) -> str:
    """The text of the category that has this name; empty if it is the missing one."""
    return "" if name == MISSING else re.sub(r"\\(.)", r"\1", name)


def _alias(*facts: object) -> Sql:
    """Terms that share an axis share its cells, so each row is binned once."""
    return Sql("a" + hashlib.sha256(repr(facts).encode()).hexdigest()[:12])


class Coding(NamedTuple):
    """An axis as a small integer and, if it has many categories, their text."""

    cells: Mapping[Sql, Sql]
    code_cell: Sql
    text_cell: Sql | None
    codes: Mapping[str, int]
    size: int


@dataclass(frozen=True)
class Axis:
    column: str
    reading: Reading
    cuts: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        check_cuts(self.cuts or ())

    @cached_property
    def alias(self) -> Sql:
        return _alias(self)

    @cached_property
    def bins(self) -> list[str] | None:
        """The name of each bin, by its code."""
        return None if self.cuts is None else [*bin_names(self.cuts), MISSING]

    def size(self, counting: Counting) -> int:
        return len(self.bins) if self.bins else counting.distinct[self.column] + 1

    def group(self, columns: Mapping[str, Column]) -> Sql:
        """The cheapest thing to GROUP BY."""
        column = columns[self.column]
        if self.cuts is None:
            return column.group
        return bin_of(column, self.cuts, range(len(self.cuts) + 1), len(self.cuts) + 1)

    def key(self, columns: Mapping[str, Column]) -> Sql:
        """A bin's code, or a category's name."""
        return self.group(columns) if self.bins else self._category(columns[self.column])

    def coding(self, columns: Mapping[str, Column], seen: Collection[str]) -> Coding:
        """`seen` are the names that the model has counted. Any other category matches no weight."""
        if self.bins:
            codes = {name: code for code, name in enumerate(self.bins)}
            return Coding({self.alias: self.group(columns)}, self.alias, None, codes, len(codes))
        column = columns[self.column]
        cells, names = macros(column.dialect, "cells"), sorted(set(seen) - {MISSING})
        listed = names if len(names) <= FEW else []
        code_cell, text_cell = _alias(self, listed), None if listed else _alias(self, "text")
        # The missing value is 0. Categories that are not listed are all 1, and told apart by their text.
        found = {code_cell: Sql(cells.category_code(column.text, list(map(category_text, listed))))}
        if text_cell:
            found[text_cell] = Sql(cells.or_empty(column.text))
        codes = {name: code if listed else 1 for code, name in enumerate(names, 2)}
        return Coding(found, code_cell, text_cell, {MISSING: 0, **codes}, len(listed) + 2)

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
            return self.bins[bisect_right(self.cuts or (), as_printed(value))]
        text = value if isinstance(value, str) else str(number_text(value))
        for special in SPECIAL:
            text = text.replace(special, "\\" + special)
        return text
