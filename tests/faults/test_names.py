"""Names that clash or do not fit. A user's table, view or macro survives when sqlnb wants its name."""

import pytest
from oracle import close
from production import COLUMNS, ROWS, filled, retrain

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


@pytest.mark.parametrize(("first", "second"), [("a", "a_class"), ("a_class", "a")])
def test_models_whose_views_would_clash(box, first, second):
    box.create("t", COLUMNS, ROWS)
    sqlnb.train(box.db, table="t", model=first)
    before = box.names(), box.sql("SELECT COUNT(*) FROM a_class_counts")
    with pytest.raises(SqlnbError, match="a_class_counts"):
        sqlnb.train(box.db, table="t", model=second, replace=True)
    with pytest.raises(SqlnbError, match="no model"):
        sqlnb.drop(box.db, second)
    assert (box.names(), box.sql("SELECT COUNT(*) FROM a_class_counts")) == before


@pytest.mark.parametrize(
    ("kind", "name"), [("TABLE", "n_counts"), ("VIEW", "n__state"), ("TABLE", "n__store")]
)
def test_a_users_relation_is_not_taken(box, kind, name):
    box.create("t", COLUMNS, ROWS)
    box.sql(f"CREATE {kind} {name} AS SELECT 7 AS x")
    with pytest.raises(SqlnbError, match=name):
        sqlnb.train(box.db, table="t", model="n", replace=True)
    with pytest.raises(SqlnbError, match="no model"):
        sqlnb.drop(box.db, "n")
    assert (box.names(), box.sql(f"SELECT x FROM {name}")) == ({"t", name}, [(7,)])


def test_a_users_table_in_the_place_of_a_view_survives(box):
    model = filled(box)
    box.sql("DROP VIEW m_priors")
    box.sql("CREATE TABLE m_priors AS SELECT 7 AS x")
    with pytest.raises(SqlnbError, match="m_priors"):
        retrain(box)
    model.drop()
    assert (box.names(), box.sql("SELECT x FROM m_priors")) == ({"t", "other", "m_priors"}, [(7,)])


def test_a_users_macro_survives(duck):
    filled(duck)
    for name in "mn":
        duck.sql(f"CREATE OR REPLACE MACRO {name}_predict(x) AS TABLE SELECT x")
        with pytest.warns(sqlnb.SqlnbWarning, match=f"macro '{name}_predict' was not made by sqlnb"):
            model = sqlnb.train(duck.db, table="other", model=name, replace=True)
        assert model.classes == ["C", "D"]
        model.drop()
    assert duck.sql("FROM m_predict(7), n_predict(8)") == [(7, 8)]


def test_a_users_scalar_macro_is_no_clash(duck):
    duck.sql("CREATE MACRO m_predict(x) AS x + 1")
    filled(duck)
    retrain(duck).drop()
    assert duck.sql("SELECT m_predict(1)") == [(2,)]


def test_a_temporary_table_that_hides_one_of_ours_survives(duck):
    model = filled(duck)
    model.predict(table="t", into="scored")
    for name in ("scored", "m__store"):
        duck.sql(f"CREATE TEMP TABLE {name} AS SELECT 7 AS x")
        with pytest.raises(SqlnbError, match=name):
            model.predict(table="t", into=name, replace=True) if name == "scored" else retrain(duck)
    with pytest.raises(SqlnbError, match="m__store"):
        model.drop()
    assert duck.sql("FROM scored, m__store") == [(7, 7)]


def test_a_long_name_is_kept_whole_or_refused(box):
    box.create("t", {"x": "VARCHAR", "y": "VARCHAR"}, [("a", "A"), ("b", "B")] * 2)
    name = "m" * 200
    if box.engine in ("duckdb", "sqlite"):
        sqlnb.train(box.db, table="t", model=name)
        assert sqlnb.models(box.db) == [name]
    else:
        with pytest.raises(SqlnbError, match="shorter"):
            sqlnb.train(box.db, table="t", model=name)
        assert box.names() == {"t"}


@pytest.mark.parametrize("names", [("m", "M"), ("é", "É")])
def test_models_that_differ_only_by_case_are_two_or_refused(box, names):
    box.create("t", {"x": "VARCHAR", "y": "VARCHAR"}, [("a", "A"), ("b", "B")] * 2)
    first = sqlnb.train(box.db, table="t", model=names[0])
    try:
        second = sqlnb.train(box.db, table="t", model=names[1], alpha=2)
    except SqlnbError as error:
        assert "exists already" in str(error)
        second = sqlnb.train(box.db, table="t", model=names[1], alpha=2, replace=True)
        assert sqlnb.load(box.db, names[0]).alpha == 2
        second.drop()
    else:
        second.drop()
        assert first.predict_one({"x": "a"}).probability == close(0.75)
        first.drop()
    assert box.names() == {"t"}
