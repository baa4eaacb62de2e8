"""The partitions that a search may use, and random changes to the combinations that it has."""

import itertools
import random
from bisect import bisect_right
from collections.abc import Collection, Sequence

from sqlnb.choose.auto.candidates import Array, Categories, CombinationCandidate, Numbers, Partition, Sample
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.cuts import Histogram

ENTROPY_BINS = (2, 3, 4, 6, 8, 16, 32)
QUANTILE_BINS = (2, 3, 4, 6, 8, 16, 64)
WIDEST = 4
MANY, MOST_OCCURRING = 32, 20_000
SMOOTHING_FACTORS = (0.25, 1.0, 6.0)


def usual_smoothing(classes: int) -> float:
    return max(2.0, classes / 4)


def ladders(sample: Sample, counter: Counter, sample_weight: Array) -> dict[int, list[Partition]]:
    """Each column's partitions, coarsest first. Only rows with weight have a say in the cuts."""
    found: dict[int, list[Partition]] = {}
    for position, column in enumerate(sample.columns):
        partitions = []
        if isinstance(column, Categories):
            partitions.append(Partition(position))
            counter.add_partition(partitions[-1], column.codes)
        elif isinstance(column, Numbers):
            histogram = Histogram(column.values, sample.row_labels or counter.labels, sample_weight)
            informative = histogram.by_entropy(max(ENTROPY_BINS))
            binnings = {tuple(sorted(informative[: bins - 1])) for bins in ENTROPY_BINS}
            binnings |= {tuple(histogram.by_quantile(bins)) for bins in QUANTILE_BINS}
            for starts in sorted(binnings, key=lambda starts: (len(starts), starts)):
                partitions.append(Partition(position, histogram.cuts(starts)))
                counter.add_partition(partitions[-1], histogram.codes(starts))
        if partitions := [partition for partition in partitions if counter.sizes[partition] > 1]:
            found[position] = partitions
    return found


class Proposer:
    """Suggests combinations one step away from those in use."""

    def __init__(
        self,
        partitions: dict[int, list[Partition]],
        counter: Counter,
        most_cells: int,
        features: Sequence[str],
        calendar: Collection[int],
        seed: int,
    ) -> None:
        self._ladders = partitions
        self._columns = list(partitions)
        self._counter, self._most_cells = counter, most_cells
        self._features, self._calendar = features, calendar
        self._random = random.Random(seed)
        self._smoothing = usual_smoothing(counter.classes)
        self.singles = [
            CombinationCandidate((a,), 0, self._smoothing) for ladder in partitions.values() for a in ladder
        ]

    def _fits(self, term: CombinationCandidate) -> bool:
        """Columns of many categories may share a term if few of their combinations occur, as with shops and cards.

        The parts of a time may not join them: that would single out one period, which does not recur.
        Nor may two forms of one feature share a term, where each would stand in for the other.
        """
        counter, partitions = self._counter, term.partitions
        if self._features and len({self._features[each.column] for each in partitions}) < len(partitions):
            return False
        if counter.cells(partitions) <= self._most_cells:
            return True
        many = any(each.cuts is None and counter.sizes[each] > MANY for each in partitions)
        if not many or any(each.column in self._calendar for each in partitions):
            return False
        return counter.occurring(partitions)[1] <= min(len(counter.labels) / 3, MOST_OCCURRING)

    def pairs(self, most: int) -> list[CombinationCandidate]:
        """Pairs of columns, in use or not. Two that tell nothing apart may tell much together."""
        plain = [
            min(partitions, key=lambda a: abs(self._counter.sizes[a] - 4.4))
            for partitions in self._ladders.values()
        ]
        # Thousands of columns have too many pairs to list, so they are numbered. Each column's start at its `first`.
        *firsts, pairs = itertools.accumulate(reversed(range(len(plain))), initial=0)
        chosen = []
        for number in self._random.sample(range(pairs), min(most, pairs)):
            i = bisect_right(firsts, number) - 1
            chosen.append((plain[i], plain[i + 1 + number - firsts[i]]))
        return list(filter(self._fits, (CombinationCandidate(pair, 0, self._smoothing) for pair in chosen)))

    def propose(self, used: Sequence[CombinationCandidate], count: int) -> list[CombinationCandidate]:
        chance, choice = self._random.random, self._random.choice
        found: dict[CombinationCandidate, None] = {}
        for _ in range(3 * count if self.singles else 0):
            term = self._change(choice(used), used) if used and chance() > 0.08 else choice(self.singles)
            if chance() < 0.15 or not used:
                term = self._change(term, used)
            if self._fits(term):
                found[term] = None
            if len(found) == count:
                break
        return list(found)

    def _change(
        self, term: CombinationCandidate, used: Sequence[CombinationCandidate]
    ) -> CombinationCandidate:
        chance, choice = self._random.random, self._random.choice
        move, partitions = chance(), list(term.partitions)
        self._random.shuffle(partitions)
        if move < 0.1:
            return term._replace(smoothing=self._smoothing * choice(SMOOTHING_FACTORS))
        if move < 0.3:
            partitions[-1] = choice(self._ladders[partitions[-1].column])
        elif move < 0.35 and len(partitions) > 1:
            partitions.pop()
        else:
            if move < 0.5 or len(partitions) == WIDEST:
                partitions.pop()
            if partitions and chance() < 0.3:
                # A coarser partition makes room for the new one.
                ladder = self._ladders[partitions[0].column]
                partitions[0] = choice(ladder[: ladder.index(partitions[0]) + 1])
            if used and chance() < 0.3:
                new = choice(choice(used).partitions)
            else:
                ladder = self._ladders[choice(self._columns)]
                new = ladder[int(chance() ** 1.5 * len(ladder))]
            partitions = [partition for partition in partitions if partition.column != new.column] + [new]
        given = 0
        if len(partitions) > 1 and chance() < 0.5:
            if chance() < 0.5:
                self._random.shuffle(partitions)
            given = len(partitions) - 1 if chance() < 0.6 else self._random.randrange(1, len(partitions))
        return CombinationCandidate(
            (*sorted(partitions[:given]), *sorted(partitions[given:])), given, term.smoothing
        )
