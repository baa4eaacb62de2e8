"""The candidates that texts give: each formula, and each text's blend of them all.

In a blend a formula may count against another, as short runs do against the long ones that hold them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from sqlnb.choose.auto import fitting
from sqlnb.choose.auto.candidates import Array, Blend, Candidate, Documents, Sample, TokenFormula
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.fitting import Fit, Targets
from sqlnb.choose.auto.tokens import Corpus

RIDGE = 20.0
#: A blend is checked on a fifth of the rows, up to this many.
CHECKED_ROWS = 1_500
#: Negative weights must save this many nats there, and a quarter of what the fit promises.
SIGNED_NATS = 4.0
#: Characters cost several times what words do, so beside words they must save this many nats, and this share.
CHARACTERS_NATS, CHARACTERS_SHARE = 10.0, 0.01


@dataclass
class TextCandidates:
    evidence: dict[Candidate, Array] = field(default_factory=dict)
    #: The formulas that each stands for, with their multipliers.
    formulas: dict[Candidate, dict[TokenFormula, float]] = field(default_factory=dict)


def text_candidates(
    sample: Sample, texts: Mapping[int, Documents], counter: Counter, rows: Targets
) -> TextCandidates:
    checked = rows.subset(np.arange(min(CHECKED_ROWS, len(rows.positions) // 5 + 1)))
    evidence, apart, scales = dict[TokenFormula, Array](), dict[TokenFormula, Array](), {}
    for position, column in texts.items():
        corpus = Corpus(position, column, counter, rows)
        if settings := corpus.best_settings():
            evidence |= corpus.evidence(settings, rows)
            apart |= corpus.evidence(settings, checked, together=True)
    for term in evidence:
        # Scaled, so that one ridge suits all terms.
        scales[term] = 3 / float(fitting.spread(evidence[term][None])[0])
        evidence[term], apart[term] = evidence[term] * scales[term], apart[term] * scales[term]

    def blended(terms: Sequence[TokenFormula]) -> Fit:
        """A row that is left out of the counts leaves a trace of its label in them, which formulas that nearly
        cancel can read. Rows that are left out together leave none, so they decide whether weights may be negative."""
        stacked, honest = (np.stack([found[term] for term in terms]) for found in (evidence, apart))
        signed, plain = (fitting.fit(rows, stacked, RIDGE, signed) for signed in (True, False))
        before, after = (fitting.evaluate(checked, honest, x.weights, x.offsets, 0) for x in (plain, signed))
        promised = (plain.loss - signed.loss) * len(checked.positions) / len(rows.positions)
        return signed if before.loss - after.loss > max(SIGNED_NATS, promised / 4) else plain

    found = TextCandidates()
    if not (terms := list(evidence)):
        return found
    fit, columns = blended(terms), {term.settings.column for term in terms}
    worded = {sample.features[i] for i in columns if not texts[i].characters}
    if spare := {i for i in columns if texts[i].characters and sample.features[i] in worded}:
        without = blended(words := [term for term in terms if term.settings.column not in spare])
        if without.loss - fit.loss < max(CHARACTERS_SHARE * without.loss, CHARACTERS_NATS):
            terms, fit = words, without
    for term, weight in zip(terms, fit.weights.tolist(), strict=True):
        blend = Blend(term.settings.column)
        found.evidence[term], found.formulas[term] = evidence[term], {term: scales[term]}
        found.evidence[blend] = found.evidence.get(blend, 0) + np.float32(weight) * evidence[term]
        if weight:
            found.formulas.setdefault(blend, {})[term] = weight * scales[term]
    return found
