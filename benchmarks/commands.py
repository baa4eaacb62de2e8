"""Seconds for every command, from Python and from the command line, and for plain SQL, on each engine.

    python benchmarks/commands.py [ENGINE ...] [--rows 20000]

The table has 5 classes, and 3 string, 2 integer and 4 double columns. The command line's times include starting Python.
"""

import argparse
import sys
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

from common import best, compile_package, python
from databases import ENGINES, database
from tables import generated

import sqlnb

KINDS = ["string"] * 3 + ["integer"] * 2 + ["double"] * 4
SIZES = (7, 90, 400, 3, 15)


def commands(db):
    """For each job, its words on the command line and its call. Each can run twice, and in this order."""

    def model():
        return sqlnb.load(db, "m")

    into = {"table": "t", "keep": ["id"], "replace": True}
    return {
        "train --table t --replace": lambda: sqlnb.train(db, table="t", model="m", replace=True),
        "predict --table t --keep id --into scored --replace": lambda: model().predict(into="scored", **into),
        "predict --table t --keep id --view seen --replace": lambda: model().predict(view="seen", **into),
        "predict c0=v1": lambda: model().predict_one({"c0": "v1"}),
        "explain --table few": lambda: model().explain(table="few").fetch(),
        "evaluate --table t": lambda: model().evaluate(table="t"),
        "evaluate --table t --folds 5": lambda: model().evaluate(table="t", folds=5),
        "report --table t --output m.html --replace": lambda: model().report(table="t"),
        "show": lambda: model().telling(),
        "update --table few --again": lambda: model().update(table="few", again=True),
        "forget --table few": lambda: model().forget(table="few"),
        "export --output m.json --replace": lambda: model().export(output="m.json", replace=True),
        "import m.json --replace": lambda: sqlnb.import_model(db, "m.json", model="m", replace=True),
        "merge m m --replace --again": lambda: sqlnb.merge([model(), model()], "m", replace=True, again=True),
    }


STATEMENTS = {
    "`m_likelihoods`, whole": "SELECT * FROM m_likelihoods",
    "a `--view`, whole": "SELECT SUM(probability) FROM seen",
    "a `--view`, one row by key": "SELECT * FROM seen WHERE id = 77",
}


def measure(box, rows):
    db, ask, cells = box.db, box.sql, {}
    box.fill("t", rows)
    ask("CREATE TABLE few AS SELECT * FROM t WHERE id <= 100")
    for words, call in commands(db).items():
        typed = ["-m", "sqlnb", *words.split(), "--model", "m", "--db", db]
        times = best(call, 1)[0], best(lambda typed=typed: python(*typed), 1)[0]
        cells[f"`{words.removesuffix(' --replace')}`"] = " / ".join(f"{seconds:.2f}" for seconds in times)
    return cells | {f"SQL: {job}": f"{best(lambda s=s: ask(s), 1)[0]:.2f}" for job, s in STATEMENTS.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("engines", nargs="*", default=ENGINES)
    parser.add_argument("--rows", type=int, default=20_000)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    compile_package()
    rows = generated(options.rows, KINDS, classes=5, sizes=SIZES)
    found = {}
    for name in options.engines:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), database(name, Path(folder)) as box:
            found[name] = measure(box, rows)
            print(name, "done", file=sys.stderr)
    print(f"| seconds: Python / command line | {' | '.join(found)} |\n|---|{'--:|' * len(found)}")
    for job in next(iter(found.values())):
        print(f"| {job} | {' | '.join(cells[job] for cells in found.values())} |")


if __name__ == "__main__":
    main()
