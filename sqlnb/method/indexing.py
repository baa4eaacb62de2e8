"""Looks a value's weights up by its position in a list, for a model too wide to join each feature."""

from collections.abc import Sequence

from sqlnb.core.dialect import Dialect
from sqlnb.core.render import spell
from sqlnb.core.types import Family
from sqlnb.method.kinds.base import Piece, Scoring, cell_name, cell_of
from sqlnb.method.kinds.categorical import Categorical
from sqlnb.method.pivoted import PivotedWeights
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary

#: Up to this many features, joins are faster.
_WIDE = 64
#: A longer list takes too long to search.
_LONGEST = 2_000


def terms_to_index(dialect: Dialect, spec: Spec, summary: Summary) -> list[int]:
    if not (dialect.pivots and dialect.joins_copy_columns and len(spec.terms) > _WIDE):
        return []
    categorical = (number for number, term in spec.numbered.items() if isinstance(term, Categorical))
    return [number for number in categorical if 0 < summary.size(number).values <= _LONGEST]


def indexed(term: Categorical, number: int, values: Sequence[str], scoring: Scoring) -> Piece:
    """`values` are all that the term has counted, in order of code points."""
    dialect, weights = scoring.dialect, scoring.weights
    assert isinstance(weights, PivotedWeights)
    start, adds = weights.listed(number, len(values), cell_of(number))
    listed, text = dialect.array(values, Family.TEXT), term.cell(scoring.columns).text
    position = spell(dialect, "position_in", listed, text, len(values), start)
    return Piece({cell_name(number): position}, None, adds, certain=True)
