"""The parts of sql/score/reasons.sql, which finds the columns and words that speak most for a row's class.

They are the addends of the scores again, but summed by the user's column. How much one speaks for a class, its
*strength*, is in log odds: what it adds to that class, less what it adds to the class's rivals.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros, render
from sqlnb.core.types import NUMERIC
from sqlnb.method.kinds import Combination, Lookup, Text
from sqlnb.method.kinds.axis import MISSING
from sqlnb.method.kinds.base import cell_name, cell_of
from sqlnb.method.kinds.keys import JoinKey
from sqlnb.method.schema import STATE
from sqlnb.method.scoring import constants
from sqlnb.method.scoring.parts import ROW_ID, Addend, Parameters, Unscored, read_from
from sqlnb.method.scoring.plan import Access
from sqlnb.method.scoring.wide import Wide

#: The result of sql/score/effects.sql, and the rows that it reads.
_EFFECTS = Sql("sqlnb_effects")
_COUNTED = {name: STATE[name] for name in ("term", "value", "k", "evidence", "shared", "n")}


class Candidate(NamedTuple):
    """A reason that a row may have."""

    #: An expression over the summed row `r` and the `text_joins`. NULL is 0.
    strength: Sql
    #: An expression over the cells that are `shown` and the `words`, in the row `r`.
    text: Sql


class Reasons:
    """Has the `candidates`, and all that they read.

    Without a `wide` shape, each row looks its own values up by the model table's index.
    """

    def __init__(
        self, model: Parameters, rows: Unscored, wide: Wide | None, count: int, *, relative: bool
    ) -> None:
        self.model, self.rows, self.wide, self.count = model, rows, wide, count
        self.sql = macros(model.dialect, "score/strengths")
        self._positions = {name: i for i, name in enumerate(model.spec.inputs)}
        #: More of the WITH clause.
        self.relations = dict[Sql, Sql]()
        #: Expressions over the input, by name: the cells that a reason quotes, and those that the texts need.
        self.shown, self.documents = dict[Sql, Sql](), dict[Sql, Sql]()
        #: Expressions for a row's best words, by name, and the JOINs that bring them.
        self.words, self.text_joins = dict[Sql, Sql](), list[Sql]()
        #: They add to `summed`, which names a strength for each column that is more than text.
        self.addends = [*self._lookups(), *self._combinations(), *self._amounts(relative)]
        self.summed = dict.fromkeys(name for addend in self.addends for name in addend.adds)
        self.candidates = [each for column in model.spec.inputs for each in self._candidates(column)]

    @property
    def cells(self) -> dict[Sql, Sql]:
        read = {name: cell for addend in self.addends for name, cell in addend.cells.items()}
        return read | self.shown | self.documents

    def _strength_of(self, feature: str) -> Sql:
        return cell_name(self._positions[self.model.spec.input_of(feature)], "strength")

    def _credited(self, addend: Addend, feature: str) -> Addend:
        return addend._replace(adds={self._strength_of(feature): self.sql.weighed(self.model, addend.adds)})

    def _lookups(self) -> Iterator[Addend]:
        terms = {n: x for n, x in self.model.spec.of_kind(Lookup).items() if not isinstance(x, Combination)}
        if self.wide:
            for number, addend in self.wide.lookups(terms).items():
                yield self._credited(addend, terms[number].feature)
            return
        for number, key in self.rows.text_keys(terms).items():
            strength = self.sql.of_value(self.model, number, key.sql)
            yield Addend(key.cells, {self._strength_of(terms[number].feature): strength})

    def _amounts(self, relative: bool) -> Iterator[Addend]:
        """What a Bernoulli model adds for all the words that are absent is no reason."""
        for number, term in self.model.spec.numbered.items():
            for amount in () if isinstance(term, Text) else term.amounts(number, self.rows.features):
                if (
                    addend := constants.addend(self.model, number, amount, relative=relative)
                ) and addend.adds:
                    yield self._credited(addend, amount.value or term.feature)

    def _combinations(self) -> Iterator[Addend]:
        """No fixed share of a combination's evidence is one column's. Each gets what a change to it alone would do."""
        model, terms = self.model, self.model.spec.of_kind(Combination)
        if not terms:
            return
        self.relations[_EFFECTS], keys = (
            self.wide.keyed(self._effects, terms)
            if self.wide
            else (self._effects(list(terms)), self.rows.text_keys(terms))
        )
        classes, axes = self._classes, max(len(term.axes) for term in terms.values())
        names = [{Sql(f"evidence{k}"): Sql(f"effect{i}_{k}") for k in classes} for i in range(axes)]
        columns = [name for of_axis in names for name in of_axis.values()]
        listed = self.wide.listed(_EFFECTS, terms, columns) if self.wide else {}
        for number, term in terms.items():
            own, parts = columns[: len(term.axes) * len(classes)], defaultdict(list)
            found = listed.get(number) or self._joined_effects(number, keys[number], own)
            for axis, of_axis in zip(term.axes, names, strict=False):
                effects = {evidence: found.adds[effect] for evidence, effect in of_axis.items()}
                parts[self._strength_of(axis.column)].append(self.sql.weighed(model, effects))
            yield found._replace(adds={x: expand(model.dialect, "sum_all", parts[x]) for x in parts})

    def _joined_effects(self, number: int, key: JoinKey, columns: Sequence[Sql]) -> Addend:
        alias = cell_name(number, "effects")
        join = self.sql.effects_join(self.model, number, columns, key, alias)
        return Addend(key.cells, read_from(alias, columns), join, alias)

    def _effects(self, terms: Sequence[int]) -> Sql:
        model, counted = self.model, None
        if model.plan.access is Access.INLINED:
            listed = [(n, *row) for n in terms for row in model.fetched.terms[n].counted()]
            counted = model.dialect.rows(_COUNTED, listed)
        axes = max(len(term.axes) for term in model.spec.of_kind(Combination).values())
        context = {"terms": terms, "axes": axes, "classes": self._classes, "counted": counted}
        return render(model.dialect, "score/effects", model=model, **context)

    @property
    def _classes(self) -> range:
        """Those that have effects. Relative ones are against the first class."""
        return range(self.model.spec.target_kind.relative, len(self.model.labels))

    def _candidates(self, column: str) -> list[Candidate]:
        """A run of characters would tell a reader nothing. Runs count for the best word, or else for the cell."""
        spec, dialect, own = self.model.spec, self.model.dialect, self._strength_of(column)
        texts = {n: term for n, term in spec.of_kind(Text).items() if spec.input_of(term.column) == column}
        runs = [self._total(n, term) for n, term in texts.items() if term.characters]
        words = [x for n, term in texts.items() if not term.characters for x in self._words(n, term, column)]
        if runs and words:
            strength = self.sql.with_runs(words[0].strength, runs)
            text = Sql(f"COALESCE({words[0].text}, {self._cell_in_words(column)})")
            words[0], runs = Candidate(strength, text), []
        if parts := [*runs, *([Sql(f"r.{own}")] if own in self.summed else [])]:
            return [
                Candidate(expand(dialect, "sum_present", parts, False), self._cell_in_words(column)),
                *words,
            ]
        return words

    def _cell_in_words(self, name: str) -> Sql:
        """A number is made text only in the rows where it is a reason."""
        column = self.model.spec.as_written(name, self.rows.inputs[name])
        shown, in_row = cell_name(self._positions[name], "shown"), cell_of(self._positions[name], "shown")
        if column.type.family in NUMERIC and not (column.cast or isinstance(column.string_if, Sql)):
            self.shown[shown], text = column.value, column.grouped(in_row).text
        else:
            self.shown[shown], text = column.text, in_row
        return Sql(self.sql.cell_in_words(name, text, MISSING))

    def _total(self, number: int, term: Text) -> Sql:
        """The strength of all of a row's tokens."""
        document = self._document(number, term)
        if not self.wide:
            return Sql(self.sql.total_within_row(self.model, number, term, document))
        tokens = self.sql.of_tokens(self.wide, number, term, document)
        self.text_joins.append(self.sql.total_join(tokens, alias := cell_name(number, "runs")))
        return Sql(f"{alias}.strength")

    def _words(self, number: int, term: Text, column: str) -> Iterator[Candidate]:
        """A row's best words, in order."""
        model, document, alias = self.model, self._document(number, term), cell_name(number, "words")
        if self.wide:
            tokens = self.sql.of_tokens(self.wide, number, term, document)
            self.text_joins.append(self.sql.words_join(tokens, self.count, alias))
        for place in range(self.count):
            name = cell_name(place, f"word{number}_")
            self.words[name], strength = (
                Sql(f"{alias}.{part}{place}")
                if self.wide
                else self.sql.word_within_row(model, number, term, document, place, part)
                for part in ("word", "strength")
            )
            yield Candidate(strength, self.sql.word_in_words(column, Sql(f"r.{name}")))

    def _document(self, number: int, term: Text) -> Sql:
        dialect, name = self.model.dialect, cell_name(number, "document")
        if self.wide:
            self.documents |= {name: term.document(self.rows.features), ROW_ID: expand(dialect, "row_number")}
        else:
            self.documents[name] = macros(dialect, "score/within_row").tokens(self.model, self.rows, term)
        return Sql(f"r.{name}")
