"""The features that a model takes as categories, and the terms whose values hold those."""

from collections.abc import Collection, Mapping

from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary


def feature_numbers(spec: Spec) -> dict[str, int]:
    """What a feature is called in the rows of spellings."""
    return {feature: number for number, feature in enumerate(spec.readings, 1)}


def listing_terms(spec: Spec, summary: Summary) -> dict[str, int]:
    """For each such feature, a term that has all its categories. Each counts every row, so the smallest will do."""
    by_size = sorted(spec.numbered, key=lambda number: -summary.size(number).values)
    return {feature: number for number in by_size for feature in spec.numbered[number].categories(())}


def matched_features(spec: Spec, summary: Summary) -> dict[str, int]:
    """The same, for the features whose cells are matched to known strings."""
    terms = listing_terms(spec, summary)
    return {feature: terms[feature] for term in spec.terms for feature in term.matched_features}


def categories(spec: Spec, values: Mapping[int, Collection[str]]) -> dict[str, set[str]]:
    """The strings that some terms' values hold, by matched feature."""
    found: dict[str, set[str]] = {}
    for number, some in values.items():
        term = spec.numbered[number]
        known = term.categories(some)
        for feature in term.matched_features:
            found.setdefault(feature, set()).update(known[feature])
    return found
