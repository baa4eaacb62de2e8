"""Fetches a model's counts in brief."""

from collections import Counter

from sqlnb.core.dialect import Sql
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.summary import Summary, TermSize


def summarise(db: Database, counts: Sql, *, sizes: bool = True, revision: bool = False) -> Summary:
    classes, counted, parts, found = {}, {}, Counter[str](), None
    # What the 'rest' of partial counts adds to each term.
    more_values, more_n = Counter[int](), Counter[int]()
    rows = db.fetch(render(db.dialect, "store/summary", counts=counts, sizes=sizes, revision=revision))
    for part, term, label, n, size, fractions in rows:
        if part == "class":
            classes[label] = n
        elif part == "count":
            counted[int(term)] = TermSize(int(size), n, not fractions)
        elif part == "rest":
            (more_values if label is None else more_n)[int(term)] += n
        elif part == "model":
            found = label
        else:
            parts[part] += n
    terms = {
        term: TermSize(size.values + int(more_values[term]), size.n + more_n[term], size.whole)
        for term, size in counted.items()
    }
    return Summary(classes, terms, parts, found)
