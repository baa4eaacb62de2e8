"""Wide models are handled some columns at a time, as engines limit joins, columns and CASE branches."""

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
