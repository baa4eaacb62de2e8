"""Writes one whole revision of a model, under a name that has been claimed."""

import json
from collections.abc import Callable, Mapping, Sized
from dataclasses import replace
from functools import cache, partial
from secrets import token_hex

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import select_sql
from sqlnb.core.types import Family, Name
from sqlnb.engines.base import Database
from sqlnb.engines.publishing import Publication
from sqlnb.method import recounting
from sqlnb.method.schema import COUNTS, SETTINGS, SPELLINGS, STATE
from sqlnb.method.smoothing import Smoothing, alias_rows, filling, inserting, whole_sql
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary
from sqlnb.method.views import (
    live_state_sql,
    settings_rows,
    settings_sql,
    state_sql,
    untyped_views_sql,
    views_sql,
)
from sqlnb.store.catalog import Claim, changes
from sqlnb.store.fetching import aliases_of
from sqlnb.store.revision import SIGNATURE, Revision, shown_name


def state_of(
    db: Database, spec: Spec, header: Mapping[str, str], counts: Sql, near: Name, *, counting: bool = False
) -> Sql:
    """One SELECT of all the rows that a model's table would hold."""
    (_, settings), *others = _given(db, spec, header, counts, near)
    aliases = others[0][1] if others else None
    return whole_sql(
        db.dialect,
        spec,
        STATE,
        settings=settings,
        counts=counts,
        spellings=True,
        aliases=aliases,
        counting=counting,
    )


def _given(
    db: Database, spec: Spec, header: Mapping[str, str], counts: Sql, near: Name
) -> list[tuple[Mapping[str, Family], Sql]]:
    """The columns and the relation of those rows that Python gives: the settings, and any aliases."""
    aliases = alias_rows(db.dialect, spec, aliases_of(db, spec, counts))
    given = [(SETTINGS, settings_rows(spec, header)), (SPELLINGS, aliases)]
    return [(columns, db.rows_relation(columns, rows, near)) for columns, rows in given if rows]


def draft(claim: Claim, spec: Spec, summary: Summary) -> Revision:
    """A revision that is not published yet, so nothing can be fetched of it."""
    name, signature = shown_name(claim.db, claim.names.model), _signature(claim, spec)
    return Revision(claim.names, name, spec, summary, token_hex(8), signature, has_evidence=not spec.live)


def _read_as_stored(claim: Claim, spec: Spec) -> bool:
    """Whether the views take the evidence from the table, since smoothing it anew is more than the engine can plan."""
    return claim.db.dialect.recomputes and not spec.live


def _views(claim: Claim, spec: Spec) -> dict[Name, Sql]:
    weights = claim.names.weights
    views = views_sql(
        claim.db.dialect,
        claim.names,
        spec.label.family,
        Smoothing.of(spec),
        stored=_read_as_stored(claim, spec),
    )
    # Where nobody else can read the public views, their SELECTs are run when asked for.
    return {weights: views[weights]} if claim.db.private else views


def _is_complete(claim: Claim, views: Sized) -> bool:
    return sum(found.kind in ("TABLE", "VIEW") for found in claim.existing) == len(views) + 2


def views_current(claim: Claim, spec: Spec) -> bool:
    """Whether the views that exist are this model's. A live model's state view holds its settings, so it never is."""
    views = _views(claim, spec)
    same = claim.header.get("views") == fingerprint("".join(views.values()))
    return same and _is_complete(claim, views) and not spec.live


def publication(
    claim: Claim,
    spec: Spec,
    counts: Sql,
    summary: Summary,
    changed: Sql | None = None,
    *,
    script: Callable[[Sql, list[Sql]], Sql] | None = None,
    held: bool = False,
) -> tuple[Publication, Revision]:
    """A live model keeps `counts` as its definition. With a `Change`'s condition, they are only those that changed.

    A `script` counts the rows when it is run. It is given the table to fill, and the statements for its settings.
    Counts that are `held` in a scratch relation may be smoothed elsewhere.
    """
    db, dialect, names = claim.db, claim.db.dialect, claim.names
    views, current = _views(claim, spec), views_current(claim, spec)
    revision = draft(claim, spec, summary)
    header = {
        "spec": json.dumps(spec.to_json()),
        "revision": revision.id,
        SIGNATURE: revision.signature,
        "views": revision.id if spec.live else fingerprint("".join(views.values())),
    }
    header |= recounting.header(spec)

    def inserts(table: Sql) -> list[Sql]:
        settling = [
            inserting(dialect, table, columns, select_sql(dialect, [Sql("src.*")], relation))
            for columns, relation in _given(db, spec, header, counts, names.table)
        ]
        return (
            [script(table, settling)] if script else settling + filling(dialect, spec, table, counts, changed)
        )

    elsewhere, at_hand = (db, counts) if spec.live or not held else db.at_hand(counts, COUNTS, small=True)

    def contents() -> Sql:
        select = state_of(elsewhere, spec, header, at_hand, names.table)
        return select if elsewhere is db else dialect.rows(STATE, elsewhere.fetch(select))

    if dialect.fixed_view_types and _is_complete(claim, views) and not current:
        # In format 1, the types of these two columns depended on the model.
        uncollated = db.has_uncollated_values(names.weights)
        zeros = dict(db.describe(dialect.table(names.weights), names.weights))["zeros"]
        views = views_sql(dialect, names, spec.label.family, Smoothing.of(spec), zeros, uncollated)
    ready = Publication(
        table=names.table,
        columns=STATE,
        inserts=None if spec.live else cache(inserts),
        contents=contents,
        state=names.state,
        state_select=(lambda _: live_state_sql(dialect, settings_sql(dialect, spec, header), counts))
        if spec.live
        else partial(state_sql, dialect),
        views=views,
        # A live model has no header in its table.
        untyped_views=partial(
            untyped_views_sql, dialect, names, stored=_read_as_stored(claim, spec) and bool(claim.header)
        ),
        views_current=current,
        existing=claim.existing,
        changed=changed,
        keeps_rows=script is not None,
        worked_out=elsewhere is not db,
    )
    return ready, revision


def _signature(claim: Claim, spec: Spec) -> str:
    """That of the last revision if statements that were written for it suit this one.

    Those of format 1 read <model>__weights, and so may. Those of format 2 read rows that are no longer stored.
    """
    if claim.header.get(SIGNATURE) == spec.signature:
        return spec.signature
    try:
        stored = json.loads(claim.header["spec"])
        suits = (
            stored["format"] != 2 and Spec.from_json(stored, "The last revision").signature == spec.signature
        )
    except (KeyError, SqlnbError):
        return spec.signature
    return claim.header[SIGNATURE] if suits else spec.signature


def publish(
    claim: Claim,
    spec: Spec,
    counts: Sql,
    summary: Summary,
    *,
    erase: bool = False,
    changed: Sql | None = None,
) -> Revision:
    ready, revision = publication(claim, spec, counts, summary, changed, held=True)
    claim.db.publish(replace(ready, erase=erase))
    changes[claim.names.model.name.lower()] += 1
    return revision


def publish_views(claim: Claim, revision: Revision) -> None:
    """Make the table's columns and the views suit a revision whose rows are there already."""
    rows = claim.db.dialect.table(claim.names.state)
    # The header that tells which views there are has come with the rows.
    ready, _ = publication(replace(claim, header={}), revision.spec, rows, revision.summary)
    claim.db.publish(replace(ready, inserts=lambda _: [], keeps_rows=True))
