"""One column of a combination: its categories or its bins, and a value for where it is missing."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import Reading, as_printed, number_text
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Values
from sqlnb.method.kinds.binned import bin_names, bin_of, check_cuts
from sqlnb.method.kinds.keys import JoinKey, category_code, listed_code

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

    @property
    def matched(self) -> bool:
        return self.reading is Reading.TEXT and self.cuts is None

    def code(self, columns: Mapping[str, Column], known: Mapping[str, Collection[str]]) -> JoinKey | None:
        if self.bins:
            return listed_code(self.alias, self.group(columns), self.bins, len(self.bins))
        name, values = alias_of(self, "code"), known.get(self.column, ())
        if not (code := category_code(columns[self.column], values, name, missing=True)):
            return None
        names = {_escaped(text): i for text, i in code.digits[0].items()}
        return code._replace(digits=[names | {MISSING: code.size - 1}])

    def name_of_group(self, columns: Mapping[str, Column], group: Sql) -> Sql:
        column = columns[self.column]
        return self.name_of_key(columns, group) if self.bins else self._category(column.grouped(group))

    def name_of_key(self, columns: Mapping[str, Column], key: Sql) -> Sql:
        return (
            Sql(macros(columns[self.column].dialect, "match/codes").named(key, self.bins))
            if self.bins
            else key
        )

    def _category(self, column: Column) -> Sql:
        return Sql(macros(column.dialect, "match/codes").category(column.text, SPECIAL, MISSING))

    def name(self, row: Values) -> str:
        """The name of one row's bin or category, in Python."""
        value = row.get(self.column)
        if value is None:
            return MISSING
        if self.bins:
            return self.bins[bisect_right(self.cuts or (), as_printed(value))]
        return _escaped(value if isinstance(value, str) else str(number_text(value)))
