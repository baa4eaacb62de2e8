"""A column of numbers, normally distributed in each class."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.limits import LARGEST
from sqlnb.core.render import render
from sqlnb.core.types import Reading
from sqlnb.method.columns import Column
from sqlnb.method.evidence import Entry, Evidence
from sqlnb.method.kinds.base import Amount, Counting, Term, Values, cell_name


@dataclass(frozen=True)
class Gaussian(Term):
    kind = "gaussian"
    methods = ("gaussian",)

    column: str
    #: Whether smoothing sets a least variance for each class. Format 1 had none.
    least_variance: bool = False

    @property
    def feature(self) -> str:
        return self.column

    @property
    def readings(self) -> Mapping[str, Reading]:
        return {self.column: Reading.NUMBER}

    def settings(self) -> Iterator[dict[str, Any]]:
        yield next(super().settings()) | {"n": 1 if self.least_variance else None}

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
            for some in chunked_items(terms, counting.scan_width or counting.dialect.max_joins)
        ]

    def amounts(self, number: int, columns: Mapping[str, Column]) -> list[Amount]:
        return [Amount(cell_name(number), columns[self.column].double, density=True)]

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        return []

    def entries(self, number: int, row: Values, evidence: Evidence) -> list[tuple[Entry, float]]:
        value, entry = row.get(self.column), evidence.entry(number, None)
        if value is None or entry is None:
            return []
        x = float(max(-LARGEST, min(value, LARGEST)))  # as in the dialects' `bounded`
        classes = zip(entry["evidence"], entry["mean"], entry["scale"], entry["shared"], strict=True)
        densities = [
            peak - (x - mean) * (scale * (x - mean) - (slope or 0)) for peak, mean, scale, slope in classes
        ]
        return [({"evidence": densities, "zeros": entry["zeros"]}, 1)]
