"""A sample of the rows to score: whether they are few, and whether the model knows what they hold."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import listing, warn
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import SAMPLE_CHARACTERS, sample_size
from sqlnb.method.categories import matched_features
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Categorical, Term, Text
from sqlnb.method.matching import cells_of, normalise
from sqlnb.store import fetching
from sqlnb.store.handle import Job

#: About how many rows are drawn from a large input, and how many of a column's tokens are looked up.
_DRAWN = 300


class ScoringSample:
    """All the rows if they are few, and else some from anywhere among them."""

    def __init__(self, job: Job, features: Mapping[str, Column]) -> None:
        self._job, self._features, spec = job, features, job.revision.spec
        checked = [
            t.column
            for t in spec.terms
            if isinstance(t, Categorical | Text) and t.reading is not Reading.LIST
        ]
        self._matched = matched_features(spec, job.revision.summary)
        self._names = list(dict.fromkeys([*checked, *self._matched]))

    def _fetch(self, limit: int, share: float | None = None) -> list[Any]:
        db, relation, where = self._job.source.db, self._job.source.relation, None
        if share and self._job.source.has_row_ids:
            relation = db.expand("drawn_by_row_id", relation, share, self.size)
        elif share:
            where = db.expand("by_chance", share)
        cells = [db.expand("start_of", self._features[name].text, SAMPLE_CHARACTERS) for name in self._names]
        return db.select(cells or [Sql("1")], relation, where=where, limit=limit)

    @cached_property
    def size(self) -> int:
        return self._job.source.count_rows()

    @property
    def few(self) -> bool:
        return self.size <= sample_size(len(self._features))

    @cached_property
    def cells(self) -> dict[str, list[str]]:
        rows: list[Any] = []
        if self._names and self.few:
            rows = self._fetch(limit=self.size)
        elif self._names:
            rows = self._fetch(3 * _DRAWN, min(_DRAWN, sample_size(len(self._names))) / self.size)
        return {name: [row[i] for row in rows if row[i] is not None] for i, name in enumerate(self._names)}

    @cached_property
    def whole(self) -> bool:
        """Whether it has every cell that may need matching, uncut, and knows which of them are numbers."""
        mixed = any(not isinstance(self._features[name].is_string, bool) for name in self._matched)
        if not self.few or self._job.source.volatile or mixed:
            return False
        return all(len(cell) < SAMPLE_CHARACTERS for name in self._matched for cell in self.cells[name])

    @cached_property
    def corrections(self) -> dict[str, dict[str, str]]:
        return self._corrections(self.cells)

    def _corrections(self, texts: Mapping[str, list[str]]) -> dict[str, dict[str, str]]:
        cells = {name: cells_of(self._features[name], texts[name]) for name in texts.keys() & self._matched}
        return fetching.corrections(self._job.store, self._job.revision, cells)

    def warn_of_unknown(self, warned: set[str]) -> None:
        """Warn once of each feature that is not in `warned`, and add it."""
        if self._job.source.is_mail:  # New senders and words are its nature, and none is the user's slip.
            return
        terms = {
            n: term for n, term in self._job.revision.spec.numbered.items() if term.feature not in warned
        }
        asked = {number: values for number, term in terms.items() if (values := self._asked(term))}
        knowns = self._known(asked)
        unknowns = {number: [x for x in asked[number] if x not in knowns[number]] for number in asked}
        found = self._corrections({terms[number].feature: cells for number, cells in unknowns.items()})
        for number, known in knowns.items():
            feature = terms[number].feature
            unknown = [value for value in unknowns[number] if value not in found.get(feature, ())]
            if message := _complaint(
                feature, unknown, len(asked[number]), known if terms[number].matched_features else ()
            ):
                warned.add(feature)
                warn(message)

    def _asked(self, term: Term) -> list[str]:
        if isinstance(term, Categorical):
            return [cell for cell in self.cells[term.column] if len(cell) < SAMPLE_CHARACTERS]
        if isinstance(term, Text) and term.reading is Reading.TEXT:
            keys = (
                key
                for cell in self.cells[term.column][:_DRAWN]
                for key, _ in term.keys({term.column: cell})[:5]
            )
            return [key for key in keys if key and " " not in key][:_DRAWN]
        return []

    def _known(self, asked: Mapping[int, list[str]]) -> dict[int, Collection[str]]:
        """At least those of these values that each term knows."""
        revision = self._job.revision
        known = dict(revision.fetched.vocabularies)
        if far := asked.keys() - known.keys():
            among = {value for number in far for value in asked[number]}
            known |= fetching.fetch(self._job.store, revision, vocabularies=far, among=among).vocabularies
        return {number: known[number] for number in asked}


def _complaint(feature: str, unknown: list[str], asked: int, known: Collection[str]) -> str | None:
    if unknown and asked == 1:
        return f"The model does not know {unknown[0]!r} in {feature!r}. It counts as missing; check how it is spelled."
    if 2 * len(unknown) > asked:
        examples = listing(dict.fromkeys(unknown), 3)
        return (
            f"Most values of {feature!r} are unknown to the model, such as {examples}. "
            "They count as missing; check how they are spelled."
        )
    normalised = {normalise(value): value for value in unknown}
    for key in normalised.keys() & map(normalise, known if normalised else ()):
        twins = listing(sorted(value for value in known if normalise(value) == key), 4)
        return (
            f"Column {feature!r} has {normalised[key]!r}, where the model knows {twins}. "
            "It counts as missing; check how it is spelled."
        )
    return None
