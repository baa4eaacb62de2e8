"""What each feature of a model says, in a bounded form for the report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.kinds import Binned, Gaussian, Term
from sqlnb.method.kinds.binned import bin_names
from sqlnb.method.weights import Entry
from sqlnb.store.revision import Revision

TOP_VALUES = 14


class Value(NamedTuple):
    value: str
    label: str
    n: float
    #: Its log likelihood in this class less the mean in the others. Infinite if it rules one out.
    evidence: float


class Normal(NamedTuple):
    mean: float
    deviation: float


@dataclass(frozen=True)
class Feature:
    term: Term
    #: The mean evidence that it gives a training row's own class.
    strength: float = 0.0
    values: Sequence[Value] = ()
    normals: Mapping[str, Normal] = field(default_factory=dict)


def features(db: Database, stored: Revision) -> list[Feature]:
    """The strongest first."""
    terms, total = stored.spec.numbered, sum(stored.summary.classes.values())
    state, weights = db.dialect.table(stored.names.state), db.dialect.table(stored.names.weights)
    context = {"state": state, "weights": weights, "classes": len(stored.labels), "top": TOP_VALUES}
    values: dict[int, list[Value]] = {number: [] for number in terms}
    strengths = dict.fromkeys(terms, 0.0)
    for number, value, label, n, evidence, ruled_out, sum_ in db.fetch(
        render(db.dialect, "evaluate/evidence", **context)
    ):
        values[number].append(Value(value, label, n, math.inf if ruled_out > 0 else evidence))
        strengths[number] = sum_ / total
    found = {n: Feature(term, strengths[n], _in_order(term, values[n])) for n, term in terms.items()}
    gaussians = [number for number, term in terms.items() if isinstance(term, Gaussian) and term.weight]
    counted = db.fetch(render(db.dialect, "smooth/gaussians", state=state)) if gaussians else []
    shares = {(number, label): n / total for number, label, n, *_ in counted}
    for number, entries in stored.weights(db, gaussians).items():
        if number in gaussians and None in entries:
            found[number] = _gaussian(
                terms[number], entries[None], {k: shares[number, k] for k in stored.labels}
            )
    return sorted(found.values(), key=lambda feature: -feature.strength)


def _in_order(term: Term, values: list[Value]) -> list[Value]:
    if isinstance(term, Binned):
        return sorted(values, key=lambda one: bin_names(term.cuts).index(one.value))
    return sorted(values, key=lambda one: -one.evidence)


def _gaussian(term: Term, entry: Entry, shares: Mapping[str, float]) -> Feature:
    """`shares` are those of all rows that are of each class and have a value."""
    peak, mean, scale = (np.array(entry[name]) for name in ("weight", "mean", "scale"))
    deviation = np.sqrt(term.weight / 2 / scale)
    # The mean log density of each class's values (rows) under each class's normal (columns).
    expected = peak - ((mean[:, None] - mean) ** 2 + deviation[:, None] ** 2) * scale
    own = expected.diagonal()
    evidence = own - (expected.sum(axis=1) - own) / (len(own) - 1)
    strength = evidence @ list(shares.values())
    return Feature(
        term, float(strength), normals=dict(zip(shares, map(Normal, mean, deviation), strict=True))
    )
