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
        self._tested, self._held_out = 0.0, bool(found and found.folds)
        if found and (as_sure := [point for point in found._levels if point.threshold >= self._least]):
            self.accuracy, self._tested = as_sure[-1].precision, as_sure[-1].flagged * found.rows

    @property
    def summary(self) -> list[str]:
        """The same in plain sentences."""
        lines = [f"Filled {self._target!r} in {counted(self.filled, 'row')}."]
        if self.left_blank:
            lines[0] += f" Left {self.left_blank:,} blank, where no label had a probability of {self._least}."
        if self.filled and self.accuracy is None:
            lines.append("Too few rows have a label to tell how often the new ones are right.")
        elif self.filled and self.accuracy is not None:
            rows = counted(round(self._tested), "labelled row")
            rows += " of which it is as sure" * bool(self._least)
            how = (
                "each predicted from the others"
                if self._held_out
                else "unless the model has learned from them"
            )
            lines.append(
                f"Expect about {percent(self.accuracy)} to be right. That is its accuracy on {rows}, {how}."
            )
        return lines

    def __repr__(self) -> str:
        return f"<sqlnb.Filled: {' '.join(self.summary)}>"
