"""docs/textbook.md: its bare SQL gives the book's answer, and its excerpts are what sqlnb renders."""

import ast
import re
import subprocess
import sys

import pytest
from pages import ROOT, run_page

PAGE = "docs/textbook.md"


def test_the_page_is_true(tmp_path):
    answer = dict(ast.literal_eval(run_page(PAGE, tmp_path)[-1]))
    assert answer == pytest.approx({0: 28 / 43, 1: 15 / 43})

    def rendered(command):
        words = [sys.executable, "-m", "sqlnb", *command.split(), "--table", "textbook", "--sql"]
        return " ".join(subprocess.check_output(words, cwd=tmp_path, text=True).split())

    training, scoring = rendered("train --target y --categorical x1,x2 --model m"), rendered("predict")
    excerpts = re.findall(r"<!-- not run -->\n```sql\n(.*?)```", (ROOT / PAGE).read_text("utf-8"), re.S)
    for excerpt, statement in zip(excerpts, (training, training, scoring), strict=True):
        pieces = [" ".join(piece.split()) for piece in excerpt.split("\n...\n")]
        assert [piece for piece in pieces if piece not in statement] == []
