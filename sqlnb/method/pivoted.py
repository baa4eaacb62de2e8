"""Weights that one statement pivots for all its terms together, on an engine that has PIVOT."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlnb.core.dialect import Sql
from sqlnb.core.render import render, spell
from sqlnb.core.types import Family
from sqlnb.method.schema import PRIOR
from sqlnb.method.spec import Spec
from sqlnb.method.views import weights_sql
from sqlnb.method.weights import FIELDS, PerClass, Weights


@dataclass(frozen=True)
class PivotedWeights(Weights):
    """Notes what it is asked for, so that `clauses` works out only that."""

    #: The terms whose values are looked up.
    looked_up: set[int] = field(default_factory=set)
    #: For each term and value whose constants are read, their first place.
    slots: dict[tuple[int, str | None], int] = field(default_factory=dict)
    constant_fields: set[str] = field(default_factory=set)
    #: The terms whose weights are read from lists, in rising order, and how many items each has there.
    indexed: dict[int, int] = field(default_factory=dict)

    @property
    def joins(self) -> list[Sql]:
        """The rows of constants and of lists, which every stage has to join."""
        used = {"sqlnb_constants AS c": self.slots, "sqlnb_indexed AS i": self.indexed}
        return [Sql(f"CROSS JOIN {relation}") for relation, terms in used.items() if terms]

    def listed(self, term: int, values: int, position: Sql) -> tuple[int, PerClass]:
        """How many items come before a term's in the lists, and its weights at a `position` in them."""
        start, self.indexed[term] = sum(self.indexed.values()), values + 1
        self.looked_up.add(term)
        return start, {
            name: [x and spell(self.dialect, "item_at", x, position) for x in lists]
            for name, lists in self.of(Sql("i")).items()
        }

    def _read_lookup(self, term: int, key: Family) -> Sql:
        self.looked_up.add(term)
        # The planner may convert every term's values before it picks this term's, so a word must not raise.
        return render(self.dialect, "lookup_term", term=term, key=self._key(key, "text_as_double"))

    def _read_constants(
        self, term: int, alias: Sql, fields: Sequence[str], value: str | None
    ) -> tuple[Sql | None, PerClass]:
        start = self.slots.setdefault((term, value), len(self.slots) * len(self.labels))
        self.constant_fields.update(fields)
        places = range(start, start + len(self.labels))
        return None, {
            name: [Sql(f"c.{spell(self.dialect, 'pivoted', place, name)}") for place in places]
            for name in fields
        }

    def clauses(self, state: Sql, spec: Spec) -> Sql:
        """The WITH clauses, each with its comma, that everything handed out so far reads."""
        dialect, terms = self.dialect, spec.numbered
        counted = {n for n in self.looked_up if terms[n].method == "frequency" and not terms[n].pruned}
        listed = self.looked_up - counted
        weighed = listed | {term for term, _ in self.slots}
        slots = [(term, value, start) for (term, value), start in self.slots.items()]
        slot_columns = {"term": Family.INTEGER, "value": Family.TEXT, "start": Family.INTEGER}
        return render(
            dialect,
            "lookup",
            state=state,
            size=len(self.labels),
            labels=dialect.rows({"k": Family.INTEGER, "label": Family.TEXT}, list(enumerate(self.labels))),
            weights=weights_sql(dialect, state, spec, sorted(weighed - {PRIOR})) if weighed else None,
            counted=sorted(counted),
            listed=sorted(listed),
            indexed=list(self.indexed),
            slots=dialect.rows(slot_columns, slots) if slots else None,
            places=len(slots) * len(self.labels),
            constant_fields=[name for name in FIELDS if name in self.constant_fields],
            fields=self.fields,
            columns=self.columns,
            relative=self.relative,
        )
