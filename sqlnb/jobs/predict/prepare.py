"""Readies a model and some rows for one scoring statement."""

from collections.abc import Mapping
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Reading
from sqlnb.jobs.predict.sample import ScoringSample
from sqlnb.method import matching
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Combination
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.plan import Access, Task, Workload
from sqlnb.method.target import EVERY_ROW
from sqlnb.store import fetching, parameters
from sqlnb.store.handle import Job

_PREDICTING = Workload()


def features_of(job: Job) -> dict[str, Column]:
    """Under the rows' own names."""
    return job.revision.spec.derive(job.source.read(job.revision.spec.inputs))


def matched_features_of(job: Job) -> dict[str, Column]:
    """Under the model's own names, for a statement that does not score."""
    store, revision, workload = job.store, job.revision, Workload(task=Task.MATCH)
    if job.together and revision.has_evidence:
        return matched_to(parameters.current(store, revision, workload), features_of(job))
    return matched_to(parameters.brought(store, revision, job.source.db, workload), features_of(job))


def label_of(job: Job) -> Column:
    """The rows' target, matched to the model's classes."""
    spec = job.revision.spec
    label = job.source.read({spec.target: spec.target_reading})[spec.target]
    if spec.multi_label:
        found = job.source.count_labels(label).keys() - {EVERY_ROW}
        return matching.corrected(
            label,
            matching.corrections(found - {*job.revision.labels}, matching.spellings_of(job.revision.labels)),
        )
    return matching.matched(label, job.revision.labels) if spec.label_reading is Reading.TEXT else label


def parameters_for(job: Job, workload: Workload) -> Parameters:
    """For a statement to run now. Away from the model's database the model has to be inlined."""
    # A live model's table would be counted again each time that the statement read the model.
    if not job.together or job.revision.spec.live:
        return parameters.brought(job.store, job.revision, job.source.db, workload)
    return parameters.current(job.store, job.revision, workload)


def prepared(
    job: Job,
    warned: set[str] | None = None,
    model: Parameters | None = None,
    workload: Workload = _PREDICTING,
) -> tuple[Parameters, Unscored]:
    """The rows keep no column yet. With `warned`, warn of the other features that the model knows little of.

    `model` is given for a statement that is kept. For any other, the rows' number is added to the `workload`.
    """
    if model is not None and _outlasts_types(job, model):
        job = replace(job, source=replace(job.source, retypable=True))
    if model is None and (workload.reasons or workload.task is Task.EXPLAIN):
        job = replace(job, source=job.source.steady())
    inputs = job.source.read(job.revision.spec.inputs)
    features, given = job.revision.spec.derive(inputs), {}
    sample = ScoringSample(job, features)
    if model is not None:
        features = matched_to(model, features)
    elif job.row is not None:
        row = job.revision.spec.derive_row(job.row)
        found = fetching.row_corrections(job.store, job.revision, row)
        plan = parameters.plan_for(
            job.source.db.dialect, job.revision, replace(workload, size=1, few=True), Access.INLINED
        )
        model = Parameters(plan, fetching.for_row(job.store, job.revision, row, found))
        if workload.reasons:
            # The effect of one part of a combination depends on the term's other values.
            model.fetched.update(fetching.load(job.store, job.revision, model.spec.of_kind(Combination)))
        features, given = _corrected(features, found), {x: Sql("FALSE") for x in features if x not in row}
    else:
        model = parameters_for(job, replace(workload, size=sample.size, few=sample.few))
        # The few rows that were seen are all that will be scored, so most often no cell needs matching.
        whole = sample.whole
        features = (
            _corrected(features, sample.corrections) if whole else matched_to(model, features, sample.cells)
        )
    if warned is not None:
        sample.warn_of_unknown(warned)
    return model, Unscored(job.source.relation, features, {}, given=given, inputs=inputs)


def _outlasts_types(job: Job, model: Parameters) -> bool:
    """Whether a kept statement has to read its table even if that is made again with strings for numbers.

    PostgreSQL lets nobody do that under a view. A view of DuckDB's that is too wide to follow its model fails then.
    """
    return not job.view or (model.follows and not model.dialect.fixed_view_types)


def _corrected(features: Mapping[str, Column], found: Mapping[str, Mapping[str, str]]) -> dict[str, Column]:
    return {name: matching.corrected(column, found.get(name, {})) for name, column in features.items()}
