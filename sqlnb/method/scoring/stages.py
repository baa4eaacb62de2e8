"""Arranges the addends of a score into SELECTs that an engine can run."""

from collections.abc import Iterator, Sequence

from sqlnb.core.dialect import Sql
from sqlnb.method.kinds.keys import MOST_JOINS
from sqlnb.method.scoring.parts import Addend, Parameters, read_from

#: On a vectorised engine, the columns that the joins of one SELECT may bring.
_JOINED_COLUMNS = 1_000


def stages(model: Parameters, addends: Sequence[Addend]) -> Iterator[tuple[list[Addend], list[Sql]]]:
    """For each SELECT of sql/score/sum.sql, its addends, and the cells that it passes on to later ones."""
    dialect, classes = model.dialect, len(model.labels)
    if dialect.vectorised:
        size = min(MOST_JOINS, max(2, _JOINED_COLUMNS // classes))
    else:
        size = min(dialect.max_joins - 1, dialect.max_columns // (3 * classes) - 1)
        size = max(1, min(size, max(dialect.stage_joins, len(addends) // 10)))
    if dialect.arrays and sum(bool(addend.join) for addend in addends) <= size:
        size = len(addends)
    for first in range(0, len(addends), size):
        so_far = [Addend({}, read_from("r", model.columns), certain=True)] if first else []
        later = dict.fromkeys(cell for addend in addends[first + size :] for cell in addend.cells)
        yield [*so_far, *addends[first : first + size]], list(later)
