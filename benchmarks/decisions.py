"""The jobs that follow a prediction: its reasons, and a filled-in sheet.

    python benchmarks/decisions.py [JOB ...] [--engines duckdb,postgresql] [--rows 1000000] [--data FOLDER]

`reasons` times `--reasons 3` into a table beside a plain `predict`, and `key` reads one row of such a view.
`fill` times a workbook beside openpyxl. `truth` needs --data, a folder that has tabular/*.csv.gz with the target
last. It measures how much the first reason's column matters, as a share of what the best column for each row does.
"""

import argparse
import tempfile
import warnings
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
from common import compile_package, header, median, python, row
from databases import ENGINES, database
from one_row import typical
from tables import generated

import sqlnb

#: Each model's columns, and whether it is of --auto.
MODELS = {
    "20 strings": (["string"] * 20, False),
    "20 doubles": (["double"] * 20, False),
    "10 of each, `--auto`": (["string", "double"] * 10, True),
}
#: The rows that `truth` asks about, and how many other rows lend each of them a cell.
ASKED, DRAWS = 300, 40


def models(box, rows):
    for name, (kinds, auto) in MODELS.items():
        box.fill("t", generated(rows, kinds, classes=2))
        model = sqlnb.train(box.db, table="t", model="m", exclude="id", auto=auto, replace=True)
        yield f"{box.engine}, {name}", model


def reasons(box, options):
    for name, model in models(box, options.rows):
        score = partial(model.predict, table="t", into="scored", replace=True)
        plain, ours = median(score), median(partial(score, reasons=3))
        row(f"`--reasons 3`, {options.rows:,} rows, {name}", "three times `predict`", ours, 3 * plain, 1)
        box.sql("DROP TABLE scored")


def key(box, options):
    for name, model in models(box, 20_000) if box.engine != "duckdb" else ():
        model.predict(table="t", keep="id", reasons=3, view="scored")
        view, plain = (typical(box, f"SELECT * FROM {x} WHERE id = {{key}}") for x in ("scored", "t"))
        row(f"one row of a view with reasons, {name}", "400 SELECTs by key", view, 400 * plain, 1)
        box.sql("DROP VIEW scored")


def fill(folder, options):
    compile_package()
    sheets = {"10 columns": ["string", "double"] * 5, "a text and 2 columns": ["text", "string", "double"]}
    for name, kinds in sheets.items():
        rows, book = duckdb.sql(generated(50_000, kinds)), openpyxl.Workbook()
        book.active.append(rows.columns)
        for i, cells in enumerate(rows.fetchall()):
            book.active.append(cells[:-1] if i % 2 else cells)
        book.save(folder / "in.xlsx")
        command = ("-m", "sqlnb", "fill", "in.xlsx", "--target", "label", "--output", "out.xlsx", "--replace")
        peer = ("-c", "import openpyxl; openpyxl.load_workbook('in.xlsx').save('copy.xlsx')")
        ours, theirs = (median(partial(python, *each, folder=folder), enough=30) for each in (command, peer))
        row(
            f"`sqlnb fill`, 50,000 rows, half blank, {name}",
            "twice openpyxl's load and save",
            ours,
            2 * theirs,
            1,
        )


def truth_of(model, seen, asked):
    def scores(rows):
        return model.predict(data=rows, keep=[], scores=True).to_pandas().filter(like="score_").to_numpy()

    own, copies = scores(asked), pd.concat([asked] * DRAWS, ignore_index=True)
    at, (second, best) = np.arange(len(asked)), np.argsort(own, axis=1)[:, -2:].T
    drops = pd.DataFrame(index=at)
    for name in model.columns:
        lent = seen[name].sample(len(copies), replace=True, random_state=0).reset_index(drop=True)
        lost = own - scores(copies.assign(**{name: lent})).reshape(DRAWS, *own.shape).mean(axis=0)
        drops[name] = lost[at, best] - lost[at, second]
    first = model.predict(data=asked, keep=[], reasons=1).to_pandas().reason_1.dropna()
    columns = first.str.split(" = |: ", regex=True).str[0]
    return sum(drops[name][i] for i, name in columns.items()) / drops.max(axis=1).sum()


def truth(folder, options):
    print("\n| data | plain | `--auto` |\n|---|--:|--:|")
    for path in sorted(options.data.glob("tabular/*.csv.gz")) if options.data else ():
        frame = pd.read_csv(path).sample(frac=1, random_state=0).reset_index(drop=True)
        asked, seen = frame[: min(ASKED, len(frame) // 4)], frame[min(ASKED, len(frame) // 4) :]
        found = [truth_of(sqlnb.train(seen, auto=auto), seen, asked) for auto in (False, True)]
        print(f"| {path.name.split('.')[0]} | {found[0]:.2f} | {found[1]:.2f} |", flush=True)


def main():
    on_engines, alone = (reasons, key), (fill, truth)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", default=[job.__name__ for job in (*on_engines, *alone)])
    parser.add_argument("--engines", default=",".join(ENGINES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    header("duckdb", "openpyxl")
    for job in [job for job in on_engines if job.__name__ in options.jobs]:
        for engine in options.engines.split(","):
            with tempfile.TemporaryDirectory() as folder, database(engine, Path(folder)) as box:
                job(box, options)
    for job in [job for job in alone if job.__name__ in options.jobs]:
        with tempfile.TemporaryDirectory() as folder:
            job(Path(folder), options)


if __name__ == "__main__":
    main()
