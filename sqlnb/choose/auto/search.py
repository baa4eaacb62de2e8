"""From a sample to a solution.

One search overfits a small sample, by picking the luckiest of thousands of candidates. So a small sample
is searched several times, each without one fold of its rows. The models are averaged, and the folds left
out decide how far to trust that average, and how much of plain naive Bayes to mix in.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from sqlnb.choose.auto import fitting
from sqlnb.choose.auto.blending import TextCandidates, text_candidates
from sqlnb.choose.auto.candidates import (
    Array,
    Candidate,
    CombinationCandidate,
    Documents,
    GaussianCandidate,
    Numbers,
    Sample,
    Solution,
)
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.fallback import fall_back
from sqlnb.choose.auto.fitting import Targets
from sqlnb.choose.auto.growing import RIDGE, Effort, Growth
from sqlnb.choose.auto.proposals import Proposer, ladders, usual_smoothing
from sqlnb.choose.auto.tokens import grams_per_row
from sqlnb.core.limits import MAX_ADDENDS

FOLDS = 8
# Bounds on the rows that weights are fitted on. The rest of the sample still adds to the counts.
MOST_SCORES = 400_000
MOST_GRAM_SCORES = 20_000_000
MOST_TERMS = 200
MOST_FALLBACKS = 40
# Plain naive Bayes is tried for up to this many columns, as pruning its terms takes the cube of their number.
MOST_PLAIN = 1_000
MOST_WEIGHTS = 40_000  # in one combination
# In nats: what a term must add to the average of the folds' models to stay in it.
LEAST_DIFFERENCE = 0.05


class Search:
    """Finds the terms, weights and offsets that best predict the labels. One sample always gives one solution."""

    counter_type, fewest_classes = Counter, 2
    #: Whether text whose words repeat goes without its characters.
    thrifty = False

    def __init__(self, sample: Sample) -> None:
        self._sample, self._counter = sample, self.counter_type(sample)
        self._calendar = {i for i, name in enumerate(sample.features) if name in sample.calendar}
        # Each term costs a pass over the table to count and a join to predict, so big tables get fewer.
        classes = self._counter.classes
        # Half as many again may be fallbacks, and all must stay within the limit on terms times classes.
        allowed = min(MOST_TERMS, MAX_ADDENDS // classes * 2 // 3)
        self._most_terms = int(np.clip(2e7 / sample.table_rows, 24, allowed))
        texts = {i: column for i, column in enumerate(sample.columns) if isinstance(column, Documents)}
        self._rows, found = self._read(texts)
        # The evidence of texts and gaussians is worked out once.
        self._ready, self._formulas = found.evidence, found.formulas

    def _read(self, texts: Mapping[int, Documents]) -> tuple[Targets, TextCandidates]:
        """The rows to fit on, and what the texts say of them."""
        grams = 1 + sum(map(grams_per_row, texts.values()))
        rows = self._first_rows(min(MOST_SCORES, MOST_GRAM_SCORES / grams))
        return rows, text_candidates(self._sample, texts, self._counter, rows)

    @property
    def _few_columns(self) -> bool:
        """Whether there is nothing to combine."""
        return sum(not isinstance(column, Documents) for column in self._sample.columns) < 2

    def _first_rows(self, scores: float) -> Targets:
        most = max(1000, int(scores / self._counter.classes))
        return self._counter.first_rows(min(len(self._sample.labels), most))

    def _evidence(self, terms: Sequence[Candidate], rows: Targets, weights: Array | None = None) -> Array:
        counted = self._counter.evidence(
            [t for t in terms if isinstance(t, CombinationCandidate)], rows, weights
        )
        if len(counted) == len(terms):
            return counted
        rest = iter(counted)
        return np.stack(
            [self._ready[t][:, rows.positions] if t in self._ready else next(rest) for t in terms]
        )

    def solve(self) -> Solution:
        rows, sample = self._rows, self._sample
        terms = self._most_terms
        # With more cells than rows a combination says little, and each cell is a weight for every class.
        cells = max(64, min(len(sample.labels), 4_000, MOST_WEIGHTS // self._counter.classes))
        screening = max(2000, 8000 // len(rows.prior_log_odds))
        if self._formulas and self._few_columns:
            effort = Effort(0, 0, 12, MOST_TERMS, cells, len(rows.positions))
        elif len(rows.positions) <= 20_000 and rows.truth.size <= 100_000:
            return self._average(Effort(9, 120, 12, terms // 2, cells, screening))
        elif sample.table_rows > len(sample.labels):
            effort = Effort(9, 90, 8, terms, cells, screening, least_share=0.0005)
        else:
            effort = Effort(16, 150, 24, terms, cells, screening, least_share=0.0003, extra_rounds=16)
        growth = self._grow(rows, effort, seed=0)
        return self._finish(growth.terms, growth.fit.weights, growth.fit.offsets)

    def _grow(self, rows: Targets, effort: Effort, seed: int, held: Targets | None = None) -> Growth:
        """Rows that are `held` out have no say in the cuts or the counts."""
        say = self._counter.sample_weight.copy()
        if held:
            say[held.positions] = 0
        growth = Growth(rows, partial(self._evidence, weights=say if held else None), effort, seed)
        partitions = ladders(self._sample, self._counter, say)
        growth.run(
            list(self._formulas),
            Proposer(
                partitions, self._counter, effort.most_cells, self._sample.features, self._calendar, seed
            ),
        )
        return growth

    def _average(self, effort: Effort) -> Solution:
        rows, average = self._rows, defaultdict[Candidate, float](float)
        offsets, held_out = np.zeros_like(rows.prior_log_odds), np.zeros(rows.shape, np.float32)
        # Dealing the rows out class by class gives each fold its share of the rare ones.
        dealt = np.argsort(self._counter.labels[rows.positions], kind="stable")
        folds = min(FOLDS, len(dealt))
        for fold in range(folds):
            held = rows.subset(np.sort(dealt[fold::folds]))
            growth = self._grow(rows.subset(np.setdiff1d(dealt, held.positions)), effort, fold, held)
            scores = np.tensordot(growth.fit.weights, self._evidence(growth.terms, held), 1)
            held_out[:, held.positions] = scores + growth.fit.offsets[:, None]
            offsets += growth.fit.offsets / folds
            for term, weight in zip(growth.terms, growth.fit.weights, strict=True):
                average[term] += weight / folds

        plain = self._plain() if len(self._sample.columns) <= MOST_PLAIN else []
        parts = np.stack([held_out, self._evidence(plain, rows).sum(axis=0)])
        alone, blend = fitting.fit(rows, parts[:1], RIDGE), fitting.fit(rows, parts, RIDGE)
        # Plain naive Bayes brings a term for every column, so it has to make a clear difference.
        if blend.loss > 0.995 * alone.loss:
            blend, plain = alone, []
        weights = {term: blend.weights[0] * weight for term, weight in average.items()}
        weights |= {term: weights.get(term, 0) + blend.weights[1] for term in plain}

        terms, offsets = list(weights), blend.weights[0] * offsets + blend.offsets
        evidence = self._evidence(terms, rows)
        fit = fitting.evaluate(rows, evidence, np.array(list(weights.values())), offsets, RIDGE)
        kept, fit = fitting.imitate(rows, evidence, fit, RIDGE, LEAST_DIFFERENCE, 2 * effort.most_terms)
        return self._finish([terms[i] for i in kept], fit.weights, fit.offsets)

    def _plain(self) -> list[Candidate]:
        """Naive Bayes's own terms, one a column. They hold their own on very few rows."""
        counter, terms = self._counter, list[Candidate]()
        for position, ladder in ladders(self._sample, counter, counter.sample_weight).items():
            column = self._sample.columns[position]
            normal = (
                counter.gaussian_evidence(column.values, self._rows) if isinstance(column, Numbers) else None
            )
            # A density that is wildly sure of some row has tails too thin for the column.
            if normal is not None and np.abs(normal).max() < 100:
                terms.append(GaussianCandidate(position))
                self._ready[terms[-1]] = normal
            else:
                terms.append(
                    CombinationCandidate((ladder[len(ladder) // 2],), 0, usual_smoothing(counter.classes))
                )
        return terms

    def _finish(self, terms: Sequence[Candidate], weights: Array, offsets: Array) -> Solution:
        """Restate the fit for counts over the whole table, in the table's own units of weight."""
        sample = self._sample
        unit = float(sample.sample_weight.mean())
        # Between the same smoothing, which would sharpen the evidence, and the same share of the rows.
        growth = (sample.table_rows / len(sample.labels)) ** 0.5
        final = defaultdict[Candidate, float](float)
        for term, weight in zip(terms, weights.tolist(), strict=True):
            if weight > 0 and isinstance(term, CombinationCandidate):
                final[term._replace(smoothing=term.smoothing * unit * growth)] = weight
            elif weight > 0 and term in self._formulas:
                for formula, scale in self._formulas[term].items():
                    final[formula._replace(unit=formula.unit * unit)] += weight * scale
            elif weight > 0:
                final[term] = weight
        rows, counter = self._rows, self._counter
        evidence = {t: x * self._evidence([t], rows)[0] for t, x in zip(terms, weights, strict=True) if x > 0}
        partitions = ladders(sample, counter, counter.sample_weight)
        singles, costs = fall_back(
            counter, rows, partitions, evidence, sample.features, min(MOST_FALLBACKS, self._most_terms // 2)
        )
        fallback = {term._replace(smoothing=term.smoothing * unit * growth): x for term, x in singles.items()}
        return self._settled(Solution(dict(final), offsets, fallback, costs), evidence.values())

    def _settled(self, fitted: Solution, evidence: Iterable[Array]) -> Solution:
        """With an offset for every class. `evidence` is what each term adds to the rows' scores."""
        offsets = np.append(0, fitted.offsets)
        return replace(fitted, offsets=offsets - offsets.mean())

    def offsets(self, found: Solution, classes: Sequence[str], alpha: float) -> dict[str, float]:
        """The offsets to store beside priors that are smoothed by `alpha`. They were fitted on top of unsmoothed ones."""
        offsets = found.offsets - np.log1p(alpha / self._sample.class_totals)
        return dict(zip(classes, (offsets - offsets.mean()).tolist(), strict=True))
