"""The addends of the wide shape, sql/score/wide.sql: one join for each feature, or for each pack of them."""

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, Reading
from sqlnb.method.kinds import Lookup, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.keys import MOST_CODES, JoinKey
from sqlnb.method.scoring import packs
from sqlnb.method.scoring.parts import ROW_ID, Addend, Parameters, Unscored, read_from

#: With more columns of evidence than this, one join costs less than an array for each.
_MOST_ARRAYS = 6


class Wide:
    """Has the `addends`, and the `relations` of the WITH clause that they read.

    A term's evidence is written out if it was fetched, and else pivoted from the model. A vectorised engine pivots it
    all, in less time than it would parse it, and sums the terms that have small codes into packs.
    `relative` evidence is given less the first class's, which changes no probability and saves a column.
    """

    def __init__(self, model: Parameters, rows: Unscored, *, relative: bool) -> None:
        self.model, self.rows, self.relative = model, rows, relative
        self.columns = {name: x for name, x in model.columns.items() if x != ("evidence", 0) or not relative}
        self.dialect, self.sql = model.dialect, macros(model.dialect, "score/wide")
        self.written = {} if self.dialect.vectorised else model.fetched.terms
        keys = {number: self._key(number, term) for number, term in model.spec.of_kind(Lookup).items()}
        codes = {number: key for number, key in keys.items() if key.is_code and number not in self.written}
        small = {number: code for number, code in codes.items() if code.size <= MOST_CODES + 2}
        texts, self.relations = model.spec.of_kind(Text), dict[Sql, Sql]()
        if not model.indexed and (terms := sorted({*keys, *texts} - self.written.keys())):
            wide = self.sql.pivoted(model, terms, self.columns, relative)
            self.relations[Sql("sqlnb_wide")] = packs.coded(self.dialect, wide, codes) if codes else wide
        self.addends = [self._joined(number, key) for number, key in keys.items() if number not in small]
        self.addends += [self._document(number, term) for number, term in texts.items()]
        if small:
            summed, addends = packs.packed(self.dialect, small, self.columns, rows.in_view)
            self.relations[Sql("sqlnb_packs")] = summed
            self.addends += addends

    def _key(self, number: int, term: Lookup) -> JoinKey:
        """A code, if the term's values are at hand."""
        features = self.rows.features
        at_hand = not self.model.follows if self.dialect.vectorised else number in self.written
        code = term.code(number, features, self.model.categories) if at_hand else None
        return (code or term.key(number, features)).when(term.conditions(features, self.rows.given))

    def _joined(self, number: int, key: JoinKey) -> Addend:
        in_arrays = self.dialect.arrays and 0 < key.size <= MOST_CODES and len(self.columns) <= _MOST_ARRAYS
        if number in self.written and in_arrays:
            rows, nothing = self._numbers(number, key), [0.0] * len(self.columns)
            lists = zip(*(rows.get(code, nothing) for code in range(key.size)), strict=True)
            items = (Sql(f"({self.dialect.array(x, Family.FLOAT)})[{key.sql} + 1]") for x in lists)
            return Addend(key.cells, dict(zip(self.columns, items, strict=True)), certain=True)
        join = self.sql.join(self._evidence(number, key), alias := cell_name(number, "t"), key)
        return Addend(key.cells, read_from(alias, self.columns), join, alias)

    def _document(self, number: int, term: Text) -> Addend:
        dialect, columns, alias = self.dialect, self.columns, cell_name(number, "t")
        name, cell, document = cell_name(number), cell_of(number), term.document(self.rows.features)
        evidence = self._evidence(number, JoinKey({}, Sql("t.token"), Family.TEXT))
        if self.rows.in_view and dialect.vectorised:
            lists = macros(dialect, "token_lists")
            adds = {column: lists.sum(cell, alias, column, term.length_power) for column in columns}
            return Addend({name: term.tokens(dialect, document)}, adds, lists.join(evidence, alias, columns))
        words = term.splits_at_spaces(dialect) and expand(dialect, "words", cell)
        key = expand(dialect, "document_key", cell, term.reading is Reading.TEXT and not words)
        join = self.sql.tokens(evidence, alias, columns, name, key, term, words, self.rows.in_view)
        return Addend(
            {name: document, ROW_ID: expand(dialect, "row_number")}, read_from(alias, columns), join
        )

    def _evidence(self, number: int, key: JoinKey) -> Sql:
        """A SELECT of `columns` for each of a term's values, with the key that a row has for it as `value`."""
        if number not in self.written:
            return Sql(self.sql.of_term(self.model, number, key, self.columns, self.relative))
        types = {"value": key.family} | dict.fromkeys(self.columns, Family.FLOAT)
        return self.dialect.rows(types, [[x, *numbers] for x, numbers in self._numbers(number, key).items()])

    def _numbers(self, number: int, key: JoinKey) -> dict[object, list[float]]:
        """The same for a term that is written out, by key."""
        term, rows = self.written[number], dict[object, list[float]]()
        for value in term.values:
            if (found := key.of(value)) is not None and (entry := term.entry(value)):
                first = entry["evidence"][0] if self.relative else 0
                rows[found] = [entry[f][k] - first * (f == "evidence") for f, k in self.columns.values()]
        return rows
