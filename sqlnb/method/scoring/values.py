"""The rows to score as one row for each value, which `explain` lists, and which are summed if there is no index."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family
from sqlnb.method.kinds import Term, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.scoring.parts import Parameters, Unscored


class Values(NamedTuple):
    """SELECTs of `carry`, term, value and amount, which read `cells`."""

    carry: Sequence[Sql]
    cells: Mapping[Sql, Sql]
    #: Those whose value picks the evidence, and those to which the term's constants apply.
    keyed: Sequence[Sql]
    constants: Sequence[Sql]


def values_of(model: Parameters, terms: Mapping[int, Term], rows: Unscored, carry: Sequence[Sql]) -> Values:
    dialect = model.dialect
    sql, keys, documents, amounts = macros(dialect, "score/values"), rows.text_keys(terms), [], []
    cells = {name: cell for key in keys.values() for name, cell in key.cells.items()}
    values = [(number, key.sql, dialect.double(1)) for number, key in keys.items()]
    for number, term in terms.items():
        if isinstance(term, Text):
            document = term.document(rows.features)
            cells[cell_name(number, "tokens")] = expand(dialect, "term_list", term, document, model.in_view)
            documents.append(sql.of_tokens(carry, number, term, cell_of(number, "tokens"), model.in_view))
        for name, cell, value, density in term.amounts(number, rows.features):
            cells[name], x = cell, Sql(f"r.{name}")
            if value is not None:
                values.append((number, dialect.text(value), x))
            else:
                shown = ("number_text", x, Family.FLOAT) if density else ("null", Family.TEXT)
                amounts.append((number, expand(dialect, *shown), x))
    keyed, constants = (
        [sql.of_cells(carry, some) for some in chunked(each, dialect.max_joins)] for each in (values, amounts)
    )
    return Values(carry, cells, [*keyed, *documents], constants)
