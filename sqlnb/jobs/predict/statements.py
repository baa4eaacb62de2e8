"""Plans the statements of `predict` and `explain` for the rows at hand."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlnb.choose.design import column_names
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Names
from sqlnb.jobs.predict.decision import Decision
from sqlnb.jobs.predict.prepare import prepared
from sqlnb.jobs.predict.result import Statement, Use
from sqlnb.jobs.train import check_storable
from sqlnb.method.scoring.parts import Parameters
from sqlnb.method.scoring.statements import EXPLAIN_COLUMNS, explain_sql, predict_sql
from sqlnb.store import parameters
from sqlnb.store.handle import Job


@dataclass
class Predicting:
    keep: Names
    decision: Decision
    #: The command line's words for this prediction, so that a stale view can say how to rebuild it.
    options: Sequence[str] = ()
    _warned: set[str] = field(default_factory=set)

    def __call__(self, job: Job, use: Use) -> Statement:
        source, output = job.source, self.decision.output(job.stored)
        model, rows = prepared(job, self._warned, _lasting(job, use, self.options))
        kept = _kept(job, list(source.types) if self.keep is None else column_names(source, self.keep))
        order = source.position if _keeps_order(job, use, few=rows.size is not None) else None
        rows = replace(rows, kept=kept, order=order, in_view=use is Use.VIEW)
        return Statement(
            predict_sql(model, rows, output), [*kept, *output.names(model.dialect, model.labels).all]
        )


def _keeps_order(job: Job, use: Use, *, few: bool) -> bool:
    """A table has no order, and sorting a large one would double the work. A file's rows have nothing else."""
    from_outside = not (job.source.table or job.source.volatile)
    return use is Use.FETCH or (use is Use.TABLE and (few or from_outside))


@dataclass(frozen=True)
class Explaining:
    keep: Names
    prefix: str

    def __call__(self, job: Job, use: Use) -> Statement:
        source, spec = job.source, job.stored.spec
        if self.keep is None:
            # The features come back as rows, and a target called label would clash.
            skipped = {name.lower() for name in (*spec.inputs, spec.target)}
            keep = [name for name in source.types if name.lower() not in skipped]
        else:
            keep = column_names(source, self.keep)
        kept = _kept(job, keep)
        if not kept and self.keep is None:
            kept = {"row": source.db.spell("row_number")}
        model, rows = prepared(job, None, _lasting(job, use))
        rows = replace(
            rows, kept=kept, order=source.position if use is Use.FETCH else None, in_view=use is Use.VIEW
        )
        return Statement(
            explain_sql(model, rows, self.prefix), [*kept, *(self.prefix + name for name in EXPLAIN_COLUMNS)]
        )


def command_options(**keywords: object) -> list[str]:
    """Keywords of `predict` as options. Those that are None or False are left out."""
    words = []
    for name, value in keywords.items():
        if value is not None and value is not False:
            typed = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [typed])]
    return words


def _kept(job: Job, names: list[str]) -> dict[str, Sql]:
    return {name: job.source.kept(name) for name in names}


def _lasting(job: Job, use: Use, options: Sequence[str] = ()) -> Parameters | None:
    """For a statement that outlives this call. It reads the model if it can, so that it never gives a stale answer."""
    db, stored = job.source.db, job.stored
    if use not in (Use.VIEW, Use.TEXT):
        return None
    check_storable(db.dialect, stored.spec, "--view" if use is Use.VIEW else "--sql")
    if not job.together:
        if use is Use.VIEW:
            raise SqlnbError("A view cannot follow a model that is kept in another database.", "Use --into.")
        return parameters.carried(job.store, stored, db.dialect)
    command = ["sqlnb", "predict", "--model", stored.name, *options, *([] if use is Use.VIEW else ["--sql"])]
    return parameters.following(db, stored, f"`{shlex.join(command)}`")
