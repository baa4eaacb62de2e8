"""The addends of the wide shape, sql/score/wide.sql: one lookup for each term, in a column for each class."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros
from sqlnb.core.types import Family, Reading
from sqlnb.method.kinds import Lookup, Term, Text
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.keys import Codes, JoinKey
from sqlnb.method.scoring.parts import ROW_ID, Addend, Parameters, Unscored, read_from
from sqlnb.method.scoring.plan import SMALL

#: The relation with the evidence of the terms that are not written out, where the model table has no index.
PIVOTED = Sql("sqlnb_wide")
#: With more columns of evidence than this, one join costs less than an array for each.
_MOST_ARRAYS = 6


class Wide:
    """Has the `addends`, and the `relations` of the WITH clause that they read.

    The evidence of the plan's `literal_terms` is written out, and that of the others is pivoted from the model.
    `relative` evidence is given less the first class's, which changes no probability and saves a column.
    """

    def __init__(self, model: Parameters, rows: Unscored, *, relative: bool) -> None:
        self.model, self.rows, self.relative = model, rows, relative
        self.columns = {name: x for name, x in model.columns.items() if x != ("evidence", 0) or not relative}
        self.dialect, self.sql = model.dialect, macros(model.dialect, "score/wide")
        self.written = {number: model.fetched.terms[number] for number in model.plan.literal_terms}
        self.keys, texts, self.relations = self._keys(), model.spec.of_kind(Text), dict[Sql, Sql]()
        if not model.indexed and (terms := sorted({*self.keys, *texts} - self.written.keys())):
            self.relations[PIVOTED] = self._pivoted(terms)
        self.addends = [*(self._document(n, term) for n, term in texts.items()), *self._lookups(self.keys)]

    def lookups(self, terms: Collection[int]) -> dict[int, Addend]:
        """What each term adds by itself."""
        listed = self.listed(PIVOTED, terms, self.columns)
        return {number: listed.get(number) or self._joined(number, self.keys[number]) for number in terms}

    def listed(self, relation: Sql, terms: Collection[int], columns: Collection[Sql]) -> dict[int, Addend]:
        """Reads `columns` of a relation that is `keyed`, for those terms that need no join of their own."""
        return {}

    def tokens(self, number: int) -> Sql:
        """A SELECT of `columns` for each of a text's tokens, which is its `value`."""
        return self._evidence(number, JoinKey({}, Sql("t.token"), Family.TEXT))

    def keyed(
        self, select: Callable[[Sequence[int]], Sql], terms: Mapping[int, Term]
    ) -> tuple[Sql, Mapping[int, JoinKey]]:
        """Another relation with a row for each value of some terms, and the keys that join the rows to it."""
        return select(list(terms)), self.rows.text_keys(terms)

    def _keys(self) -> dict[int, JoinKey]:
        """For each term that has one value in a row, a code if the plan has one, and else the value."""
        plan, features, keys = self.model.plan, self.rows.features, {}

        @cache
        def numbering(feature: str) -> Codes | None:
            return plan.codes(features[feature], self.model.categories.get(feature, ()))

        for number, term in plan.spec.of_kind(Lookup).items():
            code = term.code(number, features, numbering) if plan.has_codes(number) else None
            keys[number] = (code or term.key(number, features)).when(
                term.conditions(features, self.rows.given)
            )
        return keys

    def _pivoted(self, terms: Sequence[int]) -> Sql:
        return Sql(self.sql.pivoted(self.model, terms, self.columns, self.relative))

    def _lookups(self, keys: Mapping[int, JoinKey]) -> list[Addend]:
        return [self._joined(number, key) for number, key in keys.items()]

    def _joined(self, number: int, key: JoinKey) -> Addend:
        in_arrays = self.dialect.arrays and 0 < key.size <= SMALL and len(self.columns) <= _MOST_ARRAYS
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
        words = term.splits_at_spaces(dialect) and expand(dialect, "words", cell)
        key = expand(dialect, "document_key", cell, term.reading is Reading.TEXT and not words)
        join = self.sql.tokens(
            self.tokens(number), alias, columns, name, key, term, words, self.model.in_view
        )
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
