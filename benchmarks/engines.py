"""sqlnb inside PostgreSQL, MariaDB and SQLite, beside taking the rows out to scikit-learn.

    python benchmarks/engines.py [ENGINE ...] [--scale 0.1] [--repeat 3]

Each server is a private one with its default settings, started as the tests start it. Both sides predict
a label and its probability for every row into a new table.
"""

import argparse
import io
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import sqlalchemy
from common import header, median, row
from databases import database
from floors import FLOORS
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OrdinalEncoder
from tables import generated

import sqlnb

#: The least ratio to the fastest peer.
TARGET = 2.5


def run(engine, statement):
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        result = connection.exec_driver_sql(statement)
        return result.fetchall() if result.returns_rows else None


class Usual:
    """pandas.read_sql, OrdinalEncoder, CategoricalNB, and to_sql."""

    name = "`read_sql`, `OrdinalEncoder`, scikit-learn"

    def __init__(self, engine):
        self.engine = engine

    def train(self):
        frame = pd.read_sql("SELECT * FROM t", self.engine)
        labels, self.encoder = frame.pop("label"), OrdinalEncoder()
        self.model = CategoricalNB().fit(self.encoder.fit_transform(frame), labels)

    def predict(self):
        frame = pd.read_sql("SELECT * FROM t", self.engine).drop(columns="label")
        p = self.model.predict_proba(self.encoder.transform(frame))
        scored = pd.DataFrame(
            {"prediction": self.model.classes_[p.argmax(axis=1)], "probability": p.max(axis=1)}
        )
        scored.to_sql("theirs", self.engine, index=False, if_exists="replace", chunksize=100_000)


class Copy(Usual):
    """COPY out to Arrow, dictionary encoding, CategoricalNB, and COPY in."""

    name = "COPY, Arrow, scikit-learn"

    def fetch(self):
        with self.engine.connect() as connection:
            cursor = connection.connection.cursor()
            with cursor.copy("COPY t TO STDOUT (FORMAT csv, HEADER)") as copy:
                return pyarrow.csv.read_csv(pa.BufferReader(b"".join(copy)))

    def store(self, name, columns, table):
        pyarrow.csv.write_csv(table, text := io.BytesIO())
        with self.engine.begin() as connection:
            connection.exec_driver_sql(f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({columns})")
            with connection.connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER)") as copy:
                copy.write(text.getbuffer())

    def train(self):
        table = self.fetch()
        encoded = {name: pc.dictionary_encode(table[name]).combine_chunks() for name in table.column_names}
        labels = encoded.pop("label")
        self.labels, self.values = labels.dictionary, {name: x.dictionary for name, x in encoded.items()}
        codes = np.stack([x.indices.to_numpy() for x in encoded.values()]).T
        self.model = CategoricalNB().fit(codes, labels.indices.to_numpy())

    def predict(self):
        table = self.fetch()
        codes = [pc.index_in(table[name], values).to_numpy() for name, values in self.values.items()]
        p = self.model.predict_proba(np.stack(codes).T)
        scored = pa.table({"prediction": self.labels.take(p.argmax(axis=1)), "probability": p.max(axis=1)})
        self.store("theirs", "prediction text, probability float8", scored)


def fill(name, engine, table):
    if name == "postgresql":
        Copy(engine).store("t", ", ".join(f"{column} text" for column in table.column_names), table)
        run(engine, "VACUUM ANALYZE t")
    else:
        strings = sqlalchemy.String(20)
        table.to_pandas().to_sql("t", engine, index=False, dtype=strings, chunksize=50_000)


def compare(name, url, table, options):
    engine = sqlalchemy.create_engine(url)
    fill(name, engine, table)
    title = f"{name} {'.'.join(map(str, engine.dialect.server_version_info[:2]))}, {len(table):,} rows"
    train = median(lambda: sqlnb.train(url, table="t", model="m", replace=True), options.repeat)

    def score():
        run(engine, "DROP TABLE IF EXISTS ours")
        sqlnb.load(url, "m").predict(table="t", keep=[], into="ours")

    predict = median(score, options.repeat)
    floor = FLOORS[name](partial(run, engine), table.column_names[:-1])
    least = floor.seconds(partial(median, repeat=options.repeat))
    for peer in [Copy(engine)] * (name == "postgresql") + [Usual(engine)]:
        row(f"train, {title}", peer.name, train, median(peer.train, options.repeat), TARGET, least[0])
        row(f"predict, {title}", peer.name, predict, median(peer.predict, options.repeat), TARGET, least[1])
        # The priors are smoothed on one side only, so the probabilities are close and not equal.
        ours, theirs = (run(engine, f"SELECT AVG(probability) FROM {t}")[0][0] for t in ("ours", "theirs"))
        assert abs(ours - theirs) < 1e-3, (ours, theirs)
    engine.dispose()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("engines", nargs="*", default=["postgresql", "mariadb", "sqlite"])
    parser.add_argument("--scale", type=float, default=1, help="of one million rows")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    table = duckdb.sql(generated(int(1_000_000 * options.scale), ["string"] * 20)).to_arrow_table()
    header("scikit-learn", "pandas", "sqlalchemy")
    for name in options.engines:
        with tempfile.TemporaryDirectory() as folder, database(name, Path(folder)) as box:
            compare(name, box.db, table, options)


if __name__ == "__main__":
    main()
