"""A model's counts in brief, and whether they make a model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.limits import MAX_ADDENDS, MAX_CLASSES, MAX_WEIGHTS
from sqlnb.method.counting import bad_weights
from sqlnb.method.spec import Spec


class TermSize(NamedTuple):
    values: int = 0
    #: These two are known only of counts that are not stored yet: their sum, and whether no value is a fraction.
    n: float = 0
    whole: bool = True


@dataclass(frozen=True)
class Summary:
    #: In the order in which SQL numbers them.
    classes: Mapping[str, float]
    #: Empty for a live model, whose table would have to be counted again for them.
    terms: Mapping[int, TermSize]
    #: The total of every other part, such as 'skipped'.
    parts: Mapping[str, float]
    revision_id: str | None

    def size(self, term: int) -> TermSize:
        return self.terms.get(term, TermSize())

    @property
    def rows(self) -> float:
        """The weight of the rows that were counted."""
        return self.parts.get("all") or math.fsum(self.classes.values())

    @property
    def outcomes(self) -> int:
        """A model needs two. Having none of the labels is one."""
        return len(self.classes) + bool(self.parts.get("empty"))

    @property
    def labels(self) -> list[str]:
        return list(self.classes)


def check(spec: Spec, summary: Summary) -> None:
    """Refuse counts that no prediction could be made from."""
    labels = summary.labels
    if summary.parts.get("invalid"):
        raise bad_weights(spec.weight)
    if summary.outcomes < 2:
        noun = spec.target_kind.noun
        raise SqlnbError(
            f"The target {spec.target!r} would have {f'only one {noun}, {labels[0]!r}' if labels else f'no {noun}'}.",
            "A classifier needs rows of at least two classes.",
        )
    spec.target_kind.check_labels(labels)
    check_priors(spec, labels)
    check_size(spec, len(labels), sum(size.values for size in summary.terms.values()))


def check_priors(spec: Spec, labels: Sequence[str]) -> None:
    if not isinstance(spec.priors, str) and set(spec.priors) != set(labels):
        raise SqlnbError(
            f"The priors name {listing(spec.priors)}, but the classes are {listing(labels)}.",
            "Give --priors one share for each class.",
        )


def check_addends(columns: int, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise SqlnbError(f"A model has at most {MAX_CLASSES:,} classes.", "Join the rare ones in a --query.")
    if columns * classes > MAX_ADDENDS:
        raise SqlnbError(
            f"{columns:,} features times {classes:,} classes is over the limit of {MAX_ADDENDS:,}.",
            "Choose fewer with --features, or join the rare classes in a --query.",
        )


def check_size(spec: Spec, classes: int, values: int = 0) -> None:
    check_addends(max(len(spec.readings), len(spec.terms)), classes)
    if values * classes > MAX_WEIGHTS:
        raise SqlnbError(
            f"{values:,} values and tokens times {classes:,} classes is over the limit of {MAX_WEIGHTS:,}.",
            "Leave out the columns with the most values with --exclude, or lower --ngrams.",
        )
