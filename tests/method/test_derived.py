"""Features that are derived from a column: the parts of a time, the keys of JSON, and runs of characters."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from oracle import close
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

JSON_TYPES = {"duckdb": "JSON", "postgresql": "JSONB", "mysql": "JSON"}
TIME_TYPES = {"mysql": "DATETIME", "mariadb": "DATETIME"}


def counts(box):
    return {tuple(row[:3]): row[3] for row in box.sql("SELECT feature, value, label, n FROM t_nb_counts")}


def by_table(model, table="t", label="A"):
    rows = model.predict(table=table, keep=["i"], proba=True).to_dicts()
    return [row[f"p_{label}"] for row in sorted(rows, key=lambda row: row["i"])]


def by_row(model, column, cells):
    return [model.predict_one({column: cell}).probabilities["A"] for cell in cells]


#: Each with its hour, weekday, day and month, in UTC.
TIMES = {
    "2024-02-29": (0, 4, 29, 2),
    "2024-03-03 23:59:59.999": (23, 7, 3, 3),
    "2024-12-30T07:05": (7, 1, 30, 12),
    "2024-01-01T00:30:00+02:00": (22, 7, 31, 12),
    "2024-06-30 20:45:00-0330": (0, 1, 1, 7),
    "2024-06-15 10:00:00-04": (14, 6, 15, 6),
    "2024-06-15T10:00:00Z": (10, 6, 15, 6),
    "2023-02-29": None,
    "31/12": None,
    "2460000": None,
    "": None,
}


def test_the_parts_of_times_that_are_strings(box):
    rows = [(i, text, "AB"[i % 2]) for i, text in enumerate(TIMES)]
    box.create("t", {"i": "INTEGER", "at": "VARCHAR", "y": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="t", dates="at", exclude="i")
    names = ["at.hour", "at.weekday", "at.day", "at.month"]
    assert model.features == dict.fromkeys(names, "categorical")
    expected = Counter(
        (name, str(part), label)
        for _, text, label in rows
        for name, part in zip(names, TIMES[text] or (), strict=False)
    )
    assert counts(box) == expected
    assert by_table(model) == close(by_row(model, "at", TIMES))


@pytest.mark.parametrize(
    "written",
    [
        pytest.param(
            ["3/14/2024 1:05 PM", "12/1/24 12:30 am", "01/02/2024, 12:00:59 PM", "2024-07-09 09:15"],
            marks=pytest.mark.everywhere,
        ),
        ["14.03.2024 13:05", "1.12.2024", "02-01-2024 12:00", "9/7/24 9:15"],
        ["2024/3/14 13:05", "2024.12.01", "2024-1-2 12:00 PM", "2024/07/09 9:15"],
    ],
    ids=["month first", "day first", "year first"],
)
def test_other_notations(box, written):
    box.create(
        "t", {"i": "INTEGER", "at": "VARCHAR", "y": "VARCHAR"}, zip(range(4), written, "ABCD", strict=True)
    )
    model = sqlnb.train(box.db, table="t", dates="at", exclude="i,at.weekday")
    parts = {"A": (13, 14, 3), "B": (0, 1, 12), "C": (12, 2, 1), "D": (9, 9, 7)}
    names = ["at.hour", "at.day", "at.month"]
    assert set(counts(box)) == {
        (name, str(x), k) for k in parts for name, x in zip(names, parts[k], strict=True)
    }
    assert by_table(model) == close(by_row(model, "at", written))
    assert model.predict_one({"at": datetime(2025, 3, 14, 13)}).prediction == "A"


def test_the_order_of_day_and_month_is_not_guessed():
    with pytest.raises(sqlnb.SqlnbError, match="the day or the month first"):
        sqlnb.train(pd.DataFrame({"at": ["1/2/2024", "3/4/2024"], "y": [0, 1]}), dates="at")


def test_only_the_parts_that_vary_are_taken_from_a_timestamp(box):
    times = [datetime(2024, 5, 6, 9) + timedelta(days=i % 4, minutes=i) for i in range(12)]
    columns = {"i": "INTEGER", "at": TIME_TYPES.get(box.engine, "TIMESTAMP"), "x": "VARCHAR", "y": "VARCHAR"}
    box.create("t", columns, [(i, str(at), "x", "AB"[at.day > 6]) for i, at in enumerate(times)])
    assert "--dates" in sqlnb.train(box.db, table="t", exclude="i").left_out["at"]
    model = sqlnb.train(box.db, table="t", dates="at", features=[], replace=True)
    assert list(model.features) == ["at.weekday", "at.day"]
    assert by_table(model) == close(by_row(model, "at", times))
    assert model.predict_one({"at": datetime(2031, 1, 6, 3, tzinfo=UTC)}).prediction == "A"


@pytest.mark.engines("duckdb", "postgresql")
def test_a_zone_does_not_follow_the_session(box):
    rows = [(0, "2024-01-01 23:30:00+00", "A"), (1, "2024-01-01 23:30:00-05", "B")]
    box.create("t", {"i": "INTEGER", "at": "TIMESTAMPTZ", "y": "VARCHAR"}, rows)
    zone = "SET TimeZone = 'Asia/Kolkata'"
    box.sql(zone if box.engine == "duckdb" else f"ALTER DATABASE {box.database} {zone}")
    sqlnb.train(box.db, table="t", dates="at", features="at.hour")
    assert counts(box) == {("at.hour", "23", "A"): 1, ("at.hour", "4", "B"): 1}


DOCUMENTS = [
    {"plan": "gold", "seats": 2, "price": 1.5, "paid": True, "tags": ["a b", 'x"y', 7], "café": {"a.b": "é"}},
    {"plan": "gold", "seats": 2, "price": 2.25, "paid": False, "tags": [], "café": {"a.b": "e"}},
    {"plan": "null", "seats": 3, "price": 4.5, "paid": True, "tags": ["a b"], "café": None},
    {"plan": None, "seats": 3, "price": 8.0, "tags": ["a b", "a b"], "it's": 1},
    {"plan": {"odd": None}, "seats": 3, "tags": None},
    {"plan": 12, "seats": 2, "price": 3},
]


@pytest.mark.parametrize("typed", [True, pytest.param(False, marks=pytest.mark.everywhere)])
def test_each_key_of_json_has_a_kind_of_its_own(box, typed):
    cells = [
        *map(json.dumps, DOCUMENTS),
        None,
        "[1]",
        *([] if typed else ["", "{'plan': 'gold'}", '{"plan": "go']),
    ]
    kind = JSON_TYPES.get(box.engine, "VARCHAR") if typed else "VARCHAR"
    box.create(
        "t", {"i": "INTEGER", "d": kind, "y": "VARCHAR"}, [(i, x, "AB"[i % 2]) for i, x in enumerate(cells)]
    )
    model = sqlnb.train(box.db, table="t", json="d", exclude="i")
    assert model.features == {
        "d.café.a.b": "categorical",
        "d.paid": "categorical",
        "d.plan": "categorical",
        "d.price": "gaussian",
        "d.seats": "categorical",
        "d.tags": "text",
    }
    assert "it's" in model.left_out["d.*"]
    assert {key: n for key, n in counts(box).items() if key[0] != "d.price"} == {
        ("d.café.a.b", "é", "A"): 1,
        ("d.café.a.b", "e", "B"): 1,
        ("d.paid", "true", "A"): 2,
        ("d.paid", "false", "B"): 1,
        ("d.plan", "gold", "A"): 1,
        ("d.plan", "gold", "B"): 1,
        ("d.plan", "null", "A"): 1,
        ("d.plan", "12", "B"): 1,
        ("d.seats", "2", "A"): 1,
        ("d.seats", "2", "B"): 2,
        ("d.seats", "3", "A"): 2,
        ("d.seats", "3", "B"): 1,
        ("d.tags", "a b", "A"): 2,
        ("d.tags", "a b", "B"): 2,
        ("d.tags", 'x"y', "A"): 1,
        ("d.tags", "7", "A"): 1,
    }
    assert by_table(model) == close(by_row(model, "d", cells))
    assert by_row(model, "d", DOCUMENTS) == by_row(model, "d", cells[: len(DOCUMENTS)])


@pytest.mark.parametrize("value", ["{'k': v, 'n': {'m': i}}", "map {'k': v, 'n.m': i::VARCHAR}"])
def test_structs_and_maps(duck, value):
    duck.sql(
        f"CREATE TABLE t AS SELECT {value} AS d, v AS y FROM (SELECT 'ab'[1 + range % 2] AS v, 7 AS i FROM range(8))"
    )
    with pytest.raises(sqlnb.SqlnbError, match="--json brings it in"):
        sqlnb.train(duck.db, table="t")
    model = sqlnb.train(duck.db, table="t", json="d")
    assert list(model.features) == ["d.k", "d.n.m"]
    assert duck.sql("SELECT y = prediction, probability FROM t_nb_predict('t')") == [(True, close(5 / 6))] * 8


def test_derived_features_can_be_named_and_what_is_cut_is_said():
    deep = {"a": {"b": {"c": {"d": 1}}}, "rows": [{"x": 1}]}
    cells = [
        json.dumps(
            {"n": i, "note": "x", "at": f"2024-01-0{1 + i % 7}", **deep, **{f"z{i}{j}": 1 for j in range(9)}}
        )
        for i in range(10)
    ]
    frame = pd.DataFrame({"d": cells, "y": [0, 1] * 5})
    model = sqlnb.train(frame, json="d", dates="d.at", categorical="d.n", exclude="d.note,d.at.day")
    assert len(model.features) == 49
    assert model.features["d.n"] == model.features["d.at.weekday"] == "categorical"
    assert "'a.b.c', 'rows'" in model.left_out["d.*"]
    with pytest.raises(sqlnb.SqlnbError, match=r"no column 'd\.nn'"):
        sqlnb.train(frame, json="d", categorical="d.nn")
    with pytest.raises(sqlnb.SqlnbError, match="--dates gets nothing from column 'd'"):
        sqlnb.train(frame, dates="d")


NAMES = {
    "  O'Brien\t& Co ": "^o'brien & co$",
    "STRAẞE": "^strasse$",
    'a"b\\c,': "^a b c,$",
    "x": "^x$",
    "東京😀": "^東京😀$",
    "ab" * 600: f"^{'ab' * 500}$",
    " ": "",
}


@pytest.mark.parametrize("name", [pytest.param("multinomial", marks=pytest.mark.everywhere), "binary"])
def test_characters_agree_with_scikit_learn(box, name):
    labels = ["AB"[i % 2] for i in range(len(NAMES))]
    box.create(
        "t", {"i": "INTEGER", "s": "VARCHAR", "y": "VARCHAR"}, zip(range(9), NAMES, labels, strict=False)
    )
    model = sqlnb.train(box.db, table="t", chars="s", exclude="i", priors="empirical", text_model=name)
    assert model.features == {"s": "chars"}
    matrix = CountVectorizer(analyzer="char", ngram_range=(1, 4), binary=name == "binary").fit_transform(
        NAMES.values()
    )
    expected = close(MultinomialNB().fit(matrix, labels).predict_proba(matrix)[:, 0].tolist())
    assert by_table(model) == expected
    assert by_row(model, "s", NAMES) == expected


def purchases(n, seed=0):
    """The shop's name tells one bit of the label, a key another, and the weekday a third."""
    chance, rows = random.Random(seed), []
    for i in range(n):
        bits, day = (
            [chance.random() < 0.5 for _ in range(2)],
            datetime(2024, 1, 1) + timedelta(chance.randrange(350)),
        )
        shop = "".join(chance.choices("bcdfg", k=5)) + ["mart", "fuel"][bits[0]]
        details = json.dumps({"unit": ["north", "south"][bits[1]], "till": chance.randrange(3)})
        rows.append((i, str(day.date()), shop, details, f"{bits[0]:d}{bits[1]:d}{day.weekday() > 3:d}x"))
    return pd.DataFrame(rows, columns=["i", "day", "shop", "details", "label"])


@pytest.fixture(scope="module")
def spending(tmp_path_factory):
    path = tmp_path_factory.mktemp("spending") / "spending.csv.gz"
    purchases(400).to_csv(path, index=False)
    return sqlnb.train(":memory:", file=path, auto=True)


def test_auto_uses_the_name_the_json_and_the_date_unasked(spending):
    asked = purchases(60, seed=1)
    assert list(spending.predict(data=asked).to_pandas().prediction) == list(asked.label)
    assert "shop.chars" in spending.features
    explained = {row["feature"] for row in spending.explain(data=asked[:1], terms=True).to_dicts()}
    assert explained - {None} == set(spending.features) - {
        n for n, k in spending.features.items() if k == "fallback"
    }


def test_a_model_scores_raw_rows_alike_by_every_route(box, spending, tmp_path):
    asked = purchases(6, seed=2)
    types = {
        "i": "INTEGER",
        "day": "DATE",
        "shop": "VARCHAR",
        "details": JSON_TYPES.get(box.engine, "VARCHAR"),
    }
    box.create("ask", types, asked[list(types)].to_numpy().tolist())
    rows = asked[["day", "shop", "details"]].to_dict("records")
    expected = close([spending.predict_one(row).probability for row in rows])
    spending.export("json", output=tmp_path / "model.json")
    model = sqlnb.import_model(box.db, file=tmp_path / "model.json", model="m")

    def of(relation):
        return [p for _, p in sorted(box.sql(f"SELECT i, probability FROM {relation} AS s"))]

    assert [p for _, _, p in sorted(model.predict(table="ask", keep=["i"]).fetch()[1])] == expected
    if box.engine != "sqlite":  # whose stored SQL cannot tokenise
        model.predict(table="ask", keep=["i"], view="scored")
        assert of("scored") == expected
        assert of(f"({model.export('sql', table='ask')})") == expected
    if box.engine == "postgresql":
        assert of("(SELECT a.i, p.* FROM ask AS a, m_predict_row(to_jsonb(a)) AS p)") == expected
        part = {"details": json.loads(rows[0]["details"])}
        [(probability,)] = box.sql(f"SELECT probability FROM m_predict_row('{json.dumps(part)}')")
        assert probability == close(spending.predict_one(part).probability)
    if box.engine == "duckdb":
        assert of("m_predict('ask')") == expected
        assert [model.predict(row=row).to_dicts()[0]["probability"] for row in rows] == expected


def test_update_and_cross_validation_derive_too(box):
    frame, options = purchases(60), {"chars": "shop", "json": "details", "dates": "day", "exclude": "i"}
    types = dict.fromkeys(frame, "VARCHAR") | {"i": "INTEGER"}
    for name, rows in {"t": frame, "first": frame[:30], "rest": frame[30:]}.items():
        box.create(name, types, rows.to_numpy().tolist())
    whole = sqlnb.train(box.db, table="t", **options)
    grown = sqlnb.train(box.db, table="first", **options).update(table="rest")
    assert by_table(grown, label="000x") == close(by_table(whole, label="000x"))
    assert (
        whole.evaluate(table="t", folds=2).accuracy
        == sqlnb.cross_validate(box.db, table="t", folds=2, **options).accuracy
    )


def test_auto_counts_derived_features_alike_on_every_engine(box):
    frame = purchases(120).drop(columns=["i", "shop"])
    frame["label"] = [str((k[1] == "1") ^ (k[2] == "1")) for k in frame.label]
    box.create("t", dict.fromkeys(frame, "VARCHAR"), frame.to_numpy().tolist())
    model = sqlnb.train(box.db, table="t", auto=True)
    assert model.evaluate(table="t").accuracy == 1
    assert model.columns == {"day": "time", "details": "json"}
