"""sqlnb on ClickHouse and Trino, beside scikit-learn and beside SQL written by hand.

    python benchmarks/warehouses.py clickhouse|trino [strings doubles texts] [--rows 5000000] [--repeat 3] [--plain]
    python benchmarks/warehouses.py clickhouse --scale 100000000

ClickHouse is embedded, so its rows reach the peer as Arrow with no network between. Trino is one server with its
default settings, on Iceberg; set $SQLNB_TEST_TRINO as for the tests. It has two peers: one reads through its client,
and one goes round it to the table's Parquet files. --scale runs sqlnb alone on that many rows, and gives its peak memory.
"""

import argparse
import runpy
import tempfile
import warnings
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from secrets import token_hex

import by_hand
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from common import best, header, median, row
from peer import Peer, likeliest
from tables import generated

import sqlnb

TABLES = {"strings": ["string"] * 20, "doubles": ["double"] * 20, "texts": ["text"]}
TITLES = {"strings": "20 strings", "doubles": "20 doubles", "texts": "short texts"}


class ClickHouse:
    title, target, by_hand = "ClickHouse", 5, by_hand.ClickHouse
    packages = ("chdb-core", "clickhouse-connect")

    def __init__(self, folder, stack):
        import clickhouse_connect

        self.db = stack.enter_context(
            closing(clickhouse_connect.get_client(interface="chdb", path=str(folder / "db")))
        )

    def run(self, statement):
        # The statements by hand hold all their numbers. sqlnb's run under the default limit.
        settings = {"max_query_size": 10**7}
        if statement.startswith("SELECT"):
            return self.db.query(statement, settings=settings).result_rows
        return self.db.raw_query(statement, settings=settings)

    def load(self, path, kinds, times=1):
        self.run("DROP TABLE IF EXISTS t")
        columns = ", ".join(
            f"{name} {'Float64' if kind == 'double' else 'String'}" for name, kind in kinds.items()
        )
        self.run(f"CREATE TABLE t ({columns}, label String) ENGINE = MergeTree ORDER BY ()")
        for _ in range(times):
            self.run(f"INSERT INTO t SELECT * FROM file('{path}')")
        self.run("OPTIMIZE TABLE t FINAL" if times == 1 else "SYSTEM STOP MERGES t")

    def readers(self):
        return {"Arrow, scikit-learn": self.read}

    def read(self, names):
        return self.db.query_arrow(f"SELECT {', '.join(names)} FROM t")

    def write(self, table):
        self.run("DROP TABLE IF EXISTS theirs")
        self.run(
            "CREATE TABLE theirs (prediction String, probability Float64) ENGINE = MergeTree ORDER BY ()"
        )
        self.db.insert_arrow("theirs", table)


class Trino:
    title, target, by_hand = "Trino", 2, by_hand.Trino
    packages = ("trino",)

    def __init__(self, folder, stack):
        import sqlalchemy

        serve = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/servers/trino.py"))["serve"]
        self.folder, self.db = folder, stack.enter_context(serve(folder, settings={}, jvm=["-Xmx8g"])) + "/b"
        self.connection = sqlalchemy.create_engine(self.db + "?legacy_primitive_types=true").raw_connection()
        self.run("CREATE SCHEMA b")
        self.run("CREATE SCHEMA hive.b")

    def run(self, statement):
        return self.connection.cursor().execute(statement).fetchall()

    def from_file(self, table, path, columns):
        file = f"hive.b.file_{token_hex(4)}"  # By default, Hive drops no table.
        place = f"format = 'PARQUET', external_location = '{path.parent.as_uri()}'"
        self.run(f"CREATE TABLE {file} ({columns}) WITH ({place})")
        self.run(f"CREATE OR REPLACE TABLE {table} AS SELECT * FROM {file}")

    def load(self, path, kinds):
        self.run("DROP TABLE IF EXISTS t")
        columns = ", ".join(
            f"{name} {'DOUBLE' if kind == 'double' else 'VARCHAR'}" for name, kind in kinds.items()
        )
        self.from_file("t", path, f"{columns}, label VARCHAR")

    def readers(self):
        return {"its client, scikit-learn": self.read, "the table's files, scikit-learn": self.read_files}

    def read(self, names):
        cursor, batches = self.connection.cursor().execute(f"SELECT {', '.join(names)} FROM t"), []
        while rows := cursor.fetchmany(100_000):
            batches.append(pa.record_batch(list(map(pa.array, zip(*rows, strict=True))), names=names))
        return pa.Table.from_batches(batches)

    def read_files(self, names):
        paths = [path.removeprefix("file://") for (path,) in self.run('SELECT file_path FROM "t$files"')]
        return pq.read_table(paths, columns=names)

    def write(self, table):
        (path := self.folder / "theirs" / "rows.parquet").parent.mkdir(exist_ok=True)
        pq.write_table(table, path)
        self.from_file("theirs", path, "prediction VARCHAR, probability DOUBLE")


class Outside(Peer):
    """Reading is timed apart, once, as it may take minutes. Training is charged for all of it, and scoring for the
    features' share."""

    def __init__(self, kinds, write):
        super().__init__(None, "t", {} if "text" in kinds else None)
        self.names, self._write = [*kinds, "label"], write

    def read(self, *, training):
        return self.table if training else self.table.drop_columns("label")

    def score(self):
        prediction, probability = likeliest(self.values["label"], self.predict(self.fetch(training=False)[0]))
        self._write(pa.table({"prediction": prediction.cast(pa.string()), "probability": probability}))

    def seconds(self, readers, repeat):
        """By reader, the times to train and to score."""
        reading = {}
        for name, read in readers.items():
            reading[name], self.table = best(partial(read, self.names), 1)
        share = 1 - self.table["label"].nbytes / self.table.nbytes
        train, score = median(self.train, repeat), median(self.score, repeat)
        return {name: (seconds + train, seconds * share + score) for name, seconds in reading.items()}


def fill(engine, folder, table, rows, **options):
    kinds = {"text" if kind == "text" else f"c{j}": kind for j, kind in enumerate(TABLES[table])}
    (path := folder / "rows" / "rows.parquet").parent.mkdir(exist_ok=True)
    with duckdb.connect() as maker:
        maker.sql(generated(rows, TABLES[table])).write_parquet(str(path))
    engine.load(path, kinds, **options)
    return kinds


def ours(engine, repeat, **options):
    train = median(lambda: sqlnb.train(engine.db, table="t", model="m", replace=True, **options), repeat)
    scoring = {"table": "t", "keep": [], "into": "scored", "replace": True}
    return train, median(lambda: sqlnb.load(engine.db, "m").predict(**scoring), repeat)


def compare(engine, folder, table, rows, repeat, auto):
    # A Java server compiles what it runs often.
    kinds = fill(engine, folder, table, min(rows, 200_000))
    ours(engine, 2)
    engine.by_hand(engine.run, kinds).seconds(lambda job: best(job, 1)[0])
    fill(engine, folder, table, rows)
    floors = engine.by_hand(engine.run, kinds).seconds(lambda job: median(job, repeat))
    times = {"": ours(engine, repeat)}
    if auto:
        try:
            times[", `--auto`"] = ours(engine, repeat, auto=True)
        except sqlnb.SqlnbError as error:
            print(f"--auto, {TITLES[table]}: {error}")
    for i, (name, theirs) in enumerate(
        Outside(kinds, engine.write).seconds(engine.readers(), repeat).items()
    ):
        for how, own in times.items():
            for job, *pair, floor in zip(("train", "predict"), own, theirs, floors, strict=True):
                title = f"{job}{how}, {engine.title}, {rows / 1e6:g}M x {TITLES[table]}"
                row(title, name, *pair, None if i else engine.target, None if how else floor)


def at_scale(engine, folder, rows):
    """The table is 5 million rows of strings, again and again."""
    fill(engine, folder, "strings", 5_000_000, times=rows // 5_000_000)
    Path("/proc/self/clear_refs").write_text("5")  # Linux forgets the peak so far.
    train, predict = ours(engine, 1)
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**20
    print(f"{rows:,} rows: train {train:.1f} s, predict {predict:.1f} s, {peak:.1f} GB at the most")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("engine", choices=["clickhouse", "trino"])
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeat", type=int, default=3, help="each time is the median of this many")
    parser.add_argument("--plain", action="store_true", help="leave out --auto")
    parser.add_argument("--scale", type=int)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        engine = {"clickhouse": ClickHouse, "trino": Trino}[options.engine](folder, stack)
        if options.scale:
            at_scale(engine, folder, options.scale)
            return
        header(*engine.packages)
        for table in options.tables:
            compare(engine, folder, table, options.rows, options.repeat, not options.plain)


if __name__ == "__main__":
    main()
