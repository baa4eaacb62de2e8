"""A column of numbers, cut into bins that are then counted like categories."""

from dataclasses import dataclass
from functools import cached_property

from sqlnb.core.types import Reading
from sqlnb.method.kinds.axis import Axis
from sqlnb.method.kinds.bins import check_cuts
from sqlnb.method.kinds.lookup import ColumnLookup


@dataclass(frozen=True)
class Binned(ColumnLookup):
    kind = "binned"

    column: str
    #: In rising order. A value equal to a cut belongs to the bin above it.
    cuts: tuple[float, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_cuts(self.cuts)

    @cached_property
    def axis(self) -> Axis:
        return Axis(self.column, Reading.NUMBER, self.cuts)
