"""The addends of the long shape: sql/score/within_row.sql where the evidence has an index, and else long.sql."""

from collections.abc import Iterator, Mapping

from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros, render
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.scoring.parts import ROW_ID, Addend, Parameters, Unscored, read_from
from sqlnb.method.scoring.values import values_of

#: Picking each term's cell takes time that grows with the square of their number.
_MOST_CELLS = 200


def addends(model: Parameters, rows: Unscored) -> Iterator[Addend]:
    dialect, lookups, texts = model.dialect, model.spec.of_kind(Lookup), model.spec.of_kind(Text)
    if model.indexed:
        sql = macros(dialect, "score/within_row")
        for terms in chunked_items(lookups, _MOST_CELLS):
            keys, alias = rows.text_keys(terms), cell_name(min(terms), "t")
            cells = {name: cell for key in keys.values() for name, cell in key.cells.items()}
            yield _within_row(model, cells, alias, sql.sum_cells(model, alias, keys, cells))
        for number, term in texts.items():
            alias, cells = cell_name(number, "t"), {cell_name(number): sql.tokens(model, rows, term)}
            sums = sql.sum_tokens(model, rows, alias, number, term, cell_of(number))
            yield _within_row(model, cells, alias, sums)
    elif lookups or texts:
        values = values_of(model, {**lookups, **texts}, rows, [ROW_ID])
        cells = {**values.cells, ROW_ID: expand(dialect, "row_number")}
        join = render(dialect, "score/long", model=model, values=values.keyed)
        yield Addend(cells, read_from("t", model.columns), join)


def _within_row(model: Parameters, cells: Mapping[Sql, Sql], alias: Sql, sums: Sql) -> Addend:
    dialect = model.dialect
    adds = {name: expand(dialect, "lateral_sum", alias, name, i) for i, name in enumerate(model.columns)}
    return Addend(cells, adds, sums) if dialect.lateral else Addend(cells, adds, computed={alias: sums})
