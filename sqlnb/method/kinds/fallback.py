"""One column's own evidence, which stands in for the combinations that a row lacks the cells for."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.axis import alias_of
from sqlnb.method.kinds.base import Values
from sqlnb.method.kinds.combination import Combination
from sqlnb.method.matching import Matched

#: A row is partial once the features that it lacks cost this much.
PARTIAL = 1_000


@dataclass(frozen=True)
class Fallback(Combination):
    """It counts every row, and adds to the score only of a partial row that has its column."""

    kind = "fallback"

    #: For each feature that other terms need: its name, what its lack costs, and whether a blank cell is a lack.
    #: Where blanks were common in training they are values, and only a feature that is not given is lacking.
    costs: tuple[tuple[str, int, bool], ...] = ()
    #: Whether a blank in its own column is a value.
    blank_tells: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.axes) != 1 or not all(type(cost) is int for _, cost, _ in self.costs):
            raise ValueError("a fallback needs one axis, and whole costs")

    def conditions(self, columns: Mapping[str, Column], given: Mapping[str, Sql]) -> dict[Sql, Sql]:
        blanks = [(_cell(columns[name]), cost) for name, cost, blank in self.costs if blank]
        absences = [(given[name], cost) for name, cost, blank in self.costs if name in given and not blank]
        own = self.axes[0].column
        partial = macros(columns[own].dialect, "match/codes").partial(blanks, absences, PARTIAL)
        filled = (
            {} if self.blank_tells else {alias_of(own, "filled"): Sql(f"({_cell(columns[own])} IS NOT NULL)")}
        )
        return {alias_of(self.costs): Sql(partial), **filled, **super().conditions(columns, given)}

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        lost = sum(
            cost for name, cost, blank in self.costs if (row.get(name) is None if blank else name not in row)
        )
        tells = self.blank_tells or row.get(self.axes[0].column) is not None
        return super().keys(row) if lost >= PARTIAL and tells else []


def _cell(column: Column) -> Sql:
    """The cheapest expression that is NULL where the column is missing."""
    column = column.exact if isinstance(column, Matched) else column
    if column.reading is Reading.LIST:
        return column.value
    return column.double if column.reading is Reading.NUMBER else column.text
