"""Which of the two shapes scores some rows."""

from enum import StrEnum

from sqlnb.method.scoring.parts import Parameters, Unscored

#: Without PIVOT, the long shape compares each class with every other, for each row. It does at most this often.
_MOST_COMPARISONS = 30_000_000


class Shape(StrEnum):
    LONG = "long"  #: sql/score/long.sql
    WIDE = "wide"  #: sql/score/wide.sql


def choose(model: Parameters, rows: Unscored) -> Shape:
    """Long for few rows and, with an index, for a view, whose reader may want only one. Wide for the rest."""
    if model.dialect.vectorised:
        return Shape.WIDE if rows.size is None else Shape.LONG
    few = rows.size is not None and rows.size * len(model.labels) ** 2 <= _MOST_COMPARISONS
    return Shape.LONG if model.indexed and (few or rows.in_view) else Shape.WIDE
