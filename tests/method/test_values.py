"""A value is the same category or class whatever type it comes in."""

from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest
from oracle import close, probabilities

import sqlnb
from sqlnb import SqlnbError
from sqlnb.core.render import select_sql
from sqlnb.core.types import Reading
from sqlnb.engines.connect import connect
from sqlnb.inputs.opening import open_source
from sqlnb.inputs.source import Input
from sqlnb.method.python_values import value_text

SINGLE = {"duckdb": "FLOAT", "postgresql": "REAL", "mariadb": "FLOAT", "mysql": "FLOAT", "spark": "FLOAT"}
WIDEST = {"duckdb": "HUGEINT", "postgresql": "NUMERIC", "mariadb": "DECIMAL(65,0)", "mysql": "DECIMAL(65,0)"}


def create(box, name, kind, values, labels="abcdefgh"):
    """A table of x and label. The values go in as literals, which no driver rounds."""
    box.create(name, {"x": kind, "label": "VARCHAR"})
    spelled = (
        f"CAST('{x}' AS {box.types.get(kind, kind)})" if box.engine == "spark" else f"'{x}'" for x in values
    )
    rows = ", ".join(f"({x}, '{label}')" for x, label in zip(spelled, labels, strict=False))
    box.sql(f"INSERT INTO {name} VALUES {rows}")


def spellings(box, kind, values, reading):
    """What a model would store for each value."""
    create(box, "spelled", kind, values, range(len(values)))
    with connect(box.db).session() as db, open_source(db, Input(table="spelled")) as source:
        cells = [source.kept("label"), source.read({"x": reading})["x"].text]
        found = dict(db.fetch(select_sql(db.dialect, cells, source.relation)))
    box.sql("DROP TABLE spelled")
    return [found[str(i)] for i in range(len(values))]


def right(model, **rows):
    """Whether each row is given its own label."""
    return {row["prediction"] == row["label"] for row in model.predict(**rows).to_dicts()} == {True}


@pytest.mark.engines(*SINGLE)
def test_a_32_bit_float_is_spelled_as_it_prints(box):
    typed = [
        "0.1",
        "-0.7",
        "0",
        "3",
        "1.2345678",
        "1.2345679",
        "0.104274996",
        "30000000000",
        "1.5e-05",
        "1e+30",
    ]
    assert spellings(box, SINGLE[box.engine], typed, Reading.NUMBER) == typed
    assert [value_text(np.float32(x), Reading.NUMBER) for x in typed] == typed


@pytest.mark.engines("duckdb", "postgresql", "mariadb", "mysql")
def test_a_32_bit_float_matches_other_numbers(box, tmp_path):
    for name, kind in {"singles": SINGLE[box.engine], "doubles": "DOUBLE", "exact": "DECIMAL(4,2)"}.items():
        create(box, name, kind, [0.1, 0.7])
    (file := tmp_path / "x.csv").write_text("x,label\n0.1,a\n0.70,b\n")
    model = sqlnb.train(box.db, table="singles", categorical="x")
    assert all(right(model, table=name) for name in ("singles", "doubles", "exact")) and right(
        model, file=file
    )
    assert {model.predict_one({"x": x}).prediction for x in (0.7, np.float32(0.7), Decimal("0.70"))} == {"b"}

    by_label = sqlnb.train(box.db, table="singles", target="x", model="labels", priors="0.1=1,0.7=1")
    by_label.update(table="doubles", again=True)
    assert by_label.class_counts == {0.1: 2, 0.7: 2}


@pytest.mark.parametrize("dtype", ["float32", object])
def test_a_32_bit_float_in_a_data_frame(dtype):
    x = pd.Series([np.float32(0.1), np.float32(0.7), None], dtype=dtype)
    model = sqlnb.train(pd.DataFrame({"x": x, "label": list("aba")}), categorical="x")
    assert model.predict_one({"x": 0.7}).prediction == "b"


@pytest.mark.engines("duckdb", "postgresql", "mariadb", "mysql", "spark")
def test_a_decimal_keeps_every_digit(box):
    typed = ["0.1", "0.10000000000000000001", "-0.30000000000000004", "0", "100", "1.5e-05", "1" * 18]
    plain = [f"{Decimal(x):f}" for x in typed]
    assert spellings(box, "DECIMAL(38,20)", plain, Reading.NUMBER) == typed
    assert [value_text(Decimal(f"{Decimal(x):.20f}"), Reading.NUMBER) for x in typed] == typed
    assert spellings(box, "DECIMAL(20,20)", plain[:3], Reading.NUMBER) == typed[:3]


@pytest.mark.everywhere
def test_a_string_of_digits_keeps_every_digit(box):
    typed = {"9007199254740993": "9007199254740993", "-" + "9" * 40: "-" + "9" * 40, "07": "7", "1.50": "1.5"}
    assert spellings(box, "VARCHAR", list(typed), Reading.NUMBER) == list(typed.values())


@pytest.mark.engines(*WIDEST)
def test_huge_whole_numbers_stay_apart(box, tmp_path):
    huge = [-(2**127), 10**38 - 1, 10**38 + 1, 10**38 + 2]
    create(box, "t", WIDEST[box.engine], huge)
    (file := tmp_path / "x.csv").write_text(f"x,label\n{huge[2]},c\n{huge[3]},d\n")
    model = sqlnb.train(box.db, table="t", categorical="x")
    assert right(model, table="t") and right(model, file=file)
    assert [model.predict_one({"x": x}).prediction for x in huge] == list("abcd")

    by_label = sqlnb.train(box.db, table="t", target="x", model="labels")
    by_label.update(query="SELECT 7 AS x, 'e' AS label")
    assert set(by_label.classes) == {*huge, 7}
    assert all(row["prediction"] == row["x"] for row in by_label.predict(table="t").to_dicts())


@pytest.mark.everywhere
def test_a_time_has_one_spelling(box):
    typed = {
        "2024-05-10": "2024-05-10",
        "2024-05-10 00:00:00.000000": "2024-05-10",
        "2024-05-10T00:00": "2024-05-10",
        "2024-05-10T00:10": "2024-05-10 00:10:00",
        "2024-05-10 10:30:00.000": "2024-05-10 10:30:00",
        "2024-05-10 00:00:00.50": "2024-05-10 00:00:00.5",
        "10:30:00.0": "10:30:00",
        "2024-05-10 10:30-11:30": "2024-05-10 10:30-11:30",
        "10.05.2020": "10.05.2020",
    }
    if box.engine in ("duckdb", "sqlite", "postgresql", "clickhouse", "trino"):
        typed |= {
            "2024-05-10 02:00:00+02:00": "2024-05-10",
            "2024-05-10T10:00:00.50Z": "2024-05-10 10:00:00.5",
        }
    assert spellings(box, "VARCHAR", list(typed), Reading.TIME) == list(typed.values())
    assert [value_text(text, Reading.TIME) for text in typed] == list(typed.values())


@pytest.mark.parametrize("trained", ["days", "stamps"])
def test_a_date_is_its_midnight(box, trained):
    create(box, "days", "DATE", ["2024-05-01", "2024-05-02"])
    stamp = "DATETIME(6)" if box.engine in ("mariadb", "mysql") else "TIMESTAMP"
    create(box, "stamps", stamp, ["2024-05-01 00:00:00", "2024-05-02 00:00:00"])
    model = sqlnb.train(box.db, table=trained, categorical="x")
    assert right(model, table="days") and right(model, table="stamps")
    midnight = datetime(2024, 5, 2)
    forms = [midnight, midnight.date(), pd.Timestamp(midnight), np.datetime64(midnight, "ns"), str(midnight)]
    assert {model.predict_one({"x": x}).prediction for x in forms} == {"b"}
    assert model.predict_one({"x": midnight + timedelta(hours=1)}).probability == 0.5

    if trained == "days":
        by_label = sqlnb.train(box.db, table="days", target="x", model="labels")
        by_label.update(table="stamps", again=True)
        assert by_label.class_counts == {date(2024, 5, 1): 2, date(2024, 5, 2): 2}


def test_dates_in_files_frames_and_the_macro(duck, tmp_path):
    create(duck, "stamps", "TIMESTAMP", ["2024-05-01", "2024-05-02"])
    (file := tmp_path / "x.csv").write_text("x,label\n2024-05-01,a\n2024-05-02 00:00:00,b\n")
    for rows in ({"table": "stamps"}, {"file": file}):
        model = sqlnb.train(duck.db, **rows, categorical="x", model="m", replace=True)
        assert right(model, file=file) and right(model, data=duck.db.table("stamps").df())
        assert duck.sql("SELECT prediction FROM m_predict('stamps') ORDER BY x") == [("a",), ("b",)]


@pytest.mark.engines("duckdb", "postgresql")
def test_a_zoned_time_does_not_depend_on_the_session(box):
    def move_to(zone):
        where = "" if box.engine == "duckdb" else f"ALTER DATABASE {box.database} "
        box.sql(f"{where}SET timezone = '{zone}'")

    create(box, "t", "TIMESTAMPTZ", ["2024-05-01 00:00:00+00", "2024-05-01 12:00:00+02"])
    move_to("Asia/Kolkata")
    model = sqlnb.train(box.db, table="t", categorical="x")
    by_label = sqlnb.train(box.db, table="t", target="x", model="labels")
    move_to("America/New_York")
    noon = datetime(2024, 5, 1, 12, tzinfo=timezone(timedelta(hours=2)))
    assert set(model.predict(table="t", keep=[]).to_pandas()["prediction"]) == {"a", "b"}
    assert model.predict_one({"x": noon}).prediction == "b"
    assert by_label.classes == [datetime(2024, 5, 1, tzinfo=UTC), noon]
    by_label.predict(table="t", into="scored")
    assert box.sql("SELECT COUNT(*) FROM scored WHERE prediction = x") == [(2,)]


def test_a_word_among_numbers_is_never_counted(box):
    cells = ["1.5", "2.5", " ", "N/A", "nan", None] * 200
    box.create("t", {"x": "VARCHAR", "label": "VARCHAR"}, zip(cells, "ab" * 600, strict=True))
    model = sqlnb.train(box.db, table="t", gaussian="x")
    box.insert("t", [("12 kg", "a")])
    for count in (model.update, model.forget, partial(sqlnb.train, box.db, gaussian="x", replace=True)):
        with pytest.raises(SqlnbError, match=r"'x' does not hold numbers.*'12 kg'"):
            count(table="t")
    assert sqlnb.load(box.db).class_counts == {"a": 600, "b": 600}


def test_a_word_among_booleans_is_never_counted(duck):
    model = sqlnb.train(duck.db, query="FROM (VALUES (1.5, true), (2.5, false)) AS t (x, label)")
    model.update(query="SELECT 2 AS x, 'Yes' AS label")
    with pytest.raises(SqlnbError, match=r"true or false.*'maybe'"):
        model.update(query="SELECT 2 AS x, 'maybe' AS label")


@pytest.mark.engines("sqlite")
@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
def test_a_word_in_a_column_declared_as_numbers(box):
    create(box, "t", "REAL", [1.5, 2.5, "12 kg", "n/a"])
    with pytest.raises(SqlnbError, match="'12 kg'"):
        sqlnb.train(box.db, table="t")


@pytest.mark.engines("duckdb", "postgresql")
def test_32_bit_floats_in_exports_the_macro_and_bins(box):
    create(box, "t", SINGLE[box.engine], [0.1, 0.7])
    model = sqlnb.train(box.db, table="t", categorical="x")
    assert sorted(row[:2] for row in box.sql(model.export("sql", keep=["label"]))) == [("a", "a"), ("b", "b")]
    assert model.predict_one({"x": float(np.float32(0.7))}).prediction == "b"
    if box.engine == "duckdb":
        assert box.sql("SELECT bool_and(prediction = label) FROM t_nb_predict('t')") == [(True,)]

    create(box, "around", "DOUBLE", [0.6, 0.8] * 20, "ab" * 20)
    binned = sqlnb.train(box.db, table="around", binned="x")
    assert right(binned, table="t") and binned.predict_one({"x": np.float32(0.7)}).prediction == "b"


@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
@pytest.mark.parametrize("trained_as", ["INTEGER", "DOUBLE", "DECIMAL(6,2)"])
def test_numbers_compare_by_value(box, trained_as):
    box.create("t", {"x": trained_as, "y": "VARCHAR"}, [(1, "A"), (2, "B")] * 2)
    model = sqlnb.train(box.db, table="t")
    assert sorted(box.sql("SELECT value FROM t_nb_counts")) == [("1",), ("2",)]
    for i, asked_as in enumerate(["INTEGER", "DOUBLE", "DECIMAL(6,2)", "VARCHAR"]):
        values = {"INTEGER": [2, 3], "VARCHAR": ["2.0", "two"]}.get(asked_as, [2, 1.75])
        box.create(f"ask{i}", {"id": "INTEGER", "x": asked_as}, enumerate(values))
        assert probabilities(model, f"ask{i}") == close([0.25, 0.75, 0.5, 0.5])
    for x in (2, 2.0, "2.00", Decimal("2.0")):
        assert model.predict_one({"x": x}).probabilities == close({"A": 0.25, "B": 0.75})


def test_integers_beyond_doubles_stay_apart(box):
    box.create(
        "ask", {"id": "INTEGER", "x": "BIGINT", "y": "VARCHAR"}, [(i, 2**62 + i, "AB"[i]) for i in (0, 1)] * 2
    )
    model = sqlnb.train(box.db, table="ask", features="x")
    assert probabilities(model) == close([0.75, 0.25] * 2 + [0.25, 0.75] * 2)
    assert model.predict_one({"x": 2**62 + 1}).prediction == "B"


@pytest.mark.parametrize("number", ["10::DOUBLE", "10.00", "10"])
def test_the_macro_reads_numbers_as_predict_does(duck, number):
    duck.create("t", {"x": "VARCHAR", "y": "VARCHAR"}, [("10", "b"), ("1", "a")])
    duck.sql(f"CREATE TABLE ask AS SELECT {number} AS x")
    direct = sqlnb.train(duck.db, table="t").predict(table="ask", keep=[]).fetch()[1]
    assert (
        duck.sql("SELECT prediction, probability FROM t_nb_predict('ask')") == [close(("b", 2 / 3))] == direct
    )


def test_collation_does_not_join_values(duck):
    duck.sql("CREATE TABLE ask (id INT, c VARCHAR COLLATE NOCASE, y VARCHAR COLLATE NOCASE)")
    duck.insert("ask", [(0, "a", "k"), (1, "A", "K")])
    duck.sql("SET default_collation = 'nocase'")
    model = sqlnb.train(duck.db, table="ask")
    assert model.classes == ["K", "k"]
    assert probabilities(model) == close([1 / 3, 2 / 3, 2 / 3, 1 / 3])
    assert duck.sql("SELECT prediction FROM ask_nb_predict('ask') ORDER BY id") == [("k",), ("K",)]
