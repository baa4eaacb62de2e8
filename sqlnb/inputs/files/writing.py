"""Writes results as CSV, TSV, JSON, JSON Lines, Parquet or xlsx."""

import csv
import datetime
import gzip
import math
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TextIO

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.values import Chunk, as_json, as_text
from sqlnb.engines.session import Session
from sqlnb.inputs.files.escapes import escaped
from sqlnb.inputs.files.formulas import FORMULA, HARMLESS, defused
from sqlnb.inputs.files.outputs import output_format, replacing
from sqlnb.inputs.files.scratch import first_line, open_scratch
from sqlnb.inputs.files.sheet_times import restored
from sqlnb.inputs.files.values import rows_to_parquet

# The limits of a sheet. A spreadsheet keeps 15 digits of a number.
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS, _CELL_DIGITS = 1_048_576, 16_384, 32_767, 15


def write_rows(
    columns: Sequence[str],
    chunks: Iterable[Sequence[Any]],
    target: str | os.PathLike[str] | TextIO,
    format: str | None = None,
    *,
    replace: bool = False,
    protected: Sequence[Path] = (),
    query: tuple[Session, Sql] | None = None,
    times: Mapping[str, Collection[type]] | None = None,
) -> int:
    """Write rows to a text stream, or to a file in the format that its name gives. Returns how many.

    If they are the rows of a `query` whose engine can write the file by itself, `chunks` is never read.
    `times` has the types of date and time that each column held in a sheet, by its name in lower case.
    """
    if not isinstance(target, str | os.PathLike):
        try:
            return _write_text(columns, chunks, target, format or "csv")
        except UnicodeEncodeError as error:
            raise SqlnbError(
                f"The stream's encoding has no {error.object[error.start]!r}.",
                "Open it with encoding='utf-8', or give a file's name.",
            ) from None
    path = Path(target)
    format, gzipped = output_format(path, format)
    with replacing(path, replace, protected) as draft:
        if format == "xlsx":
            return _write_sheet(columns, chain.from_iterable(chunks), draft, times or {})
        if query and query[0].dialect.reads_files:
            return _copy(*query, draft, format, gzipped)
        if format == "parquet":
            first = next(chunks := iter(chunks), Chunk([]))
            rows, types = chain(first, chain.from_iterable(chunks)), getattr(first, "types", ())
            with open_scratch() as scratch:
                return rows_to_parquet(scratch, rows, columns, draft, named=True, declared=types).rows
        with (gzip.open if gzipped else open)(draft, "wt", encoding="utf-8", newline="") as stream:
            return _write_text(columns, chunks, stream, format)


def _copy(db: Any, select: Sql, path: Path, format: str, gzipped: bool) -> int:
    """What `_write_text` does, without a row passing through Python."""
    import duckdb

    described = db.query("inputs/files/describe", relation=Sql(f"({select}\n)"))
    statement = db.render(
        "inputs/files/write",
        select=select,
        columns=[(name, defused(name), type) for name, type, *_ in described],
        path=str(path),
        format=format,
        gzipped=gzipped,
        formula=FORMULA,
        harmless=HARMLESS,
    )

    def copy() -> Any:
        try:
            return db.connection.execute(statement).fetchall()
        except duckdb.IOException as error:
            if str(path) not in str(error):
                raise
            raise OSError(0, first_line(error).rpartition(": ")[2].rstrip(".")) from None

    return int(db.interruptible(copy)[0][0])


def _write_text(columns: Sequence[str], chunks: Iterable[Sequence[Any]], stream: TextIO, format: str) -> int:
    written = 0
    if format in ("csv", "tsv"):
        # The csv module quotes only the characters of its own line end, so it is given both.
        writer = csv.writer(_UnixLines(stream), delimiter="," if format == "csv" else "\t")
        writer.writerow(map(defused, columns))
        for row in chain.from_iterable(chunks):
            writer.writerow(map(_csv_cell, row))
            written += 1
        return written
    array = format == "json"
    stream.write("[" * array)
    for row in chain.from_iterable(chunk.parsed() if isinstance(chunk, Chunk) else chunk for chunk in chunks):
        record = as_json(dict(zip(columns, row, strict=True)))
        stream.write(f"{',' * bool(written)}\n{record}" if array else f"{record}\n")
        written += 1
    stream.write("\n]\n" * array)
    return written


class _UnixLines:
    def __init__(self, stream: TextIO) -> None:
        self._write = stream.write

    def write(self, line: str) -> int:
        return self._write(line[:-2] + "\n")


def _csv_cell(value: object) -> object:
    if type(value) is str:
        return defused(value)
    return value if type(value) in (int, float) else as_text(value)


def _write_sheet(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], path: Path, times: Mapping[str, Collection[type]]
) -> int:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("predictions")

    def cell(value: object, held: Collection[type]) -> object:
        if held and isinstance(value, str):
            value = restored(value, held)
        if _fits_cell(value):
            return value
        text = as_text(value) or ""
        if len(text) > _CELL_CHARACTERS:
            raise _too_big(f"{_CELL_CHARACTERS:,} characters in a cell")
        made = openpyxl.cell.WriteOnlyCell(sheet)
        # Its `value` would store text that starts with = as a formula, and cut text that the escapes make too long.
        made._value, made.data_type = escaped(text), "s"
        return made

    if len(columns) > _SHEET_COLUMNS:
        raise _too_big(f"{_SHEET_COLUMNS:,} columns")
    written, held = 0, [times.get(name.lower(), ()) for name in columns]
    try:
        for written, row in enumerate(chain([columns], rows)):
            if written == _SHEET_ROWS:
                raise _too_big(f"{_SHEET_ROWS:,} rows")
            sheet.append([*map(cell, row, held if written else repeat(()))])
    except BaseException:
        sheet.close()
        raise
    book.save(path)
    return written


def _fits_cell(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return math.isfinite(value) and len(Decimal(value).normalize().as_tuple().digits) <= _CELL_DIGITS
    if isinstance(value, datetime.date):
        return value.year >= 1900 and not getattr(value, "tzinfo", None)
    if isinstance(value, datetime.time):
        return not value.tzinfo
    if isinstance(value, datetime.timedelta):
        return value.days >= 0  # A sheet shows a negative one as ####.
    return value is None


def _too_big(limit: str) -> SqlnbError:
    return SqlnbError(
        f"A sheet holds at most {limit}.",
        "Give --output a .csv or .parquet name, or fewer columns with --keep.",
    )
