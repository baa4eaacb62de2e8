"""Guards hold however Python is started, and no advice leads to a stranger's package."""

import ast
import re
import subprocess
import sys

import pandas as pd
import pytest
from pages import ROOT

import sqlnb

SOURCE = sorted((ROOT / "sqlnb").rglob("*.py"))

OPTIMISED = """
import sqlnb
try:
    sqlnb.cross_validate(":memory:", query="SELECT range % 3 AS x, range / 7 AS y FROM range(200)")
except sqlnb.SqlnbError as error:
    print(error)
"""


def test_a_continuous_target_is_refused_under_python_o():
    done = subprocess.run([sys.executable, "-O", "-c", OPTIMISED], capture_output=True, text=True)
    assert "holds continuous numbers" in done.stdout, done.stderr


def test_an_assert_only_tells_the_type_checker_a_type():
    """`python -O` drops asserts, so none may check a value or have an effect."""

    def narrows(test):
        if isinstance(test, ast.BoolOp):
            return all(map(narrows, test.values))
        return re.fullmatch(r"isinstance\([\w.]+, [\w. |]+\)|[\w.]+ is not None", ast.unparse(test))

    assert [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in SOURCE
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Assert) and not narrows(node.test)
    ] == []


def test_nothing_says_to_fetch_sqlnb_by_name():
    by_name = re.compile(r"""(\b(install|add|uvx|pipx run)( -\S+)* ['"]?sqlnb(?![\w./@-]| @))|sqlnb\[\w+]""")
    assert all(map(by_name.search, ["pip install -U sqlnb", "Get 'sqlnb[auto]'.", "`uvx sqlnb demo`"]))
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"), *SOURCE]
    assert [page.name for page in pages if by_name.search(page.read_text(encoding="utf-8"))] == []


def test_a_column_with_the_name_of_the_counts_is_refused():
    frame = pd.DataFrame({"x": [1, 2, 7, 9], "n": [1, 0, 2, 2], "counts": [1, 1, 2, 2], "y": list("aabb")})
    with pytest.raises(sqlnb.SqlnbError, match="Column 'counts' has the name"):
        sqlnb.train(frame, counts="x,n")
    likelihoods = sqlnb.train(frame, counts="x,n,counts").view("likelihoods")
    assert sum(row["probability"] for row in likelihoods if row["label"] == "a") == pytest.approx(1)
