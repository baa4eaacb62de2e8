"""The probability from which a label is predicted, and how far rare labels are favoured, chosen for F1."""

import numpy as np

from sqlnb.choose.auto.candidates import Array
from sqlnb.choose.auto.fitting import Targets

THRESHOLDS = np.arange(10, 61, 2) / 100
#: The shares of a label's prior log odds that may be taken away. More would distort the probabilities.
TILTS = (0.0, 0.1, 0.2)
#: The mean of micro and macro F1 must gain this much for each unit by which the tilt leaves 0, or the threshold 0.5.
PRICE = 0.01


def best_threshold(rows: Targets, scores: Array, *, always_one: bool) -> tuple[float, Array]:
    """The threshold, and what to add to each label's offset. With `always_one`, a row gets its likeliest label."""
    support = rows.truth @ rows.sample_weight
    rarity = np.average(rows.prior_log_odds, weights=support + 1e-9) - rows.prior_log_odds
    trials = []
    for tilt in TILTS:
        f1 = _f1(rows, scores + (tilt * rarity).astype(np.float32)[:, None], support, always_one)
        gains = f1 - PRICE * (tilt + np.abs(THRESHOLDS - 0.5))
        trials.append((gains.max(), float(THRESHOLDS[gains.argmax()]), tilt))
    _, threshold, tilt = max(trials)
    return threshold, tilt * rarity


def _f1(rows: Targets, scores: Array, support: Array, always_one: bool) -> Array:
    """The mean of micro and macro F1 at each threshold."""
    if always_one:
        scores[scores.argmax(axis=0), np.arange(scores.shape[1])] = np.inf
    least = np.log(THRESHOLDS / (1 - THRESHOLDS))
    label, row = np.nonzero(scores >= least[0])
    slots = (np.searchsorted(least, scores[label, row], "right") - 1) * len(support) + label

    def reaching(weights: Array) -> Array:
        counts = np.bincount(slots, weights, len(least) * len(support)).reshape(len(least), -1)
        return counts[::-1].cumsum(axis=0)[::-1]

    weight = rows.sample_weight[row]
    hits, both = 2 * reaching(weight * rows.truth[label, row]), reaching(weight) + support + 1e-9
    return np.asarray((hits.sum(axis=1) / both.sum(axis=1) + (hits / both).mean(axis=1)) / 2)
