"""Which of the two shapes scores some rows, and how much of the model it wants fetched first."""

from enum import StrEnum

from sqlnb.core.dialect import Dialect
from sqlnb.method.kinds import Categorical, Lookup
from sqlnb.method.kinds.codes import MOST_CODES
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary

#: Without PIVOT, the long shape compares each class with every other, for each row. It does at most this often.
_MOST_COMPARISONS = 30_000_000
#: The most numbers that are written into a statement for one term, and for all.
_WRITTEN_EACH, _WRITTEN_IN_ALL = 100_000, 300_000


class Shape(StrEnum):
    LONG = "long"  #: sql/score/long.sql
    WIDE = "wide"  #: sql/score/wide.sql


def choose(model: Parameters, rows: Unscored) -> Shape:
    """Long for few rows and, with an index, for a view, whose reader may want only one. Wide for the rest."""
    if model.dialect.vectorised:
        return Shape.WIDE if rows.size is None else Shape.LONG
    few = rows.size is not None and rows.size * len(model.labels) ** 2 <= _MOST_COMPARISONS
    return Shape.LONG if model.indexed and (few or rows.in_view) else Shape.WIDE


def small_terms(dialect: Dialect, spec: Spec, summary: Summary) -> list[int]:
    """The terms that are worth fetching: on a vectorised engine their values, to give them codes; else their evidence."""
    numbers_each = 1 if dialect.vectorised else len(summary.classes)
    small, total = [], 0
    for number in sorted(spec.numbered, key=lambda number: summary.size(number).values):
        term, size = spec.numbered[number], summary.size(number).values * numbers_each
        uncoded = not isinstance(term, Lookup) or (isinstance(term, Categorical) and size > MOST_CODES)
        if size <= min(_WRITTEN_EACH, _WRITTEN_IN_ALL - total) and not (dialect.vectorised and uncoded):
            small.append(number)
            total += size
    return small
