"""What a model has learned, in a form for people."""

import math
from typing import Any, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, near_names
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.columns import label_value
from sqlnb.method.rollup import in_words
from sqlnb.method.schema import PUBLIC_VIEWS
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision


class Telling(NamedTuple):
    """An item of `Model.telling`."""

    feature: str
    value: str
    evidence: float


class Value(NamedTuple):
    term: int
    value: str
    label: str
    #: Its log likelihood in this class less its mean in the others. Infinite if it rules one out.
    evidence: float


def strongest_values(db: Database, stored: Revision, top: int, *, by_term: bool) -> list[Value]:
    """The `top` values and tokens of each class, or of each term, the strongest first."""
    state, weights = db.dialect.table(stored.names.state), db.dialect.table(stored.names.weights)
    context = {"state": state, "weights": weights, "classes": len(stored.labels), "by_term": by_term}
    rows = db.fetch(render(db.dialect, "evaluate/evidence", top=int(top), **context))
    return [
        Value(term, value, label, math.inf if ruled_out > 0 else evidence)
        for term, value, label, evidence, ruled_out in rows
    ]


def telling(handle: Handle, top: int, *, words: bool = False) -> dict[Any, list[Telling]]:
    with handle.reading() as (db, stored):
        values = strongest_values(db, stored, top, by_term=False)
    found: dict[str, list[Telling]] = {label: [] for label in stored.labels}
    for number, value, label, evidence in values:
        term = stored.spec.numbered[number]
        found[label].append(Telling(term.feature, in_words(term, value) if words else value, evidence))
    return {label_value(label, stored.spec.label): some for label, some in found.items()}


def view_rows(handle: Handle, view: str) -> list[dict[str, Any]]:
    if view not in PUBLIC_VIEWS:
        raise SqlnbError(f"A model has no view {view!r}.", near_names(view, PUBLIC_VIEWS, "views"))
    with handle.reading() as (db, stored):
        relation = db.dialect.table(stored.names.public(view))
        rows = db.fetch(render(db.dialect, "select", columns=[Sql("src.*")], relation=relation))
    return [dict(zip(PUBLIC_VIEWS[view], row, strict=True)) for row in rows]
