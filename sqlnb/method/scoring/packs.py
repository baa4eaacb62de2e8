"""Packs of terms that share one join. A vectorised engine sums their evidence in sql/dialects/duckdb/packs.sql."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family
from sqlnb.method.kinds.base import cell_name
from sqlnb.method.kinds.codes import MOST_JOINS, Code, combined
from sqlnb.method.scoring.parts import Addend, PerClass

#: A pack has about this many numbers, so that it stays in the processor's cache. One that SQL sums may always have
#: this many rows, and one that is written out has no more.
_NUMBERS, _ROWS = 4_096, 256
#: Summing large packs would delay a view's reader who wants one row, and cost more than it saves if they are many.
_FEWER_ROWS = 64


class Pack(NamedTuple):
    code: Code
    #: What each term's code is multiplied by.
    strides: Mapping[int, int]


def packed(dialect: Dialect, codes: Mapping[int, Code], columns: int, in_view: bool) -> list[Pack]:
    """Each term, the largest first, goes into the first pack that has room."""
    most = (max if dialect.vectorised else min)(_ROWS, _NUMBERS // max(columns, 1))
    most = min(most, _FEWER_ROWS) if in_view or len(codes) > MOST_JOINS else most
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


def addends(
    dialect: Dialect, packs: Sequence[Pack], columns: Any, adds: Callable[[Sql], PerClass]
) -> Iterator[Addend]:
    sql = macros(dialect, "packs")
    if len(packs) <= MOST_JOINS:
        for i, (code, _) in enumerate(packs):
            alias = cell_name(i, "pack")
            yield Addend(code.cells, Sql(sql.join(i, code.size, alias, code.sql)), adds(alias), certain=True)
        return
    alias, starts = Sql("packs"), accumulate((pack.code.size for pack in packs), initial=1)
    positions = [Sql(f"{pack.code.sql} + {start}") for pack, start in zip(packs, starts, strict=False)]
    sums = {
        name: [x and expand(dialect, "sum_all", [Sql(f"{x}[{at}]") for at in positions]) for x in lists]
        for name, lists in adds(alias).items()
    }
    cells = {name: cell for pack in packs for name, cell in pack.code.cells.items()}
    yield Addend(cells, Sql(sql.lists(columns, alias)), sums, certain=True)


def relations(
    dialect: Dialect, codes: Mapping[int, Code], packs: Sequence[Pack], columns: Any
) -> dict[Sql, Sql]:
    if not codes:
        return {}
    sql, whole = macros(dialect, "packs"), Family.INTEGER
    parted = {number: code.digits for number, code in codes.items() if len(code.digits) > 1}
    values = [(n, *pair) for n, code in codes.items() if n not in parted for pair in code.digits[0].items()]
    members = [
        (i, pack.code.size, number, stride, codes[number].size)
        for i, pack in enumerate(packs)
        for number, stride in pack.strides.items()
    ]
    coded = sql.coded(dialect.rows({"term": whole, "value": Family.TEXT, "code": whole}, values), parted)
    summed = sql.summed(
        dialect.rows(dict.fromkeys(("pack", "total", "term", "stride", "size"), whole), members), columns
    )
    return {Sql("sqlnb_coded"): Sql(coded), Sql("sqlnb_packs"): Sql(summed)}
