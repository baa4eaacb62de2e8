"""Numeric columns that are the counts of one multinomial: each column is a token, counted already."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from sqlnb.core.batches import batches
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, raising
from sqlnb.core.render import macros, render
from sqlnb.core.types import Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import (
    Counting,
    Evidence,
    Explaining,
    Piece,
    Scoring,
    Term,
    Values,
    cell_name,
    cell_of,
)


def _negative(column: str) -> SqlnbError:
    return SqlnbError(f"Column {column!r} holds a negative count.", "Mend it, or leave it out of --counts.")


@dataclass(frozen=True)
class Counts(Term):
    kind = "counts"
    methods = ("frequency",)

    columns: tuple[str, ...]

    @property
    def feature(self) -> str:
        return self.kind

    @property
    def features(self) -> Mapping[str, str]:
        return dict.fromkeys(self.columns, self.kind)

    @property
    def readings(self) -> Mapping[str, Reading]:
        return dict.fromkeys(self.columns, Reading.NUMBER)

    def settings(self) -> Iterator[dict[str, Any]]:
        yield from super().settings()
        # A column of zeros has no count, yet belongs to the vocabulary.
        yield from ({"part": "value", "value": column, "n": 0} for column in self.columns)

    def _amounts(self, columns: Mapping[str, Column]) -> dict[int, Sql]:
        return {
            i: macros(columns[name].dialect, "formulas").not_negative(
                columns[name].double, raising(_negative(name))
            )
            for i, name in enumerate(self.columns)
        }

    @classmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        return [
            render(
                counting.dialect,
                "count/columns",
                rows=counting.rows({cell_name(i): amount for i, amount in some.items()}),
                term=number,
                names={i: term.columns[i] for i in some},
            )
            for number, term in terms.items()
            for some in batches(term._amounts(counting.columns), counting.dialect.max_joins)
        ]

    def pieces(self, number: int, scoring: Scoring) -> list[Piece]:
        pieces, times = [], macros(scoring.dialect, "formulas").times
        for i, amount in self._amounts(scoring.columns).items():
            alias, prefix = cell_name(i, f"t{number}_"), f"x{number}_"
            if found := scoring.weights.constants(number, alias, scoring.weights.fields, self.columns[i]):
                adds = {field: [times(cell_of(i, prefix), x) for x in xs] for field, xs in found[1].items()}
                pieces.append(Piece({cell_name(i, prefix): amount}, found[0], adds, alias))
        return pieces

    @classmethod
    def explain(cls, terms: Mapping[int, Self], explaining: Explaining) -> list[Evidence]:
        return [
            Evidence(
                {cell_name(i, f"x{number}_"): amount for i, amount in some.items()},
                render(
                    explaining.dialect,
                    "explain/cells",
                    on=explaining,
                    terms=[number] * len(some),
                    values=[explaining.dialect.text(term.columns[i]) for i in some],
                    amounts=[cell_of(i, f"x{number}_") for i in some],
                ),
            )
            for number, term in terms.items()
            for some in batches(term._amounts(explaining.columns), explaining.dialect.max_joins)
        ]

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        amounts = {column: float(row[column]) for column in self.columns if row.get(column)}
        for column, amount in amounts.items():
            if amount < 0:
                raise _negative(column)
        return list(amounts.items())
