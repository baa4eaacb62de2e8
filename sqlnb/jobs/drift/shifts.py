"""The population stability index of two samples, and whether chance could explain it."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

#: By custom, an index above the first is a moderate shift, and above the second a large one.
MODERATE, LARGE = 0.1, 0.25
#: A standardised number counts as at most this many deviations, so that one outlier is not a shift.
CLIP = 5.0

#: Values are compared in about this many buckets. Those counted fewer times than `_RARE` share one.
_BUCKETS, _RARE = 20, 10
#: Of more values than this, some always come and go, as merchants and customers do.
MANY_VALUES = 100
#: More than that has happened if this share of the rows has moved between values, or half of it to or from one value.
TURNOVER = 0.3
#: The log of the odds against a false alarm in one comparison.
_SURPRISE = math.log(100_000)


class Shift(NamedTuple):
    psi: float
    #: Whether it is more than sampling would give.
    certain: bool
    #: Shares of the new rows. Of text, `unknown` is a share of the tokens.
    unknown: float = 0.0
    missing: float = 0.0
    #: The least share of the rows that would have to change buckets to make the two samples alike.
    moved: float = 0.0

    def exceeds(self, level: float) -> bool:
        return self.certain and self.psi > level


def of_shares(old: Mapping[Any, float], new: Mapping[Any, float], old_size: float, new_size: float) -> Shift:
    """Each size is the number of independent rows behind those counts."""
    old_total, new_total = sum(old.values()), sum(new.values())
    if not (old_total and new_total):
        return Shift(0.0, False)
    shares = [(old.get(key, 0) / old_total, new.get(key, 0) / new_total) for key in old.keys() | new.keys()]
    index = g = 0.0
    for p, q in (shares := [pair for pair in shares if any(pair)]):
        # Each sample gets one more row, spread as the other is, so that no share is 0.
        a, b = (old_size * p + q) / (old_size + 1), (new_size * q + p) / (new_size + 1)
        index += (b - a) * math.log(b / a)
        both = (old_size * p + new_size * q) / (old_size + new_size)
        g += 2 * sum(n * x * math.log(x / both) for n, x in ((old_size, p), (new_size, q)) if x)
    # A G-test, against Laurent and Massart's bound on the tail of chi-squared.
    freedom = len(shares) - 1
    certain = g > freedom + 2 * math.sqrt(freedom * _SURPRISE) + 2 * _SURPRISE
    return Shift(index, certain, moved=sum(abs(p - q) for p, q in shares) / 2)


def of_one_share(old: float, new: float, old_size: float, new_size: float) -> Shift:
    before, after = ({True: share, False: max(0.0, 1 - share)} for share in (old, new))
    return of_shares(before, after, old_size, new_size)


def of_values(
    old: Mapping[str | None, float],
    new: Mapping[str | None, float],
    old_size: float,
    new_size: float,
    unit: float,
) -> Shift:
    """Counts by value, with the missing under None. `unit` is what one row adds to a count."""
    total, new_total = sum(old.values()), sum(new.values())
    buckets: dict[str | None, Any] = {}
    filled = 0.0
    for value, n in sorted(old.items(), key=lambda item: (-item[1], item[0] or "")):
        buckets[value] = "rare" if n < _RARE * unit else int(_BUCKETS * filled / total + 1e-9)
        filled += n
    buckets[None] = "missing"
    before: dict[Any, float] = defaultdict(float)
    after: dict[Any, float] = defaultdict(float)
    for counts, summed in ((old, before), (new, after)):
        for value, n in counts.items():
            summed[buckets.get(value, "unknown")] += n
    # As Good and Turing found, a fresh sample has about as many new values as the old one had values seen once.
    unknown, once = (
        after["unknown"] / (new_total or 1),
        sum(n for v, n in old.items() if v is not None and n <= unit),
    )
    before["unknown"] = min(once, unknown * total)
    before["rare"] = max(0.0, before["rare"] - before["unknown"])
    shift = of_shares(before, after, old_size, new_size)
    return shift._replace(unknown=unknown, missing=after["missing"] / (new_total or 1))


def is_turnover(shift: Shift, old: Mapping[str | None, float], new: Mapping[str | None, float]) -> bool:
    """Whether a shift of these counts by value is no more than values that come and go would give."""
    old_total, new_total = sum(old.values()), sum(new.values())
    changes = (abs(old.get(v, 0) / old_total - new.get(v, 0) / new_total) for v in old.keys() | new.keys())
    return shift.moved < TURNOVER and max(changes) < TURNOVER / 2


def of_labels(
    old: Mapping[Any, float], new: Mapping[Any, float], old_size: float, new_size: float, unit: float
) -> tuple[Shift, bool]:
    """The shift of the classes' shares, and whether more labels are unknown than chance would give."""
    shift = of_values(old, new, old_size, new_size, unit)
    expected = sum(n for n in old.values() if n <= unit) / sum(old.values())
    unknown = of_one_share(expected, shift.unknown, old_size, new_size)
    return shift, shift.unknown > expected and unknown.certain


def of_numbers(mean: float, square: float, old_size: float, new_size: float, narrowed: bool = False) -> Shift:
    """From the mean and mean square of the new numbers, standardised as the old ones and then clipped.

    The index is that of two normal distributions. The test assumes no distribution, so it counts a narrower spread only
    where spread.py has found that the numbers have `narrowed`.
    """
    variance = max(square - mean * mean, 0.01 if narrowed else 1.0)
    index = (mean * mean * (1 + 1 / variance) + variance + 1 / variance - 2) / 2
    size = 1 / (1 / old_size + 1 / new_size)
    # Clipping moves a mean of 0 by at most 1 / (4 * CLIP), and only lowers a mean square of 1.
    moved = abs(mean) > 1 / (4 * CLIP) + _chance(1, CLIP, size)
    return Shift(index, narrowed or moved or square > 1 + _chance(CLIP**2, CLIP**2, size))


def _chance(variance: float, largest: float, size: float) -> float:
    """How far a sample's mean may stray, by Bernstein's inequality."""
    linear = largest * _SURPRISE / (3 * size)
    return linear + math.sqrt(linear**2 + 2 * variance * _SURPRISE / size)
