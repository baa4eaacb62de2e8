"""A merged cell's value is in each of its rows."""

import io
import re
import warnings

import openpyxl
import pytest
from sheets import saved, table

import sqlnb
from sqlnb import SqlnbWarning
from sqlnb.inputs.files.merges import Merge, find_merges

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

DATA = [[1, 10, 20, "a"], [2, 11, 21, "b"], [3, 12, 22, "a"]]


def with_prefixes(text):
    return re.sub(r"<(/?)(\w+[ />])", r"<\1x:\2", text).replace("xmlns=", "xmlns:x=")


def grouped(*groups):
    """Each group is a label and the colours of its rows."""
    return [["colour", "label"]] + [
        [colour, None if i else label] for label, colours in groups for i, colour in enumerate(colours)
    ]


@pytest.mark.parametrize("change", [str, with_prefixes])
def test_a_merged_label_labels_all_its_rows(tmp_path, change):
    rows = grouped(("warm", ["red"] * 40), ("cold", ["blue"] * 30))
    path = saved(tmp_path / "in.xlsx", rows, ["B42:B71", "B2:B41"], change)
    assert sqlnb.train(file=path, target="label").class_counts == {"warm": 40, "cold": 30}


def test_the_value_is_in_the_first_column_of_each_row_that_has_anything_else(tmp_path):
    rows = [
        ["id", "x", "y"],
        [1, 0.5],
        [2],
        [],
        [3, 9.5],
        [4],
        [5, None, "c"],
        [None, 7.5],
        [6, 8.5, "d"],
        [],
    ]
    path = saved(tmp_path / "in.xlsx", rows, ["B2:C5", "A7:A8", "A9:A10", "B9:B10", "C9:C10"])
    assert table(path, ["id"])[1:] == [
        *([id, 0.5, None] for id in (1, 2, 3)),
        [4, None, None],
        [5, None, "c"],
        [5, 7.5, None],
        [6, 8.5, "d"],
    ]


def test_a_range_to_the_end_of_the_sheet_adds_no_row_or_column(tmp_path):
    path = saved(tmp_path / "in.xlsx", [["id", "x"], [1, "a"], [2]], ["B2:XFD1048576", "A4:A1048576"])
    assert table(path) == [["id", "x"], [1, "a"], [2, "a"]]


def test_a_merged_title_is_a_title_though_most_rows_have_one_cell_of_their_own(tmp_path):
    rows = [["Sales"], [], ["id", "shop", "label"], [0, "north", "a"], *([i] for i in range(1, 9))]
    with pytest.warns(SqlnbWarning, match="is on line 3. The text above it, from 'Sales' on"):
        found = table(saved(tmp_path / "in.xlsx", rows, ["A1:C2", "B4:B12", "C4:C12"]))
    assert found == [["id", "shop", "label"], *([i, "north", "a"] for i in range(9))]


@pytest.mark.parametrize("expected", [[], ["label"], ["w", "h", "label"]])
@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([["id", "w", "h", "label"], []], ["A1:A2", "B1:B2", "C1:C2", "D1:D2"]),
        ([["id", "Size", None, "label"], [None, "w", "h"]], ["A1:A2", "B1:C1", "D1:D2"]),
        ([["id", "w", "h", "label"], [None, "cm", "cm"]], ["A1:A2", "D1:D2"]),
        (
            [["id", "All", None, "label"], [None, "Size"], [None, "w", "h"]],
            ["A1:A3", "B1:C1", "B2:C2", "D1:D3"],
        ),
    ],
)
def test_a_header_of_several_rows_gives_one_name_to_each_column(tmp_path, header, merged, expected):
    with warnings.catch_warnings(action="error", category=SqlnbWarning):
        found = table(saved(tmp_path / "in.xlsx", header + DATA, merged), expected)
    assert found == [["id", "w", "h", "label"], *DATA]


def test_a_note_that_is_merged_down_from_the_header_takes_no_row(tmp_path):
    path = saved(tmp_path / "in.xlsx", [["id", "w", "h", "label", "Note"], *DATA * 2], ["E1:E7"])
    assert table(path)[1:] == [[*row, None] for row in DATA * 2]


def test_without_a_header_the_first_row_may_be_merged(tmp_path):
    path = saved(tmp_path / "in.xlsx", [["a", 1], [None, 2]], ["A1:A2"])
    assert table(path, no_header=True)[1:] == [["a", 1], ["a", 2]]


def test_every_range_of_a_long_list_is_found():
    xml = "".join(f'<mergeCell ref="AB{top}:AB{top + 1}"/>' for top in range(1, 20_000, 2))
    expected = [Merge(top, top + 1, 27, False) for top in range(1, 20_000, 2)]
    assert list(find_merges(io.BytesIO(xml.encode()))) == expected


@pytest.mark.parametrize("blank", [None, "TBC"])
def test_fill_keeps_a_merged_label_and_splits_a_blank_one(tmp_path, blank):
    rows = grouped(("warm", ["red"] * 20), ("cold", ["blue"] * 20), (blank, ["red", "green", "blue"]))
    rows[-2][1] = "hidden" if blank else None
    path, out = saved(tmp_path / "in.xlsx", rows, ["B2:B21", "B22:B41", "B42:B44"]), tmp_path / "out.xlsx"
    with pytest.warns(SqlnbWarning, match="no longer merged: B42:B44"):
        result = sqlnb.fill(file=path, target="label", output=out, min_probability=0.8)
    assert (result.left_blank, result.filled) == (1, 2)
    assert sorted(map(str, openpyxl.load_workbook(out).active.merged_cells)) == ["B22:B41", "B2:B21"]
    assert [row[1] for row in table(out)[1:]] == ["warm"] * 20 + ["cold"] * 20 + ["warm", None, "cold"]


def test_fill_names_its_column_in_a_header_of_two_rows(tmp_path):
    rows = [["colour", "label"], [], *[["red", "warm"], ["blue", "cold"]] * 5, ["red"]]
    sqlnb.fill(
        file=saved(tmp_path / "in.xlsx", rows, ["A1:A2", "B1:B2"]),
        target="label",
        output=tmp_path / "out.xlsx",
    )
    names, *found = table(tmp_path / "out.xlsx")
    assert (
        names == ["colour", "label", "probability"] and found[-1][:2] == ["red", "warm"] and len(found) == 11
    )
