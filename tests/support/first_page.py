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
    save(folder / "customers.xlsx", [(*COLUMNS, "churned"), *customers(range(1, 301))])
    save(folder / "current.xlsx", [COLUMNS, *(row[:-1] for row in current)])

    trained, checked, _, _, explained = run_page("docs/start.md", folder)

    assert re.search(r"plan +categorical\ntenure +gaussian\n.*\nid +left out", trained), trained
    assert "majority-class baseline" in checked, checked
    assert "yes,tenure,3," in explained and "column,importance\ntenure," in explained, explained
    header, *rows = load_workbook(folder / "predictions.xlsx").active.values
    assert header == (*COLUMNS, "prediction", "probability"), header
    assert [int(row[0]) for row in rows] == [row[0] for row in current]
    assert sum(ours[4] == theirs[4] for ours, theirs in zip(rows, current, strict=True)) >= 90


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        follow(Path(name))
