"""A column of numbers, normally distributed in each class."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from sqlnb.core.batches import batches
from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros, render, spell
from sqlnb.core.types import Family, Reading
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
from sqlnb.method.weights import Entry, TermWeights

#: Larger numbers are read as this, as in the dialects' `bounded`.
LARGEST = 1e100


@dataclass(frozen=True)
class Gaussian(Term):
    kind = "gaussian"
    methods = ("gaussian",)

    column: str

    @property
    def feature(self) -> str:
        return self.column

    @property
    def readings(self) -> Mapping[str, Reading]:
        return {self.column: Reading.NUMBER}

    @classmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        return [
            render(
                counting.dialect,
                "count/moments",
                rows=counting.rows(
                    {cell_name(n): counting.columns[t.column].double for n, t in some.items()}
                ),
                two_passes=counting.weighted or not counting.dialect.stable_variance,
                centres={number: counting.centres[term.column] for number, term in some.items()},
            )
            for some in batches(terms, counting.dialect.max_joins)
        ]

    def pieces(self, number: int, scoring: Scoring) -> list[Piece]:
        alias = cell_name(number, "t")
        constants = scoring.weights.constants(number, alias, ("weight", "mean", "scale"))
        if constants is None:
            return []
        join, fields = constants
        density = macros(scoring.dialect, "formulas").log_density
        adds = [density(cell_of(number), *of_class) for of_class in zip(*fields.values(), strict=True)]
        return [
            Piece({cell_name(number): scoring.columns[self.column].double}, join, {"weight": adds}, alias)
        ]

    @classmethod
    def explain(cls, terms: Mapping[int, Self], explaining: Explaining) -> list[Evidence]:
        dialect = explaining.dialect
        density = macros(dialect, "formulas").log_density(
            *map(Sql, ("c.amount", "w.weight", "w.mean", "w.scale"))
        )
        return [
            Evidence(
                {cell_name(number): explaining.columns[term.column].double for number, term in some.items()},
                render(
                    dialect,
                    "explain/cells",
                    on=explaining,
                    terms=list(some),
                    values=[spell(dialect, "number_text", cell_of(number), Family.FLOAT) for number in some],
                    amounts=list(map(cell_of, some)),
                ),
                keyed=False,
                contribution=density,
            )
            for some in batches(terms, dialect.max_joins)
        ]

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        return []

    def evidence(self, row: Values, weights: TermWeights) -> list[tuple[Entry, float]]:
        value, entry = row.get(self.column), weights.get(None)
        if value is None or entry is None:
            return []
        x = float(max(-LARGEST, min(value, LARGEST)))
        classes = zip(entry["weight"], entry["mean"], entry["scale"], strict=True)
        densities = [peak - (x - mean) * scale * (x - mean) for peak, mean, scale in classes]
        return [({"weight": densities, "zeros": entry["zeros"]}, 1)]
