"""The bins that some cuts part numbers into: their names, and the SQL that finds a cell's."""

import math
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import Float32, as_printed, number_text
from sqlnb.method.columns import Column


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
