"""Reads the costs of right and wrong answers."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from sqlnb.core.errors import SqlnbError, near_names
from sqlnb.core.limits import LARGEST
from sqlnb.core.types import Reading
from sqlnb.engines.connect import connect
from sqlnb.inputs.opening import open_source
from sqlnb.inputs.source import Input
from sqlnb.method.python_values import value_text
from sqlnb.method.spec import Spec
from sqlnb.store.revision import Revision

#: A file with the columns actual, predicted and cost, or {(actual, predicted): cost}.
Costs = str | os.PathLike[str] | Mapping[tuple[Any, Any], float]

_REMEDY = "Give each pair of an actual and a predicted class at most one cost, as a number."


def read_costs(costs: Costs, revision: Revision) -> dict[tuple[str, str], float]:
    """The costs by stored labels."""
    reading = revision.spec.label_reading
    named = partial(class_named, spec=revision.spec, labels=revision.labels, option="--costs")
    table: dict[tuple[str, str], float] = {}
    try:
        rows = (
            [(*pair, cost) for pair, cost in costs.items()]
            if isinstance(costs, Mapping)
            else _rows(costs, reading)
        )
        for actual, predicted, cost in rows:
            pair = named(actual), named(predicted)
            if pair in table or not math.isfinite(cost) or abs(cost) > LARGEST:
                raise SqlnbError(
                    f"The cost of predicting {predicted!r} for {actual!r} is repeated or unfit.", _REMEDY
                )
            table[pair] = float(cost)
    except (TypeError, ValueError) as error:
        raise SqlnbError(f"The costs cannot be read ({error}).", _REMEDY) from None
    return table


def class_named(value: Any, spec: Spec, labels: Sequence[str], option: str) -> str:
    """The stored label of a class that a user names, as a value or as text."""
    with suppress(ValueError):
        if (label := value_text(value, spec.label_reading)) is not None and label in labels:
            return label
    raise SqlnbError(
        f"{option} names {value!r}, which is no class.", near_names(str(value), labels, "classes")
    )


def _rows(file: str | os.PathLike[str], reading: Reading) -> list[Any]:
    wanted = {"actual": reading, "predicted": reading, "cost": Reading.NUMBER}
    with connect(":memory:").session() as db, open_source(db, Input(file=file), wanted) as source:
        actual, predicted, cost = source.read(wanted).values()
        columns = [actual.text, predicted.text, cost.double]
        return db.select(columns, source.relation)
