"""Looks up one row's values by the model table's index: sql/score/within_row.sql.

The long shape turns what is found into a column for each class, and the by-label shape keeps it as rows.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.scoring.parts import Addend, Parameters, Unscored

#: Picking each term's cell takes time that grows with the square of their number.
MOST_CELLS = 200


class ClassRows(NamedTuple):
    """Rows that each add to one class's score, for the input row `r`."""

    #: Expressions over the input, by name, which the rest reads from `r`.
    cells: Mapping[Sql, Sql]
    #: What follows FROM.
    rows: Sql
    #: The class of each of those rows, and by field what it adds.
    k: Sql
    adds: Mapping[str, Sql]
    #: An expression over `r` that multiplies all of it, if there is one.
    factor: Sql | None = None
    #: The class's label, which only the prior's rows give.
    label: Sql | None = None


def lookups(model: Parameters, rows: Unscored) -> Iterator[ClassRows]:
    """For the terms that have one value in a row, and for each text."""
    sql, values = macros(model.dialect, "score/within_row"), macros(model.dialect, "score/values")
    for terms in chunked_items(model.spec.of_kind(Lookup), MOST_CELLS):
        keys = rows.text_keys(terms)
        cells = {name: cell for key in keys.values() for name, cell in key.cells.items()}
        adds = {field: values.added(field) for field in model.fields}
        yield ClassRows(cells, sql.of_cells(model, keys, cells), values.class_of(), adds)
    for number, term in model.spec.of_kind(Text).items():
        tokens, based = cell_of(number), model.has_bases(term)
        yield ClassRows(
            {cell_name(number): sql.tokens(model, rows, term)},
            sql.of_tokens(model, number, term, tokens),
            values.class_of(based),
            {field: sql.added_by_tokens(field, based) for field in model.fields},
            sql.token_factor(model, number, term, tokens) if term.length_power else None,
        )


def addends(model: Parameters, rows: Unscored) -> Iterator[Addend]:
    """Those of the long shape."""
    dialect = model.dialect
    for position, found in enumerate(lookups(model, rows)):
        alias = cell_name(position, "t")
        sums = macros(dialect, "score/within_row").in_columns(model, found, alias)
        adds = {name: expand(dialect, "lateral_sum", alias, name, i) for i, name in enumerate(model.columns)}
        yield (
            Addend(found.cells, adds, sums)
            if dialect.lateral
            else Addend(found.cells, adds, computed={alias: sums})
        )
