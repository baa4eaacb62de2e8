"""The evidence that counts give about each row of the sample, with that row left out of them.

Leaving the row out makes a term that only memorises rows worthless to the fit.
sql/methods/combination.sql holds the same arithmetic for the finished model.
"""

import math
from collections.abc import Sequence

import numpy as np

from sqlnb.choose.auto.plan import Array, Axis, Combination, Sample
from sqlnb.choose.auto.weights import Rows


class Counter:
    """The sample's labels and weights, in the forms that counting needs."""

    def __init__(self, sample: Sample) -> None:
        self.labels = sample.labels.astype(np.intp)
        self.classes = len(sample.class_totals)
        self.weights = (sample.weights / sample.weights.mean()).astype(np.float32)
        self._uneven = self.weights if np.ptp(self.weights) else None
        self.seen = np.bincount(self.labels, self.weights, self.classes)
        self.shares = (sample.class_totals / sample.class_totals.sum()).astype(np.float32)
        # Undoes each class's sampling rate, so that counts stand in the whole table's proportions.
        self.boost = (self.shares * self.seen.sum() / self.seen).astype(np.float32)
        self.codes: dict[Axis, Array] = {}
        self.sizes: dict[Axis, int] = {}

    def first_rows(self, count: int) -> Rows:
        truth = (self.labels[:count] == np.arange(self.classes)[:, None]).astype(np.float32)
        return Rows(np.arange(count), truth, self.weights[:count], np.log(self.seen[1:] / self.seen[0]))

    def add_axis(self, axis: Axis, codes: Array) -> None:
        self.sizes[axis] = int(codes.max()) + 1
        self.codes[axis] = codes.astype(np.min_scalar_type(-self.sizes[axis]))

    def cells(self, axes: Sequence[Axis]) -> int:
        return math.prod([self.sizes[axis] for axis in axes])

    def evidence(self, terms: Sequence[Combination], rows: Rows, weights: Array | None = None) -> Array:
        """`weights` replace the sample's own in the counts, so that some rows can be left out of them."""
        weights = self._uneven if weights is None else weights
        result = np.empty((len(terms), self.classes - 1, len(rows.positions)), np.float32)
        labels, boost, shares = self.labels.astype(np.int32), self.boost[:, None], self.shares[:, None]
        own = rows.truth * self.weights[rows.positions] * boost
        own_labels = self.labels[rows.positions]

        def others(counts: Array, cell: Array) -> Array:
            found = counts.take(cell, axis=1)
            found -= own
            return found if weights is None else np.maximum(found, 0, out=found)

        for term, out in zip(terms, result, strict=True):
            code, cells = labels.copy(), self.cells(term.axes)
            for axis in term.axes:
                code *= self.sizes[axis]
                code += self.codes[axis]
            counts = np.bincount(code, weights, cells * self.classes).astype(np.float32)
            counts = counts.reshape(self.classes, cells) * boost
            cell = code.take(rows.positions) - own_labels * cells
            expected = shares
            if term.given:
                rest = self.cells(term.axes[term.given :])
                wider = counts.reshape(self.classes, -1, rest) @ np.ones(rest, np.float32)
                expected = others(wider, cell // rest)
                expected += term.smoothing * shares
                expected /= expected.sum(axis=0)
            logs = others(counts, cell)
            logs /= expected
            logs += term.smoothing
            np.log(logs, out=logs)
            np.subtract(logs[1:], logs[0], out=out)
        return result

    def gaussian_evidence(self, values: Array, rows: Rows) -> Array | None:
        """A normal density's evidence, or None if some class is too small or too narrow to trust one."""
        known = np.isfinite(values)
        labels, weights = self.labels[known], self.weights[known]
        if np.bincount(labels, minlength=self.classes).min() < 5 or np.abs(values[known]).max() > 1e100:
            return None
        totals = np.bincount(labels, weights, self.classes)
        means = np.bincount(labels, weights * values[known], self.classes) / totals
        squares = np.bincount(labels, weights * (values[known] - means[labels]) ** 2, self.classes)
        present = known[rows.positions]
        own = rows.truth * self.weights[rows.positions] * present
        rest = np.maximum(totals[:, None] - own, 1e-9)
        gaps = np.where(present, values[rows.positions] - means[:, None], 0)
        stretch = totals[:, None] / rest
        variances = (squares[:, None] - own * stretch * gaps**2) / rest
        if variances.min() <= 1e-3 * values[known].var():
            return None
        logs = -(np.log(variances) + (stretch * gaps) ** 2 / variances) / 2 * present
        return np.asarray(logs[1:] - logs[0], np.float32)
