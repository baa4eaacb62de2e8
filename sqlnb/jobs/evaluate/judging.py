"""Evaluates a stored model on labelled rows, or cross-validates its settings."""

from dataclasses import replace

from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Input
from sqlnb.jobs.evaluate.result import Evaluation, evaluation
from sqlnb.jobs.evaluate.settings import options_of
from sqlnb.jobs.evaluate.sums import measure, nothing_to_measure, predictions_sql
from sqlnb.jobs.evaluate.validation import cross_validate
from sqlnb.jobs.predict.statements import feature_columns, scorer_for
from sqlnb.jobs.predict.unknown import Glance
from sqlnb.store.handle import Handle, Job
from sqlnb.store.revision import retrying


def judge(
    handle: Handle, rows: Input, folds: int | None, weight: str | None, *, curves: bool = False
) -> Evaluation:
    if rows.row is not None:
        raise SqlnbError("A single row cannot be evaluated.", "Give a table, query, file or data frame.")
    if folds is not None:
        with handle.reading() as (_, stored):
            options = replace(options_of(stored.spec), weight=weight or stored.spec.weight)
        return cross_validate(handle.databases, rows, options, folds, curves=curves)

    def attempt() -> Evaluation:
        with handle.working(rows) as work:
            return _evaluate(work, weight, curves)

    return retrying(attempt)


def _evaluate(work: Job, weight: str | None, curves: bool) -> Evaluation:
    source, stored, spec = work.source, work.stored, work.stored.spec
    rows, columns = _labelled(work, weight), feature_columns(work)
    if rows.empty:
        raise nothing_to_measure(rows)
    # Refuses a target with so many values that the sums would not be bounded.
    rows.count_classes()
    scorer, glance = scorer_for(work), Glance(work, columns)
    glance.warn_of_unknown(set())
    predictions = predictions_sql(scorer, rows, columns, stored.labels, bulk=not glance.saw_all)
    sums = measure(rows, [predictions], stored.labels, curves=curves)
    seen = bool(source.identity) and source.identity == spec.source_id
    return evaluation(sums, spec, stored.summary.classes, rows, on_training_rows=seen)


def _labelled(work: Job, weight: str | None) -> Labelled:
    """A model that was trained with weights uses them again, if these rows have that column."""
    source, spec = work.source, work.stored.spec
    if weight is None and spec.weight and spec.weight.lower() in map(str.lower, source.types):
        weight = spec.weight
    label = source.read({spec.target: spec.label_reading})[spec.target]
    return Labelled(source, label, source.read({weight: Reading.NUMBER})[weight] if weight else None, {})
