"""What each term of a model says, in a bounded form for the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlnb.engines.base import Database
from sqlnb.jobs.importance import Moments, moments
from sqlnb.jobs.show import Value, column_values, strongest_values
from sqlnb.method.kinds import Combination, Term
from sqlnb.method.rollup import bin_order, column_shares, in_words
from sqlnb.method.spec import Spec
from sqlnb.store.revision import Revision

#: A term shows this many of its values, or up to that many bins.
TOP_VALUES, TOP_BINS = 12, 30


class Bar(NamedTuple):
    value: str
    label: str
    contrast: float


@dataclass(frozen=True)
class Described:
    term: Term
    bars: Sequence[Bar]
    #: By label, if it is a gaussian.
    normals: Mapping[str, Moments]


def described(
    db: Database, revision: Revision, importance: Mapping[str, float]
) -> tuple[list[Described], list[Described]]:
    """Each feature, with those of the most important columns first; and the combinations, the heaviest first."""
    spec, normals = revision.spec, moments(db, db.dialect.table(revision.names.state))
    values: dict[Term, list[Value]] = {term: [] for term in spec.terms}
    for value in strongest_values(db, revision, spec.usual, TOP_BINS, by_term=True):
        values[value.term].append(value)
    alone = [Described(t, _bars(spec, t, some), {}) for t, some in column_values(db, revision).items()]
    combined: list[Described] = []
    for number, term in spec.usual.items():
        by_label = {k: normals[number][k] for k in revision.labels if k in normals[number]}
        one = Described(term, _bars(spec, term, values[term]), by_label)
        (combined if isinstance(term, Combination) else alone).append(one)
    alone.sort(
        key=lambda one: -sum(importance[name] * x for name, x in column_shares(spec, one.term).items())
    )
    combined.sort(key=lambda one: -one.term.weight)
    return alone, combined


def _bars(spec: Spec, term: Term, values: list[Value]) -> list[Bar]:
    """Bins in their own order, and other values by their contrast."""
    if values and bin_order(term, values[0].value):
        shown = values[: TOP_BINS if len(term.readings) == 1 else TOP_VALUES]
        values = sorted(shown, key=lambda one: bin_order(term, one.value) or [])
    else:
        values = sorted(values[:TOP_VALUES], key=lambda one: -one.contrast)
    return [Bar(in_words(spec, term, one.value), one.label, one.contrast) for one in values]
