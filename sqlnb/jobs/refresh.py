"""Counts a model's table or query again, with the terms and weights that the model has."""

from contextlib import ExitStack
from dataclasses import replace

from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.opening import open_for_model
from sqlnb.inputs.source import Input, Source
from sqlnb.jobs import origin, refusals, routines
from sqlnb.jobs.batches import batch_of
from sqlnb.jobs.recount import Recount, can_recount, rows_as_counted, whole_script
from sqlnb.jobs.storable import check_storable
from sqlnb.jobs.train import counted
from sqlnb.jobs.update import Priors, combined, rebuild_live, with_room_for
from sqlnb.jobs.write import write
from sqlnb.method.priors import parse_priors
from sqlnb.method.recounting import COUNTING, without_lost_classes
from sqlnb.store import catalog
from sqlnb.store.handle import Handle
from sqlnb.store.macro import Macro
from sqlnb.store.revision import Revision, read_header, usable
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
        named, spec = rows.check() if rows.given else origin.recorded_rows(store, db, old), old.spec
        with open_for_model(db, named, spec, old.labels) as opened:
            source = (opened if rows.given else replace(opened, description=spec.source)).steady()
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
                if Reading.of(labelled.label.type.family) is spec.target_reading:
                    spec = replace(spec, label=labelled.label.type)
                spec = with_room_for(spec, old.labels, summary, [labelled.label.type], store.dialect.engine)
                spec = without_lost_classes(spec, summary.classes)
                if priors is not None:
                    spec = replace(spec, priors=parse_priors(priors, spec.label_reading))
                revision = write(claim, spec, counts, summary, vouch=bool(rows.given), rows=labelled)
    handle.revision = revision


def refresh_sql(handle: Handle, rows: Input, priors: Priors | None, *, replace_counts: bool) -> str:
    """The script that does what `refresh` would at the time when it is run. Nothing is changed."""
    if rows.given or priors is not None or handle.databases.store is not handle.databases.tables:
        raise SqlnbError(
            "A script counts a model's own table or query, in the model's database, with the priors that it has.",
            "Leave out --sql, or else --table, --query, --file, --priors and --store.",
        )
    with handle.databases.store.session() as db:
        revision = handle.current(db)
        spec, table = revision.spec, revision.names.table
        if spec.live:
            raise SqlnbError(
                f"Model {revision.name!r} is live: it counts its table whenever it is read.",
                "Leave out --sql.",
            )
        if not can_recount(db):
            raise SqlnbError(
                f"There is no script for {db.dialect.engine}, where one that failed could leave half a model.",
                "Leave out --sql.",
            )
        check_storable(db.dialect, spec, "--sql")
        if not replace_counts:
            _check_nothing_is_lost(revision, None)
        with rows_as_counted(db, revision) as labelled:
            # The spec's own signature differs from the header's once SQL has dropped a class whose prior was 0.
            signature = read_header(db, table).get(COUNTING, "")
            guards = refusals.of_model(
                db.dialect, db.dialect.table(table), signature, replace_counts=replace_counts
            )
            recount = Recount(labelled, spec, table, list(guards)).script()
        return whole_script(db, [recount, *routines.script(db, revision, only=Macro)])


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
