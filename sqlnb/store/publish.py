"""Writes one whole revision of a model, under a name that has been claimed."""

import json
from collections.abc import Sized
from dataclasses import replace
from functools import partial
from secrets import token_hex

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import expand
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.engines.publishing import Publication
from sqlnb.method.schema import EVIDENCE, STATE
from sqlnb.method.smoothing import Smoothing, evidence_sql
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary
from sqlnb.method.views import Smoother, as_state, contents_sql, state_sql, untyped_views_sql, views_sql
from sqlnb.store.catalog import Claim, changes
from sqlnb.store.fetching import aliases_of
from sqlnb.store.function import function_signature, function_statements
from sqlnb.store.macro import macro
from sqlnb.store.revision import SIGNATURE, Revision, shown_name


def smoother(db: Database, spec: Spec, counts: Sql, summary: Summary) -> Smoother:
    """`counts` is a relation of schema.COUNTS."""
    aliased = aliases_of(db, spec, summary, counts)
    return partial(evidence_sql, db.dialect, spec, spec.sort(summary.classes), with_aliases=aliased)


def draft(claim: Claim, spec: Spec, summary: Summary) -> Revision:
    """A revision that is not published yet, so nothing can be fetched of it."""
    name, signature = shown_name(claim.db, claim.names.model), _signature(claim, spec)
    return Revision(claim.names, name, spec, summary, token_hex(8), signature, has_evidence=not spec.live)


def _views(claim: Claim, spec: Spec) -> dict[Name, Sql]:
    weights = claim.names.weights
    views = views_sql(claim.db.dialect, claim.names, spec.label.family, Smoothing.of(spec))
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
    claim: Claim, spec: Spec, counts: Sql, summary: Summary, *, held: bool, changed: Sql | None = None
) -> tuple[Publication, Revision]:
    """A live model keeps `counts` as its definition.

    `held` says that they cannot change any more, so that their summary can be kept with them.
    With a condition on the rows that have `changed`, they may be the partial counts of a `Change`.
    """
    db, dialect, names = claim.db, claim.db.dialect, claim.names
    views, current = _views(claim, spec), views_current(claim, spec)
    revision = draft(claim, spec, summary)
    header = {
        "spec": json.dumps(spec.to_json()),
        "revision": revision.id,
        SIGNATURE: revision.signature,
        "function": function_signature(dialect, revision),
        "views": revision.id if spec.live else fingerprint("".join(views.values())),
    }
    header |= {"summary": json.dumps(summary.to_json())} if held else {}
    evidence = None if spec.live else partial(smoother(db, spec, counts, summary), partial=bool(changed))
    apart = not dialect.nested_with
    rows = contents_sql(dialect, spec, header, counts, None if apart else evidence)
    if dialect.fixed_view_types and _is_complete(claim, views) and not current:
        # In format 1, the types of these two columns depended on the model.
        uncollated = bool(db.inspect("uncollated_value", names.weights))
        zeros = dict(db.describe(dialect.table(names.weights), names.weights))["zeros"]
        views = views_sql(dialect, names, spec.label.family, Smoothing.of(spec), zeros, uncollated)
    ready = Publication(
        table=names.table,
        columns=STATE,
        contents=None if spec.live else rows,
        state=names.state,
        state_select=(lambda _: rows) if spec.live else partial(state_sql, dialect),
        views=views,
        untyped_views=partial(untyped_views_sql, dialect, names),
        views_current=current,
        macro=None,
        existing=claim.existing,
        changed=changed,
        derived=partial(_evidence_of, dialect, evidence, counts, bool(changed))
        if evidence and apart
        else None,
    )
    return ready, revision


def _evidence_of(dialect: Dialect, evidence: Smoother, counts: Sql, in_part: bool, table: Sql) -> Sql:
    """The evidence of `counts`, once a table holds them and the settings. It is quicker to read, if it has no more."""
    narrowed = partial(expand, dialect, "narrowed", table, STATE, counts)
    select = evidence(counts=counts if in_part else narrowed(["value", "label"]), state=narrowed(["label"]))
    return as_state(dialect, Sql(f"({select})"), EVIDENCE)


def _signature(claim: Claim, spec: Spec) -> str:
    """That of the last revision if statements that were written for it suit this one, whichever release wrote them."""
    if claim.header.get(SIGNATURE) == spec.signature:
        return spec.signature
    try:
        last = Spec.from_json(json.loads(claim.header["spec"]), "The last revision")
    except (KeyError, SqlnbError):
        return spec.signature
    return claim.header[SIGNATURE] if last.signature == spec.signature else spec.signature


def publish(
    claim: Claim,
    spec: Spec,
    counts: Sql,
    summary: Summary,
    *,
    erase: bool = False,
    changed: Sql | None = None,
) -> Revision:
    ready, revision = publication(claim, spec, counts, summary, held=not spec.live, changed=changed)
    with claim.db.indivisible():
        claim.db.publish(replace(ready, erase=erase))
        rebuild_routines(claim, revision)
    changes[claim.names.model.name.lower()] += 1
    return revision


def rebuild_routines(claim: Claim, revision: Revision) -> None:
    """The macro or the function, whichever the engine has."""
    claim.db.run(function_statements(claim.db, revision))
    if defined := macro(claim.db, revision):
        claim.db.run(claim.db.macro_statements(*defined, claim.existing))


def publish_sql(claim: Claim, spec: Spec, counts: Sql, summary: Summary) -> list[Sql]:
    """The statements that `publish` amounts to, for a query of counts."""
    ready, revision = publication(claim, spec, counts, summary, held=False)
    statements = claim.db.publish_statements(replace(ready, macro=macro(claim.db, revision, published=False)))
    return statements + function_statements(claim.db, revision, published=False)
