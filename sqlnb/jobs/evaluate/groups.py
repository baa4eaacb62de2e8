"""Finds a column, such as customer_id, that parts the rows into many groups which each keep to one label.

A model can remember such a group by that column, or by any others that its rows share. Every evaluation looks for
one, so the first rows rule out most columns.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from sqlnb.choose.profile import FEW_VALUES, FRACTION, is_code
from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family
from sqlnb.inputs.labelled import Labelled, sample_size
from sqlnb.jobs.evaluate.folds import printable
from sqlnb.method.columns import Column

#: Rows of one group differ in their label at most this share as often as any two rows do.
_IMPURITY = 0.2
#: This share of the rows are in groups of two or more, and by chance so many of those would differ.
_GROUPED, _WITNESSES = 0.2, 10
#: The first rows of this many columns are read, and this many are then looked into. Those named like codes come first.
_MOST_COLUMNS, _MOST_SUSPECTS = 200, 8
#: Of each of those, this many values are sought first, in up to this many rows.
_PROBED_VALUES, _PROBED_ROWS = 200, 5_000
#: A group's name has fewer characters than this.
_LONG = 100


def pure_group(rows: Labelled, class_sizes: Collection[float]) -> str | None:
    """The name of such a column, if there is one. Of several, that with the largest groups."""
    # How often any two rows differ in their label.
    by_chance = 1 - sum(n * n for n in class_sizes) / sum(class_sizes) ** 2
    found = {}
    for column, some in islice(_suspects(rows, by_chance), _MOST_SUSPECTS):
        if not _may_be_pure(rows, column, some, by_chance):
            continue
        select = rows.rows({Sql("x"): column.group}, label=rows.label.text)
        [sums] = rows.source.db.query("evaluate/purity", rows=select)
        groups, grouped, differing, total = (float(x or 0) for x in sums)
        enough = groups >= FEW_VALUES and grouped >= _GROUPED * total and by_chance * grouped >= _WITNESSES
        if enough and differing <= _IMPURITY * by_chance * grouped:
            found[column.name] = groups + total - grouped
    # A customer's income may part the rows much as the customer's id does.
    return next((name for name, values in found.items() if values <= 2 * min(found.values())), None)


def _suspects(rows: Labelled, by_chance: float) -> Iterator[tuple[Column, list[str]]]:
    """The columns that the first rows do not rule out, each with some of its values."""
    db, columns = rows.source.db, _candidates(rows)
    cells = {Sql(f"x{i}"): db.expand("start_of", column.text, _LONG) for i, column in enumerate(columns)}
    first = rows.ask("head", cells, limit=sample_size(len(cells))) if cells else []
    for i, column in enumerate(columns, 1):
        pairs = [(row[i], row[0]) for row in first if row[i]]
        values = list(dict.fromkeys(value for value, _ in pairs))
        if not values or max(map(len, values)) == _LONG or _mixes_labels(pairs, by_chance):
            continue
        measured = not is_code(column.name) and any(map(FRACTION.fullmatch, values))
        # A few values are a category's if they take turns, but may be the first groups if each comes in one run.
        runs = len(list(groupby(value for value, _ in pairs)))
        if not measured and (len(values) >= FEW_VALUES or runs == len(values)):
            yield column, values[:_PROBED_VALUES]


def _candidates(rows: Labelled) -> list[Column]:
    """As they are written, so that a file does not have to settle the types of columns that no model reads."""
    source, db, table = rows.source, rows.source.db, rows.source.table
    keys = db.keys(table.name) if table and table.kind == "TABLE" else set()
    others = {*keys, rows.label.name, *([rows.weight.name] if rows.weight else [])}
    columns = [
        Column(db.dialect, name, kind, db.expand("read", printable(source, source.kept(name)), kind))
        for name, kind in source.types.items()
        if name not in others and kind.family is not Family.LIST
        if kind.family in (Family.TEXT, Family.INTEGER, Family.ANY) or is_code(name)
    ]
    columns.sort(key=lambda column: (not is_code(column.name), column.type.family is not Family.TEXT))
    return columns[:_MOST_COLUMNS]


def _mixes_labels(pairs: Sequence[tuple[str, Any]], by_chance: float) -> bool:
    """Whether, in these pairs of a value and a label, a value's label changes far more often than in a pure group."""
    latest: dict[str, Any] = {}
    changes = 0
    for value, label in pairs:
        changes += latest.get(value, label) != label
        latest[value] = label
    return changes > 3 + 1.5 * _IMPURITY * by_chance * (len(pairs) - len(latest))


def _may_be_pure(rows: Labelled, column: Column, values: Sequence[str], by_chance: float) -> bool:
    """Whether some of its values recur, and keep their labels. That is far cheaper than to count every value."""
    db, key = rows.source.db, column.key
    if key.family is Family.INTEGER and all(value.lstrip("-").isdigit() for value in values):
        where = Sql(f"{key.sql} IN ({', '.join(str(int(value)) for value in values)})")
    else:
        where = db.expand("is_listed", column.text, values)
    found = db.select([column.text, rows.label.text], rows.source.relation, where=where, limit=_PROBED_ROWS)
    pairs = [(value, label) for value, label in found if label is not None]
    return len(pairs) > len(dict(pairs)) and not _mixes_labels(pairs, by_chance)
