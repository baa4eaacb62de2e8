"""What a kind of feature is: how it counts, how it smooths, and what it adds to a score."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.types import Reading
from sqlnb.method.columns import Column
from sqlnb.method.weights import Entry, PerClass, TermWeights, Weights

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
    centres: Mapping[str, float]


@dataclass(frozen=True)
class Scoring:
    """What a kind needs to write its part of a score."""

    dialect: Dialect
    columns: Mapping[str, Column]
    weights: Weights
    #: Whether the statement becomes a view, which a reader may filter.
    in_view: bool
    #: Whether there may be so many rows that their speed matters more than the planner's.
    bulk: bool
    #: Whether the input keeps its strings in dictionaries.
    encoded: bool


@dataclass(frozen=True)
class Piece:
    """One addend of every class's score."""

    #: Expressions over the input, by name. The rest of the piece reads them from `r`.
    cells: Mapping[Sql, Sql]
    #: The JOIN clause that brings in the weights, and the name it gives them, if that is a small relation.
    join: Sql | None
    #: What to add to each class's 'weight' and 'zeros'. NULL adds nothing.
    adds: PerClass
    alias: Sql | None = None
    #: Whether `join` reads all the rows again, as sqlnb_rows, and needs them to be the same.
    rereads: bool = False
    #: Whether `adds` are never NULL.
    certain: bool = False


@dataclass(frozen=True)
class Explaining:
    """What a kind needs to list its evidence: the rows are in `relation`, and `carry` goes with each."""

    dialect: Dialect
    columns: Mapping[str, Column]
    relation: Sql
    carry: Sequence[Sql]


@dataclass(frozen=True)
class Evidence:
    """Some terms' evidence in each row."""

    #: Expressions over the input, by name, which `select` reads from the relation.
    cells: Mapping[Sql, Sql]
    #: A SELECT of the carried columns, term, value (the text to show) and amount.
    select: Sql
    #: Whether `value` picks the weight. If not, the term's constants apply.
    keyed: bool = True
    #: The contribution, from that SELECT's row `c` and the weight's row `w`.
    contribution: Sql = field(default=Sql("c.amount * w.weight"))


@dataclass(frozen=True)
class Term(ABC):
    """One addend of the score. Its fields are stored with the model, so they are plain data."""

    #: The name in stored models and in <model>_features.
    kind: ClassVar[str]
    #: The templates in sql/methods/ that turn this kind's counts into weights.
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
        """Its rows in the store, less `term`. The first is the term's own."""
        yield {"part": "term", "feature": self.feature, "kind": self.method, "weight": self.weight}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{key: _frozen(Reading(x) if key == "reading" else x) for key, x in fields.items()})

    @classmethod
    @abstractmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        """SELECTs of term, value, label, n, mean and m2 for all the model's terms of this kind."""

    @abstractmethod
    def pieces(self, number: int, scoring: Scoring) -> list[Piece]: ...

    @classmethod
    @abstractmethod
    def explain(cls, terms: Mapping[int, Self], explaining: Explaining) -> list[Evidence]: ...

    @abstractmethod
    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        """For one row in Python: the values whose weights apply, and how many times each does."""

    def evidence(self, row: Values, weights: TermWeights) -> list[tuple[Entry, float]]:
        """For one row in Python: the entries to add up, and how many times each."""
        return [(weights[value], amount) for value, amount in self.keys(row) if value in weights]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def cell_name(number: int, prefix: str = "x") -> Sql:
    return Sql(f"{prefix}{number}")


def cell_of(number: int, prefix: str = "x") -> Sql:
    """The cell named by `cell_name`, in the row `r`."""
    return Sql(f"r.{prefix}{number}")
