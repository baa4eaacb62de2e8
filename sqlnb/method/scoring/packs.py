"""Packs of terms whose codes make one number, so that one lookup serves them all."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlnb.core.dialect import Dialect
from sqlnb.method.kinds.codes import Code, combined

#: A pack with about this many numbers stays in the processor's cache.
CACHED_NUMBERS = 4_096


class Pack(NamedTuple):
    code: Code
    #: What each term's code is multiplied by.
    strides: Mapping[int, int]


def packed(dialect: Dialect, codes: Mapping[int, Code], most: int) -> list[Pack]:
    """Each term, the largest first, goes into the first pack that it leaves with at `most` so many codes."""
    members, sizes = list[list[int]](), list[int]()
    for number in sorted(codes, key=lambda number: -codes[number].size):
        room = most // codes[number].size
        i = next((i for i, size in enumerate(sizes) if size <= room), len(sizes))
        if i == len(sizes):
            members.append([])
            sizes.append(1)
        members[i].append(number)
        sizes[i] *= codes[number].size
    wholes = ((some, *combined(dialect, [codes[number] for number in some])) for some in members)
    return [Pack(code, dict(zip(some, strides, strict=True))) for some, code, strides in wholes]
