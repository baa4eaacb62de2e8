"""Terms that take one value from each row: count by GROUP BY, score by one join."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Self

from sqlnb.columns import Column
from sqlnb.dialects import Sql
from sqlnb.kinds.base import Counting, Evidence, Explaining, Piece, Scoring, Term, batches, cell_name, cell_of
from sqlnb.render import render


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
        return [
            render(
                counting.dialect,
                "count/values",
                rows=counting.rows({cell_name(number): cells[number].group for number in pack}),
                weighted=counting.weighted,
                terms=pack,
                texts=[cells[number].grouped(cell_of(number)).text for number in pack],
            )
            for pack in _packs({number: term.size(counting) for number, term in terms.items()}, counting)
        ]

    def pieces(self, number: int, scoring: Scoring) -> list[Piece]:
        key, alias = self.cell(scoring.columns).key, cell_name(number, "t")
        relation = scoring.weights.lookup(number, key.family)
        join = render(
            scoring.dialect, "join", relation=relation, alias=alias, key=key._replace(sql=cell_of(number))
        )
        return [Piece({cell_name(number): key.sql}, join, scoring.weights.of(alias), alias)]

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
