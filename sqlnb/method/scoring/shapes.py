"""Which of the two shapes scores some rows."""

from enum import StrEnum

from sqlnb.method.kinds import Text
from sqlnb.method.scoring.parts import Parameters, Unscored

#: Without PIVOT, the long shape compares each class with every other, for each row. It does at most this often.
_MOST_COMPARISONS = 30_000_000
#: About how many tokens a document has.
_TOKENS = 30


class Shape(StrEnum):
    LONG = "long"  #: sql/score/long.sql and within_row.sql
    WIDE = "wide"  #: sql/score/wide.sql


def choose(model: Parameters, rows: Unscored) -> Shape:
    """Long for rows that are few, or few beside the model, and with an index for a view, whose reader may want only
    one. Wide for the rest."""
    spec, classes, vectorised = model.spec, len(model.labels), model.dialect.vectorised
    if rows.size is None or not (model.indexed or vectorised):
        return Shape.LONG if model.indexed and rows.in_view else Shape.WIDE
    # In about the time of one row's lookups and its sums by class, the wide shape pivots this many values.
    each = (len(spec.terms) + _TOKENS * len(spec.of_kind(Text)) + classes // 8) * (10 if vectorised else 1)
    few = rows.few or rows.size * each <= sum(size.values for size in model.summary.terms.values())
    return Shape.LONG if few and (vectorised or rows.size * classes**2 <= _MOST_COMPARISONS) else Shape.WIDE
