"""An update by 100 rows, beside training again, as one column's number of values grows.

python benchmarks/updates.py [--engines duckdb,postgresql] [--values 1000,100000]
"""

import argparse
import tempfile
import warnings
from pathlib import Path

from common import header, median, row
from databases import ENGINES, database
from tables import generated

import sqlnb


def compare(box, values):
    select = generated(5 * values, ["string"] * 5, sizes=(values, 3, 10, 50, 200))
    box.fill("t", select)
    box.fill("few", f"{select} LIMIT 100")
    train = median(lambda: sqlnb.train(box.db, table="t", model="m", exclude="id", replace=True))
    update = median(lambda: sqlnb.load(box.db, "m").update(table="few", again=True))
    row(f"`update` by 100 rows, {box.engine}, {values:,} values", "its own `train`", update, train)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", default=",".join(ENGINES))
    parser.add_argument("--values", default="1000,10000,100000")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    header("duckdb")
    for engine in options.engines.split(","):
        with tempfile.TemporaryDirectory() as folder, database(engine, Path(folder)) as box:
            for values in map(int, options.values.split(",")):
                compare(box, values)


if __name__ == "__main__":
    main()
