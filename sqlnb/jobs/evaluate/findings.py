"""Measures scored rows, and puts the sums together as an `Evaluation`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from math import fsum
from statistics import fmean
from typing import Any

from sqlnb.core.errors import warn
from sqlnb.core.types import ColumnType, Family
from sqlnb.jobs.evaluate import metrics, multilabel_sums
from sqlnb.jobs.evaluate.metrics import ClassMetrics
from sqlnb.jobs.evaluate.multilabel import MultilabelEvaluation
from sqlnb.jobs.evaluate.multilabel_sums import MultilabelSums
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.evaluate.scored import Scored
from sqlnb.jobs.evaluate.sums import Sums, measure
from sqlnb.jobs.predict.result import Use, write_statement
from sqlnb.method.python_values import label_value


def evaluation(scored: Scored, request: Request, seen: Callable[[float], bool] | None = None) -> Evaluation:
    """`seen` tells whether the model has counted these rows, given their weight."""
    found = (_of_labels if scored.revision.spec.multi_label else _of_classes)(scored, request)
    if request.mistakes:
        write_statement(scored.source, scored.mistakes(Use.FETCH), request.mistakes, replace=request.replace)
    found = replace(found, on_training_rows=bool(seen and seen(found.rows)))
    for caution in found.cautions:
        warn(caution)
    return found


def _of_classes(scored: Scored, request: Request) -> Evaluation:
    sums, known = measure(scored, request), scored.labels
    cells, values = sums.cells, _values(scored, (cell.actual for cell in sums.cells))
    classes = metrics.by_class(cells, sums.ranks, values)
    ranks = () if sums.positive is None else sums.ranks.get(sums.positive, ())
    if len(known) == 2:  # They share one area under the curve, which is by custom the second's.
        classes[known[0]] = classes[known[0]]._replace(roc_auc=classes[known[1]].roc_auc)
    confusion = {actual: dict.fromkeys(values.values(), 0.0) for actual in values.values()}
    for (actual, predicted), some in metrics.grouped(cells, lambda c: (c.actual, c.predicted)).items():
        confusion[values[actual]][values[predicted]] = metrics.weight(some)
    whole, folds = metrics.overall(cells, len(known)), metrics.grouped(cells, lambda cell: cell.fold)
    return Evaluation(
        **asdict(whole),
        **_common(scored, sums, classes, values, sums.positive),
        baseline=metrics.weight(cell for cell in cells if cell.actual == scored.commonest) / whole.rows,
        confusion=confusion,
        calibration=metrics.calibration(cells),
        coverage=metrics.coverage((x.band, x.n, x.n * (x.actual == x.predicted)) for x in cells),
        thresholds=metrics.thresholds(ranks),
        positive_calibration=metrics.class_calibration(ranks),
        folds=[metrics.overall(some, len(known)) for fold, some in folds.items() if fold],
        _why_positive=_why_positive(request, scored.trained),
    )


def _of_labels(scored: Scored, request: Request) -> Evaluation:
    sums = multilabel_sums.measure(scored, request)
    values, whole = _values(scored, (one.label for one in sums.tallies)), sums.overall()
    common = _common(scored, sums, sums.by_label(values), values, None)
    commonest, empty = fsum(one.commonest for one in sums.rows), fsum(one.empty for one in sums.rows)
    return MultilabelEvaluation(
        **asdict(whole),
        **(common | {"majority": None} if empty > commonest else common),
        baseline=max(commonest, empty) / whole.rows,
        confusion={},
        calibration=sums.calibration(),
        coverage=metrics.coverage((one.band, one.n, one.right) for one in sums.rows),
        thresholds=sums.thresholds(),
        positive_calibration=[],
        folds=[sums.of_fold(fold).overall() for fold in sorted({one.fold for one in sums.rows}) if fold],
        _why_positive="",
    )


def _common(
    scored: Scored,
    sums: Sums | MultilabelSums,
    classes: Mapping[str, ClassMetrics],
    values: Mapping[str, Any],
    positive: str | None,
) -> dict[str, Any]:
    """The fields that are alike for both kinds of target."""
    rows = scored.rows
    return {
        "majority": values[scored.commonest],
        "positive": None if positive is None else values[positive],
        "roc_auc": _mean(one.roc_auc for one in classes.values()),
        "average_precision": _mean(
            one.average_precision for label, one in classes.items() if positive in (None, label)
        ),
        "classes": {values[label]: one for label, one in classes.items()},
        "unseen": [value for label, value in values.items() if label not in scored.trained],
        "skipped": sums.skipped,
        "source": rows.source.description,
        "target": scored.revision.spec.target,
        "weight": rows.weight.name if rows.weight else None,
        "split": scored.how,
        "_sums": sums,
        "_ranks": {values[label]: some for label, some in sums.ranks.items()},
        "_paths": rows.source.paths,
    }


def _values(scored: Scored, found: Iterable[str]) -> dict[str, Any]:
    """The Python value of each label that the models know, and then of each other that the rows have."""
    spec, unseen = scored.revision.spec, set(found) - scored.trained.keys()
    ordered = sorted(unseen) if spec.multi_label else spec.sort(unseen)
    return {label: _value(label, spec.label) for label in (*scored.labels, *ordered)}


def _value(label: str, column: ColumnType) -> Any:
    """An unseen label may be no whole number, though the model's are."""
    if column.family is not Family.INTEGER or label.lstrip("-").isdigit():
        return label_value(label, column)
    try:
        return float(label)
    except ValueError:
        return label


def _why_positive(request: Request, trained: Mapping[str, float]) -> str:
    if request.positive is not None:
        return "--positive names it"
    rule = "it is the rarer of the two" if len(set(trained.values())) > 1 else "it sorts last of two equals"
    return f"{rule}; --positive names another"


def _mean(numbers: Iterable[float | None]) -> float | None:
    defined = [x for x in numbers if x is not None]
    return fmean(defined) if defined else None
