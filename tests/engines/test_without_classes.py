"""Views that name no class answer from whatever counts the model table holds, however those got there."""

import pytest
import sqlalchemy
from oracle import KINDS, MIXED, close, mixed_rows
from production import take_rows_of

import sqlnb

pytestmark = [
    pytest.mark.engines("sqlite", "postgresql", "mariadb", "mysql"),
    pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning"),
]

DECISIONS = {
    "likeliest": {},
    "ranked": {"top": 3, "min_probability": 0.3},
    "costs": {"top": 2, "costs": {("B", "C"): 9, ("C", "B"): 0.2, ("B", "B"): 0.1}},
    "threshold": {"top": 2, "positive": "C", "threshold": 0.2},
}


def settings(box, **more):
    """A view cannot tokenise on SQLite."""
    return KINDS | ({"text": None, "exclude": ["id", "body"]} if box.engine == "sqlite" else {}) | more


def agrees(box, view, model, **options):
    expected = sorted(model.predict(table="ask", keep="id", **options).fetch()[1])
    return sorted(box.sql(f"SELECT * FROM {view}")) == list(map(close, expected))


def viewed(box, decisions, **options):
    model = sqlnb.train(box.db, table="t", model="m", **options)
    for name, decision in decisions.items():
        model.predict(table="ask", keep="id", view=name, **decision)
    return model


@pytest.mark.slow(but="postgresql")
@pytest.mark.parametrize("alpha", [1, 0])
def test_they_follow_new_and_lost_classes(box, alpha):
    box.create("t", MIXED, mixed_rows(45, labels="BCD"))
    box.create("later", MIXED, mixed_rows(70, seed=2, labels="ABCEFGH"))
    box.create("ask", MIXED, mixed_rows(12, seed=1))
    model = viewed(box, DECISIONS | {"per_class": {"proba": True}}, **settings(box, alpha=alpha))
    for name, decision in DECISIONS.items():
        assert agrees(box, name, model, **decision), name
    later = sqlnb.train(box.db, table="later", model="later_m", **settings(box, alpha=alpha))
    take_rows_of(box, "later_m")
    for name, decision in DECISIONS.items():
        assert agrees(box, name, later, **decision), name
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="other classes or features"):
        box.sql("SELECT * FROM per_class")


@pytest.mark.slow(but="sqlite")
def test_ties_go_to_the_first_class_and_a_rank_without_a_class_is_null(box):
    columns = {"id": "INTEGER", "a": "VARCHAR", "y": "INTEGER"}
    box.create("t", columns, [(0, "p", 10), (1, "p", 9), (2, "q", 11)])
    box.create("later", columns, [(0, "p", 10), (1, "p", 9)])
    box.create("ask", columns, [(0, "p", 0)])
    viewed(box, {"v": {"top": 3, "min_probability": 0.4}}, categorical="a", exclude="id")
    assert box.sql("SELECT * FROM v") == [close((0, 9, 0.4, 10, 0.4, None, 0.2))]
    sqlnb.train(box.db, table="later", model="later_m", categorical="a", exclude="id")
    take_rows_of(box, "later_m")
    assert box.sql("SELECT * FROM v") == [close((0, 9, 0.5, 10, 0.5, None, None))]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"counts": "id,size", "binned": "x"},
        {"auto": True},
        {"text_model": "bernoulli"},
        {"text_model": "complement"},
    ],
    ids=["counts", "auto", "bernoulli", "complement"],
)
def test_they_add_up_every_kind_of_term(box, options):
    box.create("t", MIXED, mixed_rows(300))
    box.create("ask", MIXED, mixed_rows(12, seed=1))
    text = {"features": "id,colour,size,x"} if box.engine == "sqlite" else {"text": "body"}
    if box.engine == "sqlite" and "text_model" in options:
        pytest.skip("a view cannot tokenise on SQLite")
    assert agrees(box, "v", viewed(box, {"v": {"top": 2}}, **text, **options), top=2)


@pytest.mark.slow(but="sqlite")
def test_they_fail_on_other_settings(box):
    box.create("t", MIXED, mixed_rows(30))
    box.create("ask", MIXED, mixed_rows(3, seed=1))
    viewed(box, {"v": {}}, features="colour")
    sqlnb.train(box.db, table="t", model="other", features="x")
    take_rows_of(box, "other")
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="sqlnb update --model m"):
        box.sql("SELECT * FROM v")
    assert agrees(box, "v", sqlnb.load(box.db, "m").update())


@pytest.mark.slow(but="sqlite")
def test_a_filter_on_the_key_scores_only_those_rows(box):
    """Scoring the other row would fail, since its count is negative."""
    columns = {"id": "INTEGER", "n": "INTEGER", "k": "INTEGER", "y": "INTEGER"}
    box.create("t", columns, [(i, i, 30 - i, i % 12) for i in range(24)])
    box.create("ask", columns, [(1, 2, 3, 0)])
    model = viewed(box, {"v": {"top": 2}}, counts="n,k", exclude="id")
    [expected] = model.predict(table="ask", keep="id", top=2).fetch()[1]
    box.insert("ask", [(2, -1, 3, 0)])
    assert box.sql("SELECT * FROM v WHERE id = 1") == [close(expected)]
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="negative"):
        box.sql("SELECT * FROM v")


@pytest.mark.slow(but="duckdb")
@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb", "mysql")
def test_an_explaining_view_follows_them_too(box):
    box.create("t", MIXED, mixed_rows(30, labels="BC"))
    box.create("later", MIXED, mixed_rows(30, labels="ABD"))
    options = {"features": "colour,x"}
    sqlnb.train(box.db, table="t", model="m", **options).explain(table="t", keep="id").save("why", view=True)
    expected = sqlnb.train(box.db, table="later", model="other", **options).explain(table="t", keep="id")
    take_rows_of(box, "other")
    found = {row[:3]: row[-1] for row in box.sql("SELECT * FROM why")}
    assert found == close({row[:3]: row[-1] for row in expected.fetch()[1]})


@pytest.mark.engines("mariadb")
def test_sums_that_the_server_cuts_short_are_refused(box):
    box.create("t", {"id": "INTEGER", "a": "VARCHAR", "y": "INTEGER"}, [(i, "p", i) for i in range(40)])
    model = sqlnb.train(box.db, query="SELECT * FROM t WHERE y < 2", model="m", features="a")
    model.predict(table="t", keep="id", view="v")
    sqlnb.train(box.db, table="t", model="more", features="a")
    take_rows_of(box, "more")
    short = "SET STATEMENT group_concat_max_len = 1024 FOR SELECT probability FROM v"
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="group_concat_max_len"):
        box.sql(short)
    model.update()
    assert box.sql(short) == [close((1 / 40,))] * 40


@pytest.mark.slow(but="sqlite")
def test_a_threshold_fails_once_its_class_is_gone(box):
    box.create("t", MIXED, mixed_rows(30, labels="BC"))
    box.create("later", MIXED, mixed_rows(30, labels="Bc"))
    box.create("ask", MIXED, mixed_rows(3, seed=1))
    viewed(box, {"v": DECISIONS["threshold"]}, features="colour")
    sqlnb.train(box.db, table="later", model="other", features="colour")
    take_rows_of(box, "other")
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="other classes"):
        box.sql("SELECT * FROM v")
