"""A sheet's merged cells. A range's value is in its first column, in each of its rows."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

_RANGE = re.compile(rb"""<(?:[\w.-]+:)?mergeCell\s[^>]*?ref\s*=\s*["']([A-Z]+)(\d+):([A-Z]+)(\d+)["']""")
_BLOCK_BYTES = 1 << 16

Row = tuple[int, list[object]]


class Merge(NamedTuple):
    """Rows are numbered from 1, and the `column` is an index from 0."""

    top: int
    bottom: int
    column: int
    #: Whether it spans further columns.
    wide: bool


def find_merges(xml: IO[bytes]) -> Iterator[Merge]:
    """A sheet lists them after its rows. Searching its bytes spares parsing those twice."""
    rest = b""
    while block := xml.read(_BLOCK_BYTES):
        tags, _, rest = (rest + block).rpartition(b">")
        if b"mergeCell" in tags:
            for left, top, right, bottom in _RANGE.findall(tags):
                yield Merge(int(top), int(bottom), _index(left), left != right)


def _index(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def spread(rows: Iterable[Row], merges: Iterable[Merge]) -> Iterator[Row]:
    """The rows, with the value of each range's top cell in the cells below it. No row is added."""
    waiting = sorted(merges, reverse=True)
    # By column, the last row and the value of each range that has begun.
    begun: dict[int, tuple[int, object]] = {}
    for line, values in rows:
        while waiting and waiting[-1].top <= line:
            top, bottom, column, _ = waiting.pop()
            if top == line and column < len(values) and values[column] is not None:
                begun[column] = bottom, values[column]
        for column, (bottom, value) in list(begun.items()):
            if line > bottom:
                del begun[column]
            else:
                values += [None] * (column + 1 - len(values))
                values[column] = value
        yield line, values
