"""One revision of a stored model, read whole."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, raising
from sqlnb.core.render import render
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.method.indexing import terms_to_index
from sqlnb.method.schema import PRIOR, ModelNames
from sqlnb.method.scoring import Scorer
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary, check
from sqlnb.method.views import weights_sql
from sqlnb.method.weights import FIELDS, TermWeights
from sqlnb.store.summarise import summarise

T = TypeVar("T")

_CHANGED = ("The model changed while it was being read.", "Try again.")

#: The most weights to write into one statement when they could be read from the views.
_INLINE_TOTAL = 300_000
#: The same for weights that the statement could pivot, and the most classes that those may have.
_INLINE_PIVOTED, _INLINE_CLASSES = 15_000, 16


def retrying(work: Callable[[], T], tries: int = 8) -> T:
    """Start again if the model is replaced midway, on an engine that gives a session no snapshot."""
    for _ in range(tries - 1):
        try:
            return work()
        except SqlnbError as error:
            if error.cause != _CHANGED[0]:
                raise
    return work()


@dataclass(frozen=True, eq=False)
class Revision:
    names: ModelNames
    #: As one would type it.
    name: str
    spec: Spec
    summary: Summary
    revision: str
    #: The weights that have been fetched, by term.
    fetched: dict[int, TermWeights] = field(default_factory=dict)
    #: The values of those terms for which only they have been fetched.
    values: dict[int, list[str]] = field(default_factory=dict)

    @cached_property
    def labels(self) -> list[str]:
        return self.spec.sort(self.summary.classes)

    def small_terms(self, dialect: Dialect) -> list[int]:
        """Those whose weights are cheaper to fetch once than to work out in every statement."""
        sizes = {n: self.summary.size(n).values * len(self.labels) for n in self.spec.numbered}
        # Frequencies are pivoted straight from the counts where an engine can, which soon beats fetching them.
        most_pivoted = _INLINE_PIVOTED if len(self.labels) <= _INLINE_CLASSES else 0
        small, total = [], 0
        indexed = set(terms_to_index(dialect, self.spec, self.summary))
        for number in sorted((n for n in sizes if n not in indexed), key=sizes.__getitem__):
            total += sizes[number]
            cheap = dialect.pivots and self.spec.numbered[number].method == "frequency"
            limit = most_pivoted if cheap else _INLINE_TOTAL
            if not sizes[number] or (sizes[number] <= dialect.inline_weights and total <= limit):
                small.append(number)
        return small

    def weights(self, db: Database, terms: Collection[int]) -> dict[int, TermWeights]:
        """The prior's weights and these terms'."""
        missing = [number for number in terms if number not in self.fetched]
        if missing or PRIOR not in self.fetched:
            self.fetched.update(self.fetch(db, missing))
        return {number: self.fetched[number] for number in (PRIOR, *terms)}

    def fetch(
        self, db: Database, terms: Collection[int], values: Collection[str] | None = None
    ) -> dict[int, TermWeights]:
        """Read the weights afresh, perhaps only the constants and those of some values."""
        state = db.dialect.table(self.names.state)
        select = weights_sql(db.dialect, state, self.spec, terms)
        rows = db.fetch(render(db.dialect, "read_weights", weights=select, state=state, values=values))
        revisions = [row[1] for row in rows if row[0] < 0]
        if revisions != [self.revision] or {row[2] for row in rows if row[0] == PRIOR} != set(self.labels):
            raise SqlnbError(*_CHANGED)
        return by_term([row for row in rows if row[0] >= 0], terms, self.labels)

    def seen(
        self, db: Database, terms: Collection[int], among: Collection[str] | None = None
    ) -> dict[int, list[str]]:
        """The values that each term has counted, in order of code points."""
        state, found = db.dialect.table(self.names.state), {number: list[str]() for number in terms}
        for term, value in db.fetch(
            render(db.dialect, "seen", state=state, terms=sorted(terms), values=among)
        ):
            found[term].append(value)
        return {number: sorted(values) for number, values in found.items()}

    def scorer(self, db: Database, inline: Collection[int], dialect: Dialect | None = None) -> Scorer:
        """For a statement to run now, with the weights of the `inline` terms written into it."""
        known, rest = self.weights(db, inline), set(self.spec.numbered) - set(inline)
        if not rest:
            return Scorer(dialect or db.dialect, self.spec, self.labels, known)
        state = db.dialect.table(self.names.state)
        select = weights_sql(db.dialect, state, self.spec, sorted(rest))
        indexed = rest.intersection(terms_to_index(db.dialect, self.spec, self.summary))
        if missing := indexed - self.values.keys():
            self.values.update(self.seen(db, missing))
        values = {number: self.values[number] for number in indexed}
        guard = self._guard(db.dialect, "revision", self.revision, SqlnbError(*_CHANGED))
        return Scorer(db.dialect, self.spec, self.labels, known, select, guard, state, values)

    def following_scorer(self, dialect: Dialect, rebuild: str) -> Scorer:
        """For a statement that is kept. It follows the model while it can, and then names `rebuild`."""
        stale = SqlnbError(
            "The model has other classes or features than when this was made.", f"Run {rebuild}."
        )
        select = render(dialect, "select", columns=[Sql("src.*")], relation=dialect.table(self.names.weights))
        guard = self._guard(dialect, "shape", self.spec.shape, stale)
        return Scorer(dialect, self.spec, self.labels, {}, select, guard, dialect.table(self.names.state))

    def _guard(self, dialect: Dialect, key: str, expected: str, error: SqlnbError) -> Sql:
        context = {"key": key, "expected": expected, "labels": self.labels, "message": raising(error)}
        return render(dialect, "guard", state=dialect.table(self.names.state), **context)


def by_term(rows: Collection[Any], terms: Collection[int], labels: list[str]) -> dict[int, TermWeights]:
    """Rows of term, value, label and FIELDS, gathered into entries."""
    index = {label: k for k, label in enumerate(labels)}
    gathered: dict[int, dict[str | None, list[Any]]] = {number: {} for number in (PRIOR, *terms)}
    for term, value, label, weight, zeros, mean, scale in rows:
        entries = gathered[term]
        if value not in entries:
            entries[value] = [None] * len(labels)
        entries[value][index[label]] = (weight, float(zeros), mean, scale)
    return {
        term: {
            value: dict(zip(FIELDS, zip(*classes, strict=True), strict=True))
            for value, classes in entries.items()
        }
        for term, entries in gathered.items()
    }


def shown_name(db: Database, model: Name) -> str:
    """A model's name as one would type it."""
    return model.name if db.qualify(Name((), model.name)) == model else str(model)


def read_header(db: Database, table: Name) -> Mapping[str, str]:
    columns, where = [Sql("src.feature"), Sql("src.value")], Sql("src.part = 'model'")
    relation = db.dialect.table(table)
    return dict(db.fetch(render(db.dialect, "select", columns=columns, relation=relation, where=where)))


def read(db: Database, names: ModelNames, last: Revision | None = None) -> Revision:
    """The model as it is now. That is `last`, with all it has fetched, if nothing has changed."""

    def attempt() -> Revision:
        header = read_header(db, names.state)
        if "spec" not in header:
            raise SqlnbError(f"Model {names.model.name!r} is incomplete.", "Train it again with --replace.")
        if last and last.revision == header["revision"] and not last.spec.live:
            return last
        spec = Spec.from_json(json.loads(header["spec"]), f"Model {names.model.name!r}")
        if "summary" in header:
            summary = Summary.from_json(json.loads(header["summary"]), header["revision"])
        else:
            summary = summarise(db, db.dialect.table(names.state), sizes=not spec.live, revision=True)
        if summary.revision != header["revision"]:
            raise SqlnbError(*_CHANGED)
        return Revision(names, shown_name(db, names.model), spec, summary, header["revision"])

    return retrying(attempt)


def usable(stored: Revision) -> Revision:
    """A live model's table may have changed so that it makes no model."""
    if stored.spec.live:
        check(stored.spec, stored.summary)
    return stored
