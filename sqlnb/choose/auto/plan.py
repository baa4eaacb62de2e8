"""The sample that the search reads and the plan that it makes. Columns go by their position."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]
Cuts = tuple[float, ...]


@dataclass(frozen=True)
class Categories:
    """Codes from 0 up. A missing value has a code like any other."""

    codes: Array


@dataclass(frozen=True)
class Numbers:
    """Floats, with NaN for a missing value."""

    values: Array


@dataclass(frozen=True)
class Documents:
    """Each row's tokens. Runs of tokens mean something only if they are `ordered`."""

    tokens: Sequence[Sequence[str]]
    ordered: bool = True


@dataclass(frozen=True)
class Sample:
    """Rows in random order. Each class may have been sampled at a rate of its own."""

    columns: Sequence[Categories | Numbers | Documents]
    labels: Array  # codes from 0 up, each in use
    weights: Array  # positive
    class_totals: Array  # each class's weight in the whole table
    table_rows: int


class Axis(NamedTuple):
    """A column's categories, or its bins if there are `cuts`."""

    column: int
    cuts: Cuts | None = None


class Combination(NamedTuple):
    """The evidence of one to four axes together, beyond what the first `given` of them tell."""

    axes: tuple[Axis, ...]
    given: int
    smoothing: float


class Gaussian(NamedTuple):
    column: int


class Reading(NamedTuple):
    """How a text column is counted."""

    column: int
    ngrams: int
    once: bool
    length_power: float


class TokenFormula(NamedTuple):
    """One way to turn counts into evidence, for runs of `run` tokens. `unit` is a typical count of one."""

    reading: Reading
    unit: float
    formula: str
    run: int


Term = Combination | Gaussian | TokenFormula


@dataclass(frozen=True)
class Plan:
    """A class's score is its log prior, its offset, and the weighted sum of the terms' evidence."""

    weights: dict[Term, float]
    offsets: Array
