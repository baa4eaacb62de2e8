"""One to four columns together. A value reads like '[30, 45) & Sales | Male': the last part is given."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, render
from sqlnb.core.types import Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.axis import MISSING, Axis, category_text
from sqlnb.method.kinds.base import Counting, Values
from sqlnb.method.kinds.keys import JoinKey, Numbering, combined, parts_of
from sqlnb.method.kinds.lookup import Lookup


def joined(parts: Sequence[str], given: int) -> str:
    """Names of axes or of their values, in one string."""
    free = " & ".join(parts[: len(parts) - given])
    return f"{free} | {' & '.join(parts[-given:])}" if given else free


@dataclass(frozen=True)
class Combination(Lookup):
    kind = "combination"
    methods = ("combination",)

    name: str
    axes: tuple[Axis, ...]
    #: The term tells only what the last this many axes do not tell by themselves.
    given: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.alpha and self.given in range(len(self.axes))):
            raise ValueError("a combination needs smoothing, and an axis that is not given")

    @property
    def feature(self) -> str:
        return self.name

    @property
    def readings(self) -> Mapping[str, Reading]:
        return {axis.column: axis.reading for axis in self.axes}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        axes = [
            Axis(
                axis["column"],
                Reading(axis["reading"]),
                None if axis["cuts"] is None else tuple(axis["cuts"]),
            )
            for axis in fields["axes"]
        ]
        return super().from_json({**fields, "axes": axes})

    def _value(self, dialect: Dialect, names: Sequence[Sql]) -> Sql:
        parts = [names[0]]
        for i, name in enumerate(names[1:], 1):
            parts += [dialect.text(" | " if i == len(names) - self.given else " & "), name]
        return expand(dialect, "as_text", expand(dialect, "concat", parts))

    @classmethod
    def count(cls, terms: Mapping[int, Self], counting: Counting) -> list[Sql]:
        dialect, columns, selects = counting.dialect, counting.columns, []
        for pack, axes in _packs(terms, counting):
            names = {axis: axis.name_of_group(columns, Sql(f"r.{axis.alias}")) for axis in axes}
            selects.append(
                render(
                    dialect,
                    "count/combinations",
                    rows=counting.rows({axis.alias: axis.group(columns) for axis in axes}),
                    groups=[axis.alias for axis in axes],
                    weighted=counting.weighted,
                    terms=pack,
                    values=[terms[n]._value(dialect, [names[axis] for axis in terms[n].axes]) for n in pack],
                )
            )
        return selects

    @property
    def matched_features(self) -> Mapping[str, int]:
        return {axis.column: i for i, axis in enumerate(self.axes, 1) if axis.matched}

    def categories(self, values: Collection[str]) -> Mapping[str, Collection[str]]:
        parts = parts_of(" & ".join(values)) if values else []
        return {
            axis.column: set(map(category_text, set(parts[i :: len(self.axes)]) - {MISSING}))
            for i, axis in enumerate(self.axes)
            if not axis.bins
        }

    def text_key(self, number: int, columns: Mapping[str, Column]) -> JoinKey:
        names = [axis.name_of_key(columns, Sql(f"r.{axis.alias}")) for axis in self.axes]
        value = self._value(columns[self.axes[0].column].dialect, names)
        return JoinKey({axis.alias: axis.key(columns) for axis in self.axes}, value, Family.TEXT)

    def code(self, number: int, columns: Mapping[str, Column], numbering: Numbering) -> JoinKey | None:
        codes = [code for axis in self.axes if (code := axis.name_code(columns, numbering))]
        if len(codes) < len(self.axes) or math.prod(code.size for code in codes) >= 2**31:
            return None
        whole, strides = combined(codes)
        pairs = zip(codes, strides, strict=True)
        return whole._replace(digits=[{x: i * n for x, i in code.digits[0].items()} for code, n in pairs])

    def conditions(self, columns: Mapping[str, Column], given: Mapping[str, Sql]) -> dict[Sql, Sql]:
        """A blank cell is a value of its own, but a column that is not given at all tells nothing."""
        return {Sql(f"{axis.alias}_given"): given[axis.column] for axis in self.axes if axis.column in given}

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        if any(axis.column not in row for axis in self.axes):
            return []
        return [(joined([axis.name(row) for axis in self.axes], self.given), 1)]


def _packs(terms: Mapping[int, Combination], counting: Counting) -> Iterator[tuple[list[int], list[Axis]]]:
    """Terms with few values between them share a GROUP BY, and so a pass over the table."""
    waiting = dict(sorted(terms.items(), key=lambda item: -len(item[1].axes)))
    while waiting:
        pack, axes = list[int](), list[Axis]()
        for number, term in list(waiting.items()):
            wider = list(dict.fromkeys([*axes, *term.axes]))
            groups = counting.classes * math.prod(axis.size(counting) + 1 for axis in wider)
            if not pack or wider == axes or groups <= counting.dialect.pack_groups:
                pack.append(number)
                axes = wider
                del waiting[number]
        yield pack, axes
