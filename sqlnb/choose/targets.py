"""Decides whether a target has one class a row or several labels, and how it writes them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.core.limits import MAX_CLASSES
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.label_sets import LabelSets, is_list, is_small_integer, json_type, lists_integers
from sqlnb.method.target import EVERY_ROW, SEPARATOR, Multilabel


def read_labelled(
    source: Source, target: str, weight: str | None, wanted: Mapping[str, str | None], *, multi_label: bool
) -> Labelled:
    """The rows with their target, their weight and the `wanted` columns. A list needs no `multi_label`."""
    kind = source.types[target]
    is_json = json_type(kind) is not None
    how = (
        Reading.LABELS
        if multi_label or (is_list(kind) and target not in source.repeated) or is_json
        else "label"
    )
    columns = source.read({**wanted, target: how, **({weight: Reading.NUMBER} if weight else {})})
    rows = Labelled(source, columns.pop(target), columns.pop(weight) if weight else None, columns)
    if kind.family is Family.OTHER and not is_list(kind):
        only_label = Labelled(source, rows.label, rows.weight, {})
        if not (is_json and all(_array(cell) is not None for cell in only_label.first_labels)):
            raise SqlnbError(
                f"The target {target!r} is of type {kind.native}, which is neither a class nor a list of labels.",
                "Choose another --target, or convert it in a --query.",
            )
    return rows


def label_counts(rows: Labelled, column: Column) -> dict[str, float]:
    """The rows of each label in the target, or in another column that holds its labels."""
    if not isinstance(column, LabelSets):
        return dict(rows.ask("commonest", {Sql("x"): column.text}, limit=MAX_CLASSES))
    found = rows.label_counts if column is rows.label else rows.source.count_labels(column)
    return {label: n for label, n in found.items() if label != EVERY_ROW}


def target_form(rows: Labelled) -> tuple[ColumnType, Multilabel | None]:
    """The type of one label and, if a row has several, how they are written. The first rows show that."""
    kind = rows.label.type
    if not rows.multi_label:
        return kind, None
    cells = list(map(str, rows.first_labels))
    arrays = {cell: items for cell in cells if (items := _array(cell)) is not None}
    if is_list(kind):
        numbers, form = lists_integers(kind), Multilabel("list")
    elif 2 * sum(cell in arrays or cell.startswith(("['", "{'", "('")) for cell in cells) > len(cells):
        items = [item for items in arrays.values() for item in items]
        numbers = bool(items) and all(type(item) is int for item in items)
        compact = any(len(items) > 1 and ", " not in cell for cell, items in arrays.items())
        form = Multilabel("json", "," if compact else ", ", json_type(kind))
    else:
        found = Counter(separator for cell in cells for separator in SEPARATOR.findall(cell))
        separator = max(sorted(found), key=found.__getitem__, default=",")
        holds_one = any(map(SEPARATOR.search, rows.label_counts))
        numbers, form = False, Multilabel("json") if holds_one else Multilabel("text", separator)
    whole = numbers and all(map(is_small_integer, label_counts(rows, rows.label)))
    return ColumnType(Family.INTEGER if whole else Family.TEXT), form


def warn_of_lists(rows: Labelled) -> None:
    """Strings that look like lists of labels would each become a class."""
    if rows.label.reading is Reading.TEXT and (example := _list_among(rows.first_labels)):
        warn(
            f"The target {rows.label.name!r} seems to hold lists of labels, such as {example[:60]!r}, and each "
            "different list is taken as one class. To predict each label by itself, add --multi-label."
        )


def _list_among(cells: Iterable[str]) -> str | None:
    """One that is a list, if most of those with several parts have only parts that others have too."""
    parts = {
        cell: {part.strip(" []{}()'\"") for part in SEPARATOR.split(cell)} for cell in dict.fromkeys(cells)
    }
    cells_with = Counter(part for some in parts.values() for part in some)
    several = [cell for cell, some in parts.items() if len(some) > 1]
    lists = [cell for cell in several if _array(cell) or all(cells_with[part] > 1 for part in parts[cell])]
    return lists[0] if lists and 2 * len(lists) >= len(several) else None


def _array(cell: str) -> list[Any] | None:
    with suppress(ValueError, RecursionError):
        if cell.lstrip().startswith("["):
            return list(json.loads(cell))
    return None
