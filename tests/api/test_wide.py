"""Rows of very many columns or classes: within the limits they train in bounded memory, and past them are refused early."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from oracle import close
from sklearn.feature_extraction.text import CountVectorizer

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def wide(columns, rows=50, classes=2):
    """Integers, doubles and strings in turn, each with a gap."""
    rng, y = np.random.default_rng(0), np.arange(rows) % classes
    kinds = [
        lambda x: pd.array(x, "Int64"),
        lambda x: x + rng.random(rows).round(2),
        lambda x: [f"v{i}" for i in x],
    ]
    frame = pd.DataFrame({f"c{j}": kinds[j % 3](rng.integers(0, 4, rows) + y % 2) for j in range(columns)})
    return frame.mask(np.arange(rows)[:, None] == np.arange(columns) % rows).assign(label=y)


@pytest.mark.slow
@pytest.mark.parametrize(("route", "weight"), [("file", None), ("query", "w")])
def test_wide_rows_have_the_counts_of_their_columns_taken_apart(duck, tmp_path, route, weight):
    rows = wide(330).assign(**{"w": np.arange(50) % 3 + 0.5} if weight else {})
    rows.to_csv(tmp_path / "wide.csv", index=False)
    duck.db.execute("CREATE TABLE t AS FROM rows")

    def counts(model):
        return [
            dict(duck.sql(f"SELECT concat_ws('|', feature, {key}), {x} FROM {model}_{view}"))
            for view, key, x in (("counts", "value, label", "n"), ("gaussians", "label", "variance"))
        ]

    expected = [{}, {}]
    for start in (0, 165):
        features = [f"c{j}" for j in range(start, start + 165)]
        sqlnb.train(duck.db, table="t", features=features, weight=weight, model="apart", replace=True)
        expected = [old | new for old, new in zip(expected, counts("apart"), strict=True)]
    given = {"file": tmp_path / "wide.csv", "query": "FROM t"}[route]
    sqlnb.train(duck.db, **{route: given}, weight=weight, model="whole")
    assert counts("whole") == list(map(close, expected))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_a_file_of_a_thousand_integer_columns_trains_in_half_a_gigabyte(tmp_path):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.integers(0, 5, (50, 1001))).add_prefix("c").to_csv(tmp_path / "wide.csv", index=False)
    script = """
import duckdb, sqlnb
model = sqlnb.train(duckdb.connect(config={"threads": 2, "memory_limit": "2GB"}), file="wide.csv", target="c0")
print(len(model.features), open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    features, kilobytes = map(int, done.stdout.split())
    assert features == 1000 and kilobytes < 500_000


def test_too_many_columns_are_refused_before_the_rows_are_read(tmp_path):
    path, names = tmp_path / "wide.csv", [f"c{j}" for j in range(6000)]
    path.write_text(f"{','.join(names)},label\n" + f"{'1,' * 6000}a\n" * 3 + "a row,that is too short\n")
    with pytest.raises(SqlnbError, match="at most 5,000 columns"):
        sqlnb.train(file=path)


@pytest.mark.parametrize("auto", [False, True])
@pytest.mark.parametrize(("classes", "refusal"), [(2_001, "2,000 classes"), (1_700, "times 1,700 classes")])
def test_too_many_classes_are_refused_before_the_columns_are_read(tmp_path, auto, classes, refusal):
    rows = wide(60, rows=2_100, classes=classes).astype({"c1": object})
    rows.loc[2_000, "c1"] = "a stray word, which reading the column would refuse"
    rows.to_csv(tmp_path / "wide.csv", index=False)
    with pytest.raises(SqlnbError, match=refusal):
        sqlnb.train(file=tmp_path / "wide.csv", auto=auto)


def test_columns_that_are_left_out_do_not_count_towards_the_limit():
    n = 4_000
    others = {f"id{j}": [f"k{i}" for i in range(n)] for j in range(25)}
    others |= {f"day{j}": pd.to_datetime(np.arange(n) // 50, unit="D") for j in range(25)}
    rows = pd.DataFrame({**others, "empty": None, "x": np.arange(n) % 2, "label": np.arange(n) % 2_000})
    assert list(sqlnb.train(rows).features) == ["x"]


@pytest.mark.slow
def test_auto_on_serial_codes_in_many_classes():
    rows = pd.DataFrame({"invoice": [f"INV-{i}" for i in range(6_000)], "label": np.arange(6_000) % 200})
    # A code's last two digits leave two classes.
    assert sqlnb.train(rows, auto=True).predict_one({"invoice": "INV-6123"}).prediction % 100 == 23


@pytest.mark.parametrize("ngrams", [1, 2])
def test_long_documents_are_each_counted_once(duck, ngrams):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{x}" for x in rng.integers(0, 9, 300)) for _ in range(40)]
    duck.create(
        "t", {"x": "VARCHAR", "y": "INTEGER"}, [(x, i % 2) for i, x in enumerate([*texts, *texts, None])]
    )
    sqlnb.train(duck.db, table="t", text="x", ngrams=ngrams)
    peer = CountVectorizer(ngram_range=(1, ngrams)).fit(texts)
    expected = dict(
        zip(peer.get_feature_names_out(), 2 * peer.transform(texts).toarray().sum(axis=0), strict=True)
    )
    assert dict(duck.sql("SELECT value, sum(n) FROM t_nb_counts GROUP BY value")) == expected


@pytest.mark.slow
def test_auto_on_many_copies_of_a_column_that_decides_the_class():
    i = np.arange(400)
    rows = pd.DataFrame({f"c{j}": i % 7 / 3 if j % 2 else i % 2 for j in range(50)}).assign(label=i % 2)
    assert sqlnb.train(rows, auto=True).evaluate(data=rows).accuracy == 1
