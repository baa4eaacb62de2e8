"""Training and predicting on files, through Python and the command line."""

import csv
import gzip
import io
import json
import random
import subprocess
import sys

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from interrupts import interrupted
from sklearn.naive_bayes import GaussianNB

import sqlnb
from sqlnb.core.errors import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")

HEADER = ["city", "income", "code", "joined", "label"]
_rng = random.Random(0)
ROWS = [
    [
        _rng.choice(["Zürich", "Paris, TX", "Rome"]),
        f"{_rng.gauss(2000 + 500 * (index % 2), 300):.2f}",
        _rng.choice(["007", "7", "010"]),
        f"2024-01-{index % 28 + 1:02}",
        ["yes", "no"][index % 2],
    ]
    for index in range(40)
]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def save(tmp_path):
    def save(text, name="data.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def answers(model, file, **keywords):
    return model.predict(file=file, keep=[], proba=True, **keywords).fetch()[1]


def run(folder, *args, python=("-m", "sqlnb"), **keywords):
    done = subprocess.run([sys.executable, *python, *args], cwd=folder, capture_output=True, **keywords)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_every_format_gives_the_same_model_and_predictions(duck, save, tmp_path):
    clean = save(as_csv([HEADER, *ROWS]))
    german = [
        [f" {city} ", income.replace(".", ","), code, ".".join(day.split("-")[::-1]), label, ""]
        for city, income, code, day, label in ROWS
    ]
    typed = [[city, float(income), *rest] for city, income, *rest in ROWS]
    book = openpyxl.Workbook()
    for row in [HEADER, *typed]:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    duckdb.execute(f"COPY (FROM read_csv('{clean}', types = {{label: 'TEXT'}})) TO '{tmp_path}/data.parquet'")
    files = [
        save(
            "\ufeff" + as_csv([[name.upper() for name in HEADER], [], *german], delimiter=";"), "german.csv"
        ),
        save("\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in typed), "data.jsonl"),
        tmp_path / "data.xlsx",
        tmp_path / "data.parquet",
    ]
    model = sqlnb.train(duck.db, file=clean)
    assert duck.sql("FROM data_nb_features ORDER BY 1") == [
        ("city", "categorical"),
        ("code", "categorical"),
        ("income", "gaussian"),
    ]
    assert duck.sql("SELECT DISTINCT value FROM data_nb_counts WHERE feature = 'code' ORDER BY 1") == [
        ("007",),
        ("010",),
        ("7",),
    ]
    expected = [pytest.approx(row, abs=1e-12) for row in answers(model, clean)]
    for file in files:
        assert answers(model, file) == expected, file.name
        assert answers(sqlnb.train(duck.db, file=file, model="other", replace=True), clean) == expected, (
            file.name
        )


def test_numbers_from_a_file_agree_with_scikit_learn(duck, save):
    file = save(
        as_csv([["x", "label"], *([row[1].replace(".", ","), row[4]] for row in ROWS)], delimiter=";")
    )
    x, y = [[float(row[1])] for row in ROWS], [row[4] for row in ROWS]
    expected = GaussianNB().fit(x, y).predict_proba(x)[:, 1]
    assert [row[-1] for row in answers(sqlnb.train(duck.db, file=file), file)] == pytest.approx(
        expected, abs=1e-9
    )


def test_prediction_reads_the_models_kinds_and_keeps_the_files_text(duck, save):
    model = sqlnb.train(duck.db, file=save("code,x,label\n007,1.5,T\n7,2.5,F\n007,1.0,T\n7,3,F\n"))
    rows = model.predict(file=save("code,x\n7, 2.50\n", "a.csv")).fetch()[1]
    assert rows == [
        ("7", " 2.50", "F", pytest.approx(model.predict_one({"code": "7", "x": 2.5}).probability))
    ]
    with pytest.raises(SqlnbError, match=r"line 3 .* 'about 2'"):
        answers(model, save("code,x\n7,1\n7,about 2\n"))


def test_an_unknown_value_in_another_case_is_the_one_known_value(box, save):
    rows = [("Paris", "a"), ("Paris", "a"), ("rome", "b"), ("Rome", "a"), ("Oslo ", "b"), ("it's", "b")]
    box.create("t", {"city": "VARCHAR", "label": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="t", categorical=["city"])
    meant = {"PARIS": "Paris", "rome": "rome", "Rome": "Rome", "ROME": None, "Oslo": "Oslo ", "IT'S": "it's"}
    with pytest.warns(SqlnbWarning, match="'ROME', where the model knows 'Rome', 'rome'"):
        got = model.predict(file=save("city\n" + "\n".join(meant)), proba=True).to_dicts()
    assert [row["city"] for row in got] == list(meant)
    assert [row["p_a"] for row in got] == pytest.approx(
        [model.predict_one({"city": city}).probabilities["a"] for city in meant.values()]
    )


@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_each_column_is_respelled_and_cleaned_by_itself(duck, save, tmp_path, name):
    model = sqlnb.train(duck.db, file=save("a,b,c,label\nx,X,true,1\ny,Y,?,2\n"), categorical="a,b,c")
    rows = "VALUES ('X', NULL, NULL), (NULL, 'y', NULL), (NULL, NULL, true), ('y', 'Y ', NULL)"
    duck.sql(f"COPY (FROM ({rows}) AS t (a, b, c)) TO '{tmp_path / name}'")
    got = model.predict(file=tmp_path / name, proba=True).to_dicts()
    assert [row["p_1"] for row in got] == pytest.approx([2 / 3, 1 / 3, 2 / 3, 1 / 5])


def test_a_model_of_combinations_forgives_case_too(duck, save):
    rows = [
        (a, b, int((a == "R&D") == (b == "x | y"))) for a in ("R&D", "Sales") for b in ("x | y", "z\\")
    ] * 100
    file = save(as_csv([("a", "b", "label"), *rows]))
    model = sqlnb.train(duck.db, file=file, auto=True)
    shouted = save(file.read_text().upper(), "shouted.csv")
    assert [row[0] for row in answers(model, shouted)] == [row[2] for row in rows]


def test_training_names_spellings_that_differ_by_case(duck, save):
    file = save("city,label\nParis,yes\nPARIS,Yes\nRome,no\nRome,no\n")
    with pytest.warns(SqlnbWarning) as caught:
        model = sqlnb.train(duck.db, file=file)
    assert "'Yes' as 'yes'" in str(caught[0].message) and "'PARIS', 'Paris'" in str(caught[1].message)
    assert model.class_counts == {"no": 2, "yes": 2}
    with pytest.warns(SqlnbWarning) as caught:
        model.update(file=save("city,label\nRome.,no\n", "more.csv"))
    assert "'Rome', 'Rome.'" in str(caught[-1].message)


def test_a_column_without_a_name_is_no_feature(duck, save):
    model = sqlnb.train(duck.db, file=save(",city,label,\n0,Rome,a,\n1,Oslo,b,spilt\n5,Rome,a,\n"))
    assert duck.sql("SELECT feature FROM data_nb_features") == [("city",)]
    assert answers(model, save("city\nOslo\n", "new.csv"))[0][0] == "b"


def test_rows_keep_their_order_across_files_and_row_groups(duck, save, tmp_path):
    duck.sql("SET threads = 4")
    model = sqlnb.train(duck.db, file=save("w,label\nx,a\ny,b\n"))
    for part in range(2):
        save("n,w\n" + "".join(f"{part}-{n},{'xy'[n % 3 > 0]}\n" for n in range(130_000)), f"part{part}.csv")
    model.predict(file=tmp_path / "part*.csv", keep=["n"], output=tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as stream:
        assert [row[:2] for row in csv.reader(stream)][1:] == [
            [f"{part}-{n}", "ab"[n % 3 > 0]] for part in range(2) for n in range(130_000)
        ]


def test_ctrl_c_stops_the_parsing_of_a_large_file(duck, tmp_path):
    file = tmp_path / "large.csv.gz"
    file.write_bytes(gzip.compress(b"x,label\n") + gzip.compress(b"red,a\nblue,b\n" * 100_000) * 3_000)
    with interrupted(within=5):
        sqlnb.train(duck.db, file=file)


def test_the_command_line(tmp_path):
    text = "=a\tcafé\n-5\tthé\n=a\tcafé\n".encode("cp1252")
    reading = ["--file", "-", "--no-header", "--encoding", "cp1252"]
    status, _, said = run(tmp_path, "train", "--file", "-", "--target", "column1", input=text)
    assert (status, "--encoding" in said, "Traceback" in said) == (1, True, False)
    assert run(tmp_path, "train", *reading, "--target", "column1", input=text)[0] == 0
    status, printed, _ = run(tmp_path, "predict", *reading, input=text)
    assert [row[:3] for row in csv.reader(io.StringIO(printed))] == [
        ["column1", "column2", "prediction"],
        ["'=a", "café", "'=a"],
        ["-5", "thé", "-5"],
        ["'=a", "café", "'=a"],
    ]
    assert run(tmp_path, "predict", *reading, "--output", "out.csv", input=text)[0] == 0
    assert (tmp_path / "out.csv").read_text(encoding="utf-8") == printed
    status, _, said = run(
        tmp_path, "predict", "--file", "out.csv", "--prefix", "n", "--output", "out.csv", "--replace"
    )
    assert (status, "an input" in said) == (1, True)


#: The command as on Windows, where Python writes to a pipe in the local code page and Typer expands patterns.
AS_ON_WINDOWS = """
import os, sys, types, typer.core, sqlnb.cli
sys.stdout.reconfigure(encoding="cp1252", newline="\\r\\n")
typer.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
sqlnb.cli.main()
"""


def test_patterns_and_redirected_output_on_windows(save, tmp_path):
    sqlnb.train(tmp_path / "sqlnb.duckdb", file=save("city,label\n東京,a\nZürich,b\n"))
    save("city\n東京\n", "leads-1.csv")
    save('city\nZürich\n"a\nb"\n', "leads-2.csv")
    status, printed, _ = run(tmp_path, "predict", "--file", "leads-*.csv", python=["-c", AS_ON_WINDOWS])
    rows = [row[:2] for row in csv.reader(io.StringIO(printed))]
    assert (status, rows[1:]) == (0, [["東京", "a"], ["Zürich", "b"], ["a\nb", "a"]])


def test_the_file_on_standard_input_is_not_replaced(save, tmp_path):
    file = save(text := "city,label\nRome,a\nOslo,b\n")
    sqlnb.train(tmp_path / "sqlnb.duckdb", file=file)
    with file.open() as stdin:
        status, _, said = run(tmp_path, "predict", "--file", "-", "--output", file, "--replace", stdin=stdin)
    assert (status, "an input" in said, file.read_text()) == (1, True, text)


def test_the_file_of_costs_is_not_replaced(save):
    file, costs = save("city,label\nRome,a\nOslo,b\n"), save("actual,predicted,cost\na,b,2\n", "costs.csv")
    with pytest.raises(SqlnbError, match="an input"):
        sqlnb.train(file=file).predict(file=file, costs=costs, output=costs, replace=True)


def test_an_index_without_a_name_is_no_feature(tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"x": rng.normal(size=400), "label": np.repeat(["a", "b"], 200)})
    frame = noise.set_axis(np.arange(400) * 7).sample(frac=1, random_state=0)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv")
    assert sqlnb.cross_validate(file=tmp_path / "t.parquet").accuracy < 0.6
    for rows in (
        {"file": tmp_path / "t.csv"},
        {"data": pa.Table.from_pandas(frame)},
        {"data": pd.read_csv(tmp_path / "t.csv")},
        {"data": pl.read_csv(tmp_path / "t.csv")},
        {"db": ":memory:", "query": f"FROM '{tmp_path}/t.parquet'"},
    ):
        assert list(sqlnb.train(**rows).features) == ["x"], rows
    with pytest.warns(SqlnbWarning, match="almost perfectly"):
        named = sqlnb.train(file=tmp_path / "t.parquet", gaussian="__index_level_0__")
    assert list(named.features) == ["x", "__index_level_0__"]
