"""The features that a model takes as categories, and the terms whose values hold those."""

from collections.abc import Collection, Mapping

from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary


def spelling_sources(spec: Spec) -> dict[str, tuple[int, int]]:
    """For each feature whose cells are matched, the term from whose values SQL works its spellings out.

    With it comes the feature's place among their parts. That is 0 for a categorical term, whose counts hold spellings.
    """
    candidates = sorted(
        (place > 0, len(term.readings), number, place, feature)
        for number, term in spec.numbered.items()
        for feature, place in term.matched_features.items()
    )
    return {feature: (number, place) for *_, number, place, feature in reversed(candidates)}


def spelling_numbers(spec: Spec) -> dict[str, int]:
    """The `term` of each such feature's rows of spellings: its categorical term's, or else a negative number."""
    sources = spelling_sources(spec)
    return {
        feature: -i if sources[feature][1] else sources[feature][0]
        for i, feature in enumerate(spec.readings, 1)
        if feature in sources
    }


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
