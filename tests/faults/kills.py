"""Kills `sqlnb` at random moments, and checks that it left the old state or the new and nothing in the way.

    python tests/faults/kills.py --kills 50 --seed 0 --engines duckdb sqlite postgresql

With --statements, it is killed after each statement that writes, in turn.
Each victim is forked from this process, which has run the command before, so that the kills fall in the
work and not in the imports.
"""

import argparse
import importlib
import io
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import duckdb
from oracle import MIXED, mixed_rows
from sandbox import SANDBOXES, WAREHOUSES, DuckDB

import sqlnb
from sqlnb.cli.app import app
from sqlnb.engines.alchemy import AlchemyDatabase
from sqlnb.engines.clickhouse.database import ClickHouseDatabase
from sqlnb.engines.duckdb.database import DuckDatabase
from sqlnb.engines.trino.database import TrinoDatabase

FILES, SERVERS = ["duckdb", "sqlite"], ["postgresql", "mariadb", "mysql"]
TRAIN = "train --model m --replace --target y"
FIRST = f"{TRAIN} --table first --categorical colour,size --features colour,size,x"
PREDICT = "predict --model m --proba --replace"
APPEND = "predict --model m --proba --table second --into scored --key id --append"

#: The command that is killed, and the command or statement that undoes it.
JOBS = {
    # Other classes and kinds, so that the views change too.
    "train": (f"{TRAIN} --table second --features colour,body --text body", FIRST),
    "update": ("update --table second", "forget --table second"),
    "forget": ("forget --table part", "update --table part"),
    "into": (f"{PREDICT} --table second --into scored", f"{PREDICT} --table part --into scored"),
    "append": (APPEND, "DELETE FROM scored WHERE id >= 20"),
    "first-append": (APPEND, "DROP TABLE scored"),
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
        with duckdb.connect(self.db, read_only=statement.startswith("SELECT")) as db:
            return db.execute(statement).fetchall()

    def __exit__(self, *_):
        pass


def run(box, command):
    if command.startswith(("DELETE", "DROP")):
        box.sql(command)
        return
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        status = app([*command.split(), "--db", box.db], standalone_mode=False)
    assert not status, f"`{command}` failed: {said.getvalue()}"


def die_after(writes):
    """Have this process killed as soon as that many statements have written something."""
    written = count(1)
    methods = {
        AlchemyDatabase: "execute",
        DuckDatabase: "execute",
        ClickHouseDatabase: "send",
        TrinoDatabase: "send",
    }
    for kind, name in methods.items():
        setattr(kind, name, _counting(getattr(kind, name), written, writes))


def _counting(execute, written, writes):
    def counted(self, sql):
        execute(self, sql)
        if (
            re.search(r"^(ALTER|COMMENT|CREATE|DELETE|DROP|EXCHANGE|INSERT|RENAME) ", sql, re.M)
            and next(written) == writes
        ):
            os.kill(os.getpid(), signal.SIGKILL)

    return counted


def run_apart(box, command, seconds=None, writes=None):
    """Run it in a child, which is killed after some `seconds` or `writes`. Returns whether it was still running."""
    if box.engine == "sqlite":
        box.client.dispose()  # A child must not inherit an open SQLite file.
    if box.engine == "clickhouse":
        box.client.close_connections()  # Nor the connections of the pool that all its clients share.
    child = os.fork()
    if not child:
        try:
            die_after(writes)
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
    others = "information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"
    if box.engine == "postgresql":
        others = """pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"""
    if box.engine == "trino":
        others = f"""system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED', 'QUEUED')
            AND regexp_like(query, '^(/[*].*?[*]/ )*(CREATE|INSERT)[^;]*{box.database}')"""
    if box.engine == "clickhouse":
        others = "system.processes WHERE current_database = currentDatabase() AND query_kind <> 'Select'"
    while box.engine not in FILES and box.sql(f"SELECT 1 FROM {others}"):
        time.sleep(0.01)


def rounded(rows):
    return Counter(tuple(round(x, 7) if isinstance(x, float) else x for x in row) for row in rows)


def state(box, job, killed=False):
    settle(box)
    # sqlnb goes first, so that it is the one to meet whatever journal was left.
    model = sqlnb.load(box.db, "m")
    # These cannot roll a new table back, so the next run has to remove it.
    spare = killed and box.engine in ("mariadb", "mysql", *WAREHOUSES)
    names = {name for name in box.names() if not (spare and name.startswith("sqlnb_"))}
    found = [model.features, model.class_counts, names]
    if job == "output":
        return [*found, Path("out.csv").read_text()]
    if "--into" in JOBS[job][0]:
        return [*found, "scored" in names and rounded(box.sql("SELECT * FROM scored"))]
    queries = ["SELECT * FROM m_likelihoods", "SELECT * FROM m_gaussians"]
    if box.engine == "duckdb":
        queries.append("SELECT id, probability FROM m_predict('part')")
    return found + [rounded(box.sql(query)) for query in queries]


def both_states(box, job):
    """Those before and after the job. The first is left."""
    command, undo = JOBS[job]
    run(box, FIRST)
    run(box, command)
    new = state(box, job)
    if command == APPEND:
        assert sorted(box.sql("SELECT id FROM scored")) == sorted(box.sql("SELECT id FROM second"))
    run(box, undo)
    old = state(box, job)
    assert old != new
    return old, new


def kill_in_turn(box, job):
    """How often each state was found. Each run meets what the kill before it left."""
    (command, undo), (old, new), found = JOBS[job], both_states(box, job), Counter(old=0, new=0)
    while run_apart(box, command, writes=found.total() + 1):
        now = state(box, job, killed=True)
        assert now in (old, new), f"{job} left neither the old state nor the new: {now}"
        found["new" if now == new else "old"] += 1
        if now == old and box.names() == old[2]:
            continue
        if now == old or command == APPEND:
            run(box, command)
            assert state(box, job) == new, f"{job} was not whole when run again after {found.total()} writes"
        run(box, undo)
    assert state(box, job) == new
    run(box, undo)
    return found


def kill_often(box, job, kills, rng):
    """How often each state was found. A run that ends before its kill does not count."""
    (command, undo), (old, new) = JOBS[job], both_states(box, job)
    started = time.monotonic()
    run_apart(box, command)
    span = time.monotonic() - started
    run(box, undo)

    found = Counter(old=0, new=0)
    while found.total() < kills:
        # Half fall near the end, where the writing is. The span follows the machine's speed.
        killed = run_apart(box, command, span * rng.uniform(rng.choice([0, 0.7]), 1))
        now = state(box, job, killed)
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
    parser.add_argument(
        "--engines", nargs="+", choices=[*FILES, *SERVERS, *WAREHOUSES], default=[*FILES, "postgresql"]
    )
    parser.add_argument("--server", help="the URL of a server of that engine, in place of a new one")
    parser.add_argument("--statements", action="store_true", help="in place of random moments")
    parser.add_argument("--jobs", nargs="+", choices=list(JOBS), default=list(JOBS))
    options = parser.parse_args()
    rng = random.Random(options.seed)
    for engine in options.engines:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.enter_context(chdir(folder))
            server = options.server
            if engine not in FILES and not server:
                server = stack.enter_context(importlib.import_module(f"servers.{engine}").serve(folder))
            box = stack.enter_context((DuckFile if engine == "duckdb" else SANDBOXES[engine])(server, folder))
            box.create("first", MIXED, mixed_rows(90))
            box.create("part", MIXED, mixed_rows(20))
            box.create("second", MIXED, mixed_rows(200, seed=1, labels="BCD"))
            if engine == "duckdb":
                box.leave()
            for job in options.jobs:
                found = (
                    kill_in_turn(box, job) if options.statements else kill_often(box, job, options.kills, rng)
                )
                print(f"{engine} {job}: {found['old']} old, {found['new']} new", flush=True)


if __name__ == "__main__":
    main()
