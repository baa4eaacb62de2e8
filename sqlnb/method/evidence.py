"""Rows of `schema.EVIDENCE` that have been fetched, so that Python can add them up or write them into SQL."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

#: The numbers of a row of evidence.
FIELDS = ("evidence", "zeros", "mean", "scale", "shared")
#: The `k` of what a value adds to every class.
EVERY_CLASS = -1

#: For each of FIELDS that is in use, a number for each class.
Entry = Mapping[str, Sequence[float]]
#: A class's number, evidence and zeros.
Sparse = tuple[int, float, float]


@dataclass
class TermEvidence:
    base: list[Sparse] = field(default_factory=list)
    #: The rows of each known value.
    values: dict[str, list[Sparse]] = field(default_factory=dict)
    #: By value and class, the counts. They are fetched only for combinations.
    counts: dict[tuple[str, int], float] = field(default_factory=dict)
    _entries: dict[str, Entry] = field(default_factory=dict)

    def entry(self, value: str) -> Entry | None:
        """What a value adds to each class's score, if it is known."""
        if value not in self._entries and value in self.values:
            evidence, zeros = [0.0] * len(self.base), [0.0] * len(self.base)
            for k, x, n in (*self.base, *self.values[value]):
                if k != EVERY_CLASS:
                    evidence[k] += x
                    zeros[k] += n
                elif x:
                    evidence = [total + x for total in evidence]
            self._entries[value] = {"evidence": evidence, "zeros": zeros}
        return self._entries.get(value)

    def counted(self) -> Iterator[tuple[str, int, float, float, float]]:
        """Rows of value, k, evidence, what the value adds to every class, and count."""
        for value, rows in self.values.items():
            own, shared = {k: x for k, x, _ in rows}, sum(x for k, x, _ in rows if k == EVERY_CLASS)
            yield from (
                (value, k, own[k], shared, self.counts[value, k]) for k in own if (value, k) in self.counts
            )


@dataclass
class Evidence:
    #: By term. The prior and the gaussians have nothing else.
    constants: dict[int, Entry] = field(default_factory=dict)
    terms: dict[int, TermEvidence] = field(default_factory=dict)
    #: The known values of some terms, those of `terms` among them.
    vocabularies: dict[int, Collection[str]] = field(default_factory=dict)
    #: By a feature's number, pairs of a normalised spelling and a value that it may stand for.
    spellings: dict[int, list[tuple[str, str]]] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Iterable[Any], terms: Iterable[int], vocabularies: Iterable[int]) -> "Evidence":
        """`terms` and `vocabularies` are those that were asked for, though they may have no row."""
        found, listed = {n: TermEvidence() for n in terms}, {n: dict[str, None]() for n in vocabularies}
        constants: dict[int, dict[int, Sequence[float]]] = defaultdict(dict)
        spellings: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for part, term, value, normalised, k, evidence, zeros, shared, mean, scale, n in rows:
            if part == "count" and term in listed:
                listed[term][value] = None
            elif part == "count":
                sparse = found[term].values.setdefault(value, [])
                sparse += (
                    [(k, evidence, zeros), (EVERY_CLASS, shared, 0)] if shared else [(k, evidence, zeros)]
                )
                if n is not None:
                    found[term].counts[value, k] = n
            elif part == "base":
                found[term].base.append((k, evidence, zeros))
            elif part == "constant":
                constants[term][k] = evidence, zeros, mean, scale, shared
            elif part == "spelling":
                spellings[term].append((normalised, value))
        entries: dict[int, Entry] = {
            term: dict(zip(FIELDS, zip(*map(classes.get, sorted(classes)), strict=True), strict=True))
            for term, classes in constants.items()
        }
        return cls(entries, found, {**listed, **{n: term.values for n, term in found.items()}}, spellings)

    def update(self, other: "Evidence") -> None:
        self.terms.update(other.terms)
        self.vocabularies.update(other.vocabularies)
        self.constants.update(other.constants)

    def entry(self, term: int, value: str | None) -> Entry | None:
        """What a value adds to each class's score. With no value, the term's constants."""
        return self.constants.get(term) if value is None else self.terms[term].entry(value)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The constants and `terms`, as rows of `schema.EVIDENCE` without labels or spellings."""
        for number, entry in self.constants.items():
            for k, (evidence, zeros, mean, scale, shared) in enumerate(zip(*entry.values(), strict=True)):
                yield "constant", number, None, None, None, k, evidence, zeros, shared, mean, scale
        for number, term in self.terms.items():
            yield from (("base", number, None, None, None, *row, None, None, None) for row in term.base)
            for value, rows in term.values.items():
                first: float | None = sum(x for k, x, _ in rows if k == EVERY_CLASS)
                for row in [row for row in rows if row[0] != EVERY_CLASS] or [(EVERY_CLASS, 0, 0)]:
                    yield "count", number, value, None, None, *row, first, None, None
                    first = None
