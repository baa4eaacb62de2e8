"""The evidence of each formula for a text's tokens, with each row left out of its own counts.

sql/multilabel/blend.sql holds the same formulas for the finished model.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from sqlnb.choose.auto.candidates import Array, RowLabels, TextSettings, TokenFormula
from sqlnb.choose.auto.tokens import Corpus

#: Counts are multiplied as a full grid if they fill this share of it.
DENSE = 0.04


class Counts:
    """A token's count `n` with a label and its `total`, in units; that label's `rows`, and `all_rows`."""

    def __init__(self, n: Array, total: Array, rows: Array, all_rows: float) -> None:
        self.n, self.total, self.rows, self.all_rows = n, total, rows, all_rows
        self.share, self.precision, self.recall = rows / all_rows, n / (total + 1), n / (rows + 2)


#: Each is 0 where `n` is, so that a model stores evidence only for the counts that it has.
FORMULAS: dict[str, Callable[[Counts], Array]] = {
    "root": lambda g: np.sqrt(g.precision),
    "vote": lambda g: g.precision,
    "square": lambda g: g.precision**2,
    "key": lambda g: g.precision**2 * g.recall,
    "excess": lambda g: np.maximum(g.n - g.share * g.total, 0) / np.sqrt((g.total + 1) * (g.rows + 2)),
    "lift": lambda g: np.log1p(g.n / g.share / (g.total + 10)),
    "centroid": lambda g: g.recall * np.log((g.all_rows + 1) / (g.total + 1)) ** 2,
}
#: The formula that is 1 for any known token, and the start of the names of those that are summed over the labels.
KNOWN, SUMMED = "known", "all_"


class LabelCorpus(Corpus):
    longest_run = 2

    def formulas(self, pairs: RowLabels) -> Iterator[tuple[TokenFormula, Array]]:
        """Evidence as (labels, rows), or as (1, rows) for a formula that adds the same to every label."""
        if not self._matrices[0].nnz:
            return
        settings = TextSettings(self._position, len(self._matrices), once=True, length_power=0.5)
        matrices, _, worth, unit = self._counted(settings)
        asked, weight = len(self._rows.positions), self._counter.sample_weight[: len(worth)]
        for run, matrix in enumerate(matrices, 1):
            grams = _LeftOut(
                matrix[self._codes], asked, pairs.first(len(worth)), weight, worth / np.float32(unit)
            )
            yield TokenFormula(settings, unit, KNOWN, run), (grams.known * worth[:asked])[None]
            for name, formula in FORMULAS.items():
                evidence = np.multiply(grams.sums(formula).T, worth[:asked], order="C")
                yield TokenFormula(settings, unit, name, run), evidence
                yield TokenFormula(settings, unit, SUMMED + name, run), evidence.sum(axis=0, keepdims=True)


class _LeftOut:
    """The counts of `matrix`, which is rows by grams, as each of the first `asked` rows sees them without itself.

    A gram's count with a label is seen in two ways: by the rows that have the label, and by those that lack it. The rows
    of each group are left out alike, by their mean credit. That is exact for a group of one, where it matters most.
    """

    def __init__(self, matrix: Any, asked: int, pairs: RowLabels, weight: Array, worth: Array) -> None:
        # A gram that only one row has tells that row nothing.
        useful = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1
        useful &= np.bincount(matrix.indices[: matrix.indptr[asked]], minlength=len(useful)) > 0
        matrix, credit = matrix[:, np.flatnonzero(useful)], weight * worth
        by_label = sparse.csr_array(
            (credit[pairs.rows], (pairs.rows, pairs.labels)), (len(credit), pairs.size)
        )
        self._counts = counts = (by_label.T.tocsr() @ matrix).T.tocsr()
        gram, label = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr)), counts.indices
        total = (matrix.T @ credit)[gram]
        rows = np.bincount(pairs.labels, weight[pairs.rows], pairs.size)[label]
        all_rows = max(float(weight.sum()) - 1, 1.0)

        self._asked, self._pairs = matrix[:asked], pairs.first(asked)
        self.known = np.diff(self._asked.indptr).astype(np.float32)
        having = self._asked[self._pairs.rows]
        pair = np.repeat(np.arange(having.shape[0]), np.diff(having.indptr))
        keys = having.indices.astype(np.int64) * pairs.size + self._pairs.labels[pair]
        places = np.searchsorted(gram * pairs.size + label, keys)
        # Each pair of an asked row and one of its labels, by the counts that it is part of.
        self._having = sparse.csr_array((having.data, places, having.indptr), (having.shape[0], counts.nnz))

        amounts = np.stack([np.ones(asked), credit[:asked], weight[:asked]], axis=1)
        inside = self._having.T @ amounts[self._pairs.rows]
        outside = (self._asked.T @ amounts)[gram] - inside
        own, own_weight = inside[:, 1:].T / np.maximum(inside[:, 0], 1)
        other = outside[:, 1] / np.maximum(outside[:, 0], 1)

        def seen(n: Array, total: Array, rows: Array) -> Counts:
            exact = n, np.maximum(total, n), np.maximum(rows, 1e-6)
            n, total, rows = (x.astype(np.float32) for x in exact)
            return Counts(n, total, rows, all_rows)

        left = counts.data - own
        self._with = seen(left * (left > 1e-4 * own), total - own, rows - own_weight)
        self._without = seen(counts.data, total - other, rows)

    def sums(self, formula: Callable[[Counts], Array]) -> Array:
        """A formula's sum over each asked row's grams, as (rows, labels)."""
        counts = self._counts
        table = sparse.csr_array((formula(self._without), counts.indices, counts.indptr), counts.shape)
        dense = counts.nnz >= DENSE * counts.shape[0] * counts.shape[1]
        sums = self._asked @ table.toarray() if dense else (self._asked @ table).toarray()
        sums[self._pairs.rows, self._pairs.labels] = self._having @ formula(self._with)
        return np.asarray(sums, np.float32)
