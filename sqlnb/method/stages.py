"""Arranges the pieces of a score into SELECTs that an engine can run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.render import render, spell
from sqlnb.method.kinds.base import Piece
from sqlnb.method.schema import PRIOR
from sqlnb.method.weights import Weights

ROWS = Sql("sqlnb_rows")

#: With `joins_copy_columns`: the joins of one SELECT, those of one group, and the columns that they may bring.
_MOST_JOINS, _GROUP_JOINS, _GROUP_COLUMNS = 64, 25, 1_000


class Stage(NamedTuple):
    """One SELECT of sql/sums.sql."""

    name: Sql
    reads: Sql
    carry: Sequence[Sql]
    #: Each sum's name, its addends that are never NULL, and the others.
    sums: list[tuple[Sql, list[Sql], list[Sql]]]
    joins: list[Sql]
    aliases: list[Sql]


def arranged(
    pieces: Sequence[Piece], carry: Sequence[Sql], weights: Weights, bulk: bool, table: Sql | None
) -> tuple[Sequence[Piece], list[Stage]]:
    """The stages that end in sqlnb_scores, and the pieces that they are made of."""
    dialect = weights.dialect
    if not dialect.joins_copy_columns:
        size = max(1, min(dialect.max_joins - 1, dialect.max_columns // (3 * len(weights.labels)) - 1))
        size = min(size, max(dialect.stage_joins, len(pieces) // 10))
        return pieces, list(_chain(pieces, carry, weights, size))
    # Every join would hold a copy of every column that passes through it, which is quadratic in a wide model.
    while len(joined := [piece for piece in pieces if piece.join]) > _MOST_JOINS:
        groups = [joined[i : i + _GROUP_JOINS] for i in range(0, len(joined), _GROUP_JOINS)]
        plain = [piece for piece in pieces if not piece.join]
        pieces = [
            *plain,
            *(
                _side_by_side(group, Sql(f"g{len(joined)}_{i}"), weights, bulk, table)
                for i, group in enumerate(groups)
            ),
        ]
    size = max(2, _GROUP_COLUMNS // len(weights.labels))
    return pieces, list(_chain(pieces, carry, weights, size if len(joined) > size else len(pieces) or 1))


def _chain(pieces: Sequence[Piece], carry: Sequence[Sql], weights: Weights, size: int) -> Iterator[Stage]:
    """The first stage starts from the priors. Each passes on its sums and the cells that later ones read."""
    prior_join, priors = weights.constants(PRIOR, Sql("t0"), weights.fields) or (None, {})
    reads = ROWS
    for first in range(0, len(pieces) or 1, size):
        some, later = pieces[first : first + size], pieces[first + size :]
        name = Sql(f"sqlnb_stage{first // size}" if later else "sqlnb_scores")
        cells = dict.fromkeys(cell for piece in later for cell in piece.cells)
        stage = _stage(name, reads, [*carry, *cells], some, _sums_of(Sql("r"), weights) if first else priors)
        yield stage._replace(joins=[*stage.joins, prior_join]) if prior_join and not first else stage
        reads = name


def _side_by_side(
    pieces: Sequence[Piece], alias: Sql, weights: Weights, bulk: bool, table: Sql | None
) -> Piece:
    """Some pieces as one: summed in a SELECT of their own, which is joined back by row number."""
    dialect, number = weights.dialect, Sql("row_id")
    zero = {field: [dialect.double(0)] * len(weights.labels) for field in weights.fields}
    cells = {name: cell for piece in pieces for name, cell in piece.cells.items()}
    if table:
        # A table is read again, so that a filter on the rows reaches each scan by way of their ids.
        named = [Sql(f"{x} AS {name}") for name, x in (cells | {number: spell(dialect, "row_id")}).items()]
        reads = Sql(f"({render(dialect, 'select', columns=named, relation=table)})")
        cells = {number: spell(dialect, "checked_row_id")}
    else:
        reads, cells[number] = ROWS, spell(dialect, "row_number")
    stage = _stage(alias, reads, [number], pieces, zero)
    join = render(dialect, "join_back", stage=stage, bulk=bulk, fence=Sql(""))
    return Piece(cells, join, _sums_of(alias, weights), rereads=not table, certain=True)


def _sums_of(alias: Sql, weights: Weights) -> dict[str, list[Sql | None]]:
    return {
        field: [Sql(f"{alias}.{field}{k}") for k in range(len(weights.labels))] for field in weights.fields
    }


def _stage(
    name: Sql,
    reads: Sql,
    carry: Sequence[Sql],
    pieces: Sequence[Piece],
    starts: Mapping[str, Sequence[Sql | None]],
) -> Stage:
    def addends(field: str, k: int, *, certain: bool) -> list[Sql]:
        some = (piece for piece in pieces if field in piece.adds and piece.certain == certain)
        return [x for piece in some if (x := piece.adds[field][k])]

    sums = [
        (Sql(f"{field}{k}"), [Sql(start), *addends(field, k, certain=True)], addends(field, k, certain=False))
        for field in starts
        for k, start in enumerate(starts[field])
    ]
    joined = [piece for piece in pieces if piece.join]
    return Stage(
        name, reads, carry, sums, [Sql(p.join) for p in joined], [p.alias for p in joined if p.alias]
    )
