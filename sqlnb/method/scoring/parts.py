"""What a scoring statement is made from, and made of."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.method.categories import listing_terms
from sqlnb.method.columns import Column
from sqlnb.method.evidence import Evidence
from sqlnb.method.kinds import Lookup, Term, Text
from sqlnb.method.kinds.keys import JoinKey
from sqlnb.method.scoring.plan import NUMBER_BYTES, Access, Plan
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary

#: The field and the class of each column that is summed, by its name.
Columns = Mapping[Sql, tuple[str, int]]

#: What a statement calls evidence that is not stored.
UNSTORED = Sql("sqlnb_evidence")
#: The cell that numbers the rows, for a join that reads them all again.
ROW_ID = Sql("row_id")


@dataclass(frozen=True)
class Parameters:
    """A plan, with the parts of the model that it asked for and the way to the rest."""

    plan: Plan
    #: What has been fetched, and may be written into the statement.
    fetched: Evidence = field(default_factory=Evidence)
    #: The relation with the rest: the model's state, or UNSTORED with the SELECT that is its `definition`.
    relation: Sql = UNSTORED
    definition: Sql | None = None
    #: A condition that raises once `relation` is another model's.
    guard: Sql | None = None

    @property
    def dialect(self) -> Dialect:
        return self.plan.dialect

    @property
    def spec(self) -> Spec:
        return self.plan.spec

    @property
    def summary(self) -> Summary:
        return self.plan.summary

    @property
    def in_view(self) -> bool:
        return self.plan.workload.in_view

    @cached_property
    def labels(self) -> list[str]:
        return self.summary.labels

    @cached_property
    def categories(self) -> dict[str, Collection[str]]:
        """By feature, all that the model knows, if they have been fetched."""
        fetched, terms = self.fetched.vocabularies, self.spec.numbered
        numbers = fetched.keys() & listing_terms(self.spec, self.summary).values()
        return {
            name: known for n in sorted(numbers) for name, known in terms[n].categories(fetched[n]).items()
        }

    @property
    def fits(self) -> bool:
        """Whether what is written out leaves half of the longest statement for the rest. Reasons write it again."""
        workload = self.plan.workload
        room = self.dialect.max_statement // 2 // workload.models // (1 + workload.reasons)
        return room > 2**30 or self._written_bytes() <= room

    def _written_bytes(self) -> int:
        """About how many. A category is written with its normalised spelling, and again in each term that has it."""

        def size(values: Iterable[str]) -> int:
            return sum(len(value.encode()) + 6 for value in values)

        sizes = {name: size(known) for name, known in self.categories.items()}
        total = 2 * sum(sizes.values())
        for number, term in self.spec.numbered.items():
            if number in self.plan.literal_terms:
                values = self.fetched.vocabularies[number]
                total += len(values) * len(self.columns) * NUMBER_BYTES
                total += size(values) if isinstance(term, Text) else 0
            else:
                total += sum(sizes.get(name, 0) for name in term.readings)
        return total

    @property
    def follows(self) -> bool:
        """Whether nothing was fetched, so that the statement suits later revisions too."""
        return self.plan.access is Access.FOLLOWING

    @property
    def indexed(self) -> bool:
        return self.plan.indexed

    def has_bases(self, term: Text) -> bool:
        """Whether a token adds anything to a class that it has no row of evidence for."""
        return term.has_bases or not self.spec.target_kind.relative

    def most_values(self, term: int) -> int | None:
        """The sizes of a live model's terms, and of a later revision's, are not known. A vector has one uncounted."""
        return None if self.follows or self.spec.live else self.summary.size(term).values + 1

    @property
    def fields(self) -> tuple[str, ...]:
        """Factors of 0 are counted apart from the sum of logs, if there can be any."""
        return ("evidence", "zeros") if self.spec.zeros else ("evidence",)

    @cached_property
    def columns(self) -> Columns:
        return self.columns_of(self.fields)

    def columns_of(self, fields: Sequence[str]) -> Columns:
        return {Sql(f"{name}{k}"): (name, k) for name in fields for k in range(len(self.labels))}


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
    #: For a feature that a row may not have at all, the condition that it does. Absent is not the same as blank.
    given: Mapping[str, Sql] = field(default_factory=dict)
    #: The rows' own columns, which reasons quote.
    inputs: Mapping[str, Column] = field(default_factory=dict)

    def text_keys(self, terms: Mapping[int, Term]) -> dict[int, JoinKey]:
        return {
            number: term.text_key(number, self.features).when(term.conditions(self.features, self.given))
            for number, term in terms.items()
            if isinstance(term, Lookup)
        }


class Addend(NamedTuple):
    """One part of every class's score."""

    #: Expressions over the input, by name. The rest of the addend reads them from the row `r`.
    cells: Mapping[Sql, Sql]
    #: What to add to some of the columns. NULL adds nothing.
    adds: Mapping[Sql, Sql]
    #: The JOIN clause that brings in the evidence, and what it calls its relation, if that is a small one.
    join: Sql | None = None
    alias: Sql | None = None
    #: Whether `adds` are never NULL.
    certain: bool = False
    #: Expressions over `r` that `adds` reads from it as columns, so that each is worked out once.
    computed: Mapping[Sql, Sql] = {}
    #: A JOIN clause that those need.
    first_join: Sql | None = None


def read_from(alias: str, columns: Iterable[Sql]) -> dict[Sql, Sql]:
    return {name: Sql(f"{alias}.{name}") for name in columns}
