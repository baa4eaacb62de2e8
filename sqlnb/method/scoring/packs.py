"""Packs of terms that share one join, on a vectorised engine: sql/dialects/duckdb/packs.sql."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family
from sqlnb.method.kinds.base import cell_name
from sqlnb.method.kinds.codes import MOST_JOINS, Code
from sqlnb.method.scoring.parts import Addend, PerClass

#: A pack has about this many numbers, so that it stays in the processor's cache, but may always have this many rows.
_NUMBERS, _ROWS = 4_096, 256
#: Summing large packs would delay a view's reader who wants one row, and cost more than it saves if they are many.
_FEWER_ROWS = 64


class Pack(NamedTuple):
    codes: Mapping[int, Code]

    @property
    def size(self) -> int:
        return math.prod(code.size for code in self.codes.values())

    @property
    def strides(self) -> list[int]:
        return list(accumulate((code.size for code in self.codes.values()), int.__mul__, initial=1))[:-1]

    def code(self, dialect: Dialect) -> Sql:
        parts = zip((code.sql for code in self.codes.values()), self.strides, strict=True)
        return Sql(macros(dialect, "match/codes").code(parts))

    @property
    def cells(self) -> dict[Sql, Sql]:
        return {name: cell for code in self.codes.values() for name, cell in code.cells.items()}


def packed(codes: Mapping[int, Code], columns: int, *, in_view: bool) -> list[Pack]:
    """Each term, the largest first, goes into the first pack that has room."""
    most = _FEWER_ROWS if in_view or len(codes) > MOST_JOINS else max(_ROWS, _NUMBERS // columns)
    packs, sizes = list[dict[int, Code]](), list[int]()
    for number, code in sorted(codes.items(), key=lambda item: -item[1].size):
        i = next((i for i, size in enumerate(sizes) if size * code.size <= most), len(packs))
        if i == len(packs):
            packs.append({})
            sizes.append(1)
        packs[i][number] = code
        sizes[i] *= code.size
    return list(map(Pack, packs))


def addends(
    dialect: Dialect, packs: Sequence[Pack], columns: Any, adds: Callable[[Sql], PerClass]
) -> Iterator[Addend]:
    if len(packs) <= MOST_JOINS:
        for i, pack in enumerate(packs):
            join = macros(dialect, "packs").join(
                i, pack.size, alias := cell_name(i, "pack"), pack.code(dialect)
            )
            yield Addend(pack.cells, Sql(join), adds(alias), certain=True)
        return
    sql, alias, starts = (
        macros(dialect, "packs"),
        Sql("packs"),
        accumulate((p.size for p in packs), initial=1),
    )
    positions = [Sql(f"{pack.code(dialect)} + {start}") for pack, start in zip(packs, starts, strict=False)]
    sums = {
        name: [x and expand(dialect, "sum_all", [sql.item(x, at) for at in positions]) for x in lists]
        for name, lists in adds(alias).items()
    }
    cells = {name: cell for pack in packs for name, cell in pack.cells.items()}
    yield Addend(cells, Sql(sql.lists(columns, alias)), sums, certain=True)


def relations(
    dialect: Dialect, codes: Mapping[int, Code], packs: Sequence[Pack], columns: Any
) -> dict[Sql, Sql]:
    if not codes:
        return {}
    sql, whole = macros(dialect, "packs"), Family.INTEGER
    values = [(number, *pair) for number, code in codes.items() for pair in code.values]
    members = [
        (i, pack.size, number, stride, code.size)
        for i, pack in enumerate(packs)
        for (number, code), stride in zip(pack.codes.items(), pack.strides, strict=True)
    ]
    coded = sql.coded(dialect.rows({"term": whole, "value": Family.TEXT, "code": whole}, values))
    summed = sql.summed(
        dialect.rows(dict.fromkeys(("pack", "total", "term", "stride", "size"), whole), members), columns
    )
    return {Sql("sqlnb_coded"): Sql(coded), Sql("sqlnb_packs"): Sql(summed)}
