"""Fetches a model's counts in brief."""

from collections import Counter

from sqlnb.core.dialect import Sql
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.summary import Summary, TermSize


def summarise(db: Database, counts: Sql, *, sizes: bool = True, revision: bool = False) -> Summary:
    classes, terms, parts, found = {}, {}, Counter[str](), None
    rows = db.fetch(render(db.dialect, "store/summary", counts=counts, sizes=sizes, revision=revision))
    for part, term, label, n, size, fractions in rows:
        if part == "class":
            classes[label] = n
        elif part == "count":
            terms[int(term)] = TermSize(int(size), n, not fractions)
        elif part == "model":
            found = label
        elif part != "rest":
            parts[part] += n
    for _, term, label, n, *_ in (row for row in rows if row[0] == "rest"):
        values, total, whole = terms[term]
        terms[term] = (
            TermSize(values + int(n), total, whole) if label is None else TermSize(values, total + n, whole)
        )
    return Summary(classes, terms, parts, found)
