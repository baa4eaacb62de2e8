"""The addends of the wide shape, sql/score/wide.sql: one join for each feature, or for each pack of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import add
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, Reading, number_text
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.codes import MOST_CODES, Code
from sqlnb.method.kinds.combination import parts_of
from sqlnb.method.scoring import packs
from sqlnb.method.scoring.parts import Addend, Parameters, PerClass, Unscored

#: With more columns of evidence than this, one join costs less than an array for each.
_MOST_ARRAYS = 6


@dataclass
class Wide:
    """Makes the addends, and then the `relations` that they turned out to read."""

    model: Parameters
    rows: Unscored
    #: Whether evidence may be given less the first class's, which changes no probability and saves a column.
    relative: bool
    relations: dict[Sql, Sql] = field(default_factory=dict)
    #: The terms that sqlnb_wide has to hold.
    _shared: list[int] = field(default_factory=list)

    @cached_property
    def _columns(self) -> list[tuple[str, int, Sql]]:
        """The field, class and name of each column of evidence."""
        classes = range(len(self.model.labels))
        return [(name, k, Sql(f"{name}{k}")) for name in self.model.fields for k in classes][self.relative :]

    @cached_property
    def _sql(self) -> Any:
        return macros(self.model.dialect, "score/wide")

    def _adds(self, alias: Sql) -> PerClass:
        adds = self.model.columns_of(alias)
        if self.relative:
            adds["evidence"][0] = None
        return adds

    def _joined(
        self, cells: Mapping[Sql, Sql], relation: Sql, key: Sql, family: Family, alias: Sql
    ) -> Addend:
        return Addend(cells, Sql(self._sql.join(relation, alias, key, family)), self._adds(alias), alias)

    def addends(self) -> Iterator[Addend]:
        model, features, codes = self.model, self.rows.features, dict[int, Code]()
        for number, term in model.spec.of_kind(Lookup).items():
            conditions = term.conditions(features, self.rows.given)
            codable = model.fetched.constants if model.dialect.vectorised else number in model.fetched.terms
            if codable and (code := term.code(number, features, model.categories)):
                codes[number] = code.when(conditions)
            else:
                cells, key, family = term.key(number, features).when(conditions)
                yield self._joined(cells, self._evidence(number, family), key, family, cell_name(number, "t"))
        yield from (self._document(number, term) for number, term in model.spec.of_kind(Text).items())
        yield from self._packs_in_sql(codes) if model.dialect.vectorised else self._written_packs(codes)
        if self._shared:
            self.relations = {Sql("sqlnb_wide"): self._pivoted(self._shared), **self.relations}

    def _packs_in_sql(self, codes: Mapping[int, Code]) -> Iterator[Addend]:
        dialect, small = self.model.dialect, {}
        for number, code in codes.items():
            if code.size <= MOST_CODES + 2:
                small[number] = code
            else:
                relation = self._of_term("sqlnb_coded", number, Sql("w.value"))
                yield self._joined(code.cells, relation, code.sql, Family.INTEGER, cell_name(number, "t"))
        packed = packs.packed(dialect, small, len(self._columns), self.rows.in_view)
        yield from packs.addends(dialect, packed, self._columns, self._adds)
        self._shared += codes
        self.relations |= packs.relations(dialect, codes, packed, self._columns)

    def _written_packs(self, codes: Mapping[int, Code]) -> Iterator[Addend]:
        dialect, nothing = self.model.dialect, [0.0] * len(self._columns)
        for (cells, code, size, _), strides in packs.packed(dialect, codes, len(nothing), self.rows.in_view):
            listed = dialect.arrays and size <= MOST_CODES and len(nothing) <= _MOST_ARRAYS
            sums = {0: nothing}
            for number, stride in strides.items():
                # A code without a value needs a place in an array, and must not silence the rest of its pack.
                own = dict.fromkeys(range(codes[number].size if listed or len(strides) > 1 else 0), nothing)
                own |= self._numbers(number, partial(_code_of, codes[number].digits))
                sums = {i + j * stride: list(map(add, x, y)) for j, y in own.items() for i, x in sums.items()}
            if listed:
                arrays = (dialect.array(column, Family.FLOAT) for column in zip(*sums.values(), strict=True))
                items = (Sql(f"({array})[{code} + 1]") for array in arrays)
                adds = {name: [x and next(items) for x in xs] for name, xs in self._adds(code).items()}
                yield Addend(cells, None, adds, certain=True)
            else:
                relation = self._written(Family.INTEGER, sums)
                yield self._joined(cells, relation, code, Family.INTEGER, cell_name(number, "t"))

    def _document(self, number: int, term: Text) -> Addend:
        dialect, alias, name = self.model.dialect, cell_name(number, "t"), cell_name(number, "document")
        relation, adds = self._evidence(number, Family.TEXT), self._adds(alias)
        document, cell = term.document(self.rows.features), cell_of(number, "document")
        if self.rows.in_view and dialect.vectorised:
            lists = macros(dialect, "token_lists")
            sums = {
                f: [x and lists.sum(cell, alias, x, term.length_power) for x in xs] for f, xs in adds.items()
            }
            join = lists.join(relation, alias, self._columns)
            return Addend({name: term.tokens(dialect, document)}, Sql(join), sums)
        words = term.splits_at_spaces(dialect) and expand(dialect, "words", cell)
        alike = term.reading is Reading.TEXT and not words
        cells = {name: document, Sql("row_id"): expand(dialect, "row_number")}
        key, tokens = expand(dialect, "document_key", cell, alike), term.tokens(dialect, cell)
        join = self._sql.tokens(relation, alias, self._columns, name, key, tokens, words, term.length_power)
        return Addend(cells, Sql(join), adds, rereads=True)

    def _evidence(self, number: int, family: Family) -> Sql:
        """A SELECT with a row for each of a term's values, given in the family of the key to match."""
        model = self.model
        if number in model.fetched.terms and not model.dialect.vectorised:
            return self._written(family, self._numbers(number, partial(_as_key, family)))
        if not model.indexed:
            self._shared.append(number)
        relation = f"({self._pivoted([number])})" if model.indexed else "sqlnb_wide"
        return self._of_term(relation, number, self._sql.as_key(Sql("w.value"), family))

    def _of_term(self, relation: str, number: int, key: Sql) -> Sql:
        # A statement that is kept will meet more values than there are now.
        fixed = self.model.dialect.vectorised and self.model.fetched.constants
        size = fixed and self.model.summary.size(number).values
        return Sql(self._sql.of_term(relation, number, key, self._columns, size))

    def _pivoted(self, terms: list[int]) -> Sql:
        model = self.model
        return Sql(
            self._sql.pivoted(
                model.relation, terms, model.fields, len(model.labels), self._columns, self.relative
            )
        )

    def _numbers(self, number: int, key_of: Callable[[str], Any]) -> dict[Any, list[float]]:
        """What a fetched term has in each column, by the keys of its values."""
        rows = {}
        for value in self.model.fetched.vocabularies[number]:
            if (key := key_of(value)) is not None and (entry := self.model.fetched.entry(number, value)):
                first = entry["evidence"][0] if self.relative else 0
                rows[key] = [entry[f][k] - first * (f == "evidence") for f, k, _ in self._columns]
        return rows

    def _written(self, family: Family, rows: Mapping[Any, list[float]]) -> Sql:
        types = {"value": family} | {str(name): Family.FLOAT for *_, name in self._columns}
        return self.model.dialect.rows(types, [[key, *numbers] for key, numbers in rows.items()])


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
