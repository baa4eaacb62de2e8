"""Terms that take one value from each row: count by GROUP BY, score by one join."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from sqlnb.core.batches import batches
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render, spell
from sqlnb.core.types import Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Evidence, Explaining, Piece, Scoring, Term, cell_name, cell_of

#: From this many columns of weights, a second join costs less than a COALESCE for each.
_PADDED_COLUMNS = 16
#: The most values that are written out so that a row's own can be found by its place.
_LONGEST_RUN = 5_000


class Lookup(Term):
    @abstractmethod
    def cell(self, columns: Mapping[str, Column]) -> Column:
        """The row's value for this term."""

    @abstractmethod
    def size(self, counting: Counting) -> int:
        """About how many values it has."""

    @classmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        cells = {number: term.cell(counting.columns) for number, term in terms.items()}
        sizes = {number: term.size(counting) for number, term in terms.items()}
        selects = []
        for packs in _scans(list(_packs(sizes, counting)), counting.dialect):
            some = {number: cells[number] for pack in packs for number in pack}
            context = {
                "rows": counting.rows({cell_name(number): cell.group for number, cell in some.items()}),
                "terms": list(some),
                "packs": [list(map(cell_name, pack)) for pack in packs],
                "texts": [cell.grouped(cell_of(number)).text for number, cell in some.items()],
                "floats": [cell_name(n) for n, cell in some.items() if cell.type.family is Family.FLOAT],
            }
            selects.append(render(counting.dialect, "count/values", weighted=counting.weighted, **context))
        return selects

    def pieces(self, number: int, scoring: Scoring) -> list[Piece]:
        dialect, weights, column = scoring.dialect, scoring.weights, self.cell(scoring.columns)
        key, alias, adds = column.key, cell_name(number, "t"), weights.of(cell_name(number, "t"))
        known = weights.known.get(number) if dialect.indexes_small_ranges and scoring.bulk else None
        if known and (run := _run(column, [value for value in known if value is not None], scoring.encoded)):
            place, values = run
            context = {"alias": alias, "place": cell_of(number), "size": len(values) + 1}
            join = render(dialect, "join_placed", relation=weights.in_order(number, values), **context)
            return [Piece({cell_name(number): place}, join, adds, alias, certain=True)]
        padded = dialect.costly_coalesce and scoring.bulk and len(weights.columns) >= _PADDED_COLUMNS
        join = render(
            dialect,
            "join_padded" if padded else "join",
            relation=weights.lookup(number, key.family),
            alias=alias,
            key=key._replace(sql=cell_of(number)),
            columns=weights.columns,
        )
        return [Piece({cell_name(number): key.sql}, join, adds, alias, certain=padded)]

    @classmethod
    def explain(cls, terms: Mapping[int, Self], explaining: Explaining) -> list[Evidence]:
        return [
            Evidence(
                {cell_name(number): term.cell(explaining.columns).text for number, term in some.items()},
                render(
                    explaining.dialect,
                    "explain/cells",
                    on=explaining,
                    terms=list(some),
                    values=list(map(cell_of, some)),
                    amounts=[Sql("1")] * len(some),
                ),
            )
            for some in batches(terms, explaining.dialect.max_joins)
        ]


def _run(column: Column, known: Sequence[str], encoded: bool) -> tuple[Sql, Sequence[str]] | None:
    """Each row's place among some values that include all those it can match, if that is cheaper than its key."""
    dialect, choices = column.dialect, column.type.choices
    if max(len(known), len(choices)) > _LONGEST_RUN:
        return None
    if column.reading is Reading.TEXT and choices:
        return spell(dialect, "place_in_enum", column.value, len(choices)), choices
    if column.reading is Reading.TEXT and encoded and column.type.native == "VARCHAR":
        return None if "\0" in "".join(known) else (spell(dialect, "place_among", column.text, known), known)
    if column.key.family is not Family.INTEGER:
        return None
    whole = [int(value) for value in known if value.lstrip("-").isdecimal()] or [0]
    run = range(min(whole), max(whole) + 1)
    if max(map(abs, whole)) >= 2**62 or len(run) > min(_LONGEST_RUN, 4 * len(whole) + 100):
        return None
    return spell(dialect, "place_in_run", column.value, run.start, len(run)), list(map(str, run))


def _packs(sizes: Mapping[int, int], counting: Counting) -> Iterator[list[int]]:
    """Small columns share a GROUP BY, and so a pass over the table. Each is summed out of it afterwards."""
    pack: list[int] = []
    groups = counting.classes
    for number in sorted(sizes, key=sizes.__getitem__):
        groups *= sizes[number]
        if pack and (groups > counting.dialect.pack_groups or len(pack) == counting.dialect.max_joins):
            yield pack
            pack, groups = [], counting.classes * sizes[number]
        pack.append(number)
    yield pack


def _scans(packs: list[list[int]], dialect: Dialect) -> list[list[list[int]]]:
    """The packs that share each pass over the table, which all have about the same work."""
    if not dialect.grouping_scans:
        return [[pack] for pack in packs]
    wanted = max(dialect.grouping_scans, sum(map(len, packs)) // dialect.max_joins + 1)
    scans: list[list[list[int]]] = [[] for _ in packs[:wanted]]
    for pack in packs:
        min(scans, key=lambda scan: len(scan) + sum(map(len, scan))).append(pack)
    return scans
