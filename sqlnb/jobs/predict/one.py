"""Scores one row in Python, by adding up rows of the model's views that were fetched earlier."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlnb.method.columns import label_value, read_row
from sqlnb.method.schema import PRIOR
from sqlnb.method.weights import Entry, TermWeights
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision, retrying

#: How ln 0 is shown, as in sql/formulas.sql.
IMPOSSIBLE = -1e300

#: Seconds for which the weights are used without asking whether another process has changed the model.
_TRUSTED = 1.0


@dataclass(frozen=True)
class Prediction:
    prediction: Any
    probability: float
    #: By label, in sort order.
    probabilities: dict[Any, float]
    #: The log joint probability, by label.
    scores: dict[Any, float]


class _Loaded(NamedTuple):
    stored: Revision
    labels: list[Any]
    weights: Mapping[int, TermWeights]
    changes: int
    until: float


class Single:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._loaded: _Loaded | None = None

    def predict(self, row: Mapping[str, Any]) -> Prediction:
        loaded = self._loaded
        if loaded is None or loaded.changes != self._handle.changes or time.monotonic() > loaded.until:
            loaded = self._loaded = retrying(lambda: self._load(row))
        spec, values = (
            loaded.stored.spec,
            read_row(row, loaded.stored.spec.readings, loaded.stored.spec.unused),
        )
        evidence: list[tuple[Entry, float]] = [(loaded.weights[PRIOR][None], 1)]
        for number, term in spec.numbered.items():
            evidence += term.evidence(values, loaded.weights[number])
        zeros = _total(evidence, "zeros") if spec.zeros else None
        return _decide(loaded.labels, _total(evidence, "weight"), zeros)

    def _load(self, row: Mapping[str, Any]) -> _Loaded:
        changes = self._handle.changes
        with self._handle.reading() as (db, stored):
            terms = stored.spec.numbered
            labels = [label_value(label, stored.spec.label) for label in stored.labels]
            # A program that asks only once needs little of a large vocabulary.
            if self._loaded is None and len(stored.small_terms(db.dialect)) < len(terms):
                values = read_row(row, stored.spec.readings, stored.spec.unused)
                keys = {key for term in terms.values() for key, _ in term.keys(values) if key is not None}
                if len(keys) < 1_000 and not any("\0" in key for key in keys):
                    return _Loaded(stored, labels, stored.fetch(db, terms, sorted(keys)), changes, 0)
            weights = stored.weights(db, terms)
        return _Loaded(
            stored, labels, weights, changes, 0 if stored.spec.live else time.monotonic() + _TRUSTED
        )


def _total(evidence: Sequence[tuple[Entry, float]], field: str) -> list[float]:
    rows = [entry[field] if amount == 1 else [amount * x for x in entry[field]] for entry, amount in evidence]
    return list(map(sum, zip(*rows, strict=True)))


def _decide(labels: Sequence[Any], sums: list[float], zeros: Sequence[float] | None) -> Prediction:
    """What sql/predict.sql does."""
    scores = competing = sums
    if zeros:
        fewest = min(zeros)
        competing = [score if n <= fewest else IMPOSSIBLE for score, n in zip(sums, zeros, strict=True)]
        scores = [IMPOSSIBLE if n > 0 else score for score, n in zip(sums, zeros, strict=True)]
    best = max(competing)
    odds = [math.exp(score - best) for score in competing]
    total, tied = sum(odds), best - 1e-14 * abs(best) - 1e-12
    winner = next(label for label, score in zip(labels, competing, strict=True) if score >= tied)
    probabilities = {label: x / total for label, x in zip(labels, odds, strict=True)}
    return Prediction(winner, probabilities[winner], probabilities, dict(zip(labels, scores, strict=True)))
