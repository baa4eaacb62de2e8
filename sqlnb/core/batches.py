"""Wide models are handled some columns at a time, as engines limit joins, columns and CASE branches."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    waiting = iter(items)
    while batch := list(islice(waiting, size)):
        yield batch


def batches(items: Mapping[K, T], size: int) -> Iterator[dict[K, T]]:
    return map(dict, batched(items.items(), size))
