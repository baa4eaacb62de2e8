"""What each value of a column adds to a score, over all the combinations that the column is in."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sqlnb.engines.base import Database
from sqlnb.method.kinds import Combination
from sqlnb.method.kinds.axis import MISSING, Axis
from sqlnb.method.rollup import free_axes
from sqlnb.store.revision import Revision

#: Of a column's sets of bins, the finest with at most this many is shown.
_BINS = 16


class Effect(NamedTuple):
    """Of one bin or category."""

    #: The rows that were counted there.
    n: float
    #: By label, what `explain` credits the column with in those rows, on average.
    weights: dict[str, float]


def effects(db: Database, revision: Revision) -> dict[Axis, dict[str, Effect]]:
    """For one axis of each feature that is in a combination, by the name of the bin or category."""
    terms = {n: term for n, term in revision.spec.usual.items() if isinstance(term, Combination)}
    if not terms:
        return {}
    state, weights = db.dialect.table(revision.names.state), db.dialect.table(revision.names.weights)
    context = {"terms": list(terms), "axes": max(len(term.axes) for term in terms.values())}
    by_axis: dict[Axis, dict[str, Effect]] = defaultdict(dict)
    for number, i, name, label, n, weight in db.query(
        "evaluate/axes", state=state, weights=weights, overall=revision.spec.target_kind.overall, **context
    ):
        if i < len(free := free_axes(terms[number])):
            effect = by_axis[free[i]].setdefault(name, Effect(n, defaultdict(float)))
            effect.weights[label] += weight / len(free)
    by_column = defaultdict(list)
    for axis in by_axis:
        by_column[axis.column, axis.cuts is None].append(axis)
    found = {}
    for axes in by_column.values():
        shown = min(axes, key=lambda axis: (len(axis.cuts or ()) >= _BINS, abs(len(axis.cuts or ()) - _BINS)))
        found[shown] = {
            name: Effect(n, _summed([_overlapping(shown, name, axis, by_axis[axis]) for axis in axes]))
            for name, (n, _) in by_axis[shown].items()
        }
    return found


def _overlapping(shown: Axis, name: str, axis: Axis, known: dict[str, Effect]) -> list[Effect]:
    """Those of another axis of the same column that share rows with this bin or category."""
    if not (shown.bins and axis.bins) or name == MISSING:
        return [known[name]] if name in known else []
    low, high = _ends(shown)[shown.bins.index(name)]
    bins = zip(axis.bins, _ends(axis), strict=False)
    return [known[other] for other, (start, end) in bins if start < high and low < end and other in known]


def _ends(axis: Axis) -> list[tuple[float, float]]:
    return list(pairwise([-math.inf, *(axis.cuts or ()), math.inf]))


def _summed(each_axis: Sequence[Sequence[Effect]]) -> dict[str, float]:
    """The sum over the axes of the mean over their bins."""
    total: dict[str, float] = defaultdict(float)
    for some in each_axis:
        rows = sum(effect.n for effect in some)
        for n, weights in some:
            for label, weight in weights.items():
                total[label] += weight * n / rows
    return total
