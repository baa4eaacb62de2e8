"""A folder of text files as rows: one for each document, labelled by the subfolder that it is in."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from sqlnb.core.errors import SqlnbError
from sqlnb.inputs.files.file import File, FileOptions, Part, cannot_read, suffix_of
from sqlnb.inputs.files.scratch import Scratch
from sqlnb.inputs.files.values import rows_to_parquet

DOCUMENT_KINDS = {"text": "text"}
NOT_FEATURES = {"path": "it holds the name of the label's folder"}

TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", ".xlsx"}
#: What Windows leaves in folders. Other systems start such names with a dot.
_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


def find_documents(folder: Path) -> list[Path]:
    """The files at any depth that are not hidden, in the order of their paths."""
    paths = sorted(_walk(folder, ()), key=lambda path: path.parts)
    if not paths:
        raise SqlnbError(f"There is no file in the folder {folder}.", "Check the path.")
    if table := next((path for path in paths if suffix_of(path.name) in TABLE_SUFFIXES), None):
        depth = len(table.relative_to(folder).parts) - 1
        pattern = folder.joinpath(*"*" * depth, f"*{table.suffix}")
        raise SqlnbError(
            f"A folder is read as text documents, and {table} is a table.",
            f"To read tables, give --file a pattern like '{pattern}'. Otherwise move that file away.",
        )
    return paths


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, except those that lead back up."""
    if (real := folder.resolve()) in above:
        return
    try:
        for path in folder.iterdir():
            if path.name.startswith(".") or path.name.lower() in _LITTER:
                continue
            if path.is_dir():
                yield from _walk(path, (*above, real))
            elif path.is_file():
                yield path
    except OSError as error:
        raise cannot_read(str(folder), error) from None


def read_documents(scratch: Scratch, folder: Path, paths: Sequence[Path], options: FileOptions) -> Part:
    refuse_layout(str(folder), "a folder of documents, which have", options)

    def row(path: Path) -> tuple[str, str, str | None]:
        return printable(path), _text(path, options.encoding), label_of(path, folder)

    names, parquet = ["path", "text", "label"], scratch.new_path()
    rows_to_parquet(scratch, map(row, paths), names, parquet, long=True)
    return Part(File(str(folder), folder, b""), parquet, names, lambda i: str(paths[i].relative_to(folder)))


def refuse_layout(name: str, what: str, options: FileOptions) -> None:
    if options.no_header or options.delimiter or options.sheet:
        raise SqlnbError(
            f"{name} is {what} no header, cells or sheets.", "Leave out --no-header, --delimiter and --sheet."
        )


def label_of(path: Path, folder: Path) -> str | None:
    """The first folder below `folder` on the way to a file."""
    *subfolders, _ = path.relative_to(folder).parts
    return printable(subfolders[0]) if subfolders else None


def _text(path: Path, encoding: str | None) -> str:
    with File.at(path, str(path)).text(encoding) as stream:
        text = stream.read()
    if "\0" in text:
        raise SqlnbError(
            f"{path} is not plain text.",
            "Move it out of the folder. If it is UTF-16, pass --encoding utf-16-le.",
        )
    return text


def printable(name: str | Path) -> str:
    """A name may hold bytes that are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")
