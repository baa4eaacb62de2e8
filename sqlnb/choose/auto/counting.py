"""The evidence that counts give about each row of the sample, with that row left out of them.

Leaving the row out makes a term that only memorises rows worthless to the fit.
sql/smooth/combination.sql holds the same arithmetic for the finished model.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sqlnb.choose.auto.candidates import Array, CombinationCandidate, Partition, Sample
from sqlnb.choose.auto.fitting import Targets

#: Up to this many counts are kept in a grid of every class with every cell.
DENSE = 50_000


class Counter:
    """The sample's labels and sample_weight, in the forms that counting needs."""

    def __init__(self, sample: Sample) -> None:
        self.labels = sample.labels.astype(np.intp)
        self.classes = len(sample.class_totals)
        self.sample_weight = (sample.sample_weight / sample.sample_weight.mean()).astype(np.float32)
        self._uneven = self.sample_weight if np.ptp(self.sample_weight) else None
        self._count_classes(sample)
        self.codes: dict[Partition, Array] = {}
        self.sizes: dict[Partition, int] = {}
        self._occurring = lru_cache(maxsize=256)(self._number_cells)

    def _count_classes(self, sample: Sample) -> None:
        self.seen = np.bincount(self.labels, self.sample_weight, self.classes)
        self.shares = (sample.class_totals / sample.class_totals.sum()).astype(np.float32)
        # Undoes each class's sampling rate, so that counts stand in the whole table's proportions.
        self.boost = (self.shares * self.seen.sum() / self.seen).astype(np.float32)

    def first_rows(self, count: int) -> Targets:
        truth = (self.labels[:count] == np.arange(self.classes)[:, None]).astype(np.float32)
        return Targets(
            np.arange(count), truth, self.sample_weight[:count], np.log(self.seen[1:] / self.seen[0])
        )

    def add_partition(self, partition: Partition, codes: Array) -> None:
        self.sizes[partition] = int(codes.max()) + 1
        self.codes[partition] = codes.astype(np.min_scalar_type(-self.sizes[partition]))

    def cells(self, partitions: Sequence[Partition]) -> int:
        return math.prod([self.sizes[partition] for partition in partitions])

    def occurring(self, partitions: Sequence[Partition]) -> tuple[Array, int]:
        """Each row's cell, and a bound on those. Where the cells are many, only those that occur are numbered."""
        if self.cells(partitions) * self.classes > DENSE and len(partitions) > 1:
            return self._occurring(frozenset(partitions))
        return self._cell_of(partitions, np.int32), self.cells(partitions)

    def _cell_of(self, partitions: Sequence[Partition], dtype: type) -> Array:
        cell: Array = self.codes[partitions[0]].astype(dtype)
        for partition in partitions[1:]:
            cell *= self.sizes[partition]
            cell += self.codes[partition]
        return cell

    def _number_cells(self, partitions: frozenset[Partition]) -> tuple[Array, int]:
        distinct, cell = np.unique(self._cell_of(list(partitions), np.int64), return_inverse=True)
        return cell.astype(np.int32), len(distinct)

    def evidence(
        self, terms: Sequence[CombinationCandidate], rows: Targets, sample_weight: Array | None = None
    ) -> Array:
        """`sample_weight` replaces the sample's own in the counts, so that some rows can be left out of them."""
        sample_weight = self._uneven if sample_weight is None else sample_weight
        result = np.empty((len(terms), *rows.shape), np.float32)
        labels, boost, shares = self.labels.astype(np.int32), self.boost[:, None], self.shares[:, None]
        own = rows.truth * self.sample_weight[rows.positions] * boost

        def others(partitions: Sequence[Partition]) -> Array:
            """By class, the other rows in each row's cell."""
            cell, cells = self.occurring(partitions)
            counts = np.bincount(labels * cells + cell, sample_weight, cells * self.classes)
            found = (
                counts.reshape(self.classes, cells).astype(np.float32).take(cell.take(rows.positions), axis=1)
            )
            found *= boost
            found -= own
            return found if sample_weight is None else np.maximum(found, 0, out=found)

        for term, out in zip(terms, result, strict=True):
            expected = shares
            if term.given:
                expected = others(term.partitions[: term.given])
                expected += term.smoothing * shares
                expected /= expected.sum(axis=0)
            logs = others(term.partitions)
            logs /= expected
            logs += term.smoothing
            np.log(logs, out=logs)
            np.subtract(logs[1:], logs[0], out=out)
        return result

    def gaussian_evidence(self, values: Array, rows: Targets) -> Array | None:
        """A normal density's evidence, or None if some class is too small or too narrow to trust one."""
        known = np.isfinite(values)
        labels, sample_weight = self.labels[known], self.sample_weight[known]
        if np.bincount(labels, minlength=self.classes).min() < 5 or np.abs(values[known]).max() > 1e100:
            return None
        totals = np.bincount(labels, sample_weight, self.classes)
        means = np.bincount(labels, sample_weight * values[known], self.classes) / totals
        squares = np.bincount(labels, sample_weight * (values[known] - means[labels]) ** 2, self.classes)
        present = known[rows.positions]
        own = rows.truth * self.sample_weight[rows.positions] * present
        rest = np.maximum(totals[:, None] - own, 1e-9)
        gaps = np.where(present, values[rows.positions] - means[:, None], 0)
        stretch = totals[:, None] / rest
        variances = (squares[:, None] - own * stretch * gaps**2) / rest
        if variances.min() <= 1e-3 * values[known].var():
            return None
        variances = np.maximum(variances, values[known].var() / np.maximum(rest, 1) ** 2)
        logs = -(np.log(variances) + (stretch * gaps) ** 2 / variances) / 2 * present
        return np.asarray(logs[1:] - logs[0], np.float32)
