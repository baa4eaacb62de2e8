"""The axes that a search may use, and random changes to the combinations that it has."""

import itertools
import random
from collections.abc import Sequence

from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.cuts import Histogram
from sqlnb.choose.auto.plan import Array, Axis, Categories, Combination, Numbers, Sample

ENTROPY_BINS = (2, 3, 4, 6, 8, 16, 32)
QUANTILE_BINS = (2, 3, 4, 6, 8, 16, 64)
WIDEST = 4
SMOOTHING_FACTORS = (0.25, 1.0, 6.0)


def usual_smoothing(classes: int) -> float:
    return max(2.0, classes / 4)


def ladders(sample: Sample, counter: Counter, weights: Array) -> dict[int, list[Axis]]:
    """Each column's axes, coarsest first. Only rows with weight have a say in the cuts."""
    found: dict[int, list[Axis]] = {}
    for position, column in enumerate(sample.columns):
        axes = []
        if isinstance(column, Categories):
            axes.append(Axis(position))
            counter.add_axis(axes[-1], column.codes)
        elif isinstance(column, Numbers):
            histogram = Histogram(column.values, counter.labels, weights)
            telling = histogram.by_entropy(max(ENTROPY_BINS))
            binnings = {tuple(sorted(telling[: bins - 1])) for bins in ENTROPY_BINS}
            binnings |= {tuple(histogram.by_quantile(bins)) for bins in QUANTILE_BINS}
            for starts in sorted(binnings, key=lambda starts: (len(starts), starts)):
                axes.append(Axis(position, histogram.cuts(starts)))
                counter.add_axis(axes[-1], histogram.codes(starts))
        if axes := [axis for axis in axes if counter.sizes[axis] > 1]:
            found[position] = axes
    return found


class Proposer:
    """Suggests combinations one step away from those in use."""

    def __init__(self, axes: dict[int, list[Axis]], counter: Counter, most_cells: int, seed: int) -> None:
        self._ladders = axes
        self._columns = list(axes)
        self._counter, self._most_cells = counter, most_cells
        self._random = random.Random(seed)
        self._smoothing = usual_smoothing(counter.classes)
        self.singles = [Combination((a,), 0, self._smoothing) for ladder in axes.values() for a in ladder]

    def _fits(self, term: Combination) -> bool:
        return self._counter.cells(term.axes) <= self._most_cells

    def pairs(self, most: int) -> list[Combination]:
        """Pairs of columns, in use or not. Two that tell nothing apart may tell much together."""
        plain = [
            min(axes, key=lambda a: abs(self._counter.sizes[a] - 4.4)) for axes in self._ladders.values()
        ]
        pairs = list(itertools.combinations(plain, 2))
        chosen = self._random.sample(pairs, min(most, len(pairs)))
        return list(filter(self._fits, (Combination(pair, 0, self._smoothing) for pair in chosen)))

    def propose(self, used: Sequence[Combination], count: int) -> list[Combination]:
        chance, choice = self._random.random, self._random.choice
        found: dict[Combination, None] = {}
        for _ in range(3 * count if self.singles else 0):
            term = self._change(choice(used), used) if used and chance() > 0.08 else choice(self.singles)
            if chance() < 0.15 or not used:
                term = self._change(term, used)
            if self._fits(term):
                found[term] = None
            if len(found) == count:
                break
        return list(found)

    def _change(self, term: Combination, used: Sequence[Combination]) -> Combination:
        chance, choice = self._random.random, self._random.choice
        move, axes = chance(), list(term.axes)
        self._random.shuffle(axes)
        if move < 0.1:
            return term._replace(smoothing=self._smoothing * choice(SMOOTHING_FACTORS))
        if move < 0.3:
            axes[-1] = choice(self._ladders[axes[-1].column])
        elif move < 0.35 and len(axes) > 1:
            axes.pop()
        else:
            if move < 0.5 or len(axes) == WIDEST:
                axes.pop()
            if axes and chance() < 0.3:
                # A coarser axis makes room for the new one.
                ladder = self._ladders[axes[0].column]
                axes[0] = choice(ladder[: ladder.index(axes[0]) + 1])
            if used and chance() < 0.3:
                new = choice(choice(used).axes)
            else:
                ladder = self._ladders[choice(self._columns)]
                new = ladder[int(chance() ** 1.5 * len(ladder))]
            axes = [axis for axis in axes if axis.column != new.column] + [new]
        given = 0
        if len(axes) > 1 and chance() < 0.5:
            if chance() < 0.5:
                self._random.shuffle(axes)
            given = len(axes) - 1 if chance() < 0.6 else self._random.randrange(1, len(axes))
        return Combination((*sorted(axes[:given]), *sorted(axes[given:])), given, term.smoothing)
