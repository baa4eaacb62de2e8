"""What is a date or a time in a sheet is one in a sheet that sqlnb writes."""

from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from sheets import saved

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

MIDNIGHT, NOON = datetime(2024, 1, 5), datetime(2024, 1, 5, 12, 30, 1, 500_000)


def sheet(path, cells):
    rows = [[["red", "blue"][i % 2], "ab"[i % 2], cell] for i, cell in enumerate(cells)]
    return saved(path, [["colour", "label", "When"], *rows])


def through_predict(tmp_path, file):
    model = sqlnb.train(file=file, target="label", features="colour")
    model.predict(file=file).write(tmp_path / "out.xlsx")
    return [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["C"][1:]]


@pytest.mark.parametrize(
    "cells",
    [
        [MIDNIGHT, NOON, None],
        [time(0), time(10, 30), time(23, 59, 59, 250_000)],
        [timedelta(hours=5), timedelta(hours=10), timedelta(days=3, seconds=1.5)],
        [MIDNIGHT, time(9), NOON],
        [MIDNIGHT, "tbc", NOON, "20240105", "2024-13-45", "10:00:00"],
        ["2024-01-05", "10:00:00"],
    ],
)
def test_dates_stay_dates_and_text_stays_text(tmp_path, cells):
    assert through_predict(tmp_path, sheet(tmp_path / "in.xlsx", cells * 4)) == cells * 4


def test_dates_stay_dates_beside_another_file_that_has_text(tmp_path):
    sheet(tmp_path / "in1.xlsx", [date(2024, 1, 5), NOON] * 2)
    sheet(tmp_path / "in2.xlsx", ["tbc"] * 2)
    assert through_predict(tmp_path, tmp_path / "in*.xlsx") == [MIDNIGHT, NOON] * 2 + ["tbc"] * 2
