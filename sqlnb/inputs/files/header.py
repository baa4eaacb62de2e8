"""Finds the header among the first rows of a text file or a sheet."""

import re
import statistics
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from sqlnb.core.dialect import SPACES
from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.inputs.files.merges import Merge

#: How many rows are looked at, and how many of them may be above the header.
HEAD_ROWS = 200
_MOST_TITLE_ROWS = 50
#: A cell that is merged over more rows is a note beside the data, and does not make them part of the header.
_MOST_HEADER_ROWS = 4
#: Fewer rows of a very wide file are looked at.
_HEAD_CELLS = 100_000

_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")


class Record(NamedTuple):
    #: The line of the file on which the row starts, from 1.
    line: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    #: Its last, if merged cells give it several. 0 if the file has no header.
    line: int


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(SPACES).replace("\xa0", " "))


def filled_rows(rows: Iterable[Record]) -> Iterator[Record]:
    return (row for row in rows if "".join(row.cells).strip(SPACES))


def head_of(rows: Iterable[Record]) -> list[Record]:
    head, size = list[Record](), 0
    for line, cells in islice(filled_rows(rows), HEAD_ROWS):
        head.append(Record(line, [*map(clean, cells)]))
        size += len(cells)
        if size > _HEAD_CELLS:
            break
    return head


def known_names(cells: Iterable[str], expected: Collection[str]) -> set[str]:
    return {cell.lower() for cell in cells} & {name.lower() for name in expected}


def find_header(
    name: str, head: list[Record], expected: Collection[str], no_header: bool, merges: Collection[Merge] = ()
) -> Header:
    """The first row that is as full as the data, unless another holds more of the expected names."""
    if no_header:
        return Header([""] * max(len(row.cells) for row in head), 0)
    texts = {(row.line, column) for row in head if merges for column, cell in enumerate(row.cells) if cell}
    merges = [each for each in merges if (each.top, each.column) in texts]
    fullness = [_fullness(row, merges) for row in head]
    usual = statistics.median_high(fullness)
    index = next(index for index, filled in enumerate(fullness) if 2 * filled > usual)
    known = known_names(head[index].cells, expected)
    for other, row in enumerate(head[:_MOST_TITLE_ROWS]):
        names = known_names(row.cells, expected)
        # A title may be the very word that is expected, so a lone cell only heads a narrow table.
        wide_enough = fullness[other] > 1 or usual <= 2
        if len(names) > len(known) and wide_enough and not _looks_like_data(row, head):
            index, known = other, names
    header = head[index]
    if not known and _looks_like_data(header, head):
        raise SqlnbError(
            f"Line {header.line} of {name} looks like data, not column names: {listing(header.cells, 6)}.",
            "Pass --no-header, and the columns are column1, column2 and so on. If these are the names, "
            + (f"none of them is among those looked for: {listing(expected, 6)}." if expected else "")
            + ("" if expected else "give one of them as --target."),
        )
    rows = _header_rows(header, head, merges)
    if rows[0] is not head[0]:
        title = next(filter(None, head[0].cells))
        warn(
            f"The header of {name} is on line {header.line}. "
            f"The text above it, from {title[:40]!r} on, is not read as data."
        )
    return Header(_names(header, rows, merges), rows[-1].line)


def _fullness(row: Record, merges: Iterable[Merge]) -> int:
    from_above = {each.column for each in merges if each.top < row.line <= each.bottom}
    return len(from_above.union(column for column, cell in enumerate(row.cells) if cell))


def _header_rows(header: Record, head: list[Record], merges: Iterable[Merge]) -> list[Record]:
    """The header's row, and those that share a merged cell with it."""
    spans = [range(x.top, x.bottom + 1) for x in merges if x.bottom - x.top < _MOST_HEADER_ROWS]
    lines = {header.line}.union(*(span for span in spans if header.line in span))
    return [row for row in head if row.line in lines]


def _names(header: Record, rows: list[Record], merges: Iterable[Merge]) -> list[str]:
    """Each column's first text from the header's row down, or else above it. One that spans columns comes last."""
    wide = {(each.top, each.column) for each in merges if each.wide}
    names = []
    for column, cells in enumerate(zip_longest(*(row.cells for row in rows))):
        texts = {row.line: cell for row, cell in zip(rows, cells, strict=True) if cell}
        ranked = sorted(texts, key=lambda line: ((line, column) in wide, line < header.line))
        names.append(texts[ranked[0]] if texts else "")
    return names


def _looks_like_data(row: Record, head: list[Record]) -> bool:
    """Whether most cells are numbers, or any is also a value in its own column."""
    cells = [(index, cell) for index, cell in enumerate(row.cells) if cell]
    if 2 * sum(bool(_NUMBER.fullmatch(cell)) for _, cell in cells) >= len(cells):
        return True
    others = [other.cells for other in head if other.cells != row.cells]
    return any(index < len(other) and other[index] == cell for other in others for index, cell in cells)
