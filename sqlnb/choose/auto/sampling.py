"""Draws the bounded sample that cuts, terms and weights are chosen on."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any

import numpy as np

from sqlnb.choose.auto.plan import Array, Categories, Documents, Numbers, Sample
from sqlnb.core.dialect import Sql
from sqlnb.core.render import render, spell
from sqlnb.core.tokens import tokenise
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import SAMPLE_CHARACTERS, Labelled
from sqlnb.method.columns import Column

#: The sample is a twentieth of the table within these bounds, less if the rows are wide or wordy.
FEWEST_ROWS, MOST_ROWS = 50_000, 200_000
MOST_CELLS, MOST_CHARACTERS = 5_000_000, 16_000_000
DOCUMENT_CHARACTERS = 20_000
#: What an item of a list is taken to weigh.
ITEM_CHARACTERS = 6


class Role(Enum):
    CATEGORIES = auto()
    NUMBERS = auto()
    DOCUMENTS = auto()


def draw(rows: Labelled, roles: Mapping[str, Role]) -> tuple[Sample, list[str]]:
    """A sample with a column for each of `roles`, and the labels that its codes stand for."""
    db = rows.source.db
    columns = [(rows.columns[name], role) for name, role in roles.items()]
    cells = {Sql(f"x{i}"): _cell(column, role) for i, (column, role) in enumerate(columns)}
    lists = {name for name, (column, _) in zip(cells, columns, strict=True) if column.reading is Reading.LIST}
    texts = {
        name: cells[name] for name, (_, role) in zip(cells, columns, strict=True) if role is Role.DOCUMENTS
    }
    context = {"texts": list(texts), "lists": lists, "item": ITEM_CHARACTERS}
    classes = db.fetch(
        render(db.dialect, "inputs/sample/classes", rows=rows.rows(texts, label=rows.label.text), **context)
    )

    table_rows, characters = sum(int(c[1]) for c in classes), sum(float(c[3]) for c in classes)
    size = min(max(FEWEST_ROWS, table_rows / 20), MOST_ROWS, MOST_CELLS / len(cells))
    size = min(size, MOST_CHARACTERS * table_rows / max(characters, 1))
    # Rare classes are drawn at higher rates, up to a tenth of the sample between them.
    rate, floor = size / max(table_rows, 1), max(size / 10 / max(len(classes), 1), 20)
    rates = {label: floor / int(n) for label, n, *_ in classes if floor / int(n) > rate}
    relation = _share(rows, roles, rate, rates) if rate < 1 else None
    # The limit is a safeguard, for a query whose rows differ from one run to the next.
    limit = int(2 * (size + floor * len(rates)))
    select = rows.rows(cells, relation, rows.label.text)
    drawn = db.fetch(render(db.dialect, "inputs/sample/rows", rows=select, cells=list(cells), limit=limit))
    totals = {label: float(weight) for label, _, weight, _ in classes}
    return _sample([row for row in drawn if row[0] in totals], columns, totals, table_rows)


def _share(rows: Labelled, names: Iterable[str], rate: float, rates: Mapping[str, float]) -> Sql:
    source, used = rows.source, [*names, rows.label.name, *([rows.weight.name] if rows.weight else [])]
    columns = list(dict.fromkeys(map(source.kept, used)))
    context = {"columns": columns, "label": rows.label.text, "rate": rate, "rates": rates}
    return render(source.db.dialect, "inputs/sample/share", source=source.relation, **context)


def _cell(column: Column, role: Role) -> Sql:
    if role is Role.NUMBERS:
        return column.double
    if column.reading is Reading.LIST:
        return spell(column.dialect, "list_items", column.value)
    length = DOCUMENT_CHARACTERS if role is Role.DOCUMENTS else SAMPLE_CHARACTERS
    return spell(column.dialect, "start_of", column.text, length)


def _codes(values: Sequence[Any]) -> tuple[Array, list[Any]]:
    """Codes in the values' sort order, with the last for missing ones."""
    distinct = sorted(set(values), key=lambda value: (value is None, value))
    index = {value: code for code, value in enumerate(distinct)}
    return np.fromiter(map(index.__getitem__, values), np.intp, len(values)), distinct


def _sample(
    drawn: Sequence[Any], columns: Sequence[tuple[Column, Role]], totals: Mapping[str, float], table_rows: int
) -> tuple[Sample, list[str]]:
    label_cells, weight_cells, *cells = list(zip(*drawn, strict=True)) or [()] * (len(columns) + 2)
    (labels, names), weights = _codes(label_cells), np.array(weight_cells, float)
    keys, distinct = [], []
    for (column, role), values in zip(columns, cells, strict=True):
        if column.reading is Reading.LIST:
            values = tuple(tuple(items or ()) for items in values)
        key, known = (np.array(values, float), []) if role is Role.NUMBERS else _codes(values)
        keys.append(key)
        distinct.append(known)

    order, whole = np.arange(len(labels)), len(labels) == table_rows
    if whole:
        # Sorting first makes the model the same whatever the engine and the order of the rows.
        order = np.lexsort([weights, labels, *keys])
        if _are_tallies([key[order] for key in keys], labels[order], weights):
            order, weights = _untallied(order, weights)
            table_rows = len(order)
    order = np.random.default_rng(0).permutation(order)

    sampled: list[Categories | Numbers | Documents] = []
    for (column, role), key, known in zip(columns, keys, distinct, strict=True):
        if role is not Role.DOCUMENTS:
            sampled.append(Numbers(key[order]) if role is Role.NUMBERS else Categories(key[order]))
            continue
        ordered = column.reading is not Reading.LIST
        documents = [tokenise(text or "") for text in known] if ordered else known
        sampled.append(Documents([documents[code] for code in key[order]], ordered))
    class_totals = np.array([totals[name] for name in names])
    return Sample(sampled, labels[order], weights[order], class_totals, table_rows), names


def _are_tallies(keys: Sequence[Array], labels: Array, weights: Array) -> bool:
    """Whether these sorted rows came from a GROUP BY, so that a weight counts separate observations.

    The search judges a row with that row left out of the counts. For a tally that must be one observation;
    for any other weight it must be the whole row, which could otherwise vouch for itself.
    """
    if weights.max(initial=0) <= 1 or (weights % 1).any():
        return False
    alike = np.all([(key[1:] == key[:-1]) | (np.isnan(key[1:]) & np.isnan(key[:-1])) for key in keys], axis=0)
    return bool(alike.sum() > len(labels) / 20 and not (alike & (labels[1:] == labels[:-1])).any())


def _untallied(order: Array, weights: Array) -> tuple[Array, Array]:
    """Each row once for each observation, thinned evenly if that would be too many."""
    unit = max(1.0, weights.sum() / FEWEST_ROWS)
    times = np.ceil(weights / unit).astype(int)
    return np.repeat(order, times[order]), weights / times
