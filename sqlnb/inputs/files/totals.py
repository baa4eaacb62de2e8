"""Tells a last row of totals from a row of data."""

import re

from sqlnb.core.errors import warn
from sqlnb.inputs.files.file import Part
from sqlnb.inputs.files.scratch import Scratch, literal_path

_TOTAL = re.compile(
    r"(?i)(grand |sub-?)?"
    r"(totals?|sum|summe|gesamt(summe)?|totaal|totalt|totale|totaux|summa|suma|razem|итого|всего|合計|合计|总计|합계)"
    r"( général| general)? ?(\(.*\))?:?"
)
#: A letter before any digit, as in Total (40 rows) but not in 3.5 kg.
_WORD = re.compile(r"\W*[^\W\d]")


def ends_in_totals(scratch: Scratch, part: Part, last: int) -> bool:
    """Whether the last row, which has this index, holds totals. Total may as well be a merchant's name.

    So the word needs support: a number that is its column's sum, or else no other word in the row
    and a gap in a column that has none above.
    """
    source = {"path": literal_path(part.parquet), "row": last}
    [(cells,)] = scratch.run("row", **source, width=len(part.names))
    words = [cell for cell in cells if cell and _WORD.match(cell)]
    if not any(map(_TOTAL.fullmatch, words)):
        return False
    facts = scratch.run("sums", **source, columns=range(len(cells)))
    gap = any(filled and cells[index] is None for index, filled, _ in facts)
    where = f"{part.locate(last)} of {part.file.name}"
    if any(is_sum for *_, is_sum in facts) or (gap and len(words) == 1):
        warn(f"The row of totals on {where} is left out.")
        return True
    if len(words) == 1 and any(re.search(r"\d", cell or "") for cell in cells):
        warn(f"The row on {where} could hold totals, but they do not add up. It is read as data.")
    return False
