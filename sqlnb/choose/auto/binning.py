"""--binned: cut points chosen for the label. This needs NumPy only."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sqlnb.choose.auto.candidates import Cuts
from sqlnb.choose.auto.cuts import Histogram
from sqlnb.choose.auto.sampling import draw
from sqlnb.inputs.labelled import Labelled

MOST_BINS = 32


def choose_cuts(rows: Labelled, names: Sequence[str]) -> dict[str, Cuts]:
    """A column with no informative cut is cut at its median, so that rows added later can still show a trend."""
    drawn = draw(replace(rows, columns={name: rows.columns[name] for name in names}))
    sample_weight = drawn.sample_weight * len(drawn.labels) / np.sum(drawn.sample_weight)
    cuts = {}
    for name, column in drawn.values.items():
        histogram = Histogram(column.cells, drawn.row_labels or drawn.labels, sample_weight)
        cuts[name] = histogram.cuts(histogram.by_entropy(MOST_BINS) or histogram.by_quantile(2))
    return cuts
