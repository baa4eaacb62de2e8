"""What a model has learned, in a form for people."""

import math
from typing import Any, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, near_names
from sqlnb.core.render import render
from sqlnb.method.columns import label_value
from sqlnb.method.schema import PUBLIC_VIEWS
from sqlnb.store.handle import Handle


class Telling(NamedTuple):
    feature: str
    value: str
    #: The value's log likelihood in this class less its mean in the others. Infinite if it rules one out.
    evidence: float


def telling(handle: Handle, top: int) -> dict[Any, list[Telling]]:
    with handle.reading() as (db, stored):
        state, weights = db.dialect.table(stored.names.state), db.dialect.table(stored.names.weights)
        rows = db.fetch(render(db.dialect, "telling", state=state, weights=weights, top=int(top)))
    found: dict[str, list[Telling]] = {label: [] for label in stored.labels}
    for label, term, value, evidence, ruled_out in rows:
        found[label].append(
            Telling(stored.spec.numbered[term].feature, value, math.inf if ruled_out > 0 else evidence)
        )
    return {label_value(label, stored.spec.label): values for label, values in found.items()}


def view_rows(handle: Handle, view: str) -> list[dict[str, Any]]:
    if view not in PUBLIC_VIEWS:
        raise SqlnbError(f"A model has no view {view!r}.", near_names(view, PUBLIC_VIEWS, "views"))
    with handle.reading() as (db, stored):
        relation = db.dialect.table(stored.names.public(view))
        rows = db.fetch(render(db.dialect, "select", columns=[Sql("src.*")], relation=relation))
    return [dict(zip(PUBLIC_VIEWS[view], row, strict=True)) for row in rows]
