"""Weights that one statement pivots for all its terms together, on an engine that has PIVOT."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlnb.dialects import Sql
from sqlnb.render import render, spell
from sqlnb.spec import Spec
from sqlnb.state import PRIOR
from sqlnb.statements.views import weights_sql
from sqlnb.types import Family
from sqlnb.weights import FIELDS, PerClass, Weights

#: Every stage joins this one row, if there is one.
CONSTANTS = Sql("CROSS JOIN sqlnb_constants AS c")


@dataclass(frozen=True)
class PivotedWeights(Weights):
    """Notes what it is asked for, so that `clauses` works out only that."""

    #: The terms whose values are looked up.
    looked_up: set[int] = field(default_factory=set)
    #: For each term and value whose constants are read, their first place.
    slots: dict[tuple[int, str | None], int] = field(default_factory=dict)
    constant_fields: set[str] = field(default_factory=set)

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
            slots=dialect.rows(slot_columns, slots) if slots else None,
            places=len(slots) * len(self.labels),
            constant_fields=[name for name in FIELDS if name in self.constant_fields],
            fields=self.fields,
            columns=self.columns,
            relative=self.relative,
        )
