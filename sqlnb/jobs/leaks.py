"""Finds a column that predicts the target so well by itself that it was probably filled in afterwards."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import listing, warn
from sqlnb.engines.base import Database
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.importance import Moments, entropy, information, moments, pooled
from sqlnb.method.counting import count_sql
from sqlnb.method.kinds import Binned, Categorical, Combination, Gaussian, Term
from sqlnb.method.rollup import column_shares
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary

#: The share of the uncertainty about the target that such a column removes.
NEARLY_ALL = 0.9
#: Fewer rows can be told apart by chance. A column of more values is not worth the time.
_FEWEST_ROWS, _MOST_VALUES = 100, 10_000


def warn_of_leaks(store: Database, counts: Sql, spec: Spec, summary: Summary, rows: Labelled) -> None:
    if sum(summary.classes.values()) < _FEWEST_ROWS:
        return
    enough = NEARLY_ALL * entropy(summary.classes.values())
    alone = {
        number: term
        for number, term in spec.numbered.items()
        if isinstance(term, Categorical | Binned | Combination) and len(term.readings) == 1
        if summary.size(number).values <= _MOST_VALUES
    }
    found = _telling_all(store, counts, alone, enough)
    if any(isinstance(term, Gaussian) for term in spec.terms):
        # Moments can only raise a suspicion. Counting the rows in bins settles it.
        suspects = [
            Binned(spec.numbered[number].feature, _ends(classes.values()))
            for number, classes in moments(store, counts).items()
            if _seem_apart(classes.values(), enough)
        ]
        if suspects:
            binned = replace(spec, terms=tuple(suspects))
            recounted = Sql(f"({count_sql(rows.to_count(binned), binned)})")
            found += _telling_all(rows.source.db, recounted, binned.numbered, enough)
    if columns := list(dict.fromkeys(name for term in found for name in column_shares(spec, term))):
        warn(
            f"{'Each of ' * (len(columns) > 1)}{listing(columns, 5)} alone predicts {spec.target!r} almost "
            "perfectly. If it is filled in only once the outcome is known, leave it out with --exclude."
        )


def _telling_all(db: Database, counts: Sql, terms: Mapping[int, Term], enough: float) -> list[Term]:
    gains = information(db, counts, terms)
    return [term for number, term in terms.items() if gains.get((number, None), 0) >= enough]


def _seem_apart(classes: Collection[Moments], enough: float) -> bool:
    """Whether normal classes could tell that much, and their means explain a fifth of the variance."""
    whole = pooled(classes)
    if not whole.variance or sum(one.n * one.variance for one in classes) > 0.8 * whole.n * whole.variance:
        return False
    return sum(one.n * -math.log(one.variance / whole.variance + 1e-9) / 2 for one in classes) >= enough


def _ends(classes: Collection[Moments]) -> tuple[float, ...]:
    """Cuts at the edges of the largest classes."""
    least = 1e-6 * math.sqrt(pooled(classes).variance)
    reaches = [(one.mean, max(math.sqrt(one.variance), least)) for one in sorted(classes, reverse=True)[:20]]
    return tuple(sorted({mean + z * deviation for mean, deviation in reaches for z in (-3, -2, 2, 3)}))
