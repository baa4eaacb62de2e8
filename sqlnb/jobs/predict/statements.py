"""Plans the statements of `predict` and `explain` for the rows at hand."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlnb.choose.design import column_names
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.options import Names
from sqlnb.jobs.predict.costs import Costs, read_costs
from sqlnb.jobs.predict.result import Statement, Use
from sqlnb.jobs.predict.unknown import Glance
from sqlnb.jobs.spellings import respelled
from sqlnb.jobs.train import check_storable
from sqlnb.method.columns import Column
from sqlnb.method.output import Output
from sqlnb.method.scoring import EXPLAIN_COLUMNS, Scored, Scorer, explain_sql, predict_sql
from sqlnb.store.handle import Job


def scorer_for(work: Job) -> Scorer:
    """For a statement to run now. Away from the model's database it has to carry every weight."""
    dialect, stored = work.source.db.dialect, work.stored
    return stored.scorer(
        work.store, stored.small_terms(dialect) if work.together else stored.spec.numbered, dialect
    )


def feature_columns(work: Job) -> Mapping[str, Column]:
    return respelled(work, work.stored.spec.derive(work.source.read(work.stored.spec.inputs)))


@dataclass
class Predicting:
    keep: Names
    output: Output
    costs: Costs | None = None
    #: The command line's words for this prediction, so that a stale view can say how to rebuild it.
    options: Sequence[str] = ()
    _warned: set[str] = field(default_factory=set)

    def __call__(self, work: Job, use: Use) -> Statement:
        source, stored = work.source, work.stored
        output = (
            self.output if self.costs is None else replace(self.output, costs=read_costs(self.costs, stored))
        )
        columns = feature_columns(work)
        scorer = _following(work, use, self.options) or scorer_for(work)
        glance = Glance(work, columns)
        glance.warn_of_unknown(self._warned)
        kept = _kept(work, list(source.types) if self.keep is None else column_names(source, self.keep))
        # A table has no order, and sorting a large one would double the work.
        ordered = use is Use.FETCH or (
            use is Use.TABLE and (glance.saw_all or not (source.table or source.volatile))
        )
        position = source.position if ordered else None
        rows = Scored(
            source.relation,
            columns,
            kept,
            position,
            use is Use.VIEW,
            bulk=not glance.saw_all or use is Use.VIEW,
            table=source.relation if use is Use.VIEW and source.has_row_ids else None,
            encoded=not glance.saw_all and source.encoded,
        )
        names = output.names(scorer.dialect, stored.labels).all
        return Statement(predict_sql(scorer, rows, output), [*kept, *names])


@dataclass(frozen=True)
class Explaining:
    keep: Names
    prefix: str

    def __call__(self, work: Job, use: Use) -> Statement:
        source, stored = work.source, work.stored
        names = [self.prefix + name for name in EXPLAIN_COLUMNS]
        if self.keep is None:
            # The features come back as rows, and a target called label would clash.
            skipped = {name.lower() for name in (*stored.spec.inputs, stored.spec.target)}
            keep = [name for name in source.types if name.lower() not in skipped]
        else:
            keep = column_names(source, self.keep)
        kept = _kept(work, keep)
        if not kept and self.keep is None:
            kept = {"row": source.db.spell("row_number")}
        inline = () if work.together else stored.spec.numbered
        scorer = _following(work, use) or stored.scorer(work.store, inline, source.db.dialect)
        position = source.position if use is Use.FETCH else None
        rows = Scored(source.relation, feature_columns(work), kept, position, use is Use.VIEW)
        return Statement(explain_sql(scorer, rows, self.prefix), [*kept, *names])


def command_options(**keywords: object) -> list[str]:
    """Keywords of `predict` as options. Those that are None or False are left out."""
    words = []
    for name, value in keywords.items():
        if value is not None and value is not False:
            typed = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [typed])]
    return words


def _kept(work: Job, names: list[str]) -> dict[str, Sql]:
    return {name: work.source.kept(name) for name in names}


def _following(work: Job, use: Use, options: Sequence[str] = ()) -> Scorer | None:
    """A statement that outlives this call reads the model's views, so that it never gives a stale answer."""
    db, stored = work.source.db, work.stored
    if use not in (Use.VIEW, Use.TEXT):
        return None
    check_storable(db.dialect, stored.spec, "--view" if use is Use.VIEW else "--sql")
    if not work.together:
        if use is Use.VIEW:
            raise SqlnbError("A view cannot follow a model that is kept in another database.", "Use --into.")
        return None
    command = shlex.join(
        ["sqlnb", "predict", "--model", stored.name, *options, *([] if use is Use.VIEW else ["--sql"])]
    )
    return stored.following_scorer(db.dialect, f"`{command}`")
