"""Numbers as a model's training file wrote them, such as ($1,200.00) or 3,5 kg.

A table that is loaded from that file holds them as strings, and a user may type them that way too.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from sqlnb.core.chunks import chunked_items
from sqlnb.core.render import expand, macros
from sqlnb.method.columns import Column
from sqlnb.method.numbers import or_strings
from sqlnb.method.python_values import parse_number

_SIGNS = {"(": "-", "−": "-", ")": ""}
#: What may stand between thousands, or beside a unit.
_GAPS = " \xa0\u2009\u202f'’"
_DIGIT = "[0-9]"
#: How many replacements one step of SQL makes.
_NESTED = 4


@dataclass(frozen=True)
class Notation:
    unit: str = ""
    #: None if only the unit is known, as when it came with later rows. Such a notation reads no string.
    decimal_comma: bool | None = False

    @cached_property
    def _pairs(self) -> dict[str, str]:
        """What to replace, in turn. `5 mm` is not in the unit `m`."""
        unit = {2 * self.unit: "?", self.unit: ""} if self.unit else {}
        return unit | dict.fromkeys(_GAPS, "") | _SIGNS

    @cached_property
    def _thousands(self) -> dict[str, list[str]]:
        """For each mark in turn, the patterns that show it to be between thousands.

        The decimal mark is so only in a number that can be read no other way. The other mark is wherever it can be.
        """
        other, decimal = ".," if self.decimal_comma else ",."
        leading = [f"[^0-9][1-9]{_DIGIT * n}" for n in range(3)]
        return {
            decimal: [f"[{decimal}]{_DIGIT * 3}[.,]{_DIGIT}"],
            other: [
                f"{start}[{other}]{_DIGIT * 3}[^0-9eE]" for start in (*leading, f"[{other}]{_DIGIT * 2}")
            ],
        }

    def conflicts_with(self, other: "Notation") -> bool:
        """Whether the two are in different units. Numbers without one may be in any."""
        return bool(self.unit and other.unit) and self.unit.lower() != other.unit.lower()

    def sql(self, column: Column) -> Column:
        """The column, with its strings read in this notation. A cell that is a number stays as it is."""
        if column.is_string is False:
            return column
        dialect = column.dialect
        pairs = {old: new for old, new in self._pairs.items() if dialect.holds(old)}
        cleaning = (
            *(partial(expand, dialect, "replace_all", pairs=some) for some in chunked_items(pairs, _NESTED)),
            partial(macros(dialect, "inputs/notation").plain, thousands=self._thousands),
        )
        return replace(or_strings(column), cleaning=cleaning)

    def value(self, cell: Any) -> Any:
        """The number that a string stands for. Anything else is returned as it is."""
        if not isinstance(cell, str):
            return cell
        bare = cell
        for old, new in self._pairs.items():
            bare = bare.replace(old, new)
        marks = (
            mark for mark, patterns in self._thousands.items() if re.search("|".join(patterns), f" {bare} ")
        )
        digits = bare.replace(next(marks, " "), "").replace(",", ".")
        with suppress(ValueError):
            if (number := parse_number("-" * bare.endswith("-") + digits.rstrip("-"))) is not None:
                return number
        return cell
