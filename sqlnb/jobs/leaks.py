"""Finds a column that predicts the target so well by itself that it was probably filled in afterwards.

Every training does this, so it reads only the counts and, to settle a doubt, the first rows.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import LeakWarning, listing, warn
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.importance import Moments, moments
from sqlnb.method.kinds import Gaussian, Lookup
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary

#: Such a column makes at most this share of the errors of always predicting the largest class.
_ERRORS = 0.03
#: Fewer rows can be told apart by chance. A column of more values is not worth the time.
_FEWEST_ROWS, _MOST_VALUES = 100, 10_000
#: For up to this many gaussians, this many first rows are read. So many must be outside their largest class.
_SUSPECTS, _FIRST_ROWS, _WITNESSES = 5, 5_000, 10


def warn_of_leaks(store: Database, counts: Sql, spec: Spec, summary: Summary, rows: Labelled) -> None:
    total = sum(summary.classes.values())
    if total < _FEWEST_ROWS:
        return
    enough, found = total - _ERRORS * (total - max(summary.classes.values())), []
    alone = [
        number
        for number, term in spec.of_kind(Lookup).items()
        if len(term.readings) == 1 and summary.size(number).values <= _MOST_VALUES
    ]
    if alone:
        hits = store.fetch(render(store.dialect, "evaluate/hits", counts=counts, terms=alone))
        found += [number for number, n in hits if n >= enough]
    if gaussians := spec.of_kind(Gaussian):
        by_term = moments(store, counts)
        found += [number for number, classes in by_term.items() if _normal_hits(classes.values()) >= enough]
        suspects = [
            n for n, classes in by_term.items() if n not in found and _may_not_overlap(classes.values())
        ]
        found += [n for n in suspects[:_SUSPECTS] if _sorts_first_rows(rows, gaussians[n].column, by_term[n])]
    if names := list(
        dict.fromkeys(spec.input_of(name) for n in sorted(found) for name in spec.numbered[n].readings)
    ):
        warn(
            f"{'Each of ' * (len(names) > 1)}{listing(names, 5)} alone predicts {spec.target!r} almost "
            "perfectly. If it is filled in only once the outcome is known, leave it out with --exclude.",
            LeakWarning,
        )


def _neighbours(classes: Collection[Moments]) -> Iterator[tuple[Moments, Moments, float]]:
    """Each class with the next, and how many of their deviations a cut between them can be from both."""
    for low, high in pairwise(sorted(classes, key=lambda one: one.mean)):
        yield (
            low,
            high,
            (high.mean - low.mean) / (math.sqrt(low.variance) + math.sqrt(high.variance) + 1e-100),
        )


def _normal_hits(classes: Collection[Moments]) -> float:
    """The rows on the right side of those cuts, if each class is normal."""
    errors = ((low.n + high.n) * math.erfc(z / math.sqrt(2)) / 2 for low, high, z in _neighbours(classes))
    return sum(one.n for one in classes) - sum(errors)


def _may_not_overlap(classes: Collection[Moments]) -> bool:
    """As when the label was cut from the column, or when one class is constant and the other has a long tail."""
    return all(z > (1 if low.variance and high.variance else 1 / 3) for low, high, z in _neighbours(classes))


def _sorts_first_rows(rows: Labelled, feature: str, classes: Mapping[str, Moments]) -> bool:
    """Whether sorting the first rows by the feature sorts them by class. Ties are taken to be out of order."""
    first = rows.ask("head", {Sql("x"): rows.columns[feature].double}, limit=_FIRST_ROWS, present=True)
    by_value = sorted((x, -classes[str(label)].mean) for label, x in first if str(label) in classes)
    means = [-mean for _, mean in by_value]
    others = len(means) - max(Counter(means).values(), default=0)
    swapped = sum(mean != due for mean, due in zip(means, sorted(means), strict=True)) / 2
    return others >= _WITNESSES and swapped <= _ERRORS * others
