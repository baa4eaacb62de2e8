"""The options that would train a model like a stored one."""

from dataclasses import replace
from typing import Any

from sqlnb.core.options import Options
from sqlnb.core.types import Reading
from sqlnb.method.kinds import BlendedText, Combination, Text
from sqlnb.method.spec import Spec


def options_of(spec: Spec) -> Options:
    """Nothing that was learned from the labels is kept: not bins, not weights, not which columns are of use."""
    common = Options(target=spec.target, priors=spec.priors, weight=spec.weight)
    texts = [term for term in spec.terms if isinstance(term, Text)]
    if spec.offsets or any(isinstance(term, Combination | BlendedText) for term in spec.terms):
        axes = [axis for term in spec.terms if isinstance(term, Combination) for axis in term.axes]
        unordered = [a.column for a in axes if a.cuts is None and a.reading is Reading.NUMBER]
        features = [*spec.readings, *spec.unused]
        return replace(
            common, auto=True, features=features, categorical=unordered, text=[t.column for t in texts]
        )
    named: dict[str, Any] = {}
    for column, kind in spec.features.items():
        named.setdefault(kind, []).append(column)
    for text in texts[:1]:
        named |= {"text_model": text.model, "ngrams": text.ngrams, "min_count": text.min_count}
        named |= {"stop_words": text.stop_words}
    return replace(common, alpha=spec.alpha, features=[], **named)
