"""Numeric columns that are the counts of one multinomial: each column is a token, counted already."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, raising
from sqlnb.core.render import macros, render
from sqlnb.core.types import Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Amount, Counting, Term, Values, cell_name


def _negative(column: str) -> SqlnbError:
    return SqlnbError(f"Column {column!r} holds a negative count.", "Mend it, or leave it out of --counts.")


@dataclass(frozen=True)
class Counts(Term):
    kind = "counts"
    methods = ("frequency", "complement")

    columns: tuple[str, ...]
    complement: bool = False

    @property
    def method(self) -> str:
        return "complement" if self.complement else "frequency"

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
            i: macros(columns[name].dialect, "common/formulas").not_negative(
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
            for some in chunked_items(
                term._amounts(counting.columns), counting.scan_width or counting.dialect.max_joins
            )
        ]

    def amounts(self, number: int, columns: Mapping[str, Column]) -> list[Amount]:
        return [
            Amount(cell_name(i, f"x{number}_"), x, self.columns[i]) for i, x in self._amounts(columns).items()
        ]

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        amounts = {column: float(row[column]) for column in self.columns if row.get(column)}
        for column, amount in amounts.items():
            if amount < 0:
                raise _negative(column)
        return list(amounts.items())
