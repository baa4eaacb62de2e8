"""The evidence of combinations for each label against the rest, with each row left out of its own counts.

sql/multilabel/combination.sql holds the same arithmetic for the finished model.
"""

from collections.abc import Sequence

import numpy as np

from sqlnb.choose.auto.candidates import Array, CombinationCandidate, Partition, Sample
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.fitting import Targets
from sqlnb.choose.auto.multilabel.sigmoid import LabelTargets

#: A label that every row has is taken to have this share of them.
LARGEST_SHARE = 0.9999


class LabelCounter(Counter):
    """All rows were sampled at one rate."""

    def _count_classes(self, sample: Sample) -> None:
        assert sample.row_labels is not None
        self.pairs = sample.row_labels
        self.seen = np.bincount(self.pairs.labels, self.sample_weight[self.pairs.rows], self.classes)
        self.shares = np.minimum(self.seen / len(self.labels), LARGEST_SHARE).astype(np.float32)

    def first_rows(self, count: int) -> Targets:
        truth, pairs = np.zeros((self.classes, count), np.float32), self.pairs.first(count)
        truth[pairs.labels, pairs.rows] = 1
        rest = np.maximum(len(self.labels) - self.seen, 0)
        return LabelTargets(
            np.arange(count), truth, self.sample_weight[:count], np.log((self.seen + 1) / (rest + 1))
        )

    def evidence(
        self, terms: Sequence[CombinationCandidate], rows: Targets, sample_weight: Array | None = None
    ) -> Array:
        sample_weight = self._uneven if sample_weight is None else sample_weight
        pair_weight = None if sample_weight is None else sample_weight[self.pairs.rows]
        result = np.empty((len(terms), *rows.shape), np.float32)
        weight, shares = self.sample_weight[rows.positions], self.shares[:, None]
        own = rows.truth * weight

        def others(partitions: Sequence[Partition]) -> tuple[Array, Array]:
            """The other rows in each row's cell: those with each label, and all of them."""
            cell, cells = self.occurring(partitions)
            asked, keys = cell.take(rows.positions), self.pairs.labels * cells + cell.take(self.pairs.rows)
            counts = np.bincount(keys, pair_weight, cells * self.classes).astype(np.float32)
            found = counts.reshape(self.classes, cells).take(asked, axis=1)
            found -= own
            everyone = np.bincount(cell, sample_weight, cells).astype(np.float32).take(asked) - weight
            if sample_weight is None:
                return found, everyone
            everyone = np.maximum(everyone, 0)
            return np.clip(found, 0, everyone, out=found), everyone

        for term, out in zip(terms, result, strict=True):
            # The rows that smoothing adds to a cell, with the label and without it.
            having, lacking = term.smoothing * shares, term.smoothing * (1 - shares)
            if term.given:
                n, total = others(term.partitions[: term.given])
                scale = term.smoothing / (total + term.smoothing)
                having, lacking = (n + having) * scale, (total - n + lacking) * scale
            n, total = others(term.partitions)
            rest = total - n
            rest /= np.where(n > 0, lacking, np.float32(term.smoothing))
            rest += 1
            n /= having
            n += 1
            n /= rest
            np.log(n, out=out)
        return result

    def gaussian_evidence(self, values: Array, rows: Targets) -> None:
        """Numbers are always binned."""
