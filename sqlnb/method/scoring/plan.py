"""Decides how one statement scores rows: its shape, what is fetched for it, its keys and its stages."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property
from itertools import accumulate, count

from sqlnb.core.dialect import Dialect
from sqlnb.core.render import expand
from sqlnb.core.types import Family, Reading
from sqlnb.method.categories import listing_terms, matched_features
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Categorical, Counts, Text
from sqlnb.method.kinds.keys import Codes
from sqlnb.method.matching import as_spelled, respelled
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary

#: A term with at most this many values is small: they may be written into a statement.
SMALL = 5_000
#: The most items that are written into a statement for one term, and for all.
_WRITTEN_EACH, _WRITTEN = 100_000, 300_000
#: About how long a number is when it is written out.
NUMBER_BYTES = 20
#: The most categories that get codes on an engine without arrays, where a CASE tries them in turn.
_MOST_CASES = 20
#: Without PIVOT, the long shape compares each class with every other, for each row. It does at most this often.
_MOST_COMPARISONS = 30_000_000
#: About how many tokens a document has.
_TOKENS = 30


class Task(Enum):
    PREDICT = auto()
    EXPLAIN = auto()
    MATCH = auto()  #: only finds the known value that each cell stands for


@dataclass(frozen=True)
class Workload:
    """What a statement is for. The default is to predict any number of rows."""

    #: How many rows there are, if that is known, and whether a sample would hold them all.
    size: int | None = None
    few: bool = False
    #: Whether the statement becomes a view or a function, whose reader may want only one row.
    in_view: bool = False
    task: Task = Task.PREDICT
    #: Whether the result has a column for each class.
    class_columns: bool = True
    #: Whether the statement must suit any classes, even if it is slower for that.
    any_classes: bool = False
    #: Whether the result has reasons, which look each term up by itself.
    reasons: bool = False
    #: How many models share the statement, as those of a cross-validation do.
    models: int = 1


class Access(Enum):
    """How a statement gets at the model."""

    INLINED = auto()  #: all of it is written into the statement, which may then run anywhere
    CURRENT = auto()  #: it reads one revision, of which the small parts are written into it
    FOLLOWING = auto()  #: nothing is written into it, so that it suits later revisions too


class Shape(StrEnum):
    LONG = "long"  #: joins each row's values to the evidence, and sums by class: long.py
    WIDE = "wide"  #: turns the evidence into a column for each class first: wide.py
    BY_LABEL = "by label"  #: as the long shape, but with a row for each class to the end: by_label.py


@dataclass(frozen=True)
class Plan:
    """The choices that suit most engines. One that needs others has a subclass, named in planners.py."""

    dialect: Dialect
    spec: Spec
    summary: Summary
    workload: Workload
    access: Access
    #: Whether the statement reads evidence from the model table. If not, it has it inlined or works it out.
    stored: bool
    #: The most values, and the most numbers of evidence, that are written into the statement.
    value_room: int = _WRITTEN
    evidence_room: int = _WRITTEN

    @classmethod
    def can_follow(cls, spec: Spec) -> bool:
        """Whether the engine can score this model well with none of it written into the statement."""
        return True

    @property
    def indexed(self) -> bool:
        return self.dialect.indexed and self.stored

    @cached_property
    def shape(self) -> Shape:
        """The wide shape costs more to start, and less for each row."""
        workload = self.workload
        # Without an index, each row would read all the evidence.
        within_row = self.indexed and workload.in_view
        if workload.reasons:
            return Shape.LONG if within_row else Shape.WIDE
        if workload.any_classes or (
            within_row and self.access is Access.FOLLOWING and not workload.class_columns
        ):
            return Shape.BY_LABEL
        if workload.size is None:
            return Shape.LONG if within_row else Shape.WIDE
        return Shape.LONG if self._long_is_quicker(workload.size) else Shape.WIDE

    @property
    def names_classes(self) -> bool:
        """Whether the statement suits only the classes that the model has now."""
        explains = self.workload.task is Task.EXPLAIN and self.access is Access.FOLLOWING
        return not (explains or self.shape is Shape.BY_LABEL)

    def _long_is_quicker(self, rows: int) -> bool:
        comparisons = rows * len(self.summary.classes) ** 2
        return self.indexed and self._few_beside_model(rows) and comparisons <= _MOST_COMPARISONS

    def _few_beside_model(self, rows: int) -> bool:
        """Whether these rows' lookups and sums take less time than the wide shape does to pivot the model."""
        each = len(self.spec.terms) + _TOKENS * len(self.spec.of_kind(Text)) + len(self.summary.classes) // 8
        return self.workload.few or rows * each <= sum(size.values for size in self.summary.terms.values())

    @cached_property
    def fetched_terms(self) -> Collection[int]:
        """The terms whose evidence must be fetched, to be written into the statement."""
        if self.access is Access.FOLLOWING or self.workload.task is Task.MATCH:
            return ()
        if self.access is Access.INLINED:
            return self.spec.numbered.keys()
        return {*self.spec.of_kind(Counts), *self.literal_terms}

    @cached_property
    def literal_terms(self) -> Collection[int]:
        """Those of them that the wide shape looks up among literals. It pivots the others' evidence in SQL."""
        if self.access is Access.INLINED:
            return self.spec.numbered.keys()
        if (self.access, self.shape, self.workload.task) != (Access.CURRENT, Shape.WIDE, Task.PREDICT):
            return ()
        room = min(self.evidence_room, self.dialect.max_statement // NUMBER_BYTES)
        return self._within(room, filter(self.is_small, self.spec.numbered), len(self.summary.classes))

    @cached_property
    def fetched_vocabularies(self) -> Collection[int]:
        """The terms whose values must be fetched, so that cells are matched to literals."""
        spec = self.spec
        if self.access is Access.FOLLOWING:
            return ()
        if self.access is Access.INLINED:
            return set(matched_features(spec, self.summary).values())
        listing = set(listing_terms(spec, self.summary).values())
        # A combination has far more values than its features have categories.
        terms = (n for n in listing if self.is_small(n) or not isinstance(spec.numbered[n], Categorical))
        return self._within(self.value_room, terms, 1)

    def is_small(self, term: int) -> bool:
        return self.summary.size(term).values <= SMALL

    def _within(self, room: int, terms: Iterable[int], items_each: int) -> set[int]:
        """As many of the terms as there is room for, with so many items for each value."""
        sizes = sorted((self.summary.size(number).values * items_each, number) for number in terms)
        totals = accumulate(size for size, _ in sizes)
        return {
            number
            for (size, number), total in zip(sizes, totals, strict=True)
            if size <= _WRITTEN_EACH and total <= room
        }

    def has_codes(self, term: int) -> bool:
        """Whether the wide shape looks this term up by a small number, if its values allow, and not by its text."""
        return term in self.literal_terms

    def codes(self, column: Column, known: Collection[str]) -> Codes | None:
        """Numbers a feature's categories, unless they are too many."""
        if not 0 < len(known) <= (SMALL if self.dialect.arrays else _MOST_CASES):
            return None
        values, cell = sorted(known), as_spelled(column)
        numbers = dict(zip(values, count()))
        second = respelled(column, numbers)
        # A string that has to be mended is found at the second try.
        is_plain = cell.type.family is Family.TEXT and cell.reading is Reading.TEXT and not cell.type.choices
        first = cell.group if second and is_plain else cell.text
        sql = expand(self.dialect, "position_or_next", first, values, second)
        return Codes(numbers, cell.text, sql)

    def stage_size(self, addends: int, joins: int) -> int:
        """How many addends one SELECT of sql/score/stages.sql has, given their number and how many need a join."""
        most = self._most_joins(addends)
        return addends if self.dialect.arrays and joins <= most else most

    def _most_joins(self, addends: int) -> int:
        dialect = self.dialect
        limit = min(dialect.max_joins - 1, dialect.max_columns // (3 * len(self.summary.classes)) - 1)
        return max(1, min(limit, max(dialect.stage_joins, addends // 10)))
