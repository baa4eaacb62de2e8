"""The wide shape on an engine that runs a row at a time. Evidence that has been fetched is written out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import add
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family, number_text
from sqlnb.method.kinds.codes import MOST_CODES, Code
from sqlnb.method.kinds.combination import parts_of
from sqlnb.method.scoring.packs import CACHED_NUMBERS, Pack, packed
from sqlnb.method.scoring.parts import Addend
from sqlnb.method.scoring.wide import Wide

#: The most rows of a pack, all of which Python sums and the engine parses.
_MOST_ROWS = 256
#: With more columns of evidence than this, one join costs less than an array for each.
_MOST_ARRAYS = 6


class Written(Wide):
    def may_code(self, number: int) -> bool:
        return number in self.model.fetched.terms

    def evidence(self, number: int, family: Family) -> Sql:
        if number not in self.model.fetched.terms:
            return super().evidence(number, family)
        return self._rows(family, self._numbers(number, partial(_as_key, family)))

    def coded(self, codes: Mapping[int, Code]) -> Iterator[Addend]:
        most = min(_MOST_ROWS, CACHED_NUMBERS // max(len(self.columns), 1))
        for pack in packed(self.dialect, codes, most):
            cells, code, size, _ = pack.code
            if self.dialect.arrays and size <= MOST_CODES and len(self.columns) <= _MOST_ARRAYS:
                columns = zip(*self._sums(pack, codes, every_code=True).values(), strict=True)
                items = (Sql(f"({self.dialect.array(x, Family.FLOAT)})[{code} + 1]") for x in columns)
                adds = {name: [x and next(items) for x in xs] for name, xs in self.adds(code).items()}
                yield Addend(cells, None, adds, certain=True)
            else:
                # A code without a value must not silence the rest of its pack.
                rows = self._rows(Family.INTEGER, self._sums(pack, codes, every_code=len(pack.strides) > 1))
                yield self.joined(min(pack.strides), cells, rows, code, Family.INTEGER)

    def _sums(self, pack: Pack, codes: Mapping[int, Code], *, every_code: bool) -> dict[int, list[float]]:
        """What a pack has in each column, by its code. With `every_code` they are all there, in order."""
        nothing = [0.0] * len(self.columns)
        sums = {0: nothing}
        for number, stride in pack.strides.items():
            own = dict.fromkeys(range(codes[number].size), nothing) if every_code else {}
            own |= self._numbers(number, partial(_code_of, codes[number].digits))
            sums = {i + j * stride: list(map(add, x, y)) for j, y in own.items() for i, x in sums.items()}
        return sums

    def _numbers(self, number: int, key_of: Callable[[str], Any]) -> dict[Any, list[float]]:
        """What a term has in each column, by the keys of its values."""
        rows = {}
        for value in self.model.fetched.vocabularies[number]:
            if (key := key_of(value)) is not None and (entry := self.model.fetched.entry(number, value)):
                first = entry["evidence"][0] if self.relative else 0
                rows[key] = [entry[f][k] - first * (f == "evidence") for f, k, _ in self.columns]
        return rows

    def _rows(self, family: Family, rows: Mapping[Any, list[float]]) -> Sql:
        types = {"value": family} | {str(name): Family.FLOAT for *_, name in self.columns}
        return self.dialect.rows(types, [[key, *numbers] for key, numbers in rows.items()])


def _code_of(digits: Sequence[Mapping[str, int]], value: str) -> int | None:
    parts = parts_of(value) if len(digits) > 1 else [value]
    found = [digit[part] for digit, part in zip(digits, parts, strict=True) if part in digit]
    return sum(found) if len(found) == len(parts) else None


def _as_key(family: Family, value: str) -> Any:
    if family is Family.TEXT:
        return value
    if family is Family.FLOAT:
        return float(value) if number_text(float(value)) == value else None
    return int(value) if value.lstrip("-").isdigit() and -(2**63) <= int(value) < 2**63 else None
