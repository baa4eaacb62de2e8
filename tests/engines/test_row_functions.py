"""PostgreSQL's functions follow any counts, explain a row, and never answer from another model."""

import json

import pytest
import sqlalchemy
from dumps import postgresql_client, run
from oracle import KINDS, MIXED, close, mixed_rows
from production import COLUMNS, OTHER_ROWS, ROWS, User, filled, take_rows_of

import sqlnb

pytestmark = pytest.mark.engines("postgresql")

PINK = {"colour": "pink"}


def call(row, function="m_predict_row"):
    return f"SELECT * FROM {function}('{json.dumps(row)}')"


def answer(model, row):
    one = model.predict_one(row)
    return [close((one.prediction, one.probability, one.probabilities))]


def routines(box):
    return {
        name
        for (name,) in box.sql("SELECT proname FROM pg_proc WHERE proname LIKE '%\\_row' AND oid > 16383")
    }


def test_it_follows_classes_that_no_python_wrote(box):
    filled(box)
    other = sqlnb.train(box.db, table="other", model="other_m")
    take_rows_of(box, "other_m")
    assert box.sql(call(PINK)) == answer(other, PINK)
    assert {row[0] for row in box.sql(call(PINK, "m_explain_row"))} == {"C", "D"}


def test_new_classes_do_not_make_it_again(box):
    model, version = filled(box), "SELECT xmin::text FROM pg_proc WHERE proname = 'm_predict_row'"
    before = box.sql(version)
    model.update(table="other")
    assert (box.sql(call(PINK)), box.sql(version)) == (answer(model, PINK), before)


@pytest.mark.parametrize("function", ["m_predict_row", "m_explain_row"])
def test_on_other_settings_it_fails_until_it_is_mended(box, function):
    filled(box)
    sqlnb.train(box.db, table="other", model="other_m", features="size")
    take_rows_of(box, "other_m")
    with pytest.raises(sqlalchemy.exc.DBAPIError, match=r"other settings .* `sqlnb update --model m`"):
        box.sql(call(PINK, function))
    sqlnb.load(box.db, "m").update()
    assert box.sql(call(PINK, function)) == box.sql(call(PINK, f"other_{function}"))


def test_a_live_model_under_a_trigger_takes_a_new_label(box):
    box.create("t", COLUMNS | {"guess": "VARCHAR"}, [(*row, None) for row in ROWS])
    model = sqlnb.train(box.db, table="t", model="m", target="y", features="colour", live=True)
    box.sql("""CREATE FUNCTION guess() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN NEW.guess := (m_predict_row(to_jsonb(NEW))).prediction; RETURN NEW; END $$;
        CREATE TRIGGER guess BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION guess()""")
    box.insert("t", [("pink", "big", "0", None)] * 9)
    assert box.sql("INSERT INTO t (colour) VALUES ('pink') RETURNING guess") == [("0",)]
    assert box.sql(call(PINK)) == answer(model, PINK)


def test_a_snapshot_gets_its_own_settings(box):
    before = answer(filled(box), PINK)
    with box.client.connect().execution_options(isolation_level="REPEATABLE READ") as reader:
        assert reader.exec_driver_sql(call(PINK)).all() == before
        promoted = sqlnb.train(box.db, table="other", model="m", features="colour", replace=True)
        reader.exec_driver_sql("SELECT count(*) FROM t")  # A new lock brings the news of the catalog.
        assert list(map(tuple, reader.exec_driver_sql(call(PINK)))) == before
    assert box.sql(call(PINK)) == answer(promoted, PINK)


def in_schemas(box):
    box.sql("CREATE SCHEMA live; CREATE SCHEMA next")
    box.create("t", COLUMNS, ROWS)
    box.create("other", COLUMNS, OTHER_ROWS)
    return [
        answer(sqlnb.train(box.db, table=table, model=f"{schema}.m"), PINK)
        for schema, table in (("live", "t"), ("next", "other"))
    ]


def refuses(sql, schema):
    for function in ("m_predict_row", "m_explain_row"):
        with pytest.raises(sqlalchemy.exc.DBAPIError, match=r"has been renamed .* `sqlnb update`"):
            sql(call(PINK, f"{schema}.{function}"))
    return True


def test_after_schemas_are_swapped_none_answers_from_another_model(box):
    first, second = in_schemas(box)
    with box.client.connect().execution_options(isolation_level="AUTOCOMMIT") as earlier:
        for function in ("m_predict_row", "m_explain_row"):
            earlier.exec_driver_sql(call(PINK, f"live.{function}"))
        box.sql("ALTER SCHEMA live RENAME TO old; ALTER SCHEMA next RENAME TO live")
        assert (
            refuses(box.sql, "live") and refuses(box.sql, "old") and refuses(earlier.exec_driver_sql, "old")
        )
        sqlnb.train(box.db, table="other", model="live.m", replace=True)
        assert box.sql(call(PINK, "live.m_predict_row")) == second
        assert refuses(box.sql, "old") and refuses(earlier.exec_driver_sql, "old")
    sqlnb.load(box.db, "old.m").update()
    assert box.sql(call(PINK, "old.m_predict_row")) == first


@pytest.mark.slow
def test_a_schema_that_was_set_aside_does_not_answer_from_its_restored_dump(box):
    first, _ = in_schemas(box)
    dump = run(*postgresql_client(box, "pg_dump"), "--schema=live")
    box.sql("ALTER SCHEMA live RENAME TO old")
    run(*postgresql_client(box, "psql"), "-X", "-v", "ON_ERROR_STOP=1", given=dump)
    assert refuses(box.sql, "old")
    assert box.sql(call(PINK, "live.m_predict_row")) == first


@pytest.mark.parametrize(
    "options",
    [
        KINDS,
        pytest.param(KINDS | {"live": True, "alpha": 0}, marks=pytest.mark.slow),
        pytest.param({"auto": True, "text": "body"}, marks=pytest.mark.slow),
    ],
    ids=["plain", "live", "auto"],
)
def test_explain_row_gives_the_rows_of_explain(box, options):
    box.create("t", MIXED, mixed_rows(300))
    model = sqlnb.train(box.db, table="t", model="m", **options)
    whole = {"colour": " RED", "size": 2, "x": 1.5, "body": "ripe plum ripe unheard"}
    whole = {name: cell for name, cell in whole.items() if name in model.columns}
    for row in (whole, dict(list(whole.items())[:1]), dict.fromkeys(whole)):
        expected = model.explain(row=row, keep=[]).fetch()[1]
        assert box.sql(call(row, "m_explain_row")) == list(map(close, expected))


def test_without_the_right_to_create_them_training_says_so(box):
    box.create("t", COLUMNS, ROWS)
    user = User(box)
    box.sql(f"GRANT CREATE ON SCHEMA public TO {user.name}; REVOKE USAGE ON LANGUAGE plpgsql FROM PUBLIC")
    user.may_select("t")
    with pytest.warns(sqlnb.SqlnbWarning, match="No .* was made, since this user lacks USAGE") as said:
        model = sqlnb.train(user.db, table="t", model="m")
    assert "m_predict_row" in str(said[0].message)
    assert (model.classes, routines(box)) == (["A", "B"], set())
    box.sql(f"GRANT USAGE ON LANGUAGE plpgsql TO {user.name}")
    model.update()
    assert routines(box) == {"m_predict_row", "m_explain_row"}
    model.drop()
    assert routines(box) == set()


@pytest.mark.parametrize("function", ["m_predict_row", "m_explain_row"])
def test_a_row_that_is_no_object_is_refused_in_few_words(box, function):
    filled(box)
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="is a JSON array") as refusal:
        box.sql(f"SELECT * FROM {function}('[1]')")
    assert len(str(refusal.value)) < 1_000
