"""Released versions: their code, from git, and the models that they stored, in tests/formats."""

import shutil
import subprocess
from itertools import groupby
from pathlib import Path

FORMATS = Path(__file__).parents[1] / "formats"

#: The commit that was released with each format.
RELEASES = {1: "b94593e", 2: "49688bf"}


def unpack(commit, folder):
    """Put a commit's package in `folder`, where a Python that starts there imports it. False if git lacks the commit."""
    archive = subprocess.run(
        ["git", "archive", commit, "sqlnb", "sql"], cwd=FORMATS.parents[1], capture_output=True
    )
    if archive.returncode:
        return False
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    shutil.move(folder / "sql", folder / "sqlnb")
    return True


def restore(duck, format):
    """Run a format's dump. Each table's rows go in one INSERT, which is many times quicker than one a row."""
    lines, script = (FORMATS / str(format) / "duckdb.sql").read_text(encoding="utf-8").split("\n"), []
    for start, some in groupby(lines, lambda line: line.startswith("INSERT") and line[: line.index("(")]):
        alike = list(some)
        script += [start + ", ".join(line[len(start) : -1] for line in alike) + ";"] if start else alike
    duck.sql("\n".join(script))
