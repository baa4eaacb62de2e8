"""What predict and explain return, and where it goes."""

import datetime
import math
from collections import defaultdict
from decimal import Decimal

import pytest
from oracle import COLOURS, KINDS, MIXED, close, flat, mixed_rows, probabilities

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

PLAIN = {"features": ["colour", "size", "x"], "categorical": ["size"]}


def trained(box, **options):
    box.create("t", MIXED, mixed_rows(60))
    box.create("ask", MIXED, mixed_rows(12, seed=1))
    return sqlnb.train(box.db, table="t", **options)


def test_columns(duck):
    model = trained(duck, **KINDS)
    assert model.predict(table="ask").fetch()[0] == [*MIXED, "prediction", "probability"]
    assert model.predict(table="ask", keep=[]).fetch()[0] == ["prediction", "probability"]
    result = model.predict(table="ask", keep="ID", proba=True, scores=True, prefix="nb_")
    names = ["id", "nb_prediction", "nb_probability", *(f"nb_{x}_{k}" for x in ("p", "score") for k in "ABC")]
    assert list(result.to_pandas()) == result.to_polars().columns == result.to_arrow().column_names == names
    with pytest.raises(SqlnbError, match=r"'Prediction'.*--prefix"):
        model.predict(query="SELECT *, 1 AS Prediction FROM ask")
    with pytest.raises(SqlnbError, match="no column 'x'"):
        model.predict(query="SELECT * EXCLUDE (x) FROM ask")


@pytest.mark.everywhere
@pytest.mark.core("spark", "trino")
def test_into_view_and_sql_agree(box):
    model = trained(box, **PLAIN)
    expected = close(probabilities(model))
    options = {"table": "ask", "keep": "id", "proba": True}
    assert flat(model.predict(into="scored", **options).to_dicts()) == expected
    assert flat(model.predict(view="scoring", **options).to_dicts()) == expected
    assert [p for row in sorted(box.sql(model.predict(**options).sql)) for p in row[3:]] == expected


def test_only_what_predict_made_is_replaced(box):
    model = trained(box, **PLAIN)
    model.predict(table="ask", into="scored")
    with pytest.raises(SqlnbError, match="--replace"):
        model.predict(table="ask", into="scored")
    for taken in ("t", "t_nb_counts", "t_nb__state"):
        with pytest.raises(SqlnbError, match="not made by predict"):
            model.predict(table="ask", into=taken, replace=True)
    with pytest.raises(SqlnbError, match="is the input"):
        model.predict(table="scored", keep="id", view="scored", replace=True)
    for where in ("view", "view", "into", "into"):
        model.predict(table="t", keep="id", replace=True, **{where: "scored"})
        assert box.sql("SELECT COUNT(*) FROM scored") == [(60,)]


def test_the_macro_follows_a_live_model_or_fails(duck):
    duck.create("t", COLOURS, [("red", "A"), ("blue", "B")])
    duck.sql("CREATE TABLE r AS SELECT 'teal' AS Colour, 1 AS src")
    model = sqlnb.train(duck.db, table="t", live=True)
    duck.insert("t", [("teal", "B")])
    assert duck.sql("SELECT * FROM t_nb_predict('r')") == [("teal", 1, "B", close(12 / 17))]
    duck.insert("t", [("teal", "C")] * 5)
    assert model.predict_one({"colour": "teal"}).prediction == "C"
    with pytest.raises(Exception, match="sqlnb update --model t_nb"):
        duck.sql("SELECT * FROM t_nb_predict('r')")
    model.update()
    assert duck.sql("SELECT prediction FROM t_nb_predict('r')") == [("C",)]
    duck.sql("ALTER TABLE r ADD COLUMN prediction VARCHAR DEFAULT 'old'")
    with pytest.raises(Exception, match="prediction"):
        duck.sql("SELECT prediction FROM t_nb_predict('r')")


@pytest.mark.parametrize(
    ("sql_type", "labels"),
    [
        ("INTEGER", [9, 10]),
        ("DOUBLE", [-0.5, 2.0]),
        ("BOOLEAN", [False, True]),
        ("DECIMAL(4,2)", [Decimal("9.50"), Decimal("10.00")]),
        ("DATE", [datetime.date(2020, 1, 2), datetime.date(2021, 1, 1)]),
        ("VARCHAR", ["Z", "a"]),
    ],
)
@pytest.mark.engines("duckdb", "postgresql", "mariadb", "mysql")
def test_the_prediction_has_the_targets_type_and_ties_go_first(box, sql_type, labels):
    box.create("t", {"x": "VARCHAR", "y": sql_type}, [("same", label) for label in reversed(labels)])
    model = sqlnb.train(box.db, table="t")
    model.predict(table="t", into="scored")
    [(first,)] = box.sql("SELECT MIN(y) FROM t") if sql_type not in ("VARCHAR", "BOOLEAN") else [(labels[0],)]
    assert box.sql("SELECT DISTINCT prediction FROM scored") == [(first,)]
    assert len({type(x) for row in box.sql("SELECT y, prediction FROM scored") for x in row}) == 1
    assert model.predict_one({}).prediction == labels[0]


def test_confusable_and_long_labels_get_columns_of_their_own(box):
    labels = ["A", "a", "x" * 200 + "1", "x" * 200 + "2"]
    box.create("t", COLOURS, [(str(i), label) for i, label in enumerate(labels)])
    rows = sqlnb.train(box.db, table="t").predict(table="t", proba=True, into="scored").to_dicts()
    names = list(rows[0])[4:]
    assert names[:2] == ["p_A_79864059", "p_a_ac8d8342"]
    assert len({name.lower() for name in names}) == 4
    assert all(row[names[int(row["colour"])]] == close(0.4) for row in rows)


def test_top_min_probability_and_costs(box, tmp_path):
    model = trained(box, **PLAIN)
    for row in model.predict(table="ask", proba=True, top=5, min_probability=0.2).to_dicts():
        ranked = sorted("ABC", key=lambda k: -row[f"p_{k}"])
        for label, rank in zip(ranked, ("", "_2", "_3"), strict=True):
            assert row[f"probability{rank}"] == close(row[f"p_{label}"])
            assert row[f"prediction{rank}"] == (label if row[f"p_{label}"] >= 0.2 else None)
    costs = {("C", "A"): 9, ("C", "B"): 9, ("A", "A"): -0.5}
    (tmp_path / "costs.csv").write_text("Actual;predicted;cost\nC;A;9\nC;B;9\nA;A;-0,5\n")
    for given in (costs, tmp_path / "costs.csv"):
        rows = model.predict(table="ask", proba=True, costs=given, top=2).to_dicts()
        for row in rows:
            ranked = sorted(
                "ABC", key=lambda j: sum(costs.get((k, j), k != j) * row[f"p_{k}"] for k in "ABC")
            )
            assert [row["prediction"], row["prediction_2"]] == ranked[:2]
            assert row["probability"] == close(row[f"p_{ranked[0]}"])
        assert any(row["probability"] < row["probability_2"] for row in rows)
    with pytest.raises(SqlnbError, match="'D', which is no class"):
        model.predict(table="ask", costs={("D", "A"): 1})


@pytest.mark.parametrize(
    "text_model", ["multinomial", pytest.param("bernoulli", marks=pytest.mark.everywhere)]
)
def test_contributions_sum_to_the_score(box, text_model):
    model = trained(box, text_model=text_model, categorical="colour", counts="size,id", text="body")
    columns, rows = model.explain(table="ask", keep=["id"]).fetch()
    assert columns == ["id", "label", "feature", "value", "contribution"]
    totals = defaultdict(float)
    for id, label, _, _, contribution in rows:
        totals[id, label] += contribution
    scored = model.predict(table="ask", keep="id", scores=True).to_dicts()
    assert totals == close({(row["id"], k): row[f"score_{k}"] for row in scored for k in "ABC"})
    assert [row[4] for row in rows if row[2] is None] == close([math.log(1 / 3)] * 36)


def test_an_impossible_class_scores_a_finite_number(box):
    box.create("t", COLOURS, [("red", "A"), ("blue", "B")])
    model = sqlnb.train(box.db, table="t", alpha=0)
    [row] = model.predict(query="SELECT 'red' AS colour", scores=True).to_dicts()
    assert (row["score_A"], row["score_B"]) == (close(math.log(0.5)), -1e300)
    assert box.sql("SELECT MIN(log_probability) FROM t_nb_likelihoods") == [(-1e300,)]


def test_unknown_values_warn(duck):
    model = trained(duck, **KINDS)
    with pytest.warns(SqlnbWarning, match="'colour' are unknown to the model, such as 'gray'"):
        model.predict(query="SELECT * REPLACE ('gray' AS colour) FROM ask")
    with pytest.raises(SqlnbError, match="Did you mean 'colour'"):
        model.predict_one({"color": "red"})
    with pytest.raises(SqlnbError, match="'x' takes number values"):
        model.predict_one({"x": "many"})


def test_rows_keep_their_order(duck):
    duck.sql("SET threads = 4")
    duck.sql(
        "CREATE TABLE t AS SELECT i AS id, nullif(i % 7, 3)::VARCHAR AS c, i % 2 AS y FROM range(300000) t(i)"
    )
    model, frame = sqlnb.train(duck.db, table="t"), duck.db.table("t").to_arrow_table()
    for rows in ({"table": "t"}, {"data": frame}, {"data": frame, "into": "scored"}):
        assert model.predict(keep="id", **rows).to_arrow()["id"].to_pylist() == list(range(300000))
