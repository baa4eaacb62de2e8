"""From xlsx to xlsx, `fill` gives the same workbook with the blank labels written in and tinted."""

import io
import re
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font, Protection
from openpyxl.worksheet.table import Table

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

#: The data's rows. The sheet has an empty one among them.
LINES = [line for line in range(4, 45) if line != 20]
BLANK = [line for line in LINES if line % 5 == 0]
DAYS = datetime(2024, 1, 5), datetime(2024, 2, 1)


def workbook(labels=("no", "=yes <&>")):
    book = openpyxl.Workbook()
    book.active.append(["Count", "=COUNTA(Rows!C:C)"])
    chart = BarChart()
    chart.add_data(Reference(book.active, 2, 1))
    book.active.add_chart(chart)
    sheet = book.create_sheet("Rows")
    sheet["B1"] = "The title"
    for column, name in enumerate(["colour", "label", "amount", "double"], 2):
        sheet.cell(3, column, name).font = Font(bold=True)
    for line in LINES:
        cells = ["red" if line % 2 else "blue", None if line in BLANK else labels[line % 2], line % 7 + 0.5]
        for column, value in enumerate([*cells, f"=2*D{line}"], 2):
            sheet.cell(line, column, value)
        if isinstance(cells[1], str):
            sheet.cell(line, 3).data_type = "s"
        sheet.cell(line, 4).number_format = "0.00"
    sheet["C5"].font = Font(italic=True)
    sheet["B45"], sheet["D45"] = "Total", "=SUM(D4:D44)"
    sheet.add_table(Table(displayName="Data", ref="B3:E44"))
    return book


def rewritten(path, change):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(
                name, change(text) if "worksheets/sheet" in name and "rels" not in name else text
            )


def with_values(text):
    """As a spreadsheet saves it. Every formula last gave 7."""
    return re.sub(r"</f><v ?(/>|></v>)", "</f><v>7</v>", text)


def with_prefixes(text):
    """As some libraries write it."""
    return re.sub(r"<(/?)(\w+[ />])", r"<\1x:\2", text).replace("xmlns=", "xmlns:x=")


def filled(tmp_path, book, change=with_values, **options):
    book.save(tmp_path / "in.xlsx")
    rewritten(tmp_path / "in.xlsx", change)
    given = (tmp_path / "in.xlsx").read_bytes()
    options = {"target": "label", "features": "colour"} | options
    sqlnb.fill(file=tmp_path / "in.xlsx", output=tmp_path / "out.xlsx", **options)
    assert (tmp_path / "in.xlsx").read_bytes() == given
    return openpyxl.load_workbook(tmp_path / "out.xlsx")


@pytest.mark.parametrize("change", [with_values, with_prefixes])
@pytest.mark.parametrize("labels", [("no", "=yes <&>"), (0, 1), (False, True), (0.5, 1.5), ("1", "2"), DAYS])
def test_only_the_blank_labels_and_their_probabilities_change(tmp_path, labels, change):
    new, old = filled(tmp_path, workbook(labels), change)["Rows"], workbook(labels)["Rows"]
    changed = {c.coordinate for row in new.rows for c in row if c.value != old[c.coordinate].value}
    assert changed == {"F3", *(f"{column}{line}" for column in "CF" for line in BLANK)}
    tinted = {c.coordinate for row in new.rows for c in row if c.fill.patternType}
    assert tinted == {f"C{line}" for line in BLANK}
    for line in BLANK:
        label = new.cell(line, 3)
        assert repr(label.value) == repr(labels[line % 2]) and label.data_type != "f"
        assert 0.9 < new.cell(line, 6).value < 1
    assert new["F3"].value == "probability" and new["F3"].font.b and new["C5"].font.i
    assert new["D4"].number_format == "0.00"
    table = new.tables["Data"]
    assert (table.ref, table.autoFilter.ref, table.column_names[-1]) == ("B3:F44", "B3:F44", "probability")


def test_the_chart_and_all_other_parts_are_copied_as_they_are(tmp_path):
    filled(tmp_path, workbook())
    with ZipFile(tmp_path / "in.xlsx") as old, ZipFile(tmp_path / "out.xlsx") as new:
        assert old.namelist() == new.namelist() and "xl/charts/chart1.xml" in new.namelist()
        changed = {name.rpartition("/")[2] for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {"sheet1.xml", "sheet2.xml", "styles.xml", "table1.xml", "workbook.xml"}


def test_no_formula_that_reads_the_labels_keeps_an_old_value_and_the_data_keep_theirs(tmp_path):
    book = workbook()
    formulas = {
        "B2": ("=COUNTA(Rows!D:D)", 7),
        "C1": ("=B1*2", None),
        "D1": ('=COUNTIF(Data[label],"no")', None),
        "Rows!E4": ('=IF($C4="no",1,2)', None),
        "Rows!E6": ("=VLOOKUP(B6,Sheet!$F$1:$G$2,2,0)*Rate", 7),
        "Rows!E7": ("=Sheet!D1", None),
        "Rows!E8": ('="C4"&D8', 7),
    }

    def cell(book, at):
        return book["Rows" if "!" in at else "Sheet"][at.rpartition("!")[2]]

    for at, (text, _) in formulas.items():
        cell(book, at).value = text
    book["Rows"]["E9"], book["Rows"]["E11"] = "=C9", "=C11"

    def sharing(text):
        text = with_values(text).replace("<f>C9</f>", '<f t="shared" si="0" ref="E9:E11">C9</f>')
        return text.replace("<f>C11</f>", '<f t="shared" si="0"/>')

    filled(tmp_path, book, sharing)
    values = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True)
    expected = {at: value for at, (_, value) in formulas.items()} | {
        "B1": None,
        "Rows!E11": None,
        "Rows!E5": 7,
    }
    assert {at: cell(values, at).value for at in expected} == expected
    with pytest.warns(SqlnbWarning, match=f"In {len(BLANK)} rows, the label is a model's own guess"):
        model = sqlnb.train(file=tmp_path / "out.xlsx", target="label")
    assert sum(model.class_counts.values()) == len(LINES) and "double" in model.features


def test_an_unsure_row_stays_blank_and_a_later_round_fills_it(tmp_path):
    book = workbook()
    book["Rows"]["B10"] = "green"
    once = filled(tmp_path, book, min_probability=0.8)
    assert [once["Rows"][at].value for at in ("C10", "F10")] == [None, None]
    assert not once["Rows"]["C10"].fill.patternType
    twice = filled(tmp_path, once, replace=True)["Rows"]
    assert twice.max_column == 6 and twice["C10"].value and twice["F10"].value < 0.8
    assert twice["F5"].value == once["Rows"]["F5"].value


@pytest.mark.parametrize("message", ["holds a formula", "is merged with others"])
def test_a_cell_that_only_looks_blank_is_never_written_over(tmp_path, message):
    book = workbook()
    if "formula" in message:
        book["Rows"]["C10"] = '=IF(D10>9,"no","")'
    else:
        book["Rows"].merge_cells("C9:D10")
        book["Rows"]["C9"] = None
    with pytest.raises(SqlnbError, match=f"Cell C10 of sheet 'Rows' is to be filled, but it {message}"):
        filled(tmp_path, book, lambda text: re.sub(r'<c r="C10"', '<c r="C10" t="str"', text))
    assert [path.name for path in tmp_path.iterdir()] == ["in.xlsx"]


@pytest.mark.parametrize(
    "cells",
    [
        {"B45": "Mean", "D45": "=AVERAGE(D4:D44)"},
        {"B45": "Mean", "D45": "=SUBTOTAL(101,Data[amount])"},
        {"B45": None, "D45": None, "B46": "Source: the shop", "B47": "All rights reserved"},
    ],
)
def test_totals_and_footnotes_get_no_label(tmp_path, cells):
    book = workbook()
    for at, value in cells.items():
        book["Rows"][at] = value
    with pytest.warns(SqlnbWarning, match="hold totals or notes"):
        sheet = filled(tmp_path, book, features="colour,amount")["Rows"]
    assert [cell.row for cell in sheet["F"][3:] if cell.value] == BLANK


def test_a_new_cell_has_its_columns_style_and_probability_comes_before_a_note(tmp_path):
    book = workbook()
    book["Rows"].column_dimensions["C"].protection = Protection(locked=False)
    book["Rows"]["H6"] = "Ask about this one"
    sheet = filled(tmp_path, book)["Rows"]
    assert not sheet["C10"].protection.locked and sheet["F3"].value == "probability"


def test_a_workbook_with_macros_keeps_them_and_the_name_that_excel_needs(tmp_path):
    book, macros = workbook(), ZipFile(io.BytesIO(), "w")
    workbook().save(tmp_path / "in.xlsm")
    with ZipFile(tmp_path / "in.xlsm") as plain:
        for name in plain.namelist():
            macros.writestr(name, plain.read(name))
    macros.writestr("xl/vbaProject.bin", b"the macros")
    book.vba_archive = macros
    book.save(tmp_path / "in.xlsm")
    macros.close()
    options = {"file": tmp_path / "in.xlsm", "target": "label", "features": "colour"}
    with pytest.raises(SqlnbError, match="with macros") as refusal:
        sqlnb.fill(output=tmp_path / "out.xlsx", **options)
    assert refusal.value.remedy == "End the name in .xlsm."
    assert sqlnb.fill(output=tmp_path / "out.xlsm", **options).filled == len(BLANK)
    with ZipFile(tmp_path / "out.xlsm") as new:
        assert new.read("xl/vbaProject.bin") == b"the macros"
