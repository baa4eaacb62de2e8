"""The wide shape on DuckDB, which sums the terms that have small codes into packs."""

from collections.abc import Callable, Collection, Mapping, Sequence

from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.method.categories import spelling_numbers
from sqlnb.method.kinds import Categorical, Term, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.keys import JoinKey
from sqlnb.method.matching import Matched
from sqlnb.method.scoring.duckdb import packs
from sqlnb.method.scoring.parts import Addend
from sqlnb.method.scoring.plan import SMALL
from sqlnb.method.scoring.wide import Wide


def _small(keys: Mapping[int, JoinKey]) -> dict[int, JoinKey]:
    return {number: key for number, key in keys.items() if 0 < key.size <= SMALL + 2}


class DuckDBWide(Wide):
    def keyed(
        self, select: Callable[[Sequence[int]], Sql], terms: Mapping[int, Term]
    ) -> tuple[Sql, Mapping[int, JoinKey]]:
        return self._with_codes(select, terms), self.keys

    def listed(self, relation: Sql, terms: Collection[int], columns: Collection[Sql]) -> dict[int, Addend]:
        small = _small({number: self.keys[number] for number in terms})
        return packs.listed(self.dialect, relation, small, columns) if small else {}

    def _pivoted(self, terms: Sequence[int]) -> Sql:
        return self._with_codes(super()._pivoted, terms)

    def _with_codes(self, select: Callable[[Sequence[int]], Sql], terms: Collection[int]) -> Sql:
        codes = {number: key for number, key in self.keys.items() if key.is_code and number in terms}
        selects = [packs.coded(self.model, select(list(codes)), codes)] if codes else []
        if others := [number for number in terms if number not in codes]:
            selects.append(select(others))
        return Sql("\nUNION ALL BY NAME\n".join(selects))

    def _lookups(self, keys: Mapping[int, JoinKey]) -> list[Addend]:
        small = _small(keys)
        addends = super()._lookups({number: key for number, key in keys.items() if number not in small})
        if small:
            summed, packed = packs.packed(self.model, small, self.columns)
            self.relations[Sql("sqlnb_packs")] = summed
            addends += packed
        return addends

    def _joined(self, number: int, key: JoinKey) -> Addend:
        term, model = self.model.spec.numbered[number], self.model
        column = self.rows.features[term.column] if isinstance(term, Categorical) else None
        if not isinstance(column, Matched) or column.spellings or model.plan.is_small(number):
            return super()._joined(number, key)
        key = key._replace(cells={cell_name(number): column.exact.text})
        first, values = super()._joined(number, key), self._evidence(number, key)
        sql, feature = macros(self.dialect, "second_join"), spelling_numbers(model.spec)[term.feature]
        alias, by_value = cell_name(number, "again"), cell_name(number, "by_value")
        join = sql.join(values, model.relation, feature, self.columns, first.alias, alias, key.sql, by_value)
        return Addend(
            {**key.cells, by_value: sql.by_value(column.exact, model.relation, feature)},
            {name: Sql(f"COALESCE({x}, {alias}.{name})") for name, x in first.adds.items()},
            Sql(f"{first.join}\n{join}"),
        )

    def _document(self, number: int, term: Text) -> Addend:
        if not self.model.in_view:
            return super()._document(number, term)
        lists, alias, columns = macros(self.dialect, "token_lists"), cell_name(number, "t"), self.columns
        tokens = term.tokens(self.dialect, term.document(self.rows.features))
        adds = {column: lists.sum(cell_of(number), alias, column, term.length_power) for column in columns}
        return Addend({cell_name(number): tokens}, adds, lists.join(self.tokens(number), alias, columns))
