"""The statement that lists what each value adds to each class's score."""

from collections.abc import Mapping

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand
from sqlnb.core.types import ColumnType, Family
from sqlnb.method.columns import Column
from sqlnb.method.kinds.axis import MISSING
from sqlnb.method.kinds.base import cell_name
from sqlnb.method.output import check_names
from sqlnb.method.rollup import rolled_terms
from sqlnb.method.scoring.parts import ROW_ID, Parameters, Unscored
from sqlnb.method.scoring.statements import carried_cells, statement, unstored
from sqlnb.method.scoring.values import values_of
from sqlnb.method.smoothing import labels_sql

EXPLAIN_COLUMNS = ("label", "feature", "value", "contribution")


def explain_sql(
    model: Parameters,
    rows: Unscored,
    prefix: str = "",
    inputs: Mapping[str, Column] | None = None,
    label_type: ColumnType | None = None,
) -> Sql:
    """Given the rows' own columns as `inputs`, combinations and derived features are rolled up into those."""
    dialect, spec, whole = model.dialect, model.spec, Family.INTEGER
    names = [prefix + name for name in EXPLAIN_COLUMNS]
    check_names(dialect, rows.kept or (), names)
    carried, kept = carried_cells(model, rows)
    shares = rolled_terms(spec) if inputs else {}
    unrolled = {number: term for number, term in spec.numbered.items() if number not in shares}
    listed = values_of(model, unrolled, rows, list(carried))
    rolled = values_of(model, {number: spec.numbered[number] for number in shares}, rows, [ROW_ID])
    cells = {**carried, **listed.cells, **rolled.cells}
    columns, shown = {}, {}
    for number, (name, column) in enumerate((inputs or {}).items(), len(spec.terms) + 1):
        if any(name in some for some in shares.values()):
            columns[name], shown[number] = number, cell_name(number, "shown")
            cells[shown[number]] = rows.features.get(name, column).text
    features = [(number, term.feature) for number, term in spec.numbered.items()]
    features += [(number, name) for name, number in columns.items()]
    credited = [(number, columns[name], share) for number in shares for name, share in shares[number].items()]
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
        shares=dialect.rows({"term": whole, "whole": whole, "share": Family.FLOAT}, credited),
        shown=shown,
        missing=MISSING,
        features=dialect.rows({"term": whole, "feature": Family.TEXT}, features),
        labels=labels_sql(dialect, model.labels) if model.plan.names_classes else None,
        label_type=label_type or spec.label,
        output=names,
    )
