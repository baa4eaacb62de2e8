"""Copies a workbook with some cells of one sheet changed.

openpyxl would drop charts, pictures and the values of formulas. So the few parts that change are edited as XML, and
all the others are copied as they are.
"""

import re
import shutil
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import ARC_STYLE, ARC_WORKBOOK

from sqlnb.core.errors import SqlnbError
from sqlnb.core.values import as_text
from sqlnb.inputs.files.file import Sheet
from sqlnb.inputs.files.writing import in_xml

_TINT = "FFFFF2CC"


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


class _Part:
    """An XML file, with its prefixes as they were written. Excel needs them, since attributes' values name them."""

    def __init__(self, data: bytes) -> None:
        builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
        parser.CharacterDataHandler = builder.data
        parser.Parse(data, True)
        self.root = builder.close()
        self.prefix = "".join(self.root.tag.rpartition(":")[:2])

    def children(self, parent: Element, name: str) -> list[Element]:
        return [child for child in parent if child.tag == self.prefix + name]

    def all(self, name: str) -> list[Element]:
        return list(self.root.iter(self.prefix + name))

    def add(self, parent: Element, name: str, /, **attributes: str) -> Element:
        return SubElement(parent, self.prefix + name, attributes)

    def to_bytes(self) -> bytes:
        text = ElementTree.tostring(self.root, "unicode").replace("\r", "&#13;")
        return f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{text}'.encode()


class Cells:
    """Rows and columns are numbered from 1."""

    def __init__(self, archive: ZipFile, sheet: Sheet) -> None:
        self._archive, self._sheet = archive, sheet
        #: Those that have been read, and may have changed.
        self.parts: dict[str, _Part] = {}
        self._xml, self._tints = self._part(sheet.part), dict[str, str]()
        self._rows, number = dict[int, Element](), 0
        for data in self._xml.children(self._xml.root, "sheetData"):
            for row in data:
                self._rows[number := int(row.get("r") or number + 1)] = row

    def _part(self, name: str) -> _Part:
        if name not in self.parts:
            self.parts[name] = _Part(self._archive.read(name))
        return self.parts[name]

    @cached_property
    def _merged(self) -> set[tuple[int, int]]:
        ranges = (CellRange(each.get("ref")) for each in self._xml.all("mergeCell"))
        last = max(self._sheet.columns.values()) + 1
        return {
            (row, column)
            for each in ranges
            for row in range(each.min_row, min(each.max_row, self._sheet.lines[-1]) + 1)
            for column in range(each.min_col, min(each.max_col, last) + 1)
        }

    def _cell(self, number: int, column: int) -> Element:
        """It is made if the row lacks it. A cell without an address follows the one before."""
        row, columns = self._rows[number], [0]
        row.attrib.pop("spans", None)
        for cell in self._xml.children(row, "c"):
            columns.append(coordinate_to_tuple(at)[1] if (at := cell.get("r")) else columns[-1] + 1)
        place = bisect_left(columns, column) - 1
        if column not in columns:
            row.insert(place, Element(self._xml.prefix + "c", r=f"{get_column_letter(column)}{number}"))
        return row[place]

    def write(self, row: int, column: int, value: object, *, tinted: bool = False) -> Element:
        xml, cell = self._xml, self._cell(row, column)
        if (is_formula := xml.children(cell, "f")) or (row, column) in self._merged:
            raise SqlnbError(
                f"Cell {get_column_letter(column)}{row} of sheet {self._sheet.title!r} is to be filled, but it "
                f"{'holds a formula' if is_formula else 'is merged with others'}.",
                f"In a copy of the workbook, {'paste that column as values' if is_formula else 'unmerge it'}.",
            )
        del cell[:]
        cell.attrib.pop("t", None)
        if isinstance(value, int | float):
            cell.set("t", "b" if isinstance(value, bool) else "n")
            xml.add(cell, "v").text = repr(+value)
        elif value is not None:
            cell.set("t", "inlineStr")
            xml.add(xml.add(cell, "is"), "t", **{"xml:space": "preserve"}).text = in_xml(as_text(value) or "")
        if tinted and ARC_STYLE in self._archive.NameToInfo:
            cell.set("s", self._tinted(cell.get("s", "0")))
        return cell

    def _tinted(self, style: str) -> str:
        """The number of a style like this one, but for its background."""
        if style not in self._tints:
            styles = self._part(ARC_STYLE)
            [fills], [formats] = (styles.children(styles.root, name) for name in ("fills", "cellXfs"))
            pattern = styles.add(styles.add(fills, "fill"), "patternFill", patternType="solid")
            styles.add(pattern, "fgColor", rgb=_TINT)
            formats.append(tinted := deepcopy(formats[int(style)]))
            tinted.attrib.update(fillId=str(len(fills) - 1), applyFill="1")
            for listed in (fills, formats):
                listed.set("count", str(len(listed)))
            self._tints[style] = str(len(formats) - 1)
        return self._tints[style]

    def outdate_formulas(self, column: int, name: str) -> None:
        """Take away the values that formulas last had, so that a spreadsheet works them out when it opens the file.

        Those in the table's own rows are data, and keep their values unless they name the column that has changed.
        """
        mention = re.compile(
            rf"(?<![\w!$])\$?{get_column_letter(column)}\$?[\d:]|\[@?{re.escape(name)}]", re.I
        )
        in_table, outdated = {self._rows[line] for line in self._sheet.lines}, set[str | None]()
        for part in self._sheets_with_formulas():
            for row in part.all("row"):
                for cell in row:
                    if (formula := next(iter(part.children(cell, "f")), None)) is None:
                        continue
                    # Only the first of the cells that share a formula has its text.
                    if (
                        row not in in_table
                        or mention.search(formula.text or "")
                        or formula.get("si", "") in outdated
                    ):
                        outdated.update([formula.get("si")] * (row in in_table))
                        cell[:] = [formula]
        if ARC_WORKBOOK in self._archive.NameToInfo:
            for settings in self._part(ARC_WORKBOOK).all("calcPr"):
                settings.set("fullCalcOnLoad", "1")

    def _sheets_with_formulas(self) -> Iterator[_Part]:
        folder = PurePosixPath(self._sheet.part).parent
        for name in self._archive.NameToInfo:
            if PurePosixPath(name).parent == folder and re.search(rb"[<:]f[ >]", self._archive.read(name)):
                yield self._part(name)

    def add_column(self, column: int, name: str) -> None:
        """Put it after the table's last, and into the filters and tables that end there, so that it sorts with them."""
        xml, header = self._xml, self._sheet.header
        if header:
            self.write(header, column, name).set("s", self._cell(header, column - 1).get("s", "0"))
        for element in (*xml.all("dimension"), *xml.all("autoFilter"), *xml.all("sortState")):
            _widen(element, column)
        if (links := get_rels_path(self._sheet.part)) not in self._archive.NameToInfo:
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


def _widen(element: Element, column: int) -> bool:
    """Take a column into the element's range, if that ends just before it."""
    cells = CellRange(element.get("ref"))
    if ends := cells.max_col == column - 1:
        cells.expand(right=1)
        element.set("ref", cells.coord)
    return bool(ends)
