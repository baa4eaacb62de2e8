"""Draws the bounded sample that cuts, terms and weights are chosen on."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from sqlnb.choose.auto.candidates import Array, Form, RowLabels, Sample
from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand, macros, render, select_sql
from sqlnb.core.types import Name, Reading
from sqlnb.inputs.labelled import SAMPLE_CHARACTERS, SAMPLED_TOGETHER, Labelled
from sqlnb.method.columns import Column
from sqlnb.method.derived import scalar_texts
from sqlnb.method.label_sets import LabelSets

#: The sample is a twentieth of the table within these bounds, less if the rows are wide or wordy.
FEWEST_ROWS, MOST_ROWS = 50_000, 200_000
MOST_CELLS, MOST_CHARACTERS = 5_000_000, 16_000_000
DOCUMENT_CHARACTERS = 20_000
#: What an item of a list is taken to weigh.
ITEM_CHARACTERS = 6


class Values(NamedTuple):
    """One column of the sample: floats with NaN for a missing one, or else codes for its `distinct` values."""

    cells: Array
    distinct: Sequence[Any] | None
    reading: Reading
    is_text: bool

    @property
    def blank(self) -> float:
        """The share of the rows that have no value."""
        if self.distinct is None:
            return float(np.isnan(self.cells).mean())
        return float((self.cells == len(self.distinct) - 1).mean()) if self.distinct[-1] is None else 0.0


@dataclass(frozen=True)
class Drawn:
    """Rows in random order, as they came from the table."""

    values: Mapping[str, Values]
    #: What the codes in `labels` stand for.
    classes: list[str]
    labels: Array
    sample_weight: Array
    class_totals: Array
    table_rows: int
    #: With several labels a row, these are the `classes`, and each code in `labels` stands for a set of them.
    row_labels: RowLabels | None = None

    def sample(self, columns: Sequence[Form], features: Sequence[str], calendar: Collection[str]) -> Sample:
        of_rows = self.labels, self.sample_weight, self.class_totals, self.table_rows
        return Sample(columns, *of_rows, features, calendar, self.row_labels)


def draw(rows: Labelled, *, texts: Collection[str] = (), codes: Collection[str] = ()) -> Drawn:
    """A sample of all the columns. `texts` may be long, and `codes` are not taken as numbers."""
    db, aliases = rows.source.db, {name: Sql(f"x{i}") for i, name in enumerate(rows.columns)}
    numbers = {name for name, c in rows.columns.items() if c.reading is Reading.NUMBER and name not in codes}
    cells = {
        aliases[name]: column.double if name in numbers else _cell(column, name in texts)
        for name, column in rows.columns.items()
    }
    lists = {aliases[name] for name, column in rows.columns.items() if column.reading is Reading.LIST}
    long = {aliases[name]: cells[aliases[name]] for name in rows.columns if name in texts}
    context = {"texts": list(long), "lists": lists, "item": ITEM_CHARACTERS}
    classes = db.fetch(
        render(db.dialect, "inputs/sample/classes", rows=rows.rows(long, label=_stratum(rows)), **context)
    )

    table_rows, characters = sum(int(c[1]) for c in classes), sum(float(c[3]) for c in classes)
    size = min(max(FEWEST_ROWS, table_rows / 20), MOST_ROWS, MOST_CELLS / len(cells))
    size = min(size, MOST_CHARACTERS * table_rows / max(characters, 1))
    # Rare classes are drawn at higher rates, up to a tenth of the sample between them.
    rate, floor = size / max(table_rows, 1), max(size / 10 / max(len(classes), 1), 20)
    rates = {label: floor / int(n) for label, n, *_ in classes if floor / int(n) > rate}
    if isinstance(rows.label, LabelSets):
        cells[Sql("labels")] = rows.label.labels
    if rows.scan_width:
        drawn = _in_chunks(rows, cells, rows.share(rows.columns, rate, rates, _stratum(rows)))
    else:
        relation = rows.share(rows.columns, rate, rates, _stratum(rows)) if rate < 1 else None
        # The limit is a safeguard, for a query whose rows differ from one run to the next.
        drawn = _fetch(rows, cells, relation, limit=int(2 * (size + floor * len(rates))))
    totals = {label: float(weight) for label, _, weight, _ in classes}
    columns = {
        name: (column.reading, name in numbers, name in texts) for name, column in rows.columns.items()
    }
    drawn = [row for row in drawn if row[0] in totals]
    if rows.multi_label:
        return _by_label(drawn, columns, sum(totals.values()), table_rows)
    return _shuffled(drawn, columns, totals, table_rows)


def _stratum(rows: Labelled) -> Sql:
    """What rows are sampled by: their class. The rows of a multi-label target are all sampled alike."""
    dialect, text = rows.source.db.dialect, rows.label.text
    return (
        Sql(macros(dialect, "common/formulas").if_present(text, dialect.text("all")))
        if rows.multi_label
        else text
    )


def _fetch(rows: Labelled, cells: Mapping[Sql, Sql], relation: Sql | None, limit: int) -> list[Any]:
    """Each row's label, weight and cells."""
    select = rows.rows(cells, relation, _stratum(rows))
    return rows.source.db.query("inputs/profile/head", rows=select, cells=[Sql("w"), *cells], limit=limit)


def _in_chunks(rows: Labelled, cells: Mapping[Sql, Sql], share: Sql) -> list[Any]:
    """The same for more columns than one statement should take. They are read from one copy of the `share`."""
    db, found = rows.source.db, dict[int, list[Any]]()
    with db.scratch(select_sql(db.dialect, [Sql("*")], share), Name((), rows.source.stem)) as copy:
        for some in chunked_items(cells, SAMPLED_TOGETHER):
            numbered = {Sql("number"): Sql("src.sqlnb_row"), **some}
            for label, weight, number, *values in _fetch(rows, numbered, copy, MOST_CELLS):
                found.setdefault(number, [label, weight]).extend(values)
    return [found[number] for number in sorted(found)]


def _cell(column: Column, is_text: bool) -> Sql:
    if column.reading is Reading.LIST:
        return expand(column.dialect, "list_items", column.value)
    return expand(
        column.dialect, "start_of", column.text, DOCUMENT_CHARACTERS if is_text else SAMPLE_CHARACTERS
    )


def _codes(values: Sequence[Any]) -> tuple[Array, list[Any]]:
    """Codes in the values' sort order, with the last for missing ones."""
    distinct = sorted(set(values), key=lambda value: (value is None, value))
    index = {value: code for code, value in enumerate(distinct)}
    return np.fromiter(map(index.__getitem__, values), np.intp, len(values)), distinct


def _shuffled(
    drawn: Sequence[Any],
    columns: Mapping[str, tuple[Reading, bool, bool]],
    totals: Mapping[Any, float],
    table_rows: int,
) -> Drawn:
    """`columns` gives each one's reading, whether it came as numbers, and whether it is text."""
    label_cells, weight_cells, *cells = list(zip(*drawn, strict=True)) or [()] * (len(columns) + 2)
    (labels, names), weights = _codes(label_cells), np.array(weight_cells, float)
    found = {}
    for (name, (reading, numbers, is_text)), values in zip(columns.items(), cells, strict=True):
        if reading is Reading.LIST:
            values = tuple(map(_items, values))
        key, known = (np.array(values, float), None) if numbers else _codes(values)
        found[name] = Values(key, known, reading, is_text)
    keys = [column.cells for column in found.values()]

    order, whole = np.arange(len(labels)), len(labels) == table_rows
    if whole:
        # Sorting first makes the model the same whatever the engine and the order of the rows.
        order = np.lexsort([weights, labels, *keys])
        if _are_tallies([key[order] for key in keys], labels[order], weights):
            order, weights = _untallied(order, weights)
            table_rows = len(order)
    order = np.random.default_rng(0).permutation(order)

    found = {name: column._replace(cells=column.cells[order]) for name, column in found.items()}
    class_totals = np.array([totals[name] for name in names])
    return Drawn(found, names, labels[order], weights[order], class_totals, table_rows)


def _by_label(
    drawn: Sequence[Any], columns: Mapping[str, tuple[Reading, bool, bool]], weight: float, table_rows: int
) -> Drawn:
    """`_shuffled` for rows whose last cell lists their labels. `weight` is that of the whole table."""
    in_order = cache(lambda cell: tuple(sorted(_items(cell))))
    by_set = [(in_order(x if isinstance(x, str) else tuple(x)), *cells) for _, *cells, x in drawn]
    found = _shuffled(by_set, columns, defaultdict(float), table_rows)
    names = sorted(set(chain.from_iterable(found.classes)))
    numbers = {name: number for number, name in enumerate(names)}
    sets = [[numbers[name] for name in each] for each in found.classes]
    of_rows = [sets[code] for code in found.labels.tolist()]
    row = np.repeat(np.arange(len(of_rows)), list(map(len, of_rows)) or 0)
    pairs = RowLabels(row, np.fromiter(chain.from_iterable(of_rows), np.intp), len(names))
    shares = np.bincount(pairs.labels, found.sample_weight[row], len(names)) / (
        found.sample_weight.sum() or 1
    )
    return replace(found, classes=names, class_totals=shares * weight, row_labels=pairs)


def _items(items: Any) -> tuple[str, ...]:
    """An engine without lists gives a JSON array, in which what is empty or no scalar stands for nothing."""
    if isinstance(items, str):
        return tuple(scalar_texts(json.loads(items)))
    return tuple(items or ())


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
