"""The sums over scored rows that every metric follows from, and the statement that gets them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.core.render import render
from sqlnb.core.types import ColumnType, Family
from sqlnb.inputs.labelled import Labelled
from sqlnb.method.columns import Column
from sqlnb.method.counting import bad_weights
from sqlnb.method.output import Output
from sqlnb.method.scoring import Scored, Scorer, predict_sql

#: A curve has about this many points.
CURVE_POINTS = 200


class Cell(NamedTuple):
    """Rows alike in fold, label, prediction and the tenth that its probability is in. Each sum is weighted."""

    fold: int
    actual: str
    predicted: str
    tenth: int
    n: float
    probability: float
    log_loss: float
    squared_error: float


class Stretch(NamedTuple):
    """Rows that follow each other when ranked by one class's probability."""

    own: float
    others: float
    area: float


@dataclass(frozen=True)
class Sums:
    cells: Sequence[Cell]
    #: For each class that was ranked, from the highest probability down.
    ranks: Mapping[str, Sequence[Stretch]]
    skipped: int
    #: Whether each class's ranking comes in many stretches, not one.
    curves: bool


def predictions_sql(
    scorer: Scorer,
    rows: Labelled,
    columns: Mapping[str, Column],
    labels: Sequence[str],
    *,
    fold: int = 0,
    bulk: bool = True,
) -> Sql:
    """A SELECT of the very probabilities that `predict` gives, beside each row's label and weight."""
    dialect, output = scorer.dialect, Output(proba=True)
    kept = {"actual": rows.label.text, "w": rows.weight.double if rows.weight else dialect.double(1)}
    untyped = replace(scorer, spec=replace(scorer.spec, label=ColumnType(Family.TEXT)))
    prediction = predict_sql(
        untyped,
        Scored(rows.source.relation, columns, kept, bulk=bulk, encoded=bulk and rows.source.encoded),
        output,
    )
    names = dict(zip(scorer.labels, output.names(dialect, scorer.labels).proba, strict=True))
    proba = [names.get(label) for label in labels]
    return render(dialect, "evaluate/predictions", prediction=prediction, fold=fold, proba=proba)


def measure(
    rows: Labelled,
    predictions: Sequence[Sql],
    labels: Sequence[str],
    *,
    curves: bool,
    folded: Sql | None = None,
) -> Sums:
    """`folded` is a SELECT that the predictions read as sqlnb_folded."""
    db = rows.source.db
    # Two classes share one area under the curve, which is by custom the second's.
    ranked = [1] if len(labels) == 2 and not curves else list(range(len(labels)))
    context = {"labels": labels, "ranked": ranked, "steps": CURVE_POINTS if curves else 0, "folded": folded}
    found = db.fetch(render(db.dialect, "evaluate/measure", predictions=predictions, **context))

    cells, pieces, skipped = [], defaultdict(list), 0
    for part, fold, actual, predicted, step, n, *sums in found:
        if part == "invalid":
            raise bad_weights(rows.weight.name if rows.weight else None)
        if part == "skipped":
            skipped += int(n)
        elif part == "rank":
            pieces[labels[step]].append((fold or 0, Stretch(*sums)))
        elif n:
            cells.append(Cell(fold, actual, predicted, min(step, 9), n, *sums))
    if not cells:
        raise nothing_to_measure(rows)
    if skipped:
        warn(f"Skipped {skipped:,} row{'s' if skipped > 1 else ''} without a label.")
    ranks = {label: [stretch for _, stretch in sorted(some)] for label in labels if (some := pieces[label])}
    return Sums(cells, ranks, skipped, curves)


def nothing_to_measure(rows: Labelled) -> SqlnbError:
    return SqlnbError(
        f"There is no row with a label{' and a weight above 0' if rows.weight else ''} in {rows.source.description}.",
        f"Evaluate on rows whose {rows.label.name!r} is known.",
    )
