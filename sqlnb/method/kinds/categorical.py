"""A column with one of some values in each row."""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass

from sqlnb.core.types import Float32, Reading, number_text
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Values
from sqlnb.method.kinds.lookup import Lookup
from sqlnb.method.weights import Entry, TermWeights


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
        return counting.distinct[self.column]

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        value = row.get(self.column)
        return [] if value is None else [(value if isinstance(value, str) else number_text(value), 1)]

    def evidence(self, row: Values, weights: TermWeights) -> list[tuple[Entry, float]]:
        found, value = super().evidence(row, weights), row.get(self.column)
        # DuckDB and pandas hand a 32-bit 0.1 over as the Python float 0.10000000149011612.
        if not found and type(value) is float and array("f", [value])[0] == value:
            return super().evidence({self.column: Float32(value)}, weights)
        return found
