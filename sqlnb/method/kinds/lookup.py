"""Terms that take one value from each row: counted by GROUP BY, scored by a join."""

from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, Self

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render
from sqlnb.core.types import Family
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Term, cell_name, cell_of
from sqlnb.method.kinds.codes import Code


class JoinKey(NamedTuple):
    """A row's value for a term, as a join compares it."""

    #: Expressions over the input, by name, which `sql` reads from the row `r`.
    cells: Mapping[Sql, Sql]
    sql: Sql
    family: Family

    def when(self, conditions: Mapping[Sql, Sql]) -> "JoinKey":
        """NULL unless some conditions on the input hold, which are given by name."""
        if not conditions:
            return self
        all_hold = " AND ".join(f"r.{name}" for name in conditions)
        return JoinKey(
            {**self.cells, **conditions}, Sql(f"CASE WHEN {all_hold} THEN {self.sql} END"), self.family
        )


class Lookup(Term):
    """A term that has one value in each row, whose evidence is looked up."""

    @abstractmethod
    def text_key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        """The value as the model stores it."""

    def key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        """The cheapest form that is equal exactly where that is."""
        return self.text_key(number, columns)

    @abstractmethod
    def code(
        self, number: int, columns: Mapping[str, Column], known: Mapping[str, Collection[str]]
    ) -> Code | None:
        """The value as a small number, if that is cheaper still. `known` has the `categories` of some features."""

    def conditions(self, columns: Mapping[str, Column], given: Mapping[str, Sql]) -> dict[Sql, Sql]:
        """What must hold for the term to apply, by a name for each. `given` says whether a row has a feature at all."""
        return {}


class ColumnLookup(Lookup):
    """One that reads a single column, and takes nothing from a missing cell."""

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

    def text_key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        return JoinKey({cell_name(number): self.cell(columns).text}, cell_of(number), Family.TEXT)

    def key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        key = self.cell(columns).key
        return JoinKey({cell_name(number): key.sql}, cell_of(number), key.family)


def _packs(sizes: Mapping[int, int], counting: Counting) -> Iterator[list[int]]:
    """Small columns share a GROUP BY, and so a pass over the table. Each is summed out of it afterwards."""
    if most := counting.dialect.stacked_columns:
        yield from chunked(sizes, most)
        return
    waiting = sorted(sizes, key=sizes.__getitem__)
    while waiting:
        # The largest that is left, and then each time the largest that still fits.
        pack = [waiting.pop()]
        room = counting.dialect.pack_groups // counting.classes // sizes[pack[0]]
        while len(pack) < counting.dialect.max_joins and (
            fitting := bisect_right(waiting, room, key=sizes.__getitem__)
        ):
            pack.append(waiting.pop(fitting - 1))
            room //= sizes[pack[-1]]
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
