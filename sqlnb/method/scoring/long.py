"""The addends of the long shape, sql/score/long.sql: one for all of a row's cells, and one for each document."""

from collections.abc import Iterator, Mapping

from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.scoring import subqueries
from sqlnb.method.scoring.parts import ROW_ID, Addend, Parameters, Unscored

#: Picking each term's cell takes time that grows with the square of their number.
_MOST_CELLS = 200


def addends(model: Parameters, rows: Unscored) -> Iterator[Addend]:
    if rows.in_view and not model.dialect.lateral_in_views:
        yield from subqueries.addends(model, rows)
        return
    dialect, values = model.dialect, macros(model.dialect, "score/values")
    for i, terms in enumerate(chunked_items(model.spec.of_kind(Lookup), _MOST_CELLS)):
        keys = {number: rows.text_key(number, term) for number, term in terms.items()}
        cells = {name: cell for key in keys.values() for name, cell in key.cells.items()}
        if model.indexed:
            relation = expand(dialect, "row_values", {number: key.sql for number, key in keys.items()}, cells)
        else:
            select = values.of_cells([ROW_ID], [(number, key.sql, 1) for number, key in keys.items()])
            relation = Sql(f"({select}) AS c")
        yield _summed(model, cells, relation, cell_name(i, "cells"))
    for number, term in model.spec.of_kind(Text).items():
        tokens = cell_of(number, "tokens")
        if model.indexed:
            relation = expand(dialect, "row_tokens", number, tokens)
        else:
            relation = Sql(f"({values.of_tokens([ROW_ID], number, tokens, 0)}) AS c")
        cells = {cell_name(number, "tokens"): term.tokens(dialect, term.document(rows.features))}
        addend = _summed(model, cells, relation, cell_name(number, "t"))
        yield addend.for_length(dialect, expand(dialect, "list_length", tokens), term.length_power)


def _summed(model: Parameters, cells: Mapping[Sql, Sql], values: Sql, alias: Sql) -> Addend:
    dialect, shape, classes = model.dialect, macros(model.dialect, "score/long"), len(model.labels)
    arguments = values, model.relation, model.fields, classes, alias
    adds = model.columns_of(alias)
    if model.indexed:
        join = shape.within_row(*arguments)
        adds = {
            name: [
                expand(dialect, "lateral_sum", alias, Sql(f"{name}{k}"), i * classes + k)
                for k in range(classes)
            ]
            for i, name in enumerate(model.fields)
        }
    else:
        join, cells = shape.by_row_number(*arguments), {**cells, ROW_ID: expand(dialect, "row_number")}
    return Addend(cells, Sql(join), adds, rereads=not model.indexed)
