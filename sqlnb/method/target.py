"""The two kinds of target: one class for each row, or any number of labels.

Both have the same counts, evidence and joins. A multi-label model is the two-class model of each label against the rest
of the rows. It counts all rows once more, under the label EVERY_ROW, and the rest is the difference. Its evidence is in
log odds, so a sigmoid takes the place of the softmax. Its templates are in sql/multilabel/.
"""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.method.output import MultilabelOutput, Output

#: How ln 0 is shown, as in sql/common/formulas.sql.
IMPOSSIBLE = -1e300
#: Labels are trimmed, so none can be this.
EVERY_ROW = " all"
#: What parts the labels of a string, as in sql/multilabel/reading.sql.
SEPARATOR = re.compile(r" ?[,;|] ?")


class Decided(NamedTuple):
    """One row's result. The lists are in the order of the classes."""

    prediction: Any
    probability: float
    probabilities: list[float]
    scores: list[float]


@dataclass(frozen=True)
class TargetKind:
    """A target with one class for each row. `Multilabel` replaces what differs."""

    #: What the user's text calls one of the model's classes.
    noun: ClassVar[str] = "class"
    #: The label under which all rows are counted, if they are.
    every_row: ClassVar[str | None] = None
    #: The aggregate that gives the count of all rows from the counts by label.
    overall: ClassVar[Sql] = Sql("SUM")
    #: Whether only the differences between a row's scores matter.
    relative: ClassVar[bool] = True
    #: The fields of a gaussian's constants, in the order in which `log_density` takes them.
    density: ClassVar[tuple[str, ...]] = ("evidence", "mean", "scale")

    def template(self, name: str) -> str:
        """The template that takes the place of this one in sql/."""
        return name

    def reading(self, label: Reading) -> Reading:
        """How the target's column is read, given how one label is."""
        return label

    def total(self, counts: Iterable[float]) -> float:
        """`overall` in Python."""
        return sum(counts)

    def problems(self, classes: Mapping[str, float], rows: float) -> list[list[float]]:
        """For each choice that the model makes for a row, the rows that were counted for each outcome."""
        return [list(classes.values())]

    def contrast(self, evidence: float, total: float, classes: int) -> float:
        """How much some evidence speaks for its class, given its `total` over all the classes."""
        return evidence - (total - evidence) / (classes - 1)

    def check_shares(self, priors: Mapping[str, float]) -> None:
        """Refuse given priors that mean nothing here."""

    def check_labels(self, labels: Iterable[str]) -> None:
        """Refuse those that a prediction could not hold."""

    def output(self, **fields: Any) -> Output:
        return Output(**fields)

    def decide(
        self,
        labels: Sequence[Any],
        sums: list[float],
        zeros: Sequence[float] | None,
        parts: Mapping[str, float],
    ) -> Decided:
        """What sql/score/decide.sql does with one row's sums. `parts` are those of the model's summary."""
        scores = competing = sums
        if zeros:
            fewest = min(zeros)
            competing = [score if n <= fewest else IMPOSSIBLE for score, n in zip(sums, zeros, strict=True)]
            scores = [IMPOSSIBLE if n > 0 else score for score, n in zip(sums, zeros, strict=True)]
        best, first = max(competing), _likeliest(competing)
        unnormalised = [math.exp(score - best) for score in competing]
        total = sum(unnormalised)
        probabilities = [x / total for x in unnormalised]
        return Decided(labels[first], probabilities[first], probabilities, scores)


@dataclass(frozen=True)
class Multilabel(TargetKind):
    noun = "label"
    every_row = EVERY_ROW
    overall = Sql("MAX")
    relative = False
    density = (*TargetKind.density, "shared")

    #: How the target writes a row's labels, and so how a prediction does: as a list, a JSON array, or plain text.
    form: Literal["list", "json", "text"]
    #: What stands between them in a JSON array or a text.
    separator: str = ", "
    #: The column's type, if it is a type for JSON.
    json_type: ColumnType | None = None
    #: A label is predicted from this probability up. Only --auto sets it.
    threshold: float = 0.5

    def __post_init__(self) -> None:
        separators = (",",) if self.form == "json" else (",", ";", "|")
        if self.form not in ("list", "json", "text") or self.separator.strip(" ") not in separators:
            raise ValueError("the labels are written in no known form")
        if not 0 <= self.threshold <= 1:
            raise ValueError("the threshold is no probability")

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Multilabel":
        typed = fields["json_type"]
        json_type = typed and ColumnType(Family.OTHER, typed["engine"], typed["native"])
        return cls(**{**fields, "json_type": json_type})

    def template(self, name: str) -> str:
        return f"multilabel/{name.rpartition('/')[2]}"

    def reading(self, label: Reading) -> Reading:
        return Reading.LABELS

    def total(self, counts: Iterable[float]) -> float:
        return max(counts, default=0)

    def problems(self, classes: Mapping[str, float], rows: float) -> list[list[float]]:
        return [[n, rows - n] for n in classes.values() if rows - n > 1e-11 * rows]

    def contrast(self, evidence: float, total: float, classes: int) -> float:
        return evidence

    def check_shares(self, priors: Mapping[str, float]) -> None:
        if max(priors.values(), default=0) > 1:
            raise SqlnbError(
                "With several labels a row, each prior is a probability of its own.",
                "Give every one of the labels a number from 0 to 1.",
            )

    def check_labels(self, labels: Iterable[str]) -> None:
        if self.form == "text" and (label := next(filter(SEPARATOR.search, labels), None)):
            raise SqlnbError(
                f"The label {label!r} holds a separator, so this model's predictions would show it as two.",
                "Rename the label, or train again on all the rows, which gives JSON arrays.",
            )

    def output(self, **fields: Any) -> Output:
        return MultilabelOutput(**fields)

    def least_score(self, threshold: float | None = None) -> float:
        """The log odds from which a label is predicted, less what rounding may take away."""
        p = self.threshold if threshold is None else threshold
        # No double lies between 1 and the sigmoid of 37.
        return (math.log(p / (1 - p)) if p < 1 else 37) - 1e-12 if p else 2 * IMPOSSIBLE

    def decide(
        self,
        labels: Sequence[Any],
        sums: list[float],
        zeros: Sequence[float] | None,
        parts: Mapping[str, float],
    ) -> Decided:
        scores = sums
        if zeros:
            scores = [
                IMPOSSIBLE if n > 0 else -IMPOSSIBLE if n else x for x, n in zip(sums, zeros, strict=True)
            ]
        least, probabilities = self.least_score(), list(map(_sigmoid, scores))
        chosen = [k for k, score in enumerate(scores) if score >= least]
        chosen.sort(key=lambda k: -_rounded(scores[k]))
        if not (chosen or parts.get("empty")):
            chosen = [_likeliest(scores)]
        probability = min((probabilities[k] for k in chosen), default=_sigmoid(-max(scores)))
        return Decided(self.written([labels[k] for k in chosen]), probability, probabilities, scores)

    def written(self, labels: list[Any]) -> Any:
        """Some labels in the target's own form."""
        if self.form == "json":
            return json.dumps(labels, ensure_ascii=False, separators=(self.separator, ":"))
        return labels if self.form == "list" else self.separator.join(map(str, labels))


def _likeliest(scores: Sequence[float]) -> int:
    """A tie, to within rounding, goes to the first."""
    best = max(scores)
    tied = best - 1e-14 * abs(best) - 1e-12
    return next(k for k, score in enumerate(scores) if score >= tied)


def _sigmoid(x: float) -> float:
    return math.exp(min(x, 0)) / (1 + math.exp(-abs(x)))


def _rounded(score: float) -> float:
    """As in sql/multilabel/labels.sql, so that labels that tie keep their own order."""
    return math.floor(score * 1e9 + 0.5) / 1e9 if abs(score) < 1e6 else score
