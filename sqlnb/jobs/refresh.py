"""Counts a model's table or query again, with the terms and weights that the model has."""

from contextlib import ExitStack
from dataclasses import replace

from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Reading
from sqlnb.engines.base import Database
from sqlnb.engines.session import Session
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.opening import open_for_model
from sqlnb.inputs.source import Input, Source, look_up
from sqlnb.jobs import origin
from sqlnb.jobs.batches import batch_of
from sqlnb.jobs.train import counted
from sqlnb.jobs.update import Priors, combined, rebuild_live, with_room_for, without_lost_classes
from sqlnb.jobs.write import write
from sqlnb.method.priors import parse_priors
from sqlnb.store import catalog
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision, usable
from sqlnb.store.summarise import summarise


def refresh(handle: Handle, rows: Input, priors: Priors | None, *, replace_counts: bool) -> None:
    """Count `rows`, or if none are given the recorded ones, in place of all that the model has counted."""
    if rows.row is not None:
        raise SqlnbError("A model cannot be refreshed from a single row.", "Add it with `sqlnb update`.")
    with handle.databases.sessions(rows, write_model=True) as (store, db):
        claim = catalog.claim(store, handle.revision.names.model, replace=True)
        old = handle.current(store)
        if old.spec.live:
            handle.revision = rebuild_live(claim, usable(old), changed=bool(rows.given) or priors is not None)
            return
        named, spec = rows.check() if rows.given else _recorded(store, db, old), old.spec
        with open_for_model(db, named, spec, old.labels) as opened:
            source = opened if rows.given else replace(opened, description=spec.source)
            if not replace_counts:
                _check_nothing_is_lost(old, source if rows.given else None)
            labelled = Labelled.for_model(replace(source, counted=True), spec)
            with ExitStack() as scratch:
                counts = scratch.enter_context(counted(labelled, spec, store, old.names))
                if not labelled.label.groups_are_values:
                    counts = scratch.enter_context(combined(store, [(counts, 1)], spec, old.names))
                summary, batch = summarise(store, spec, counts), batch_of(source, spec, store, counts)
                spec = spec.with_units(source.notations).with_marks(source.notations)
                spec = origin.trained_on(spec, named, source, batch, store, old.names)
                if Reading.of(labelled.label.type.family) is spec.label_reading:
                    spec = replace(spec, label=labelled.label.type)
                spec = with_room_for(spec, old.labels, summary, [labelled.label.type], store.dialect.engine)
                spec = without_lost_classes(spec, summary)
                if priors is not None:
                    spec = replace(spec, priors=parse_priors(priors, spec.label_reading))
                revision = write(claim, spec, counts, summary, vouch=bool(rows.given))
    handle.revision = revision


def _recorded(store: Database, db: Session, revision: Revision) -> Input:
    query = revision.spec.history.query
    if table := origin.recorded_table(db, revision, together=db is store):
        if look_up(db, origin.quoted(table))[0] is None:
            raise SqlnbError(
                f"Model {revision.name!r} was trained on {str(table)!r}, and there is no such table now.",
                "Name the rows with --table, --query or --file, and pass --replace.",
            )
        return Input(table=origin.quoted(table))
    if query and origin.is_vouched_for(store, revision):
        return Input(query=query)
    if query:
        raise SqlnbError(
            f"The query of model {revision.name!r} was not given by this user, so it is not run with this user's rights.",
            f"If you trust it, give it with --query. It is: {query}",
        )
    raise SqlnbError(
        f"Model {revision.name!r} was made from {revision.spec.source}, and has no table or query here to count again.",
        "Name the rows with --table, --query or --file.",
    )


def _check_nothing_is_lost(revision: Revision, named: Source | None) -> None:
    spec, history = revision.spec, revision.spec.history
    moved = named is not None and not (named.identity and named.identity == spec.source_id)
    elsewhere = dict.fromkeys(batch.source for batch in (history.batches if moved else history.added))
    if elsewhere or moved:
        cause = f"would drop the counts that came from {', '.join(list(elsewhere)[:5]) or spec.source}"
    elif history.unlisted:
        cause = "may drop counts that came from elsewhere, as it has no full record of what it has counted"
    else:
        return
    raise SqlnbError(f"Refreshing model {revision.name!r} {cause}.", "Pass --replace if they may go.")
