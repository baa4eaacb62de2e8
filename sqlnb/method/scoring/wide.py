"""The addends of the wide shape, sql/score/wide.sql: one join for each feature, or for each pack of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, Reading
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.codes import Code
from sqlnb.method.scoring.parts import ROW_ID, Addend, Parameters, PerClass, Unscored


class Wide(ABC):
    """Has the `addends`, and the `relations` of the WITH clause that they read.

    `relative` evidence is given less the first class's, which changes no probability and saves a column.
    """

    def __init__(self, model: Parameters, rows: Unscored, *, relative: bool) -> None:
        self.model, self.rows, self.relative = model, rows, relative
        self.dialect, self.sql = model.dialect, macros(model.dialect, "score/wide")
        every = [(name, k, Sql(f"{name}{k}")) for name in model.fields for k in range(len(model.labels))]
        #: The field, class and name of each column of evidence.
        self.columns = every[1:] if relative else every
        #: The terms that sqlnb_wide has to hold.
        self.shared: list[int] = []
        self.relations: dict[Sql, Sql] = {}
        self.addends = list(self._addends())
        if self.shared:
            self.relations = {Sql("sqlnb_wide"): self._pivoted(self.shared), **self.relations}

    @abstractmethod
    def may_code(self, number: int) -> bool:
        """Whether this term's values are fixed for as long as the statement is used."""

    @abstractmethod
    def coded(self, codes: Mapping[int, Code]) -> Iterator[Addend]:
        """The addends of the terms that have codes."""

    def _addends(self) -> Iterator[Addend]:
        model, features, codes = self.model, self.rows.features, dict[int, Code]()
        for number, term in model.spec.of_kind(Lookup).items():
            conditions = term.conditions(features, self.rows.given)
            if self.may_code(number) and (code := term.code(number, features, model.categories)):
                codes[number] = code.when(conditions)
            else:
                cells, key, family = term.key(number, features).when(conditions)
                yield self.joined(number, cells, self.evidence(number, family), key, family)
        yield from (self.document(number, term) for number, term in model.spec.of_kind(Text).items())
        yield from self.coded(codes)

    def adds(self, alias: Sql) -> PerClass:
        adds = self.model.columns_of(alias)
        if self.relative:
            adds["evidence"][0] = None
        return adds

    def joined(
        self, number: int, cells: Mapping[Sql, Sql], relation: Sql, key: Sql, family: Family
    ) -> Addend:
        alias = cell_name(number, "t")
        return Addend(cells, Sql(self.sql.join(relation, alias, key, family)), self.adds(alias), alias)

    def document(self, number: int, term: Text) -> Addend:
        dialect, alias, name = self.dialect, cell_name(number, "t"), cell_name(number, "document")
        relation, cell = self.evidence(number, Family.TEXT), cell_of(number, "document")
        words = term.splits_at_spaces(dialect) and expand(dialect, "words", cell)
        key = expand(dialect, "document_key", cell, term.reading is Reading.TEXT and not words)
        tokens = term.tokens(dialect, cell)
        join = self.sql.tokens(relation, alias, self.columns, name, key, tokens, words, term.length_power)
        cells = {name: term.document(self.rows.features), ROW_ID: expand(dialect, "row_number")}
        return Addend(cells, Sql(join), self.adds(alias), rereads=True)

    def evidence(self, number: int, family: Family) -> Sql:
        """A SELECT with a row for each of a term's values, given in the family of the key to match."""
        if not self.model.indexed:
            self.shared.append(number)
        relation = f"({self._pivoted([number])})" if self.model.indexed else "sqlnb_wide"
        return self.of_term(relation, number, self.sql.as_key(Sql("w.value"), family))

    def of_term(self, relation: str, number: int, key: Sql) -> Sql:
        return Sql(self.sql.of_term(relation, number, key, self.columns, self.size_hint(number)))

    def size_hint(self, number: int) -> int | None:
        """How many values the planner is told that a term has, if it is told."""
        return None

    def _pivoted(self, terms: list[int]) -> Sql:
        model, classes = self.model, len(self.model.labels)
        return Sql(
            self.sql.pivoted(model.relation, terms, model.fields, classes, self.columns, self.relative)
        )
