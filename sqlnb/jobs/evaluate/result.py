"""What an evaluation found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from heapq import nlargest
from operator import itemgetter
from pathlib import Path
from statistics import stdev
from typing import Any, ClassVar

from sqlnb.core.errors import SqlnbError, counted, listing, plural, warn
from sqlnb.jobs.evaluate import metrics, sentences
from sqlnb.jobs.evaluate.html import Table, notebook
from sqlnb.jobs.evaluate.metrics import (
    ROUNDING,
    Calibration,
    ClassMetrics,
    Coverage,
    Metrics,
    MinProbability,
    NewGroups,
    Threshold,
)
from sqlnb.jobs.evaluate.request import checked_aim, no_threshold
from sqlnb.jobs.evaluate.sums import Rank, Sums
from sqlnb.jobs.predict.result import Result

#: A wider confusion matrix is shown as a list of its largest errors.
_WIDEST = 12
#: The best of many accuracies on fewer rows than this is mostly luck.
_FEW_KEPT = 100


@dataclass(frozen=True, repr=False)
class Evaluation(Metrics):
    """The metrics of some labelled rows. After cross-validation, each was scored by a model that never saw it."""

    #: What its tables call a class, and the metrics that they show.
    noun: ClassVar[str] = "class"
    titles: ClassVar[Mapping[str, str]] = {
        "accuracy": "accuracy",
        "baseline": "majority-class baseline",
        "balanced_accuracy": "balanced accuracy",
        "macro_f1": "macro F1",
        "log_loss": "log-loss",
        "brier": "Brier score",
        "roc_auc": "ROC AUC",
        "average_precision": "average precision",
    }

    #: The accuracy of always predicting `majority`, the largest class in training. None stands for no label.
    baseline: float
    majority: Any
    #: The class to find: the one that was named, else the rarer of two. None if there is neither.
    positive: Any
    #: The second class's of two; else the mean over the classes that have one.
    roc_auc: float | None
    #: The positive class's; else the mean over the classes that have one.
    average_precision: float | None
    classes: Mapping[Any, ClassMetrics]
    #: Rows by actual label, then by prediction.
    confusion: Mapping[Any, Mapping[Any, float]]
    calibration: Sequence[Calibration]
    coverage: Sequence[Coverage]
    #: Of the positive class's probability.
    thresholds: Sequence[Threshold]
    positive_calibration: Sequence[Calibration]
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
    #: How the held-out rows were chosen, as a sentence, unless that was one by one.
    split: str = ""
    #: Given if the model does much worse on new customers, or other such groups of rows, than on those it has seen.
    new_groups: NewGroups | None = None
    _sums: Sums = field(kw_only=True, compare=False)
    #: The same ranks by the labels' values.
    _ranks: Mapping[Any, Sequence[Rank]] = field(kw_only=True, compare=False)
    #: The files that were read, which a report may not replace.
    _paths: Sequence[Path] = field(default=(), compare=False)
    _why_positive: str = field(kw_only=True, compare=False)
    #: These read the rows again.
    _dealt: Callable[[], Any] | None = field(default=None, compare=False)
    _mistakes: Callable[[], Result] | None = field(default=None, compare=False)

    def threshold(self, *, precision: float | None = None, recall: float | None = None) -> Threshold:
        """The threshold on the positive class with the most recall at this precision, or the highest with this recall."""
        if (precision is None) == (recall is None):
            raise SqlnbError("A threshold is chosen for one aim.", "Give either --precision or --recall.")
        wanted = checked_aim("recall", recall) if precision is None else checked_aim("precision", precision)
        if not (points := self._threshold_curve()):
            what = (
                "has a label that the model knows"
                if self.positive is None
                else f"is of class {self.positive!r}"
            )
            raise SqlnbError(f"No row {what}.", "Evaluate on rows that have some.")
        if precision is None:
            if points[-1].recall < wanted - ROUNDING:
                raise SqlnbError(
                    f"No threshold gives a recall of {wanted:g}, since the model lacks some of the labels.",
                    f"Ask for at most {points[-1].recall:.3g}.",
                )
            return next(point for point in points if point.recall >= wanted - ROUNDING)
        if enough := [point for point in points if point.precision >= wanted - ROUNDING]:
            return max(enough, key=lambda point: round(point.recall, 13))
        best = max(points, key=lambda point: (point.precision, point.recall))
        raise SqlnbError(
            f"No threshold gives a precision of {wanted:g}. The best is {best.precision:.3f}, "
            f"at a recall of {best.recall:.3g}.",
            "Ask for less, or train a better model.",
        )

    def _threshold_curve(self) -> list[Threshold]:
        if self.positive is None:
            raise no_threshold()
        return self._curve(self.positive)

    def min_probability(self, *, accuracy: float) -> MinProbability:
        """The lowest `min_probability` at which the rows that keep a prediction are right this often."""
        if found := metrics.least_probability(self._levels, checked_aim("accuracy", accuracy)):
            if (kept := found.coverage * self.rows) < _FEW_KEPT and found.coverage < 0.5 and not self.weight:
                warn(
                    f"That accuracy rests on only {counted(round(kept), 'row')}, so may not hold on new ones."
                )
            return found
        best = max(self._levels, key=lambda point: (point.precision, point.flagged))
        raise SqlnbError(
            f"No --min-probability gives an accuracy of {accuracy:g}. The best is {best.precision:.3f}, "
            f"on {sentences.percent(best.flagged)} of the rows.",
            "Ask for less, or train a better model, as --auto often does.",
        )

    @property
    def _levels(self) -> list[Threshold]:
        """From the surest predictions down. The `precision` of each point is their accuracy."""
        return metrics.curve(self._sums.levels)

    def mistakes(self) -> Result:
        """The rows that it got wrong, the surest first, with their prediction and probability. They are scored again."""
        if self._mistakes is None:
            raise SqlnbError("A copy of an evaluation cannot read its rows again.", "Evaluate them anew.")
        return self._mistakes()

    def _curve(self, label: Any) -> list[Threshold]:
        """From the highest threshold down. Any class but the positive one has enough of them only in a report."""
        return metrics.curve(self._ranks.get(label, ()))

    def fold_rows(self) -> Any:
        """The cross-validated rows, read again, as an Arrow table. Its last column is sqlnb_fold."""
        if self._dealt is None:
            raise SqlnbError("These rows were not cross-validated.", "Pass folds= to evaluate.")
        return self._dealt()

    def to_dict(self) -> dict[str, Any]:
        """Lists, dictionaries and scalars, as `--format json` prints them."""
        plain = {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}
        listed = ("calibration", "coverage", "thresholds", "positive_calibration")
        return plain | {
            "classes": [{"label": label, **one._asdict()} for label, one in self.classes.items()],
            "confusion": [list(row.values()) for row in self.confusion.values()],
            **{name: [one._asdict() for one in plain[name]] for name in listed},
            "folds": [asdict(fold) for fold in self.folds],
            "new_groups": self.new_groups and self.new_groups._asdict(),
        }

    @property
    def headline(self) -> str:
        how = f"Cross-validated in {len(self.folds)} folds" if len(self.folds) > 1 else "Evaluated"
        weighted = f", weighted by {self.weight!r}" if self.weight else ""
        rows = counted(self.rows, "row")
        return f"{how} on {rows} of {self.source}{weighted}. {self.split}".strip()

    @property
    def summary(self) -> list[str]:
        """The main findings, in plain sentences."""
        overall = sentences.overall(self.accuracy, self.majority, self.baseline)
        if self.positive is None:
            return [overall, *sentences.surest(self.accuracy, self._levels)]
        return [overall, *sentences.positive(self.positive, self._why_positive, self._curve(self.positive))]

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
        if self.new_groups:
            found.append(self.new_groups.caution)
        return found

    def tables(self) -> list[Table]:
        """The metrics, the classes, the errors and where to draw the line, for a terminal, a notebook or a report."""
        return [self._overall(), self._by_class(), self._confused(), self._lines()]

    def _overall(self) -> Table:
        rows = []
        for name, title in self.titles.items():
            each = [getattr(fold, name) for fold in self.folds if hasattr(fold, name)]
            spread = [rounded(stdev(each) if each else None)] if len(self.folds) > 1 else []
            title += f" for {self.positive}" * (name == "average_precision" and self.positive is not None)
            rows.append([title, rounded(getattr(self, name)), *spread])
        return "Metrics", ["metric", "value", *(["sd over folds"] if len(self.folds) > 1 else [])], rows

    def _by_class(self) -> Table:
        worst_first = sorted(
            self.classes.items(), key=lambda item: (not item[1].rows, item[1].f1, -item[1].rows)
        )
        rows = [
            [str(label), *map(rounded, (*one[:4], one.average_precision)), one.rows]
            for label, one in worst_first
        ]
        columns = [self.noun, "precision", "recall", "F1", "ROC AUC", "average precision", "rows"]
        return f"{plural(self.noun).capitalize()}, the worst first", columns, rows

    def _lines(self) -> Table:
        if self.positive is None:
            rows = [list(map(rounded, one)) for one in self.coverage]
            return "Rows that can be labelled", ["--min-probability", "share labelled", "accuracy"], rows
        # Of thresholds that flag the same rows, the highest.
        different = {one.flagged: one for one in self.thresholds}.values()
        rows = [list(map(rounded, one[:4])) for one in different]
        columns = ["--threshold", "precision", "recall", "share flagged"]
        return f"Thresholds for {self.positive}", columns, rows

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
        return ("Commonest errors", ["actual", "predicted", "rows"], nlargest(15, errors, key=itemgetter(2)))

    def _repr_html_(self) -> str:
        return notebook([self.headline, *self.summary, *self.cautions], self.tables())

    def __getstate__(self) -> dict[str, Any]:
        """A pickle has no way back to the database, and so no password."""
        return vars(self) | {"_dealt": None, "_mistakes": None}

    def __repr__(self) -> str:
        return (
            f"<sqlnb.Evaluation: accuracy {self.accuracy:.4f} (baseline {self.baseline:.4f}), "
            f"log-loss {self.log_loss:.4f}, {self.rows:,.10g} rows>"
        )


def rounded(x: float | None) -> float | None:
    return None if x is None else round(x, 4)
