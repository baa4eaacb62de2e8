"""Writes one whole revision of a model, under a name that has been claimed."""

import dataclasses
import json
import shlex
from functools import partial
from secrets import token_hex

from sqlnb.core.dialect import Sql
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.types import Name
from sqlnb.engines.base import Publication
from sqlnb.method.schema import STATE
from sqlnb.method.scoring import macro_sql
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary
from sqlnb.method.views import contents_sql, state_sql, untyped_views_sql, views_sql
from sqlnb.store.catalog import Claim, changes
from sqlnb.store.revision import Revision, shown_name


def publication(
    claim: Claim, spec: Spec, counts: Sql, summary: Summary, *, held: bool
) -> tuple[Publication, Revision]:
    """`counts` is a relation of state.COUNTS. A live model keeps it as its definition.

    `held` says that it cannot change any more, so that its summary can be kept with it.
    """
    dialect, names = claim.db.dialect, claim.names
    views = views_sql(dialect, names, spec.label.family, tuple(sorted({t.method for t in spec.terms})))
    stored = Revision(names, shown_name(claim.db, names.model), spec, summary, token_hex(8))
    header = {
        "spec": json.dumps(spec.to_json()),
        "revision": stored.revision,
        "shape": spec.shape,
        # A live model's state view holds its settings, so it is never current.
        "views": stored.revision if spec.live else fingerprint("".join(views.values())),
    }
    header |= {"summary": json.dumps(summary.to_json())} if held else {}
    contents = contents_sql(dialect, spec, header, counts)
    complete = sum(found.kind in ("TABLE", "VIEW") for found in claim.existing) == len(names.relations)
    ready = Publication(
        store=names.store,
        columns=STATE,
        contents=None if spec.live else contents,
        state=names.state,
        state_select=(lambda _: contents) if spec.live else partial(state_sql, dialect),
        views=views,
        untyped_views=partial(untyped_views_sql, dialect, names),
        views_current=complete and claim.header.get("views") == header["views"],
        macro=macro(claim, stored),
        existing=claim.existing,
    )
    return ready, stored


def macro(claim: Claim, stored: Revision) -> tuple[Name, Sql] | None:
    if not claim.db.dialect.table_macros:
        return None
    rebuild = f"`sqlnb update --model {shlex.quote(stored.name)}`"
    return claim.names.macro, macro_sql(stored.following_scorer(claim.db.dialect, rebuild))


def publish(claim: Claim, spec: Spec, counts: Sql, summary: Summary, *, erase: bool = False) -> Revision:
    ready, stored = publication(claim, spec, counts, summary, held=not spec.live)
    claim.db.publish(dataclasses.replace(ready, erase=erase))
    changes[claim.names.model.name.lower()] += 1
    return stored
