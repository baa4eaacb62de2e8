"""Warns when a model knows little of what it is asked to score."""

from collections.abc import Collection, Mapping

from sqlnb.core.errors import listing, warn
from sqlnb.core.render import render
from sqlnb.core.tokens import tokenise
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import SAMPLE_CHARACTERS, sample_size
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Categorical, Text
from sqlnb.store.handle import Job

#: How many of a column's values or tokens are looked up.
_CHECKED = 200


class Glance:
    """The first rows of an input."""

    def __init__(self, work: Job, columns: Mapping[str, Column]) -> None:
        db, self._work = work.source.db, work
        terms = [term for term in work.stored.spec.terms if isinstance(term, Categorical | Text)]
        names = list(dict.fromkeys(term.column for term in terms if term.reading is not Reading.LIST))
        cells = [db.spell("start_of", columns[name].text, SAMPLE_CHARACTERS) for name in names]
        limit = sample_size(len(columns)) + 1
        rows = db.fetch(
            render(db.dialect, "select", columns=cells or [1], relation=work.source.relation, limit=limit)
        )
        self.saw_all = len(rows) < limit
        self._values = {
            name: [row[i] for row in rows[:_CHECKED] if row[i] is not None] for i, name in enumerate(names)
        }

    def warn_of_unknown(self, warned: set[str]) -> None:
        """Warn once of each column that is not in `warned`, and add it."""
        terms = self._work.stored.spec.numbered
        asked = {number: self._asked(term) for number, term in terms.items() if term.feature not in warned}
        known = self._known({number: values for number, values in asked.items() if values})
        for number, values in known.items():
            unknown = [value for value in asked[number] if value not in values]
            if 2 * len(unknown) > len(asked[number]) and terms[number].feature not in warned:
                warned.add(terms[number].feature)
                warn(
                    f"Most values of {terms[number].feature!r} are unknown to the model, such as "
                    f"{listing(dict.fromkeys(unknown), 3)}. They count as missing; check how they are spelled."
                )

    def _asked(self, term: object) -> list[str]:
        if isinstance(term, Categorical):
            return [value for value in self._values[term.column] if len(value) < SAMPLE_CHARACTERS]
        if isinstance(term, Text) and term.reading is Reading.TEXT:
            return [token for value in self._values[term.column] for token in tokenise(value)[:10]][:_CHECKED]
        return []

    def _known(self, asked: Mapping[int, list[str]]) -> dict[int, Collection[str | None]]:
        """Which of these values each term has seen."""
        stored = self._work.stored
        at_hand: dict[int, Collection[str | None]] = {**stored.values, **stored.fetched}
        if rest := [number for number in asked if number not in at_hand]:
            values = {value for number in rest for value in asked[number] if "\0" not in value}
            at_hand |= stored.seen(self._work.store, rest, sorted(values) or [""])
        return {number: set(at_hand[number]) for number in asked}
