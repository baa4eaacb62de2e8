"""A model's features in a scoring statement, each matched to the values that the model knows."""

from collections.abc import Collection, Mapping

from sqlnb.method.categories import matched_features, spelling_numbers
from sqlnb.method.columns import Column
from sqlnb.method.matching import Matched, matched
from sqlnb.method.scoring.parts import Parameters
from sqlnb.method.scoring.plan import Shape


def matched_to(
    model: Parameters,
    features: Mapping[str, Column],
    sample: Mapping[str, Collection[str]] | None = None,
) -> dict[str, Column]:
    """Known values that have been fetched are written out. The statement reads the others."""
    result, numbers = dict(features), spelling_numbers(model.spec)
    for name, number in matched_features(model.spec, model.summary).items():
        if name in model.categories:
            result[name] = matched(features[name], model.categories[name], (sample or {}).get(name, ()))
        else:
            small = model.plan.is_small(number)
            hints = {"indexed": model.indexed, "bulk": model.plan.shape is Shape.WIDE, "small": small}
            result[name] = Matched(
                features[name], "read", evidence=model.relation, feature=numbers[name], **hints
            )
    return result
