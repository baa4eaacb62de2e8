"""Fetches a model's counts in brief."""

from collections import Counter
from collections.abc import Iterable

from sqlnb.core.dialect import Sql
from sqlnb.core.types import NUMERIC
from sqlnb.engines.base import Database
from sqlnb.engines.session import Row
from sqlnb.method import schema
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary, TermSize


def summarise(
    db: Database, spec: Spec, counts: Sql, *, sizes: bool = True, revision: bool = False
) -> Summary:
    """Of any relation of counts. If that is a model's state, `revision` fetches its id from the same snapshot."""
    context = {"numeric": spec.label.family in NUMERIC, "target_kind": spec.target_kind, "schema": schema}
    return _summary(db.query("store/summary", counts=counts, sizes=sizes, revision=revision, **context))


def stored_summary(db: Database, state: Sql) -> Summary:
    """Of a revision that stores its evidence. Its sizes leave out the values that are pruned."""
    return _summary(db.query("store/stored", counts=state))


def _summary(rows: Iterable[Row]) -> Summary:
    classes, terms, parts, revision = [], {}, Counter[str](), None
    for part, term, label, n, size, fractions in rows:
        if part == "class":
            classes.append((size, label, n))
        elif part == "count":
            terms[int(term)] = TermSize(int(size), n, not fractions)
        elif part == "base":
            terms[int(term)] = TermSize(int(n))
        elif part == "model":
            revision = label
        else:
            parts[part] += n
    return Summary({label: n for _, label, n in sorted(classes)}, terms, parts, revision)
