"""Tells whether new numbers lie closer together than those that a gaussian counted.

A smaller variance does not show it, since a sample may just have missed a few outliers. But a class's mean and
variance prove that some share of its rows lay outside any range that misses that mean. New rows should too.
"""

import math
from collections.abc import Collection, Iterator
from statistics import median_low

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.jobs.drift import shifts
from sqlnb.jobs.drift.samples import Samples
from sqlnb.jobs.importance import Moments

#: New numbers are looked at again if they have under this share of the old variance. They have narrowed if under this
#: share of the rows that should lie outside some range do.
_FRACTION = 1 / 4
#: The ranges reach so many old deviations to each side of the new mean.
_RADII = tuple(4.0**-power for power in range(10))
#: Where numbers vary, at least this share is taken to differ from any one of them. Only 0 may fill nearly all rows.
_VARYING = 0.05

Range = tuple[float, float]


def narrowed(samples: Samples) -> Iterator[str]:
    """The gaussian features whose new numbers have certainly narrowed."""
    db, ranges = samples.job.source.db, dict(_ranges(samples))
    for names in chunked(ranges, db.dialect.max_joins):
        aliases = {name: Sql(f"x{i}") for i, name in enumerate(names)}
        rows = samples.rows.rows({aliases[name]: samples.rows.columns[name].double for name in names})
        [row] = db.query("drift/spread", rows=rows, cells={aliases[name]: ranges[name] for name in names})
        for name, (least, greatest, *weights) in zip(names, chunked(row, 2 + len(_RADII)), strict=True):
            classes, present = samples.class_normals[name], samples.totals.cells[name].present
            pairs = zip(ranges[name], weights, strict=True)
            shares = [(_least_outside(classes, *ends), float(n or 0) / present) for ends, n in pairs]
            if least == greatest != 0 and median_low(one.variance for one in classes) > (1e-9 * least) ** 2:
                shares.append((_VARYING, 0.0))
            fallen = [(old, new) for old, new in shares if new < _FRACTION * old]
            if any(shifts.of_one_share(*pair, *samples.sizes(name)).certain for pair in fallen):
                yield name


def _ranges(samples: Samples) -> Iterator[tuple[str, list[Range]]]:
    """Around the new mean, for each feature whose variance has fallen."""
    for name, old in samples.normals.items():
        present, total, squares = samples.totals.cells[name]
        deviation = math.sqrt(old.variance)
        if (
            present
            and deviation > 1e-9 * abs(old.mean)
            and squares / present - (total / present) ** 2 < _FRACTION
        ):
            centre = old.mean + deviation * total / present
            yield name, [(centre - radius * deviation, centre + radius * deviation) for radius in _RADII]


def _least_outside(classes: Collection[Moments], low: float, high: float) -> float:
    """The least share of the counted rows that can have been outside a range, by Cantelli's inequality."""
    gaps = ((one, max(low - one.mean, one.mean - high, 0) ** 2) for one in classes)
    return sum(one.n * gap / (gap + one.variance) for one, gap in gaps if gap) / sum(one.n for one in classes)
