"""The models that each release stored, in tests/formats."""

from itertools import groupby
from pathlib import Path

FORMATS = Path(__file__).parents[1] / "formats"


def restore(duck, format):
    """Run a format's dump. Each table's rows go in one INSERT, which is many times quicker than one a row."""
    lines, script = (FORMATS / str(format) / "duckdb.sql").read_text(encoding="utf-8").split("\n"), []
    for start, some in groupby(lines, lambda line: line.startswith("INSERT") and line[: line.index("(")]):
        alike = list(some)
        script += [start + ", ".join(line[len(start) : -1] for line in alike) + ";"] if start else alike
    duck.sql("\n".join(script))
