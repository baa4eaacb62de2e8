"""The sums over scored rows that every metric follows from, and the statement that gets them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlnb.core.errors import SqlnbError, counted, warn
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.scored import Scored
from sqlnb.method.counting import bad_weights

#: Probabilities are summed in the bands that these part.
LEVELS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)
#: The positive class's thresholds are kept to one part in this many of precision and of recall.
POSITIVE_STEPS = 1_000
#: The same for the curves of other classes: at most this many for each, and about that many in all.
CURVE_STEPS, ALL_CURVE_STEPS = 100, 4_000
#: Only rounding may tell apart log odds that are nearer. It is far more than `reaches` in sql/common/formulas.sql allows.
LEAST_GAP = 1e-9


class Cell(NamedTuple):
    """Rows alike in fold, block, label, prediction and the band of its probability. Each sum is weighted."""

    fold: int
    block: int
    actual: str
    predicted: str
    band: int
    n: float
    probability: float
    log_loss: float
    squared_error: float


class Rank(NamedTuple):
    """A row of sql/evaluate/ranking.sql."""

    band: int
    p: float
    next_p: float
    own: float
    others: float
    area: float = 0
    precisions: float = 0
    probability: float = 0


class Bin(NamedTuple):
    """The rows of one block that have about the same probability of the positive class."""

    block: int
    step: int
    own: float
    others: float


@dataclass(frozen=True)
class Sums:
    cells: Sequence[Cell]
    #: For each class that has rows, from the highest probability down.
    ranks: Mapping[str, Sequence[Rank]]
    #: The same for the prediction's probability, where a row is its `own` if that is right.
    levels: Sequence[Rank]
    bins: Sequence[Bin]
    skipped: int
    positive: str | None


def measure(scored: Scored, request: Request) -> Sums:
    rows, labels = scored.rows, scored.labels
    positive = request.positive_label(scored.revision.spec, scored.trained)
    found = rows.source.db.query(
        "evaluate/measure",
        predictions=[part.sql(labels, blocks=request.blocks) for part in scored.parts],
        dealt=scored.dealt,
        least_gap=LEAST_GAP,
        labels=labels,
        levels=LEVELS,
        positive=None if positive is None else labels.index(positive),
        positive_steps=POSITIVE_STEPS,
        steps=min(CURVE_STEPS, max(10, ALL_CURVE_STEPS // len(labels))) if request.curves else 0,
        blocks=request.blocks,
    )
    cells, ranks, levels, bins, skipped = [], defaultdict(list), [], [], 0
    for part, fold, block, actual, predicted, step, *sums in found:
        if part == "invalid":
            raise bad_weights(rows.weight.name if rows.weight else None)
        if part == "skipped":
            skipped += int(sums[0])
        elif part == "rank":
            ranks[labels[step]].append(Rank(int(fold), *sums))
        elif part == "level":
            levels.append(Rank(0, *sums[:4]))
        elif part == "bin":
            bins.append(Bin(int(block), step, *sums[:2]))
        elif sums[0]:
            cells.append(Cell(fold, int(block), actual, predicted, step, *sums[:4]))
    if not cells:
        raise nothing_to_measure(rows)
    if skipped:
        warn(f"Skipped {counted(skipped, 'row')} without a label.")
    falling = {k: sorted(ranks[k], key=lambda rank: -rank.p) for k in labels if k in ranks}
    return Sums(cells, falling, sorted(levels, key=lambda rank: -rank.p), bins, skipped, positive)


def nothing_to_measure(rows: Labelled) -> SqlnbError:
    return SqlnbError(
        f"There is no row with a label{' and a weight above 0' if rows.weight else ''} in {rows.source.description}.",
        f"Evaluate on rows whose {rows.label.name!r} is known.",
    )
