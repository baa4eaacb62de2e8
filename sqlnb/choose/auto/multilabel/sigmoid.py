"""The loss of each label against the rest, summed over the labels. Evidence has the shape (terms, labels, rows)."""

import numpy as np

from sqlnb.choose.auto.candidates import Array
from sqlnb.choose.auto.fitting import Directions, Quadratic, Targets

#: Draws each label's offset towards the mean of all, so a label with few rows borrows from the others.
OFFSET_RIDGE = 1.0
#: The share of that mean which goes free. The rest keeps it from running away.
FREE = 0.999
#: Where the model is sure and wrong the loss is straight, so Newton's step would be endless.
#: It is taken to bend by this share of the error at least.
LEAST_BEND = 0.05


def _penalised(offsets: Array) -> Array:
    """The vector whose squared length is the penalty. Applied twice, it gives the penalty's slope."""
    return np.asarray(OFFSET_RIDGE**0.5 * (offsets - FREE * offsets.mean(axis=-1, keepdims=True)))


class LabelTargets(Targets):
    """`truth` is 1 for each label that a row has, and `prior_log_odds` has every label."""

    def losses(self, log_odds: Array) -> tuple[Array, Array]:
        scores = log_odds.astype(np.float32) + self.given
        # The bound keeps later products clear of denormal numbers, which are very slow.
        smaller = np.exp(-np.minimum(np.abs(scores), 30))
        losses = np.log1p(smaller) + np.maximum(scores, 0) - scores * self.truth
        return np.where(scores > 0, 1, smaller) / (1 + smaller), losses.sum(axis=0)

    def offset_penalty(self, offsets: Array) -> float:
        return float((_penalised(offsets) ** 2).sum())

    def wrongness(self, probabilities: Array) -> Array:
        return np.asarray(0.0001 + np.abs(self.truth - probabilities).sum(axis=0))

    def quadratic(self, probabilities: Array, offsets: Array) -> Quadratic:
        return _LabelQuadratic(self, probabilities, offsets)


class _LabelQuadratic(Quadratic):
    def __init__(self, rows: Targets, probabilities: Array, offsets: Array) -> None:
        errors = rows.truth - probabilities
        bends = np.maximum(probabilities * (1 - probabilities), LEAST_BEND * np.abs(errors))
        self._weighted = bends * rows.sample_weight
        self._root = np.sqrt(self._weighted)
        self._residuals = errors * rows.sample_weight
        ridge = _penalised(_penalised(np.eye(len(offsets))))
        curvature = np.diag(self._weighted.sum(axis=1, dtype=float)) + ridge
        self._unmix = np.linalg.inv(np.linalg.cholesky(curvature))
        self._offset_slope = self._unmix @ (self._residuals.sum(axis=1, dtype=float) - ridge @ offsets)

    def measure(self, evidence: Array) -> Directions:
        with_offsets = np.einsum("tkn,kn->tk", evidence, self._weighted) @ self._unmix.T
        taken = (with_offsets @ self._unmix).astype(np.float32)
        spread = evidence - taken[:, :, None]
        spread *= self._root
        flat = (len(evidence), self._root.size)
        slope = evidence.reshape(flat) @ self._residuals.ravel() - with_offsets @ self._offset_slope
        return Directions(spread.reshape(flat), _penalised(taken.astype(float)), with_offsets, slope)
