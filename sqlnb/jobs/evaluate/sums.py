"""The sums over scored rows that every metric follows from, and the statement that gets them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, counted, warn
from sqlnb.core.render import render
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.evaluate.folds import BLOCK
from sqlnb.method.counting import bad_weights
from sqlnb.method.output import Output
from sqlnb.method.scoring.parts import Parameters, Unscored
from sqlnb.method.scoring.statements import predict_sql

#: Probabilities are summed in the bands that these part.
LEVELS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)
#: The positive class's thresholds are kept to one part in this many of precision and of recall.
POSITIVE_STEPS = 1_000
#: The same for the curves of other classes: at most this many for each, and about that many in all.
CURVE_STEPS, ALL_CURVE_STEPS = 100, 4_000


@dataclass(frozen=True)
class Request:
    """What to measure, beyond the usual."""

    #: The class to find, as the user gave it.
    positive: Any = None
    #: Whether every class's curves are wanted.
    curves: bool = False
    #: Whether the sums are wanted by block, to compare them with another model's.
    blocks: bool = False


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
    area: float
    precisions: float
    probability: float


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
    bins: Sequence[Bin]
    skipped: int
    positive: str | None


def predictions_sql(
    model: Parameters,
    unscored: Unscored,
    rows: Labelled,
    labels: Sequence[str],
    *,
    fold: int = 0,
    blocks: bool = False,
) -> Sql:
    """A SELECT of the very probabilities that `predict` gives, beside each row's label and weight."""
    dialect, output = model.dialect, Output(proba=True)
    kept = {"actual": rows.label.text, "w": rows.weight.double if rows.weight else dialect.double(1)}
    kept |= {"block": rows.source.kept(BLOCK)} if blocks else {}
    prediction = predict_sql(
        model, replace(unscored, relation=rows.source.relation, kept=kept), output, typed=False
    )
    names = dict(zip(model.labels, output.names(dialect, model.labels).proba, strict=True))
    proba = [names.get(label) for label in labels]
    return render(
        dialect, "evaluate/predictions", prediction=prediction, fold=fold, proba=proba, blocks=blocks
    )


def measure(
    rows: Labelled,
    predictions: Sequence[Sql],
    labels: Sequence[str],
    positive: str | None,
    request: Request,
    dealt: Sql | None = None,
) -> Sums:
    """`dealt` is a SELECT that the predictions read as sqlnb_dealt."""
    found = rows.source.db.query(
        "evaluate/measure",
        predictions=predictions,
        dealt=dealt,
        labels=labels,
        levels=LEVELS,
        positive=None if positive is None else labels.index(positive),
        positive_steps=POSITIVE_STEPS,
        steps=min(CURVE_STEPS, max(10, ALL_CURVE_STEPS // len(labels))) if request.curves else 0,
        blocks=request.blocks,
    )
    cells, ranks, bins, skipped = [], defaultdict(list), [], 0
    for part, fold, block, actual, predicted, step, *sums in found:
        if part == "invalid":
            raise bad_weights(rows.weight.name if rows.weight else None)
        if part == "skipped":
            skipped += int(sums[0])
        elif part == "rank":
            ranks[labels[step]].append(Rank(int(fold), *sums))
        elif part == "bin":
            bins.append(Bin(int(block), step, *sums[:2]))
        elif sums[0]:
            cells.append(Cell(fold, int(block), actual, predicted, step, *sums[:4]))
    if not cells:
        raise nothing_to_measure(rows)
    if skipped:
        warn(f"Skipped {counted(skipped, 'row')} without a label.")
    falling = {k: sorted(ranks[k], key=lambda rank: -rank.p) for k in labels if k in ranks}
    return Sums(cells, falling, bins, skipped, positive)


def nothing_to_measure(rows: Labelled) -> SqlnbError:
    return SqlnbError(
        f"There is no row with a label{' and a weight above 0' if rows.weight else ''} in {rows.source.description}.",
        f"Evaluate on rows whose {rows.label.name!r} is known.",
    )
