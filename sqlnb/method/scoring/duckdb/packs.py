"""The addends of sql/dialects/duckdb/packs.sql, where the codes of several terms make one, and share a lookup."""

from collections.abc import Mapping
from itertools import accumulate, count

from sqlnb.core.chunks import fitted
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family
from sqlnb.method.kinds.base import cell_name
from sqlnb.method.kinds.keys import JoinKey, combined
from sqlnb.method.scoring.duckdb.plan import MOST_JOINS
from sqlnb.method.scoring.parts import Addend, Columns, Parameters, read_from

#: A pack with about so many numbers stays in the processor's cache. It may always have so many rows.
_NUMBERS, _ROWS = 4_096, 256
#: Summing large packs would delay a view's reader who wants one row, and cost more than it saves if they are many.
_FEWER_ROWS = 64


def coded(model: Parameters, wide: Sql, codes: Mapping[int, JoinKey]) -> Sql:
    """The SELECT `wide`, with the code of each value. Codes that follow the order of the values need no list."""
    parted = {number: code.digits for number, code in codes.items() if len(code.digits) > 1}
    firsts, listed = list[tuple[int, int]](), list[tuple[int, str, int]]()
    for number in codes.keys() - parted.keys():
        [numbers] = codes[number].digits
        first, values = min(numbers.values()), sorted(model.fetched.vocabularies.get(number, ()))
        if numbers == dict(zip(values, count(first))):
            firsts.append((number, first))
        else:
            listed += [(number, *pair) for pair in numbers.items()]
    whole, rows = Family.INTEGER, model.dialect.rows
    return Sql(
        macros(model.dialect, "packs").coded(
            wide,
            rows({"term": whole, "first": whole}, firsts),
            rows({"term": whole, "value": Family.TEXT, "code": whole}, listed),
            parted,
        )
    )


def packed(
    dialect: Dialect, codes: Mapping[int, JoinKey], columns: Columns, in_view: bool
) -> tuple[Sql, list[Addend]]:
    """The SELECT that is sqlnb_packs, and the addends that read it."""
    most = _FEWER_ROWS if in_view or len(codes) > MOST_JOINS else max(_ROWS, _NUMBERS // (len(columns) or 1))
    sql, packs, members = macros(dialect, "packs"), list[JoinKey](), list[tuple[int, ...]]()
    sizes = {number: code.size for number, code in codes.items()}
    for i, terms in enumerate(fitted(sizes, most, MOST_JOINS)):
        pack, strides = combined([codes[number] for number in terms])
        packs.append(pack)
        members += [(i, pack.size, n, stride, sizes[n]) for n, stride in zip(terms, strides, strict=True)]
    types = dict.fromkeys(("pack", "total", "term", "stride", "size"), Family.INTEGER)
    summed = sql.summed(dialect.rows(types, members), columns)
    if len(packs) <= MOST_JOINS:
        return summed, [
            Addend(pack.cells, read_from(cell_name(i, "pack"), columns), sql.join(i, pack), certain=True)
            for i, pack in enumerate(packs)
        ]
    starts = accumulate((pack.size for pack in packs), initial=1)
    positions = [f"{pack.sql} + {start}" for pack, start in zip(packs, starts, strict=False)]
    adds = {x: expand(dialect, "sum_all", [Sql(f"packs.{x}[{at}]") for at in positions]) for x in columns}
    cells = {name: cell for pack in packs for name, cell in pack.cells.items()}
    return summed, [Addend(cells, adds, sql.lists(columns), certain=True)]
