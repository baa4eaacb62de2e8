"""From sums to metrics. Each is defined as in scikit-learn."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import fsum
from typing import Any, NamedTuple

from sqlnb.jobs.evaluate.sums import Cell, Stretch


@dataclass(frozen=True)
class Metrics:
    """Of some rows as a whole. `rows` is their total weight."""

    rows: float
    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    log_loss: float
    brier: float


class ClassMetrics(NamedTuple):
    precision: float
    recall: float
    f1: float
    #: Against all other classes. None unless the rows hold both this class and another.
    roc_auc: float | None
    rows: float


class Calibration(NamedTuple):
    """Rows whose predictions have about the same probability."""

    probability: float
    accuracy: float
    rows: float


class Point(NamedTuple):
    """The weight of a class's rows, and of the others, that rank above some probability."""

    own: float
    others: float


def grouped(cells: Iterable[Cell], key: Callable[[Cell], Any]) -> dict[Any, list[Cell]]:
    groups = defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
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
    )


def by_class(
    cells: Sequence[Cell], areas: Mapping[str, float | None], labels: Iterable[str] = ()
) -> dict[str, ClassMetrics]:
    """For `labels`, and then for any other that the cells name. 0/0 is 0."""
    actual, predicted = grouped(cells, lambda c: c.actual), grouped(cells, lambda c: c.predicted)
    found = {}
    for label in dict.fromkeys([*labels, *actual, *predicted]):
        own, chosen = actual.get(label, []), predicted.get(label, [])
        hits, n, claimed = right(own), weight(own), weight(chosen)
        shares = (hits / total if hits else 0.0 for total in (claimed, n, (n + claimed) / 2))
        precision, recall, f1 = shares
        found[label] = ClassMetrics(precision, recall, f1, areas.get(label), n)
    return found


def area(stretches: Sequence[Stretch]) -> float | None:
    own, others, total = map(fsum, zip(*stretches, strict=True))
    return total / own / others if own and others else None


def curve(stretches: Sequence[Stretch]) -> list[Point]:
    own, others, _ = zip(*stretches, strict=True)
    return list(map(Point, accumulate(own, initial=0.0), accumulate(others, initial=0.0)))


def calibration(cells: Sequence[Cell]) -> list[Calibration]:
    return [
        Calibration(fsum(cell.probability for cell in some) / (n := weight(some)), right(some) / n, n)
        for some in grouped(cells, lambda cell: cell.tenth).values()
    ]
