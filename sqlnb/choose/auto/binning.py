"""--binned: cut points chosen for the label. This needs NumPy only."""

from collections.abc import Sequence

import numpy as np

from sqlnb.choose.auto.cuts import Histogram
from sqlnb.choose.auto.plan import Cuts, Numbers
from sqlnb.choose.auto.sampling import Role, draw
from sqlnb.inputs.labelled import Labelled

MOST_BINS = 32


def choose_cuts(rows: Labelled, names: Sequence[str]) -> dict[str, Cuts]:
    """A column with no telling cut is cut at its median, so that rows added later can still show a trend."""
    sample, _ = draw(rows, dict.fromkeys(names, Role.NUMBERS))
    cuts = {}
    for name, column in zip(names, sample.columns, strict=True):
        assert isinstance(column, Numbers)
        weights = sample.weights * len(sample.weights) / np.sum(sample.weights)
        histogram = Histogram(column.values, sample.labels, weights)
        cuts[name] = histogram.cuts(histogram.by_entropy(MOST_BINS) or histogram.by_quantile(2))
    return cuts
