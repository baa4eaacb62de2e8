"""--split-by holds out the latest rows, however their times are written."""

from datetime import datetime, timedelta, timezone
from email.utils import format_datetime

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def day(i):
    return datetime(2023, 11, 20) + timedelta(days=9 * i)


def hour(i):
    return datetime(2024, 5, 31, 3) + timedelta(minutes=20 * i)


def in_some_zone(i):
    zone = timezone(timedelta(hours=i * 7 % 20 - 10))
    return hour(i).replace(tzinfo=timezone(timedelta())).astimezone(zone).isoformat()


WRITTEN = {
    "day first": lambda i: f"{day(i):%d/%m/%Y}",
    "month first": lambda i: f"{day(i).month}/{day(i).day}/{day(i).year}",
    "no zeros": lambda i: f"{day(i).year}-{day(i).month}-{day(i).day}",
    "points": lambda i: f"{day(i):%d.%m.%y}",
    "spaces": lambda i: " " * (i % 2) + f"{day(i):%Y-%m-%d}",
    "afternoon": lambda i: f"{hour(i):%m/%d/%Y %I:%M %p}",
    "zones": in_some_zone,
    "month names": lambda i: f"{day(i):%b %d, %Y}" if i % 5 else f"{day(i):%Y-%m-%d}",
    "mail": lambda i: format_datetime(datetime.fromisoformat(in_some_zone(i))),
    "mail round 1999": lambda i: f"{day(i) - timedelta(days=24 * 365):%a, %d %b %y %H:%M} +0100",
    "with and without T": lambda i: hour(i).isoformat(" T"[i % 2]),
    "seconds": lambda i: f"2024-05-31T10:30:{i:02}Z",
    "quarters": lambda i: f"{2000 + i // 4}-Q{i % 4 + 1}",
    "numbers": lambda i: str(7.5 * i - 20),
}
COLUMNS = {"id": "INTEGER", "x": "VARCHAR", "label": "VARCHAR", "sold": "VARCHAR"}
LATEST = set(range(30, 40))


def sales(written):
    return [
        (i, "uv"[i % 3 > 0], "ab"[i % 2], written(i)) for i in sorted(range(40), key=lambda i: i * 7 % 40)
    ]


def held_out(*db, **rows):
    found = sqlnb.cross_validate(*db, split_by="sold", features="x", **rows)
    return {int(row["id"]) for row in found.fold_rows().to_pylist() if row["sqlnb_fold"]}


@pytest.mark.slow(but="sqlite")
@pytest.mark.parametrize("way", WRITTEN)
def test_a_table_of_strings(box, way):
    box.create("sales", COLUMNS, [*sales(WRITTEN[way]), (40, "u", "a", " "), (41, "u", "a", None)])
    with pytest.warns(sqlnb.SqlnbWarning, match="Left out 2 rows without 'sold'"):
        assert held_out(box.db, table="sales") == LATEST


@pytest.mark.parametrize(
    "way",
    [
        "no zeros",
        "mail",
        *(
            pytest.param(way, marks=pytest.mark.slow)
            for way in ("day first", "zones", "numbers", "month names")
        ),
    ],
)
def test_a_file_and_a_frame(tmp_path, way):
    rows = pd.DataFrame(sales(WRITTEN[way]), columns=list(COLUMNS))
    rows.to_csv(tmp_path / "sales.csv", index=False)
    assert held_out(file=tmp_path / "sales.csv") == held_out(rows) == LATEST


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("declared", ["DATE", "TIMESTAMP", ""])
def test_sqlite_keeps_strings_in_any_column(box, declared):
    box.create("sales", COLUMNS | {"sold": declared}, sales(WRITTEN["day first"]))
    assert held_out(box.db, table="sales") == LATEST


UNORDERED = {
    "could have the day or the month first": lambda i: f"{i % 12 + 1}/{i // 12 + 1}/2024",
    "'05/31/2024', which does not sort": lambda i: WRITTEN["day first"](i) if i else "05/31/2024",
    "'soon', which does not sort": lambda i: f"{day(i):%Y-%m-%d}" if i else "soon",
    "'2024-13-05', which does not sort": lambda i: f"2024-{i % 13 + 1:02}-05",
    "'2024-1', which does not sort": lambda i: f"2024-{i % 12 + 1}",
    "'31/12/90', which does not sort": lambda i: f"31/12/{(90 + i) % 100:02}",
    "'31 Dec 60 10:30 .0100', which does not sort": lambda i: f"31 Dec {60 + i} 10:30 +0100",
}


@pytest.mark.slow(but="sqlite")
def test_what_cannot_be_put_in_order_is_refused(box):
    for i, (message, written) in enumerate(UNORDERED.items()):
        box.create(f"sales{i}", COLUMNS, sales(written))
        with pytest.raises(SqlnbError, match=message):
            held_out(box.db, table=f"sales{i}")


@pytest.mark.slow
@pytest.mark.parametrize("message", UNORDERED)
def test_it_is_refused_in_a_file_too(tmp_path, message):
    pd.DataFrame(sales(UNORDERED[message]), columns=list(COLUMNS)).to_csv(tmp_path / "sales.csv", index=False)
    with pytest.raises(SqlnbError, match=message):
        held_out(file=tmp_path / "sales.csv")


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ("%m.%Y", "seem to be months"),
        ("%y/%m/%d", "day or the year first"),
        ("%y-%b-%d", "day or the year first"),
    ],
)
def test_dates_that_would_be_put_in_a_false_order_are_refused(box, tmp_path, layout, cause):
    rows = sales(lambda i: f"{day(i):{layout}}")
    box.create("t", COLUMNS, rows)
    pd.DataFrame(rows, columns=list(COLUMNS)).to_csv(tmp_path / "t.csv", index=False)
    for given in ({"table": "t"}, {"file": tmp_path / "t.csv"}):
        with pytest.raises(SqlnbError, match=cause):
            sqlnb.cross_validate(box.db, **given, features="x", split_by="sold")


@pytest.mark.parametrize("layout", ["%y/%m/%d", "%y-%b-%d"])
def test_nor_does_training_take_a_short_year_for_the_day(layout):
    rows = pd.DataFrame(sales(lambda i: f"{day(i):{layout}}"), columns=list(COLUMNS))
    with pytest.raises(SqlnbError, match="start with a year of two digits"):
        sqlnb.train(data=rows, dates="sold")
