"""Fit class offsets and one non-negative weight a term to the log-loss, by Newton's method.

Scores and evidence are log-odds against the first class, which halves the work for two classes.
Evidence is an array of shape (terms, classes - 1, rows). multilabel/sigmoid.py has what differs for several labels a row.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from sqlnb.choose.auto.candidates import Array

# Keeps the offset of a class with a row or two from running away.
OFFSET_RIDGE = 0.1


@dataclass(frozen=True)
class Targets:
    """The rows that a fit is judged on."""

    positions: Array  # in the sample
    truth: Array  # (classes, rows): 1 for the row's own class, else 0
    sample_weight: Array
    prior_log_odds: Array  # (classes - 1,)
    #: What the rows' scores hold already, which no weight changes. A subset has none.
    given: Array | float = 0

    def subset(self, chosen: Array, scale: Array | float = 1) -> "Targets":
        weights = (self.sample_weight[chosen] * scale).astype(np.float32)
        truth = self.truth.take(chosen, axis=1)
        return type(self)(self.positions[chosen], truth, weights, self.prior_log_odds)

    @property
    def shape(self) -> tuple[int, int]:
        """That of one term's evidence."""
        return len(self.prior_log_odds), len(self.positions)

    def losses(self, log_odds: Array) -> tuple[Array, Array]:
        """The probabilities, and each row's loss."""
        scores = np.zeros(self.truth.shape, np.float32)
        scores[1:] = log_odds
        scores[1:] += self.given
        scores -= scores.max(axis=0)
        # The floor keeps later products clear of denormal numbers, which are very slow.
        unnormalised = np.exp(np.maximum(scores, -30))
        total = unnormalised.sum(axis=0)
        return unnormalised / total, np.log(total) - (scores * self.truth).sum(axis=0)

    def offset_penalty(self, offsets: Array) -> float:
        return float(OFFSET_RIDGE * offsets @ offsets)

    def wrongness(self, probabilities: Array) -> Array:
        """How far each row's probabilities are from the truth. It is above 0."""
        return np.asarray(1.0001 - (probabilities * self.truth).sum(axis=0))

    def quadratic(self, probabilities: Array, offsets: Array) -> "Quadratic":
        return Quadratic(self, probabilities, offsets)


@dataclass(frozen=True)
class Fit:
    """Weights and offsets, with the probabilities and the penalised loss that they give."""

    weights: Array
    offsets: Array
    probabilities: Array  # (classes, rows)
    loss: float

    def extended(self, terms: int) -> "Fit":
        return replace(self, weights=np.append(self.weights, np.zeros(terms)))


def evaluate(rows: Targets, evidence: Array, weights: Array, offsets: Array, ridge: float) -> Fit:
    probabilities, losses = rows.losses(
        np.tensordot(weights.astype(np.float32), evidence, 1) + (rows.prior_log_odds + offsets)[:, None]
    )
    penalty = (ridge * weights @ weights + rows.offset_penalty(offsets)) / 2
    return Fit(
        weights, offsets, probabilities, float((losses * rows.sample_weight).sum(dtype=float) + penalty)
    )


class Quadratic:
    """The loss near a fit, as a function of term weights alone: the offsets follow at their best."""

    def __init__(self, rows: Targets, probabilities: Array, offsets: Array) -> None:
        self._p = probabilities[1:]
        self._weighted = self._p * rows.sample_weight
        self._root = np.sqrt(self._weighted)
        self._shift = 1 / (1 + np.sqrt(probabilities[0]))
        self._residuals = rows.truth[1:] * rows.sample_weight - self._weighted
        exact = self._weighted.astype(float)
        ridges = 1e-6 * exact.sum(axis=1) + OFFSET_RIDGE
        curvature = np.diag(exact.sum(axis=1) + ridges) - exact @ self._p.T
        self._ridge_roots = np.sqrt(ridges)
        self._unmix = np.linalg.inv(np.linalg.cholesky(curvature))
        self._offset_slope = self._unmix @ (self._residuals.sum(axis=1, dtype=float) - OFFSET_RIDGE * offsets)

    def measure(self, evidence: Array) -> "Directions":
        mean = np.einsum("tkn,kn->tn", evidence, self._p)
        with_offsets = np.einsum("tkn,kn->tk", evidence, self._weighted) - mean @ self._weighted.T
        with_offsets = with_offsets @ self._unmix.T
        # What the offsets can take over is subtracted from the evidence itself. Subtracting it from the inner products
        # would leave only their rounding errors for a term that is nearly the same in every row.
        taken = (with_offsets @ self._unmix).astype(np.float32)
        mean -= np.dot(taken, self._p)
        mean *= self._shift
        spread = evidence - mean[:, None, :]
        spread -= taken[:, :, None]
        spread *= self._root
        flat = (len(evidence), self._p.size)
        slope = evidence.reshape(flat) @ self._residuals.ravel() - with_offsets @ self._offset_slope
        return Directions(spread.reshape(flat), taken * self._ridge_roots, with_offsets, slope)

    def offset_step(self, directions: "Directions", step: Array) -> Array:
        return np.asarray(self._unmix.T @ (self._offset_slope - step @ directions.with_offsets))


@dataclass(frozen=True)
class Directions:
    """Terms as vectors whose inner products are the loss's second derivatives."""

    spread: Array
    penalised: Array  # the rest of each vector, from the ridge on the offsets that follow it
    with_offsets: Array
    slope: Array  # how fast the loss falls as each weight grows

    def curvature(self, other: "Directions") -> Array:
        return np.asarray(self.spread @ other.spread.T + self.penalised @ other.penalised.T)

    def diagonal(self, ridge: float) -> Array:
        """Enough to rank terms by. Over many rows and classes it is less exact than the Hessian's own."""
        lengths = np.einsum("tn,tn->t", self.spread, self.spread)
        return np.asarray(lengths + (self.penalised**2).sum(axis=1) + ridge)

    def hessian(self, ridge: float) -> Array:
        hessian = self.curvature(self)
        # The small excess covers single-precision rounding, so that the Hessian stays positive definite.
        np.fill_diagonal(hessian, hessian.diagonal() * (1 + 5e-5) + ridge)
        return hessian


def _best_weights(hessian: Array, target: Array) -> Array:
    """The non-negative w that minimises w'Hw/2 - target'w."""
    if not len(target):
        return target
    lower = np.linalg.cholesky(hessian)
    return np.asarray(nnls(lower.T, solve_triangular(lower, target, lower=True), maxiter=50 * len(target))[0])


def prune(hessian: Array, weights: Array, price: float, most: int) -> tuple[Array, Array]:
    """Drop the least useful terms until at most `most` remain, each worth `price`.

    Gives the positions of those kept, and weights for them that make up for the rest.
    """
    kept = np.flatnonzero(weights > 0)
    weights, inverse = weights[kept], np.linalg.inv(hessian[np.ix_(kept, kept)])
    while len(kept):
        worth = weights * np.abs(weights) / (2 * np.diag(inverse))
        if worth.min() >= price and len(kept) <= most:
            break
        least = worth.argmin()
        rest, overlap = np.arange(len(kept)) != least, inverse[least] / inverse[least, least]
        kept, weights = kept[rest], (weights - overlap * weights[least])[rest]
        inverse = (inverse - np.outer(overlap, inverse[least]))[np.ix_(rest, rest)]
    return kept, weights


def improve(
    rows: Targets, evidence: Array, fit: Fit, ridge: float, steps: int, signed: bool = False
) -> tuple[Fit, Array]:
    """Take up to `steps` Newton steps from `fit`. Also gives the last quadratic's Hessian."""
    for _ in range(steps):
        quadratic = rows.quadratic(fit.probabilities, fit.offsets)
        directions = quadratic.measure(evidence)
        hessian = directions.hessian(ridge)
        target = hessian @ fit.weights + directions.slope - ridge * fit.weights
        step = (np.linalg.solve if signed else _best_weights)(hessian, target) - fit.weights
        offset_step = quadratic.offset_step(directions, step)
        before = fit.loss
        for size in 0.5 ** np.arange(12):
            trial = evaluate(
                rows, evidence, fit.weights + size * step, fit.offsets + size * offset_step, ridge
            )
            if trial.loss <= before:
                fit = trial
                break
        if before - fit.loss < 2e-3 * before:
            break
    return fit, hessian


def fit(rows: Targets, evidence: Array, ridge: float, signed: bool = False) -> Fit:
    """With `signed`, weights may be negative."""
    start = evaluate(rows, evidence, np.zeros(len(evidence)), np.zeros_like(rows.prior_log_odds), ridge)
    return improve(rows, evidence, start, ridge, steps=25, signed=signed)[0]


def imitate(
    rows: Targets, evidence: Array, model: Fit, ridge: float, price: float, most: int
) -> tuple[Array, Fit]:
    """Fewer terms that give nearly the same probabilities as `model`. The labels play no part."""
    imitated = replace(rows, truth=model.probabilities)
    quadratic = imitated.quadratic(model.probabilities, 0 * model.offsets)
    directions = quadratic.measure(evidence)
    hessian, before = directions.hessian(ridge), evaluate(imitated, evidence, model.weights, model.offsets, 0)
    # Where the model is sure of every row, the quadratic is flat, and finds each of many copies of a term worthless.
    # So if the terms that it drops cost more than their price, the price is lowered.
    for least in (price, price / 10, price / 100, 0):
        kept, weights = prune(hessian, model.weights, least, most)
        step = -model.weights
        step[kept] += weights
        offsets = model.offsets + quadratic.offset_step(directions, step)
        if evaluate(imitated, evidence[kept], weights, offsets, 0).loss <= before.loss + price * len(
            evidence
        ):
            break
    return kept, evaluate(rows, evidence[kept], weights, offsets, ridge)


def spread(evidence: Array) -> Array:
    """Each term's standard deviation, kept above zero."""
    return np.asarray(np.maximum(evidence.std(axis=(1, 2)), 1e-6))
