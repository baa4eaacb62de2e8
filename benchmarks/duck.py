"""sqlnb beside scikit-learn, LightGBM and fastText, all starting from the same DuckDB table.

    python benchmarks/duck.py [JOB ...] [--data FOLDER] [--scale 0.1] [--repeat 3]

Each side trains from the table, and ends with a table of predictions and probabilities in the database.
sqlnb's times are those of the whole public call. Two jobs need --data: a folder with text/*.csv.gz and
tabular/adult.csv.gz. They also need the extra `benchmarks`.
"""

import argparse
import resource
import shutil
import tempfile
import warnings
from pathlib import Path

import duckdb
from common import best, compile_package, header, median, python, row
from floors import DuckDB
from peer import Boosting, FastText, Peer
from tables import generated

import sqlnb

STRINGS = ["string"] * 20
MILLION = 1_000_000


class Jobs:
    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.db = duckdb.connect(folder / "benchmark.duckdb")
        self.db.execute("SET enable_progress_bar = false")
        # The warm-up: each side loads its code, and none of the rows that are timed.
        self.fill(generated(100, ["string", "double", "text"]))
        self.ours()
        self.theirs(Peer(self.db, "t", {}))

    def rows(self, n):
        return int(n * self.options.scale)

    def time(self, job):
        return median(job, self.options.repeat)

    def fill(self, select):
        self.db.execute(f"CREATE OR REPLACE TABLE t AS {select}; CHECKPOINT")

    def ours(self, rows=None, **keywords):
        """Seconds to train, and to predict. Each prediction starts from a freshly loaded model."""
        rows = rows or {"table": "t"}
        return (
            self.time(lambda: sqlnb.train(self.db, model="m", replace=True, **rows, **keywords)),
            self.time(lambda: sqlnb.load(self.db, "m").predict(keep=[], into="scored", replace=True, **rows)),
        )

    def theirs(self, peer):
        return self.time(peer.train), self.time(peer.score)

    def compare(self, name, targets=(2, 2), peers=None, rows=None, floor=None, **keywords):
        """Print a row for each job and peer, and return the last peer's and the floor's seconds to predict."""
        ours = self.ours(rows, **keywords)
        least = (None, None) if keywords.get("auto") else (floor or DuckDB(self.db)).seconds(self.time)
        for peer in peers or [Peer(self.db, "t")]:
            theirs = self.theirs(peer)
            for job, *figures in zip(("train", "predict"), ours, theirs, targets, least, strict=True):
                row(f"{job}, {name}", peer.name, *figures)
            targets = (2, 2)
        return theirs[1], least[1]

    def strings(self):
        self.fill(generated(self.rows(5 * MILLION), STRINGS))
        theirs, least = self.compare("5M x 20 strings", (20, 10))
        macro = "CREATE OR REPLACE TABLE by_macro AS SELECT prediction, probability FROM m_predict('t')"
        seconds = self.time(lambda: self.db.execute(macro))
        row("predict by the SQL macro, 5M x 20 strings", Peer.name, seconds, theirs, 2, least)

    def memory(self):
        self.db.close()
        self.db = duckdb.connect()
        # No CHECKPOINT, which would compress the table.
        self.db.execute(f"CREATE TABLE t AS {generated(self.rows(5 * MILLION), STRINGS)}")
        self.compare("5M x 20 strings in memory", (10, 5))

    def numbers(self):
        n, named = self.rows(5 * MILLION), {"categorical": [f"c{j}" for j in range(20)]}
        for kind, keywords in (("double", {}), ("integer", named), ("enum", {})):
            self.fill(generated(n, [kind] * 20))
            self.compare(f"5M x 20 {kind}s", (8, 8), **keywords)

    def wide(self):
        for kind in ("string", "double"):
            self.fill(generated(self.rows(100_000), [kind] * 500))
            self.compare(f"100k x 500 {kind}s")

    def classes(self):
        for classes in (100, 500):
            self.fill(generated(self.rows(300_000), STRINGS, classes))
            self.compare(f"300k x 20 strings, {classes} classes", (2, 2.5))

    def shapes(self):
        n = self.rows(2 * MILLION)
        self.fill(
            generated(self.rows(5 * MILLION), ["string"] * 5, sizes=(self.rows(MILLION), 3, 10, 50, 200))
        )
        self.compare("5M x 5 strings, one of 1M values")
        self.fill(generated(n // 4, ["integer", "enum"] * 3 + ["string", "double"] * 6 + ["text"]))
        self.compare("500k x 19 of all kinds", peers=[Peer(self.db, "t", {})])
        path = self.folder / "rows.parquet"
        self.db.execute(f"COPY ({generated(n, STRINGS)}) TO '{path}'")
        peer, floor = Peer(self.db, f"'{path}'"), DuckDB(self.db, f"'{path}'")
        self.compare("2M x 20 strings in Parquet", peers=[peer], rows={"file": path}, floor=floor)

    def text(self):
        sets = {
            path.name.split(".")[0]: path for path in sorted((self.options.data / "text").glob("*.csv.gz"))
        }
        read = "read_csv('{}', parallel = false, all_varchar = true)".format
        # Newsgroup posts, cut at three sets of places into pieces of about 235 characters.
        self.fill(
            "SELECT 'class' || hash(label) % 4 AS label, "
            "unnest(regexp_extract_all(text[skip:], '(?s).{1,230}\\S{0,30}')) AS text "
            f"FROM {read(sets['20newsgroups'])}, (VALUES (1), (100), (170)) AS v(skip) LIMIT {self.rows(300_000)}"
        )
        self.compare(
            "300k short documents", (12, 5), [Peer(self.db, "t", {}), FastText(self.db, self.folder)]
        )
        for name in ("banking77", "sms-spam", "waimai-10k"):
            characters = name.startswith("waimai")
            peer = Peer(self.db, "t", {"analyzer": "char"} if characters else {})
            for copies, target in ((1, 1), (10, 2)):
                self.fill(f"SELECT label, text FROM {read(sets[name])}, range({copies})")
                floor = DuckDB(self.db, characters=characters)
                self.compare(name + f" x {copies}" * (copies > 1), (target, target), [peer], floor=floor)

    def auto(self):
        """The census set's rows, drawn again and again, with some noise on its one fine-grained number."""
        self.db.execute(f"CREATE TABLE adult AS FROM '{self.options.data / 'tabular' / 'adult.csv.gz'}'")
        [(size,)] = self.db.execute("SELECT count(*) FROM adult").fetchall()
        drawn = (
            f"SELECT i, CAST(hash(i) % {size} AS BIGINT) AS place FROM range({self.rows(MILLION)}) AS t(i)"
        )
        self.fill(
            "SELECT adult.* REPLACE (fnlwgt + CAST(hash(i, 1) % 9999 AS INTEGER) AS fnlwgt) "
            f"FROM ({drawn}) JOIN adult ON adult.rowid = place"
        )
        self.compare("`--auto`, 1M x 14 mixed", peers=[Boosting(self.db)], auto=True)

    def small(self):
        self.fill(generated(1_000, STRINGS))
        ours, theirs = sum(self.ours()), sum(self.theirs(Peer(self.db, "t")))
        least = sum(DuckDB(self.db).seconds(self.time))
        row("train and predict, 1,000 x 20 strings", Peer.name, ours, theirs, 0.25, least)
        model, peer = sqlnb.load(self.db, "m"), Peer(self.db, "t")
        arrays, labels = peer.fetch(training=True)
        peer.fit(arrays, labels)
        [(kind, X)] = arrays.items()
        asked = self.db.sql("SELECT * EXCLUDE (label) FROM t").to_arrow_table().to_pylist()
        ours = self.time(lambda: [model.predict_one(each) for each in asked])
        theirs = self.time(lambda: [peer.estimators[kind].predict_proba(X[i : i + 1]) for i in range(len(X))])
        row("`predict_one`, 1,000 calls", "one-row `predict_proba`", ours, theirs, 5)

        compile_package()
        path = self.folder / "small.duckdb"
        self.db.execute(f"ATTACH '{path}' AS small; CREATE TABLE small.t AS FROM t; DETACH small")
        script = (
            f"import duckdb, peer; p = peer.Peer(duckdb.connect({str(path)!r}), 't'); p.train(); p.score()"
        )
        theirs = self.time(lambda: _run("-c", script))
        opening = f"import duckdb; duckdb.connect({str(path)!r}).execute('FROM t').fetchall()"
        floor = self.time(lambda: _run("-c", opening))
        for command in (["train", "--replace"], ["predict", "--into", "scored", "--replace"]):
            ours = self.time(lambda c=command: _run("-m", "sqlnb", *c, "--table", "t", "--db", str(path)))
            row(f"`sqlnb {command[0]}`, 1,000 x 20 strings", "a scikit-learn script", ours, theirs, 3, floor)

    def scale(self):
        """One Parquet file, then ten copies of it. Each runs in a process of its own, for its peak memory."""
        for name, kinds, rows in (("strings", STRINGS, 5 * MILLION), ("documents", ["text"], 300_000)):
            first = self.folder / f"{name}0.parquet"
            self.db.execute(f"COPY ({generated(self.rows(rows), kinds)}) TO '{first}'")
            for copy in range(1, 10):
                shutil.copy(first, self.folder / f"{name}{copy}.parquet")
            paths = first, self.folder / f"{name}*.parquet"
            runs = [[float(x) for x in _run(__file__, "--limited", str(path)).split()] for path in paths]
            (*small, low), (*large, high) = runs
            for job, before, after in zip(("train", "predict to Parquet"), small, large, strict=True):
                peak = f"peak {low:,.0f} then {high:,.0f} MB"
                row(
                    f"{job}, {rows * 10:,} rows of {name}, 1 GB limit ({peak})",
                    "12 x a tenth of the rows",
                    after,
                    12 * before,
                    1,
                )


def limited(path):
    db = duckdb.connect(config={"memory_limit": "1GB", "temp_directory": str(path.parent / "spill")})
    db.execute("SET enable_progress_bar = false")
    train, model = best(lambda: sqlnb.train(db, file=path), 1)
    predict, _ = best(
        lambda: model.predict(file=path, keep=[], output=path.parent / "out.parquet", replace=True), 1
    )
    # ru_maxrss starts from the parent's size; VmHWM does not.
    status = Path("/proc/self/status")
    peak = (
        status.read_text().split("VmHWM:")[1].split()[0]
        if status.exists()
        else resource.getrusage(0).ru_maxrss / 1024
    )
    print(train, predict, float(peak) / 1024)


def _run(*arguments):
    return python(*arguments, folder=Path(__file__).parent)


def main():
    names = ["strings", "memory", "numbers", "text", "auto", "wide", "classes", "shapes", "small", "scale"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(names)}; default: all")
    parser.add_argument("--data", type=Path)
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the numbers of rows, but not the jobs' names"
    )
    parser.add_argument("--repeat", type=int, default=3, help="each time is the median of this many")
    parser.add_argument("--limited", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.limited:
        return limited(options.limited)
    header("duckdb", "scikit-learn")
    for name in options.jobs or [name for name in names if options.data or name not in ("text", "auto")]:
        with tempfile.TemporaryDirectory() as folder:
            jobs = Jobs(Path(folder), options)
            getattr(jobs, name)()
            jobs.db.close()


if __name__ == "__main__":
    main()
