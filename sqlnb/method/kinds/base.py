"""What a kind of feature is: how it counts, how it smooths, and what it adds to a score."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.types import Reading
from sqlnb.method.columns import Column
from sqlnb.method.evidence import Entry, Evidence

#: One row's values by column, as `read_value` gives them. Missing ones are None or absent.
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Counting:
    """What a kind needs to write its GROUP BY."""

    dialect: Dialect
    columns: Mapping[str, Column]
    #: A SELECT of the rows to count: `label`, `w` (the row's weight) and the given expressions by name.
    rows: Callable[[Mapping[Sql, Sql]], Sql]
    weighted: bool
    classes: int
    #: For a column, about how many distinct values it has, and a typical number in it. Only hints.
    distinct: Mapping[str, int]
    centres: Mapping[str, Sql]
    #: If set, each scan of the rows is to count this many columns, because a scan costs more than its rows do.
    scan_width: int = 0
    #: The columns whose values are long. Only a hint.
    long: Collection[str] = ()
    #: Whether the statement is kept as a live model's view.
    in_view: bool = False
    #: For a multi-label target, `rows` has a row for each label. This has each row once, with a list as its `label`.
    listed_rows: Callable[[Mapping[Sql, Sql]], Sql] | None = None


class Amount(NamedTuple):
    """A number in each row that scales some evidence, which no value of the row picks."""

    name: Sql
    #: An expression over the input. NULL adds nothing.
    cell: Sql
    #: The known value whose evidence it multiplies. None means the term's constants.
    value: str | None = None
    #: Whether it is a point of the normal density that the constants describe, and not a multiplier.
    density: bool = False


@dataclass(frozen=True)
class Term(ABC):
    """One part of the sum of logs. Its fields are stored with the model, so they are plain data."""

    #: The name in stored models and in <model>_features.
    kind: ClassVar[str]
    #: The templates in sql/smooth/ that turn this kind's counts into evidence.
    methods: ClassVar[tuple[str, ...]]

    #: Multiplies the term's evidence. Only --auto sets it.
    weight: float = field(default=1.0, kw_only=True)
    #: The term's own smoothing, if not the model's.
    alpha: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        # Terms also come from imported files.
        if not all(math.isfinite(x) and x >= 0 for x in (self.weight, self.alpha or 0)):
            raise ValueError("a term's weight and alpha must be finite and not negative")

    @property
    @abstractmethod
    def feature(self) -> str:
        """The term's name in the views."""

    @property
    @abstractmethod
    def readings(self) -> Mapping[str, Reading]:
        """The columns that it reads, and how."""

    @property
    def features(self) -> Mapping[str, str]:
        """Its rows in <model>_features: feature and kind."""
        return {self.feature: self.kind}

    @property
    def method(self) -> str:
        return self.methods[0]

    @property
    def pruned(self) -> bool:
        """Whether its vocabulary may differ from the values that it counted."""
        return False

    def settings(self) -> Iterator[dict[str, Any]]:
        """Its rows in the model table, less `term`. The first is the term's own."""
        yield {"part": "term", "feature": self.feature, "kind": self.method, "weight": self.weight}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{key: _frozen(Reading(x) if key == "reading" else x) for key, x in fields.items()})

    @classmethod
    @abstractmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        """SELECTs of term, value, label, n, mean and m2 for all the model's terms of this kind."""

    @property
    def matched_features(self) -> Mapping[str, int]:
        """The features whose cells are matched to the strings that it has counted.

        Each has its position in the term's values, from 1, or 0 if it is the whole value.
        """
        return {}

    def categories(self, values: Collection[str]) -> Mapping[str, Collection[str]]:
        """For each feature that it takes as categories, those that some of its values hold."""
        return {}

    def amounts(self, number: int, columns: Mapping[str, Column]) -> list[Amount]:
        """What it adds to a score beside the evidence of a `Lookup`'s value or a `Text`'s tokens."""
        return []

    @abstractmethod
    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        """For one row in Python: the values whose evidence applies, and how many times each does."""

    def entries(self, number: int, row: Values, evidence: Evidence) -> list[tuple[Entry, float]]:
        """For one row in Python: the entries to add up, and how many times each."""
        return [
            (entry, amount) for value, amount in self.keys(row) if (entry := evidence.entry(number, value))
        ]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def cell_name(number: int, prefix: str = "x") -> Sql:
    return Sql(f"{prefix}{number}")


def cell_of(number: int, prefix: str = "x") -> Sql:
    """The cell named by `cell_name`, in the row `r`."""
    return Sql(f"r.{prefix}{number}")
