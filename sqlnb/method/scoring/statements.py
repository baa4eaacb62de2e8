"""The statement that scores rows, and the start that `explain` shares with it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, render
from sqlnb.core.sharing import shared
from sqlnb.core.types import ColumnType, Family
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.output import Output, check_names
from sqlnb.method.schema import EVIDENCE, PRIOR
from sqlnb.method.scoring import by_label, constants, long
from sqlnb.method.scoring.parts import ROW_ID, UNSTORED, Addend, Parameters, Unscored, read_from
from sqlnb.method.scoring.plan import Shape
from sqlnb.method.scoring.planners import planner
from sqlnb.method.scoring.reasons import Reasons
from sqlnb.method.scoring.values import values_of


def predict_sql(model: Parameters, rows: Unscored, output: Output, *, typed: bool = True) -> Sql:
    """Unless they are `typed` as the target is, predictions are the labels as the model stores them."""
    dialect, spec, labels = model.dialect, model.spec, model.labels
    names = output.names(dialect, labels)
    check_names(dialect, rows.kept or (), names.all)
    if model.plan.shape is Shape.BY_LABEL:
        return by_label_sql(model, rows, output, typed=typed)
    carried, kept = carried_cells(model, rows)
    relative, wide = spec.target_kind.relative and not output.scores, None
    if model.plan.shape is Shape.LONG:
        shaped, relations = list(long.addends(model, rows)), unstored(model)
    else:
        wide = planner(dialect).wide(model, rows, relative=relative)
        # With all its evidence written out, it reads none.
        reads = wide.relations or model.definition
        shaped, relations = wide.addends, unstored(model) | wide.relations if reads else {}
    prior = constants.constants(model, PRIOR, Sql("prior"), model.fields)._replace(certain=True)
    addends = [prior, *shaped, *constants.addends(model, rows, relative=relative)]
    reasons = Reasons(model, rows, wide, output.reasons, relative=relative) if output.reasons else None
    carry = carried | (reasons.cells if reasons else {})
    cells = {**carry, **{name: cell for addend in addends for name, cell in addend.cells.items()}}
    return statement(
        "score/predict",
        model,
        rows,
        cells=cells or {Sql("nothing"): Sql("1")},
        relations=relations | (reasons.relations if reasons else {}),
        reread=ROW_ID in cells,
        stages=list(_stages(model, addends, model.columns)),
        reasons=reasons,
        reason_stages=list(_stages(model, reasons.addends, reasons.summed)) if reasons else [],
        own_carry=list(carried),
        # The faster way to add up what may be NULL is twice as long, which a large model would pay for in planning.
        bulk=not model.plan.workload.few and len(addends) * len(labels) <= 500,
        carry=list(carry),
        kept=kept,
        labels=[
            expand(dialect, "label_as", dialect.text(label), _label_type(model, typed)) for label in labels
        ],
        as_text=not typed,
        decision=output,
        costs=output.extra_costs,
        output=names,
    )


def by_label_sql(
    model: Parameters,
    rows: Unscored,
    output: Output,
    probabilities: Callable[[Sql, Sql], Sql] | None = None,
    *,
    typed: bool,
) -> Sql:
    """`probabilities` gives an aggregate of each class's label and probability, for a last column. It needs an index."""
    (carried, kept), dialect = carried_cells(model, rows), model.dialect
    if dialect.indexed:
        found = by_label.class_rows(model, rows)
        cells = {name: cell for some in found for name, cell in some.cells.items()}
        template, parts = "score/by_label", dict[str, object](found=found)
    else:
        values = values_of(model, model.spec.numbered, rows, [ROW_ID])
        cells = {**values.cells, ROW_ID: expand(dialect, "row_number")}
        template, parts = "score/by_label_joined", {"values": values}
    return statement(
        template,
        model,
        rows,
        **parts,
        cells={**carried, **cells},
        relations=unstored(model),
        reread=ROW_ID in cells,
        carry=list(carried),
        kept=kept,
        label_type=_label_type(model, typed),
        as_text=not typed,
        decision=output,
        costs=output.extra_costs,
        output=output.names(dialect, model.labels),
        probabilities=probabilities,
    )


def _label_type(model: Parameters, typed: bool) -> ColumnType:
    return model.spec.label if typed else ColumnType(Family.TEXT)


def _stages(
    model: Parameters, addends: Sequence[Addend], columns: Iterable[Sql]
) -> Iterator[tuple[list[Addend], list[Sql]]]:
    """For each SELECT of sql/score/stages.sql, its addends, and the cells that it passes on to later ones."""
    size = model.plan.stage_size(len(addends), len({addend.join for addend in addends if addend.join}))
    for first in range(0, len(addends), size or 1):
        so_far = [Addend({}, read_from("r", columns), certain=True)] if first else []
        later = dict.fromkeys(cell for addend in addends[first + size :] for cell in addend.cells)
        yield [*so_far, *addends[first : first + size]], list(later)


def unstored(model: Parameters) -> dict[Sql, Sql]:
    """The relation of the WITH clause that stands for the evidence, if that is not stored."""
    if model.relation != UNSTORED:
        return {}
    return {UNSTORED: model.definition or model.dialect.rows(EVIDENCE, list(model.fetched.rows()))}


def statement(
    template: str, model: Parameters, rows: Unscored, /, cells: Mapping[Sql, Sql], **context: object
) -> Sql:
    """Render a template that starts with sql/score/rows.sql."""
    columns = len(model.labels) if model.plan.names_classes else 1
    barrier = expand(model.dialect, *(("view_barrier", columns) if model.in_view else ("barrier",)))
    identifying = []
    if model.dialect.recomputes and ROW_ID in cells:
        cells, carried = (
            {name: x for name, x in cells.items() if name != ROW_ID},
            carried_cells(model, rows)[0],
        )
        identifying = [Sql(f"r.{name}") for name in cells if name not in carried]
    context |= {"cells": cells, "identifying": identifying, "barrier": Sql(barrier and f" {barrier}")}
    return render(model.dialect, template, model=model, rows=rows, **context)


def carried_cells(model: Parameters, rows: Unscored) -> tuple[dict[Sql, Sql], list[Sql]]:
    """What goes with each row, under names of our own, and how the result gives it back."""
    dialect = model.dialect
    if rows.kept is None:
        row, whole = expand(dialect, "row_as_struct"), expand(dialect, "struct_as_row", cell_of(0, "kept"))
        # Packed after the steps that work out shared parts, the row would have their columns too.
        return {cell_name(0, "kept"): shared(row)}, [whole]
    carried = {cell_name(i, "kept"): value for i, value in enumerate(rows.kept.values())}
    kept = [Sql(f"r.{cell} AS {dialect.name(name)}") for cell, name in zip(carried, rows.kept, strict=True)]
    return carried | ({Sql("ordinal"): rows.order} if rows.order else {}), kept
