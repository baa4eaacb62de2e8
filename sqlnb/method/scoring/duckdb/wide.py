"""The wide shape on DuckDB, which sums the terms that have small codes into packs."""

from collections.abc import Mapping

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.method.kinds import Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.keys import JoinKey
from sqlnb.method.scoring.duckdb import packs
from sqlnb.method.scoring.parts import Addend
from sqlnb.method.scoring.plan import SMALL
from sqlnb.method.scoring.wide import PIVOTED, Wide


class DuckDBWide(Wide):
    def _lookups(self, keys: Mapping[int, JoinKey]) -> list[Addend]:
        codes = {number: key for number, key in keys.items() if key.is_code}
        small = {number: code for number, code in codes.items() if code.size <= SMALL + 2}
        addends = super()._lookups({number: key for number, key in keys.items() if number not in small})
        if codes:
            self.relations[PIVOTED] = packs.coded(self.dialect, self.relations[PIVOTED], codes)
        if small:
            summed, packed = packs.packed(self.dialect, small, self.columns, self.model.in_view)
            self.relations[Sql("sqlnb_packs")] = summed
            addends += packed
        return addends

    def _document(self, number: int, term: Text) -> Addend:
        if not self.model.in_view:
            return super()._document(number, term)
        lists, alias, columns = macros(self.dialect, "token_lists"), cell_name(number, "t"), self.columns
        tokens = term.tokens(self.dialect, term.document(self.rows.features))
        adds = {column: lists.sum(cell_of(number), alias, column, term.length_power) for column in columns}
        return Addend({cell_name(number): tokens}, adds, lists.join(self._tokens(number), alias, columns))
