"""Puts the rows of parsed files one after another, with their columns matched by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.render import render
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.columns import ColumnReader
from sqlnb.inputs.files.file import File, Part, Sheet
from sqlnb.inputs.files.patterns import Cells
from sqlnb.inputs.files.scratch import Scratch, UnreadableError, literal_path
from sqlnb.inputs.files.sheet_notes import TableNotes
from sqlnb.inputs.files.totals import ends_in_totals
from sqlnb.method.notation import Notation

#: A row's position is its file's index times this, plus its index in that file.
_ROWS_PER_FILE = 2**40
POSITION = "sqlnb:position"
#: The indexes of the columns of each name, and the index of the row of totals if there is one.
_Layout = tuple[dict[str, list[int]], int | None]


@dataclass(frozen=True)
class Stack:
    #: The columns, and POSITION.
    relation: Sql
    #: For each file, where its row with an index is.
    places: list[Callable[[int], str]]
    #: As in `ColumnReader`.
    loose: bool = False
    delimiter: str | None = None
    mixed: Collection[str] = ()
    repeated: Collection[str] = ()
    notations: Mapping[str, Notation] = field(default_factory=dict)
    #: The kinds that the format gives some columns.
    kinds: Mapping[str, str] = field(default_factory=dict)
    #: Columns that are no features, each with the reason.
    not_features: Mapping[str, str] = field(default_factory=dict)
    #: If the rows are those of one workbook. A row's position is then its index among the sheet's `lines`.
    sheet: Sheet | None = None
    notes: TableNotes = field(default_factory=TableNotes)
    is_mail: bool = False

    def reader(self, scratch: Scratch) -> ColumnReader:
        types = _types(scratch, self.relation)
        del types[POSITION]
        cells = Cells(scratch, self.relation, DUCKDB.name("src", POSITION), self._locate, mixed=self.mixed)
        return ColumnReader(
            cells, types, self.loose, self.delimiter, self.repeated, notations={**self.notations}
        )

    def _locate(self, position: int) -> str:
        index, row = divmod(position, _ROWS_PER_FILE)
        return self.places[index](row)


def stack_parquet(scratch: Scratch, files: list[File], pattern: str) -> Stack:
    source = {
        "paths": [literal_path(file.path) for file in files],
        # Folders like label=spam hold a column, when a pattern spans them.
        "partitioned": any(re.search(r"[*?\[]", folder) for folder in Path(pattern).parts[:-1]),
    }
    try:
        scan = render(DUCKDB, "inputs/files/parquet", **source, names=None)
        names = [name for name, *_ in scratch.run("describe", relation=scan)]
    except UnreadableError as error:
        raise SqlnbError(f"{pattern} cannot be read as Parquet: {error}", "Get the file again.") from None
    relation = render(
        DUCKDB, "inputs/files/parquet", **source, names=names, step=_ROWS_PER_FILE, position=POSITION
    )
    return Stack(relation, [partial(_place, lambda row: f"row {row + 1}", file) for file in files])


def _place(locate: Callable[[int], str], file: File, row: int) -> str:
    return f"{locate(row)} of {file.name}"


def stack_parts(scratch: Scratch, parts: list[Part], expected: Collection[str]) -> Stack:
    layouts, ends = zip(*(_layout(scratch, part, expected) for part in parts), strict=True)
    headings: dict[str, str] = {}
    for layout in layouts:
        for name in layout:
            headings.setdefault(name.lower(), name)
    named = [{name.lower() for name in part.names if name} for part in parts]
    for part, names in zip(parts, named, strict=True):
        if names != named[0]:
            raise SqlnbError(
                f"{parts[0].file.name} and {part.file.name} have different columns: only one has "
                f"{listing(sorted(names ^ named[0]), 6)}.",
                "Use a pattern that matches only files of one table.",
            )
    columns = [{headings[name.lower()]: indexes for name, indexes in layout.items()} for layout in layouts]
    repeated = {name for own in columns for name, indexes in own.items() if len(indexes) > 1}
    single = [
        (name, indexes[0], part)
        for part, own in zip(parts, columns, strict=True)
        for name, indexes in own.items()
        if name not in repeated
    ]
    real = {name for name, index, part in single if index in part.real}
    mixed = {name for name, index, part in single if index in part.mixed}
    selections = [
        (literal_path(part.parquet), own, part.real, part.mixed, end)
        for part, own, end in zip(parts, columns, ends, strict=True)
    ]
    context = {"parts": selections, "repeated": repeated, "step": _ROWS_PER_FILE, "position": POSITION}
    stacked = partial(render, DUCKDB, "inputs/files/stack", **context)
    if real and len(parts) > 1:  # Another file may have strings there.
        mixed |= {
            name
            for name, type in _types(scratch, stacked(tagged=())).items()
            if name in real and type == "VARCHAR"
        }
    unnamed = [name for lower, name in headings.items() if named[0] and lower not in named[0]]
    sheet = parts[0].sheet if len(parts) == 1 else None
    return Stack(
        stacked(tagged=mixed),
        [partial(_place, part.locate, part.file) for part in parts],
        loose=True,
        delimiter=parts[0].delimiter,
        mixed=mixed,
        repeated=repeated,
        not_features=dict.fromkeys(unnamed, "the header gives it no name"),
        sheet=sheet and replace(sheet, columns=_numbered(columns[0])),
        notes=TableNotes(zip((part.notes for part in parts), layouts, ends, strict=True)),
    )


def _numbered(columns: Mapping[str, list[int]]) -> dict[str, int]:
    """Each column's number in a sheet. Only the first of a repeated name keeps it."""
    return {
        f"{name} #{i + 1}" if i > indexes[0] else name: i + 1
        for name, indexes in columns.items()
        for i in indexes
    }


def _types(scratch: Scratch, relation: Sql) -> dict[str, str]:
    return {name: type for name, type, *_ in scratch.run("describe", relation=relation)}


def _layout(scratch: Scratch, part: Part, expected: Collection[str]) -> _Layout:
    """A column without a name is columnN, or is left out if it is empty too."""
    unnamed = [index for index, name in enumerate(part.names) if not name]
    named = [(index, name) for index, name in enumerate(part.names) if name]
    [(repeat, last, *filled)] = scratch.run(
        "survey", path=literal_path(part.parquet), unnamed=unnamed, named=named
    )
    if repeat is not None:
        raise SqlnbError(
            f"The header comes again on {part.locate(repeat)} of {part.file.name}.",
            "Remove that line. To read several files as one, give --file a pattern like 'part-*.csv'.",
        )
    used = {index for index, any_value in zip(unnamed, filled, strict=True) if any_value}
    if not named:
        used.update(range(max(used, default=len(unnamed) - 1) + 1))
    spelled, columns = dict[str, str](), defaultdict[str, list[int]](list)
    for index, name in enumerate(part.names):
        if name or index in used or f"column{index + 1}" in expected:
            name = name or f"column{index + 1}"
            columns[spelled.setdefault(name.lower(), name)].append(index)
    if POSITION in spelled:
        raise SqlnbError(
            f"{part.file.name} has a column called {POSITION!r}, as sqlnb's own is.", "Rename it."
        )
    return columns, last if part.by_hand and last and ends_in_totals(scratch, part, last) else None
