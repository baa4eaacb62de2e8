"""Reads one sheet of an xlsx workbook."""

import warnings
from array import array
from collections.abc import Collection, Iterator
from typing import Any

from sqlnb.core.errors import SqlnbError, listing, near_names
from sqlnb.core.values import as_text
from sqlnb.inputs.files.file import File, FileOptions, Part, Sheet, empty
from sqlnb.inputs.files.header import Record, filled_rows, find_header, head_of, known_names
from sqlnb.inputs.files.merges import Merge, Row, find_merges, spread
from sqlnb.inputs.files.scratch import Scratch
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
        sheet, head = _choose_sheet(book, file, options.sheet, expected)
        merges = _merges(sheet, file, head[-1].line)
        in_head = [each for each in merges if each.top <= head[-1].line]
        header = find_header(file.name, head, expected, options.no_header, in_head)
        options.check_width(header.names)
        lines = array("q")

        def data() -> Iterator[list[object]]:
            below = (row for row in _values(sheet, file) if row[0] > header.line)
            # A row that has nothing of its own is empty, though a merged cell may reach into it.
            filled = (row for row in below if any(filled_rows([_as_record(*row)])))
            for line, values in spread(filled, merges):
                lines.append(line)
                yield values

        parquet = scratch.new_path()
        written = rows_to_parquet(scratch, data(), header.names, parquet)

    def locate(index: int) -> str:
        return f"row {lines[index]} of sheet {sheet.title!r}"

    names = header.names + [""] * (written.columns - len(header.names))
    parts = {each.title: each._worksheet_path for each in book.worksheets}
    where = Sheet(file.path, sheet.title, parts, 0 if options.no_header else header.line, lines)
    return Part(
        file, parquet, names, locate, by_hand=True, real=written.real, mixed=written.mixed, sheet=where
    )


def _choose_sheet(
    book: Any, file: File, title: str | None, expected: Collection[str]
) -> tuple[Any, list[Record]]:
    """The sheet that was named, or else the only one that holds the table; and its first rows."""
    if title is None:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    else:
        sheets = [sheet for sheet in book.worksheets if sheet.title.lower() == str(title).lower()]
        if not sheets:
            raise SqlnbError(
                f"{file.name} has no sheet {title!r}.", near_names(str(title), book.sheetnames, "sheets")
            )
    heads = {sheet: head_of(_as_record(*row) for row in _values(sheet, file)) for sheet in sheets}
    scores = {
        sheet: max(len(known_names(row.cells, expected)) for row in head)
        for sheet, head in heads.items()
        if head
    }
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


def _merges(sheet: Any, file: File, last_of_head: int) -> list[Merge]:
    """Below the head, a range within one row changes nothing."""
    try:
        with sheet._get_source() as xml:
            return [each for each in find_merges(xml) if each.top < each.bottom or each.top <= last_of_head]
    except Exception as error:
        raise _damaged(file, error) from None


def _values(sheet: Any, file: File) -> Iterator[Row]:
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
