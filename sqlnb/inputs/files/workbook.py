"""Reads one sheet of an xlsx workbook."""

import warnings
from array import array
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from sqlnb.core.errors import SqlnbError, listing, near_names
from sqlnb.core.values import as_text
from sqlnb.inputs.files.file import File, FileOptions, Part, Sheet, empty
from sqlnb.inputs.files.header import HEAD_ROWS, Record, filled_rows, find_header, head_of, known_names
from sqlnb.inputs.files.merges import Merge, Row, find_merges, spread
from sqlnb.inputs.files.scratch import Scratch
from sqlnb.inputs.files.sheet_notes import SheetNotes, Unsaved
from sqlnb.inputs.files.sheet_times import TIMES
from sqlnb.inputs.files.values import rows_to_parquet


def read_workbook(scratch: Scratch, file: File, options: FileOptions, expected: Collection[str]) -> Part:
    from sqlnb.inputs.files.sheet_rows import open_book

    with file.path.open("rb") as stream, warnings.catch_warnings():
        # It warns about styles and extensions, which do not bear on the values.
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            book = open_book(stream)
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
            raise _damaged(file, error) from None
        sheet, head = _choose_sheet(book, file, options, expected)
        merges = _merges(sheet, file, head[-1].line)
        in_head = [each for each in merges if each.top <= head[-1].line]
        header = find_header(file.name, head, expected, options.no_header, in_head)
        options.check_width(header.names)
        names, lines, notes = list(header.names), array("q"), SheetNotes()

        def filled() -> Iterator[Row]:
            """A row that has nothing of its own is empty, though a merged cell may reach into it."""
            for line, values, unsaved in _rows(sheet, file):
                for column in unsaved if line >= header.line else ():
                    if column not in notes.unsaved:
                        notes.unsaved[column] = _unsaved(sheet, file, line, column, len(lines))
                    if line == header.line and not names[column]:
                        names[column] = f"formula in {_cell_name(line, column)}"
                if line > header.line and any(filled_rows([_as_record(line, values)])):
                    yield line, values

        def data() -> Iterator[list[object]]:
            for line, values in spread(filled(), merges):
                lines.append(line)
                for column, value in enumerate(values):
                    if type(value) in TIMES:
                        notes.times.setdefault(column, set()).add(type(value))
                yield values

        parquet = scratch.new_path()
        written = rows_to_parquet(scratch, data(), header.names, parquet)

    def locate(index: int) -> str:
        return f"row {lines[index]} of sheet {sheet.title!r}"

    names += [""] * (written.columns - len(names))
    parts = {each.title: each._worksheet_path for each in book.worksheets}
    where = Sheet(file.path, sheet.title, parts, 0 if options.no_header else header.line, lines)
    return Part(
        file,
        parquet,
        names,
        locate,
        by_hand=True,
        real=written.real,
        mixed=written.mixed,
        sheet=where,
        notes=notes,
    )


def _choose_sheet(
    book: Any, file: File, options: FileOptions, expected: Collection[str]
) -> tuple[Any, list[Record]]:
    """The sheet that was named, or else the only one that holds the table; and its first rows."""
    if (title := options.sheet) is None:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    else:
        sheets = [sheet for sheet in book.worksheets if sheet.title.lower() == str(title).lower()]
        if not sheets:
            raise SqlnbError(
                f"{file.name} has no sheet {title!r}.", near_names(str(title), book.sheetnames, "sheets")
            )
    heads = {
        sheet: head_of(_as_record(line, values) for line, values, _ in _rows(sheet, file)) for sheet in sheets
    }
    scores = {
        sheet: max(len(known_names(row.cells, expected)) for row in head)
        for sheet, head in heads.items()
        if head
    }
    if not scores or (expected and not options.no_header and not any(scores.values())):
        for sheet in sheets:
            _check_first_rows(sheet, file)
    if not scores:
        raise empty(file.name if title is None else f"sheet {title!r} of {file.name}")
    best = [sheet for sheet, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise SqlnbError(
            f"{file.name} has several sheets that could hold the table: "
            f"{listing(sheet.title for sheet in best)}.",
            "Name one with --sheet.",
        )
    return best[0], heads[best[0]]


def _check_first_rows(sheet: Any, file: File) -> None:
    """Where no header is found, it may be made of formulas that have no results."""
    for line, values, unsaved in islice(_rows(sheet, file), HEAD_ROWS):
        if any(values):
            return
        if len(unsaved) > 1:
            raise _unsaved(sheet, file, line, unsaved[0], 0).error()


def _unsaved(sheet: Any, file: File, line: int, column: int, rows_above: int) -> Unsaved:
    return Unsaved(f"{_cell_name(line, column)} of sheet {sheet.title!r} of {file.name}", rows_above)


def _cell_name(line: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{line}"


def _merges(sheet: Any, file: File, last_of_head: int) -> list[Merge]:
    """Below the head, a range within one row changes nothing."""
    try:
        with sheet._get_source() as xml:
            return [each for each in find_merges(xml) if each.top < each.bottom or each.top <= last_of_head]
    except Exception as error:
        raise _damaged(file, error) from None


def _rows(sheet: Any, file: File) -> Iterator[tuple[int, list[object], list[int]]]:
    from sqlnb.inputs.files.sheet_rows import sheet_rows

    try:
        yield from sheet_rows(sheet)
    except Exception as error:
        raise _damaged(file, error) from None


def _as_record(line: int, values: list[object]) -> Record:
    return Record(line, [as_text(value) or "" for value in values])


def _damaged(file: File, error: Exception) -> SqlnbError:
    return SqlnbError(
        f"{file.name} cannot be read as an xlsx workbook ({error}).",
        "Save it again as .xlsx or CSV. If it is a zip archive, unpack it first.",
    )
