"""Views, names, queries and refusals."""

import math

import duckdb
import pandas as pd
import pytest
from oracle import COLOUR_ROWS, COLOURS, KINDS, MIXED, close, mixed_rows, probabilities

import sqlnb
from sqlnb import SqlnbError


@pytest.mark.everywhere
@pytest.mark.core("spark", "trino")
def test_the_public_views(box):
    columns = {"colour": "VARCHAR", "x": "DOUBLE", "y": "INTEGER"}
    box.create("t", columns, [("red", 1.5, 0), ("red", 2.5, 0), ("blue", None, 0), ("blue", 5.0, 1)])
    sqlnb.train(box.db, table="t")
    floor = 1e-9 * 13 / 6
    likelihoods = [("blue", 0, 2 / 5), ("blue", 1, 2 / 3), ("red", 0, 3 / 5), ("red", 1, 1 / 3)]
    expected = {
        "feature, kind FROM t_nb_features": [("colour", "categorical"), ("x", "gaussian")],
        "label, n FROM t_nb_class_counts": [(0, 3), (1, 1)],
        "feature, value, label, n FROM t_nb_counts": [
            ("colour", "blue", 0, 1),
            ("colour", "blue", 1, 1),
            ("colour", "red", 0, 2),
        ],
        "label, probability, log_probability FROM t_nb_priors": [
            (k, p, math.log(p)) for k, p in enumerate((2 / 3, 1 / 3))
        ],
        "feature, value, label, probability, log_probability FROM t_nb_likelihoods": [
            ("colour", *row, math.log(row[2])) for row in likelihoods
        ],
        "feature, label, n, mean, variance FROM t_nb_gaussians": [
            ("x", 0, 2, 2, 13 / 6 / 4 + floor),
            ("x", 1, 1, 5, 13 / 6 + floor),
        ],
    }
    for select, rows in expected.items():
        assert sorted(box.sql(f"SELECT {select}")) == [close(row) for row in rows]


def test_a_stored_model_stands_still_and_a_live_one_follows(box):
    box.create("t", COLOURS, COLOUR_ROWS)
    stored, live = sqlnb.train(box.db, table="t"), sqlnb.train(box.db, table="t", model="live", live=True)
    assert live.predict_one({"colour": "red"}).prediction == "A"
    box.insert("t", [("red", "B")] * 9)
    assert [model.predict_one({"colour": "red"}).prediction for model in (stored, live)] == ["A", "B"]
    live.drop()
    box.sql("DROP TABLE t")
    assert stored.predict(query="SELECT 'red' AS colour").to_dicts()[0]["prediction"] == "A"
    assert sqlnb.drop(box.db) == "t_nb"
    assert box.names() == set()


def test_replacing_may_change_the_labels_type_and_liveness(box):
    box.create("t", {**COLOURS, "z": "INTEGER"}, [(*row, i % 2) for i, row in enumerate(COLOUR_ROWS)])
    for target, live, labels in [
        ("y", False, "AB"),
        ("z", True, (0, 1)),
        ("y", False, "AB"),
        ("z", False, (0, 1)),
    ]:
        sqlnb.train(box.db, table="t", target=target, features="colour", live=live, replace=True)
        assert sorted(box.sql("SELECT label FROM t_nb_priors")) == [(label,) for label in labels]


@pytest.mark.parametrize("live", [False, True])
def test_the_printed_sql_trains_the_same_model(duck, live):
    duck.create("ask", MIXED, mixed_rows(40))
    script = sqlnb.train(duck.db, table="ask", sql=True, live=live, **KINDS)
    assert duck.names() == {"ask"}
    duck.sql(script)
    by_script = probabilities(sqlnb.load(duck.db))
    assert by_script == close(probabilities(sqlnb.train(duck.db, table="ask", model="other", **KINDS)))


@pytest.mark.everywhere
def test_a_random_query_is_run_once(box):
    box.create("t", MIXED, mixed_rows(200, missing=0))
    order = "RAND()" if box.engine in ("mysql", "mariadb", "clickhouse") else "RANDOM()"
    sqlnb.train(box.db, query=f"SELECT * FROM t ORDER BY {order} LIMIT 90 -- a sample", **KINDS)
    by_class = sorted(box.sql("SELECT label, n FROM model_nb_class_counts"))
    assert (
        sorted(box.sql("SELECT label, SUM(n) FROM model_nb_counts WHERE feature = 'size' GROUP BY label"))
        == by_class
    )
    assert sorted(box.sql("SELECT label, n FROM model_nb_gaussians")) == by_class


def test_schemas_and_dots(duck):
    duck.sql("CREATE SCHEMA sales")
    duck.create("a.b", COLOURS, COLOUR_ROWS)
    duck.sql('CREATE VIEW sales.t AS FROM "a.b"')
    assert [sqlnb.train(duck.db, table=name).name for name in ("a.b", "SALES.T")] == ["a.b_nb", "sales.t_nb"]
    assert [name.lower() for name in sqlnb.models(duck.db)] == ["a.b_nb", "sales.t_nb"]
    sqlnb.load(duck.db, "sales.t_nb").predict(table='"a.b"', into="sales.scored")
    assert duck.sql("FROM sales.scored") == duck.sql("FROM sales.t_nb_predict('sales.t')")
    with pytest.raises(SqlnbError, match=r"several models.*--model"):
        sqlnb.load(duck.db)
    assert sqlnb.load(duck.db, "a.b_nb").classes == ["A", "B"]


def test_a_path_is_not_held_open_and_not_made_in_vain(tmp_path):
    path, data = tmp_path / "new.duckdb", pd.DataFrame(COLOUR_ROWS, columns=list(COLOURS))
    with pytest.raises(SqlnbError, match="no database"):
        sqlnb.train(path, table="t")
    with pytest.raises(SqlnbError, match="no column"):
        sqlnb.train(path, data=data, target="z")
    assert list(tmp_path.iterdir()) == []
    model = sqlnb.train(path, data=data)
    for read_only in (True, False):
        with duckdb.connect(path, read_only=read_only):
            assert len(model.predict(data=data).to_dicts()) == 4


def test_a_borrowed_connection_is_left_as_it_was(duck):
    duck.create("t", COLOURS, COLOUR_ROWS)
    before = duck.sql("FROM duckdb_settings()")
    duck.sql("BEGIN")
    sqlnb.train(duck.db, table="t").predict(data=pd.DataFrame({"colour": ["red"]}), into="scored")
    assert len(duck.sql("FROM scored")) == 1
    duck.sql("ROLLBACK")
    assert (duck.names(), duck.sql("FROM duckdb_settings()")) == ({"t"}, before)


def with_old_model(box):
    box.create("customers", COLOURS, COLOUR_ROWS)
    sqlnb.train(box.db, table="customers", model="m")
    return box


@pytest.fixture(scope="module")
def customers(shared_duck):
    return with_old_model(shared_duck)


def assert_refused(box, options, message):
    before = box.names()
    rows = {} if "query" in options else {"table": "customers"}
    with pytest.raises(SqlnbError, match=message) as refusal:
        sqlnb.train(box.db, **{"model": "m", "replace": True, **rows, **options})
    assert refusal.value.remedy
    assert box.names() == before
    assert sqlnb.load(box.db, "M").predict_one({"colour": "red"}).probability == close(18 / 23)


REFUSALS = [
    ({"table": "costumers"}, "no table 'costumers'. Did you mean 'customers'"),
    ({"target": "labl"}, "no column 'labl'.*columns are 'colour'"),
    ({"exclude": "color"}, "Did you mean 'colour'"),
    ({"query": "SELECT * FROM customers WHERE 1 = 0"}, "no row with a label"),
    ({"query": "SELECT * FROM customers WHERE y = 'A'"}, "only one class, 'A'"),
    ({"query": "SELECT y FROM customers"}, "can be a feature"),
    ({"query": "SELECT colour FROM customers"}, "--target. The columns are 'colour'"),
    ({"query": "SELECT y AS label, y, colour FROM customers"}, "could be any of 'label', 'y'"),
    ({"query": "SELECT * FROM nowhere"}, "nowhere"),
    (
        {"query": "SELECT c.*, -1 AS w FROM customers c UNION ALL SELECT 'x', 'A', 1", "weight": "w"},
        "negative",
    ),
    ({"query": "SELECT c.*, NULLIF(LENGTH(colour), 3) AS w FROM customers c", "weight": "w"}, "NULL"),
    ({"alpha": -1}, "alpha cannot be -1"),
    ({"alpha": math.nan}, "alpha cannot be nan"),
    ({"priors": "A=1"}, "one share for each class"),
    ({"priors": "A=1,B=-1"}, "not shares"),
    ({"priors": "flat"}, "cannot be read"),
    ({"gaussian": "colour"}, "does not hold numbers"),
    ({"text": "colour", "categorical": "colour"}, "named as both"),
    ({"ngrams": 2}, "no column was taken as text"),
    ({"text": "colour", "text_model": "complement", "alpha": 0}, "undefined at alpha 0"),
    ({"query": "SELECT y, -1 AS n FROM customers", "counts": "n"}, "negative count"),
    ({"replace": False}, "exists already.*--replace"),
]


@pytest.mark.parametrize(("options", "message"), REFUSALS)
def test_a_refusal_gives_its_cause_and_leaves_the_old_model(customers, options, message):
    assert_refused(customers, options, message)


@pytest.mark.engines("sqlite", "postgresql")
def test_other_engines_refuse_the_same(box):
    with_old_model(box)
    for options, message in REFUSALS:
        assert_refused(box, options, message)


def test_a_query_may_end_in_a_semicolon_and_comments(box):
    model = sqlnb.train(
        box.db, query="SELECT 'a' AS x, 1 AS y UNION ALL SELECT 'b', 2; -- it's all\n/* ; */;"
    )
    for end in ("", "; -- '", " -- don't;\n;"):
        [row] = model.predict(query=f"SELECT '; -- it''s' AS note, 'b' AS x{end}").to_dicts()
        assert (row["note"], row["prediction"]) == ("; -- it's", 2)


def test_a_model_in_memory_gives_the_views_that_its_script_makes():
    query = "SELECT 'v' || i % 3 AS x, i / 7 AS z, i % 2 AS y FROM range(30) AS t(i)"
    model = sqlnb.train(":memory:", query=query, model="m")
    with duckdb.connect() as db:
        db.execute(sqlnb.train(":memory:", query=query, model="m", sql=True))
        assert len(db.sql("WITH one AS (SELECT 'v1' AS x, 1.5 AS z) FROM m_predict('one')").fetchall()) == 1
        for view in ("features", "class_counts", "counts", "priors", "likelihoods", "gaussians", "evidence"):
            made = sorted(db.table(f"m_{view}").fetchall(), key=repr)
            given = sorted((tuple(row.values()) for row in model.view(view)), key=repr)
            assert given == [tuple(x and close(x) for x in row) for row in made]
