"""The wide shape on Trino, which looks values up in maps. Each join would take stages, and a statement has 150."""

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.core.types import Family
from sqlnb.method.kinds import Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.keys import JoinKey
from sqlnb.method.scoring.parts import Addend, Parameters, Unscored
from sqlnb.method.scoring.warehouse import WarehouseWide

_TOKEN = JoinKey({}, Sql("token"), Family.TEXT)


class TrinoWide(WarehouseWide):
    def __init__(self, model: Parameters, rows: Unscored, *, relative: bool) -> None:
        self._maps, self._mapped = macros(model.dialect, "maps"), dict[int, JoinKey]()
        super().__init__(model, rows, relative=relative)
        if self._mapped:
            self.relations[Sql("sqlnb_maps")] = Sql(self._maps.of_terms(self._mapped, self.columns))

    def _map(self, number: int, key: JoinKey) -> tuple[Sql, Sql | None]:
        """A term's map of each key to a list of `columns`, and the JOIN that brings it unless it is written out."""
        if number in self.written:
            return Sql(self._maps.written(self._numbers(number, key), key.family)), None
        self._mapped[number] = key
        return Sql(f"maps.term{number}"), Sql(self._maps.join())

    def _joined(self, number: int, key: JoinKey) -> Addend:
        if self._is_large(number) or (number in self.written and key.is_code):
            addend = super()._joined(number, key)
            return addend if addend.join else self._apart(number, addend)
        (found, join), name = self._map(number, key), cell_name(number, "found")
        adds = {column: Sql(f"r.{name}[{i}]") for i, column in enumerate(self.columns, 1)}
        return Addend(
            key.cells, adds, computed={name: Sql(f"element_at({found}, {key.sql})")}, first_join=join
        )

    def _apart(self, number: int, addend: Addend) -> Addend:
        """Each item is taken from its array in a column of its own, as Java runs one long expression far slower."""
        names = {column: cell_name(number, f"{column}_") for column in addend.adds}
        return addend._replace(
            adds={column: Sql(self._maps.not_inlined(name)) for column, name in names.items()},
            computed={name: addend.adds[column] for column, name in names.items()},
        )

    def _document(self, number: int, term: Text) -> Addend:
        if self._is_large(number):
            return super()._document(number, term)
        (found, join), name, tokens = self._map(number, _TOKEN), cell_name(number, "found"), cell_of(number)
        adds = {
            column: Sql(self._maps.sum(cell_of(number, "found"), i, tokens, term.length_power))
            for i, column in enumerate(self.columns, 1)
        }
        cells = {cell_name(number): term.tokens(self.dialect, term.document(self.rows.features))}
        return Addend(cells, adds, computed={name: Sql(self._maps.each(found, tokens))}, first_join=join)
