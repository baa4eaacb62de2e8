"""What an evaluation found, for a reader who is no statistician."""

from typing import TYPE_CHECKING

from sqlnb.jobs.evaluate import metrics

if TYPE_CHECKING:
    from sqlnb.jobs.evaluate.result import Evaluation

#: The accuracies that a reader may want of the surest predictions.
_AIMS = (0.9, 0.95, 0.99)


def summary(found: "Evaluation") -> list[str]:
    overall = (
        f"The model is right on {percent(found.accuracy)} of the rows. "
        f"Always guessing {found.majority!s} is right on {percent(found.baseline)}."
    )
    return [overall, *(_surest(found) if found.positive is None else _positive(found))]


def percent(share: float) -> str:
    """It is 0% or 100% only if it is exactly so."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 - 1e-12 else share:.1%}"


def _positive(found: "Evaluation") -> list[str]:
    label = found.positive
    why = f"The positive class, the one to find, is {label}, since {found._why_positive}."
    if not (points := found._curve(label)):
        return [why]
    held = percent(metrics.recall_at(points, 0.2))
    return [
        why,
        f"Ranked by their probability of {label}, the top fifth of the rows holds {held} of all the {label} rows.",
    ]


def _surest(found: "Evaluation") -> list[str]:
    """At the first aim that at least halves the errors."""
    aim = next((aim for aim in _AIMS if 1 - aim <= (1 - found.accuracy) / 2), None)
    if aim is None or not (best := metrics.least_probability(found._levels, aim)):
        return []
    return [f"Its surest {percent(best.coverage)} of predictions are right {aim:.0%} of the time."]
