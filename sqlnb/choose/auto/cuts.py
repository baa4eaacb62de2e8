"""Cut points for a numeric column. A value equal to a cut belongs to the bin above it."""

import math
from collections.abc import Sequence

import numpy as np

from sqlnb.choose.auto.candidates import Array, Cuts, RowLabels

# Cuts are sought among this many quantiles, and as many steps of equal width for the sparse tails.
GRID = 256


def _between(low: float, high: float) -> float:
    """A short decimal near the middle of (low, high], so that bins read well."""
    middle, gap = low / 2 + high / 2, high / 2 - low / 2
    if gap > 0:
        coarsest = -math.floor(math.log10(gap)) - 1
        for digits in range(max(coarsest, -307), coarsest + 3):
            if low < (cut := round(middle, digits)) <= high and abs(cut - middle) <= gap / 2:
                return cut
    return high


def _information(counts: Array) -> Array:
    """Rows times the target's entropy in nats. The last two axes are the choices that a model makes, and their outcomes."""
    total = counts.sum(axis=-1)
    logs = np.log(np.maximum(counts, 1e-300))
    return np.asarray((total * np.log(np.maximum(total, 1e-300)) - (counts * logs).sum(axis=-1)).sum(axis=-1))


def _tallies(slots: Array, size: int, labels: Array | RowLabels, sample_weight: Array) -> Array:
    """By slot, choice and outcome. A model makes one choice among classes, or one of two outcomes for each label."""
    if not isinstance(labels, RowLabels):
        classes = int(labels.max(initial=0)) + 1
        return np.bincount(slots * classes + labels, sample_weight, size * classes).reshape(size, 1, classes)
    cells = slots[labels.rows] * labels.size + labels.labels
    own = np.bincount(cells, sample_weight[labels.rows], size * labels.size).reshape(size, labels.size)
    return np.stack([own, np.maximum(np.bincount(slots, sample_weight, size)[:, None] - own, 0)], axis=-1)


class Histogram:
    """A column's class counts in fine slots, from which every coarser binning is made."""

    def __init__(self, values: Array, labels: Array | RowLabels, sample_weight: Array) -> None:
        known = np.isfinite(values)
        self._ordered = ordered = np.sort(values[known])
        edges = np.unique(ordered)
        if len(edges) > 2 * GRID:
            share = np.arange(GRID) / GRID
            even = np.searchsorted(ordered, ordered[0] * (1 - share) + ordered[-1] * share)
            places = np.concatenate([(share * len(ordered)).astype(int), even])
            edges = np.unique(ordered[np.minimum(places, len(ordered) - 1)])
        self._edges = edges  # each slot's least value
        self._slots = np.where(known, np.searchsorted(edges, values, side="right") - 1, len(edges))
        counts = _tallies(self._slots, len(edges) + 1, labels, sample_weight)
        self._below = np.concatenate([np.zeros_like(counts[:1]), counts[:-1].cumsum(axis=0)])

    def by_entropy(self, most: int) -> list[int]:
        """The slots that start a bin, most informative first, while a cut tells more than chance would."""
        starts: list[int] = []
        splits = [self._best_split(0, len(self._edges))]
        while len(starts) < most - 1 and max(splits)[0] > 0:
            splits.remove(best := max(splits))
            _, low, start, high = best
            starts.append(start)
            splits += [self._best_split(low, start), self._best_split(start, high)]
        return starts

    def _best_split(self, low: int, high: int) -> tuple[float, int, int, int]:
        if high - low < 2:
            return 0.0, low, low, high
        whole = self._below[high] - self._below[low]
        left = self._below[low + 1 : high] - self._below[low]
        gains = _information(whole) - _information(left) - _information(whole - left)
        # Akaike's price for the new bin's class shares, and the price of naming one cut among many.
        chance = np.count_nonzero(whole > 1e-9) - len(whole) + math.log(high - low - 1)
        return float(gains.max() - max(chance, 1.0)), low, low + 1 + int(gains.argmax()), high

    def by_quantile(self, bins: int) -> list[int]:
        """The slots that start up to `bins` bins of about equal weight."""
        if len(self._edges) <= bins:
            return list(range(1, len(self._edges)))
        below = self._below[:, :1].sum(axis=(1, 2))
        wanted = below[-1] * np.arange(1, bins) / bins
        return sorted(set((np.abs(below[1:-1, None] - wanted).argmin(axis=0) + 1).tolist()))

    def cuts(self, starts: Sequence[int]) -> Cuts:
        highs = self._edges[sorted(starts)]
        lows = self._ordered[np.searchsorted(self._ordered, highs) - 1]
        return tuple(map(_between, lows.tolist(), highs.tolist()))

    def codes(self, starts: Sequence[int]) -> Array:
        """Each row's bin. A missing value takes the code after the last bin."""
        bins = np.searchsorted([*sorted(starts), len(self._edges)], np.arange(len(self._edges) + 1), "right")
        return np.asarray(bins.astype(np.int32)[self._slots])
