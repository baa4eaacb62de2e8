"""Stores a model under another name, to promote it, keep it or roll back to it."""

from dataclasses import replace

from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Name
from sqlnb.jobs import origin
from sqlnb.jobs.write import write
from sqlnb.method.views import counts_sql
from sqlnb.store import catalog
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision, usable
from sqlnb.store.summarise import summarise


def copy(handle: Handle, model: str, *, replace_model: bool) -> Revision:
    """The copy of a live model keeps the counts of this moment."""
    with handle.databases.store.session(write=True) as db:
        claim = catalog.claim(db, Name.parse(model), replace=replace_model)
        if claim.names == handle.revision.names:
            raise SqlnbError(f"Model {model!r} cannot be copied onto itself.", "Give the copy another name.")
        while True:
            revision = usable(handle.current(db))
            history = revision.spec.history
            if history.table and handle.databases.store is handle.databases.tables:
                table = origin.recorded_table(db, revision, together=True) or Name((), "")
                history = replace(history, table=origin.table_parts(table, db, db, claim.names))
            vouch = bool(history.query) and origin.is_vouched_for(db, revision)
            select = counts_sql(db.dialect, db.dialect.table(revision.names.state))
            with db.scratch(select, claim.names.table) as counts:
                # Otherwise it was replaced meanwhile, and these may be another revision's counts.
                if handle.current(db).id == revision.id:
                    spec = replace(revision.spec, live=False, history=history)
                    return write(claim, spec, counts, summarise(db, spec, counts), vouch=vouch)
