"""What an evaluation found, where a row has several labels."""

from dataclasses import dataclass, field

from sqlnb.jobs.evaluate import sentences
from sqlnb.jobs.evaluate.html import Table
from sqlnb.jobs.evaluate.metrics import Threshold
from sqlnb.jobs.evaluate.multilabel_sums import MultilabelSums
from sqlnb.jobs.evaluate.result import Evaluation, rounded


@dataclass(frozen=True, repr=False)
class MultilabelEvaluation(Evaluation):
    """A row is right if it is given just its own labels. `thresholds` and `calibration` are of all labels together."""

    noun = "label"
    titles = {  # noqa: RUF012
        "micro_f1": "micro F1",
        "macro_f1": "macro F1",
        "accuracy": "all labels right",
        "baseline": "baseline",
        **{name: Evaluation.titles[name] for name in ("log_loss", "brier", "roc_auc", "average_precision")},
    }

    _sums: MultilabelSums = field(kw_only=True, compare=False)  # type: ignore[assignment]

    def _threshold_curve(self) -> list[Threshold]:
        return self._sums.curve()

    @property
    def summary(self) -> list[str]:
        micro = self._sums.micro()
        return [
            sentences.of_labels(micro.precision, micro.recall, self.accuracy, self.majority, self.baseline)
        ]

    def tables(self) -> list[Table]:
        return [self._overall(), self._by_class(), self._lines()]

    def _lines(self) -> Table:
        different = {one.flagged: one for one in self.thresholds}.values()
        rows = [
            list(
                map(
                    rounded,
                    (threshold, precision, recall, 2 * precision * recall / (precision + recall or 1)),
                )
            )
            for threshold, precision, recall, *_ in different
        ]
        return "Thresholds for all labels", ["--threshold", "precision", "recall", "micro F1"], rows

    def __repr__(self) -> str:
        return (
            f"<sqlnb.Evaluation: micro F1 {self.micro_f1:.4f}, macro F1 {self.macro_f1:.4f}, "
            f"accuracy {self.accuracy:.4f}, {self.rows:,.10g} rows>"
        )
