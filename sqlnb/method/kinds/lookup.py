"""Terms that take one value from each row: counted by GROUP BY, scored by a join."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Self

from sqlnb.core.chunks import chunked, fitted
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render
from sqlnb.core.types import Family
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting, Term, cell_name, cell_of
from sqlnb.method.kinds.keys import JoinKey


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
    ) -> JoinKey | None:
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
        stacked, selects = counting.dialect.stacked_columns or counting.scan_width, []
        for packs in _scans(_packs(sizes, counting, stacked), counting.dialect):
            some = {number: cells[number] for pack in packs for number in pack}
            context = {
                "rows": counting.rows({cell_name(number): cell.group for number, cell in some.items()}),
                "stacked": stacked,
                "terms": list(some),
                "packs": [list(map(cell_name, pack)) for pack in packs],
                "texts": [cell.grouped(cell_of(number)).text for number, cell in some.items()],
                "groups_are_values": all(cell.groups_are_values for cell in some.values()),
                "floats": [cell_name(n) for n, cell in some.items() if cell.type.family is Family.FLOAT],
            }
            selects.append(render(counting.dialect, "count/values", weighted=counting.weighted, **context))
        return selects

    def text_key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        return JoinKey({cell_name(number): self.cell(columns).text}, cell_of(number), Family.TEXT)

    def key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        key = self.cell(columns).key
        return JoinKey({cell_name(number): key.sql}, cell_of(number), key.family)


def _packs(sizes: Mapping[int, int], counting: Counting, stacked: int) -> list[list[int]]:
    """Small columns share a GROUP BY, and so a pass over the table. Each is summed out of it afterwards."""
    dialect = counting.dialect
    if stacked:
        return list(chunked(sizes, stacked))
    return list(fitted(sizes, dialect.pack_groups // counting.classes, dialect.max_joins))


def _scans(packs: list[list[int]], dialect: Dialect) -> list[list[list[int]]]:
    """The packs that share each pass over the table, which all have about the same work."""
    if not dialect.grouping_scans:
        return [[pack] for pack in packs]
    wanted = max(dialect.grouping_scans, sum(map(len, packs)) // dialect.max_joins + 1)
    scans: list[list[list[int]]] = [[] for _ in packs[:wanted]]
    for pack in packs:
        min(scans, key=lambda scan: len(scan) + sum(map(len, scan))).append(pack)
    return scans
