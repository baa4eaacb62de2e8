"""Each text's blend of formulas: shares that all labels have, and for the commoner labels some of their own.

A cell is one row with one label. The shares are fitted on the cells that hold, and a sample of the far more that do not.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sqlnb.choose.auto import fitting
from sqlnb.choose.auto.blending import TextCandidates
from sqlnb.choose.auto.candidates import Array, Blend, TokenFormula
from sqlnb.choose.auto.fitting import Fit, Targets
from sqlnb.choose.auto.multilabel.sigmoid import LabelTargets
from sqlnb.choose.auto.multilabel.tokens import FORMULAS

RIDGE, OWN_RIDGE = 2.0, 3.0
TURNS = 3
#: The cells that do not hold are this many for each that does, within these bounds.
ABSENT_CELLS, FEWEST_ABSENT, MOST_ABSENT = 8, 10_000, 60_000
#: A label needs this many rows for shares of its own. A model has at most this many such shares.
FEWEST_ROWS, MOST_OWN_SHARES = 10, 1_000


def blends(evidence: Mapping[TokenFormula, Array], rows: Targets) -> TextCandidates:
    found = TextCandidates()
    for term, share in _shares({term: x for term, x in evidence.items() if x.any()}, rows).items():
        blend, added = Blend(term.settings.column), evidence[term._replace(label=None)]
        if blend not in found.evidence:
            found.evidence[blend], found.formulas[blend] = np.zeros(rows.shape, np.float32), {}
        labels = slice(None) if term.label is None else term.label
        found.evidence[blend][labels] += np.float32(share) * added[labels]
        found.formulas[blend][term] = float(share)
    return found


def _shares(evidence: Mapping[TokenFormula, Array], rows: Targets) -> dict[TokenFormula, float]:
    """The common shares and the labels' own are fitted in turn, each given the other."""
    if not (terms := list(evidence)):
        return {}
    label, row, cells = _cells(rows, [x for term, x in evidence.items() if term.formula == "excess"])
    flat = label * rows.shape[1] + row
    values = np.stack([x.take(flat if len(x) > 1 else row) for x in evidence.values()])[:, None]
    # A row that is left out of the counts leaves a faint trace of its labels in them. Scaling by size, and not by
    # spread, lets the ridge keep the fit from reading that trace in a formula that hardly varies.
    sizes = np.maximum(np.sqrt(np.einsum("tkn,tkn->t", values, values) / len(row)), 1e-6)
    values /= sizes[:, None, None]

    own = [i for i, term in enumerate(terms) if term.formula in FORMULAS]
    starts = np.searchsorted(label, np.arange(len(rows.truth) + 1))
    parts = {k: np.arange(starts[k], starts[k + 1]) for k in _commonest(rows, len(own))}
    common, fits, added = None, dict[int, Fit](), np.zeros(len(row), np.float32)
    for _ in range(TURNS if parts else 1):
        common = _fit(replace(cells, given=cells.given + added), values, RIDGE, common)
        scores = cells.given + _scores(common, values)
        for k, some in parts.items():
            mine = values[own, :, starts[k] : starts[k + 1]]
            fits[k] = _fit(replace(cells.subset(some), given=scores[some]), mine, OWN_RIDGE, fits.get(k))
            added[some] = _scores(fits[k], mine)

    assert common is not None
    shares = dict(zip(terms, common.weights / sizes, strict=True))
    for k, fit in fits.items():
        shares |= {terms[i]._replace(label=k): x / sizes[i] for i, x in zip(own, fit.weights, strict=True)}
    return shares


def _commonest(rows: Targets, formulas: int) -> list[int]:
    """The labels that get shares of their own in that many formulas."""
    counts = rows.truth.sum(axis=1)
    if not formulas or len(counts) == 1:
        return []
    fit = np.flatnonzero(np.minimum(counts, rows.shape[1] - counts) >= FEWEST_ROWS)
    return list(map(int, fit[np.argsort(-counts[fit], kind="stable")][: MOST_OWN_SHARES // formulas]))


def _fit(cells: Targets, values: Array, ridge: float, last: Fit | None) -> Fit:
    if not last:
        return fitting.fit(cells, values, ridge, signed=True)
    start = fitting.evaluate(cells, values, last.weights, last.offsets, ridge)
    return fitting.improve(cells, values, start, ridge, steps=2, signed=True)[0]


def _scores(fit: Fit, values: Array) -> Array:
    return np.asarray(fit.weights.astype(np.float32) @ values[:, 0] + fit.offsets[0], np.float32)


def _cells(rows: Targets, hints: list[Array]) -> tuple[Array, Array, Targets]:
    """The cells' labels in order, their rows, and the cells as the rows of a model with one label.

    A cell that does not hold is drawn more often if the `hints` speak for it, and is weighted to make up for that.
    """
    hint, truth = sum(hints, np.full(rows.shape, 1e-9, np.float32)), rows.truth
    chance = (hint / hint.mean(axis=1, keepdims=True)) ** 2 * np.sqrt(
        truth.mean(axis=1, keepdims=True) + 1e-4
    )
    chance += chance.mean() / 2
    wanted = np.float32(np.clip(ABSENT_CELLS * truth.sum(), FEWEST_ABSENT, MOST_ABSENT))
    for _ in range(3):
        chance = np.minimum(1, chance * (wanted / chance.sum()))
    chance = np.maximum(chance, truth)
    label, row = np.nonzero(np.random.default_rng(0).random(chance.shape, np.float32) < chance)
    weight, prior = rows.sample_weight[row] / chance[label, row], rows.prior_log_odds.astype(np.float32)
    return label, row, LabelTargets(row, truth[label, row][None], weight, np.zeros(1), prior[label])
