"""<model>_predict_row(jsonb)."""

import json
import secrets

import pytest
import sqlalchemy
from oracle import KINDS, MIXED, close, mixed_rows
from production import ROWS, User, filled, retrain

import sqlnb

pytestmark = pytest.mark.engines("postgresql")


def call(box, row, function="m_predict_row"):
    literal = json.dumps(row).replace("'", "''")
    return box.sql(f"SELECT * FROM {function}('{literal}'::jsonb)")[0]


def answer(model, row):
    one = model.predict_one(row)
    return close((str(one.prediction), one.probability, {str(k): p for k, p in one.probabilities.items()}))


@pytest.mark.parametrize(
    "options",
    [
        KINDS,
        KINDS | {"live": True},
        {"auto": True, "text": "body"},
        {"counts": "id,size", "binned": "x", "chars": "body"},
    ],
    ids=["plain", "live", "auto", "others"],
)
def test_it_answers_as_predict_one_does(box, options):
    box.create("t", MIXED, mixed_rows(300))
    model = sqlnb.train(box.db, table="t", model="m", **options)
    rows = [dict(zip(MIXED, row, strict=True)) for row in mixed_rows(4, seed=1)]
    rows = [{name: row[name] for name in model.columns} for row in rows]
    for row in [*rows, dict(list(rows[0].items())[:1]), dict.fromkeys(rows[0]), {}]:
        assert call(box, row | {"other": [1]}) == answer(model, row)
    assert call(box, {name.upper(): cell for name, cell in rows[0].items()}) == answer(model, rows[0])


def test_json_times_booleans_and_lists_come_from_a_tables_row(box):
    box.sql('CREATE TABLE t (id int, "At" timestamptz, extra jsonb, paid boolean, tags text[], y boolean)')
    box.sql("""INSERT INTO t SELECT i, timestamptz '2024-01-01 00:00+02' + i * interval '7 hours',
        jsonb_build_object('k', 'v' || i % 3, 'n', i % 5), i % 3 = 0, ARRAY['a' || i % 4, 'b'], i % 2 = 0
        FROM generate_series(1, 90) AS i""")
    model = sqlnb.train(box.db, table="t", model="m", dates="At", json="extra", exclude="id")
    expected = sorted(model.predict(table="t", keep="id").fetch()[1])
    found = box.sql(
        "SELECT id, p.prediction::boolean, p.probability FROM t, m_predict_row(to_jsonb(t)) AS p ORDER BY id"
    )
    assert found == list(map(close, expected))


def test_a_snapshot_gets_its_own_revision(box):
    """The catalog shows the new function at once, while the old snapshot still shows the old counts."""
    box.create("t", MIXED, mixed_rows(90))
    box.create("other", MIXED, mixed_rows(90, labels="AQ"))
    row, select = (
        {"colour": "red", "x": 1.0},
        """SELECT * FROM m_predict_row('{"colour": "red", "x": 1.0}')""",
    )
    before = answer(sqlnb.train(box.db, table="t", model="m", **KINDS), row)
    with box.client.connect().execution_options(isolation_level="REPEATABLE READ") as reader:
        assert tuple(reader.exec_driver_sql(select).one()) == before
        after = answer(sqlnb.train(box.db, table="other", model="m", replace=True, **KINDS), row)
        reader.exec_driver_sql("SELECT count(*) FROM t")  # A new lock brings the news of the catalog.
        assert tuple(reader.exec_driver_sql(select).one()) == before
        reader.commit()
        assert tuple(reader.exec_driver_sql(select).one()) == after


def test_it_has_its_callers_rights_and_not_their_search_path(box):
    box.sql("CREATE SCHEMA models; CREATE SCHEMA traps")
    box.create("t", MIXED, mixed_rows(90))
    model, role = sqlnb.train(box.db, table="t", model="models.m", **KINDS), f"reader_{secrets.token_hex(4)}"
    box.sql("CREATE FUNCTION traps.exp(float8) RETURNS float8 LANGUAGE sql AS 'SELECT 7::float8'")
    box.sql(f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA models, traps TO {role}")
    select = """SELECT * FROM models.m_predict_row('{"colour": "red"}')"""
    with box.client.connect() as reader:
        reader.exec_driver_sql(f"SET ROLE {role}; SET search_path = traps, pg_catalog")
        with pytest.raises(sqlalchemy.exc.ProgrammingError, match="permission denied"):
            reader.exec_driver_sql(select)
        box.sql(f"GRANT SELECT ON models.m__state TO {role}")
        assert tuple(reader.exec_driver_sql(select).one()) == answer(model, {"colour": "red"})
        reader.exec_driver_sql("RESET ROLE; RESET search_path")


def test_only_its_own_function_is_replaced_or_dropped(box):
    box.create("t", MIXED, mixed_rows(60))
    functions = "SELECT proname FROM pg_proc WHERE proname LIKE '%predict_row'"
    sqlnb.train(box.db, table="t", model="m", **KINDS).drop()
    assert box.sql(functions) == []
    box.sql("CREATE FUNCTION m_predict_row(jsonb) RETURNS int LANGUAGE sql AS 'SELECT 7'")
    with pytest.warns(sqlnb.SqlnbWarning, match="not made by sqlnb"):
        sqlnb.train(box.db, table="t", model="m", **KINDS).drop()
    assert call(box, {}) == (7,)


def test_no_definition_holds_a_models_values(box):
    """Any user can read definitions. A live model's spellings are worked out when it is read."""
    rows = [
        (["Secret & Co", "Other"][i % 2], ["Yes", "No"][i % 3 == 0], i % 2 + (i % 6 == 0)) for i in range(120)
    ]
    box.create("t", {"shop": "VARCHAR", "paid": "VARCHAR", "y": "INTEGER"}, rows)
    for auto in (False, True):
        model = sqlnb.train(box.db, table="t", model="m", live=True, auto=auto, replace=True)
        model.predict(table="t", view="scored", replace=True)
        assert not box.sql("SELECT 1 FROM pg_views WHERE definition ILIKE '%secret & co%'")
        assert not box.sql("SELECT 1 FROM pg_proc WHERE prosrc ILIKE '%secret & co%'")
        assert call(box, {"shop": "SECRET & CO ", "paid": True}) == answer(
            model, {"shop": "Secret & Co", "paid": "Yes"}
        )


CALL = "(m_predict_row(to_jsonb(t))).prediction"
#: By what the refusal names.
CALLERS = {
    "trigger suggest on table t": """
        CREATE FUNCTION suggest() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN NEW.y := '--' || (M_Predict_Row (to_jsonb(NEW))).prediction; RETURN NEW; END $$;
        CREATE TRIGGER suggest BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION suggest()""",
    "function other.guess": """CREATE SCHEMA other; CREATE FUNCTION other.guess() RETURNS text LANGUAGE sql
        AS $$ SELECT prediction FROM public . "m_predict_row"('{}') $$""",
    "view guessed": f"CREATE VIEW guessed AS SELECT {CALL} FROM t",
    "column y of table t": "ALTER TABLE t ALTER y SET DEFAULT (m_predict_row('{}')).prediction",
    "policy only_a": f"CREATE POLICY only_a ON t USING ({CALL} = 'A')",
}


@pytest.mark.parametrize("caller", CALLERS)
def test_a_model_whose_function_is_called_is_not_dropped(box, caller):
    model = filled(box)
    box.sql(CALLERS[caller])
    with pytest.raises(sqlnb.SqlnbError, match=f"is called by .*{caller}.* Drop or change"):
        model.drop()
    box.insert("t", ROWS[:1])
    assert call(box, {"colour": "red"}) == answer(model, {"colour": "red"})


def test_a_mention_that_is_no_call_of_it_does_not_keep_a_model(box):
    model = filled(box)
    box.sql("CREATE SCHEMA other")
    for name in ("other.m", "mm"):
        sqlnb.train(box.db, table="t", model=name)
    box.sql("""
        CREATE FUNCTION a() RETURNS text LANGUAGE plpgsql AS $$ BEGIN -- it's no longer m_predict_row('{}')
            RETURN /* m_predict_row() */ (other.m_predict_row('{}')).prediction || (mm_predict_row('{}')).prediction;
        END $$;
        CREATE FUNCTION other.b() RETURNS record LANGUAGE plpgsql AS $$ BEGIN RETURN m_predict_row('{}'); END $$""")
    model.drop()
    assert sqlnb.models(box.db) == ["other.m", "mm"]


@pytest.mark.parametrize("scripted", [False, True])
def test_what_the_user_set_on_it_survives_but_for_the_search_path(box, scripted):
    filled(box)
    script, user = retrain(box, features="colour", sql=True), User(box)
    box.sql(f"""
        ALTER FUNCTION m_predict_row SECURITY DEFINER STRICT COST 5000 PARALLEL UNSAFE
            SET work_mem = '9MB' SET jit = on SET temp_tablespaces = '' SET search_path = public;
        REVOKE ALL ON FUNCTION m_predict_row FROM PUBLIC; GRANT EXECUTE ON FUNCTION m_predict_row TO {user.name}""")
    facts = "SELECT prosecdef, proisstrict, procost, proparallel, proacl::text FROM pg_proc WHERE proname = 'm_predict_row'"
    before = box.sql(facts)
    box.sql(script) if scripted else retrain(box, features="colour")
    assert call(user, {"colour": "pink"})[0] == "D"
    assert box.sql(facts) == before
    [(settings,)] = box.sql("SELECT proconfig FROM pg_proc WHERE proname = 'm_predict_row'")
    assert {"work_mem=9MB", "jit=on", "search_path=pg_catalog, pg_temp"} <= set(settings)
    assert 'temp_tablespaces=""' in settings


def test_its_owner_retrains_though_a_superuser_has_set_something_on_it(box):
    filled(box)
    user = User(box)
    box.sql(f"GRANT CREATE ON SCHEMA public TO {user.name}; GRANT SELECT ON other TO {user.name}")
    sqlnb.train(user.db, table="other", model="own")
    box.sql("ALTER FUNCTION own_predict_row SET log_min_messages = warning SET work_mem = '9MB'")
    sqlnb.train(user.db, table="other", model="own", alpha=0, replace=True)
    [(settings,)] = box.sql("SELECT proconfig FROM pg_proc WHERE proname = 'own_predict_row'")
    assert "work_mem=9MB" in settings
