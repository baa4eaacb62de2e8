"""sqlnb beside scikit-learn, both starting from the same DuckDB table.

    python benchmarks/duck.py [JOB ...] [--data FOLDER] [--scale 0.1] [--repeat 2]

sqlnb's times are those of the whole public call, column profiling included. It predicts into a table, with
keep=[]; the peer only has to produce an array. Two jobs need --data: a folder with text/*.csv.gz and
tabular/adult.csv.gz.
"""

import argparse
import resource
import shutil
import tempfile
import warnings
from pathlib import Path

import duckdb
from common import best, compile_package, header, python, row
from peer import Peer
from sklearn.ensemble import HistGradientBoostingClassifier
from tables import generated

import sqlnb

STRINGS = ["string"] * 20
MILLION = 1_000_000


class Jobs:
    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.db = duckdb.connect(folder / "benchmark.duckdb")
        self.db.execute("SET enable_progress_bar = false")

    def rows(self, n):
        return int(n * self.options.scale)

    def fill(self, select):
        self.db.execute(f"CREATE OR REPLACE TABLE t AS {select}; CHECKPOINT")

    def ours(self, rows=None, repeat=None, **keywords):
        """Seconds to train, and to predict. Each prediction starts from a freshly loaded model."""
        rows, repeat = rows or {"table": "t"}, repeat or self.options.repeat
        train, _ = best(lambda: sqlnb.train(self.db, model="m", replace=True, **rows, **keywords), repeat)
        predict, _ = best(
            lambda: sqlnb.load(self.db, "m").predict(keep=[], into="scored", replace=True, **rows), repeat
        )
        return train, predict

    def theirs(self, source="t", text=None, repeat=None):
        """Seconds to fetch and encode for training, to fit, to fetch and encode again, and to predict."""
        peer, repeat = Peer(self.db, source, text), repeat or self.options.repeat
        fetch, (arrays, labels) = best(lambda: peer.fetch(training=True), repeat)
        fit, _ = best(lambda: peer.fit(arrays, labels), repeat)
        refetch, (asked, _) = best(lambda: peer.fetch(training=False), repeat)
        return fetch, fit, refetch, best(lambda: peer.predict(asked), repeat)[0]

    def compare(self, name, targets=(2, 2), alone=None, rows=None, source="t", vectoriser=None, **keywords):
        train, predict = self.ours(rows, **keywords)
        fetch, fit, refetch, peer_predict = self.theirs(source, vectoriser)
        row(f"train, {name}", "fetch, encode, fit", train, fetch + fit, targets[0])
        if alone:
            row(f"train, {name}", "`fit` alone", train, fit, alone[0])
        row(f"predict, {name}", "fetch, encode, predict", predict, refetch + peer_predict, targets[1])
        if alone:
            row(f"predict, {name}", "`predict` alone", predict, peer_predict, alone[1])
        return refetch + peer_predict

    def strings(self):
        self.fill(generated(self.rows(5 * MILLION), STRINGS))
        theirs = self.compare("5M x 20 strings", (20, 7), (10, 2))
        macro = "CREATE OR REPLACE TABLE by_macro AS SELECT prediction, probability FROM m_predict('t')"
        seconds, _ = best(lambda: self.db.execute(macro), self.options.repeat)
        row("predict by the SQL macro, 5M x 20 strings", "fetch, encode, predict", seconds, theirs, 2)

    def doubles(self):
        self.fill(generated(self.rows(5 * MILLION), ["double"] * 20))
        self.compare("5M x 20 doubles", alone=(2, 2))

    def wide(self):
        for kind in ("string", "double"):
            self.fill(generated(self.rows(100_000), [kind] * 500))
            self.compare(f"100k x 500 {kind}s")

    def classes(self):
        for classes in (100, 500):
            self.fill(generated(self.rows(200_000), STRINGS, classes))
            self.compare(f"200k x 20 strings, {classes} classes")

    def shapes(self):
        n, named = self.rows(2 * MILLION), {"categorical": [f"c{j}" for j in range(20)]}
        self.fill(
            generated(self.rows(5 * MILLION), ["string"] * 5, sizes=(self.rows(MILLION), 3, 10, 50, 200))
        )
        self.compare("5M x 5 strings, one of 1M values")
        self.fill(generated(n, ["integer"] * 20))
        self.compare("2M x 20 integer categories", **named)
        self.fill(generated(n, ["enum"] * 20))
        self.compare("2M x 20 enums")
        self.fill(generated(n // 4, ["integer", "enum"] * 3 + ["string", "double"] * 6 + ["text"]))
        self.compare("500k x 19 of all kinds", vectoriser={})
        path = self.folder / "rows.parquet"
        self.db.execute(f"COPY ({generated(n, STRINGS)}) TO '{path}'")
        self.compare("2M x 20 strings in Parquet", rows={"file": path}, source=f"'{path}'")

    def text(self):
        sets = {
            path.name.split(".")[0]: path for path in sorted((self.options.data / "text").glob("*.csv.gz"))
        }
        read = "read_csv('{}', parallel = false, all_varchar = true)".format
        # Newsgroup posts, cut at two sets of places into pieces of about 235 characters.
        self.fill(
            "SELECT 'class' || hash(label) % 4 AS label, "
            "unnest(regexp_extract_all(text[skip:], '(?s).{1,230}\\S{0,30}')) AS text "
            f"FROM {read(sets['20newsgroups'])}, (VALUES (1), (100), (170)) AS v(skip) LIMIT {self.rows(300_000)}"
        )
        self.compare("300k short documents", (12, 4), vectoriser={})
        for name, path in sets.items():
            self.fill(f"FROM {read(path)}")
            self.compare(name, vectoriser={"analyzer": "char"} if name.startswith("waimai") else {})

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
        train, predict = self.ours(repeat=1, auto=True)
        X = self.db.table("t").to_arrow_table().to_pandas(strings_to_categorical=True)
        y = X.pop("label").cat.codes
        peer = HistGradientBoostingClassifier(early_stopping=False, l2_regularization=1)
        row(
            "train `--auto`, 1M x 14 mixed",
            "boosting's `fit` alone",
            train,
            best(lambda: peer.fit(X, y), 1)[0],
            2,
        )
        row(
            "predict `--auto`, 1M x 14 mixed",
            "boosting's `predict` alone",
            predict,
            best(lambda: peer.predict(X), 1)[0],
            2,
        )

    def small(self):
        self.fill(generated(1_000, STRINGS))
        row(
            "train and predict, 1,000 x 20 strings",
            "fetch, encode, fit, predict",
            sum(self.ours(repeat=9)),
            sum(self.theirs(repeat=9)),
            0.5,
        )
        model, peer = sqlnb.load(self.db, "m"), Peer(self.db, "t")
        arrays, labels = peer.fetch(training=True)
        peer.fit(arrays, labels)
        [(kind, X)] = arrays.items()
        asked = self.db.sql("SELECT * EXCLUDE (label) FROM t").to_arrow_table().to_pylist()
        ours, _ = best(lambda: [model.predict_one(each) for each in asked])
        theirs, _ = best(lambda: [peer.estimators[kind].predict_proba(X[i : i + 1]) for i in range(len(X))])
        row("`predict_one`, 1,000 calls", "one-row `predict_proba`", ours, theirs, 5)

        compile_package()
        path = self.folder / "small.duckdb"
        self.db.execute(f"ATTACH '{path}' AS small; CREATE TABLE small.t AS FROM t; DETACH small")
        script = f"import duckdb, peer; p = peer.Peer(duckdb.connect({str(path)!r}), 't'); p.fit(*p.fetch(training=True))"
        theirs, _ = best(lambda: _run("-c", script + "; p.predict(p.fetch(training=False)[0])"), 5)
        for command in (["train", "--replace"], ["predict"]):
            ours, _ = best(lambda c=command: _run("-m", "sqlnb", *c, "--table", "t", "--db", str(path)), 5)
            row(
                f"`sqlnb {command[0]}`, 1,000 x 20 strings", "a script that imports the peer", ours, theirs, 3
            )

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
    names = ["strings", "doubles", "text", "auto", "wide", "classes", "shapes", "small", "scale"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(names)}; default: all")
    parser.add_argument("--data", type=Path)
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the numbers of rows, but not the jobs' names"
    )
    parser.add_argument("--repeat", type=int, default=2, help="each time is the best of this many")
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
