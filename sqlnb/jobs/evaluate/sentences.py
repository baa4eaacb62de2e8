"""What an evaluation found, for a reader who is no statistician."""

from collections.abc import Sequence

from sqlnb.jobs.evaluate.metrics import Threshold, least_probability, recall_at

#: The accuracies that a reader may want of the surest predictions.
_AIMS = (0.9, 0.95, 0.99)


def percent(share: float) -> str:
    """It is 0% or 100% only if it is exactly so."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 - 1e-12 else share:.1%}"


def overall(accuracy: float, majority: object, baseline: float) -> str:
    return (
        f"The model is right on {percent(accuracy)} of the rows. "
        f"Always guessing {majority} is right on {percent(baseline)}."
    )


def of_labels(precision: float, recall: float, accuracy: float, majority: object, baseline: float) -> str:
    guess = "no label" if majority is None else f"{majority} alone"
    return (
        f"The model finds {percent(recall)} of the labels, and {percent(precision)} of those that it gives are right. "
        f"It gives exactly the right ones to {percent(accuracy)} of the rows. "
        f"Always guessing {guess} does so for {percent(baseline)}."
    )


def positive(label: object, why: str, curve: Sequence[Threshold]) -> list[str]:
    which = f"The positive class, the one to find, is {label}, since {why}."
    if not curve:
        return [which]
    held = percent(recall_at(curve, 0.2))
    return [
        which,
        f"Ranked by their probability of {label}, the top fifth of the rows holds {held} of all the {label} rows.",
    ]


def surest(accuracy: float, levels: Sequence[Threshold]) -> list[str]:
    """At the first aim that at least halves the errors."""
    aim = next((aim for aim in _AIMS if 1 - aim <= (1 - accuracy) / 2), None)
    if aim is None or not (best := least_probability(levels, aim)):
        return []
    return [f"Its surest {percent(best.coverage)} of predictions are right {aim:.0%} of the time."]
