"""The search for a multi-label target. It grows the same terms, whose weights all labels share, and learns a threshold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sqlnb.choose.auto.blending import TextCandidates
from sqlnb.choose.auto.candidates import Array, Documents, Solution, TokenFormula
from sqlnb.choose.auto.fitting import Targets
from sqlnb.choose.auto.multilabel.blending import blends
from sqlnb.choose.auto.multilabel.counting import LabelCounter
from sqlnb.choose.auto.multilabel.threshold import best_threshold
from sqlnb.choose.auto.multilabel.tokens import LabelCorpus
from sqlnb.choose.auto.search import MOST_SCORES, Search
from sqlnb.method.target import EVERY_ROW

#: Bounds on what the texts' blends are fitted on: rows, and rows times labels times texts.
MOST_TEXT_ROWS, MOST_TEXT_SCORES = 15_000, 1_500_000


class LabelSearch(Search):
    counter_type, fewest_classes = LabelCounter, 1
    thrifty = True
    _counter: LabelCounter

    def _read(self, texts: Mapping[int, Documents]) -> tuple[Targets, TextCandidates]:
        counter, evidence = self._counter, dict[TokenFormula, Array]()
        if not texts:
            return self._first_rows(MOST_SCORES), TextCandidates()
        scores = min(MOST_TEXT_ROWS * counter.classes, MOST_TEXT_SCORES / len(texts))
        rows = self._first_rows(scores)
        for position, column in texts.items():
            evidence.update(LabelCorpus(position, column, counter, rows).formulas(counter.pairs))
        found = blends(evidence, rows)
        if not (found.formulas and self._few_columns):
            rows = self._first_rows(min(scores, MOST_SCORES))
        return rows, found

    def _settled(self, fitted: Solution, evidence: Iterable[Array]) -> Solution:
        rows, scores = self._rows, np.zeros(self._rows.shape, np.float32)
        for added in ((rows.prior_log_odds + fitted.offsets)[:, None], *evidence):
            scores += added
        always_one = len(np.unique(self._counter.pairs.rows)) == len(self._sample.labels)
        threshold, favour = best_threshold(rows, scores, always_one=always_one)
        return replace(fitted, offsets=fitted.offsets + favour, threshold=threshold)

    def offsets(self, found: Solution, classes: Sequence[str], alpha: float) -> dict[str, float]:
        """They were fitted on top of priors that are smoothed by one row. EVERY_ROW's is added to them all."""
        sample, seen = self._sample, self._counter.seen
        rest, added = len(sample.labels) - seen, alpha * seen.sum() / sample.class_totals.sum()
        fitted_on = self._rows.prior_log_odds
        stored = np.where(
            rest + added > 1e-3, np.log((seen + added) / np.maximum(rest + added, 1e-3)), fitted_on
        )
        mean = float(found.offsets.mean())
        offsets = (found.offsets - mean + fitted_on - stored).tolist()
        return dict(zip(classes, offsets, strict=True)) | {EVERY_ROW: mean}
