"""The statement that lists what each value adds to each class's score."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Lookup, Term, Text
from sqlnb.method.kinds.axis import MISSING
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.output import check_names
from sqlnb.method.rollup import rolled_terms
from sqlnb.method.scoring.parts import ROW_ID, Parameters, Unscored
from sqlnb.method.scoring.statements import carried_cells, statement, unstored
from sqlnb.method.smoothing import labels_sql

EXPLAIN_COLUMNS = ("label", "feature", "value", "contribution")


class _Values(NamedTuple):
    """Some terms' values in each row, as SELECTs of `carry`, term, value and amount that read `cells`."""

    carry: Sequence[Sql]
    cells: Mapping[Sql, Sql]
    #: Those whose value picks the evidence, and those to which the term's constants apply.
    keyed: Sequence[Sql]
    constants: Sequence[Sql]


def explain_sql(
    model: Parameters, rows: Unscored, prefix: str = "", inputs: Mapping[str, Column] | None = None
) -> Sql:
    """Given the rows' own columns as `inputs`, combinations and derived features are rolled up into those."""
    dialect, spec = model.dialect, model.spec
    names = [prefix + name for name in EXPLAIN_COLUMNS]
    check_names(dialect, rows.kept or (), names)
    carried, kept = carried_cells(dialect, rows)
    shares = rolled_terms(spec) if inputs else {}
    listed = _values(
        dialect, {n: t for n, t in spec.numbered.items() if n not in shares}, rows, list(carried)
    )
    rolled = _values(dialect, {number: spec.numbered[number] for number in shares}, rows, [ROW_ID])
    cells = {**carried, **listed.cells, **rolled.cells}
    columns, shown = {}, {}
    for number, (name, column) in enumerate((inputs or {}).items(), len(spec.terms) + 1):
        if any(name in some for some in shares.values()):
            columns[name], shown[number] = number, cell_name(number, "shown")
            cells[shown[number]] = rows.features.get(name, column).text
    features = [(number, term.feature) for number, term in spec.numbered.items()]
    return statement(
        "score/explain",
        model,
        rows,
        cells=cells | ({ROW_ID: expand(dialect, "row_number")} if shown else {}),
        relations=unstored(model),
        reread=True,
        kept=kept,
        listed=listed,
        rolled=rolled,
        shares=dialect.rows(
            {"term": Family.INTEGER, "whole": Family.INTEGER, "share": Family.FLOAT},
            [(number, columns[name], share) for number in shares for name, share in shares[number].items()],
        ),
        shown=shown,
        missing=MISSING,
        model=model.relation,
        indexed=model.indexed,
        features=dialect.rows(
            {"term": Family.INTEGER, "feature": Family.TEXT},
            [*features, *((number, name) for name, number in columns.items())],
        ),
        labels=labels_sql(dialect, model.labels),
        label=expand(dialect, "label_as", Sql("r.label"), spec.label),
        output=names,
    )


def _values(dialect: Dialect, terms: Mapping[int, Term], rows: Unscored, carry: Sequence[Sql]) -> _Values:
    sql, cells, documents = macros(dialect, "score/values"), dict[Sql, Sql](), []
    values: list[tuple[int, Sql, Sql]] = []
    amounts: list[tuple[int, Sql, Sql]] = []
    for number, term in terms.items():
        if isinstance(term, Lookup):
            key = rows.text_key(number, term)
            cells |= key.cells
            values.append((number, key.sql, dialect.double(1)))
        if isinstance(term, Text):
            cells[cell_name(number, "tokens")] = term.tokens(dialect, term.document(rows.features))
            documents.append(sql.of_tokens(carry, number, cell_of(number, "tokens"), term.length_power))
        for name, cell, value, density in term.amounts(number, rows.features):
            cells[name], x = cell, Sql(f"r.{name}")
            if value is not None:
                values.append((number, dialect.text(value), x))
            elif density:
                amounts.append((number, expand(dialect, "number_text", x, Family.FLOAT), x))
            else:
                amounts.append((number, expand(dialect, "null", Family.TEXT), x))
    keyed, constants = (
        [sql.of_cells(carry, some) for some in chunked(each, dialect.max_joins)] for each in (values, amounts)
    )
    return _Values(carry, cells, [*keyed, *documents], constants)
