"""How much each of the user's columns tells about the target, from a model's counts alone."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family
from sqlnb.engines.base import Database
from sqlnb.jobs.predict.fixed import fixed_result
from sqlnb.jobs.predict.result import Result
from sqlnb.method.kinds import BlendedText, Combination, Counts, Gaussian, Term, Text
from sqlnb.method.rollup import column_shares
from sqlnb.method.target import TargetKind
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision

#: The smoothings that sql/evaluate/information.sql tries. The one that tells most is taken.
_STRENGTHS = (0.1, 1.0, 10.0, 100.0, 1000.0)
#: A gaussian is judged on this many of the largest classes, at this many quantiles of each.
_CLASSES, _QUANTILES = 100, 64


class Moments(NamedTuple):
    n: float
    mean: float
    variance: float


def importance(handle: Handle) -> Result:
    with handle.reading() as (db, revision):
        ranked = ranked_columns(db, revision)
    return fixed_result(handle, {"column": Family.TEXT, "importance": Family.FLOAT}, list(ranked.items()))


def ranked_columns(db: Database, revision: Revision) -> dict[str, float]:
    """The share of the uncertainty about the target that each column removes, the largest first."""
    spec, summary, state = revision.spec, revision.summary, db.dialect.table(revision.names.state)
    terms, nats, kind = spec.usual, dict.fromkeys(spec.inputs, 0.0), spec.target_kind
    whole = sum(map(entropy, kind.problems(summary.classes, summary.rows)))
    gains = information(db, state, terms, kind)
    if any(isinstance(term, Gaussian) for term in spec.terms):
        for number, by_label in moments(db, state).items():
            gains[number, None] = sum(map(_normal_gain, _problems(by_label, kind)))
    in_texts = dict.fromkeys(spec.inputs, 0.0)
    for (number, column), gain in gains.items():
        term = terms[number]
        # A blend's weight also scales its formulas, which are no log likelihoods.
        weight = min(term.weight, 1) if isinstance(term, BlendedText) else term.weight
        for name, share in ({spec.input_of(column): 1} if column else column_shares(spec, term)).items():
            (in_texts if isinstance(term, Text) else nats)[name] += share * weight * gain
    for name, gain in in_texts.items():
        # A document's tokens tell much the same thing, and each adds less as less is left to tell.
        nats[name] -= whole * math.expm1(-gain / whole)
    return {name: min(nats[name] / whole, 1.0) for name in sorted(nats, key=lambda name: -nats[name])}


def entropy(counts: Iterable[float]) -> float:
    """In nats, of all the rows together."""
    total = sum(counts := list(counts))
    return -sum(n * math.log(n / total) for n in counts)


def information(
    db: Database, counts: Sql, terms: Mapping[int, Term], kind: TargetKind
) -> dict[tuple[int, str | None], float]:
    """What each term's values tell, in nats over all rows. That of a multinomial comes column by column."""
    if not (counted := [number for number, term in terms.items() if not isinstance(term, Gaussian)]):
        return {}
    rows = db.query(
        "evaluate/information",
        counts=counts,
        terms=counted,
        target_kind=kind,
        strengths=_STRENGTHS,
        conditional=[n for n, term in terms.items() if isinstance(term, Combination) and term.given],
        by_value=[n for n, term in terms.items() if isinstance(term, Counts)],
        units={n: term.alpha for n, term in terms.items() if isinstance(term, BlendedText)},
    )
    return {(term, column): max(0.0, *gains) for term, column, *gains in rows}


def moments(db: Database, counts: Sql) -> dict[int, dict[str, Moments]]:
    """Of each gaussian term, by label."""
    found: dict[int, dict[str, Moments]] = defaultdict(dict)
    for term, label, *numbers in db.query("evaluate/moments", counts=counts):
        found[term][label] = Moments(*numbers)
    return found


def pooled(classes: Collection[Moments]) -> Moments:
    """Of all the classes together."""
    n = sum(one.n for one in classes)
    first = next(iter(classes)).mean
    mean = first + sum(one.n * (one.mean - first) for one in classes) / n
    return Moments(n, mean, sum(one.n / n * (one.variance + (one.mean - mean) ** 2) for one in classes))


def _problems(by_label: Mapping[str, Moments], kind: TargetKind) -> Iterator[list[Moments]]:
    """`TargetKind.problems`, for the moments of a gaussian."""
    if kind.every_row is None:
        yield list(by_label.values())
        return
    whole = by_label[kind.every_row]
    for own in by_label.values():
        if (n := whole.n - own.n) > 1e-9 * whole.n:
            gap = own.mean - whole.mean
            m2 = whole.n * whole.variance - own.n * own.variance - gap**2 * own.n * whole.n / n
            yield [own, Moments(n, whole.mean - gap * own.n / n, max(m2, 0) / n)]


def _normal_gain(classes: Sequence[Moments]) -> float:
    """`information` for numbers that are normal in each class.

    Each variance is drawn three quarters of the way to their mean. A column that is 0 in all but a few rows, all
    of one class, would otherwise seem to tell every row's class.
    """
    import numpy as np

    n, mean, variance = np.array(sorted(classes, reverse=True)[:_CLASSES]).T
    whole = pooled(classes)
    if math.sqrt(whole.variance) <= 1e-15 * abs(whole.mean) + 1e-40:
        return 0.0
    deviation = np.sqrt(variance / 4 + 0.75 * (variance @ n) / n.sum() + 1e-9 * whole.variance)
    z = np.array([NormalDist().inv_cdf((i + 0.5) / _QUANTILES) for i in range(_QUANTILES)])
    # The log density of each class's quantiles (first two axes) in each class (last axis).
    x = (mean[:, None] + deviation[:, None] * z / z.std())[:, :, None]
    densities = -(((x - mean) / deviation) ** 2) / 2 - np.log(deviation)
    mixture = np.logaddexp.reduce(densities + np.log(n / n.sum()), axis=2)
    gains = (densities.diagonal(axis1=0, axis2=2).T - mixture).mean(axis=1)
    return max(0.0, float(gains @ n / n.sum() * whole.n))
