"""`CALL <model>_refresh()` beside `Model.refresh`, which is `sqlnb refresh` without the time to start Python.

python benchmarks/procedure.py [--engines postgresql,mariadb] [--scale 0.1]
"""

import argparse
import tempfile
import warnings
from pathlib import Path

from common import header, median, row
from databases import database
from tables import generated

import sqlnb


def tables(scale):
    """By title, a SELECT and the options to train on it."""
    rows, values = int(100_000 * scale), int(20_000 * scale)
    mixed = ["string", "double"] * 5
    return {
        "1,500 x 20 strings": (generated(1_500, ["string"] * 20), {}),
        f"{rows:,} x 20 strings": (generated(rows, ["string"] * 20), {}),
        f"{rows:,} x 10 mixed": (generated(rows, mixed), {}),
        f"{rows:,} x 10 mixed, `--auto`": (generated(rows, mixed), {"auto": True}),
        f"{values:,} values": (generated(rows, ["string"] * 2, sizes=(values, 3)), {"categorical": "c0"}),
        f"{rows // 5:,} documents": (generated(rows // 5, ["text"]), {"text": "text"}),
    }


def compare(box, title, select, options):
    box.fill("t", select)
    model = sqlnb.train(box.db, table="t", model="m", exclude="id", **options)
    called, python = median(lambda: box.sql("CALL m_refresh()")), median(model.refresh)
    row(f"`CALL`, {box.engine}, {title}", "`refresh`", called, python, 1)
    model.drop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", default="postgresql,mariadb")
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    header("duckdb")
    for engine in options.engines.split(","):
        with tempfile.TemporaryDirectory() as folder, database(engine, Path(folder)) as box:
            for title, (select, settings) in tables(options.scale).items():
                compare(box, title, select, settings)


if __name__ == "__main__":
    main()
