"""Which of the two shapes scores some rows."""

from enum import StrEnum

from sqlnb.method.kinds import Text
from sqlnb.method.scoring.parts import Parameters, Unscored

#: Without PIVOT, the long shape compares each class with every other, for each row. It does at most this often.
_MOST_COMPARISONS = 30_000_000
#: About how many tokens a document has.
_TOKENS = 30


class Shape(StrEnum):
    LONG = "long"  #: sql/score/long.sql
    WIDE = "wide"  #: sql/score/wide.sql


def choose(model: Parameters, rows: Unscored) -> Shape:
    """Long for few rows. With an index, also for rows that are few beside the model, and for a view, whose reader may
    want only one. Wide for the rest."""
    if model.dialect.vectorised:
        return Shape.LONG if rows.few else Shape.WIDE
    if not model.indexed or rows.size is None:
        return Shape.LONG if model.indexed and rows.in_view else Shape.WIDE
    # In about the time of one row's lookups and its sums by class, the wide shape pivots this many values.
    lookups = rows.size * (
        len(model.spec.terms) + _TOKENS * len(model.spec.of_kind(Text)) + len(model.labels) // 8
    )
    few = rows.few or lookups <= sum(size.values for size in model.summary.terms.values())
    return Shape.LONG if few and rows.size * len(model.labels) ** 2 <= _MOST_COMPARISONS else Shape.WIDE
