"""Choose how to count a text column, and give the evidence of each formula over those counts.

sql/methods/blend.sql holds the same formulas for the finished model.
"""

from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
from scipy import sparse

from sqlnb.choose.auto import weights as fitting
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.plan import Array, Documents, Reading, TokenFormula
from sqlnb.choose.auto.weights import Rows

# Longer documents have evidence enough without runs of three, which would swell the model.
SHORT = 60
CHUNK = 250_000


class _Grams:
    """Grams by class: `n` is the count in units, and `r` the count were all classes equally wordy."""

    def __init__(self, n: Array, shares: Array) -> None:
        self.n, self.shares, self.r = n, shares, n / shares
        self.total = n.sum(axis=1, keepdims=True)
        self.q = self.r / np.maximum(self.r.sum(axis=1, keepdims=True), 1e-20)
        self.trust = self.total / (self.total + 1)


FORMULAS: dict[str, Callable[[_Grams], Array]] = {
    "light": lambda g: np.log1p(g.r / 3),
    "heavy": lambda g: np.log1p(g.r / 300),
    "rare": lambda g: np.log1p(g.r / 30) / np.sqrt(g.total + 1),
    "pure": lambda g: np.log1p(g.r) * (g.q * g.q).sum(axis=1, keepdims=True),
    "root": lambda g: np.sqrt(g.q) * g.trust,
    "complement": lambda g: -np.log1p(np.maximum(g.total - g.n, 0) / (1.000001 - g.shares)),
}
PROBES = ("heavy", "rare", "root")


def grams_per_row(column: Documents) -> float:
    return 2 * sum(map(len, column.tokens)) / len(column.tokens)


class Corpus:
    """A text column of the sample, as one sparse matrix of documents by grams for each length of run."""

    def __init__(self, position: int, column: Documents, counter: Counter) -> None:
        self._position, self._counter = position, counter
        known: dict[str, int] = {}
        ids = np.array([known.setdefault(token, len(known)) for token in chain(*column.tokens)], np.int64)
        rows = len(column.tokens)
        row = np.repeat(np.arange(rows), [len(tokens) for tokens in column.tokens])
        longest = 1 if not column.ordered else 3 if len(ids) < SHORT * rows else 2
        self._matrices, grams = [], ids
        for extra in range(longest):
            if extra:
                grams = np.unique(grams[:-1] * len(known) + ids[extra:], return_inverse=True)[1]
            whole = row[: len(grams)] == row[extra:]
            entries = np.ones(whole.sum(), np.float32), (row[extra:][whole], grams[whole])
            self._matrices.append(sparse.csr_array(entries, shape=(rows, grams.max(initial=0) + 1)))

    def terms(self, rows: Rows) -> dict[TokenFormula, Array]:
        """Each formula's evidence on `rows`, under the best reading found by changing one thing at a time."""
        if not self._matrices[0].nnz:
            return {}
        best = Reading(self._position, min(2, len(self._matrices)), once=True, length_power=0.5)
        loss = self._loss(best, rows)
        # A change must earn its place against noise, unless it makes the model smaller.
        changes = [
            ({"ngrams": 3}, 0.99),
            ({"ngrams": 1}, 1),
            ({"once": False}, 0.98),
            ({"length_power": 0}, 0.98),
        ]
        for change, margin in changes:
            reading = best._replace(**change)  # type: ignore[arg-type]
            untried = reading != best and reading.ngrams <= len(self._matrices)
            if untried and (trial := self._loss(reading, rows)) < margin * loss:
                best, loss = reading, trial
        return self._evidence(best, FORMULAS, rows)

    def _loss(self, reading: Reading, rows: Rows) -> float:
        half = rows.subset(np.arange(max(len(rows.positions) // 2, min(len(rows.positions), 1000))))
        evidence = np.stack(list(self._evidence(reading, PROBES, half).values()))
        return fitting.fit(half, evidence / fitting.spread(evidence)[:, None, None], ridge=0.1).loss

    def _evidence(self, reading: Reading, formulas: Iterable[str], rows: Rows) -> dict[TokenFormula, Array]:
        counter = self._counter
        matrices = [matrix.sign() if reading.once else matrix for matrix in self._matrices[: reading.ngrams]]
        lengths = sum(matrix.sum(axis=1) for matrix in matrices)
        worth = (np.maximum(lengths, 1) ** -reading.length_power).astype(np.float32)
        unit = float(f"{lengths @ worth / np.sum(lengths):.3g}")
        credit = counter.weights * counter.boost[counter.labels] * worth / np.float32(unit)
        by_class = sparse.csr_array((credit, (np.arange(len(credit)), counter.labels)))
        mass = np.bincount(counter.labels, credit * lengths)
        shares = np.maximum(mass / mass.sum(), 1e-12).astype(np.float32)
        found = {}
        for run, matrix in enumerate(matrices, 1):
            counts, asked = (matrix.T @ by_class).tocsr(), matrix[rows.positions]
            row = np.repeat(np.arange(asked.shape[0]), np.diff(asked.indptr))
            sums = {name: np.zeros(rows.truth.shape[::-1], np.float32) for name in formulas}
            step = max(1, CHUNK // counter.classes)
            for start in range(0, asked.nnz, step):
                part = slice(start, start + step)
                where, times, entry = rows.positions[row[part]], asked.data[part], np.arange(len(row[part]))
                n = counts[asked.indices[part]].toarray()
                left = n[entry, counter.labels[where]] - times * credit[where]
                n[entry, counter.labels[where]] = left * (left > 1e-4 * credit[where])
                grams, low, high = _Grams(n, shares), row[part][0], row[part][-1] + 1
                adder = sparse.csr_array((times * worth[where], (row[part] - low, entry)))
                for name, total in sums.items():
                    total[low:high] += adder @ FORMULAS[name](grams)
            for name, total in sums.items():
                found[TokenFormula(reading, unit, name, run)] = (total[:, 1:] - total[:, :1]).T
        return found
