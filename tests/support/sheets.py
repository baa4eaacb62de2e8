"""Workbooks for tests, and what sqlnb reads from them."""

import re
from zipfile import ZipFile

import duckdb
import openpyxl

from sqlnb.inputs.files import FileOptions, open_file

_STRINGS = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def saved(path, rows, merged=(), change=str):
    """The ranges are merged in the XML alone, and `change` may edit that. Text is stored as given."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    ranges = "".join(f'<mergeCell ref="{each}"/>' for each in merged)
    ending = "</sheetData>" + (ranges and f'<mergeCells count="{len(merged)}">{ranges}</mergeCells>')
    parts, name = _parts(path), "xl/worksheets/sheet1.xml"
    return _written(path, parts | {name: change(parts[name].replace("</sheetData>", ending))})


def with_shared_strings(path):
    """As a spreadsheet program stores text."""
    parts, name, strings = _parts(path), "xl/worksheets/sheet1.xml", []

    def shared(match):
        strings.append(f"<si>{match[1]}</si>")
        return f't="s"><v>{len(strings) - 1}</v>'

    parts[name] = re.sub(r't="inlineStr"><is>(.*?)</is>', shared, parts[name], flags=re.S)
    assert strings
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{_MAIN}">{"".join(strings)}</sst>'
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{_STRINGS}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    return _written(path, parts)


def table(path, expected=(), **options):
    """The names, and then each row."""
    with duckdb.connect() as con, open_file(con, path, FileOptions(**options), expected) as file:
        cells = file.columns.cells
        rows = con.execute(f"FROM {cells.relation} AS src ORDER BY {cells.position}").fetchall()
        return [list(file.columns.types), *(list(row[:-1]) for row in rows)]


def _parts(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def _written(path, parts):
    with ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path
