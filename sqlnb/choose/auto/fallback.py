"""Terms of one column each, which stand in when a row lacks the cells that the model's terms need."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sqlnb.choose.auto import fitting
from sqlnb.choose.auto.candidates import Array, Candidate, CombinationCandidate, Partition, TokenFormula
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.fitting import Targets
from sqlnb.choose.auto.growing import RIDGE
from sqlnb.choose.auto.proposals import usual_smoothing

#: They stand in once a row has lost about this share of the model's evidence.
LOST = 0.4
#: A column needs to save this many nats, and this share of the loss, to get one.
LEAST_NATS, LEAST_SHARE = 2.5, 0.001
#: No column is silent just because others tell the same, as those may be the blank ones.
LEAST_WEIGHT = 0.2
MOST_SCORES = 40_000


def fall_back(
    counter: Counter,
    rows: Targets,
    ladders: Mapping[int, Sequence[Partition]],
    evidence: Mapping[Candidate, Array],
    features: Sequence[str],
    most: int,
) -> tuple[dict[CombinationCandidate, float], dict[str, float]]:
    """The terms and their weights, and what the lack of each feature costs. They stand in from a cost of 1 up.

    `evidence` is what each of the model's terms adds to the scores of `rows`. `features` names each column's feature.
    """
    needs = {term: {features[column] for column in _columns(term)} for term in evidence}
    size = min(len(rows.positions), max(1000, MOST_SCORES // counter.classes))
    rows = rows.subset(np.arange(size))
    singles = _singles(counter, rows, ladders, features, most)
    used = set[str]().union(*needs.values())
    names = sorted(used | {features[term.partitions[0].column] for term in singles})
    if not singles or (len(names) == len(used) and all(len(needed) == 1 for needed in needs.values())):
        return {}, {}

    # Were the features' terms independent, the shares that are left would multiply.
    strength = {term: float(scores.std(axis=1).mean()) + 1e-9 for term, scores in evidence.items()}
    shares = {
        name: sum(x for t, x in strength.items() if name in needs[t]) / sum(strength.values())
        for name in used
    }
    costs = {
        name: round(float(np.log1p(-min(share, 0.99)) / np.log1p(-LOST)), 3) for name, share in shares.items()
    }
    if not costs:
        return {}, {}

    # Blank the rows' cells at random, and fit the weights to those rows that then lack enough.
    random = np.random.default_rng(0)
    kept = dict(zip(names, random.random((len(names), size)) < random.random(size), strict=True))
    lacking = np.flatnonzero(np.sum([cost * ~kept[name] for name, cost in costs.items()], axis=0) >= 1)
    left = np.sum(
        [x[:, :size] * np.all([kept[name] for name in needs[t]], axis=0) for t, x in evidence.items()], axis=0
    )
    present = np.stack([kept[features[term.partitions[0].column]] for term in singles])
    own = (counter.evidence(singles, rows) * present[:, None, :])[:, :, lacking]
    partial = replace(rows.subset(lacking), given=left[:, lacking] + LEAST_WEIGHT * own.sum(axis=0))
    weights = LEAST_WEIGHT + fitting.fit(partial, own, RIDGE).weights
    return dict(zip(singles, weights.tolist(), strict=True)), dict(sorted(costs.items()))


def _columns(term: Candidate) -> list[int]:
    if isinstance(term, CombinationCandidate):
        return [partition.column for partition in term.partitions]
    return [term.settings.column if isinstance(term, TokenFormula) else term.column]


def _singles(
    counter: Counter,
    rows: Targets,
    ladders: Mapping[int, Sequence[Partition]],
    features: Sequence[str],
    most: int,
) -> list[CombinationCandidate]:
    """The best term of each feature that tells something by itself, the strongest first."""
    offsets, smoothing = np.zeros_like(rows.prior_log_odds), usual_smoothing(counter.classes)
    terms = [
        CombinationCandidate((partition,), 0, smoothing)
        for ladder in ladders.values()
        for partition in ladder
    ]

    def loss(evidence: Array, weight: float) -> float:
        return fitting.evaluate(rows, evidence, np.array([weight]), offsets, 0).loss

    best: dict[str, tuple[float, CombinationCandidate]] = {}
    for term in terms:
        evidence, name = counter.evidence([term], rows), features[term.partitions[0].column]
        chance = loss(evidence, 0)
        gain = chance - loss(evidence, 0.9)
        if gain > max(LEAST_NATS, LEAST_SHARE * chance, best.get(name, (0,))[0] * 1.02):
            best[name] = gain, term
    return [term for _, term in sorted(best.values(), key=lambda pair: -pair[0])[:most]]
