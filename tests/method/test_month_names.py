"""Dates with the month's name, and the dates of mail. Python's own parsers say what each one means."""

import random
import re
import time
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime, parsedate_to_datetime

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning
from sqlnb.choose.deriving import best_notations
from sqlnb.method.derived import parse_time

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

FORMATS = [
    *("%b %d, %Y", "%B %dth, %Y", "%b. %d, %Y", "%b-%d-%y", "%A, %B %d, %Y", "%B %d, %Y at %I:%M %p"),
    *("%d-%b-%y", "%d-%b-%Y", "%d %B %Y", "%d%b%Y", "%d/%b/%y %I:%M %p", "%a %d %b %Y, %H:%M:%S.%f"),
    *("%Y-%b-%d", "%Y %B %d %H:%M", "%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S UTC %Y"),
]
ZONES = ["GMT", "UT", "UTC", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT"]
KNOWN = {
    "Sept. 5, 2024": "2024-09-05",
    "1st of May 2024": "2024-05-01",
    "5. August 2024": "2024-08-05",
    "Thurs, Feb 29, 2024 12:05 AM": "2024-02-29 00:05",
    "March 5, 2024 at 12:04\u202fPM UTC": "2024-03-05 12:04",
    "5 Mar 2024 15:04 PM": "2024-03-05 15:04",
    "Tue Mar  5 10:30:00 2024": "2024-03-05 10:30",
    "Tue Mar  5 10:30:00 PST 2024": "2024-03-05 18:30",
    "Tue Mar 5 10:30:00 2024 +0100": "2024-03-05 09:30",
    "Tue Mar 05 10:30:00 -0100 2024": "2024-03-05 11:30",
    "Tue Mar 05 2024 10:30:00 GMT+0100 (Mitteleuropäische Normalzeit)": "2024-03-05 09:30",
    "Fri,  31 Dec 99 23:30 -0500": "2000-01-01 04:30",
    "Tue, 31 Dec 2024 19:30 EST (Eastern)": "2025-01-01 00:30",
    "2024-03-05T10:30:00+02:00": "2024-03-05 08:30",
    "2024-03-05": "2024-03-05",
}
NO_DATES = [
    *("5 Mar 2024 5:46\n AM", "5 Mar 2024 5:46  AM", "5 Mar 2024 5:46\t+0100"),
    *(
        "Marble 5, 2024",
        "Mary 5, 2024",
        "5 Octopus 2024",
        "Dismay 5, 2024",
        "\u017fep 5, 2024",
        "5 APR\u0130L 2024",
    ),
    *(
        "March 2024",
        "2024-03 EST",
        "Mar 5",
        "Mar-24",
        "Mar 5-24",
        "5 Mar 10:15:00",
        "Mar 5 10:15:00",
        "Mar 5 10 AM",
        "Mon 1:30",
    ),
    *("Feb 30, 2024", "0 Mar 2024", "105 Mar 2024", "5 Mar 102", "5 Mar 20245", "05-Mar-55", "05/03/2024"),
    *("5 Mar 2024 24:00", "5 Mar 2024 10:30 CET", "5 Mar 2024 10:30 (CET)", "5 Mar 2024 3:04 PM EST"),
    *("5 Mar 2024 3:04 PM +0100", "5 Mar 2024 3 PM", "5-Mar-2024 (3 PM)", "5 Mar 2024 or later", "May", ""),
]


def long_cells(length):
    """Each nearly matches a pattern, again and again."""
    pieces = (" ", "1", ":1", " +0100 (", " 12:", "=01")
    return [f"{start}{x * (length // len(x))}!" for start in ("Tue", "5 Mar", "Mar 5, 2024") for x in pieces]


def drawn(n):
    """Dates in many forms, each with its time in UTC."""
    rng, cases = random.Random(5), {}
    for _ in range(n):
        at = datetime(1969, 1, 2) + timedelta(seconds=rng.randrange(80 * 365 * 86_400))
        if rng.random() < 0.7:
            form = rng.choice(FORMATS)
            text = f"{at:{form}}"
            meant = datetime.strptime(text, form).replace(tzinfo=UTC)
        else:
            text = format_datetime(at.replace(tzinfo=timezone(timedelta(minutes=15 * rng.randint(-48, 56)))))
            text = rng.choice([text, text[5:], f"{text} (CET)", text[:-5] + rng.choice(ZONES)])
            text = rng.choice([text, text.replace(f" {at.year} ", f" {at:%y} ")])
            meant = parsedate_to_datetime(text)
        text = rng.choice([text, re.sub(rf"\b0{at.day}\b", str(at.day), text, count=1)])
        cases[rng.choice([text, text.upper(), text.lower()])] = meant.astimezone(UTC)
    return {text: at.replace(second=0, microsecond=0) for text, at in cases.items()}


def cases(n):
    known = {text: datetime.fromisoformat(iso).replace(tzinfo=UTC) for text, iso in KNOWN.items()}
    return drawn(n) | known | dict.fromkeys(NO_DATES)


def test_python_reads_them_as_its_own_parsers_do():
    assert [text for text, at in cases(5_000).items() if parse_time(text, "named") != at] == []


def test_a_long_cell_is_quickly_refused():
    start = time.process_time()
    assert not any(parse_time(text, "named") for text in long_cells(60_000))
    assert time.process_time() - start < 3


@pytest.mark.everywhere
def test_every_engine_reads_them_alike(box):
    """Each label is a time as the model should read it, so the counts show how each cell was read."""
    rows = [
        (text, f"{at.hour} {at.isoweekday()} {at.day} {at.month}" if at else "none")
        for text, at in (cases(200) | dict.fromkeys(long_cells(3_000))).items()
    ]
    box.create("t", {"at": "VARCHAR", "y": "VARCHAR"}, rows)
    sqlnb.train(box.db, table="t", target="y", dates="at")
    names, labels = ["at.hour", "at.weekday", "at.day", "at.month"], [label for _, label in rows]
    assert set(box.sql("SELECT feature, value, label, n FROM t_nb_counts")) == {
        (name, part, label, labels.count(label))
        for label in set(labels) - {"none"}
        for name, part in zip(names, label.split(), strict=True)
    }


def orders(*forms):
    """Rows whose label follows the weekday, with their times in each of the forms in turn."""
    times = [datetime(2023, 11, 20) + timedelta(minutes=1_777 * (i * 7 % 120)) for i in range(120)]
    return pd.DataFrame(
        {
            "at": [f"{at:{forms[i % len(forms)]}}" for i, at in enumerate(times)],
            "shop": ["uv"[i % 3 > 0] for i in range(120)],
            "y": ["ab"[at.weekday() > 3] for at in times],
        }
    )


ISO, MAIL, JIRA = "%Y-%m-%d %H:%M", "%a, %d %b %Y %H:%M:%S +0000 (UTC)", "%d/%b/%y %I:%M %p"


def chances(model, rows):
    return [row["p_a"] for row in model.predict(data=rows, proba=True).to_dicts()]


@pytest.mark.parametrize(
    ("options", "forms"),
    [
        ({"dates": "at"}, [JIRA]),
        ({"dates": "at"}, [ISO, ISO, ISO, MAIL]),
        pytest.param({"auto": True}, [MAIL], marks=pytest.mark.slow),
        pytest.param({"auto": True}, ["%B %d, %Y at %I:%M %p", ISO], marks=pytest.mark.slow),
    ],
)
def test_a_file_gives_the_model_of_its_iso_twin(tmp_path, options, forms):
    found = []
    for name, rows in {"iso.csv": orders(ISO), "named.csv": orders(*forms)}.items():
        rows.to_csv(tmp_path / name, index=False)
        model = sqlnb.train(file=tmp_path / name, target="y", **options)
        found.append((model.features, chances(model, rows)))
    assert any("at.weekday" in name for name in found[0][0])
    assert found[1] == (found[0][0], pytest.approx(found[0][1]))


@pytest.mark.parametrize("form", [MAIL, JIRA, "%A, %B %d, %Y", "%d%b%Y", "%a %b %d %H:%M:%S %Y"])
def test_plain_training_leaves_them_out_as_dates(tmp_path, form):
    orders(form).to_csv(tmp_path / "t.csv", index=False)
    for rows in ({"file": tmp_path / "t.csv"}, {"data": orders(form)}):
        assert "it holds dates or times; --dates" in sqlnb.train(**rows, target="y").left_out["at"]


def test_names_do_not_settle_the_order_of_numbers():
    assert best_notations(["01/02/2024", "5 Mar 2024"]) == ["dmy", "mdy"]


def test_a_sum_of_models_reads_the_dates_of_both(duck):
    for name, form in {"iso": ISO, "named": MAIL, "dmy": "%d/%m/%Y %H:%M"}.items():
        sqlnb.train(duck.db, data=orders(form), target="y", dates="at", model=name)
    iso, named, dmy = (sqlnb.load(duck.db, name) for name in ("iso", "named", "dmy"))
    both = sqlnb.merge([iso, named], db=duck.db, model="both", again=True)
    assert chances(both, orders(MAIL)) == pytest.approx(chances(both, orders(ISO)))
    with pytest.raises(SqlnbError, match="months of 'at' as names and as numbers"):
        sqlnb.merge([dmy, named], db=duck.db, model="neither", again=True)


@pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")
def test_only_dates_that_are_not_read_raise_a_warning():
    rows = orders("%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)")
    model = sqlnb.train(rows, target="y", dates="at")
    chances(model, rows)
    with pytest.warns(SqlnbWarning, match="Most values of 'at' are not dates"):
        chances(model, orders("%d/%m/%Y"))
