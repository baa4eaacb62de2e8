"""Finds the files that `--file` names, and tells their formats apart."""

import glob
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from sqlnb.core.errors import SqlnbError
from sqlnb.core.limits import too_many_columns
from sqlnb.engines.header import file_engine
from sqlnb.inputs.files.scratch import Scratch
from sqlnb.inputs.files.sheet_notes import SheetNotes
from sqlnb.method.notation import Notation

STANDARD_INPUT = "-"
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_DELIMITED_SUFFIXES = {".csv", ".tsv"}


@dataclass(frozen=True)
class FileOptions:
    """What the user can say about a file that the file does not say about itself."""

    no_header: bool = False
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    #: A header that names more columns is refused, before the rows are read.
    most_columns: int | None = None
    #: A SELECT from the file, whose rows take the place of its own.
    query: str | None = None
    #: By a column's name in lower case, how a model's own file wrote its numbers.
    notations: Mapping[str, Notation] = field(default_factory=dict)
    #: What every row is to have in some columns.
    cells: Mapping[str, str] = field(default_factory=dict)

    def check_width(self, names: Iterable[str]) -> None:
        if self.most_columns is not None and sum(map(bool, names)) > self.most_columns:
            raise too_many_columns()


@dataclass(frozen=True)
class File:
    #: What messages call it.
    name: str
    #: A regular file with its bytes: a copy, if it came through a pipe.
    path: Path
    #: Its first bytes, as stored.
    start: bytes

    @classmethod
    def at(cls, path: Path, name: str) -> "File":
        try:
            if file_engine(path):
                raise SqlnbError(f"{name} is a database.", "Pass it as --db, and name a --table.")
            with path.open("rb") as stream:
                return cls(name, path, stream.read(32))
        except OSError as error:
            raise cannot_read(name, error) from None

    @property
    def gzipped(self) -> bool:
        return self.start.startswith(b"\x1f\x8b")

    @contextmanager
    def text(self, encoding: str | None) -> Iterator[TextIO]:
        try:
            opener = gzip.open if self.gzipped else open
            with opener(self.path, "rt", encoding=encoding or "utf-8-sig", newline="") as stream:
                yield stream
        except UnicodeError:
            raise SqlnbError(
                f"{self.name} is not {encoding or 'UTF-8'} text.",
                "Name its encoding with --encoding: Excel on Windows saves CSV as cp1252 in Western "
                "languages, and Unicode Text as utf-16.",
            ) from None
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise SqlnbError(f"{self.name} is cut short or damaged.", "Get the file again.") from None

    def copied(self, scratch: Scratch, skip: int = 0) -> "File":
        """Unpacked, and without so many of its first bytes."""
        copy = scratch.new_path()
        with self.text("latin-1") as stream, copy.open("wb") as target:
            stream.buffer.read(skip)
            shutil.copyfileobj(stream.buffer, target)
        return File.at(copy, self.name)

    def count_lines(self) -> int:
        """How many lines there are, up to the last that is not empty."""
        ends = lines = 0
        with self.text("latin-1") as stream:
            while block := stream.buffer.read(1 << 20):
                filled = len(block.rstrip(b"\r\n"))
                if filled:
                    ends += block.count(b"\n", 0, filled)
                    lines = ends + 1
                ends += block.count(b"\n", filled)
        return lines

    def format(self, encoding: str | None) -> str:
        if self.start.startswith(b"PAR1"):
            return "parquet"
        if self.start.startswith(b"PK\x03\x04"):
            return "xlsx"
        if self.start.startswith(b"\xd0\xcf\x11\xe0"):
            raise SqlnbError(
                f"{self.name} is an old or password-protected Excel workbook.",
                "Save it as .xlsx without a password, or as CSV.",
            )
        suffix = suffix_of(self.name)
        if suffix in _JSON_SUFFIXES | _DELIMITED_SUFFIXES:
            return "json" if suffix in _JSON_SUFFIXES else "delimited"
        with self.text(encoding) as stream:
            opening = "".join(stream.read(200).split())
        return "json" if opening.startswith(('{"', '[{"')) else "delimited"


@dataclass(frozen=True)
class Sheet:
    """Where a table lies in a workbook. Rows and columns are numbered from 1."""

    path: Path
    title: str
    #: Each sheet's XML file in the workbook's archive, by its title.
    parts: Mapping[str, str]
    #: The header's row, or 0 if there is none, and each data row's.
    header: int
    lines: Sequence[int]
    columns: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Part:
    """One file's data rows, parsed into a Parquet file."""

    file: File
    parquet: Path
    #: The name of each column of `parquet`; "" for one that the header leaves unnamed.
    names: list[str]
    #: Where the data row with this index is in the file, such as "line 7".
    locate: Callable[[int], str]
    delimiter: str | None = None
    #: Whether people lay out such a file, as they do a sheet.
    by_hand: bool = False
    #: The indexes of the columns of real numbers, and of those that hold strings too. Beside such a `c3`, `real3` says
    #: which cells are numbers.
    real: Collection[int] = ()
    mixed: Collection[int] = ()
    sheet: Sheet | None = None
    notes: SheetNotes = field(default_factory=SheetNotes)


def find_paths(pattern: str) -> list[Path]:
    """The files that a path or a pattern names, in the order in which their rows are read."""
    if pattern == STANDARD_INPUT:
        return []
    if os.path.exists(pattern):
        return [Path(pattern)]
    if paths := [
        Path(match) for match in sorted(glob.glob(pattern, recursive=True)) if os.path.isfile(match)
    ]:
        return paths
    if "://" in pattern:
        raise SqlnbError("--file reads local files, not URLs.", "Download it, or pipe it to --file -.")
    raise SqlnbError(f"There is no file {pattern}.", f"Check the path; the current folder is {Path.cwd()}.")


def suffix_of(name: str) -> str:
    """The suffix that tells a file's format."""
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def stem_of(pattern: str) -> str:
    """A name for the table that a file or pattern holds."""
    name = Path(pattern).name
    name = name[:-3] if name.lower().endswith(".gz") else name
    stem = Path(name).stem
    if not os.path.exists(pattern):
        stem = stem.split("*")[0].split("?")[0].split("[")[0].rstrip("-_. ")
    return stem or "model"


def open_path(scratch: Scratch, path: Path | None) -> File:
    """A file, or standard input for None. A pipe is copied, since it is read more than once."""
    name = "standard input" if path is None else str(path)
    try:
        if path is None or not path.is_file():
            copy = scratch.new_path()
            with (
                path.open("rb") if path else nullcontext(sys.stdin.buffer) as pipe,
                copy.open("wb") as target,
            ):
                shutil.copyfileobj(pipe, target)
            path = copy
    except OSError as error:
        raise cannot_read(name, error) from None
    file = File.at(path, name)
    if not file.start:
        raise empty(name)
    return file


def cannot_read(name: str, error: OSError) -> SqlnbError:
    return SqlnbError(f"Cannot read {name}: {error.strerror}.", "Check the file and its rights.")


def empty(name: str) -> SqlnbError:
    return SqlnbError(f"There is nothing in {name}.", "Check the export or command that made it.")
