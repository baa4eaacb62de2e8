"""Readies a model and some rows for one scoring statement."""

from collections.abc import Mapping
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Reading
from sqlnb.jobs.predict.sample import ScoringSample
from sqlnb.method import matching
from sqlnb.method.categories import matched_features
from sqlnb.method.columns import Column
from sqlnb.method.scoring import shapes
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.store import fetching, parameters
from sqlnb.store.handle import Job


def features_of(job: Job) -> dict[str, Column]:
    """Under the rows' own names."""
    return job.revision.spec.derive(job.source.read(job.revision.spec.inputs))


def matched_features_of(job: Job) -> dict[str, Column]:
    """Under the model's own names, for a statement that does not score."""
    revision = job.revision
    if job.together and revision.has_evidence:
        return matched_to(parameters.current(job.store, revision, written=False), features_of(job), bulk=True)
    known = fetching.load(
        job.store, revision, vocabularies=set(matched_features(revision.spec, revision.summary).values())
    )
    return matched_to(
        Parameters(job.source.db.dialect, revision.spec, revision.summary, known), features_of(job)
    )


def label_of(job: Job) -> Column:
    """The rows' target, matched to the model's classes."""
    spec = job.revision.spec
    label = job.source.read({spec.target: spec.label_reading})[spec.target]
    return matching.matched(label, job.revision.labels) if spec.label_reading is Reading.TEXT else label


def parameters_for(job: Job, rows: Unscored) -> Parameters:
    """For a statement to run now. Away from the model's database it has to carry the model."""
    revision = job.revision
    # A live model's table would be counted again each time that the statement read the model.
    if not job.together or revision.spec.live:
        return parameters.carried(job.store, revision, job.source.db.dialect)
    bare = Parameters(job.store.dialect, revision.spec, revision.summary)
    bare = replace(bare, relation=Sql(revision.names.state)) if revision.has_evidence else bare
    return parameters.current(job.store, revision, written=shapes.choose(bare, rows) is shapes.Shape.WIDE)


def prepared(
    job: Job, warned: set[str] | None = None, model: Parameters | None = None
) -> tuple[Parameters, Unscored]:
    """The rows keep no column yet. With `warned`, warn of the other features that the model knows little of.

    `model` is given for a statement that is kept.
    """
    if model is not None and _outlasts_types(job, model):
        job = replace(job, source=replace(job.source, retypable=True))
    features = features_of(job)
    rows = Unscored(job.source.relation, features, {})
    sample = ScoringSample(job, features)
    if model is not None:
        rows = replace(rows, features=matched_to(model, features))
    elif job.row is not None:
        model, rows = _one_row(job, rows, job.revision.spec.derive_row(job.row))
    else:
        model = parameters_for(job, rows := replace(rows, size=sample.size, few=sample.few))
        # The few rows that were seen are all that will be scored, so most often no cell needs matching.
        rows = replace(
            rows,
            features=_corrected(features, sample.corrections)
            if sample.whole
            else matched_to(
                model, features, sample.cells, bulk=shapes.choose(model, rows) is shapes.Shape.WIDE
            ),
        )
    if warned is not None:
        sample.warn_of_unknown(warned)
    return model, rows


def _outlasts_types(job: Job, model: Parameters) -> bool:
    """Whether a kept statement has to read its table even if that is made again with strings for numbers.

    PostgreSQL lets nobody do that under a view. A view of DuckDB's that is too wide to follow its model fails then.
    """
    return not job.view or (model.follows and not model.dialect.fixed_view_types)


def _one_row(job: Job, rows: Unscored, row: Mapping[str, object]) -> tuple[Parameters, Unscored]:
    store, revision = job.store, job.revision
    found = fetching.row_corrections(store, revision, row)
    evidence = fetching.for_row(store, revision, row, found)
    absent = {name: Sql("FALSE") for name in rows.features if name not in row}
    model = Parameters(job.source.db.dialect, revision.spec, revision.summary, evidence)
    return model, replace(rows, features=_corrected(rows.features, found), size=1, few=True, given=absent)


def _corrected(features: Mapping[str, Column], found: Mapping[str, Mapping[str, str]]) -> dict[str, Column]:
    return {name: matching.corrected(column, found.get(name, {})) for name, column in features.items()}
