"""Plans the statements of `predict` and `explain` for the rows at hand."""

import os
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Names
from sqlnb.inputs.mixed import shown
from sqlnb.jobs.predict.decision import Decision
from sqlnb.jobs.predict.prepare import features_of, prepared
from sqlnb.jobs.predict.recipe import Recipe
from sqlnb.jobs.predict.result import Statement, Use
from sqlnb.jobs.storable import check_storable
from sqlnb.method.output import Output
from sqlnb.method.rollup import rolled_terms
from sqlnb.method.scoring.explain import EXPLAIN_COLUMNS, explain_sql
from sqlnb.method.scoring.parts import Parameters
from sqlnb.method.scoring.plan import Task, Workload
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store import parameters
from sqlnb.store.handle import Job


@dataclass
class Predicting:
    keep: Names
    decision: Decision
    #: For a view that is made again: its recipe, which may have costs for classes that are gone for now.
    recipe: Recipe | None = None
    _warned: set[str] = field(default_factory=set)

    def __call__(self, job: Job, use: Use) -> Statement:
        source, output = job.source, self.decision.output(job.revision)
        lasting, workload = _lasting(job, use, output, self.recipe), Workload(reasons=bool(output.reasons))
        model, rows = prepared(job, None if self.recipe else self._warned, lasting, workload)
        if self.recipe and not model.plan.names_classes:
            # It is not made again when a class comes back, so it has that class's costs already.
            output = replace(output, costs=self.recipe.costs or None)
        kept = _kept(job, list(source.types) if self.keep is None else source.match_all(self.keep))
        order = source.position if keeps_order(job, use, few=model.plan.workload.few) else None
        rows = replace(rows, kept=kept, order=order)
        columns, costs = [*kept, *output.names(model.dialect, model.labels).all], self.decision.costs
        files = [Path(costs).expanduser()] if isinstance(costs, str | os.PathLike) else []
        return Statement(predict_sql(model, rows, output), columns, files)


def keeps_order(job: Job, use: Use, *, few: bool) -> bool:
    """A table has no order, and sorting a large one would double the work. A file's rows have nothing else."""
    from_outside = not (job.source.table or job.source.volatile)
    return use is Use.FETCH or (use is Use.TABLE and (few or from_outside))


@dataclass(frozen=True)
class Explaining:
    keep: Names
    prefix: str
    #: Whether to list the terms, and not roll them up into the user's columns.
    terms: bool = False

    def __call__(self, job: Job, use: Use) -> Statement:
        source, spec = job.source, job.revision.spec
        if self.terms and use is Use.VIEW:
            raise SqlnbError("A view explains by column, since the model's terms may change.", "Use --into.")
        if self.keep is None:
            # The features come back as rows, and a target called label would clash.
            skipped = {name.lower() for name in (*spec.inputs, spec.target)}
            keep = [name for name in source.types if name.lower() not in skipped]
        else:
            keep = source.match_all(self.keep)
        kept = _kept(job, keep)
        if not kept and self.keep is None:
            texts = (
                [column.text for column in features_of(job).values()] if source.db.dialect.recomputes else []
            )
            kept = {"row": source.db.expand("row_number_by", texts)}
        lasting = _lasting(job, use, Output(prefix=self.prefix), explains=True)
        model, rows = prepared(job, None, lasting, Workload(task=Task.EXPLAIN))
        rows = replace(rows, kept=kept, order=source.position if use is Use.FETCH else None)
        inputs = None if self.terms or not rolled_terms(spec) else source.read(spec.inputs)
        return Statement(
            explain_sql(model, rows, self.prefix, inputs),
            [*kept, *(self.prefix + name for name in EXPLAIN_COLUMNS)],
        )


def _kept(job: Job, names: list[str]) -> dict[str, Sql]:
    return {name: shown(job.source, name) for name in names}


def _lasting(
    job: Job, use: Use, output: Output, earlier: Recipe | None = None, *, explains: bool = False
) -> Parameters | None:
    """For a statement that outlives this call. It reads the model if it can, so that it never gives a stale answer."""
    db, revision = job.source.db, job.revision
    if use not in (Use.VIEW, Use.TEXT):
        return None
    check_storable(db.dialect, revision.spec, "--view" if use is Use.VIEW else "--sql")
    workload = Workload(task=Task.EXPLAIN if explains else Task.PREDICT, reasons=bool(output.reasons))
    if not job.together:
        if use is Use.VIEW:
            raise SqlnbError("A view cannot follow a model that is kept in another database.", "Use --into.")
        return parameters.inlined(job.store, revision, db.dialect, workload)
    if job.view is None:
        return parameters.following(job.store, revision, "the command that printed this again", workload)
    recipe = Recipe.of(job, job.view, output, explains=explains)
    recipe = replace(recipe, options=earlier.options) if earlier else recipe
    recipe = replace(recipe, stamp=recipe.stamp_for(db.dialect, revision))
    remedy = f"`sqlnb update --model {shlex.quote(revision.name)}`, or make the view again"
    model = parameters.following(job.store, revision, remedy, recipe.workload, output.positive)
    return replace(model, guard=db.render("rebuild/recipe", guard=model.guard, recipe=str(recipe)))
