"""Scores one row in Python, by adding up the model's evidence."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlnb.inputs.cells import as_counted
from sqlnb.method.categories import categories, matched_features
from sqlnb.method.evidence import Entry, Evidence
from sqlnb.method.matching import known_value, spellings_of
from sqlnb.method.python_values import label_value, read_row
from sqlnb.method.schema import PRIOR
from sqlnb.store import fetching
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision, retrying

#: Seconds for which the evidence is used without asking whether another process has changed the model.
_TRUSTED = 1.0
#: Fetching one row's evidence takes about as long as fetching this many rows of evidence at once.
_ROWS_A_FETCH = 10_000


@dataclass(frozen=True)
class Prediction:
    prediction: Any
    #: With several labels a row, the least among those that are predicted, and None if there are none.
    probability: Any
    #: By label, in sort order.
    probabilities: dict[Any, float]
    #: The log joint probability, by label. With several labels a row, the log odds.
    scores: dict[Any, float]


class _Loaded(NamedTuple):
    revision: Revision
    labels: list[Any]
    evidence: Evidence
    #: By feature, the known value for a cell or, failing that, for its normalised spelling.
    exact: Mapping[str, Mapping[str, str]]
    normalised: Mapping[str, Mapping[str, str]]
    changes: int
    until: float


class RowPredictor:
    """At first it fetches what each row needs. Once that has cost about as much, it fetches the whole model."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._loaded: _Loaded | None = None
        self._fetches = 0

    def predict(self, row: Mapping[str, Any]) -> Prediction:
        loaded = self._loaded
        if loaded is None or loaded.changes != self._handle.changes or time.monotonic() > loaded.until:
            loaded = self._loaded = retrying(lambda: self._load(row))
        spec, evidence = loaded.revision.spec, loaded.evidence
        features = _features(loaded.revision, row)
        for name, exact in loaded.exact.items():
            if (cell := features.get(name)) is not None:
                features[name] = (
                    exact[cell] if cell in exact else known_value(cell, loaded.normalised.get(name, {}))
                )
        entries: list[tuple[Entry, float]] = [(evidence.constants[PRIOR], 1)]
        for number, term in spec.numbered.items():
            entries += term.entries(number, features, evidence)
        sums, zeros = _total(entries, "evidence"), _total(entries, "zeros") if spec.zeros else None
        labels = loaded.labels
        prediction, probability, probabilities, scores = spec.target_kind.decide(
            labels, sums, zeros, loaded.revision.summary.parts
        )
        by_label = dict(zip(labels, probabilities, strict=True))
        return Prediction(prediction, probability, by_label, dict(zip(labels, scores, strict=True)))

    def _load(self, row: Mapping[str, Any]) -> _Loaded:
        changes, last = self._handle.changes, self._loaded
        with self._handle.reading() as (db, revision):
            until = 0 if revision.spec.live else time.monotonic() + _TRUSTED
            if last and last.revision is revision and last.until:
                return last._replace(changes=changes, until=until)
            labels = [label_value(label, revision.spec.label) for label in revision.labels]
            self._fetches += 1
            values = sum(size.values for size in revision.summary.terms.values())
            if revision.has_evidence and values * min(len(labels), 4) > self._fetches * _ROWS_A_FETCH:
                features = _features(revision, row)
                found = fetching.row_corrections(db, revision, features)
                return _Loaded(
                    revision, labels, fetching.for_row(db, revision, features, found), found, {}, changes, 0
                )
            evidence = fetching.load(db, revision, revision.spec.numbered)
        listing = matched_features(revision.spec, revision.summary).values()
        known = categories(revision.spec, {number: evidence.vocabularies[number] for number in listing})
        exact = {name: {value: value for value in values} for name, values in known.items()}
        normalised = {name: spellings_of(values) for name, values in known.items()}
        return _Loaded(revision, labels, evidence, exact, normalised, changes, until)


def _features(revision: Revision, row: Mapping[str, Any]) -> dict[str, Any]:
    row = as_counted(revision.spec.row_as_written(row), revision.spec.label.engine)
    return revision.spec.derive_row(read_row(row, revision.spec.inputs, revision.spec.others))


def _total(evidence: Sequence[tuple[Entry, float]], field: str) -> list[float]:
    rows = [entry[field] if amount == 1 else [amount * x for x in entry[field]] for entry, amount in evidence]
    return list(map(sum, zip(*rows, strict=True)))
