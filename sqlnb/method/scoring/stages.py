"""Arranges the addends of a score into SELECTs that an engine can run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.method.kinds.codes import MOST_JOINS
from sqlnb.method.scoring.parts import Addend, Parameters

#: On a vectorised engine, the columns that the joins of one SELECT may bring.
_JOINED_COLUMNS = 1_000


class Stage(NamedTuple):
    """One SELECT of sql/score/sum.sql."""

    name: Sql
    reads: Sql
    computed: Mapping[Sql, Sql]
    carry: Sequence[Sql]
    #: Each sum's name, its addends that are never NULL, and the others.
    sums: list[tuple[Sql, list[Sql], list[Sql]]]
    joins: list[Sql]
    aliases: list[Sql]


def stages(model: Parameters, addends: Sequence[Addend], carry: Sequence[Sql]) -> Iterator[Stage]:
    """The first addend is the prior. Each stage passes on its sums, and the cells that later ones read."""
    size, reads = _size(model, addends), Sql("sqlnb_rows")
    for first in range(0, len(addends), size):
        some, later = list(addends[first : first + size]), addends[first + size :]
        if first:
            some.insert(0, Addend({}, None, model.columns_of(Sql("r")), certain=True))
        sums = [
            (
                Sql(f"{field}{k}"),
                _summands(some, field, k, certain=True),
                _summands(some, field, k, certain=False),
            )
            for field in model.fields
            for k in range(len(model.labels))
        ]
        name = Sql(f"sqlnb_stage{first // size}" if later else "sqlnb_scores")
        cells = dict.fromkeys(cell for addend in later for cell in addend.cells)
        joins, aliases = [a.join for a in some if a.join], [a.alias for a in some if a.alias]
        computed = {column: x for addend in some for column, x in addend.computed.items()}
        yield Stage(name, reads, computed, [*carry, *cells], sums, joins, aliases)
        reads = name


def _summands(addends: Sequence[Addend], field: str, k: int, *, certain: bool) -> list[Sql]:
    return [x for a in addends if a.certain == certain and field in a.adds and (x := a.adds[field][k])]


def _size(model: Parameters, addends: Sequence[Addend]) -> int:
    """How many addends go into one stage."""
    dialect, classes, joins = model.dialect, len(model.labels), sum(bool(a.join) for a in addends)
    if dialect.vectorised:
        most = min(MOST_JOINS, max(2, _JOINED_COLUMNS // classes))
    else:
        most = min(dialect.max_joins - 1, dialect.max_columns // (3 * classes) - 1)
        most = max(1, min(most, max(dialect.stage_joins, len(addends) // 10)))
    return most if joins > most else len(addends) if dialect.arrays else most
