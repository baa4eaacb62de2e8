"""A view that predict made answers from the model's latest revision, whatever has changed."""

import base64
import json
from pathlib import Path

import pytest
from oracle import close
from production import User, meanwhile
from released import restore

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
COLUMNS = {"id": "INTEGER", "plan": "VARCHAR", "x": "DOUBLE", "y": "VARCHAR"}
ROWS = [(i, "pq"[i % 2], i % 5 / 2, "BD"[i % 2 and i % 3 > 0]) for i in range(12)]
LATER = [(20 + i, "r", 9.0 + i, "C") for i in range(4)]
DECIDING = {"keep": "id", "proba": True, "top": 2, "costs": {("D", "B"): 20}}


def trained(box):
    box.create("t", COLUMNS, ROWS)
    box.create("later", COLUMNS, LATER)
    return sqlnb.train(box.db, table="t", model="m", features="plan")


def agrees(box, view, model, **options):
    """The view gives what predict gives now, in those of its columns that predict has."""
    columns, rows = model.predict(**options).fetch()
    read = box.sql(f"SELECT {', '.join(map(box.quote, columns))} FROM {view}")
    return sorted(read) == list(map(close, sorted(rows)))


@pytest.mark.everywhere
def test_a_view_follows_a_new_class_and_loses_no_column(box):
    model = trained(box)
    model.predict(table="t", view="v", **DECIDING)
    box.sql(f"CREATE VIEW mine AS SELECT id, prediction, {box.quote('p_D')} FROM v")
    assert agrees(box, "v", model.update(table="later"), table="t", **DECIDING)
    model.forget(query="SELECT * FROM t WHERE y = 'D'")
    assert agrees(box, "v", model, table="t", **DECIDING | {"costs": None})
    assert {row[1:] for row in box.sql("SELECT * FROM mine")} == {("B", 0)}


@pytest.mark.slow(but="duckdb")
def test_a_view_follows_every_write(box, tmp_path):
    model, query = trained(box), "SELECT * FROM t WHERE plan <> 'it''s' -- all"
    model.predict(query=query, keep="id").save("v", view=True)
    box.sql("CREATE VIEW mine AS SELECT * FROM v")
    model.copy("kept").export(output=tmp_path / "m.json")
    box.insert("t", LATER)
    for write in (
        lambda: model.update(alpha=0),
        model.refresh,
        lambda: sqlnb.import_model(box.db, tmp_path / "m.json", model="m", replace=True),
        lambda: sqlnb.train(box.db, table="t", model="m", features="x", replace=True),
        lambda: sqlnb.load(box.db, "kept").copy("m", replace=True),
    ):
        write()
        assert agrees(box, "mine", model, table="t", keep="id")


def test_costs_apply_again_when_their_class_comes_back(duck):
    model = trained(duck)
    model.predict(table="t", view="v", **DECIDING)
    duck.sql("CREATE VIEW mine AS SELECT * FROM v")
    kept = model.copy("kept")
    model.update(table="later").forget(query="FROM t WHERE y = 'D'")
    kept.copy("m", replace=True)
    assert agrees(duck, "mine", model, table="t", **DECIDING)
    assert not agrees(duck, "mine", model, table="t", **DECIDING | {"costs": None})


def test_a_class_keeps_its_column_when_its_twin_comes(duck):
    model = trained(duck)
    model.predict(table="t", view="v", keep="id", proba=True)
    duck.sql("INSERT INTO t VALUES (30, 'p', 1, 'b')")
    expected = [
        (row[0], row[3]) for row in model.refresh().predict(table="t", keep="id", proba=True).fetch()[1]
    ]
    assert model.classes == ["B", "D", "b"]
    assert sorted(duck.sql('SELECT id, "p_B" FROM v')) == list(map(close, expected))


def test_views_of_live_models_and_of_explanations_follow(duck):
    model = trained(duck)
    model.explain(table="t", keep="id").save("why", view=True)
    live = sqlnb.train(duck.db, table="t", model="live", features="plan", live=True)
    live.predict(table="t", keep="id", view="v")
    duck.insert("t", LATER)
    with pytest.raises(Exception, match="sqlnb update --model live"):
        duck.sql("FROM v")
    assert agrees(duck, "v", live.update(), table="t", keep="id")
    expected = model.refresh().explain(table="t", keep="id").fetch()[1]
    assert sorted(row[-1] for row in duck.sql("FROM why")) == close(sorted(row[-1] for row in expected))


def test_a_view_that_cannot_follow_stops_the_write(box):
    model = trained(box)
    box.create("narrow", {"id": "INTEGER", "plan": "VARCHAR"}, [(1, "p")])
    model.predict(table="t", view="a", keep="id")
    model.predict(table="narrow", view="v")
    before = model.export(), box.sql("SELECT * FROM v"), box.names()
    with pytest.raises(SqlnbError, match=r"View '(\w+\.)?v' cannot follow .* no column 'x'"):
        sqlnb.train(box.db, table="t", model="m", features="plan,x", replace=True)
    assert (model.export(), box.sql("SELECT * FROM v"), box.names()) == before
    assert agrees(box, "a", model, table="t", keep="id")


def test_each_view_follows_its_own_model(duck):
    model = trained(duck)
    duck.sql("CREATE SCHEMA s")
    other = model.copy("s.m")
    for each, view in ((model, "s.v"), (other, "v"), (other, "s.w")):
        each.predict(table="t", keep="id", view=view)
    model.update(table="later")
    other.update(query="SELECT 'p' AS plan, 'E' AS y FROM range(30)")
    for each, view in ((model, "s.v"), (other, "v"), (other, "s.w")):
        assert agrees(duck, view, each, table="t", keep="id")


@pytest.mark.parametrize("costs", [False, True])
def test_a_view_of_the_first_release_follows_unless_it_had_costs(duck, costs):
    here, options = Path(__file__).parent, {"table": "ask", "keep": "id", "proba": True, "top": 2}
    restore(duck, 1)
    view = (here / "old_view.sql").read_text(encoding="utf-8")
    duck.sql(view.replace("--top 2", "--top 2 --costs FILE") if costs else view)
    model = sqlnb.load(duck.db, "plain")
    assert agrees(duck, "scored", model.update(priors="uniform"), **options)
    if costs:
        with pytest.raises(SqlnbError, match=r"scored' cannot follow .* 0\.1\.0"):
            model.update(row={model.target: "new"})
    else:
        assert "new" in model.update(row={model.target: "new"}).classes
    assert agrees(duck, "scored", model, **options)


def test_a_label_is_never_taken_for_a_recipe(duck):
    model = trained(duck)
    model.predict(table="t", keep="id", view="v")
    recipe = {
        "model": ["m"],
        "table": [],
        "query": "FROM later",
        "explains": False,
        "options": {},
        "signature": "0",
    }
    model.update(row={"y": "sqlnb:recipe:" + base64.urlsafe_b64encode(json.dumps(recipe).encode()).decode()})
    model.update()
    assert agrees(duck, "v", model, table="t", keep="id")


@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_grants_stay_and_another_users_query_is_not_run(box):
    model = trained(box)
    model.predict(table="t", keep="id", proba=True, view="v")
    user = User(box)
    user.may_select("t", "v", "m__state")
    assert "C" in model.update(table="later").classes
    assert len(user.sql("SELECT * FROM v")) == len(ROWS)

    owner = "CREATE ON SCHEMA public" if user.postgres else "CREATE VIEW, SHOW VIEW ON *"
    box.sql(f"GRANT {owner} TO {user.name}")
    user.may_select("m__store")
    sqlnb.load(user.db).predict(query="SELECT * FROM t", keep="id", proba=True, view="theirs")
    with pytest.raises(SqlnbError, match=r"theirs' cannot follow .* another user's"):
        model.forget(table="later")
    box.sql("DROP VIEW theirs")
    sqlnb.load(user.db).predict(table="t", keep="id", proba=True, view="theirs")
    assert agrees(box, "theirs", model.forget(table="later"), table="t", keep="id", proba=True)


@pytest.mark.engines("postgresql")
def test_a_writer_who_may_not_replace_a_view_may_still_add_to_known_classes(box):
    model, user = trained(box), User(box)
    model.predict(table="t", keep="id", proba=True, view="v")
    box.sql(f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {user.name}")
    theirs = sqlnb.load(user.db).update(row={"plan": "r", "y": "D"})
    with pytest.raises(SqlnbError, match=r"'public.v' cannot follow .* Only its owner"):
        theirs.update(table="later")
    assert agrees(box, "v", model, table="t", keep="id")
    assert (model.classes, sum(model.class_counts.values())) == (["B", "D"], 13)


@pytest.mark.engines("postgresql")
def test_labels_of_another_type_are_refused_only_where_a_users_view_forbids_them(box):
    model = trained(box)
    model.predict(table="t", keep="id", view="v")
    box.sql("CREATE VIEW mine AS SELECT * FROM v")

    def retrain(label):
        return sqlnb.train(box.db, query=f"SELECT plan, {label} AS y FROM t", model="m", replace=True)

    assert agrees(box, "mine", retrain("CAST(y AS TEXT)"), table="t", keep="id")
    with pytest.raises(SqlnbError, match=r"'public.v' cannot follow .*mine"):
        retrain("id % 2")
    assert agrees(box, "mine", model, table="t", keep="id")
    box.sql("DROP VIEW mine")
    assert agrees(box, "v", retrain("id % 2"), table="t", keep="id")


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_readers_never_meet_a_stale_view(box):
    model = trained(box)
    model.predict(table="t", keep="id", view="v")
    with meanwhile(lambda: box.sql("SELECT * FROM v"), lambda: box.sql("SELECT * FROM v WHERE id = 1")):
        for features in ("x", "plan,x", "plan"):
            sqlnb.train(box.db, table="t", model="m", features=features, replace=True).update(table="later")
    assert agrees(box, "v", model, table="t", keep="id")
