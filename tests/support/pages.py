"""Runs the examples on a page of the docs."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb

ROOT = Path(__file__).parents[2]


def blocks(page, section=None):
    """Each fenced block's language and text. A block that follows `<!-- not run -->` is left out."""
    text = (ROOT / page).read_text(encoding="utf-8")
    text = text.split(f"\n{section}\n")[1].split("\n## ")[0] if section else text
    found = re.findall(r"(<!-- not run -->\s*)?^```(\w*)\n(.*?)^```", text, re.M | re.S)
    return [(language, code) for skipped, language, code in found if not skipped]


def run_page(page, folder, env=None):
    """Run the sh, python and sql blocks in order, in `folder`, and return what each printed.

    Python blocks share no state. SQL runs on the folder's sqlnb.duckdb.
    """
    env = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        **(env or {}),
    }
    commands = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    printed = []
    for language, code in blocks(page):
        if language == "sql":
            with contextlib.chdir(folder), duckdb.connect("sqlnb.duckdb") as connection:
                printed.append(str(connection.execute(code).fetchall()))
        elif language in commands:
            done = subprocess.run(
                [*commands[language], code], cwd=folder, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{page}:\n{code}\n{done.stdout}\n{done.stderr}"
            printed.append(done.stdout)
    assert printed, f"{page} has no example"
    return printed
