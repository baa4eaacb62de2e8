"""Choose how to count a text column, and give the evidence of each formula over those counts.

sql/smooth/blend.sql holds the same formulas for the finished model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, count
from typing import Any

import numpy as np
from scipy import sparse

from sqlnb.choose.auto import fitting
from sqlnb.choose.auto.candidates import Array, Documents, TextSettings, TokenFormula
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.fitting import Targets
from sqlnb.core.tokens import CHARACTER_RUN

# Longer documents have evidence enough without runs of three, which would swell the model.
SHORT = 60
#: A column's counts come from the first rows of the sample that hold this many tokens or characters.
MOST_TOKENS = 4_000_000


class _Counts:
    """The counts that are not 0, gram after gram. `n` is in units, and `r` is `n` were all classes equally wordy."""

    def __init__(self, n: Array, shares: Array, sizes: Array) -> None:
        self._starts, self._sizes = np.cumsum(sizes) - sizes, sizes
        self.n, self.shares, self.r = n, shares, n / shares
        self.total = self.over_classes(n)
        self.q = self.r / np.maximum(self.over_classes(self.r), 1e-20)

    def over_classes(self, x: Array) -> Array:
        return np.repeat(np.add.reduceat(x, self._starts), self._sizes)


#: Each is 0 where `n` is, so that a model stores evidence only for the counts that it has.
FORMULAS: dict[str, Callable[[_Counts], Array]] = {
    "light": lambda g: np.log1p(g.r / 3),
    "heavy": lambda g: np.log1p(g.r / 300),
    "rare": lambda g: np.log1p(g.r / 30) / np.sqrt(g.total + 1),
    "pure": lambda g: np.log1p(g.r) * g.over_classes(g.q * g.q),
    "root": lambda g: np.sqrt(g.q) * g.total / (g.total + 1),
    "others": lambda g: np.log1p(g.n / (1.000001 - g.shares + np.maximum(g.total - g.n, 0))),
}
PROBES = ("heavy", "rare", "root")


def grams_per_row(column: Documents) -> float:
    return (CHARACTER_RUN if column.characters else 2) * float(column.lengths.mean())


class Corpus:
    """A text column of the sample, as one sparse matrix of distinct documents by grams for each length of run."""

    #: The longest run of tokens that short documents are tried with.
    longest_run = 3

    def __init__(self, position: int, column: Documents, counter: Counter, rows: Targets) -> None:
        self._position, self._counter, self._rows = position, counter, rows
        self._characters = column.characters
        counted = max(int(np.searchsorted(column.lengths.cumsum(), MOST_TOKENS)), len(rows.positions))
        distinct, self._codes = np.unique(column.codes[:counted], return_inverse=True)
        documents = [column.documents[code] for code in distinct]
        ids, size = _numbered(documents)
        document = np.repeat(np.arange(len(documents)), list(map(len, documents)))
        longest = self.longest_run if len(ids) < SHORT * len(documents) else 2
        self._matrices, grams = [], ids
        for extra in range(CHARACTER_RUN if column.characters else longest if column.ordered else 1):
            if extra:
                grams = np.unique(grams[:-1] * size + ids[extra:], return_inverse=True)[1]
            whole = document[: len(grams)] == document[extra:]
            entries = np.ones(whole.sum(), np.float32), (document[extra:][whole], grams[whole])
            self._matrices.append(sparse.csr_array(entries, shape=(len(documents), grams.max(initial=0) + 1)))

    def best_settings(self) -> TextSettings | None:
        """Found by changing one thing at a time. None if there is no token."""
        if not self._matrices[0].nnz:
            return None
        if self._characters:
            return TextSettings(self._position, CHARACTER_RUN, once=True, length_power=0.5)
        best = TextSettings(self._position, min(2, len(self._matrices)), once=True, length_power=0.5)
        loss = self._loss(best)
        # A change must earn its place against noise, unless it makes the model smaller.
        changes: list[tuple[dict[str, Any], float]] = [
            ({"ngrams": 3}, 0.99),
            ({"ngrams": 1}, 1),
            ({"once": False}, 0.98),
            ({"length_power": 0}, 0.98),
        ]
        for change, margin in changes:
            settings = best._replace(**change)
            untried = settings != best and settings.ngrams <= len(self._matrices)
            if untried and (trial := self._loss(settings)) < margin * loss:
                best, loss = settings, trial
        return best

    def _loss(self, settings: TextSettings) -> float:
        size = len(self._rows.positions)
        some = self._rows.subset(np.arange(min(size, max(1000, 40_000 // self._counter.classes))))
        evidence = np.stack(list(self.evidence(settings, some, PROBES).values()))
        return fitting.fit(some, evidence / fitting.spread(evidence)[:, None, None], ridge=0.1).loss

    def _counted(self, settings: TextSettings) -> tuple[list[Any], Array, Array, float]:
        """The matrices, each row's number of grams, what one of its grams counts, and what a typical gram does."""
        matrices = [
            matrix.sign() if settings.once else matrix for matrix in self._matrices[: settings.ngrams]
        ]
        lengths = np.sum([matrix.sum(axis=1) for matrix in matrices], axis=0)[self._codes]
        worth = (np.maximum(lengths, 1) ** -settings.length_power).astype(np.float32)
        return matrices, lengths, worth, float(f"{lengths @ worth / max(np.sum(lengths), 1):.3g}") or 1.0

    def evidence(
        self,
        settings: TextSettings,
        rows: Targets,
        formulas: Iterable[str] = FORMULAS,
        *,
        together: bool = False,
    ) -> dict[TokenFormula, Array]:
        """Each of the `rows` is left out of the counts by itself, or else all of them `together`."""
        counter, codes = self._counter, self._codes
        classes, labels = counter.classes, counter.labels[: len(codes)]
        matrices, lengths, worth, unit = self._counted(settings)
        credit = counter.sample_weight[: len(codes)] * counter.boost[labels] * worth / np.float32(unit)
        if together:
            credit[rows.positions] *= 1e-9  # With 0, their grams would drop out of the sparse counts.
        by_class = sparse.csr_array((credit, (codes, labels)), shape=(matrices[0].shape[0], classes))
        mass = np.bincount(labels, credit * lengths, classes)
        shares = np.maximum(mass / max(mass.sum(), 1e-20), 1e-12).astype(np.float32)
        found = {}
        for run, matrix in enumerate(matrices, 1):
            asked = matrix[codes[rows.positions]]
            sums = _left_out(
                (matrix.T @ by_class).tocsr(), asked, labels[rows.positions], credit[rows.positions], shares
            )
            for name in formulas:
                total = sums(FORMULAS[name]) * worth[rows.positions, None]
                found[TokenFormula(settings, unit, name, run)] = np.ascontiguousarray(
                    (total[:, 1:] - total[:, :1]).T
                )
        return found


def _left_out(
    counts: Any, asked: Any, labels: Array, credit: Array, shares: Array
) -> Callable[[Callable[[_Counts], Array]], Array]:
    """A function that sums a formula over each `asked` row's grams, by class, with that row left out of the `counts`.

    The rows of one class that share a gram are left out alike, by their mean credit, so a formula is worked out
    once for each such pair. That is exact for a gram that the class has once, where it matters most.
    """
    classes, row = len(shares), np.repeat(np.arange(len(labels)), np.diff(asked.indptr))
    if not len(row):
        return lambda _: np.zeros((len(labels), classes), np.float32)
    keys = asked.indices.astype(np.int64) * classes + labels[row]
    pairs, pair = np.unique(keys, return_inverse=True)
    own = (np.bincount(pair, asked.data * credit[row]) / np.bincount(pair)).astype(np.float32)
    seen = counts[pairs // classes]
    sizes = np.diff(seen.indptr)
    mine = seen.indices == np.repeat(pairs % classes, sizes)
    left = seen.data[mine] - own
    seen.data[mine] = left * (left > 1e-4 * own)
    grams = _Counts(seen.data, shares[seen.indices], sizes)
    adder = sparse.csr_array((asked.data, pair, asked.indptr), shape=(len(labels), len(pairs)))

    def sums(formula: Callable[[_Counts], Array]) -> Array:
        evidence = sparse.csr_array((formula(grams), seen.indices, seen.indptr), shape=seen.shape)
        return np.asarray(adder @ evidence.toarray())

    return sums


def _numbered(documents: list[Any]) -> tuple[Array, int]:
    """A number for each token or character, all in one array, and a bound on those numbers."""
    if documents and isinstance(documents[0], str):
        return np.frombuffer("".join(documents).encode("utf-32-le"), np.uint32).astype(np.int64), 0x110000
    known: defaultdict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(known.__getitem__, chain.from_iterable(documents)), np.int64), len(known)
