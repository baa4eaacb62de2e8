"""What an evaluation found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.core.types import NUMERIC, ColumnType, Family
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.evaluate import metrics
from sqlnb.jobs.evaluate.html import Table, notebook
from sqlnb.jobs.evaluate.metrics import Calibration, ClassMetrics, Metrics, Point
from sqlnb.jobs.evaluate.sums import Sums
from sqlnb.method.columns import label_value
from sqlnb.method.spec import Spec

#: A wider confusion matrix is shown as a list of its largest errors.
_WIDEST = 12

_TITLES = {
    "accuracy": "accuracy",
    "baseline": "majority-class baseline",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro F1",
    "log_loss": "log-loss",
    "brier": "Brier score",
    "roc_auc": "ROC AUC",
}


@dataclass(frozen=True, repr=False)
class Evaluation(Metrics):
    """The metrics of some labelled rows. After cross-validation, each was scored by a model that never saw it."""

    #: The accuracy of always predicting `majority`, the largest class in training.
    baseline: float
    majority: Any
    #: The second class's of two; else the mean over the classes that have one.
    roc_auc: float | None
    classes: Mapping[Any, ClassMetrics]
    #: Rows by actual label, then by prediction.
    confusion: Mapping[Any, Mapping[Any, float]]
    calibration: Sequence[Calibration]
    #: Labels that the model never saw. Their rows count as errors.
    unseen: Sequence[Any]
    #: The number of rows without a label.
    skipped: int
    source: str
    target: str
    weight: str | None
    on_training_rows: bool = False
    #: Each fold's own metrics, after cross-validation.
    folds: Sequence[Metrics] = ()
    #: For each class, the points of its ROC and lift curves. Only a report asks for them.
    curves: Mapping[Any, Sequence[Point]] = field(default_factory=dict)
    #: The files that were read, which a report may not replace.
    _paths: Sequence[Path] = field(default=(), compare=False)
    _dealt: Callable[[], Any] | None = field(default=None, compare=False)

    def fold_rows(self) -> Any:
        """The cross-validated rows, read again, as an Arrow table. Its last column is sqlnb_fold, from 1."""
        if self._dealt is None:
            raise SqlnbError("These rows were not cross-validated.", "Pass folds= to evaluate.")
        return self._dealt()

    def to_dict(self) -> dict[str, Any]:
        """Lists, dictionaries and scalars, as `--format json` prints them."""
        plain = {
            f.name: getattr(self, f.name)
            for f in fields(self)
            if f.name not in ("curves", "_paths", "_dealt")
        }
        return plain | {
            "classes": [{"label": label, **one._asdict()} for label, one in self.classes.items()],
            "confusion": [list(row.values()) for row in self.confusion.values()],
            "calibration": [one._asdict() for one in self.calibration],
            "folds": [asdict(fold) for fold in self.folds],
        }

    @property
    def headline(self) -> str:
        how = f"Cross-validated in {len(self.folds)} folds" if self.folds else "Evaluated"
        weighted = f", weighted by {self.weight!r}" if self.weight else ""
        return f"{how} on {self.rows:,.10g} row{'' if self.rows == 1 else 's'} of {self.source}{weighted}."

    @property
    def cautions(self) -> list[str]:
        """What a reader must know to judge the metrics."""
        found = []
        if self.on_training_rows:
            found.append(
                f"The model was trained on {self.source}, so these metrics flatter it. "
                "Evaluate on other rows, or cross-validate with --folds 5."
            )
        if self.unseen:
            found.append(
                f"The model never saw the label{'s' if len(self.unseen) > 1 else ''} {listing(map(str, self.unseen), 10)}. "
                "Those rows count as errors."
            )
        return found

    def tables(self) -> list[Table]:
        """The metrics, the classes and the confusion matrix, for a terminal, a notebook or a report."""
        return [self._overall(), self._by_class(), self._confused()]

    def _overall(self) -> Table:
        rows = []
        for name, title in _TITLES.items():
            each = [getattr(fold, name) for fold in self.folds if hasattr(fold, name)]
            spread = [_rounded(stdev(each) if len(each) > 1 else None)] if self.folds else []
            rows.append([title, _rounded(getattr(self, name)), *spread])
        return "Metrics", ["metric", "value", *(["sd over folds"] if self.folds else [])], rows

    def _by_class(self) -> Table:
        rows = [[str(label), *map(_rounded, one[:-1]), one.rows] for label, one in self.classes.items()]
        return "Classes", ["class", "precision", "recall", "F1", "ROC AUC", "rows"], rows

    def _confused(self) -> Table:
        if len(self.confusion) <= _WIDEST:
            rows = [[str(label), *row.values()] for label, row in self.confusion.items()]
            return "Confusion matrix", ["actual \\ predicted", *map(str, self.confusion)], rows
        errors = [
            [str(actual), str(predicted), n]
            for actual, row in self.confusion.items()
            for predicted, n in row.items()
            if n and predicted != actual
        ]
        return (
            "Commonest errors",
            ["actual", "predicted", "rows"],
            sorted(errors, key=_last, reverse=True)[:15],
        )

    def _repr_html_(self) -> str:
        return notebook([self.headline, *self.cautions], self.tables())

    def __repr__(self) -> str:
        return (
            f"<sqlnb.Evaluation: accuracy {self.accuracy:.4f} (baseline {self.baseline:.4f}), "
            f"log-loss {self.log_loss:.4f}, {self.rows:,.10g} rows>"
        )


def _last(row: Sequence[Any]) -> Any:
    return row[-1]


def _rounded(x: float | None) -> float | None:
    return None if x is None else round(x, 4)


def evaluation(
    sums: Sums, spec: Spec, trained: Mapping[str, float], rows: Labelled, **more: Any
) -> Evaluation:
    """`trained` is the weight of each class that the model has."""
    known, cells = spec.sort(trained), sums.cells
    unseen = spec.sort({cell.actual for cell in cells} - set(known))
    values = {label: _value(label, spec.label) for label in (*known, *unseen)}
    areas = {label: metrics.area(stretches) for label, stretches in sums.ranks.items()}
    if len(known) == 2:
        areas = dict.fromkeys(known, areas[known[1]])
    defined = [area for area in areas.values() if area is not None]
    pairs = metrics.grouped(cells, lambda cell: (cell.actual, cell.predicted))
    whole, majority = metrics.overall(cells, len(known)), max(known, key=trained.__getitem__)
    folds = metrics.grouped(cells, lambda cell: cell.fold)
    found = Evaluation(
        **asdict(whole),
        baseline=metrics.weight(cell for cell in cells if cell.actual == majority) / whole.rows,
        majority=values[majority],
        roc_auc=fmean(defined) if defined else None,
        classes={values[label]: one for label, one in metrics.by_class(cells, areas, values).items()},
        confusion={
            values[a]: {values[p]: metrics.weight(pairs.get((a, p), ())) for p in values} for a in values
        },
        calibration=metrics.calibration(cells),
        unseen=[values[label] for label in unseen],
        skipped=sums.skipped,
        source=rows.source.description,
        target=spec.target,
        weight=rows.weight.name if rows.weight else None,
        folds=[metrics.overall(some, len(known)) for fold, some in folds.items() if fold],
        curves={
            values[k]: metrics.curve(some)
            for k, some in sums.ranks.items()
            if sums.curves and metrics.area(some) is not None
        },
        _paths=rows.source.paths,
        **more,
    )
    for caution in found.cautions:
        warn(caution)
    return found


def _value(label: str, column: ColumnType) -> Any:
    """An unseen label may have a fraction though the model's have none."""
    fractional = column.family in NUMERIC and not label.lstrip("-").isdigit()
    return label_value(
        label, ColumnType(Family.FLOAT) if fractional and column.family is Family.INTEGER else column
    )
