"""Wide models are handled some columns at a time, as engines limit joins, columns and CASE branches."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    waiting = iter(items)
    while chunk := list(islice(waiting, size)):
        yield chunk


def chunked_items(items: Mapping[K, T], size: int) -> Iterator[dict[K, T]]:
    return map(dict, chunked(items.items(), size))


def fitted(sizes: Mapping[T, int], most: int, longest: int) -> Iterator[list[T]]:
    """Packs of up to `longest` items, whose sizes multiply to at most `most` unless one item alone is larger."""
    waiting = sorted(sizes, key=sizes.__getitem__)
    while waiting:
        # The largest that is left, and then each time the largest that still fits.
        pack = [waiting.pop()]
        room = most // sizes[pack[0]]
        while len(pack) < longest and (fitting := bisect_right(waiting, room, key=sizes.__getitem__)):
            pack.append(waiting.pop(fitting - 1))
            room //= sizes[pack[-1]]
        yield pack


def fitted_in_turn(sizes: Iterable[int], most: int) -> Iterator[slice]:
    """Runs of items whose sizes sum to at most `most`, unless one item alone is larger."""
    start = end = total = 0
    for end, size in enumerate(sizes, 1):
        if (total := total + size) > most and end - 1 > start:
            yield slice(start, end - 1)
            start, total = end - 1, size
    if end:
        yield slice(start, end)
