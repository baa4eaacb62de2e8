"""The wide shape on ClickHouse, where each row sums its own tokens, so that the rows are read once."""

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.method.kinds import Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.scoring.parts import Addend
from sqlnb.method.scoring.warehouse import WarehouseWide


class ClickHouseWide(WarehouseWide):
    def _document(self, number: int, term: Text) -> Addend:
        if self._is_large(number):
            return super()._document(number, term)
        sql, columns = macros(self.dialect, "token_sums"), list(self.columns)
        tokens = term.tokens(self.dialect, term.document(self.rows.features))
        sums = sql.sums(self.tokens(number), cell_name(number, "vocabulary"), columns, cell_of(number))
        adds = {
            column: Sql(sql.of_column(cell_of(number, "sums"), i, cell_of(number), term.length_power))
            for i, column in enumerate(columns, 1)
        }
        return Addend(
            {cell_name(number): tokens}, adds, certain=True, computed={cell_name(number, "sums"): sums}
        )
