"""What a model has learned, in a form for people."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, near_names
from sqlnb.engines.base import Database
from sqlnb.jobs.effects import effects
from sqlnb.method.kinds import Combination, Term
from sqlnb.method.python_values import label_value
from sqlnb.method.rollup import in_words
from sqlnb.method.schema import PUBLIC_VIEWS
from sqlnb.method.smoothing import Smoothing
from sqlnb.method.views import views_sql
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision


class Telling(NamedTuple):
    """An item of `Model.telling`. Its `evidence` is a `Value`'s contrast."""

    feature: str
    value: str
    evidence: float


class Value(NamedTuple):
    term: Term
    value: str
    label: str
    #: Its log likelihood in this class less its mean in the others. Infinite if it rules one out.
    contrast: float


def strongest_values(
    db: Database, revision: Revision, terms: Collection[int], top: int, *, by_term: bool
) -> list[Value]:
    """The `top` values and tokens of these terms for each class, or for each term, the strongest first."""
    if not terms:
        return []
    state, weights = db.dialect.table(revision.names.state), db.dialect.table(revision.names.weights)
    context = {"state": state, "weights": weights, "classes": len(revision.labels), "by_term": by_term}
    rows = db.query(
        "evaluate/strongest",
        terms=terms,
        top=int(top),
        relative=revision.spec.target_kind.relative,
        **context,
    )
    return [
        Value(revision.spec.numbered[term], value, label, math.inf if ruled_out > 0 else contrast)
        for term, value, label, contrast, ruled_out in rows
    ]


def column_values(db: Database, revision: Revision) -> dict[Combination, list[Value]]:
    """Each feature's share of the combinations, as a term of its own would give it. The commonest come first."""
    found, contrast = {}, revision.spec.target_kind.contrast
    for axis, by_name in effects(db, revision).items():
        term = Combination(axis.column, (axis,), alpha=1.0)
        values = [
            (n, Value(term, name, label, contrast(weight, total, len(revision.labels))))
            for name, (n, weights) in by_name.items()
            for total in [sum(weights.values())]
            for label, weight in weights.items()
        ]
        values.sort(key=lambda pair: (-math.sqrt(pair[0]) * pair[1].contrast, pair[1].value))
        found[term] = [value for _, value in values if value.contrast > 1e-12]
    return found


def telling(handle: Handle, top: int, *, by_column: bool = False) -> dict[Any, list[Telling]]:
    with handle.reading() as (db, revision):
        terms = revision.spec.usual
        whole = [n for n, term in terms.items() if not (by_column and isinstance(term, Combination))]
        values = strongest_values(db, revision, whole, top, by_term=False)
        if by_column:
            values += [value for some in column_values(db, revision).values() for value in some]
            values.sort(key=lambda value: -value.contrast)
    found: dict[str, list[Telling]] = {label: [] for label in revision.labels}
    for term, value, label, contrast in values:
        if len(found[label]) < top:
            found[label].append(
                Telling(term.feature, in_words(revision.spec, term, value) if by_column else value, contrast)
            )
    return {label_value(label, revision.spec.label): some for label, some in found.items()}


def view_rows(handle: Handle, view: str) -> list[dict[str, Any]]:
    if view not in PUBLIC_VIEWS:
        raise SqlnbError(f"A model has no view {view!r}.", near_names(view, PUBLIC_VIEWS, "views"))
    with handle.reading() as (db, revision):
        name, spec = revision.names.public(view), revision.spec
        relation = db.dialect.table(name)
        if db.private:
            relation = Sql(
                f"({views_sql(db.dialect, revision.names, spec.label.family, Smoothing.of(spec))[name]})"
            )
        rows = db.select([Sql("src.*")], relation)
    return [dict(zip(PUBLIC_VIEWS[view], row, strict=True)) for row in rows]
