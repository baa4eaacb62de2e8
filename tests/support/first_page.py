"""Runs docs/start.md on made-up spreadsheets. As a script, it needs only sqlnb and what sqlnb installs."""

import random
import re
import tempfile
from pathlib import Path

from openpyxl import Workbook, load_workbook
from pages import run_page

COLUMNS = ("id", "plan", "tenure", "monthly")


def customers(ids):
    """New customers leave, and those on the basic plan for longer."""
    rng = random.Random(ids.start)
    for number in ids:
        plan, tenure = rng.choice(["basic", "plus"]), rng.randint(1, 60)
        churned = "yes" if tenure < (30 if plan == "basic" else 10) else "no"
        yield number, plan, tenure, round(rng.uniform(20, 90), 2), churned


def save(path, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def follow(folder):
    current = list(customers(range(1001, 1101)))
    past = list(customers(range(1, 401)))
    given = [row[:-1] if row[0] % 4 == 0 else row for row in past]
    save(folder / "customers.xlsx", [(*COLUMNS, "churned"), *given])
    save(folder / "current.xlsx", [COLUMNS, *(row[:-1] for row in current)])

    _, _, checked, trained, _, explained = run_page("docs/start.md", folder)

    header, *rows = load_workbook(folder / "filled.xlsx").active.values
    assert header == (*COLUMNS, "churned", "probability"), header
    assert sum(row[5] is not None for row in rows) >= 80
    assert sum(ours[4] not in (None, theirs[4]) for ours, theirs in zip(rows, past, strict=True)) <= 5
    _, *rows = load_workbook(folder / "doubtful.xlsx").active.values
    assert rows and all(row[4] != row[5] for row in rows)
    assert re.search(r"plan +categorical\ntenure +gaussian\n.*\nid +left out", trained), trained
    assert checked.startswith("The model is right on"), checked
    assert "yes,tenure,3," in explained and "column,importance\ntenure," in explained, explained
    header, *rows = load_workbook(folder / "predictions.xlsx").active.values
    assert header == (*COLUMNS, "prediction", "probability", "reason_1", "reason_2"), header
    assert [int(row[0]) for row in rows] == [row[0] for row in current]
    assert sum(ours[4] == theirs[4] for ours, theirs in zip(rows, current, strict=True)) >= 90


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        follow(Path(name))
