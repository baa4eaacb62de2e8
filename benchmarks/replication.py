"""A logical subscriber of PostgreSQL catching up after a retraining, as a ratio to that retraining.

    python benchmarks/replication.py [--values 10000,100000] [--repeat 3]

Exits with 1 if it takes over five times as long, or if its time for each value doubles as the model grows.
"""

import argparse
import statistics
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy
from common import best, machine
from databases import Box, database
from tables import generated

import sqlnb

#: The most that catching up may take, over the retraining; and its time for each value, over the smallest model's.
MOST_RATIO, MOST_GROWTH = 5, 2
#: Seconds after which a subscriber is taken to have stopped.
PATIENCE = 600


def train(box):
    sqlnb.train(box.db, table="t", model="m", exclude="id", replace=True)


@contextmanager
def subscriber(box):
    """Another database of the server, with a model table of its own that follows the one in `box`."""
    url = sqlalchemy.make_url(box.db)
    box.sql("CREATE DATABASE replica")
    replica = Box("postgresql", url.set(database="replica").render_as_string())
    replica.fill("t", generated(100, ["string"]))
    train(replica)
    replica.sql("TRUNCATE m__store")
    box.sql("CREATE PUBLICATION model FOR TABLE m__store")
    # Within one server, a subscription cannot make its own slot.
    box.sql("SELECT pg_create_logical_replication_slot('model', 'pgoutput')")
    replica.sql(f"""CREATE SUBSCRIPTION model CONNECTION 'host={url.query["host"]} user=postgres dbname=postgres'
        PUBLICATION model WITH (create_slot = false)""")
    try:
        yield replica
    finally:
        replica.client.dispose()


def catch_up(box, replica):
    """A revision is one transaction, so the subscriber has all of it once it has its id."""
    revision = "SELECT value FROM m__store WHERE part = 'model' AND feature = 'revision'"
    latest, deadline = box.sql(revision), time.monotonic() + PATIENCE
    while replica.sql(revision) != latest:
        if time.monotonic() > deadline:
            sys.exit(f"The subscriber has not caught up in {PATIENCE} s.")
        time.sleep(0.05)


def measure(values, repeat):
    """The median seconds of retraining, and of catching up after it."""
    with tempfile.TemporaryDirectory() as folder, database("postgresql", Path(folder)) as box:
        box.fill("t", generated(5 * values, ["string"] * 5, sizes=(values, 3, 10, 50, 200)))
        train(box)
        with subscriber(box) as replica:
            catch_up(box, replica)
            runs = [
                (best(lambda: train(box), 1)[0], best(lambda: catch_up(box, replica), 1)[0])
                for _ in range(repeat)
            ]
            count = "SELECT COUNT(*), SUM(n) FROM m__store WHERE part = 'count'"
            assert replica.sql(count) == box.sql(count)
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--values", default="10000,100000")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(machine("psycopg"), end="\n\n")
    print("| values | retraining, s | catching up, s | ratio | catching up, µs a value |")
    print("|--:|--:|--:|--:|--:|", flush=True)
    ratios, each = [], []
    for values in sorted(map(int, options.values.split(","))):
        retraining, catching_up = measure(values, options.repeat)
        ratios.append(catching_up / retraining)
        each.append(1e6 * catching_up / values)
        print(
            f"| {values:,} | {retraining:.3g} | {catching_up:.3g} | {ratios[-1]:.2f} | {each[-1]:.0f} |",
            flush=True,
        )
    sys.exit(int(max(ratios) > MOST_RATIO or max(each) > MOST_GROWTH * each[0]))


if __name__ == "__main__":
    main()
