"""The addends of sql/dialects/duckdb/packs.sql, where the codes of several terms make one, and share a lookup."""

from collections.abc import Collection, Mapping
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
#: With more classes than this, a join for each pack costs less than an item of a list.
_MOST_LISTED = 20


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


def packed(model: Parameters, codes: Mapping[int, JoinKey], columns: Columns) -> tuple[Sql, list[Addend]]:
    """The SELECT that is sqlnb_packs, and the addends that read it."""
    dialect, in_view = model.dialect, model.in_view
    most = _FEWER_ROWS if in_view or len(codes) > MOST_JOINS else max(_ROWS, _NUMBERS // (len(columns) or 1))
    sql, packs, members = macros(dialect, "packs"), list[JoinKey](), list[tuple[int, ...]]()
    sizes = {number: code.size for number, code in codes.items()}
    for i, terms in enumerate(fitted(sizes, most, MOST_JOINS)):
        pack, strides = combined([codes[number] for number in terms])
        packs.append(pack)
        members += [(i, pack.size, n, stride, sizes[n]) for n, stride in zip(terms, strides, strict=True)]
    types = dict.fromkeys(("pack", "total", "term", "stride", "size"), Family.INTEGER)
    summed = sql.summed(dialect.rows(types, members), columns)
    if _joins_are_quicker(model, codes, len(packs)):
        return summed, [
            Addend(pack.cells, read_from(cell_name(i, "pack"), columns), sql.join(i, pack), certain=True)
            for i, pack in enumerate(packs)
        ]
    alias = Sql("packs")
    items = _items(packs, columns, alias)
    adds = {name: expand(dialect, "sum_all", [each[name] for each in items]) for name in columns}
    cells = {name: cell for pack in packs for name, cell in pack.cells.items()}
    return summed, [Addend(cells, adds, sql.as_list(Sql("sqlnb_packs"), columns, alias), certain=True)]


def _joins_are_quicker(model: Parameters, codes: Mapping[int, JoinKey], packs: int) -> bool:
    """Where computed cells pass through many joins, DuckDB takes minutes to plan where to compute them."""
    cells = [name for code in codes.values() for name in code.cells]
    none_pass = len(cells) == len(codes) == len(model.spec.terms) and not model.plan.workload.reasons
    return none_pass and packs <= MOST_JOINS and len(model.labels) > _MOST_LISTED


def listed(
    dialect: Dialect, relation: Sql, codes: Mapping[int, JoinKey], columns: Collection[Sql]
) -> dict[int, Addend]:
    """For each term, the addend that reads its `columns` of a relation with codes. They all share one join."""
    sql, alias, codes = macros(dialect, "packs"), Sql(f"{relation}_list"), dict(sorted(codes.items()))
    types = dict.fromkeys(("term", "size"), Family.INTEGER)
    sizes = dialect.rows(types, [(number, code.size) for number, code in codes.items()])
    join = sql.as_list(sql.each_code(relation, sizes, columns), columns, alias)
    items = _items(codes.values(), columns, alias)
    return {n: Addend(code.cells, adds, join) for (n, code), adds in zip(codes.items(), items, strict=True)}


def _items(codes: Collection[JoinKey], columns: Collection[Sql], alias: Sql) -> list[dict[Sql, Sql]]:
    """For each code, the columns of a row's item of the list."""
    starts = accumulate((code.size for code in codes), initial=1)
    return [
        {name: Sql(f"{alias}.rows[{code.sql} + {start}].{name}") for name in columns}
        for code, start in zip(codes, starts, strict=False)
    ]
