"""A formula with no saved result stops the jobs that use its column, and no others."""

import re

import pytest
from sheets import saved, table

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

NAMES = ["colour", "label", "amount"]
ROWS = [[["red", "blue"][i % 2], "ab"[i % 2], i + 0.5] for i in range(12)]
FORMULA = [NAMES, *ROWS, ["red", "a", "=C2*2"]]
CAUSE = "Cell C14 of sheet 'Sheet' of .*in.xlsx, in column 'amount', has a formula with no saved result"


def stored_as(attributes, value):
    return lambda text: re.sub(r"><f>(.*?)</f><v ?(/>|></v>)", rf"{attributes}><f>\1</f>{value}", text)


@pytest.mark.parametrize("change", [str, stored_as("", ""), stored_as(' t="str"', "")])
def test_training_is_refused(tmp_path, change):
    with pytest.raises(SqlnbError, match=CAUSE) as refusal:
        sqlnb.train(file=saved(tmp_path / "in.xlsx", FORMULA, change=change), target="label")
    assert "Open the workbook in a spreadsheet program" in refusal.value.remedy


def test_scoring_is_refused_in_any_file_of_several(tmp_path):
    model = sqlnb.train(file=saved(tmp_path / "a.xlsx", [NAMES, *ROWS]), target="label")
    saved(tmp_path / "in.xlsx", FORMULA)
    with pytest.raises(SqlnbError, match=CAUSE):
        model.predict(file=tmp_path / "*.xlsx").fetch()


@pytest.mark.parametrize("options", [{"exclude": "amount"}, {"features": "colour"}])
def test_a_column_that_is_not_used_stops_nothing(tmp_path, options):
    model = sqlnb.train(file=(path := saved(tmp_path / "in.xlsx", FORMULA)), target="label", **options)
    assert model.class_counts == {"a": 7, "b": 6}
    assert model.predict(file=path).fetch()[1][-1][:4] == ("red", "a", None, "a")
    assert model.evaluate(file=path).accuracy == 1


def test_an_empty_string_as_the_result_is_a_blank(tmp_path):
    path = saved(tmp_path / "in.xlsx", FORMULA, change=stored_as(' t="str"', "<v></v>"))
    assert "amount" in sqlnb.train(file=path, target="label").features
    assert table(path)[-1] == ["red", "a", None]


def test_a_title_and_a_row_of_totals_are_not_used(tmp_path):
    rows = [["Sales", None, "=TODAY()"], NAMES, *ROWS, ["Total", None, "=SUM(C3:C14)"]]
    assert sqlnb.train(file=saved(tmp_path / "in.xlsx", rows), target="label").class_counts == {
        "a": 6,
        "b": 6,
    }


@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ([NAMES, *ROWS[:5], ["=A2", "=B2", "=C2"], *ROWS], "A7"),
        ([["colour", "label", "=Z1"], *ROWS], "C1"),
        ([["=X1", "=Y1", "=Z1"], *ROWS], "A1"),
        ([["=X1", "=Y1"]] * 5, "A1"),
    ],
)
def test_a_row_or_a_name_is_not_lost_in_silence(tmp_path, rows, cell):
    with pytest.raises(SqlnbError, match=f"Cell {cell} of .* no saved result"):
        sqlnb.train(file=saved(tmp_path / "in.xlsx", rows), target="label")


def test_what_fill_outdates_is_blank_and_what_had_no_result_still_has_none(tmp_path):
    rows = [[*NAMES, "worked", "never"], *([*row, "=LEN(B2)", "=B2"] for row in [*ROWS, ["red", None, 1]])]
    path, out = tmp_path / "in.xlsx", tmp_path / "out.xlsx"
    saved(path, rows, change=lambda text: re.sub(r"\)</f><v ?(/>|></v>)", ")</f><v>1</v>", text))
    sqlnb.fill(file=path, target="label", exclude="never", output=out)
    assert table(out)[-1][:5] == ["red", "a", 1, None, None]
    assert sqlnb.train(file=out, target="label", exclude="never").class_counts == {"a": 7, "b": 6}
    with pytest.raises(SqlnbError, match="Cell E2 "):
        sqlnb.train(file=out, target="label")
