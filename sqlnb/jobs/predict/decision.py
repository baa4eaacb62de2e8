"""The options that say how a prediction decides, and which columns it adds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlnb.core.errors import SqlnbError
from sqlnb.jobs.predict.costs import Costs, class_named, read_costs
from sqlnb.method.output import Output
from sqlnb.method.spec import Spec
from sqlnb.store.revision import Revision


@dataclass(frozen=True)
class Decision:
    """As the user gave them, so they can be applied to any revision. `export` takes all but the reasons."""

    proba: bool = False
    scores: bool = False
    prefix: str = ""
    top: int = 1
    min_probability: float | None = None
    costs: Costs | None = None
    positive: Any = None
    threshold: float | None = None
    reasons: int = 0
    #: Whether the reasons are for the positive class. Unless a view has recorded it, they are if one is named.
    for_positive: bool | None = None

    def output(self, revision: Revision) -> Output:
        named, positive, spec = self.positive is not None, None, revision.spec
        # A multi-label model's output refuses any costs, and says what --positive is for.
        costs = self.costs if self.costs is None or spec.multi_label else read_costs(self.costs, revision)
        if named and self.threshold is None and not (self.reasons or spec.multi_label):
            raise SqlnbError(
                "--positive names the class that a threshold or reasons are for.",
                "Give --threshold too, or to predict --reasons.",
            )
        if named or (self.threshold is not None and not spec.multi_label):
            positive = positive_label(self.positive, spec, revision.summary.classes)
            if positive is None:
                raise SqlnbError(
                    "A threshold is for one class, and there are several.", "Name it with --positive."
                )
        fields: dict[str, Any] = {**vars(self), "costs": costs, "positive": positive}
        fields["for_positive"] = bool(self.reasons and named and self.for_positive is not False)
        return spec.target_kind.output(**fields)


def positive_label(given: Any, spec: Spec, trained: Mapping[str, float]) -> str | None:
    """The stored label of the class that the user named; else of the rarer of two, or the second if they tie."""
    if given is not None:
        return class_named(given, spec, list(trained), "--positive")
    return min(reversed(spec.sort(trained)), key=trained.__getitem__) if len(trained) == 2 else None
