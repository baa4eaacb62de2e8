"""A workbook's `_xHHHH_` escapes are decoded once on reading, and text survives being written."""

from pathlib import Path

import pytest
from sheets import saved, table, with_shared_strings

import sqlnb
from sqlnb.inputs.files import write_rows

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

STORED = {
    "one_x000D_\ntwo": "one\r\ntwo",
    "a_x000d_b": "a\rb",
    "Order_x005F_x0020_Date": "Order_x0020_Date",
    "_x005F_x005F_x005F_x0041_": "_x005F_x0041_",
    "ax005F_b": "ax005F_b",
    "_xD83D__xDE00_": "😀",
    "half _xD83D_": "half \ufffd",
    "pos_x1_y": "pos_x1_y",
}
TEXTS = [
    "a\rb",
    "a\r\nb",
    "Order_x0020_Date",
    "_x005F_",
    "_x0041_x0042_",
    "_x0041\rb",
    "a\x01b",
    "a\r" * 16_000,
]


@pytest.mark.parametrize("stored", [Path, with_shared_strings])
def test_escapes_are_decoded_once_in_names_and_cells(tmp_path, stored):
    path = stored(saved(tmp_path / "in.xlsx", [["a_x0020_b", "a_x005F_x0020_b"], *([x, 1] for x in STORED)]))
    assert table(path) == [["a b", "a_x0020_b"], *([text, 1] for text in STORED.values())]


def test_text_survives_a_round_trip(tmp_path):
    rows = [[text, 1] for text in TEXTS]
    write_rows(["Order_x0020_Id", "a\rb"], [rows], tmp_path / "out.xlsx")
    assert table(tmp_path / "out.xlsx") == [["Order_x0020_Id", "a\rb"], *rows]


@pytest.mark.parametrize("label", TEXTS[:3])
@pytest.mark.parametrize("has_example", [True, False])
def test_fill_writes_a_label_as_it_is(tmp_path, label, has_example):
    known = [["red", label], ["blue", "plain"]] * 5
    write_rows(["colour", "label"], [known], tmp_path / "known.xlsx")
    model = sqlnb.train(file=tmp_path / "known.xlsx", target="label")
    write_rows(["colour", "label"], [[*known * has_example, ["red", None]]], tmp_path / "in.xlsx")
    sqlnb.fill(model=model, file=tmp_path / "in.xlsx", output=tmp_path / "out.xlsx")
    assert table(tmp_path / "out.xlsx")[-1][:2] == ["red", label]
