"""Evaluates a stored model on labelled rows, or cross-validates its settings."""

from dataclasses import replace

from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Input
from sqlnb.jobs.batches import was_counted
from sqlnb.jobs.evaluate.folds import Split, in_blocks
from sqlnb.jobs.evaluate.result import Evaluation, evaluation
from sqlnb.jobs.evaluate.settings import options_of
from sqlnb.jobs.evaluate.sums import Request, measure, nothing_to_measure, predictions_sql
from sqlnb.jobs.evaluate.validation import cross_validate, with_new_groups
from sqlnb.jobs.predict.decision import positive_label
from sqlnb.jobs.predict.prepare import label_of, prepared
from sqlnb.method.columns import Column
from sqlnb.store.handle import Handle, Job


def judge(handle: Handle, rows: Input, split: Split, weight: str | None, request: Request) -> Evaluation:
    rows.refuse_row("A single row cannot be evaluated.")
    if split:
        with handle.reading() as (_, revision):
            options = replace(options_of(revision.spec), weight=weight or revision.spec.weight)
        return cross_validate(handle.databases, rows, options, split, request)
    return handle.run(rows, lambda job: _evaluate(job, weight, request))


def _evaluate(job: Job, weight: str | None, request: Request) -> Evaluation:
    source, revision, spec = job.source, job.revision, job.revision.spec
    rows = Labelled(source, label_of(job), weight_column(job, weight), {})
    if rows.empty:
        raise nothing_to_measure(rows)
    # Refuses a target with so many values that the sums would not be bounded.
    rows.count_classes()
    positive = positive_label(request.positive, spec, revision.summary.classes)
    marked = replace(rows, source=in_blocks(source)) if request.blocks else rows
    predictions = predictions_sql(*prepared(job, set()), marked, revision.labels, blocks=request.blocks)
    sums = measure(rows, [predictions], revision.labels, positive, request)
    seen = was_counted(job, None if rows.weight else sum(cell.n for cell in sums.cells))
    found = evaluation(sums, spec, revision.summary.classes, rows, on_training_rows=seen)
    options = replace(options_of(spec), weight=rows.weight.name if rows.weight else None)
    return found if seen else with_new_groups(found, rows, options, Split())


def weight_column(job: Job, weight: str | None) -> Column | None:
    """A model that was trained with weights uses them again, if these rows have that column."""
    source, spec = job.source, job.revision.spec
    if weight is None and spec.weight and spec.weight.lower() in map(str.lower, source.types):
        weight = spec.weight
    return source.read({weight: Reading.NUMBER})[weight] if weight else None
