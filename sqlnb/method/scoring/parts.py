"""What a scoring statement is made from, and made of."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import macros
from sqlnb.method.categories import listing_terms
from sqlnb.method.columns import Column
from sqlnb.method.evidence import Evidence
from sqlnb.method.kinds import Lookup
from sqlnb.method.kinds.lookup import JoinKey
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary

#: For "evidence" and "zeros", an expression for each class. None stands for 0.
PerClass = Mapping[str, Sequence[Sql | None]]

#: What a statement calls evidence that is not stored.
UNSTORED = Sql("sqlnb_evidence")
#: The cell that numbers the rows.
ROW_ID = Sql("row_id")


@dataclass(frozen=True)
class Parameters:
    """A model, as one statement gets at it."""

    dialect: Dialect
    spec: Spec
    summary: Summary
    #: What has been fetched, and may be written into the statement.
    fetched: Evidence = field(default_factory=Evidence)
    #: The relation with the rest: the model's state, or UNSTORED with the SELECT that is its `definition`.
    relation: Sql = UNSTORED
    definition: Sql | None = None
    #: A condition that raises once `relation` is another model's.
    guard: Sql | None = None

    @cached_property
    def labels(self) -> list[str]:
        return self.spec.sort(self.summary.classes)

    @cached_property
    def categories(self) -> dict[str, Collection[str]]:
        """By feature, all that the model knows, if they have been fetched."""
        fetched, terms = self.fetched.vocabularies, self.spec.numbered
        numbers = fetched.keys() & listing_terms(self.spec, self.summary).values()
        return {
            name: known for n in sorted(numbers) for name, known in terms[n].categories(fetched[n]).items()
        }

    @property
    def follows(self) -> bool:
        """Whether nothing was fetched, so that the statement suits later revisions too."""
        return not self.fetched.constants

    @property
    def indexed(self) -> bool:
        return self.dialect.indexed and self.relation != UNSTORED

    @property
    def fields(self) -> tuple[str, ...]:
        """Factors of 0 are counted apart from the sum of logs, if there can be any."""
        return ("evidence", "zeros") if self.spec.zeros else ("evidence",)

    def columns_of(self, alias: Sql) -> dict[str, list[Sql | None]]:
        """The columns of a relation that has each field for each class."""
        return {name: [Sql(f"{alias}.{name}{k}") for k in range(len(self.labels))] for name in self.fields}


@dataclass(frozen=True)
class Unscored:
    """The rows to score."""

    relation: Sql
    #: The model's features, matched to its known values.
    features: Mapping[str, Column]
    #: Expressions to pass through, by output name. None passes whole rows of unknown columns, as a macro must.
    kept: Mapping[str, Sql] | None
    #: What to sort the result by, if anything.
    order: Sql | None = None
    #: How many rows there are, if that is known, and whether a sample would hold them all.
    size: int | None = None
    few: bool = False
    #: Whether the statement becomes a view, which a reader may filter.
    in_view: bool = False
    #: For a feature that a row may not have at all, the condition that it does. Absent is not the same as blank.
    given: Mapping[str, Sql] = field(default_factory=dict)

    def text_key(self, number: int, term: Lookup) -> JoinKey:
        return term.text_key(number, self.features).when(term.conditions(self.features, self.given))


@dataclass(frozen=True)
class Addend:
    """One part of every class's score."""

    #: Expressions over the input, by name. The rest of the addend reads them from the row `r`.
    cells: Mapping[Sql, Sql]
    #: The JOIN clause that brings in the evidence.
    join: Sql | None
    #: What to add. NULL adds nothing.
    adds: PerClass
    #: What `join` calls its relation, if that is a small one.
    alias: Sql | None = None
    #: Whether `join` reads all the rows again, as sqlnb_rows, and needs them to be the same.
    rereads: bool = False
    #: Whether `adds` are never NULL.
    certain: bool = False
    #: Expressions over `r` that `adds` reads from it as columns, so that each is worked out once.
    computed: Mapping[Sql, Sql] = field(default_factory=dict)

    def for_length(self, dialect: Dialect, length: Sql, power: float) -> "Addend":
        """Scaled, where a token counts for less in a longer document."""
        if not power:
            return self
        formulas = macros(dialect, "common/formulas")
        amount = formulas.token_amount(length, power)
        return replace(
            self, adds={name: [formulas.times(amount, x) for x in xs] for name, xs in self.adds.items()}
        )
