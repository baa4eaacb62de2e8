"""Evaluates a stored model on labelled rows, or cross-validates its settings."""

from dataclasses import replace
from functools import partial

from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Input
from sqlnb.jobs.batches import was_counted
from sqlnb.jobs.evaluate.findings import evaluation
from sqlnb.jobs.evaluate.folds import Split, in_blocks
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.evaluate.scored import Part, Scored
from sqlnb.jobs.evaluate.settings import options_of
from sqlnb.jobs.evaluate.sums import nothing_to_measure
from sqlnb.jobs.evaluate.validation import check_rereadable, cross_validate, with_new_groups
from sqlnb.jobs.predict.prepare import label_of, prepared
from sqlnb.jobs.predict.result import Result
from sqlnb.method.columns import Column
from sqlnb.store.handle import Handle, Job


def judge(handle: Handle, rows: Input, split: Split, weight: str | None, request: Request) -> Evaluation:
    rows.refuse_row("A single row cannot be evaluated.")
    if split:
        with handle.reading() as (_, revision):
            options = replace(options_of(revision.spec), weight=weight or revision.spec.weight)
        return cross_validate(handle.databases, rows, options, split, request)
    found = handle.run(rows, lambda job: _evaluate(scored_by(job, weight, request, set()), request))
    return replace(found, _mistakes=partial(_mistakes, handle, rows, weight))


def _mistakes(handle: Handle, rows: Input, weight: str | None) -> Result:
    check_rereadable(rows, "A list of mistakes")
    return Result(handle, rows, lambda job, use: scored_by(job, weight, Request()).mistakes(use))


def scored_by(job: Job, weight: str | None, request: Request, warned: set[str] | None = None) -> Scored:
    job = replace(job, source=job.source.steady())
    source, revision, classes = job.source, job.revision, job.revision.summary.classes
    rows = Labelled(source, label_of(job), weight_column(job, weight), {})
    request.check(rows)
    request.positive_label(revision.spec, classes)
    if rows.empty:
        raise nothing_to_measure(rows)
    # Refuses a target with so many values that the sums would not be bounded.
    rows.count_classes()
    part = Part(*prepared(job, warned), replace(rows, source=in_blocks(source)) if request.blocks else rows)
    return Scored(job.store, revision, source, rows=rows, parts=[part], trained=classes)


def _evaluate(scored: Scored, request: Request) -> Evaluation:
    rows = scored.rows

    found = evaluation(scored, request, lambda n: was_counted(scored, None if rows.weight else n))
    options = replace(options_of(scored.revision.spec), weight=rows.weight.name if rows.weight else None)
    return found if found.on_training_rows else with_new_groups(found, rows, options, Split())


def weight_column(job: Job, weight: str | None) -> Column | None:
    """A model that was trained with weights uses them again, if these rows have that column."""
    source, spec = job.source, job.revision.spec
    if weight is None and spec.weight and spec.weight.lower() in map(str.lower, source.types):
        weight = spec.weight
    return source.read({weight: Reading.NUMBER})[weight] if weight else None
