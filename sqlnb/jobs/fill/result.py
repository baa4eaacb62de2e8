"""What `fill` gives back."""

from sqlnb.core.errors import counted
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.evaluate.sentences import percent
from sqlnb.jobs.predict.result import Result


class Filled(Result):
    """All the rows, with their labels filled in."""

    def __init__(
        self,
        rows: Result,
        target: str,
        blank: int,
        filled: int,
        least: float | None,
        found: Evaluation | None,
    ) -> None:
        super().__init__(rows._runner, rows._rows, rows._builder)
        self._target, self._least = target, least or 0
        #: How many rows got a label, and how many were left blank since they were below `min_probability`.
        self.filled, self.left_blank = filled, blank - filled
        #: The share of the filled rows that are expected to be right. None if no labelled row can tell.
        self.accuracy: float | None = None
        self._tested, self._found = 0.0, found
        if found and (as_sure := [point for point in found._levels if point.threshold >= self._least]):
            self.accuracy, self._tested = as_sure[-1].precision, as_sure[-1].flagged * found.rows

    @property
    def summary(self) -> list[str]:
        """The same in plain sentences."""
        lines = [f"Filled {self._target!r} in {counted(self.filled, 'row')}."]
        if self.left_blank:
            lines[0] += f" Left {self.left_blank:,} blank, where the probability was below {self._least}."
        return [*lines, self._expected()] if self.filled else lines

    def _expected(self) -> str:
        if self._found is None or self.accuracy is None:
            return "The labelled rows are too few, or too alike, to tell how often the new labels are right."
        share = percent(self.accuracy) if self.accuracy > 0.985 else f"{self.accuracy:.0%}"
        weight, sure = self._found.weight, " that reach that probability" * bool(self._least)
        rows = "the labelled rows" if weight else counted(round(self._tested), "labelled row")
        how = (
            "each predicted from the others"
            if self._found.folds
            else "unless the model has learned from them"
        )
        return (
            f"Expect about {share} to be right{f', counting each by its {weight!r}' if weight else ''}. "
            f"That is its accuracy on {rows}{sure}, {how}."
        )

    def __repr__(self) -> str:
        return f"<sqlnb.Filled: {' '.join(self.summary)}>"
