"""The sums over scored rows that have several labels each, and the metrics that follow from them.

A pair is one row with one of the model's labels. It is true if the row has that label.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from statistics import fmean
from typing import Any, NamedTuple

from sqlnb.jobs.evaluate import metrics
from sqlnb.jobs.evaluate.metrics import Calibration, ClassMetrics, Metrics, Threshold, grouped
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.scored import Scored
from sqlnb.jobs.evaluate.sums import LEVELS, Rank, falling, fetch_sums, ranks_by_label


class Rows(NamedTuple):
    """Those alike in fold, block and the band of their prediction's probability. Each sum is weighted."""

    fold: int
    block: int
    band: int
    n: float
    right: float
    #: Those whose only label is the commonest in training, and those that have none.
    commonest: float
    empty: float


class Pairs(NamedTuple):
    """Those alike in fold, block, the band of their probability, and whether any threshold gives the label."""

    fold: int
    block: int
    band: int
    certain: bool
    n: float
    true: float
    probability: float
    log_loss: float
    squared_error: float


class Tally(NamedTuple):
    """Of one label: the rows that have it, those that are given it, and those that are both."""

    fold: int
    block: int
    label: str
    had: float = 0
    given: float = 0
    hits: float = 0


@dataclass(frozen=True)
class MultilabelSums:
    rows: Sequence[Rows]
    pairs: Sequence[Pairs]
    tallies: Sequence[Tally]
    #: As in `Sums`.
    ranks: Mapping[str, Sequence[Rank]]
    levels: Sequence[Rank]
    #: The same for all pairs together. A label that a row is given at any threshold counts as certain.
    pooled: Sequence[Rank]
    skipped: int

    @property
    def blocks(self) -> list[int]:
        return sorted({one.block for one in self.rows})

    def of_fold(self, fold: int) -> "MultilabelSums":
        return self._where("fold", fold, equal=True)

    def without_block(self, block: int) -> "MultilabelSums":
        return self._where("block", block, equal=False)

    def _where(self, field: str, value: int, *, equal: bool) -> "MultilabelSums":
        def kept(sums: Sequence[Any]) -> list[Any]:
            return [one for one in sums if (getattr(one, field) == value) is equal]

        return replace(self, rows=kept(self.rows), pairs=kept(self.pairs), tallies=kept(self.tallies))

    def overall(self) -> Metrics:
        n, pairs = fsum(one.n for one in self.rows), fsum(one.n for one in self.pairs)
        each = self.by_label().values()
        return Metrics(
            rows=n,
            accuracy=fsum(one.right for one in self.rows) / n,
            balanced_accuracy=fmean([one.recall for one in each if one.rows] or [0]),
            macro_f1=fmean([one.f1 for one in each] or [0]),
            log_loss=fsum(one.log_loss for one in self.pairs) / pairs,
            brier=fsum(one.squared_error for one in self.pairs) / pairs,
            micro_f1=self.micro().f1,
        )

    def micro(self) -> ClassMetrics:
        """Of all the labels together."""
        return _of_tallies(self.tallies, ())

    def by_label(self, labels: Iterable[str] = ()) -> dict[str, ClassMetrics]:
        """For `labels`, and then for any other that a row has or is given."""
        tallies = grouped(self.tallies, lambda one: one.label)
        return {
            label: _of_tallies(tallies.get(label, ()), self.ranks.get(label, ()))
            for label in dict.fromkeys([*labels, *tallies])
        }

    def calibration(self) -> list[Calibration]:
        """In each tenth of probability, the share of the pairs that are true."""
        return [
            Calibration(
                fsum(x.probability for x in some) / (n := fsum(x.n for x in some)), _true(some) / n, n
            )
            for some in grouped(self.pairs, lambda one: metrics.tenth(one.band)).values()
        ]

    def curve(self) -> list[Threshold]:
        """What each threshold gives over all pairs, from the highest down. Labels that the model lacks are missed."""
        if not (true := _true(self.pairs)):
            return []
        known = true / self.micro().rows
        return [point._replace(recall=point.recall * known) for point in metrics.curve(self.pooled)]

    def thresholds(self) -> list[Threshold]:
        """The same at each of LEVELS that gives any label, from the lowest up."""
        had, total, found = self.micro().rows, fsum(one.n for one in self.pairs), []
        for band, level in enumerate(LEVELS):
            given = [one for one in self.pairs if one.certain or one.band > band]
            if had and (n := fsum(one.n for one in given)):
                hits, false = _true(given), total - _true(self.pairs)
                found.append(Threshold(level, hits / n, hits / had, n / total, (n - hits) / (false or 1)))
        return found


def _true(pairs: Iterable[Pairs]) -> float:
    return fsum(one.true for one in pairs)


def _of_tallies(tallies: Sequence[Tally], ranks: Sequence[Rank]) -> ClassMetrics:
    had, given, hits = (fsum(getattr(one, name) for one in tallies) for name in ("had", "given", "hits"))
    return metrics.of_class(hits, had, given, ranks)


def measure(scored: Scored, request: Request) -> MultilabelSums:
    request.positive_label(scored.revision.spec, scored.trained)
    parts, skipped = fetch_sums(scored, request, commonest=scored.commonest)
    return MultilabelSums(
        rows=[Rows(fold, int(block), band, *sums[:4]) for fold, block, _, _, band, *sums in parts["cell"]],
        pairs=[
            Pairs(fold, int(block), int(band), bool(certain), *sums)
            for fold, block, _, _, _, *sums, band, certain in parts["pair"]
        ],
        tallies=[
            *(Tally(fold, int(block), label, had=n) for fold, block, label, _, _, n, *_ in parts["had"]),
            *(
                Tally(fold, int(block), label, 0, *sums[:2])
                for fold, block, label, _, _, *sums in parts["given"]
            ),
        ],
        ranks=ranks_by_label(parts["rank"], scored.labels),
        levels=falling(parts["level"]),
        pooled=falling(parts["pooled"]),
        skipped=skipped,
    )
