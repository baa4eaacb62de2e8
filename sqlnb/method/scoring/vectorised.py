"""The wide shape on an engine that runs a column at a time: packs.sql and token_lists.sql of sql/dialects/duckdb/."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family
from sqlnb.method.kinds import Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.codes import MOST_CODES, MOST_JOINS, Code
from sqlnb.method.scoring.packs import CACHED_NUMBERS, Pack, packed
from sqlnb.method.scoring.parts import Addend
from sqlnb.method.scoring.wide import Wide

#: A pack may always have this many rows, however many classes there are.
_ROWS = 256
#: Summing large packs would delay a view's reader who wants one row, and cost more than it saves if they are many.
_FEWER_ROWS = 64


class Vectorised(Wide):
    def may_code(self, number: int) -> bool:
        return not self.model.follows

    def size_hint(self, number: int) -> int | None:
        return None if self.model.follows else self.model.summary.size(number).values

    def document(self, number: int, term: Text) -> Addend:
        if not self.rows.in_view:
            return super().document(number, term)
        lists, alias, cell = (
            macros(self.dialect, "token_lists"),
            cell_name(number, "t"),
            cell_of(number, "tokens"),
        )
        sums = {
            f: [x and lists.sum(cell, alias, x, term.length_power) for x in xs]
            for f, xs in self.adds(alias).items()
        }
        cells = {cell_name(number, "tokens"): term.tokens(self.dialect, term.document(self.rows.features))}
        return Addend(cells, Sql(lists.join(self.evidence(number, Family.TEXT), alias, self.columns)), sums)

    def coded(self, codes: Mapping[int, Code]) -> Iterator[Addend]:
        small = {number: code for number, code in codes.items() if code.size <= MOST_CODES + 2}
        for number in sorted(codes.keys() - small.keys()):
            relation = self.of_term("sqlnb_coded", number, Sql("w.value"))
            yield self.joined(number, codes[number].cells, relation, codes[number].sql, Family.INTEGER)
        most = max(_ROWS, CACHED_NUMBERS // max(len(self.columns), 1))
        packs = packed(
            self.dialect, small, _FEWER_ROWS if self.rows.in_view or len(small) > MOST_JOINS else most
        )
        if codes:
            self.shared += codes
            self._define(codes, packs)
        yield from self._by_joins(packs) if len(packs) <= MOST_JOINS else [self._by_lists(packs)]

    def _by_joins(self, packs: Sequence[Pack]) -> Iterator[Addend]:
        for i, (code, _) in enumerate(packs):
            join = macros(self.dialect, "packs").join(i, code.size, alias := cell_name(i, "pack"), code.sql)
            yield Addend(code.cells, Sql(join), self.adds(alias), certain=True)

    def _by_lists(self, packs: Sequence[Pack]) -> Addend:
        alias, starts = Sql("packs"), accumulate((pack.code.size for pack in packs), initial=1)
        positions = [f"{pack.code.sql} + {start}" for pack, start in zip(packs, starts, strict=False)]
        sums = {
            name: [
                x and expand(self.dialect, "sum_all", [Sql(f"{x}[{at}]") for at in positions]) for x in lists
            ]
            for name, lists in self.adds(alias).items()
        }
        cells = {name: cell for pack in packs for name, cell in pack.code.cells.items()}
        return Addend(
            cells, Sql(macros(self.dialect, "packs").lists(self.columns, alias)), sums, certain=True
        )

    def _define(self, codes: Mapping[int, Code], packs: Sequence[Pack]) -> None:
        sql, rows, whole = macros(self.dialect, "packs"), self.dialect.rows, Family.INTEGER
        parted = {number: code.digits for number, code in codes.items() if len(code.digits) > 1}
        values = [
            (n, *pair) for n, code in codes.items() if n not in parted for pair in code.digits[0].items()
        ]
        members = [
            (i, pack.code.size, number, stride, codes[number].size)
            for i, pack in enumerate(packs)
            for number, stride in pack.strides.items()
        ]
        coded = sql.coded(rows({"term": whole, "value": Family.TEXT, "code": whole}, values), parted)
        summed = sql.summed(
            rows(dict.fromkeys(("pack", "total", "term", "stride", "size"), whole), members), self.columns
        )
        self.relations |= {Sql("sqlnb_coded"): Sql(coded), Sql("sqlnb_packs"): Sql(summed)}
