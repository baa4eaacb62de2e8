"""This checkout beside released commits, on the same tables. Exits with 1 if it is over a tenth slower than the quickest.

    python benchmarks/releases.py [JOB ...] [--commits b94593e,49688bf] [--scale 0.1] [--repeat 3] [--cpu]

Each version has a process of its own, and they take turns, so that a busy moment of the machine falls on all alike.
A time is the least of its runs. The versions must also make the same predictions.
"""

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from common import compile_package, machine
from databases import database
from released import RELEASES, unpack
from tables import SIZES, generated

#: The most that this checkout's time may be, over the quickest release's.
LIMIT = 1.1

#: Times each line of Python that it is sent. The package is the one in the folder where it starts.
WORKER = """
import gc, inspect, json, os, sys, time, warnings
import sqlnb

assert sqlnb.__file__.startswith(os.getcwd()), sqlnb.__file__
warnings.simplefilter("ignore")
again = {"again": True} if "again" in inspect.signature(sqlnb.Model.update).parameters else {}
for line in sys.stdin:
    gc.collect()
    wall, cpu = time.perf_counter(), time.process_time()
    exec(line)
    print(json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}), flush=True)
"""

#: Predicting comes before updating, so that every version scores with the same counts.
STEPS = {
    "train": "sqlnb.train(db, table='t', target='label', model=name, exclude='id', replace=True, **kinds)",
    "predict": "sqlnb.load(db, name).predict(table='t', keep=['id'], into=f'scored_{name}', replace=True)",
    "evaluate": "sqlnb.load(db, name).evaluate(table='t')",
    "update": "sqlnb.load(db, name).update(table='few', **again)",
}


class Job(NamedTuple):
    engine: str
    rows: int
    columns: int
    #: How many values the first column has, if it has many.
    values: int = 0
    #: The steps after training and predicting.
    further: tuple[str, ...] = ()
    kind: str = "string"

    def scaled(self, scale):
        return self._replace(rows=max(1_500, int(self.rows * scale)), values=int(self.values * scale))

    def select(self):
        sizes = (self.values, 3, 10, 50, 200) if self.values else SIZES
        return generated(self.rows, [self.kind] * self.columns, sizes=sizes)

    def title(self):
        many = f", one of {self.values:,} values" if self.values else ""
        return f"{self.engine}, {self.rows:,} x {self.columns} {self.kind}{'s' * (self.columns > 1)}{many}"

    def kinds(self):
        """The options of `train` that say how each column is read."""
        if self.kind == "text":
            return {"text": "text"}
        return {
            {"string": "categorical", "double": "gaussian"}[self.kind]: [f"c{j}" for j in range(self.columns)]
        }


JOBS = {
    "strings": Job("duckdb", 4_000_000, 20, further=("evaluate", "update")),
    "wide": Job("duckdb", 100_000, 480),
    "values": Job("duckdb", 1_000_000, 5, values=250_000, further=("update",)),
    "small": Job("duckdb", 1_500, 20, further=("evaluate", "update")),
    "doubles": Job("duckdb", 2_000_000, 20, kind="double"),
    "text": Job("duckdb", 300_000, 1, kind="text"),
    "postgresql": Job("postgresql", 200_000, 20, further=("update",)),
    "sqlite": Job("sqlite", 100_000, 20, further=("update",)),
    "mariadb": Job("mariadb", 50_000, 20, further=("update",)),
}


class Version:
    """A process that has one version of sqlnb. Its model is called `name`."""

    def __init__(self, stack, name, folder):
        self.name = name
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = stack.enter_context(
            subprocess.Popen([sys.executable, "-c", WORKER], cwd=folder, **pipes)
        )

    def run(self, line):
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit(f"{self.name} failed in: {line}"))


def start(stack, commits):
    """This checkout's process, then each commit's."""
    compile_package()
    versions = [Version(stack, "checkout", Path(__file__).resolve().parents[1])]
    for number, commit in enumerate(commits):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not unpack(commit, folder):
            sys.exit(f"This clone lacks commit {commit}.")
        compileall.compile_dir(folder, quiet=1)
        versions.append(Version(stack, f"release{number}", folder))
    return versions


def least_times(versions, line, options):
    """Each version's least time. A quick step is run more often, since its time varies more."""
    clock, times = "cpu" if options.cpu else "wall", {version: [] for version in versions}
    for turn in range(5 * options.repeat):
        first = turn % len(versions)
        for version in versions[first:] + versions[:first]:
            times[version].append(version.run(line)[clock])
        if turn + 1 >= options.repeat and sum(times[versions[0]]) > options.repeat / 2:
            break
    return [min(each) for each in times.values()]


def check_predictions(box, versions, rows):
    for release in versions[1:]:
        [(same,)] = (
            box.sql(f"""SELECT COUNT(*) FROM scored_checkout AS a JOIN scored_{release.name} AS b ON a.id = b.id
            WHERE a.prediction = b.prediction AND ABS(a.probability - b.probability) < 1e-9""")
        )
        assert same == rows, f"{release.name} predicts otherwise for {rows - same:,} of {rows:,} rows"


def compare(job, versions, options):
    """Print a row for each step of the job, and yield its ratio."""
    with tempfile.TemporaryDirectory() as folder, database(job.engine, Path(folder)) as box:
        box.fill("t", job.select())
        box.fill("few", f"{job.select()} LIMIT 100")
        for version in versions:
            version.run(f"db, name, kinds = {(box.db, version.name, job.kinds())!r}")
        for step in ("train", "predict", *job.further):
            times = least_times(versions, STEPS[step], options)
            ratio = times[0] / min(times[1:])
            cells = [f"{step}, {job.title()}", *(f"{each:.3g}" for each in times)]
            print(f"| {' | '.join(cells)} | {ratio:.2f}{', **slower**' * (ratio > LIMIT)} |", flush=True)
            yield ratio
        if job.engine == "mariadb":  # It has no hash join, so the check would try every pair of rows.
            box.sql("CREATE INDEX by_id ON scored_checkout (id)")
        check_predictions(box, versions, job.rows)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; default: all")
    parser.add_argument("--commits", default=",".join(RELEASES.values()))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of rows and of values")
    parser.add_argument("--repeat", type=int, default=3, help="each step is run at least this often")
    parser.add_argument(
        "--cpu", action="store_true", help="compare CPU time, which leaves out a server's work"
    )
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    commits = options.commits.split(",")
    print(machine("duckdb"), end="\n\n")
    print(f"| job | this checkout, s | {' | '.join(f'{commit}, s' for commit in commits)} | ratio |")
    print("|---|" + "--:|" * (len(commits) + 2), flush=True)
    with ExitStack() as stack:
        versions = start(stack, commits)
        jobs = (JOBS[name].scaled(options.scale) for name in options.jobs or JOBS)
        ratios = [ratio for job in jobs for ratio in compare(job, versions, options)]
    sys.exit(int(max(ratios) > LIMIT))


if __name__ == "__main__":
    main()
