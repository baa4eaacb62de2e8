"""Opens a file, or several, as one relation."""

import codecs
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.core.render import render
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.columns import ColumnReader
from sqlnb.inputs.files.delimited import read_delimited
from sqlnb.inputs.files.file import File, FileOptions, Part, find_paths, open_path, stem_of
from sqlnb.inputs.files.jsonlines import read_json
from sqlnb.inputs.files.scratch import Scratch, UnreadableError, literal_path, no_room, open_scratch
from sqlnb.inputs.files.workbook import read_workbook

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

#: A row's position is its file's index times this, plus its index in that file.
_ROWS_PER_FILE = 2**40
_POSITION = "sqlnb:position"


@dataclass(frozen=True)
class FileTable:
    """The rows of a file. Expressions call the relation `src`."""

    relation: Sql
    #: Each column's name and its type as it went in. `src."name"` is the untouched value.
    columns: dict[str, str]
    #: Sorts the rows in file order.
    position: Sql
    paths: list[Path]
    stem: str
    #: Whether the format leaves the types of cells open, as all but Parquet do.
    loose: bool
    #: Columns that are no features, each with the reason.
    not_features: dict[str, str]
    _reader: ColumnReader

    def read(self, wanted: Mapping[str, str | None]) -> dict[str, tuple[Sql, str]]:
        """The expression for each column's cleaned value, and its type.

        A column is wanted as "text", "number", "boolean", "time" or "list"; as a "label" or "category",
        which stays as typed; or as None, to work out whether it holds numbers, dates or text.
        Dates have the type DATE but stay text as typed, so 01/02/2024 is never settled by a guess.
        """
        return self._reader.read(wanted)


@contextmanager
def open_file(
    con: "DuckDBPyConnection",
    pattern: str | os.PathLike[str],
    options: FileOptions,
    expected: Collection[str] = (),
) -> Iterator[FileTable]:
    """A path, a pattern or "-" as a relation that `con` can scan until the block ends.

    Parquet is read in place. Other formats are parsed once, into temporary Parquet files, so
    nothing is created on `con`. `expected` are column names that help to find the header.
    """
    pattern = os.fspath(pattern)
    paths = find_paths(pattern)
    _check_encoding(options.encoding)
    with open_scratch(con) as scratch:
        files = [open_path(scratch, path) for path in paths] or [open_path(scratch, None)]
        formats = [file.format(options.encoding) for file in files]
        if options.sheet is not None and "xlsx" not in formats:
            raise SqlnbError(f"{files[0].name} is not a workbook, so it has no sheets.", "Leave out --sheet.")
        parts: list[Part] = []
        if "parquet" not in formats:
            parts = [_parse(scratch, *pair, options, expected) for pair in zip(files, formats, strict=True)]
            relation = _stack(scratch, parts, expected)
        elif set(formats) == {"parquet"}:
            relation = _parquet(scratch, files, pattern)
        else:
            raise SqlnbError(
                f"{pattern} matches both Parquet and other files.",
                "Use a narrower pattern, like '*.parquet'.",
            )
        columns = {name: type for name, type, *_ in scratch.run("describe", relation=relation)}
        del columns[_POSITION]

        def locate(position: int) -> str:
            index, row = divmod(position, _ROWS_PER_FILE)
            return f"{parts[index].locate(row) if parts else f'row {row + 1}'} of {files[index].name}"

        position = DUCKDB.name("src", _POSITION)
        delimiter = parts[0].delimiter if parts else None
        reader = ColumnReader(scratch, relation, columns, position, locate, bool(parts), delimiter)
        named = {name for part in parts for name in part.names if name}
        unnamed = dict.fromkeys(columns.keys() - named if named else (), "the header gives it no name")
        yield FileTable(relation, columns, position, paths, stem_of(pattern), bool(parts), unnamed, reader)


def _check_encoding(encoding: str | None) -> None:
    try:
        if encoding is not None:
            "".encode(codecs.lookup(encoding).name)
    except LookupError:
        raise SqlnbError(
            f"{encoding!r} is not an encoding.", "Give --encoding a name such as cp1252, utf-16 or gbk."
        ) from None


def _parse(
    scratch: Scratch, file: File, format: str, options: FileOptions, expected: Collection[str]
) -> Part:
    try:
        if format == "json":
            return read_json(scratch, file, options)
        if format == "xlsx":
            return read_workbook(scratch, file, options, expected)
        return read_delimited(scratch, file, options, expected)
    except OSError as error:
        raise no_room(f"{error.strerror}.") from None
    except UnreadableError as error:
        raise SqlnbError(f"{file.name} cannot be read: {error}", "Save it again as CSV.") from None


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


def _stack(scratch: Scratch, parts: list[Part], expected: Collection[str]) -> Sql:
    """The parts' rows one after another, with columns matched by name."""
    layouts = [_columns_of(scratch, part, expected) for part in parts]
    spellings: dict[str, str] = {}
    for layout in layouts:
        for name in layout:
            spellings.setdefault(name.lower(), name)
    named = [{name.lower() for name in part.names if name} for part in parts]
    for part, names in zip(parts, named, strict=True):
        if names != named[0]:
            raise SqlnbError(
                f"{parts[0].file.name} and {part.file.name} have different columns: only one has "
                f"{listing(sorted(names ^ named[0]), 6)}.",
                "Use a pattern that matches only files of one table.",
            )
    selections = [
        (literal_path(part.parquet), [(index, spellings[name.lower()]) for name, index in layout.items()])
        for part, layout in zip(parts, layouts, strict=True)
    ]
    return render(DUCKDB, "inputs/files/stack", parts=selections, step=_ROWS_PER_FILE, position=_POSITION)


def _columns_of(scratch: Scratch, part: Part, expected: Collection[str]) -> dict[str, int]:
    """Each column's name and index. One without a name is columnN, or is left out if it is empty too."""
    unnamed = [index for index, name in enumerate(part.names) if not name]
    named = [(index, name) for index, name in enumerate(part.names) if name]
    [(repeat, totals, *filled)] = scratch.run(
        "survey", path=literal_path(part.parquet), unnamed=unnamed, named=named
    )
    if repeat is not None:
        raise SqlnbError(
            f"The header comes again on {part.locate(repeat)} of {part.file.name}.",
            "Remove that line. To read several files as one, give --file a pattern like 'part-*.csv'.",
        )
    if totals:
        warn(
            f"The last row of {part.file.name} looks like a row of totals. It is read as data; remove it if it is not."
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
    return columns
