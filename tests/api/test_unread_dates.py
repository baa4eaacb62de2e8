"""New rows whose dates or JSON a model would misread are refused, and those that it cannot read are warned of."""

import json
from datetime import date, timedelta

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")

DAYS = [date(2024, 1, 1) + timedelta(7 * i + i % 3) for i in range(40)]
COLUMNS = {"at": "VARCHAR", "y": "VARCHAR"}
REFUSAL = "has the month first, as in .*, but the model's dates have the day first"


def rows(form):
    return [(f"{day:{form}}", "ab"[i % 2]) for i, day in enumerate(DAYS)]


def trained(box):
    box.create("t", COLUMNS, rows("%d/%m/%Y"))
    return sqlnb.train(box.db, table="t", dates="at")


def uses(model):
    return [
        lambda **given: model.predict(**given).fetch(),
        model.evaluate,
        model.drift,
        model.update,
        model.forget,
        lambda **given: model.refresh(**given, replace=True),
    ]


def test_the_other_order_is_refused_in_a_table(box):
    model = trained(box)
    box.create("other", COLUMNS, rows(" %m/%d/%Y"))
    for use in uses(model):
        with pytest.raises(SqlnbError, match=REFUSAL):
            use(table="other")
    assert sqlnb.load(box.db, "t_nb").class_counts == {"a": 20, "b": 20}


def test_the_other_order_is_refused_in_a_file_a_frame_and_a_row(duck, tmp_path):
    model, frame = trained(duck), pd.DataFrame(rows("%m/%d/%Y"), columns=list(COLUMNS))
    frame.to_csv(tmp_path / "other.csv", index=False)
    for use in uses(model):
        for given in ({"file": tmp_path / "other.csv"}, {"data": frame}):
            with pytest.raises(SqlnbError, match=REFUSAL):
                use(**given)
    for use in (lambda row: model.predict(row=row).fetch(), model.update, model.forget):
        with pytest.raises(SqlnbError, match=REFUSAL):
            use(row={"at": "05/31/2024", "y": "a"})
    with pytest.raises(SqlnbError, match=REFUSAL):
        model.predict_one({"at": "05/31/2024"})


def test_the_other_order_is_refused_under_a_key(box):
    for table, form in {"t": "%d/%m/%Y", "other": "%m/%d/%Y"}.items():
        box.create(table, COLUMNS, [(json.dumps({"paid": at}), y) for at, y in rows(form)])
    model = sqlnb.train(box.db, table="t", json="at", dates="at.paid")
    with pytest.raises(SqlnbError, match=REFUSAL):
        model.update(table="other")


def test_unreadable_dates_are_warned_of(box):
    model = trained(box)
    box.create("other", COLUMNS, rows("week %W"))
    for use in uses(model)[:2] + uses(model)[3:5]:
        with pytest.warns(SqlnbWarning, match="Most values of 'at' are not dates .* such as 'week"):
            use(table="other")
    with pytest.warns(SqlnbWarning, match="not dates that the model can read, such as 'soon'"):
        model.predict(row={"at": "soon"}).fetch()


def test_blanks_iso_dates_and_one_slip_are_not_refused(duck):
    model = trained(duck)
    duck.create("other", COLUMNS, [*rows("%Y-%m-%d")[:5], *[("", "a"), (None, "a"), ("NA", "b")] * 9])
    assert len(model.predict(table="other").fetch()[1]) == 32
    duck.insert("t", [("05/31/2024", "a")])
    with pytest.warns(SqlnbWarning, match="A few dates of 'at' .* other order, such as '05/31/2024'"):
        assert model.refresh().class_counts == {"a": 21, "b": 20}


def test_training_refuses_a_column_with_both_orders(duck):
    duck.create("t", COLUMNS, rows("%d/%m/%Y") + rows("%m/%d/%Y")[:20])
    with pytest.raises(SqlnbError, match="do not agree on the order of day and month"):
        sqlnb.train(duck.db, table="t", dates="at")


def test_cells_that_are_no_json_are_warned_of(box):
    box.create("t", COLUMNS, [(json.dumps({"k": y}), y) for y in "abab"])
    box.create("other", COLUMNS, [(str({"k": y}), y) for y in "abab"])
    with pytest.warns(SqlnbWarning, match="Most values of 'at' in table 'other' cannot be read as JSON"):
        sqlnb.train(box.db, table="t", json="at").predict(table="other").fetch()
