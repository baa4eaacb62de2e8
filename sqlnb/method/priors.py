"""The priors that a user can ask for: a rule, or a share for each class."""

import math
from collections.abc import Mapping
from typing import Any

from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.limits import LARGEST, SMALLEST
from sqlnb.core.types import Reading
from sqlnb.method.python_values import value_text

PRIOR_RULES = ("smoothed", "empirical", "uniform")


def parse_priors(priors: str | Mapping[Any, float], reading: Reading) -> str | dict[str, float]:
    """A rule's name, or shares by stored label, from `A=0.7,B=0.3` or a mapping."""
    if isinstance(priors, str) and priors.lower() in PRIOR_RULES:
        return priors.lower()
    remedy = f"Use {listing(PRIOR_RULES)}, or give each class one share of 0 or more, as in A=0.7,B=0.3."
    try:
        pairs: list[Any] = (
            [[side.strip() for side in pair.rsplit("=", 1)] for pair in priors.split(",")]
            if isinstance(priors, str)
            else list(priors.items())
        )
        shares = {str(value_text(label, reading)): float(share) for label, share in pairs}
    except (AttributeError, TypeError, ValueError) as error:
        raise SqlnbError(f"The priors {priors!r} cannot be read.", remedy) from error
    if len(shares) < len(pairs) or not are_shares(shares):
        raise SqlnbError(f"The priors {priors!r} are not shares of the classes.", remedy)
    return shares


def are_shares(shares: Mapping[str, float]) -> bool:
    return all(map(is_amount, shares.values())) and any(shares.values())


def is_amount(x: object) -> bool:
    return isinstance(x, int | float) and math.isfinite(x) and (x == 0 or SMALLEST <= x <= LARGEST)
