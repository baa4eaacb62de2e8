"""Finds a column that predicts the target so well by itself that it was probably filled in afterwards.

Every training does this, so it reads only the counts and, rarely, the first rows.
"""

import math
from collections.abc import Collection, Mapping
from itertools import pairwise

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import listing, warn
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
#: Of this many first rows, that many must bear out what the moments only suggest.
_FIRST_ROWS, _WITNESSES = 5_000, 10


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
        found += [
            number
            for number, classes in moments(store, counts).items()
            if _normal_hits(classes.values()) >= enough
            or _marks_a_class(rows, gaussians[number].column, classes)
        ]
    if names := list(
        dict.fromkeys(spec.input_of(name) for n in sorted(found) for name in spec.numbered[n].readings)
    ):
        warn(
            f"{'Each of ' * (len(names) > 1)}{listing(names, 5)} alone predicts {spec.target!r} almost "
            "perfectly. If it is filled in only once the outcome is known, leave it out with --exclude."
        )


def _normal_hits(classes: Collection[Moments]) -> float:
    """The rows on the right side of a cut between each class and the next, if each is normal."""
    hits = sum(one.n for one in classes)
    for low, high in pairwise(sorted(classes, key=lambda one: one.mean)):
        apart = (high.mean - low.mean) / (math.sqrt(low.variance) + math.sqrt(high.variance) + 1e-100)
        hits -= (low.n + high.n) * math.erfc(apart / math.sqrt(2)) / 2
    return hits


def _marks_a_class(rows: Labelled, feature: str, classes: Mapping[str, Moments]) -> bool:
    """Whether one of two classes always has a number that the other never has, as a refund of 0."""
    if len(classes) != 2:
        return False
    (label, fixed), (_, other) = sorted(classes.items(), key=lambda item: item[1].variance)
    # A deviation of three times the distance suggests that nearly all of the other class has that number too.
    if fixed.variance > 1e-12 * other.variance or other.variance >= 9 * (other.mean - fixed.mean) ** 2:
        return False
    first = rows.ask("head", {Sql("x"): rows.columns[feature].double}, limit=_FIRST_ROWS, present=True)
    others = [x for own, x in first if str(own) != label]
    return len(others) >= _WITNESSES and not any(math.isclose(x, fixed.mean, abs_tol=1e-9) for x in others)
