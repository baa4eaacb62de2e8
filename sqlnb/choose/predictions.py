"""Finds the columns that `predict` added to the rows. They would tell a new model what an old one learned from them."""

import re
from collections.abc import Mapping

from sqlnb.choose.targets import label_counts
from sqlnb.core.limits import MAX_CLASSES, MAX_REASONS
from sqlnb.core.types import Family, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.output import MultilabelOutput

_PREDICTION = re.compile(r"(?P<prefix>.*)prediction", re.I | re.S)


def named_like_predictions(source: Source) -> dict[str, str]:
    """Each with its prefix. `rain_prediction` counts only beside `rain_probability`, since --prefix gives both."""
    lower = {name.lower() for name in source.types}
    return {
        name: match["prefix"]
        for name, column_type in source.types.items()
        if (match := _PREDICTION.fullmatch(name))
        if not match["prefix"] or f"{match['prefix'].lower()}probability" in lower
    }


def predicted_columns(rows: Labelled, predictions: Mapping[str, str]) -> list[str]:
    """Those `predictions` that mostly hold the target's labels, and the columns that `predict` writes beside them."""
    source, labels, written = rows.source, label_counts(rows, rows.label), set[str]()
    known = {label.casefold() for label in labels}
    for name, prefix in predictions.items():
        if source.types[name].family in (Family.LIST, Family.OTHER) and not rows.multi_label:
            continue
        how = Reading.LABELS if rows.multi_label else "category"
        predicted = label_counts(
            rows, rows.label if name == rows.label.name else source.read({name: how})[name]
        )
        others = {value: n for value, n in predicted.items() if value.casefold() not in known}
        if 2 * sum(others.values()) < sum(predicted.values()):
            # Its columns are those of any other model, and more.
            output = MultilabelOutput(
                proba=True, scores=True, prefix=prefix, top=MAX_CLASSES, reasons=MAX_REASONS
            )
            written.update(map(str.lower, output.names(source.db.dialect, [*labels, *others]).all))
    return [name for name in source.types if name.lower() in written]
