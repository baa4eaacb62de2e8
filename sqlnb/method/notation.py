"""Numbers as a model's training file wrote them, such as ($1,200.00) or 3,5 kg.

A table that is loaded from that file holds them as strings, and a user may type them that way too.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlnb.core.render import expand, render
from sqlnb.core.types import ColumnType, Family
from sqlnb.method.columns import Column

_SIGNS = (("(", "-"), ("−", "-"), (")", ""))
#: What may stand between thousands, or beside a unit.
_GAPS = " \xa0\u202f'"


@dataclass(frozen=True)
class Notation:
    unit: str = ""
    decimal_comma: bool = False

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        """What to replace, in turn."""
        return [*((text, "") for text in (self.unit, *_GAPS) if text), *_SIGNS]

    @property
    def _marks(self) -> tuple[str, str]:
        """The one between thousands, and the one before the decimals."""
        return (".", ",") if self.decimal_comma else (",", ".")

    def sql(self, column: Column) -> Column:
        """The column as numbers. A plain number is read as ever."""
        if column.type.family not in (Family.TEXT, Family.ANY):
            return column
        (group, decimal), text = self._marks, expand(column.dialect, "as_text", column.value)
        context = {"pairs": self._pairs, "group": group, "decimal": decimal}
        value = render(column.dialect, "inputs/notation", text=text, plain=column.unbounded, **context)
        return replace(column, type=ColumnType(Family.FLOAT), value=value)

    def value(self, cell: Any) -> Any:
        """The number that a string stands for. Anything else is returned as it is."""
        if not isinstance(cell, str):
            return cell
        with suppress(ValueError):
            float(cell)
            return cell
        (group, decimal), text = self._marks, cell
        for old, new in self._pairs:
            text = text.replace(old, new)
        text = text.rstrip("-")
        if any(after[3:4] == decimal for after in (text + decimal).split(group)[1:]):
            text = text.replace(group, "")
        with suppress(ValueError):
            return float(text.replace(",", ".")) * (-1 if cell.endswith("-") else 1)
        return cell
