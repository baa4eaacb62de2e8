"""From sums to metrics. Each is defined as in scikit-learn."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import fsum
from typing import Any, NamedTuple, TypeVar

from sqlnb.jobs.evaluate.sums import LEAST_GAP, LEVELS, Cell, Rank

T = TypeVar("T")

#: A share this near to the wanted one differs only by rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Metrics:
    """Of some rows as a whole. `rows` is their total weight."""

    rows: float
    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    log_loss: float
    brier: float
    #: The F1 of all labels together. With one class a row, that is the accuracy.
    micro_f1: float


class ClassMetrics(NamedTuple):
    precision: float
    recall: float
    f1: float
    #: Against all other classes. None unless the rows hold both this class and another.
    roc_auc: float | None
    rows: float
    #: None unless the rows hold this class.
    average_precision: float | None


class Calibration(NamedTuple):
    """Rows whose predictions have about the same probability."""

    probability: float
    accuracy: float
    rows: float


class Threshold(NamedTuple):
    """What comes of flagging the rows whose probability of a class is at least `threshold`."""

    threshold: float
    precision: float
    recall: float
    #: The share of all rows that it flags, and of those of the other classes.
    flagged: float
    false_positive_rate: float


class Coverage(NamedTuple):
    """What comes of leaving the predictions below `min_probability` empty."""

    min_probability: float
    #: The share of the rows that keep a prediction, and the accuracy of those.
    labelled: float
    accuracy: float


class MinProbability(NamedTuple):
    """The same, for the `min_probability` that was chosen for an accuracy."""

    min_probability: float
    accuracy: float
    coverage: float


class NewGroups(NamedTuple):
    """The metrics of rows whose value of `column` the model has never seen, as --group-by measures them."""

    column: str
    accuracy: float
    roc_auc: float

    @property
    def caution(self) -> str:
        return (
            f"Rows of one {self.column!r} nearly always share their label, and the model has seen others of those "
            f"rows. On a new {self.column!r}, ROC AUC is {self.roc_auc:.2f} and accuracy {self.accuracy:.2f}. "
            f"If the model is meant for new ones, evaluate with --group-by {shlex.quote(self.column)}."
        )


def grouped(items: Iterable[T], key: Callable[[T], Any]) -> dict[Any, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(sorted(groups.items()))


def weight(cells: Iterable[Cell]) -> float:
    return fsum(cell.n for cell in cells)


def right(cells: Iterable[Cell]) -> float:
    return weight(cell for cell in cells if cell.actual == cell.predicted)


def overall(cells: Sequence[Cell], classes: int) -> Metrics:
    n, each = weight(cells), by_class(cells, {}).values()
    recalls = [one.recall for one in each if one.rows]
    return Metrics(
        rows=n,
        accuracy=right(cells) / n,
        balanced_accuracy=fsum(recalls) / len(recalls),
        macro_f1=fsum(one.f1 for one in each) / len(each),
        log_loss=fsum(cell.log_loss for cell in cells) / n,
        brier=max(0.0, fsum(cell.squared_error for cell in cells)) / n / (2 if classes == 2 else 1),
        micro_f1=right(cells) / n,
    )


def by_class(
    cells: Sequence[Cell], ranks: Mapping[str, Sequence[Rank]], labels: Iterable[str] = ()
) -> dict[str, ClassMetrics]:
    """For `labels`, and then for any other that the cells name. 0/0 is 0."""
    actual, predicted = grouped(cells, lambda c: c.actual), grouped(cells, lambda c: c.predicted)
    found = {}
    for label in dict.fromkeys([*labels, *actual, *predicted]):
        own, chosen = actual.get(label, []), predicted.get(label, [])
        found[label] = of_class(right(own), weight(own), weight(chosen), ranks.get(label, ()))
    return found


def of_class(hits: float, n: float, claimed: float, ranks: Sequence[Rank]) -> ClassMetrics:
    """`n` rows are of the class, `claimed` rows are taken for it, and `hits` are both."""
    precision, recall, f1 = (hits / total if hits else 0.0 for total in (claimed, n, (n + claimed) / 2))
    area, mean = (score(ranks) if ranks else None for score in (roc_auc, average_precision))
    return ClassMetrics(precision, recall, f1, area, n, mean)


def roc_auc(ranks: Sequence[Rank]) -> float | None:
    last = ranks[-1]
    return fsum(rank.area for rank in ranks) / last.own / last.others if last.others else None


def average_precision(ranks: Sequence[Rank]) -> float:
    return fsum(rank.precisions for rank in ranks) / ranks[-1].own


def point(rank: Rank, last: Rank, threshold: float | None = None) -> Threshold:
    """`last` is the class's lowest rank, which holds all the rows."""
    flagged = rank.own + rank.others
    return Threshold(
        _just_under(rank) if threshold is None else threshold,
        rank.own / flagged,
        rank.own / last.own,
        flagged / (last.own + last.others),
        rank.others / last.others if last.others else 0.0,
    )


def curve(ranks: Sequence[Rank]) -> list[Threshold]:
    """From the highest threshold down. None parts two probabilities that only rounding may have told apart."""
    return [point(r, ranks[-1]) for r in ranks if r.p - r.next_p > LEAST_GAP * r.p * (1 - r.p)]


def _just_under(rank: Rank) -> float:
    """A threshold that flags the same rows on an engine that rounds their probabilities a little otherwise."""
    under = max(float(f"{rank.p * (1 - 1e-10):.11g}"), (rank.p + rank.next_p) / 2)
    return under if under > rank.next_p else rank.p


def recall_at(points: Sequence[Threshold], flagged: float) -> float:
    """Of rows that tie, those that are flagged are taken by lot."""
    steps = pairwise([(0.0, 0.0), *((point.flagged, point.recall) for point in points)])
    (low, before), (high, after) = next(step for step in steps if step[1][0] >= flagged)
    return before + (after - before) * (flagged - low) / (high - low)


def least_probability(points: Sequence[Threshold], accuracy: float) -> MinProbability | None:
    """`points` are the curve of the prediction's probability."""
    if not (enough := [point for point in points if point.precision >= accuracy - ROUNDING]):
        return None
    last = enough[-1]
    return MinProbability(0.0 if last is points[-1] else last.threshold, last.precision, last.flagged)


def thresholds(ranks: Sequence[Rank]) -> list[Threshold]:
    """At each of LEVELS that flags any row, from the lowest up."""
    lowest = [(level, [r for r in ranks if r.band > band]) for band, level in enumerate(LEVELS)]
    return [point(above[-1], ranks[-1], level) for level, above in lowest if above]


def coverage(rows: Iterable[tuple[int, float, float]]) -> list[Coverage]:
    """From 0, and from each of LEVELS that labels fewer rows than the one below it.

    `rows` are triples of a band, some rows' weight, and that of the right ones among them.
    """
    bands = grouped(rows, lambda row: row[0])
    sums = {
        band: (fsum(row[1] for row in some), fsum(row[2] for row in some)) for band, some in bands.items()
    }
    found: list[Coverage] = []
    for first, level in enumerate((0.0, *LEVELS)):
        if (not first or first - 1 in sums) and (above := [sums[band] for band in sums if band >= first]):
            n, hits = map(fsum, zip(*above, strict=True))
            found.append(Coverage(level, n / fsum(size for size, _ in sums.values()), hits / n))
    return found


def tenth(band: int) -> int:
    return int(10 * (0.0, *LEVELS)[band])


def calibration(cells: Sequence[Cell]) -> list[Calibration]:
    return [
        Calibration(fsum(cell.probability for cell in some) / (n := weight(some)), right(some) / n, n)
        for some in grouped(cells, lambda cell: tenth(cell.band)).values()
    ]


def class_calibration(ranks: Sequence[Rank]) -> list[Calibration]:
    """In each tenth of one class's probability, the share of the rows that are of that class."""
    found, own, others = [], 0.0, 0.0
    for some in reversed(grouped(ranks, lambda rank: tenth(rank.band)).values()):
        hits, misses = some[-1].own - own, some[-1].others - others
        own, others = some[-1].own, some[-1].others
        if n := hits + misses:
            found.append(Calibration(fsum(rank.probability for rank in some) / n, hits / n, n))
    return found[::-1]
