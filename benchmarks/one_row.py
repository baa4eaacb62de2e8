"""One row at a time, beside the least that the engine can do for one row.

    python benchmarks/one_row.py [JOB ...] [--engines postgresql,mariadb] [--data FOLDER]

`key` reads one row of a view by its key, and calls PostgreSQL's function. `growth` does so with ten times the
vocabulary, and the rows. `mixed` reads a few rows of a wide view. `typed` times the command line. `sweep` scores a
fixed batch, and reads the public views, as the vocabulary grows. With --data, a folder that has
text/sms-spam.csv.gz and text/banking77.csv.gz, `key` tries those too.
"""

import argparse
import math
import statistics
import tempfile
import time
import warnings
from collections import defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path

from common import compile_package, header, median, python, row
from databases import ENGINES, database
from tables import SIZES, generated

import sqlnb

STRINGS = ["string"] * 20
VIEWS = ("likelihoods", "evidence", "counts", "priors", "features", "class_counts", "gaussians")
#: Two of those have a row for each value and class. A view is read at larger sizes until it takes so many seconds.
MOST_SECONDS = 8


def typical(box, statement, keys=60):
    """The median seconds of a statement, for some keys."""
    with box.cursor() as cursor:
        times = []
        for key in range(1, keys + 1):
            start = time.perf_counter()
            cursor.execute(statement.format(key=key * 7))
            assert cursor.fetchall()
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def by_key(box, select, **options):
    """Seconds for one row of a view, and for that row of its table."""
    box.fill("t", select)
    model = sqlnb.train(box.db, table="t", model="m", exclude="id", replace=True, **options)
    model.predict(table="t", keep="id", view="scored", replace=True)
    return typical(box, "SELECT * FROM scored WHERE id = {key}"), typical(
        box, "SELECT * FROM t WHERE id = {key}"
    )


def key(box, data):
    tables = {f"20 strings, {k} classes": generated(20_000, STRINGS, classes=k) for k in (2, 77)}
    for name in ("sms-spam", "banking77") if data and box.engine != "sqlite" else ():
        tables[name] = f"FROM read_csv('{data / f'text/{name}.csv.gz'}', all_varchar = true)"
    for name, select in tables.items():
        for auto in (False, True):
            job = f"{box.engine}, {name}{', `--auto`' * auto}"
            view, plain = by_key(box, select, auto=auto)
            row(f"one row of a view, {job}", "200 SELECTs by key", view, 200 * plain, 1)
            if box.engine == "postgresql":
                called = typical(box, "SELECT p.* FROM t, m_predict_row(to_jsonb(t)) AS p WHERE id = {key}")
                row(f"`predict_row`, {job}", "40 SELECTs by key", called, 40 * plain, 1)
            box.sql("DROP VIEW scored")


def mixed(box, data):
    """Some optimisers search for minutes among the orders of so many joins."""
    box.fill("t", generated(2_000, ["string", "double", "integer"] * 22))
    box.fill("few", generated(14, ["string", "double", "integer"] * 22))
    model = sqlnb.train(box.db, table="t", model="m", exclude="id", replace=True)
    model.predict(table="few", keep="id", view="scored", replace=True)
    view = median(lambda: box.sql("SELECT * FROM scored"))
    batch = median(lambda: sqlnb.load(box.db, "m").predict(table="few").fetch())
    row(f"14 rows of a view, {box.engine}, 66 mixed columns", "twice `predict`", view, 2 * batch, 1)
    box.sql("DROP VIEW scored")


def growth(box, data):
    def view(rows, sizes):
        seconds = by_key(
            box, generated(rows, STRINGS, sizes=sizes), categorical=[f"c{j}" for j in range(20)]
        )[0]
        box.sql("DROP VIEW scored")
        return seconds

    usual, beside = view(20_000, SIZES), "twice the time before"
    row(
        f"one row of a view, {box.engine}, ten times the values",
        beside,
        view(20_000, [10 * n for n in SIZES]),
        2 * usual,
        1,
    )
    row(f"one row of a view, {box.engine}, ten times the rows", beside, view(200_000, SIZES), 2 * usual, 1)


def typed(box, data):
    compile_package()
    box.fill("t", generated(20_000, ["text"], classes=77))
    sqlnb.train(box.db, table="t", model="m", text="text", exclude="id", replace=True)
    first = f"import sqlnb; sqlnb.load({box.db!r}).predict_one({{'text': 'w1 w20 w300'}})"
    listing = median(lambda: python("-m", "sqlnb", "models", "--db", box.db))
    for name, arguments in {
        "`sqlnb predict`": ("-m", "sqlnb", "predict", "text=w1 w20 w300", "--db", box.db),
        "`sqlnb explain`": ("-m", "sqlnb", "explain", "text=w1 w20 w300", "--db", box.db),
        "the first `predict_one`": ("-c", first),
    }.items():
        seconds = median(lambda arguments=arguments: python(*arguments))
        row(
            f"a typed row by {name}, {box.engine}, 77 classes",
            "twice `sqlnb models`",
            seconds,
            2 * listing,
            1,
        )


def steady(job):
    """The median seconds of some runs: more of them, the quicker it is."""
    first = median(job, enough=0.7)
    return first if first > 0.1 else median(job, repeat=min(25, int(0.3 / first)))


def sweep(box, data, most=1_000_000):
    """Each row of the table has a value of its own. The worst step is shown."""
    box.fill("batch", "SELECT 'v' || i * 7 % 900 AS a FROM range(2000) AS t(i)")
    sizes = [int(1_000 * (4 / 3) ** step) for step in range(round(math.log(most / 1_000, 4 / 3)))]
    for classes in (2, 77):
        times = defaultdict(list)
        for size in [*sizes, most]:
            box.fill("t", f"SELECT 'v' || i AS a, hash(i) % {classes} AS label FROM range({size}) AS t(i)")
            model = sqlnb.train(box.db, table="t", model="m", categorical="a", exclude="id", replace=True)
            batch = steady(lambda: sqlnb.load(box.db, "m").predict(table="batch").fetch())
            times["a batch of 2,000"].append((size, batch))
            for view in VIEWS:
                if all(seconds < MOST_SECONDS for _, seconds in times[f"`_{view}`"]):
                    read = partial(box.sql, f"SELECT COUNT(*) FROM m_{view}")
                    times[f"`_{view}`"].append((size, steady(read)))
            # A server clears a replaced model's rows away in the background, which would be timed too.
            model.drop()
        for name, steps in times.items():
            (_, before), (size, after) = max(pairwise(steps), key=lambda pair: pair[1][1] / pair[0][1])
            job = f"{name}, {box.engine}, {classes} classes, 1,000 to {steps[-1][0]:,} values: the step to {size:,}"
            row(job, "twice the step before", after, 2 * before, 1)


def main():
    jobs = {job.__name__: job for job in (key, mixed, growth, typed, sweep)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(jobs)}; default: all")
    parser.add_argument("--engines", default=",".join(ENGINES))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--most", type=int, default=1_000_000, help="the largest vocabulary of the sweep")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    header("duckdb")
    for engine in options.engines.split(","):
        with tempfile.TemporaryDirectory() as folder, database(engine, Path(folder)) as box:
            for name in options.jobs or jobs:
                if name == "sweep":
                    sweep(box, options.data, options.most)
                elif engine != "duckdb" or name == "typed":
                    jobs[name](box, options.data)


if __name__ == "__main__":
    main()
