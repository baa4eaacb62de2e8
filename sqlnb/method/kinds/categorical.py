"""A column with one of some values in each row."""

from array import array
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlnb.core.types import Float32, Reading, number_text
from sqlnb.method.columns import Column
from sqlnb.method.evidence import Entry, Evidence
from sqlnb.method.kinds.base import Counting, Values, cell_name
from sqlnb.method.kinds.keys import MOST_JOINS, JoinKey, category_code
from sqlnb.method.kinds.lookup import ColumnLookup


@dataclass(frozen=True)
class Categorical(ColumnLookup):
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

    @property
    def matched_features(self) -> Mapping[str, int]:
        return {self.column: 0} if self.reading is Reading.TEXT else {}

    def categories(self, values: Collection[str]) -> Mapping[str, Collection[str]]:
        return {self.column: values}

    def code(
        self, number: int, columns: Mapping[str, Column], known: Mapping[str, Collection[str]]
    ) -> JoinKey | None:
        brief = len(columns) > MOST_JOINS
        return category_code(
            columns[self.column], known.get(self.column, ()), cell_name(number, "code"), brief=brief
        )

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        value = row.get(self.column)
        return [] if value is None else [(value if isinstance(value, str) else number_text(value), 1)]

    def entries(self, number: int, row: Values, evidence: Evidence) -> list[tuple[Entry, float]]:
        found, value = super().entries(number, row, evidence), row.get(self.column)
        # DuckDB and pandas hand a 32-bit 0.1 over as the Python float 0.10000000149011612.
        if not found and type(value) is float and array("f", [value])[0] == value:
            return super().entries(number, {self.column: Float32(value)}, evidence)
        return found
