"""The long shape's addends as scalar subqueries, for a view on an engine without `lateral_in_views`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.scoring.parts import Addend, Parameters, Unscored


def addends(model: Parameters, rows: Unscored) -> Iterator[Addend]:
    dialect, sql = model.dialect, macros(model.dialect, "score/subqueries")
    if terms := model.spec.of_kind(Lookup):
        keys = {number: rows.text_key(number, term) for number, term in terms.items()}
        cells = {name: cell for key in keys.values() for name, cell in key.cells.items()}
        value = sql.cell({number: key.sql for number, key in keys.items()})
        yield _summed(model, cells, sql.terms(list(keys)), value, cell_name(0, "sums"))
    for number, term in model.spec.of_kind(Text).items():
        repeating = replace(term, once=False, model="multinomial")
        tokens = sql.marked(repeating.tokens(dialect, term.document(rows.features)))
        items = number, cell_of(number, "tokens"), term.distinct
        cells = {cell_name(number, "tokens"): Sql(tokens)}
        addend = _summed(model, cells, sql.items(*items), sql.token(items[1]), cell_name(number, "sums"))
        if term.length_power:
            addend = replace(
                addend, computed={**addend.computed, cell_name(number, "length"): sql.length(*items)}
            )
        yield addend.for_length(dialect, cell_of(number, "length"), term.length_power)


def _summed(model: Parameters, cells: Mapping[Sql, Sql], values: Sql, value: Sql, name: Sql) -> Addend:
    sql, classes = macros(model.dialect, "score/subqueries"), len(model.labels)
    adds = {
        field: [sql.sum(name, i * classes + k) for k in range(classes)]
        for i, field in enumerate(model.fields)
    }
    return Addend(
        cells, None, adds, computed={name: sql.sums(values, value, model.relation, model.fields, classes)}
    )
