"""The sample that the search reads and the candidates for terms that it chooses among. Columns go by their position."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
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
    """The distinct documents, and which one each row has. Runs of tokens mean something only if they are `ordered`."""

    #: Lists of tokens, or strings of `characters`.
    documents: Sequence[Sequence[str]]
    codes: Array
    ordered: bool = True
    characters: bool = False

    @cached_property
    def lengths(self) -> Array:
        return np.array(list(map(len, self.documents)), int)[self.codes]


Form = Categories | Numbers | Documents


@dataclass(frozen=True)
class RowLabels:
    """The labels that each row has, as pairs of a row and a label's number, in the order of the rows."""

    rows: Array
    labels: Array
    size: int

    def first(self, rows: int) -> "RowLabels":
        end = np.searchsorted(self.rows, rows)
        return RowLabels(self.rows[:end], self.labels[:end], self.size)


@dataclass(frozen=True)
class Sample:
    """Rows in random order. Each class may have been sampled at a rate of its own."""

    columns: Sequence[Form]
    labels: Array  # codes from 0 up, each in use
    sample_weight: Array  # positive
    class_totals: Array  # each class's weight in the whole table
    table_rows: int
    #: The feature that each column is a form of, and those features that are parts of a time.
    features: Sequence[str] = ()
    calendar: Collection[str] = ()
    #: With several labels a row, a code in `labels` stands for a set of them, and the classes are the labels.
    row_labels: RowLabels | None = None


class Partition(NamedTuple):
    """A column's categories, or its bins if there are `cuts`."""

    column: int
    cuts: Cuts | None = None


class CombinationCandidate(NamedTuple):
    """The evidence of one to four partitions together, beyond what the first `given` of them tell."""

    partitions: tuple[Partition, ...]
    given: int
    smoothing: float


class GaussianCandidate(NamedTuple):
    column: int


class TextSettings(NamedTuple):
    """How a text column is counted."""

    column: int
    ngrams: int
    once: bool
    length_power: float


class TokenFormula(NamedTuple):
    """One way to turn counts into evidence, for runs of `run` tokens. `unit` is a typical count of one."""

    settings: TextSettings
    unit: float
    formula: str
    run: int
    #: The one label whose score it adds to, if not every label's.
    label: int | None = None


@dataclass(frozen=True)
class Blend:
    """All of one text's formulas, in the proportions that they were fitted to have."""

    column: int


Candidate = CombinationCandidate | GaussianCandidate | TokenFormula | Blend


@dataclass(frozen=True)
class Solution:
    """A class's score is its log prior, its offset, and the weighted sum of the terms' evidence."""

    weights: dict[Candidate, float]
    offsets: Array
    #: The terms that stand in for a row that lacks cells, and what the lack of each feature costs.
    fallback: dict[CombinationCandidate, float]
    costs: dict[str, float]
    #: With several labels a row, the probability from which one is predicted.
    threshold: float = 0.5
