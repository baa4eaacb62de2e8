"""Categories that people type in more than one way. Only files get this care: a table's values are exact."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from sqlnb.core.errors import listing, warn
from sqlnb.core.render import render
from sqlnb.core.types import NUMERIC, ColumnType, Family, Reading
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.kinds import Categorical, Term
from sqlnb.method.kinds.axis import MISSING
from sqlnb.method.kinds.combination import Combination
from sqlnb.store.handle import Job

#: How many sets of spellings a warning names for one column.
_SHOWN = 5
#: The readings whose values may hold letters.
_TYPED = frozenset({Reading.TEXT, Reading.TIME})


def respelled(work: Job, columns: Mapping[str, Column]) -> Mapping[str, Column]:
    """The columns, with each unknown value replaced by the one known value that differs only in case."""
    source = work.source
    if not source.is_file or not any(map(_has_letters, columns.values())):
        return columns
    known = {name: values for name, values in _categories(work).items() if _has_letters(columns[name])}

    def folded(value: str) -> str:
        # A model that was trained on a table may know a value in a form that cleaning takes from the file.
        return source.cleaned(value).casefold()

    twins = {name: _groups(values, folded) for name, values in known.items()}
    alike = {name: _groups(values, _loosely) for name, values in known.items()}
    near_misses: dict[str, str] = {}
    fixes: dict[str, dict[str, str]] = defaultdict(dict)
    clean = {name for name in known if source.types[columns[name].name].family is Family.TEXT}
    for name, cell, value in _different_values(source, {name: columns[name] for name in known}):
        if cell != value:
            clean.discard(name)
        if value is None or value in known[name]:
            continue
        if len(meant := twins[name].get(folded(value), [])) == 1:
            fixes[name][value] = meant[0]
        elif near := alike[name].get(_loosely(value)):
            near_misses[name] = f"{value!r}, where the model knows {listing(near, 4)}"
    for name, miss in near_misses.items():
        warn(f"Column {name!r} has {miss}. It counts as missing; check how it is spelled.")
    # Cleaning each cell takes longer than scoring it, so it is spared where it would change none.
    changed = {
        **columns,
        **{name: replace(columns[name], value=source.kept(columns[name].name)) for name in clean},
    }
    for name, pairs in fixes.items():
        column = changed[name]
        text = render(source.db.dialect, "inputs/files/respelled", text=column.text, pairs=pairs)
        changed[name] = replace(column, value=text, type=ColumnType(Family.TEXT))
    return changed


def warn_of_spellings(work: Job) -> None:
    """Name the labels and categories that a model trained on a file keeps apart, though they look alike."""
    if not work.source.is_file:
        return
    for name, values in {work.stored.spec.target: set(work.stored.labels), **_categories(work)}.items():
        alike = [group for group in _groups(values, _loosely).values() if len(group) > 1]
        if alike:
            only_case = all(len(_groups(group, str.casefold)) == 1 for group in alike)
            more = f"; and {len(alike) - _SHOWN:,} more such sets" if len(alike) > _SHOWN else ""
            warn(
                f"Column {name!r} has values that differ only by letter case"
                f"{'' if only_case else ', width or a final period'}: "
                f"{'; '.join(listing(group, 4) for group in alike[:_SHOWN])}{more}. "
                "They count as different values; if they are one, spell them one way."
            )


def _has_letters(column: Column) -> bool:
    """Whether it may hold a category that can be spelled in more than one way."""
    return column.reading in _TYPED and column.type.family not in (*NUMERIC, Family.TIME)


def _different_values(source: Source, columns: Mapping[str, Column]) -> Iterator[tuple[str, str, str | None]]:
    """Each column's name with each of its different cells, as it is and as it is read."""
    db = source.db
    # Features that differ only in letter case may read one column of the file.
    readers = list(_groups(columns, lambda name: columns[name].name).values())
    for start in range(0, len(readers), db.dialect.max_joins):
        some = readers[start : start + db.dialect.max_joins]
        first = [columns[names[0]] for names in some]
        context = {"cells": [source.kept(c.name) for c in first], "texts": [c.text for c in first]}
        for rows in db.stream(
            render(db.dialect, "inputs/files/different", relation=source.relation, **context)
        ):
            yield from ((name, cell, value) for index, cell, value in rows for name in some[index])


def _loosely(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().removesuffix(".")


def _groups(values: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for value in sorted(values):
        groups[key(value)].append(value)
    return groups


def _categories(work: Job) -> dict[str, set[str]]:
    """The values that the model knows for each column of words."""
    stored, db = work.stored, work.store
    terms = {
        number: term
        for number, term in stored.spec.numbered.items()
        if isinstance(term, Categorical | Combination) and _TYPED.intersection(term.readings.values())
    }
    known = defaultdict(set)
    if terms:
        state = db.dialect.table(stored.names.state)
        for number, value in db.fetch(
            render(db.dialect, "inputs/files/known", state=state, terms=list(terms))
        ):
            for name, category in _parts(terms[number], value):
                known[name].add(category)
    return dict(known)


def _parts(term: Term, value: str) -> list[tuple[str, str]]:
    if not isinstance(term, Combination):
        return [(term.feature, value)]
    return [
        (axis.column, re.sub(r"\\(.)", r"\1", part))
        for axis, part in zip(term.axes, re.split(" [&|] ", value), strict=True)
        if axis.reading in _TYPED and axis.cuts is None and part != MISSING
    ]
