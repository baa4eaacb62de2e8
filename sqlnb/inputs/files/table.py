"""Opens a file, or several, as one relation."""

import codecs
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing
from sqlnb.core.render import render
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.columns import ColumnReader
from sqlnb.inputs.files.delimited import read_delimited
from sqlnb.inputs.files.documents import DOCUMENT_KINDS, NOT_FEATURES, find_documents, read_documents
from sqlnb.inputs.files.file import (
    STANDARD_INPUT,
    File,
    FileOptions,
    Part,
    Sheet,
    find_paths,
    open_path,
    stem_of,
)
from sqlnb.inputs.files.jsonlines import read_json
from sqlnb.inputs.files.patterns import Cells
from sqlnb.inputs.files.scratch import Scratch, UnreadableError, literal_path, no_room, open_scratch
from sqlnb.inputs.files.totals import ends_in_totals
from sqlnb.inputs.files.workbook import read_workbook

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

#: A row's position is its file's index times this, plus its index in that file.
_ROWS_PER_FILE = 2**40
_POSITION = "sqlnb:position"
#: Each column's name and index, and the index of the row of totals if there is one.
_Layout = tuple[dict[str, int], int | None]


class FileTable(NamedTuple):
    columns: ColumnReader
    paths: list[Path]
    stem: str
    #: The kinds that the format gives some columns.
    kinds: dict[str, str]
    #: Columns that are no features, each with the reason.
    not_features: dict[str, str]
    #: If the rows are those of one workbook. A row's position is then its index among the sheet's `lines`.
    sheet: Sheet | None = None


@contextmanager
def open_file(
    con: "DuckDBPyConnection",
    pattern: str | os.PathLike[str],
    options: FileOptions,
    expected: Collection[str] = (),
) -> Iterator[FileTable]:
    """A path, a pattern, a folder of documents or "-" as a relation that `con` can scan until the block ends.

    Parquet is read in place. Other formats are parsed once, into temporary Parquet files, so
    nothing is created on `con`. `expected` are column names that help to find the header.
    """
    pattern = os.path.expanduser(pattern)
    _check_encoding(options.encoding)
    folder = Path(pattern) if pattern != STANDARD_INPUT and os.path.isdir(pattern) else None
    paths = find_documents(folder) if folder else find_paths(pattern)
    with open_scratch(con) as scratch:
        if folder:
            with _working_copy(str(folder)):
                parts = [read_documents(scratch, folder, paths, options)]
        else:
            files = [open_path(scratch, path) for path in paths] or [open_path(scratch, None)]
            parts = _parts(scratch, files, pattern, options, expected)
        layouts = [_layout(scratch, part, expected) for part in parts]
        relation, mixed = (
            _stack(scratch, parts, layouts) if parts else (_parquet(scratch, files, pattern), ())
        )
        columns = _types(scratch, relation)
        del columns[_POSITION]

        def locate(position: int) -> str:
            index, row = divmod(position, _ROWS_PER_FILE)
            if parts:
                return f"{parts[index].locate(row)} of {parts[index].file.name}"
            return f"row {row + 1} of {files[index].name}"

        position = DUCKDB.name("src", _POSITION)
        delimiter = parts[0].delimiter if parts else None
        named = {name for part in parts for name in part.names if name}
        unnamed = dict.fromkeys(columns.keys() - named if named else (), "the header gives it no name")
        cells = Cells(scratch, relation, position, locate, mixed=mixed)
        reader = ColumnReader(cells, columns, bool(parts), delimiter)
        if folder:
            yield FileTable(reader, paths, folder.resolve().name or "model", DOCUMENT_KINDS, NOT_FEATURES)
        else:
            sheet = parts[0].sheet if len(parts) == 1 else None
            sheet = sheet and replace(sheet, columns={name: i + 1 for name, i in layouts[0][0].items()})
            yield FileTable(reader, paths, stem_of(pattern), {}, unnamed, sheet)


def _check_encoding(encoding: str | None) -> None:
    try:
        if encoding is not None:
            "".encode(codecs.lookup(encoding).name)
    except LookupError:
        raise SqlnbError(
            f"{encoding!r} is not an encoding.", "Give --encoding a name such as cp1252, utf-16 or gbk."
        ) from None


def _parts(
    scratch: Scratch, files: list[File], pattern: str, options: FileOptions, expected: Collection[str]
) -> list[Part]:
    """Each file, parsed. Parquet files need no parsing, and give no parts."""
    formats = [file.format(options.encoding) for file in files]
    if options.sheet is not None and "xlsx" not in formats:
        raise SqlnbError(f"{files[0].name} is not a workbook, so it has no sheets.", "Leave out --sheet.")
    if "parquet" in formats:
        if set(formats) != {"parquet"}:
            raise SqlnbError(
                f"{pattern} matches both Parquet and other files.",
                "Use a narrower pattern, like '*.parquet'.",
            )
        return []
    parts = []
    for file, format in zip(files, formats, strict=True):
        with _working_copy(file.name):
            if format == "json":
                parts.append(read_json(scratch, file, options))
            else:
                read = read_workbook if format == "xlsx" else read_delimited
                parts.append(read(scratch, file, options, expected))
    return parts


@contextmanager
def _working_copy(name: str) -> Iterator[None]:
    """Explains what goes wrong while a file is parsed into the scratch folder."""
    try:
        yield
    except OSError as error:
        raise no_room(f"{error.strerror}.") from None
    except UnreadableError as error:
        raise SqlnbError(f"{name} cannot be read: {error}", "Save it again as CSV.") from None


def _parquet(scratch: Scratch, files: list[File], pattern: str) -> Sql:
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
    return render(
        DUCKDB, "inputs/files/parquet", **source, names=names, step=_ROWS_PER_FILE, position=_POSITION
    )


def _stack(scratch: Scratch, parts: list[Part], laid_out: list[_Layout]) -> tuple[Sql, Collection[str]]:
    """The parts' rows one after another, with columns matched by name.

    Also gives the columns that hold both real numbers and strings, as inputs/mixed.py has them.
    """
    layouts, ends = zip(*laid_out, strict=True)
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
    columns = [{i: headings[name.lower()] for name, i in layout.items()} for layout in layouts]
    real = {own[i] for part, own in zip(parts, columns, strict=True) for i in part.real if i in own}
    mixed = {own[i] for part, own in zip(parts, columns, strict=True) for i in part.mixed if i in own}
    selections = [
        (literal_path(part.parquet), own, part.real, part.mixed, end)
        for part, own, end in zip(parts, columns, ends, strict=True)
    ]
    stacked = partial(
        render, DUCKDB, "inputs/files/stack", parts=selections, step=_ROWS_PER_FILE, position=_POSITION
    )
    if real and len(parts) > 1:  # Another file may have strings there.
        mixed |= {
            name
            for name, type in _types(scratch, stacked(tagged=())).items()
            if name in real and type == "VARCHAR"
        }
    return stacked(tagged=mixed), mixed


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
    columns: dict[str, int] = {}
    taken = {_POSITION}
    for index, name in enumerate(part.names):
        if not name and index not in used and f"column{index + 1}" not in expected:
            continue
        name = name or f"column{index + 1}"
        if name.lower() in taken:
            raise SqlnbError(
                f"{part.file.name} has two columns called {name!r}, letter case aside.",
                "Rename one of them. If the first line is data, pass --no-header.",
            )
        taken.add(name.lower())
        columns[name] = index
    return columns, last if part.by_hand and last and ends_in_totals(scratch, part, last) else None
