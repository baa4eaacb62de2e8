"""The addends of the wide shape, sql/score/wide.sql: one join for each feature, or for each pack of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, number_text
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.codes import MOST_CODES, Code
from sqlnb.method.scoring import packs
from sqlnb.method.scoring.parts import Addend, Parameters, PerClass, Unscored


@dataclass
class Wide:
    """Makes the addends, and then the `relations` that they turned out to read."""

    model: Parameters
    rows: Unscored
    #: Whether evidence may be given less the first class's, which changes no probability and saves a column.
    relative: bool
    _pivoted: list[int] = field(default_factory=list)
    _coded: dict[int, Code] = field(default_factory=dict)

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

    def addends(self) -> Iterator[Addend]:
        spec = self.model.spec
        yield from filter(None, (self._lookup(number, term) for number, term in spec.of_kind(Lookup).items()))
        yield from packs.addends(self.model.dialect, self._packs, self._columns, self._adds)
        yield from (self._document(number, term) for number, term in spec.of_kind(Text).items())

    @cached_property
    def _packs(self) -> list[packs.Pack]:
        small = {number: code for number, code in self._coded.items() if code.size <= MOST_CODES + 2}
        return packs.packed(small, len(self._columns), in_view=self.rows.in_view)

    def _lookup(self, number: int, term: Lookup) -> Addend | None:
        """None if the term goes into a pack."""
        model, alias = self.model, cell_name(number, "t")
        conditions = term.conditions(self.rows.features, self.rows.given)
        known = model.fetched.vocabularies.get(number)
        codable = known and (model.dialect.vectorised or number in model.fetched.terms)
        code = term.code(number, self.rows.features, known) if known and codable else None
        code = code and code.when(conditions)
        if code is None:
            cells, key, family = term.key(number, self.rows.features).when(conditions)
            relation = self._evidence(number, family)
        elif model.dialect.vectorised:
            self._pivoted.append(number)
            self._coded[number] = code
            if code.size <= MOST_CODES + 2:
                return None
            cells, key, family = code.cells, code.sql, Family.INTEGER
            relation = self._sql.of_term("sqlnb_coded", number, Sql("w.value"), self._columns)
        else:
            cells, key, family = code.cells, code.sql, Family.INTEGER
            relation = self._written(number, family, code.values)
        return Addend(cells, Sql(self._sql.join(relation, alias, key, family)), self._adds(alias), alias)

    def _document(self, number: int, term: Text) -> Addend:
        dialect, alias = self.model.dialect, cell_name(number, "t")
        relation, adds = self._evidence(number, Family.TEXT), self._adds(alias)
        document, name, tokens = (
            term.document(self.rows.features),
            cell_name(number, "tokens"),
            cell_of(number, "tokens"),
        )
        cells, words = {name: term.tokens(dialect, document)}, None
        if self.rows.in_view and dialect.vectorised:
            lists = macros(dialect, "token_lists")
            sums = {
                f: [x and lists.sum(tokens, alias, x, term.length_power) for x in xs]
                for f, xs in adds.items()
            }
            return Addend(cells, Sql(lists.join(relation, alias, self._columns)), sums)
        if term.splits_at_spaces(dialect):
            cells, words, tokens = (
                {name: document},
                expand(dialect, "words", tokens),
                term.tokens(dialect, tokens),
            )
        cells[key := cell_name(number, "document")] = expand(dialect, "document_key", document)
        join = self._sql.tokens(relation, alias, self._columns, name, key, tokens, words, term.length_power)
        return Addend(cells, Sql(join), adds, rereads=True)

    def _evidence(self, number: int, key: Family) -> Sql:
        """A SELECT with a row for each of a term's values, given in the family of the key to match."""
        dialect = self.model.dialect
        if number in self.model.fetched.terms and not dialect.vectorised:
            known = self.model.fetched.vocabularies[number]
            return self._written(number, key, ((value, _as_key(value, key)) for value in known))
        self._pivoted.append(number)
        value = self._sql.as_key(Sql("w.value"), key)
        return Sql(self._sql.of_term("sqlnb_wide", number, value, self._columns))

    def _written(self, number: int, family: Family, keys: Iterable[tuple[str, Any]]) -> Sql:
        rows = {}
        for value, key in keys:
            if key is not None and (entry := self.model.fetched.entry(number, value)):
                first = entry["evidence"][0] if self.relative else 0
                rows[key] = [key, *(entry[f][k] - first * (f == "evidence") for f, k, _ in self._columns)]
        types = {"value": family} | {str(name): Family.FLOAT for *_, name in self._columns}
        return self.model.dialect.rows(types, list(rows.values()))

    def relations(self) -> Mapping[Sql, Sql]:
        model = self.model
        if not self._pivoted:
            return {}
        # A statement that is kept will meet more values than there are now.
        size = model.fetched.constants and sum(model.summary.size(number).values for number in self._pivoted)
        arguments = (
            model.fields,
            len(model.labels),
            self._columns,
            self.relative,
            model.dialect.vectorised and size,
        )
        wide = Sql(self._sql.pivoted(model.relation, self._pivoted, *arguments))
        return {
            Sql("sqlnb_wide"): wide,
            **packs.relations(model.dialect, self._coded, self._packs, self._columns),
        }


def _as_key(value: str, family: Family) -> Any:
    if family is Family.TEXT:
        return value
    if family is Family.FLOAT:
        return float(value) if number_text(float(value)) == value else None
    return int(value) if value.lstrip("-").isdigit() and -(2**63) <= int(value) < 2**63 else None
