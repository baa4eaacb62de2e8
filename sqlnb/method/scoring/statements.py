"""The statements that score rows: predictions, and the evidence behind them."""

from collections.abc import Mapping, Sequence

from sqlnb.core.batches import batched
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import macros, render, spell
from sqlnb.core.types import ColumnType, Family
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.output import Output, check_names
from sqlnb.method.schema import EVIDENCE
from sqlnb.method.scoring import constants, long, shapes
from sqlnb.method.scoring.parts import UNSTORED, Parameters, Unscored
from sqlnb.method.scoring.stages import stages
from sqlnb.method.scoring.wide import Wide
from sqlnb.method.smoothing import labels_sql

EXPLAIN_COLUMNS = ("label", "feature", "value", "contribution")


def predict_sql(model: Parameters, rows: Unscored, output: Output, *, typed: bool = True) -> Sql:
    """Unless they are `typed` as the target is, predictions are the labels as the model stores them."""
    dialect, spec, labels = model.dialect, model.spec, model.labels
    names = output.names(dialect, labels)
    check_names(dialect, rows.kept or (), names.all)
    carried, kept = _carried(dialect, rows)
    wide = Wide(model, rows, relative=not output.scores)
    shaped = long.addends(model, rows) if shapes.choose(model, rows) is shapes.Shape.LONG else wide.addends()
    addends = [constants.prior(model), *shaped, *constants.addends(model, rows)]
    cells = {**carried, **{name: cell for addend in addends for name, cell in addend.cells.items()}}
    return _statement(
        "score/predict",
        model,
        rows,
        cells=cells or {Sql("nothing"): Sql("1")},
        relations=wide.relations(),
        reread=any(addend.rereads for addend in addends),
        stages=list(stages(model, addends, list(carried))),
        # The faster way to add up what may be NULL is twice as long, which a large model would pay for in planning.
        bulk=rows.size is None and len(addends) * len(labels) <= 500,
        carry=list(carried),
        kept=kept,
        labels=[
            spell(dialect, "label_as", dialect.text(label), spec.label if typed else ColumnType(Family.TEXT))
            for label in labels
        ],
        zeros=spec.zeros,
        top=len(names.predictions),
        min_probability=output.min_probability,
        costs=None if output.costs is None else _extra_costs(output.costs, labels),
        positive=None if output.threshold is None else labels.index(str(output.positive)),
        threshold=output.threshold,
        output=names,
    )


def _extra_costs(costs: Mapping[tuple[str, str], float], labels: Sequence[str]) -> list[dict[int, float]]:
    """For each predicted class and actual one, what the cost adds to the usual 0 or 1."""
    index = {label: k for k, label in enumerate(labels)}
    extra: list[dict[int, float]] = [{} for _ in labels]
    for (actual, predicted), cost in costs.items():
        extra[index[predicted]][index[actual]] = cost - (actual != predicted)
    return extra


def explain_sql(model: Parameters, rows: Unscored, prefix: str = "") -> Sql:
    dialect, spec, sql = model.dialect, model.spec, macros(model.dialect, "score/values")
    names = [prefix + name for name in EXPLAIN_COLUMNS]
    check_names(dialect, rows.kept or (), names)
    carried, kept = _carried(dialect, rows)
    carry, cells, one = list(carried), dict(carried), dialect.double(1)
    values: list[tuple[int, Sql, Sql]] = []
    amounts: list[tuple[int, Sql, Sql]] = []
    documents = []
    for number, term in spec.numbered.items():
        if isinstance(term, Lookup):
            key = term.text_key(number, rows.features).when(term.conditions(rows.features, rows.given))
            cells |= key.cells
            values.append((number, key.sql, one))
        if isinstance(term, Text):
            cells[cell_name(number, "tokens")] = term.tokens(dialect, term.document(rows.features))
            documents.append(sql.of_tokens(carry, number, cell_of(number, "tokens"), term.length_power))
        for name, cell, value, density in term.amounts(number, rows.features):
            cells[name], x = cell, Sql(f"r.{name}")
            shown = (
                spell(dialect, "number_text", x, Family.FLOAT)
                if density
                else spell(dialect, "null", Family.TEXT)
            )
            (amounts if value is None else values).append(
                (number, shown if value is None else dialect.text(value), x)
            )
    features = [(number, term.feature) for number, term in spec.numbered.items()]
    return _statement(
        "score/explain",
        model,
        rows,
        cells=cells,
        relations={},
        reread=True,
        carry=carry,
        kept=kept,
        values=[*(sql.of_cells(carry, some) for some in batched(values, dialect.max_joins)), *documents],
        constants=[sql.of_cells(carry, some) for some in batched(amounts, dialect.max_joins)],
        model=model.relation,
        indexed=model.indexed,
        features=dialect.rows({"term": Family.INTEGER, "feature": Family.TEXT}, features),
        labels=labels_sql(dialect, model.labels),
        label=spell(dialect, "label_as", Sql("r.label"), spec.label),
        output=names,
    )


def _statement(
    template: str, model: Parameters, rows: Unscored, /, relations: Mapping[Sql, Sql], **context: object
) -> Sql:
    """Render a template that starts with sql/score/rows.sql."""
    dialect = model.dialect
    barrier = spell(dialect, "view_barrier", len(model.labels)) if rows.in_view else spell(dialect, "barrier")
    # With all its evidence written out, a statement of the wide shape reads none.
    read = model.relation == UNSTORED and (relations or UNSTORED in str(context))
    if read:
        definition = model.definition or dialect.rows(EVIDENCE, list(model.fetched.rows()))
        relations = {UNSTORED: definition, **relations}
    return render(
        dialect,
        template,
        source=rows.relation,
        relations=relations,
        guard=model.guard,
        barrier=Sql(barrier and f" {barrier}"),
        ordered=bool(rows.order),
        **context,
    )


def _carried(dialect: Dialect, rows: Unscored) -> tuple[dict[Sql, Sql], list[tuple[Sql, Sql | None]]]:
    """What goes with each row, under names of our own, and how the result gives it back."""
    if rows.kept is None:
        return {Sql("kept0"): spell(dialect, "packed_row")}, [
            (spell(dialect, "unpacked_row", Sql("r.kept0")), None)
        ]
    carried = {cell_name(i, "kept"): value for i, value in enumerate(rows.kept.values())}
    kept: list[tuple[Sql, Sql | None]] = [
        (cell_of(i, "kept"), dialect.name(name)) for i, name in enumerate(rows.kept)
    ]
    return carried | ({Sql("ordinal"): rows.order} if rows.order else {}), kept
