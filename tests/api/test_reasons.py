"""`predict --reasons`. Those of combinations are in tests/method/test_auto.py, beside their oracle."""

import csv
import math
import random
from collections import defaultdict

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import KINDS, MIXED, mixed_rows

import sqlnb

PLANS = {"id": "INTEGER", "plan": "VARCHAR", "seats": "INTEGER", "y": "VARCHAR"}
#: At alpha 1, basic is 2 to 1 for leaving and pro 2 to 1 for staying. One seat is 5 to 1, and two are 1 to 5.
PLAN_ROWS = [
    (i, *row)
    for i, row in enumerate(
        [("basic", 1, "left")] * 3 + [("pro", 1, "left"), ("basic", 2, "stayed")] + [("pro", 2, "stayed")] * 3
    )
]


def reasons_of(rows, count):
    """By id, from rows that start with it and end with their reasons."""
    return {row[0]: list(row[-count:]) for row in rows}


def by_explain(model, count, table="ask", positive=None, texts=("body",), **decision):
    """The same from the rows of `explain`, which have oracles of their own."""
    decision |= {"positive": positive} if "threshold" in decision else {}
    ranked = model.predict(table=table, keep=["id"], top=2, scores=True, **decision).to_dicts()
    cells = {row["id"]: row for row in model.predict(table=table).to_dicts()}
    sides, found = {}, {row["id"]: defaultdict(float) for row in ranked}
    for row in ranked:
        sides[row["id"]] = {row["prediction"]: 1, row["prediction_2"]: -1}
        if positive is not None:
            rivals = {k: row[f"score_{k}"] for k in model.classes if k != positive}
            odds = {k: math.exp(score - max(rivals.values())) for k, score in rivals.items()}
            sides[row["id"]] = {positive: 1} | {k: -x / sum(odds.values()) for k, x in odds.items()}
    for i, label, feature, value, x in model.explain(table=table, keep=["id"]).fetch()[1]:
        column = value if feature == "counts" else feature
        if column in texts and value is not None:
            found[i][f"{column}: {value}"] += x * sides[i].get(label, 0)
        elif value is not None:
            cell = cells[i][column]
            found[i][f"{column} = {cell}"] += x * sides[i].get(label, 0)
    order = list(model.columns)

    def best(strengths):
        def place(reason):
            return -round(strengths[reason], 9), order.index(reason.replace(":", " ").split()[0]), reason

        return [*sorted((r for r in strengths if strengths[r] > 1e-9), key=place), *[None] * count][:count]

    return {i: best(strengths) for i, strengths in found.items()}


def tables(box, labels="ABC"):
    def rounded(rows):
        return [(*row[:3], row[3] and round(row[3]) + 0.25, *row[4:]) for row in rows]

    box.create("t", MIXED, rounded(mixed_rows(90, labels=labels)))
    box.create("ask", MIXED, rounded(mixed_rows(25, seed=1)))


@pytest.mark.everywhere
def test_the_strongest_come_first_and_the_rest_are_null(box):
    box.create("t", PLANS, PLAN_ROWS)
    box.create(
        "ask", PLANS, [(0, "basic", 1, None), (1, "Pro", 1, None), (2, "pro", 2, None), (3, None, 9, None)]
    )
    model = sqlnb.train(box.db, table="t", categorical="plan,seats", exclude="id")
    columns, rows = model.predict(table="ask", keep=["id"], reasons=3).fetch()
    assert columns == ["id", "prediction", "probability", "reason_1", "reason_2", "reason_3"]
    assert reasons_of(rows, 3) == {
        0: ["seats = 1", "plan = basic", None],
        1: ["seats = 1", None, None],
        2: ["seats = 2", "plan = pro", None],
        3: [None, None, None],
    }
    rows = model.predict(table="ask", keep=["id"], reasons=2, positive="stayed").fetch()[1]
    assert reasons_of(rows, 2) == {
        0: [None, None],
        1: ["plan = Pro", None],
        2: ["seats = 2", "plan = pro"],
        3: [None, None],
    }


@pytest.mark.everywhere
@pytest.mark.parametrize(
    ("labels", "decision"),
    [
        ("ABC", {}),
        pytest.param("AB", {}, marks=pytest.mark.slow(but="duckdb")),
        pytest.param("ABC", {"positive": "B"}, marks=pytest.mark.slow(but="duckdb")),
    ],
    ids=["runner-up", "two classes", "positive"],
)
@pytest.mark.in_turn
def test_every_route_agrees_with_explain(box, labels, decision, tmp_path):
    tables(box, labels)
    model = sqlnb.train(box.db, table="t", **KINDS)
    expected, ask = by_explain(model, 3, **decision), {"keep": ["id"], "reasons": 3, **decision}
    assert {reason.split()[0] for some in expected.values() for reason in some if reason} == {
        *("colour", "size", "x", "body:")
    }
    found = {"table": model.predict(table="ask", **ask).fetch()[1]}
    if box.engine != "sqlite":
        model.predict(table="ask", view="v", **ask)
        found["view"] = box.sql("SELECT * FROM v")
    if box.engine != "spark":
        model.predict(table="ask", into="scored", append=True, key="id", **ask)
        found["appended"] = box.sql("SELECT * FROM scored")
        frame = pd.DataFrame(box.sql("SELECT * FROM ask"), columns=list(MIXED))
        found["frame"] = model.predict(data=frame, **ask).fetch()[1]
        sqlnb.train(box.db, table="t", store=tmp_path / "far.duckdb", **KINDS)
        far = sqlnb.load(box.db, store=tmp_path / "far.duckdb")
        found["model elsewhere"] = far.predict(table="ask", **ask).fetch()[1]
        row = dict(zip(MIXED, box.sql("SELECT * FROM ask WHERE id = 3")[0], strict=True))
        assert list(model.predict(row=row, **ask | {"keep": []}).fetch()[1][0][2:]) == expected[3]
    if box.engine not in ("spark", "sqlite"):
        found["sql"] = box.sql(model.predict(table="ask", **ask).sql)
    assert {route: reasons_of(rows, 3) for route, rows in found.items()} == dict.fromkeys(found, expected)


@pytest.mark.slow(but="duckdb")
@pytest.mark.parametrize(
    ("options", "decision"),
    [
        ({"counts": "id,size", "binned": "x", "features": "id,size,x,colour"}, {"top": 3, "scores": True}),
        ({"text_model": "bernoulli", "ngrams": 2, **KINDS}, {"positive": "C", "threshold": 0.2}),
        ({"text_model": "complement", **KINDS}, {"costs": {("A", "B"): 9, ("C", "B"): 4}}),
        ({"features": "colour,size,x", "categorical": "size", "live": True}, {"proba": True}),
    ],
    ids=["counts", "bernoulli", "complement", "live"],
)
def test_every_kind_and_decision(box, options, decision):
    tables(box)
    model = sqlnb.train(box.db, table="t", **options)
    deciding = {key: x for key, x in decision.items() if key in ("positive", "threshold", "costs")}
    expected, ask = by_explain(model, 4, **deciding), {"table": "ask", "keep": ["id"], **decision}
    rows = model.predict(**ask, reasons=4).fetch()[1]
    assert reasons_of(rows, 4) == expected
    assert sorted(row[:-4] for row in rows) == [
        pytest.approx(row) for row in sorted(model.predict(**ask).fetch()[1])
    ]
    if (box.engine != "sqlite" or "text" not in options) and (box.follows_live or "live" not in options):
        model.predict(**ask, reasons=4, view="v")
        assert reasons_of(box.sql("SELECT * FROM v"), 4) == expected


def test_a_factor_of_zero_is_the_first_reason(box):
    box.create("t", PLANS, [*PLAN_ROWS, (8, "free", 2, "left"), (9, "pro", 1, "stayed")])
    model = sqlnb.train(box.db, table="t", categorical="plan,seats", exclude="id", alpha=0)
    model.predict(table="t", keep=["id"], reasons=2, view="v")
    for rows in (box.sql("SELECT * FROM v"), model.predict(table="t", keep=["id"], reasons=2).fetch()[1]):
        assert reasons_of(rows, 2)[8] == ["plan = free", None]


def test_a_tie_goes_to_the_first_column_and_to_the_first_word(box):
    columns = {"id": "INTEGER", "b": "VARCHAR", "a": "VARCHAR", "body": "VARCHAR", "y": "VARCHAR"}
    box.create("t", columns, [(0, "p", "p", "zz é aa", "A"), (1, "q", "q", "one two three", "B")])
    model = sqlnb.train(box.db, table="t", categorical="b,a", text="body", exclude="id")
    rows = model.predict(table="t", keep=["id"], reasons=5).fetch()[1]
    assert reasons_of(rows, 5)[0] == ["b = p", "a = p", "body: aa", "body: zz", "body: é"]


def test_a_row_that_is_left_blank_has_no_reason_for_its_prediction(duck):
    duck.create("t", PLANS, PLAN_ROWS)
    model = sqlnb.train(duck.db, table="t", categorical="plan,seats", exclude="id")
    ask = {"table": "t", "keep": ["id"], "reasons": 1, "min_probability": 0.8}
    assert [reasons_of(model.predict(**ask).fetch()[1], 1)[i] for i in (0, 3)] == [["seats = 1"], [None]]
    assert reasons_of(model.predict(**ask, positive="left").fetch()[1], 1)[3] == ["seats = 1"]


def test_a_view_follows_new_classes_and_keeps_whom_its_reasons_are_for(box):
    box.create("t", PLANS, PLAN_ROWS[1:])
    box.create("more", PLANS, [(i, "free", 3, "banned") for i in (8, 9)])
    model = sqlnb.train(box.db, table="t", categorical="plan,seats", exclude="id")
    views = {"predicted": {"threshold": 0.5}, "named": {"positive": "left"}}
    for name, decision in views.items():
        model.predict(table="t", keep=["id"], reasons=1, view=name, **decision)
    model.update(table="more")
    assert box.sql("SELECT reason_1 FROM predicted WHERE id = 7") == [("seats = 2",)]
    assert box.sql("SELECT reason_1 FROM named WHERE id IN (1, 7) ORDER BY id") == [("seats = 1",), (None,)]


def test_a_table_of_reasons_can_be_replaced_by_one_without(box):
    box.create("t", PLANS, PLAN_ROWS)
    model = sqlnb.train(box.db, table="t", exclude="id")
    model.predict(table="t", keep=["id"], reasons=2, into="scored")
    model.predict(table="t", keep=["plan"], into="scored", replace=True)
    assert {len(row) for row in box.sql("SELECT * FROM scored")} == {3}


@pytest.mark.slow(but="duckdb")
def test_a_wide_model_is_summed_in_stages(box):
    chance, names = random.Random(0), [f"c{i}" for i in range(70)]
    rows = [(i, *(chance.choice("pqr"[: 2 + i % 2]) for _ in names), "AB"[i % 2]) for i in range(30)]
    box.create("ask", {"id": "INTEGER", **dict.fromkeys([*names, "y"], "VARCHAR")}, rows)
    model = sqlnb.train(box.db, table="ask", exclude="id")
    ask = {"table": "ask", "keep": ["id"], "reasons": 20}
    model.predict(**ask, view="v")
    expected = by_explain(model, 20)
    assert (
        reasons_of(model.predict(**ask).fetch()[1], 20)
        == reasons_of(box.sql("SELECT * FROM v"), 20)
        == expected
    )


def test_derived_features_and_characters_are_given_as_their_own_cells(duck):
    rows = [
        (
            i,
            f"2024-01-{6 + i % 2 * 2:02}",
            f'{{"plan": "{"pq"[i % 2]}"}}',
            ["anna", "boris"][i % 2],
            "AB"[i % 2],
        )
        for i in range(20)
    ]
    duck.create(
        "t", {"id": "INTEGER", "day": "DATE", "doc": "VARCHAR", "name": "VARCHAR", "y": "VARCHAR"}, rows
    )
    model = sqlnb.train(duck.db, table="t", dates="day", json="doc", chars="name", exclude="id")
    found = reasons_of(model.predict(table="t", keep=["id"], reasons=4).fetch()[1], 4)[0]
    assert (set(found[:3]), found[3]) == ({"day = 2024-01-06", 'doc = {"plan": "p"}', "name = anna"}, None)


def test_the_command_writes_them_to_a_file_and_training_leaves_them_out(cli, tmp_path):
    with open("t.csv", "w", newline="") as file:
        csv.writer(file).writerows([list(PLANS), *PLAN_ROWS * 3])
    cli("train", "t.csv", "--features", "plan")
    cli("predict", "t.csv", "--reasons", "1", "--prefix", "nb_", "--output", "scored.csv")
    assert (tmp_path / "scored.csv").read_text().splitlines()[1].endswith(",plan = basic")
    with pytest.warns(sqlnb.SqlnbWarning):
        assert "nb_reason_1" in sqlnb.train(file="scored.csv", target="y").left_out
    assert "up to 20" in cli("predict", "t.csv", "--reasons", "21", status=1).stderr


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from(["AB", "ABCD"]), st.integers(1, 6), st.booleans())
def test_any_model_agrees_with_explain(seed, labels, count, named):
    db = duckdb.connect()
    frame = pd.DataFrame(mixed_rows(40, seed, labels, missing=0), columns=list(MIXED))
    db.register("frame", frame.assign(x=frame.x.round() + 0.5))
    db.execute("CREATE TABLE ask AS FROM frame")
    model, decision = sqlnb.train(db, table="ask", **KINDS), {"positive": "B"} if named else {}
    rows = model.predict(table="ask", keep=["id"], reasons=count, **decision).fetch()[1]
    assert reasons_of(rows, count) == by_explain(model, count, **decision)


def test_the_first_reason_under_auto_is_the_column_that_matters_most():
    """Replacing its cell lowers the log odds nearly as much as replacing the best column for each row would."""
    chance, size = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {name: chance.integers(0, 4, size).astype(str) for name in "abc"} | {"x": chance.normal(size=size)}
    )
    odds = (
        2.5 * ((frame.a < "2") == (frame.b < "1")) + 1.5 * frame.x * (frame.c < "2") + (frame.c == "3") - 1.5
    )
    model = sqlnb.train(frame.assign(y=odds > chance.logistic(size=size)), auto=True, categorical="a,b,c")
    asked = frame[:300]

    def log_odds(rows):
        scores = model.predict(data=rows, keep=[], scores=True).to_pandas()
        return (scores.score_true - scores.score_false).to_numpy()

    own, copies = log_odds(asked), pd.concat([asked] * 50, ignore_index=True)
    drops = pd.DataFrame(
        {
            name: np.sign(own)
            * (
                own
                - log_odds(
                    copies.assign(
                        **{name: frame[name].sample(len(copies), replace=True, random_state=0).to_numpy()}
                    )
                )
                .reshape(50, -1)
                .mean(0)
            )
            for name in frame
        }
    )
    first = model.predict(data=asked, reasons=1).to_pandas().reason_1.dropna().str.split(" = ").str[0]
    assert sum(drops[name][i] for i, name in first.items()) >= 0.95 * drops.max(axis=1).sum()
