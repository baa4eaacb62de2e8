"""A column of numbers, cut into bins that are then counted like categories."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family, Float32, Reading, as_printed, number_text
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Values, cell_name
from sqlnb.method.kinds.keys import JoinKey, listed_code
from sqlnb.method.kinds.lookup import ColumnLookup


def check_cuts(cuts: Sequence[float]) -> None:
    if not all(low < high for low, high in pairwise([-math.inf, *cuts, math.inf])):
        raise ValueError("cuts must be finite and rising")


@lru_cache(maxsize=512)
def bin_names(cuts: tuple[float, ...]) -> list[str]:
    """Such as '<30', '[30, 45)' and '>=45'."""
    ends = [number_text(cut) for cut in cuts]
    if not ends:
        return ["any"]
    return [f"<{ends[0]}", *(f"[{low}, {high})" for low, high in pairwise(ends)), f">={ends[-1]}"]


@lru_cache(maxsize=512)
def bin_of(column: Column, cuts: tuple[float, ...], results: Sequence[object], missing: object) -> Sql:
    """An expression that gives each row the result for its bin."""
    return column.either(lambda typed: _bin_of(typed, cuts, results, missing))


def _bin_of(column: Column, cuts: tuple[float, ...], results: Sequence[object], missing: object) -> Sql:
    if column.type.single:
        cuts = tuple(map(_for_singles, cuts))
    if column.derived and cuts:
        return Sql(macros(column.dialect, "match/codes").bin_once(column.unbounded, cuts, results, missing))
    return Sql(
        macros(column.dialect, "match/codes").bin(column.double, column.unbounded, cuts, results, missing)
    )


def _for_singles(cut: float) -> float:
    """The cut that parts 32-bit floats as they print: 0.7 is not below 0.7, though its float is."""
    nearest = array("f", [cut])[0]
    if not math.isfinite(nearest):
        return cut
    return nearest if as_printed(Float32(nearest)) >= cut else math.nextafter(nearest, math.inf)


@dataclass(frozen=True)
class Binned(ColumnLookup):
    kind = "binned"
    methods = ("frequency",)

    column: str
    #: In rising order. A value equal to a cut belongs to the bin above it.
    cuts: tuple[float, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_cuts(self.cuts)

    @property
    def feature(self) -> str:
        return self.column

    @property
    def readings(self) -> Mapping[str, Reading]:
        return {self.column: Reading.NUMBER}

    def cell(self, columns: Mapping[str, Column]) -> Column:
        column = columns[self.column]
        names = tuple(map(column.dialect.text, bin_names(self.cuts)))
        name = bin_of(column, self.cuts, names, Sql("NULL"))
        return Column(column.dialect, self.column, ColumnType(Family.TEXT), name)

    def size(self, counting: Counting) -> int:
        return len(self.cuts) + 1

    def code(
        self, number: int, columns: Mapping[str, Column], known: Mapping[str, Collection[str]]
    ) -> JoinKey | None:
        names = bin_names(self.cuts)
        position = bin_of(columns[self.column], self.cuts, range(len(names)), len(names))
        return listed_code(cell_name(number, "code"), position, names, len(names) + 1)

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        value = row.get(self.column)
        return (
            [] if value is None else [(bin_names(self.cuts)[bisect_right(self.cuts, as_printed(value))], 1)]
        )
