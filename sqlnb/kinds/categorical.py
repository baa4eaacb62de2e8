"""A column with one of some values in each row."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlnb.columns import Column
from sqlnb.kinds.base import Counting, Values
from sqlnb.kinds.lookup import Lookup
from sqlnb.types import Reading, number_text


@dataclass(frozen=True)
class Categorical(Lookup):
    kind = "categorical"
    methods = ("frequency",)

    column: str
    reading: Reading

    @property
    def feature(self) -> str:
        return self.column

    @property
    def readings(self) -> Mapping[str, Reading]:
        return {self.column: self.reading}

    def cell(self, columns: Mapping[str, Column]) -> Column:
        return columns[self.column]

    def size(self, counting: Counting) -> int:
        return counting.distinct(self.column)

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        value = row.get(self.column)
        return [] if value is None else [(value if isinstance(value, str) else number_text(value), 1)]
