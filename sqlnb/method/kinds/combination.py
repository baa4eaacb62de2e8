"""One to four columns together. A value reads like '[30, 45) & Sales | Male': the last part is given."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlnb.core.batches import batches
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import macros, render, spell
from sqlnb.core.types import Family, Reading
from sqlnb.method.kinds.axis import Axis, category_text
from sqlnb.method.kinds.base import Counting, Evidence, Explaining, Piece, Scoring, Term, Values, cell_name

_SEPARATOR = re.compile(" [&|] ")


def joined(parts: Sequence[str], given: int) -> str:
    """Names of axes or of their values, in one string."""
    free = " & ".join(parts[: len(parts) - given])
    return f"{free} | {' & '.join(parts[-given:])}" if given else free


@dataclass(frozen=True)
class Combination(Term):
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
        pieces = [names[0]]
        for i, name in enumerate(names[1:], 1):
            pieces += [dialect.text(" | " if i == len(names) - self.given else " & "), name]
        return spell(dialect, "as_text", spell(dialect, "concat", pieces))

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

    def _row_value(self, on: Scoring | Explaining) -> Sql:
        return self._value(
            on.dialect, [axis.name_of_key(on.columns, Sql(f"r.{axis.alias}")) for axis in self.axes]
        )

    def pieces(self, number: int, scoring: Scoring) -> list[Piece]:
        weights, alias = scoring.weights, cell_name(number, "t")
        if number in weights.known:
            cells, relation, keys = self._coded(number, scoring)
        else:
            cells = {axis.alias: axis.key(scoring.columns) for axis in self.axes}
            relation = weights.lookup(number, Family.TEXT)
            keys = {"value": (self._row_value(scoring), Family.TEXT)}
        join = Sql(macros(scoring.dialect, "cells").join(relation, alias, keys))
        return [Piece(cells, join, weights.of(alias), alias)]

    def _coded(
        self, number: int, scoring: Scoring
    ) -> tuple[dict[Sql, Sql], Sql, dict[str, tuple[Sql, Family]]]:
        """Cells, weights and join keys. With its values at hand, a term can be keyed by one integer,
        which joins several times faster than each row's value spelled out."""
        parts = {
            value: _SEPARATOR.split(value) for value in scoring.weights.known[number] if value is not None
        }
        codings = [
            axis.coding(scoring.columns, {names[i] for names in parts.values()})
            for i, axis in enumerate(self.axes)
        ]
        strides = [math.prod(coding.size for coding in codings[:i]) for i in range(len(codings))]
        offsets = [
            {name: code * x for name, code in c.codes.items()} for c, x in zip(codings, strides, strict=True)
        ]
        spelled = {i: coding.text_cell for i, coding in enumerate(codings) if coding.text_cell}

        def split(value: str) -> list[str | int]:
            names = parts[value]
            return [sum(map(dict.__getitem__, offsets, names)), *[category_text(names[i]) for i in spelled]]

        addends = [(Sql(f"r.{coding.code_cell}"), x) for coding, x in zip(codings, strides, strict=True)]
        keys = {"code": (Sql(macros(scoring.dialect, "cells").code(addends)), Family.INTEGER)}
        keys |= {f"value{i}": (Sql(f"r.{cell}"), Family.TEXT) for i, cell in spelled.items()}
        relation = scoring.weights.written(number, {name: key[1] for name, key in keys.items()}, split)
        return {name: cell for coding in codings for name, cell in coding.cells.items()}, relation, keys

    @classmethod
    def explain(cls, terms: Mapping[int, Self], explaining: Explaining) -> list[Evidence]:
        return [
            Evidence(
                {axis.alias: axis.key(explaining.columns) for term in some.values() for axis in term.axes},
                render(
                    explaining.dialect,
                    "explain/cells",
                    on=explaining,
                    terms=list(some),
                    values=[term._row_value(explaining) for term in some.values()],
                    amounts=[Sql("1")] * len(some),
                ),
            )
            for some in batches(terms, explaining.dialect.max_joins)
        ]

    def keys(self, row: Values) -> list[tuple[str | None, float]]:
        return [(joined([axis.name(row) for axis in self.axes], self.given), 1)]


def _packs(terms: Mapping[int, Combination], counting: Counting) -> Iterator[tuple[list[int], list[Axis]]]:
    """Terms with few values between them share a GROUP BY, and so a pass over the table."""
    waiting = dict(terms)
    while waiting:
        pack, axes = list[int](), list[Axis]()
        for number, term in list(waiting.items()):
            wider = list(dict.fromkeys([*axes, *term.axes]))
            groups = counting.classes * math.prod(axis.size(counting) for axis in wider)
            if not pack or groups <= counting.dialect.pack_groups:
                pack.append(number)
                axes = wider
                del waiting[number]
        yield pack, axes
