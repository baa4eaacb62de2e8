"""Grow one model: in each round, screen many candidate terms, add the best, fit again and prune."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sqlnb.choose.auto import fitting
from sqlnb.choose.auto.candidates import Array, Candidate, CombinationCandidate
from sqlnb.choose.auto.fitting import Targets
from sqlnb.choose.auto.proposals import Proposer

EvidenceOf = Callable[[Sequence[Candidate], Targets], Array]

RIDGE = 1.0
STALLED = 0.01
# Candidates are measured in chunks of about this many numbers, which stay in the processor's cache.
CHUNK_NUMBERS = 500_000


@dataclass(frozen=True)
class Effort:
    rounds: int
    candidates: int  # screened in a round
    additions: int  # at most, in a round
    most_terms: int
    most_cells: int  # in a combination of several columns
    screening_rows: int
    least_share: float = 0.0  # of the loss, that a term must save
    extra_rounds: int = 0  # at most, while the last few still save STALLED of the loss


class Growth:
    """A model in the making: its terms, their evidence on the rows, and their fit."""

    def __init__(self, rows: Targets, evidence: EvidenceOf, effort: Effort, seed: int) -> None:
        self._rows, self._evidence_of, self._effort = rows, evidence, effort
        self._random = np.random.default_rng(seed)
        self.terms: list[Candidate] = []
        self._evidence = evidence([], rows)
        self.fit = fitting.evaluate(
            rows, self._evidence, np.zeros(0), np.zeros_like(rows.prior_log_odds), RIDGE
        )

    def run(self, first: Sequence[Candidate], proposer: Proposer) -> None:
        """`first` are candidates for the opening rounds, beside every single partition."""
        effort, runners_up = self._effort, list[Candidate]()
        for _ in range(2):
            runners_up = self._round([*first, *proposer.singles], 2 * effort.additions, steps=6)
        losses: list[float] = []
        for number in range(effort.rounds + effort.extra_rounds if proposer.singles else 0):
            losses.append(self.fit.loss)
            if number >= effort.rounds and losses[-1] > (1 - STALLED) * losses[-5]:
                break
            used = [term for term in self.terms if isinstance(term, CombinationCandidate)]
            fresh = (
                proposer.propose(used, effort.candidates) if number else proposer.pairs(3 * effort.candidates)
            )
            runners_up = self._round([*runners_up, *fresh], effort.additions, steps=2)
        self.fit = fitting.improve(self._rows, self._evidence, self.fit, RIDGE, steps=5)[0]

    def _price(self) -> float:
        """What a term must save, in nats. Where few nats are left to save, terms come cheaper."""
        return max(min(1.0, 0.01 * self.fit.loss), self._effort.least_share * self.fit.loss)

    def _round(self, candidates: Sequence[Candidate], additions: int, steps: int) -> list[Candidate]:
        used = set(self.terms)
        candidates = [term for term in dict.fromkeys(candidates) if term not in used]
        if not candidates:
            return []
        new, runners_up = self._screen(candidates, additions)
        if new:
            rows, terms = self._rows, self.terms + new
            evidence = np.concatenate([self._evidence, self._evidence_of(new, rows)])
            fit, hessian = fitting.improve(rows, evidence, self.fit.extended(len(new)), RIDGE, steps)
            kept, weights = fitting.prune(hessian, fit.weights, self._price(), self._effort.most_terms)
            self.terms, self._evidence = [terms[i] for i in kept], evidence[kept]
            fit = fitting.evaluate(rows, self._evidence, weights, fit.offsets, RIDGE)
            self.fit = fitting.improve(rows, self._evidence, fit, RIDGE, steps=1)[0]
        return runners_up

    def _hard_rows(self) -> tuple[Array, Targets]:
        """Rows drawn in proportion to how wrong the model is on them, and weighted to make up for it."""
        chance = self._rows.wrongness(self.fit.probabilities)
        chance *= self._rows.sample_weight
        for _ in range(2):
            chance = np.minimum(1, chance * self._effort.screening_rows / chance.sum())
        chosen = np.flatnonzero(self._random.random(len(chance)) < chance)
        return chosen, self._rows.subset(chosen, 1 / chance[chosen])

    def _screen(self, candidates: list[Candidate], additions: int) -> tuple[list[Candidate], list[Candidate]]:
        """The candidates to add, and the runners-up. A candidate's gain is its slope squared over its
        curvature, both net of what the terms in use could do in its place."""
        chosen, rows = self._hard_rows()
        quadratic = rows.quadratic(self.fit.probabilities.take(chosen, axis=1), self.fit.offsets)
        used = quadratic.measure(self._evidence.take(chosen, axis=2))
        unmix = np.linalg.inv(np.linalg.cholesky(used.hessian(RIDGE)))
        slack = unmix @ (used.slope - RIDGE * self.fit.weights)

        def net(terms: list[Candidate]) -> tuple[fitting.Directions, Array, Array]:
            directions = quadratic.measure(self._evidence_of(terms, rows))
            shared = directions.curvature(used) @ unmix.T
            return directions, shared, directions.slope - shared @ slack

        gains = []
        step = max(16, CHUNK_NUMBERS // math.prod(rows.shape))
        for start in range(0, len(candidates), step):
            directions, shared, slope = net(candidates[start : start + step])
            gains.append(_gains(slope, directions.diagonal(RIDGE) - (shared**2).sum(axis=1)))
        best = [candidates[i] for i in np.argsort(-np.concatenate(gains), kind="stable")[: 3 * additions]]

        directions, shared, slope = net(best)
        hessian, new = directions.hessian(RIDGE) - shared @ shared.T, list[Candidate]()
        while len(new) < additions and (gain := _gains(slope, np.diag(hessian))).max() > self._price():
            pick = int(gain.argmax())
            new.append(best[pick])
            overlap = hessian[pick] / hessian[pick, pick]
            slope, hessian = slope - overlap * slope[pick], hessian - np.outer(overlap, hessian[pick])
        return new, best[: 2 * additions]


def _gains(slope: Array, curvature: Array) -> Array:
    return np.asarray(np.maximum(slope, 0) ** 2 / (2 * np.maximum(curvature, RIDGE)))
