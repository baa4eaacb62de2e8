"""The sums over scored rows that every metric follows from, and the statement that gets them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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

    @property
    def blocks(self) -> list[int]:
        return sorted({cell.block for cell in self.cells})


def measure(scored: Scored, request: Request) -> Sums:
    labels, positive = scored.labels, request.positive_label(scored.revision.spec, scored.trained)
    parts, skipped = fetch_sums(
        scored, request, positive=None if positive is None else labels.index(positive)
    )
    cells = [Cell(fold, int(block), *row[:7]) for fold, block, *row in parts["cell"]]
    bins = [Bin(int(block), step, *sums[:2]) for _, block, _, _, step, *sums in parts["bin"]]
    return Sums(
        cells, ranks_by_label(parts["rank"], labels), falling(parts["level"]), bins, skipped, positive
    )


def fetch_sums(scored: Scored, request: Request, **context: object) -> tuple[dict[str, list[Any]], int]:
    """The rows of sql/evaluate/measure.sql by their part, which may have none, and the number of rows without a label."""
    rows, labels = scored.rows, scored.labels
    found = rows.source.db.query(
        scored.revision.spec.target_kind.template("evaluate/measure"),
        predictions=[part.sql(labels, blocks=request.blocks) for part in scored.parts],
        dealt=scored.dealt,
        least_gap=LEAST_GAP,
        labels=labels,
        levels=LEVELS,
        positive_steps=POSITIVE_STEPS,
        steps=min(CURVE_STEPS, max(10, ALL_CURVE_STEPS // len(labels))) if request.curves else 0,
        blocks=request.blocks,
        **context,
    )
    parts, skipped = defaultdict(list), 0
    for part, fold, block, label, predicted, step, n, *sums in found:
        if part == "invalid":
            raise bad_weights(rows.weight.name if rows.weight else None)
        if part == "skipped":
            skipped += int(n)
        elif n or part != "cell":
            parts[part].append((fold, block, label, predicted, step, n, *sums))
    if not parts["cell"]:
        raise nothing_to_measure(rows)
    if skipped:
        warn(f"Skipped {counted(skipped, 'row')} without a label.")
    return parts, skipped


def ranks_by_label(rows: Iterable[Any], labels: Sequence[str]) -> dict[str, list[Rank]]:
    ranks = defaultdict(list)
    for band, _, _, _, k, *sums in rows:
        ranks[k].append(Rank(int(band), *sums))
    return {labels[k]: sorted(ranks[k], key=lambda rank: -rank.p) for k in sorted(ranks)}


def falling(rows: Iterable[Any]) -> list[Rank]:
    """The levels of sql/evaluate/coverage.sql, from the highest down."""
    return sorted((Rank(0, *row[5:9]) for row in rows), key=lambda rank: -rank.p)


def nothing_to_measure(rows: Labelled) -> SqlnbError:
    return SqlnbError(
        f"There is no row with a label{' and a weight above 0' if rows.weight else ''} in {rows.source.description}.",
        f"Evaluate on rows whose {rows.label.name!r} is known.",
    )
