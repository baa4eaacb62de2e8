"""The manual's examples run, and it covers every command, option and public name."""

import csv
import gzip
import json
import random
import re

import pytest
import typer.main
from first_page import save
from messages import message, write_folder
from pages import ROOT, run_page

import sqlnb
from sqlnb.cli import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAM = typer.main.get_command(app)


@pytest.fixture
def folder(tmp_path):
    """Made-up files with the names and columns that the examples use."""
    rng = random.Random(0)
    with open(tmp_path / "customers.csv", "w", newline="") as file:
        rows = [(i, f"N{i}", rng.choice(["basic", "plus"]), rng.randint(1, 60)) for i in range(200)]
        churned = [(*row, "yes" if row[3] < 10 + 20 * (row[2] == "basic") else "no") for row in rows]
        csv.writer(file).writerows([("id", "name", "plan", "tenure", "churned"), *churned])
    with open(tmp_path / "partly.csv", "w", newline="") as file:
        blanked = [(*row, label if row[0] % 3 else "") for *row, label in churned]
        csv.writer(file).writerows([("id", "name", "plan", "tenure", "churned"), *blanked])
    words = {"spam": "win a free prize now call claim cash", "ham": "see you at home for a lunch now ok"}
    with gzip.open(tmp_path / "sms-spam.csv.gz", "wt", newline="") as file:
        messages = [(" ".join(rng.choices(words[k].split(), k=7)), k) for k in ["spam", "ham", "ham"] * 40]
        csv.writer(file).writerows([("text", "label"), *messages])
    with gzip.open(tmp_path / "messages.tsv.gz", "wt", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(each[::-1] for each in messages)
    write_folder(tmp_path / "mail/train", range(60))
    write_folder(tmp_path / "mail/test", range(60, 70))
    (tmp_path / "message.eml").write_bytes(bytes(message("spam", 99)))
    save(tmp_path / "leads-1.xlsx", [("id", "name", "plan", "tenure"), *rows[:5]])
    with open(tmp_path / "spending.csv", "w", newline="") as file:
        shops = [("ROADSIDE FUEL", "north", "fuel"), ("CORNER CAFE", "south", "food")] * 14
        paid = [
            (f"{shop} {i}", f"2025-02-{i:02}", json.dumps({"unit": unit}), category)
            for i, (shop, unit, category) in enumerate(shops, 1)
        ]
        csv.writer(file).writerows([("merchant", "day", "details", "category"), *paid])
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("docs/cli.md", "basic,3,yes"),
        ("docs/files.md", "Trained model sms"),
        ("docs/columns.md", ",fuel,"),
        ("docs/auto.md", "tenure   binned"),
        ("docs/python.md", "p_yes"),
        ("docs/evaluation.md", "majority-class baseline"),
        ("docs/sklearn.md", "['spam']"),
        ("docs/views.md", "('basic', 'yes', 0."),
    ],
)
def test_examples_run(folder, page, printed):
    assert printed in "".join(run_page(page, folder))


@pytest.mark.slow
def test_the_page_on_text_filters_mail(folder):
    trained, _, _, delivered, corrected, in_table = run_page("docs/text.md", folder)
    assert "120 rows" in trained and "found HTML in 'text'" in trained and "right on 100" in trained
    with open(folder / "filtered.csv", encoding="utf-8") as file:
        assert [row["prediction"] for row in csv.DictReader(file)] == ["ham"] * 10 + ["spam"] * 10
    assert delivered.startswith("spam\nUpdated model mail: 121 rows") and "120 rows" in corrected
    assert "win a free prize now,spam,0.99" in in_table


def test_the_readmes_examples_run(folder):
    assert "basic,3,yes" in "".join(run_page("README.md", folder))


@pytest.mark.parametrize("name", PROGRAM.list_commands(None))
def test_every_command_and_option_is_documented(name):
    manual = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    shared, section = manual.split("## sqlnb ")[0], manual.split(f"## sqlnb {name}\n")[1].split("\n## ")[0]
    if "options of `train`" in section:
        section += manual.split("## sqlnb train\n")[1].split("\n## ")[0]
    if "evaluation.md" in section:
        section += (ROOT / "docs/evaluation.md").read_text(encoding="utf-8")
    options = [
        option
        for param in [*PROGRAM.params, *PROGRAM.get_command(None, name).params]
        for option in param.opts
    ]
    assert [
        o for o in options if o.startswith("--") and not re.search(rf"{o}(?![\w-])", shared + section)
    ] == []


def test_every_public_name_is_documented():
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    names = [name for name in (*sqlnb.__all__, *dir(sqlnb.Model)) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], name
