"""Which of a workbook's formulas may give another value once a column has changed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import range_boundaries

#: The number of a row in a reference, but not one in a sheet's name.
_ROW = re.compile(r"(?<=[A-Z$])\d+(?![\w' ]*!)")
_COLUMNS = 16_384


class Formulas(NamedTuple):
    """Those of one column that differ only in the rows that they read."""

    sheet: str
    column: int
    text: str

    @classmethod
    def like(cls, sheet: str, column: int, text: str) -> "Formulas":
        return cls(sheet.lower(), column, _ROW.sub("1", text))


def dependents(
    formulas: Iterable[Formulas], sheet: str, column: int, unclear: set[Formulas]
) -> set[Formulas]:
    """Those that read the column, directly or not. Any of `unclear` does if it reads by a name or the like."""
    waiting, found, changed = defaultdict(list), set[Formulas](), [(sheet.lower(), column)]
    for each in formulas:
        for title, columns in _ranges(each):
            if columns or each in unclear:
                waiting[title if columns else sheet.lower()].append((columns or [column], each))
    for title, number in changed:
        for read, each in waiting[title]:
            if number in read and each not in found:
                found.add(each)
                if (each.sheet, each.column) not in changed:
                    changed.append((each.sheet, each.column))
    return found


def _ranges(formulas: Formulas) -> Iterable[tuple[str, range | None]]:
    """The sheet and the columns of each reference, or None where its text does not tell them."""
    try:
        tokens = Tokenizer(f"={formulas.text}").items
    except TokenizerError:
        tokens = [Token("?", Token.OPERAND, Token.RANGE)]
    for token in tokens:
        if token.subtype == Token.RANGE or token.value.upper() in ("INDIRECT(", "OFFSET("):
            title, _, cells = token.value.rpartition("!")
            title = title.strip("'").replace("''", "'").lower() or formulas.sheet
            try:
                first, _, last, _ = range_boundaries(cells)
            except ValueError:
                yield title, None
            else:
                yield title, None if ":" in title else range(first or 1, (last or _COLUMNS) + 1)
