"""What each term of a model says, in a bounded form for the report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlnb.engines.base import Database
from sqlnb.jobs.importance import Moments, moments
from sqlnb.jobs.show import Value, strongest_values
from sqlnb.method.kinds import Term
from sqlnb.method.rollup import bin_order, column_shares, in_words
from sqlnb.store.revision import Revision

#: A term shows this many of its values, or up to that many bins.
TOP_VALUES, TOP_BINS = 12, 30


class Bar(NamedTuple):
    value: str
    label: str
    evidence: float
    #: From 0 to 1.
    length: float


@dataclass(frozen=True)
class Described:
    term: Term
    bars: Sequence[Bar]
    #: By label, if it is a gaussian.
    normals: Mapping[str, Moments]


def described(db: Database, stored: Revision, importance: Mapping[str, float]) -> list[Described]:
    """The terms of the most important columns first."""
    spec, normals = stored.spec, moments(db, db.dialect.table(stored.names.state))
    values: dict[int, list[Value]] = {number: [] for number in spec.numbered}
    for value in strongest_values(db, stored, TOP_BINS, by_term=True):
        values[value.term].append(value)
    found = [
        Described(term, _bars(term, values[n]), {k: normals[n][k] for k in stored.labels if k in normals[n]})
        for n, term in spec.numbered.items()
    ]
    return sorted(
        found, key=lambda one: -sum(importance[name] * x for name, x in column_shares(spec, one.term).items())
    )


def _bars(term: Term, values: list[Value]) -> list[Bar]:
    """Bins in their own order, and other values by their evidence."""
    if values and bin_order(term, values[0].value):
        shown = values if len(term.readings) == 1 else values[:TOP_VALUES]
        values = sorted(shown, key=lambda one: bin_order(term, one.value) or [])
    else:
        values = sorted(values[:TOP_VALUES], key=lambda one: -one.evidence)
    longest = max((one.evidence for one in values if math.isfinite(one.evidence)), default=1)
    return [
        Bar(in_words(term, one.value), one.label, one.evidence, min(one.evidence / longest, 1))
        for one in values
    ]
