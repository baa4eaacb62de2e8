"""Plans a scoring statement, and fetches what the plan asks for.

A statement that runs now is `brought` or `current`. One that is kept is `following` where it can be.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import ModelChanged, SqlnbError, raising
from sqlnb.core.render import render
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.engines.errors import Denied
from sqlnb.engines.session import Session, scratch_name
from sqlnb.method.categories import matched_features
from sqlnb.method.evidence import Evidence
from sqlnb.method.schema import SCORED
from sqlnb.method.scoring.parts import Parameters
from sqlnb.method.scoring.plan import Access, Plan, Workload
from sqlnb.method.scoring.planners import planner
from sqlnb.store.fetching import evidence_relation, evidence_rows, load
from sqlnb.store.revision import SIGNATURE, Revision


def plan_for(dialect: Dialect, revision: Revision, workload: Workload, access: Access) -> Plan:
    stored = revision.has_evidence and access is not Access.INLINED
    return planner(dialect).plan(dialect, revision.spec, revision.summary, workload, access, stored)


def inlined(db: Database, revision: Revision, dialect: Dialect, workload: Workload) -> Parameters:
    """All of the model is written into the statement, which may then run anywhere."""
    plan = plan_for(dialect, revision, workload, Access.INLINED)
    return Parameters(plan, load(db, revision, plan.fetched_terms, plan.fetched_vocabularies))


def brought(store: Database, revision: Revision, db: Session, workload: Workload) -> Parameters:
    """For a statement that runs now in `db`, and cannot read the model. It is inlined, unless it is too large."""
    model = inlined(store, revision, db.dialect, workload)
    if not model.fits and isinstance(db, Database):
        # Without the right to make a table, the statement may just fit. If not, its refusal says so.
        with suppress(Denied):
            table = db.rows_relation(
                SCORED, evidence_rows(store, revision), db.qualify(Name((), scratch_name()))
            )
            plan = replace(model.plan, access=Access.CURRENT, stored=True)
            return replace(_fitting(store, revision, plan), relation=table)
    return model


def _fitting(db: Database, revision: Revision, plan: Plan) -> Parameters:
    """With as much written out as the engine's limit on a statement's length allows.

    Values come before evidence, since they save each row more time. Nothing is fetched twice.
    """

    def within(values: int, evidence: int) -> Parameters:
        less = replace(plan, value_room=values, evidence_room=evidence)
        return Parameters(less, load(db, revision, less.fetched_terms, less.fetched_vocabularies))

    values, evidence = plan.value_room, plan.evidence_room
    if (model := within(values, evidence)).fits:
        return model
    while values and not within(values, 0).fits:
        values //= 2
    while not (model := within(values, evidence)).fits and evidence:
        evidence //= 2
    return model


def current(
    db: Database, revision: Revision, workload: Workload, stale: SqlnbError | None = None
) -> Parameters:
    """The statement reads this very revision, and raises `stale` on any other."""
    model = _fitting(db, revision, plan_for(db.dialect, revision, workload, Access.CURRENT))
    plan, fetched = model.plan, model.fetched
    matched = matched_features(revision.spec, revision.summary).values()
    unfetched_spellings = any(number not in fetched.vocabularies for number in matched)
    state = db.dialect.table(revision.names.state)
    relation, definition = evidence_relation(db, revision, state, spellings=unfetched_spellings)
    check = guard(db.dialect, revision, "revision", revision.id, stale or ModelChanged(), revision.labels)
    return Parameters(plan, fetched, relation, definition, check)


def unfetched(db: Database, revision: Revision, workload: Workload, *, published: bool = True) -> Parameters:
    """The statement reads all that it needs from the model, and has no guard yet."""
    plan = plan_for(db.dialect, revision, workload, Access.FOLLOWING)
    state = db.dialect.table(revision.names.state)
    relation = evidence_relation(db, revision, state, spellings=True, aliases=published, kept=True)
    return Parameters(plan, Evidence(), *relation)


def following(
    db: Database, revision: Revision, rebuild: str, workload: Workload, positive: str | None = None
) -> Parameters:
    """The statement is kept, and follows the model for as long as it can. Then it fails, and names `rebuild`.

    Even one that suits any other classes needs its `positive` class.
    """
    check_followable(db.dialect, revision)
    if not can_follow(db.dialect, revision):
        changed = SqlnbError(
            "The model has changed, and has too many features for this to follow.", f"Run {rebuild}."
        )
        return current(db, revision, workload, changed)
    stale = SqlnbError("The model has other classes or features than when this was made.", f"Run {rebuild}.")
    model = unfetched(db, revision, workload)
    others = not model.plan.names_classes
    labels = ([] if positive is None else [positive]) if others else revision.labels
    check = guard(db.dialect, revision, SIGNATURE, revision.signature, stale, labels, others=others)
    return replace(model, guard=check)


def check_followable(dialect: Dialect, revision: Revision) -> None:
    if revision.spec.live and not dialect.follows_live:
        raise SqlnbError(
            f"On {dialect.engine}, a statement that follows a live model would count its table hundreds of times.",
            "Use --into. Or train without --live, and keep the model current with `sqlnb refresh`.",
        )


def can_follow(dialect: Dialect, revision: Revision) -> bool:
    return planner(dialect).plan.can_follow(revision.spec)


def guard(
    dialect: Dialect,
    revision: Revision,
    key: str,
    expected: str,
    error: SqlnbError,
    labels: Sequence[str] = (),
    *,
    others: bool = False,
) -> Sql:
    context = {
        "key": key,
        "expected": expected,
        "labels": labels,
        "others": others,
        "message": raising(error),
    }
    return render(dialect, "score/guard", state=dialect.table(revision.names.state), **context)
