"""Looks a value's weights up by its position in a list, for a model too wide to join each feature."""

from sqlnb.dialects import Dialect, Sql
from sqlnb.kinds.base import Piece, Scoring, Term, cell_name, cell_of
from sqlnb.kinds.categorical import Categorical
from sqlnb.render import spell
from sqlnb.types import Family

#: Up to this many features, joins are faster.
_WIDE = 64
#: A longer list takes too long to search.
_LONGEST = 2_000


def is_wide(dialect: Dialect, terms: int, classes: int) -> bool:
    return dialect.joins_copy_columns and terms > _WIDE and classes <= 8


def indexed(term: Term, number: int, scoring: Scoring) -> list[Piece] | None:
    """The term's pieces, or None if it has to be joined."""
    dialect, weights = scoring.dialect, scoring.weights
    entries = weights.known.get(number)
    if not (isinstance(term, Categorical) and entries and len(entries) <= _LONGEST):
        return None
    values = dialect.array(list(entries), Family.TEXT)
    position = spell(dialect, "position_in", values, term.cell(scoring.columns).text)
    adds: dict[str, list[Sql | None]] = {field: [None] * len(weights.labels) for field in weights.fields}
    for field, k, _ in weights.columns:
        base = weights.relative and field == "weight"
        numbers = [entry[field][k] - (entry[field][0] if base else 0) for entry in entries.values()]
        adds[field][k] = spell(dialect, "item_at", dialect.array(numbers, Family.FLOAT), cell_of(number))
    return [Piece({cell_name(number): position}, None, adds)]
