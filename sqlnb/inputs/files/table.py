"""Opens a file, or several, as one relation."""

import codecs
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import render
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.columns import ColumnReader
from sqlnb.inputs.files.delimited import read_delimited
from sqlnb.inputs.files.documents import DOCUMENT_KINDS, NOT_FEATURES, find_documents, read_documents
from sqlnb.inputs.files.file import STANDARD_INPUT, File, FileOptions, Part, find_paths, open_path, stem_of
from sqlnb.inputs.files.jsonlines import read_json
from sqlnb.inputs.files.mail import MAIL_KINDS, NOT_MAIL_FEATURES, are_mail, only_messages, read_mail
from sqlnb.inputs.files.query import queried
from sqlnb.inputs.files.scratch import Scratch, UnreadableError, no_room, open_scratch
from sqlnb.inputs.files.stacking import Stack, stack_parquet, stack_parts
from sqlnb.inputs.files.workbook import read_workbook

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class FileTable(NamedTuple):
    stack: Stack
    columns: ColumnReader
    paths: list[Path]
    stem: str


@contextmanager
def open_file(
    con: "DuckDBPyConnection",
    pattern: str | os.PathLike[str],
    options: FileOptions,
    expected: Collection[str] = (),
) -> Iterator[FileTable]:
    """A path, a pattern, a folder or "-" as a relation that `con` can scan until the block ends.

    Parquet is read in place. Other formats are parsed once, into temporary Parquet files, so
    nothing is created on `con`. `expected` are column names that help to find the header.
    """
    pattern = os.path.expanduser(pattern)
    _check_encoding(options.encoding)
    folder = Path(pattern) if pattern != STANDARD_INPUT and os.path.isdir(pattern) else None
    paths = find_documents(folder) if folder else find_paths(pattern)
    stem = (folder.resolve().name or "model") if folder else stem_of(pattern)
    with open_scratch(con) as scratch:
        stack = (
            _folder(scratch, folder, paths, options)
            if folder
            else _files(scratch, pattern, paths, options, expected)
        )
        if options.query:
            stack = queried(scratch, stack, stem, options.query, options.notations)
        if options.cells:
            stack = _with_cells(scratch, stack, options)
        yield FileTable(stack, stack.reader(scratch), paths, stem)


def _check_encoding(encoding: str | None) -> None:
    try:
        if encoding is not None:
            "".encode(codecs.lookup(encoding).name)
    except LookupError:
        raise SqlnbError(
            f"{encoding!r} is not an encoding.", "Give --encoding a name such as cp1252, utf-16 or gbk."
        ) from None


def _folder(scratch: Scratch, folder: Path, paths: list[Path], options: FileOptions) -> Stack:
    if are_mail(files := [File.at(path, str(path)) for path in only_messages(paths)]):
        return _mail(scratch, str(folder), files, folder, options)
    with _working_copy(str(folder)):
        stack = stack_parts(scratch, [read_documents(scratch, folder, paths, options)], ())
    return replace(stack, kinds=DOCUMENT_KINDS, not_features=NOT_FEATURES)


def _mail(scratch: Scratch, name: str, files: list[File], root: Path | None, options: FileOptions) -> Stack:
    with _working_copy(name):
        stack = stack_parts(scratch, [read_mail(scratch, name, files, root, options)], ())
    return replace(stack, kinds=MAIL_KINDS, not_features=NOT_MAIL_FEATURES, is_mail=True)


def _files(
    scratch: Scratch, pattern: str, paths: list[Path], options: FileOptions, expected: Collection[str]
) -> Stack:
    files = [open_path(scratch, path) for path in paths] or [open_path(scratch, None)]
    if are_mail(files, expected):
        root = Path(os.path.commonpath(paths)) if len(paths) > 1 else None
        return _mail(scratch, pattern if root else files[0].name, files, root, options)
    formats = [file.format(options.encoding) for file in files]
    if options.sheet is not None and "xlsx" not in formats:
        raise SqlnbError(f"{files[0].name} is not a workbook, so it has no sheets.", "Leave out --sheet.")
    if "parquet" in formats:
        if set(formats) != {"parquet"}:
            raise SqlnbError(
                f"{pattern} matches both Parquet and other files.",
                "Use a narrower pattern, like '*.parquet'.",
            )
        return stack_parquet(scratch, files, pattern)
    parts = list[Part]()
    for file, format in zip(files, formats, strict=True):
        with _working_copy(file.name):
            if format == "json":
                parts.append(read_json(scratch, file, options))
            else:
                read = read_workbook if format == "xlsx" else read_delimited
                parts.append(read(scratch, file, options, expected))
    return stack_parts(scratch, parts, expected)


def _with_cells(scratch: Scratch, stack: Stack, options: FileOptions) -> Stack:
    given = {name.lower() for name in options.cells}
    kept = [
        name for name, *_ in scratch.run("describe", relation=stack.relation) if name.lower() not in given
    ]
    relation = render(
        DUCKDB, "inputs/files/with_cells", relation=stack.relation, kept=kept, cells=options.cells
    )
    return replace(
        stack, relation=relation, repeated={*stack.repeated} & {*kept}, mixed={*stack.mixed} & {*kept}
    )


@contextmanager
def _working_copy(name: str) -> Iterator[None]:
    """Explains what goes wrong while a file is parsed into the scratch folder."""
    try:
        yield
    except OSError as error:
        raise no_room(f"{error.strerror}.") from None
    except UnreadableError as error:
        raise SqlnbError(f"{name} cannot be read: {error}", "Save it again as CSV.") from None
