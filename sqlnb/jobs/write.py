"""Stores or drops a model, with all that has to change with it."""

import json

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.engines.base import Database
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs import routines, views
from sqlnb.jobs.origin import drop_query_view, vouching
from sqlnb.method.schema import ModelNames
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary, check
from sqlnb.store import catalog
from sqlnb.store.catalog import Claim
from sqlnb.store.publish import draft, publish
from sqlnb.store.revision import Revision


def write(
    claim: Claim,
    spec: Spec,
    counts: Sql,
    summary: Summary,
    *,
    erase: bool = False,
    vouch: bool = False,
    changed: Sql | None = None,
    rows: Labelled | None = None,
) -> Revision:
    """`vouch` says that the current user gave the model's query, if it has one. `rows` are for its routines."""
    check(spec, summary)
    if claim.existing and claim.db.is_replicated(claim.names.table):
        raise SqlnbError(
            f"Model {claim.names.model.name!r} is replicated from another database.",
            "Change it there. Here, `sqlnb update` with no option makes its views and functions again.",
        )
    with claim.db.indivisible():
        stale = views.stale_views(claim, draft(claim, spec, summary)) if claim.existing else []
        revision = publish(claim, spec, counts, summary, erase=erase, changed=changed)
        views.rebuild(claim.db, revision, stale)
        had_query = json.loads(claim.header.get("spec", "{}")).get("history", {}).get("query")
        if spec.history.query if vouch else had_query and not spec.history.query:
            claim.db.run(vouching(claim.db, claim.names, spec.history.query))
        routines.remake(claim, revision, rows)
    return revision


def rebuild(claim: Claim, revision: Revision) -> None:
    """Make again what was written for a model that has changed with no write here: a live one, or a replica."""
    with claim.db.indivisible():
        views.rebuild(claim.db, revision, views.stale_views(claim, revision))
        routines.remake(claim, revision)


def drop(db: Database, names: ModelNames) -> None:
    db.lock(names.table)
    dropping_routines = routines.dropping(db, names)
    with db.indivisible():
        catalog.drop(db, names)
        db.run(dropping_routines)
    drop_query_view(db, names)
