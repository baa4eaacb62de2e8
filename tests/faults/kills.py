"""Kills `sqlnb` at random moments, and checks that it left the old state or the new and nothing in the way.

    python tests/faults/kills.py --kills 50 --seed 0 --engines duckdb sqlite postgresql

Each victim is forked from this process, which has run the command before, so that the kills fall in the
work and not in the imports.
"""

import argparse
import io
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import duckdb
from oracle import MIXED, mixed_rows
from sandbox import SANDBOXES, DuckDB
from servers import postgresql

import sqlnb
from sqlnb.cli.app import app

ENGINES = ["duckdb", "sqlite", "postgresql"]
TRAIN = "train --model m --replace --target y"
FIRST = f"{TRAIN} --table first --categorical colour,size --features colour,size,x"
PREDICT = "predict --model m --proba --replace"

#: The command that is killed, and the one that undoes it.
JOBS = {
    # Other classes and kinds, so that the views change too.
    "train": (f"{TRAIN} --table second --features colour,body --text body", FIRST),
    "update": ("update --table second", "forget --table second"),
    "forget": ("forget --table part", "update --table part"),
    "into": (f"{PREDICT} --table second --into scored", f"{PREDICT} --table part --into scored"),
    "output": (f"{PREDICT} --table second --output out.csv", f"{PREDICT} --table part --output out.csv"),
}


class DuckFile(DuckDB):
    """Holds the file only for a statement, and only to read once it is filled."""

    def __init__(self, server, folder):
        self.path = folder / "d.duckdb"
        self.db = duckdb.connect(self.path)

    def leave(self):
        self.db.close()
        self.db = str(self.path)

    def sql(self, statement):
        if not isinstance(self.db, str):
            return super().sql(statement)
        with duckdb.connect(self.db, read_only=True) as db:
            return db.execute(statement).fetchall()

    def __exit__(self, *_):
        pass


def run(box, command):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        status = app([*command.split(), "--db", box.db], standalone_mode=False)
    assert not status, f"`{command}` failed: {said.getvalue()}"


def run_apart(box, command, seconds=None):
    """Run it in a child, which is killed after `seconds`. Returns whether it was still running then."""
    if box.engine == "sqlite":
        box.client.dispose()  # A child must not inherit an open SQLite file.
    child = os.fork()
    if not child:
        try:
            run(box, command)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), f"`{command}` ended with {status}"
    return bool(status)


def settle(box):
    """A server may still be carrying out a dead client's COMMIT."""
    others = """SELECT 1 FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"""
    while box.engine == "postgresql" and box.sql(others):
        time.sleep(0.01)


def rounded(rows):
    return Counter(tuple(round(x, 7) if isinstance(x, float) else x for x in row) for row in rows)


def state(box, job):
    settle(box)
    # sqlnb goes first, so that it is the one to meet whatever journal was left.
    model = sqlnb.load(box.db, "m")
    found = [model.features, model.class_counts, box.names()]
    if job == "output":
        return [*found, Path("out.csv").read_text()]
    if job == "into":
        return [*found, rounded(box.sql("SELECT * FROM scored"))]
    queries = ["SELECT * FROM m_likelihoods", "SELECT * FROM m_gaussians"]
    if box.engine == "duckdb":
        queries.append("SELECT id, probability FROM m_predict('part')")
    return found + [rounded(box.sql(query)) for query in queries]


def kill_often(box, job, kills, rng):
    """How often each state was found. A run that ends before its kill does not count."""
    command, undo = JOBS[job]
    run(box, FIRST)
    run(box, command)
    new = state(box, job)
    run(box, undo)
    old = state(box, job)
    assert old != new
    started = time.monotonic()
    run_apart(box, command)
    span = time.monotonic() - started
    run(box, undo)

    found = Counter(old=0, new=0)
    while found.total() < kills:
        # Half fall near the end, where the writing is. The span follows the machine's speed.
        killed = run_apart(box, command, span * rng.uniform(rng.choice([0, 0.7]), 1))
        now = state(box, job)
        assert now == new or (killed and now == old), f"{job} left neither the old state nor the new: {now}"
        found["new" if now == new else "old"] += killed
        span *= 1.03 if now == old else 1 if killed else 0.85
        if now == new:
            run(box, undo)
    run(box, command)
    assert state(box, job) == new
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=50, help="for each job on each engine")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS))
    options = parser.parse_args()
    rng = random.Random(options.seed)
    for engine in options.engines:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.enter_context(chdir(folder))
            server = stack.enter_context(postgresql.serve(folder)) if engine == "postgresql" else None
            box = stack.enter_context((DuckFile if engine == "duckdb" else SANDBOXES[engine])(server, folder))
            box.create("first", MIXED, mixed_rows(90))
            box.create("part", MIXED, mixed_rows(20))
            box.create("second", MIXED, mixed_rows(200, seed=1, labels="BCD"))
            if engine == "duckdb":
                box.leave()
            for job in options.jobs:
                found = kill_often(box, job, options.kills, rng)
                print(f"{engine} {job}: {found['old']} old, {found['new']} new", flush=True)


if __name__ == "__main__":
    main()
