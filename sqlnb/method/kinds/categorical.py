"""A column with one of some values in each row."""

from array import array
from dataclasses import dataclass
from functools import cached_property

from sqlnb.core.types import Float32, Reading
from sqlnb.method.evidence import Entry, Evidence
from sqlnb.method.kinds.axis import Axis
from sqlnb.method.kinds.base import Values
from sqlnb.method.kinds.lookup import ColumnLookup


@dataclass(frozen=True)
class Categorical(ColumnLookup):
    kind = "categorical"

    column: str
    reading: Reading

    @cached_property
    def axis(self) -> Axis:
        return Axis(self.column, self.reading)

    def entries(self, number: int, row: Values, evidence: Evidence) -> list[tuple[Entry, float]]:
        found, value = super().entries(number, row, evidence), row.get(self.column)
        # DuckDB and pandas hand a 32-bit 0.1 over as the Python float 0.10000000149011612.
        if not found and type(value) is float and array("f", [value])[0] == value:
            return super().entries(number, {self.column: Float32(value)}, evidence)
        return found
