"""A sheet's values, streamed through openpyxl's parser.

Its public reader would mangle the escapes in shared strings, and cannot tell a blank from a formula without a result.
"""

import datetime
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet._reader import DATA_TAG, FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from sqlnb.inputs.files.escapes import unescaped

_STRING_TAG = f"{{{SHEET_MAIN_NS}}}si"


class _Reader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """As they are stored. openpyxl would delete each `x005F_`, and then `_x005F_x0020_` looks like a space."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as source:
                for _, element in iterparse(source):
                    if element.tag == _STRING_TAG:
                        self.shared_strings.append(Text.from_tree(element).content)
                        element.clear()


def open_book(stream: IO[bytes]) -> Any:
    (reader := _Reader(stream, read_only=True, data_only=True)).read()
    return reader.wb


def sheet_rows(sheet: Any) -> Iterator[tuple[int, list[object], list[int]]]:
    """Each stored row's number, its values, and the indexes of its formulas that have no saved result."""
    book = sheet.parent
    formats = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    parser = WorkSheetParser(None, sheet._shared_strings, data_only=True, epoch=book.epoch, **formats)
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag == DATA_TAG:
                return
            if element.tag == ROW_TAG:
                line, cells = parser.parse_row(element)
                values: list[object] = [None] * max((cell["column"] for cell in cells), default=0)
                unsaved = []
                for cell, stored in zip(cells, element, strict=True):
                    if cell["value"] is not None:
                        values[cell["column"] - 1] = _as_shown(cell["value"])
                    elif _is_unsaved(stored):
                        unsaved.append(cell["column"] - 1)
                element.clear()
                parser.row_dimensions.clear()
                yield line, values, unsaved


def _is_unsaved(blank: Element) -> bool:
    """A result that is the empty string is saved as an empty value of the type `str`."""
    is_empty_string = blank.get("t") == "str" and blank.find(VALUE_TAG) is not None
    return blank.find(FORMULA_TAG) is not None and not is_empty_string


def _as_shown(value: object) -> object:
    """A sheet has one type for all numbers, and one for dates with or without a time."""
    if isinstance(value, str):
        return unescaped(value) or None
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value
