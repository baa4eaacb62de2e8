"""Reads the costs of right and wrong answers."""

import math
import os
from collections.abc import Mapping
from typing import Any

from sqlnb.core.errors import SqlnbError, near_names
from sqlnb.core.render import render
from sqlnb.core.types import Reading
from sqlnb.engines.connect import connect
from sqlnb.inputs.opening import open_source
from sqlnb.inputs.source import Input
from sqlnb.method.columns import value_text
from sqlnb.store.revision import Revision

#: A file with the columns actual, predicted and cost, or {(actual, predicted): cost}.
Costs = str | os.PathLike[str] | Mapping[tuple[Any, Any], float]

_REMEDY = "Give each pair of an actual and a predicted class at most one cost, as a number."


def read_costs(costs: Costs, stored: Revision) -> dict[tuple[str, str], float]:
    """The costs by stored labels."""
    reading = stored.spec.label_reading
    table: dict[tuple[str, str], float] = {}
    try:
        rows = (
            [(*pair, cost) for pair, cost in costs.items()]
            if isinstance(costs, Mapping)
            else _rows(costs, reading)
        )
        for actual, predicted, cost in rows:
            pair = _label(actual, stored), _label(predicted, stored)
            if pair in table or not math.isfinite(cost) or abs(cost) > 1e100:
                raise SqlnbError(
                    f"The cost of predicting {predicted!r} for {actual!r} is repeated or unfit.", _REMEDY
                )
            table[pair] = float(cost)
    except (TypeError, ValueError) as error:
        raise SqlnbError(f"The costs cannot be read ({error}).", _REMEDY) from None
    return table


def _label(value: Any, stored: Revision) -> str:
    label = value_text(value, stored.spec.label_reading)
    if label is None or label not in stored.labels:
        raise SqlnbError(
            f"The costs name {value!r}, which is no class.", near_names(str(value), stored.labels, "classes")
        )
    return label


def _rows(file: str | os.PathLike[str], reading: Reading) -> list[Any]:
    wanted = {"actual": reading, "predicted": reading, "cost": Reading.NUMBER}
    with connect(":memory:").session() as db, open_source(db, Input(file=file), wanted) as source:
        actual, predicted, cost = source.read(wanted).values()
        columns = [actual.text, predicted.text, cost.double]
        return db.fetch(render(db.dialect, "select", columns=columns, relation=source.relation))
