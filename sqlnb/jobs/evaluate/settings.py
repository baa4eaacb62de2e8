"""The options that would train a model like a stored one."""

from dataclasses import replace
from typing import Any

from sqlnb.core.options import KIND_OPTIONS, Options
from sqlnb.method.kinds import BlendedText, Combination, Counts, Text
from sqlnb.method.spec import Spec


def options_of(spec: Spec) -> Options:
    """Nothing that was learned from the labels is kept: not bins, not weights, not which columns are of use."""
    common = Options(
        target=spec.target,
        multi_label=bool(spec.multi_label),
        priors=spec.priors,
        weight=spec.weight,
        keep_markup=not spec.html,
    )
    for option in ("json", "dates"):
        setattr(
            common, option, [feature.column for feature in spec.derived.values() if feature.option == option]
        )
    auto = bool(spec.offsets) or any(isinstance(term, Combination | BlendedText) for term in spec.terms)
    features = [*spec.inputs, *spec.unused]
    named: dict[str, Any] = {}
    for column, kind in (spec.named if auto else spec.features).items():
        if not auto or (kind in KIND_OPTIONS and column in (*features, *spec.derived)):
            named.setdefault(kind, []).append(column)
    if auto:
        return replace(common, auto=True, features=features, **named)
    for text in sorted(spec.of_kind(Text).values(), key=lambda text: text.characters)[:1]:
        named |= {"text_model": text.model, "ngrams": text.ngrams, "min_count": text.min_count}
        named |= {"stop_words": text.stop_words}
    if any(term.complement for term in spec.of_kind(Counts).values()):
        named["text_model"] = "complement"
    return replace(common, alpha=spec.alpha, features=list(spec.derived), **named)
