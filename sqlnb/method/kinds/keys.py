"""What a row's value is joined by. A small number, its code, joins several times faster than its text."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family, number_text


class Codes(NamedTuple):
    """A small number for each of a feature's categories. The one number up to their count that is left is for any other."""

    numbers: Mapping[str, int]
    #: Expressions over the input: the cell, which is NULL if it is missing, and its number, which is never NULL.
    cell: Sql
    sql: Sql


#: Gives the codes of a feature's categories, by its name, unless they are too many.
Numbering = Callable[[str], Codes | None]


class JoinKey(NamedTuple):
    """A row's value for a term, as a join compares it."""

    #: Expressions over the input, by name, which `sql` reads from the row `r`.
    cells: Mapping[Sql, Sql]
    sql: Sql
    family: Family
    #: A code runs from 0 to below its size, and is never NULL.
    size: int = 0
    #: What each part of a value adds to its code. Only a combination's values have several.
    digits: Sequence[Mapping[str, int]] = ()

    @property
    def is_code(self) -> bool:
        return self.size > 0

    def of(self, value: str) -> str | float | None:
        """The key of the rows that have this known value, if any can."""
        if self.is_code:
            parts = zip(self.digits, parts_of(value) if len(self.digits) > 1 else [value], strict=True)
            found = [digit[part] for digit, part in parts if part in digit]
            return sum(found) if len(found) == len(self.digits) else None
        if self.family is Family.TEXT:
            return value
        if self.family is Family.FLOAT:
            return float(value) if number_text(float(value)) == value else None
        return int(value) if value.lstrip("-").isdigit() and -(2**63) <= int(value) < 2**63 else None

    def when(self, conditions: Mapping[Sql, Sql]) -> "JoinKey":
        """It matches no value unless some conditions on the input hold, which are given by name."""
        if not conditions:
            return self
        all_hold = " AND ".join(f"r.{name}" for name in conditions)
        sql = Sql(f"CASE WHEN {all_hold} THEN {self.sql} ELSE {self.size or 'NULL'} END")
        return self._replace(cells={**self.cells, **conditions}, sql=sql, size=self.size and self.size + 1)


def parts_of(value: str) -> list[str]:
    """A combination's value for each of its axes."""
    return value.replace(" | ", " & ").split(" & ")


def combined(codes: Sequence[JoinKey]) -> tuple[JoinKey, list[int]]:
    """Several codes as one, and what each is multiplied by."""
    *strides, size = accumulate((code.size for code in codes), mul, initial=1)
    sql = " + ".join(
        f"{code.sql} * {x}" if x > 1 else code.sql for code, x in zip(codes, strides, strict=True)
    )
    cells = {name: cell for code in codes for name, cell in code.cells.items()}
    return JoinKey(cells, Sql(f"({sql})"), Family.INTEGER, size), strides


def cell_code(name: Sql, cell: Sql, numbers: Mapping[str, int], size: int) -> JoinKey:
    """A cell that gives each value its number."""
    return JoinKey({name: cell}, Sql(f"r.{name}"), Family.INTEGER, size, [numbers])
