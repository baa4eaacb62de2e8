"""What a prediction returns, and what its columns are called."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlnb.core.dialect import Dialect
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.limits import MAX_REASONS


@dataclass(frozen=True)
class Output:
    proba: bool = False
    scores: bool = False
    prefix: str = ""
    top: int = 1
    min_probability: float | None = None
    #: By actual label, then predicted. A right answer costs 0 and a wrong one 1 unless it is listed.
    costs: Mapping[tuple[str, str], float] | None = None
    #: A stored label. With a `threshold`, it is predicted from that probability up, and never below it.
    positive: str | None = None
    threshold: float | None = None
    #: How many reasons each row gets, and whether they are for the positive class, whatever is predicted.
    reasons: int = 0
    for_positive: bool = False

    def __post_init__(self) -> None:
        if type(self.top) is not int or self.top < 1:
            raise SqlnbError(f"--top cannot be {self.top!r}.", "Use a whole number of 1 or more.")
        if type(self.reasons) is not int or not 0 <= self.reasons <= MAX_REASONS:
            raise SqlnbError(
                f"--reasons cannot be {self.reasons!r}.",
                f"Use a whole number up to {MAX_REASONS}. `sqlnb explain` lists all that adds to a score.",
            )
        if not 0 <= (self.min_probability or 0) <= 1:
            raise SqlnbError(
                f"--min-probability cannot be {self.min_probability}.", "Use a number from 0 to 1."
            )
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise SqlnbError(f"--threshold cannot be {self.threshold}.", "Use a number from 0 to 1.")
        if self.threshold is not None and self.costs is not None:
            raise SqlnbError("--threshold and --costs would each choose the class.", "Give one of them.")

    @property
    def extra_costs(self) -> dict[str, dict[str, float]]:
        """By predicted label and then actual one, what the cost adds to the usual 0 or 1."""
        extra: dict[str, dict[str, float]] = {}
        for (actual, predicted), cost in (self.costs or {}).items():
            extra.setdefault(predicted, {})[actual] = cost - (actual != predicted)
        return extra

    def names(self, dialect: Dialect, labels: Sequence[str]) -> "OutputNames":
        ranks = ["", *(f"_{rank}" for rank in self._numbered_ranks(min(self.top, len(labels))))]
        return OutputNames(
            [f"{self.prefix}prediction{rank}" for rank in ranks],
            [f"{self.prefix}probability{rank}" for rank in ranks],
            _per_label(dialect, f"{self.prefix}p_", labels) if self.proba else [],
            _per_label(dialect, f"{self.prefix}score_", labels) if self.scores else [],
            [f"{self.prefix}reason_{place}" for place in range(1, self.reasons + 1)],
        )

    def _numbered_ranks(self, last: int) -> range:
        return range(2, last + 1)


class MultilabelOutput(Output):
    """The `threshold` is for every label. The prediction is all that reach it, so the first rank has columns too."""

    def __post_init__(self) -> None:
        if self.costs is not None:
            raise SqlnbError(
                "--costs are those of taking one class for another, and this model gives several labels a row.",
                "To trade missed labels for wrong ones, use --threshold.",
            )
        if self.positive is not None and not self.reasons:
            raise SqlnbError(
                "With several labels a row, --threshold is for all of them, and --positive only for --reasons.",
                "Leave out --positive. For one label's own threshold, compare its column of --proba.",
            )
        super().__post_init__()

    def _numbered_ranks(self, last: int) -> range:
        return range(1, last + 1 if self.top > 1 else 0)


@dataclass(frozen=True)
class OutputNames:
    predictions: list[str]
    probabilities: list[str]
    proba: list[str]
    scores: list[str]
    reasons: list[str]

    @property
    def all(self) -> list[str]:
        ranks = [name for pair in zip(self.predictions, self.probabilities, strict=True) for name in pair]
        return [*ranks, *self.proba, *self.scores, *self.reasons]


def _per_label(dialect: Dialect, prefix: str, labels: Sequence[str]) -> list[str]:
    """A name that would be cut short, or confused with another, ends in a hash of its label."""
    alike = Counter(label.lower() for label in labels)
    names = []
    for label in labels:
        name = prefix + label
        if alike[label.lower()] > 1 or not dialect.fits(name):
            start, suffix = label[: dialect.max_name_bytes], "_" + fingerprint(label)[:8]
            while start and not dialect.fits(prefix + start + suffix):
                start = start[:-1]
            name = prefix + start + suffix
        names.append(name)
    return names


def check_names(dialect: Dialect, kept: Iterable[str], added: Sequence[str]) -> None:
    taken = {name.lower() for name in added}
    if clashes := [name for name in kept if name.lower() in taken]:
        raise SqlnbError(
            f"The input already has {listing(clashes)}, which the result would add.",
            "Set the new columns apart with --prefix, or choose the input's with --keep.",
        )
    if not all(map(dialect.fits, added)):
        raise SqlnbError(
            f"With that prefix the column names are too long for {dialect.engine}.", "Shorten --prefix."
        )
