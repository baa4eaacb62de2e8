"""Copies a workbook with some cells of one sheet changed.

openpyxl would drop charts, pictures and the values of formulas. So the few parts that change are edited as XML, and
all the others are copied as they are.
"""

import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.formula.translate import Translator
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import column_index_from_string, get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import ARC_STYLE, ARC_WORKBOOK

from sqlnb.core.errors import SqlnbError
from sqlnb.core.values import as_text
from sqlnb.inputs.files.dependents import Formulas, dependents
from sqlnb.inputs.files.escapes import escaped
from sqlnb.inputs.files.file import Sheet
from sqlnb.inputs.files.xml_part import XmlPart

_TINT = "FFFFF2CC"
#: A formula that sums up the cells of one column, given by their range or as a table's.
_SUMMING = re.compile(
    r"(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)"
    r"|SUBTOTAL\(\d+,\w*\[[^@#\[\]]+]\)"
)


@contextmanager
def edited(sheet: Sheet, copy: Path) -> Iterator["Cells"]:
    with ZipFile(sheet.path) as old:
        yield (cells := Cells(old, sheet))
        with ZipFile(copy, "w", ZIP_DEFLATED, compresslevel=3) as new:
            for name in old.NameToInfo:
                if name in cells.parts:
                    new.writestr(name, cells.parts[name].to_bytes())
                else:
                    with old.open(name) as read, new.open(name, "w") as write:
                        shutil.copyfileobj(read, write)


class Cells:
    """Rows and columns are numbered from 1."""

    def __init__(self, archive: ZipFile, sheet: Sheet) -> None:
        self._archive, self._sheet = archive, sheet
        #: Those that have been read, and may have changed.
        self.parts: dict[str, XmlPart] = {}
        self._xml, self._tints = self._part(sheet.parts[sheet.title]), dict[tuple[str, str], str]()
        self._rows = _rows(self._xml)

    def _part(self, name: str) -> XmlPart:
        if name not in self.parts:
            self.parts[name] = XmlPart(self._archive.read(name))
        return self.parts[name]

    @cached_property
    def _merged(self) -> dict[tuple[int, int], CellRange]:
        ranges = (CellRange(each.get("ref")) for each in self._xml.all("mergeCell"))
        last = max(self._sheet.columns.values()) + 1
        return {
            (row, column): each
            for each in ranges
            for row in range(each.min_row, min(each.max_row, self._sheet.lines[-1]) + 1)
            for column in range(each.min_col, min(each.max_col, last) + 1)
        }

    @cached_property
    def _column_styles(self) -> list[Element]:
        return self._xml.all("col")

    def _cell(self, number: int, column: int) -> Element:
        """If the row lacks it, it is made in the style that it showed."""
        row = self._rows[number]
        if column not in (cells := _cells(self._xml, row)):
            spanning = (
                x for x in self._column_styles if int(x.get("min", 0)) <= column <= int(x.get("max", 0))
            )
            style = row.get("s") if row.get("customFormat") in ("1", "true") else None
            style = style or next((x.get("style") for x in spanning), None) or "0"
            cells[column] = Element(self._xml.prefix + "c", r=f"{get_column_letter(column)}{number}", s=style)
            row.insert(sum(other < column for other in cells), cells[column])
            row.attrib.pop("spans", None)
        return cells[column]

    def is_summary(self, row: int, column: int) -> bool:
        """Whether a row sums up others, or is a heading that is merged across this column."""
        if (
            (merged := self._merged.get((row, column)))
            and merged.min_row == row
            and merged.min_col < merged.max_col
        ):
            return True
        return any(
            (found := _SUMMING.fullmatch(formula.text or "")) and found[1] in (None, get_column_letter(own))
            for own, cell in _cells(self._xml, self._rows[row]).items()
            for formula in self._xml.children(cell, "f")
        )

    def unmerge(self, column: int, rows: Collection[int]) -> list[str]:
        """Split the ranges that lie within this column and have any of these rows. Returns them, as `C4:C9`."""
        split = {
            each.coord: each
            for row in sorted(rows)
            if (each := self._merged.get((row, column))) and each.min_col == each.max_col
        }
        for listed in self._xml.all("mergeCells") if split else ():
            listed[:] = [each for each in listed if CellRange(each.get("ref")).coord not in split]
            listed.set("count", str(len(listed)))
            if not len(listed):  # Excel refuses an empty list.
                self._xml.root.remove(listed)
        for (row, own), each in list(self._merged.items()):
            if own == column and each.coord in split:
                del self._merged[row, own]
                if row > each.min_row and row in self._rows:  # It may hold a value that the range hid.
                    self._emptied(row, own)
        return list(split)

    def count_values(self, row: int) -> int:
        return sum(len(cell) > 0 for cell in self._rows[row])

    def _emptied(self, row: int, column: int) -> Element:
        cell = self._cell(row, column)
        if (is_formula := self._xml.children(cell, "f")) or (row, column) in self._merged:
            raise SqlnbError(
                f"Cell {get_column_letter(column)}{row} of sheet {self._sheet.title!r} is to be filled, but it "
                f"{'holds a formula' if is_formula else 'is merged with others'}.",
                f"In a copy of the workbook, {'paste that column as values' if is_formula else 'unmerge it'}.",
            )
        del cell[:]
        cell.attrib.pop("t", None)
        return cell

    def write(self, row: int, column: int, value: object) -> Element:
        xml, cell = self._xml, self._emptied(row, column)
        if isinstance(value, int | float):
            cell.set("t", "b" if isinstance(value, bool) else "n")
            xml.add(cell, "v").text = repr(+value)
        elif value is not None:
            cell.set("t", "inlineStr")
            xml.add(xml.add(cell, "is"), "t", **{"xml:space": "preserve"}).text = escaped(
                as_text(value) or ""
            )
        return cell

    def write_tinted(self, row: int, column: int, value: object, like: int | None) -> None:
        """If the row `like` has that value typed in, the cell gets its type and number format."""
        model = None if like is None else self._cell(like, column)
        if model is None or self._xml.children(model, "f"):
            model = cell = self.write(row, column, value)
        else:
            (cell := self._emptied(row, column)).extend(model)
            cell.set("t", model.get("t", "n"))
        if ARC_STYLE in self._archive.NameToInfo:
            cell.set("s", self._tinted(cell.get("s", "0"), model.get("s", "0")))

    def _tinted(self, style: str, numbers: str) -> str:
        """The number of a style like this one, but for its background and the number format of another."""
        if (style, numbers) not in self._tints:
            styles = self._part(ARC_STYLE)
            [fills], [formats] = (styles.children(styles.root, name) for name in ("fills", "cellXfs"))
            pattern = styles.add(styles.add(fills, "fill"), "patternFill", patternType="solid")
            styles.add(pattern, "fgColor", rgb=_TINT)
            formats.append(tinted := deepcopy(formats[int(style)]))
            tinted.attrib.update(fillId=str(len(fills) - 1), applyFill="1", applyNumberFormat="1")
            tinted.set("numFmtId", formats[int(numbers)].get("numFmtId", "0"))
            for listed in (fills, formats):
                listed.set("count", str(len(listed)))
            self._tints[style, numbers] = str(len(formats) - 1)
        return self._tints[style, numbers]

    def outdate_formulas(self, column: int, name: str) -> None:
        """Take away the last values of the formulas that depend on a column, so that a spreadsheet works them out.

        One that reads by a name may depend on anything. In the table's own cells it is data, and keeps its value
        unless it has the column's `name`.
        """
        cells, unclear, sheet, lines = defaultdict(list), set[Formulas](), self._sheet, set(self._sheet.lines)
        for title, path in sheet.parts.items():
            if re.search(rb"[<:]f[ >]", self._archive.read(path)):
                for row, own, cell, text in _formulas(self._part(path)):
                    cells[alike := Formulas.like(title, own, text)].append(cell)
                    is_data = title == sheet.title and row in lines and own in sheet.columns.values()
                    if not is_data or name.lower() in text.lower():
                        unclear.add(alike)
        for alike in dependents(cells, sheet.title, column, unclear):
            for cell in cells[alike]:
                for value in (child for child in cell if child.tag.rpartition(":")[2] == "v"):
                    # As an empty string it is a blank to sqlnb, which refuses a formula that has no result.
                    if value.text:
                        value.text = None
                        cell.set("t", "str")
        if ARC_WORKBOOK in self._archive.NameToInfo:
            for settings in self._part(ARC_WORKBOOK).all("calcPr"):
                settings.set("fullCalcOnLoad", "1")

    def add_column(self, column: int, name: str) -> None:
        """Put it after the table's last, and into the filters and tables that end there, so that it sorts with them."""
        xml, header = self._xml, self._sheet.header
        if header:
            self.write(header, column, name).set("s", self._cell(header, column - 1).get("s", "0"))
        for element in (*xml.all("dimension"), *xml.all("autoFilter"), *xml.all("sortState")):
            _widen(element, column)
        if (links := get_rels_path(self._sheet.parts[self._sheet.title])) not in self._archive.NameToInfo:
            return
        for link in get_dependents(self._archive, links):
            table = self._part(link.target) if link.Type.endswith("/table") else None
            if table and CellRange(table.root.get("ref")).min_row == header and _widen(table.root, column):
                for element in (*table.all("autoFilter"), *table.all("sortState")):
                    _widen(element, column)
                [columns] = table.all("tableColumns")
                last = max(int(each.get("id", 0)) for each in columns)
                table.add(columns, "tableColumn", id=str(last + 1), name=name)
                columns.set("count", str(len(columns)))


def _rows(part: XmlPart) -> dict[int, Element]:
    """One without a number follows the one before."""
    found, number = {}, 0
    for data in part.children(part.root, "sheetData"):
        for row in data:
            found[number := int(row.get("r") or number + 1)] = row
    return found


def _cells(part: XmlPart, row: Element) -> dict[int, Element]:
    found, column = {}, 0
    for cell in part.children(row, "c"):
        letters = cell.get("r", "").rstrip("0123456789")
        found[column := column_index_from_string(letters) if letters else column + 1] = cell
    return found


def _formulas(part: XmlPart) -> Iterator[tuple[int, int, Element, str]]:
    """Each one's row, column, cell and text. Of cells that share a formula, only the first has it written out."""
    shared, texts = dict[str, Translator](), dict[tuple[str, int], str]()
    for number, row in _rows(part).items():
        for column, cell in _cells(part, row).items():
            for formula in part.children(cell, "f"):
                text, group, at = (
                    formula.text or "",
                    formula.get("si"),
                    f"{get_column_letter(column)}{number}",
                )
                if group and text:
                    shared[group] = Translator(f"={text}", at)
                elif group and group in shared:
                    text = texts.get((group, column)) or shared[group].translate_formula(at)[1:]
                    texts[group, column] = text
                yield number, column, cell, text


def _widen(element: Element, column: int) -> bool:
    """Take a column into the element's range, if that ends just before it."""
    cells = CellRange(element.get("ref"))
    if ends := cells.max_col == column - 1:
        cells.expand(right=1)
        element.set("ref", cells.coord)
    return bool(ends)
