"""From a model's terms back to the user's own columns, and to words."""

import math
from collections import Counter

from sqlnb.core.types import number_text
from sqlnb.method.kinds import Binned, Combination, Counts, Term, Text
from sqlnb.method.kinds.axis import MISSING, Axis, category_text
from sqlnb.method.kinds.bins import bin_names
from sqlnb.method.kinds.fallback import Fallback
from sqlnb.method.kinds.keys import parts_of
from sqlnb.method.spec import Spec

SIGNS = (
    "In a term's name, 'a & b' is two columns together, 'a | b' is what a adds once b is known, "
    "and 'a #2' is a in a second form."
)


def column_shares(spec: Spec, term: Term) -> dict[str, float]:
    """The user's columns that a term's evidence is credited to, in equal shares. A column that is given gets none."""
    features = list(term.readings)
    if isinstance(term, Combination):
        features = [axis.column for axis in free_axes(term)]
    times = Counter(spec.input_of(feature) for feature in features)
    return {column: n / len(features) for column, n in times.items()}


def rolled_terms(spec: Spec) -> dict[int, dict[str, float]]:
    """The `column_shares` of the terms that `explain` sums up by column.

    Those are the terms of any column that is in a combination or has derived features or characters. A column's
    own words stay listed, and so do the counts of a multinomial.
    """
    shares, columns = {}, set[str]()
    for number, term in spec.numbered.items():
        characters = isinstance(term, Text) and term.characters
        derived = any(feature in spec.derived for feature in term.readings)
        if not isinstance(term, Counts) and (characters or derived or not isinstance(term, Text)):
            shares[number] = column_shares(spec, term)
            columns.update(shares[number] if characters or derived or isinstance(term, Combination) else ())
    return {number: some for number, some in shares.items() if some.keys() <= columns}


def free_axes(term: Combination) -> tuple[Axis, ...]:
    return term.axes[: len(term.axes) - term.given]


def has_learned_terms(spec: Spec) -> bool:
    return any(term.weight != 1 or isinstance(term, Combination) for term in spec.terms)


def columns_in_words(spec: Spec) -> tuple[list[str], list[tuple[str, ...]]]:
    """The heading and rows of a table of how the user's own columns are used."""
    if not has_learned_terms(spec):
        return ["column", "kind"], list(spec.features.items())
    kinds = {name: dict[str, None]() for name in spec.inputs}
    others = {name: Counter[str]() for name in spec.inputs}
    options = {feature.column: feature.option for feature in spec.derived.values()}
    for term in spec.terms:
        axes = {axis.column: axis for axis in term.axes} if isinstance(term, Combination) else {}
        columns = dict.fromkeys(map(spec.input_of, term.readings))
        for name in term.readings:
            kind = term.kind if name not in axes else "categorical" if axes[name].cuts is None else "binned"
            column = spec.input_of(name)
            kinds[column][options[column] if name in spec.derived else kind] = None
        for column in columns:
            others[column].update({other: abs(term.weight) for other in columns if other != column})
    rows: list[tuple[str, ...]] = [
        (name, ", ".join(kinds[name]), ", ".join(other for other, _ in others[name].most_common(3)))
        for name in spec.inputs
    ]
    if any(others.values()):
        return ["column", "kind", "most combined with"], rows
    return ["column", "kind"], [row[:2] for row in rows]


def terms_in_words(spec: Spec) -> list[tuple[str, str, float]]:
    """Each feature's name, its kind as a reader would put it, and its weight."""

    def words(term: Term, kind: str) -> str:
        if not (isinstance(term, Combination) and len(term.axes) == 1):
            return kind
        kind = "categorical" if (cuts := term.axes[0].cuts) is None else f"{len(cuts) + 1} bins"
        return f"{kind}, in a partial row" if isinstance(term, Fallback) else kind

    return [
        (name, words(t, kind), round(t.weight, 4)) for t in spec.terms for name, kind in t.features.items()
    ]


def in_words(spec: Spec, term: Term, value: str) -> str:
    """One of a term's values, for a reader who knows no signs."""
    if isinstance(term, Binned):
        return _bin_words(term.cuts, value, term.column in spec.whole)
    if not isinstance(term, Combination):
        return value
    words = [_axis_words(spec, axis, name) for axis, name in zip(term.axes, parts_of(value), strict=True)]
    if len(words) == 1:
        return words[0]
    named = [f"{axis.column} {word}" for axis, word in zip(term.axes, words, strict=True)]
    free = " and ".join(named[: len(named) - term.given])
    return f"{free}, given {' and '.join(named[-term.given :])}" if term.given else free


def _axis_words(spec: Spec, axis: Axis, name: str) -> str:
    if name == MISSING:
        return "missing"
    return (
        category_text(name) if axis.cuts is None else _bin_words(axis.cuts, name, axis.column in spec.whole)
    )


def bin_order(term: Term, value: str) -> list[tuple[int, str]] | None:
    """What sorts a term's values with their bins rising. None if it has no bins."""
    if isinstance(term, Binned):
        return [(bin_names(term.cuts).index(value), "")]
    if not (isinstance(term, Combination) and any(axis.bins for axis in term.axes)):
        return None
    pairs = zip(term.axes, parts_of(value), strict=True)
    return [(axis.bins.index(name), "") if axis.bins else (0, name) for axis, name in pairs]


def _bin_words(cuts: tuple[float, ...], name: str, whole: bool) -> str:
    i, ends = bin_names(cuts).index(name), [number_text(cut) for cut in cuts]
    if not ends:
        return "any number"
    firsts = [math.ceil(cut) for cut in cuts]
    if whole and len(set(firsts)) == len(firsts):
        if i in (0, len(ends)):
            return f"{firsts[-1]} or more" if i else f"{firsts[0] - 1} or less"
        return " to ".join(dict.fromkeys([str(firsts[i - 1]), str(firsts[i] - 1)]))
    if i in (0, len(ends)):
        return f"{ends[-1]} or more" if i else f"under {ends[0]}"
    return f"{ends[i - 1]} to under {ends[i]}"
