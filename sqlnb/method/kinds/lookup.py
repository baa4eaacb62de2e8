"""Terms that take one value from each row: counted by GROUP BY, scored by a join."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Self

from sqlnb.core.chunks import chunked, fitted
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render
from sqlnb.core.types import Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.axis import Axis
from sqlnb.method.kinds.base import Counting, Term, Values, cell_name, cell_of
from sqlnb.method.kinds.keys import JoinKey, Numbering


class Lookup(Term):
    """A term that has one value in each row, whose evidence is looked up."""

    @abstractmethod
    def text_key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        """The value as the model stores it."""

    def key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        """The cheapest form that is equal exactly where that is."""
        return self.text_key(number, columns)

    @abstractmethod
    def code(self, number: int, columns: Mapping[str, Column], numbering: Numbering) -> JoinKey | None:
        """The value as a small number, which is cheaper still, if its features' categories can be numbered."""

    def conditions(self, columns: Mapping[str, Column], given: Mapping[str, Sql]) -> dict[Sql, Sql]:
        """What must hold for the term to apply, by a name for each. `given` says whether a row has a feature at all."""
        return {}


class ColumnLookup(Lookup):
    """One that has a single axis, and takes nothing from a missing cell."""

    methods = ("frequency",)

    @property
    @abstractmethod
    def axis(self) -> Axis:
        """How it reads its column."""

    @property
    def feature(self) -> str:
        return self.axis.column

    @property
    def readings(self) -> Mapping[str, Reading]:
        return {self.axis.column: self.axis.reading}

    @property
    def matched_features(self) -> Mapping[str, int]:
        return {self.axis.column: 0} if self.axis.matched else {}

    def categories(self, values: Collection[str]) -> Mapping[str, Collection[str]]:
        return {} if self.axis.bins else {self.axis.column: values}

    @classmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        cells = {number: term.axis.cell(counting.columns) for number, term in terms.items()}
        sizes = {number: term.axis.size(counting) for number, term in terms.items()}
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
        return JoinKey({cell_name(number): self.axis.cell(columns).text}, cell_of(number), Family.TEXT)

    def key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        key = self.axis.cell(columns).key
        return JoinKey({cell_name(number): key.sql}, cell_of(number), key.family)

    def code(self, number: int, columns: Mapping[str, Column], numbering: Numbering) -> JoinKey | None:
        return self.axis.code(cell_name(number, "code"), columns, numbering)

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        value = self.axis.value(row)
        return [] if value is None else [(value, 1)]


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
