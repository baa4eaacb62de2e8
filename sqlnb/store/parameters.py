"""Plans a scoring statement, and fetches what the plan asks for.

A statement that runs now is `inlined` or `current`. One that is kept is `following` where it can be.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import ModelChanged, SqlnbError, raising
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.categories import matched_features
from sqlnb.method.evidence import Evidence
from sqlnb.method.scoring.parts import Parameters
from sqlnb.method.scoring.plan import Access, Plan, Workload
from sqlnb.method.scoring.planners import planner
from sqlnb.store.fetching import evidence_relation, load
from sqlnb.store.revision import SIGNATURE, Revision


def plan_for(dialect: Dialect, revision: Revision, workload: Workload, access: Access) -> Plan:
    stored = revision.has_evidence and access is not Access.INLINED
    return planner(dialect).plan(dialect, revision.spec, revision.summary, workload, access, stored)


def inlined(db: Database, revision: Revision, dialect: Dialect, workload: Workload) -> Parameters:
    """All of the model is written into the statement, which may then run anywhere."""
    plan = plan_for(dialect, revision, workload, Access.INLINED)
    return Parameters(plan, load(db, revision, plan.fetched_terms, plan.fetched_vocabularies))


def current(
    db: Database, revision: Revision, workload: Workload, stale: SqlnbError | None = None
) -> Parameters:
    """The statement reads this very revision, and raises `stale` on any other."""
    plan = plan_for(db.dialect, revision, workload, Access.CURRENT)
    fetched = load(db, revision, plan.fetched_terms, plan.fetched_vocabularies)
    matched = matched_features(revision.spec, revision.summary).values()
    unfetched_spellings = any(number not in fetched.vocabularies for number in matched)
    relation, definition = evidence_relation(db, revision, spellings=unfetched_spellings)
    check = guard(db.dialect, revision, "revision", revision.id, stale or ModelChanged(), revision.labels)
    return Parameters(plan, fetched, relation, definition, check)


def unfetched(db: Database, revision: Revision, workload: Workload, *, published: bool = True) -> Parameters:
    """The statement reads all that it needs from the model, and has no guard yet."""
    plan = plan_for(db.dialect, revision, workload, Access.FOLLOWING)
    relation = evidence_relation(db, revision, spellings=True, aliases=published, kept=True)
    return Parameters(plan, Evidence(), *relation)


def following(
    db: Database, revision: Revision, rebuild: str, workload: Workload, positive: str | None = None
) -> Parameters:
    """The statement is kept, and follows the model for as long as it can. Then it fails, and names `rebuild`.

    Even one that suits any other classes needs its `positive` class.
    """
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
