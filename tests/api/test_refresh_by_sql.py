"""`CALL <model>_refresh()`, and the scripts of `refresh --sql` and `train --sql`."""

from datetime import UTC, datetime, timedelta

import duckdb
import pytest
from oracle import close
from production import CLASSES, COLUMNS, OTHER_ROWS, ROWS, classes, filled, retrain
from sandbox import TRANSACTIONAL
from scripts import SERVERS, WAYS, retrainer, run_script, stored

import sqlnb
from sqlnb import SqlnbError

ways = pytest.mark.parametrize("way", WAYS)
FRUIT = [("red", "cherry"), ("yellow", "lemon")] * 3


def refused(box, retrain, message):
    before = stored(box)
    assert message in retrain()
    assert stored(box) == before


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.engines(*TRANSACTIONAL)
def test_the_script_of_train_learns_a_class_that_came_after_it_was_written(box, replace):
    box.create("t", {"colour": "VARCHAR", "y": "VARCHAR"}, FRUIT)
    if replace:
        sqlnb.train(box.db, table="t", model="m")
    script = sqlnb.train(box.db, table="t", model="m", replace=replace, sql=True)
    box.insert("t", [("green", "apple")] * 3)

    assert run_script(box, script) == ""

    expected = [("green", "apple"), ("red", "cherry"), ("yellow", "lemon")]
    selects = {
        "duckdb": "SELECT DISTINCT colour, prediction FROM m_predict('t')",
        "postgresql": "SELECT DISTINCT colour, (m_predict_row(to_jsonb(t))).prediction FROM t",
    }
    if box.engine in selects:
        assert sorted(box.sql(selects[box.engine])) == expected
    scored = sqlnb.load(box.db).predict(table="t", keep=["colour"]).fetch()[1]
    assert sorted({row[:2] for row in scored}) == expected


@pytest.mark.parametrize("other_views", [False, True])
@pytest.mark.engines(*TRANSACTIONAL)
def test_the_script_of_train_leaves_the_old_model_if_one_class_is_left(box, other_views):
    filled(box)
    script = retrain(box, sql=True, alpha=0 if other_views else 1)
    views = box.sql("SELECT * FROM m_likelihoods ORDER BY 1, 2, 3")
    box.sql("DELETE FROM other WHERE y = 'C'")
    refused(box, lambda: run_script(box, script, carry_on=True), "only one class")
    assert box.sql("SELECT * FROM m_likelihoods ORDER BY 1, 2, 3") == views


@ways
def test_what_refresh_refuses_is_refused_and_changes_nothing(box, way):
    box.create("t", COLUMNS | {"w": "DOUBLE"}, [(*row, 1.0) for row in ROWS])
    model = sqlnb.train(box.db, table="t", model="m", target="y", weight="w", priors="A=0.5,B=0.5")
    again = retrainer(box, model, way, carry_on=True)
    for spoil, message, mend in [
        ("UPDATE t SET w = -w WHERE y = 'B'", "weight is negative", "UPDATE t SET w = 1"),
        ("UPDATE t SET w = 0 WHERE y = 'B'", "only one class", "UPDATE t SET w = 1"),
        ("UPDATE t SET w = 0", "only one class, or none", "UPDATE t SET w = 1"),
        ("INSERT INTO t VALUES ('red', 'big', 'C', 1)", "lack a new class", "DELETE FROM t WHERE y = 'C'"),
        ("ALTER TABLE t RENAME TO gone", "t", "ALTER TABLE gone RENAME TO t"),
    ]:
        box.sql(spoil)
        refused(box, again, message)
        box.sql(mend)
    box.sql("UPDATE t SET w = 2")
    assert again() == ""
    assert classes(box) == {"A": 12, "B": 4}


@ways
def test_too_many_classes_are_refused(box, way):
    again = retrainer(box, filled(box), way)
    box.insert("t", [("red", "big", f"class {i}") for i in range(2_000)])
    refused(box, again, "limit of 2,000")


@ways
def test_counts_from_elsewhere_go_only_with_replace(box, way):
    model = filled(box)
    again = retrainer(box, model, way, carry_on=True)
    model.update(table="other")
    refused(box, again, "came from elsewhere")
    with pytest.raises(SqlnbError, match="would drop the counts that came from table 'other'"):
        model.refresh(sql=True)

    assert run_script(box, model.refresh(sql=True, replace=True)) == ""
    assert classes(box) == CLASSES
    assert again() == ""
    model.refresh()


@pytest.mark.engines(*TRANSACTIONAL)
def test_a_script_is_refused_once_the_model_has_other_settings(box):
    model = filled(box)
    again = retrainer(box, model, "script", carry_on=True)
    model.update(alpha=2, priors="uniform")
    assert again() == ""
    assert box.sql("SELECT probability FROM m_priors") == [close((0.5,))] * 2
    retrain(box)
    refused(box, again, "other settings")
    sqlnb.merge([model, retrain(box, "t").copy("n")], "m", replace=True, again=True)
    refused(box, again, "other settings")


@ways
def test_python_sees_a_true_model_afterwards(box, way):
    model = filled(box)
    model.update(table="other").forget(table="other")
    again = retrainer(box, model, way)
    assert model.predict_one({"colour": "teal"}).prediction == "A"
    trained = model.trained.isoformat()
    box.sql(f"UPDATE m__store SET value = REPLACE(value, '{trained}', '2020-01-01T00:00:00+00:00')")
    box.insert("t", OTHER_ROWS)
    box.create("same_rows", COLUMNS, ROWS + OTHER_ROWS)

    assert again() == ""

    assert model.predict(row={"colour": "pink"}, keep=[]).fetch()[1][0][0] == "D"
    assert model.class_counts == {"A": 6, "B": 2, "C": 2, "D": 4}
    assert abs(datetime.now(UTC) - model.trained) < timedelta(minutes=5)
    time = model.trained
    with pytest.raises(SqlnbError, match="has counted the rows of table 'same_rows' already"):
        model.update(table="same_rows")
    # The rows that had been forgotten are counted again, so they can be forgotten again.
    assert model.forget(table="other").class_counts == CLASSES
    assert sqlnb.load(box.db).trained == time
    assert sum(model.refresh().class_counts.values()) == 14


@ways
def test_a_lost_class_loses_its_prior_and_has_none_when_it_comes_back(box, way):
    box.create("t", COLUMNS, ROWS + OTHER_ROWS)
    model = sqlnb.train(box.db, table="t", model="m", priors="A=0.1,B=0.3,C=0.6,D=0")
    again = retrainer(box, model, way)
    box.sql("DELETE FROM t WHERE y IN ('C', 'D')")

    assert again() == ""

    model = sqlnb.load(box.db)
    assert model.priors == {"A": 0.1, "B": 0.3}
    assert dict(box.sql("SELECT label, probability FROM m_priors")) == close({"A": 0.25, "B": 0.75})
    assert retrainer(box, model, way)() == ""
    box.insert("t", OTHER_ROWS)
    refused(box, again, "lack a new class")
    assert model.update(alpha=2).priors == {"A": 0.1, "B": 0.3}


@ways
def test_a_label_that_its_type_cannot_hold_waits_for_python(box, way):
    box.create("t", {"x": "VARCHAR", "y": "SMALLINT"}, [("a", 1), ("b", 2)])
    model = sqlnb.train(box.db, table="t", model="m")
    again = retrainer(box, model, way, carry_on=True)
    box.sql("DROP TABLE t")
    box.create("t", {"x": "VARCHAR", "y": "DOUBLE"}, [("a", 1), ("b", 2), ("c", 2.5)])

    refused(box, again, "has another type")
    with pytest.raises(SqlnbError, match="have other types"):
        model.refresh(sql=True)

    again = retrainer(box, model.refresh(), way)
    box.insert("t", [("d", 10.25)])
    assert again() == ""
    assert sqlnb.load(box.db).classes == [1, 2, 2.5, 10.25]


@ways
def test_words_among_numbers_and_dates_in_the_other_order_are_refused(box, way):
    dates = ["2024-05-31", "2024-06-28"] if box.engine == "sqlite" else ["31/05/2024", "28/06/2024"]
    box.create(
        "t", {"x": "VARCHAR", "day": "VARCHAR", "y": "VARCHAR"}, [("1", dates[0], "A"), ("2", dates[1], "B")]
    )
    model = sqlnb.train(box.db, table="t", model="m", gaussian=["x"], dates=["day"])
    again = retrainer(box, model, way)
    box.insert("t", [("NA", None, "A")])
    assert again() == ""
    box.sql("UPDATE t SET x = 'many' WHERE x = 'NA'")
    refused(box, again, "holds words")
    if box.engine != "sqlite":
        box.sql("UPDATE t SET x = '3', day = '05/31/2024' WHERE x = 'many'")
        refused(box, again, "in the other order")


@ways
def test_the_alias_of_a_value_goes_with_it(box, way):
    box.create(
        "t", {"x": "VARCHAR", "y": "VARCHAR"}, [("Straße", "A"), ("Ärger", "A"), ("ﬁn", "B"), ("b", "B")]
    )
    model = sqlnb.train(box.db, table="t", model="m")
    aliased = "SELECT DISTINCT value FROM m__store WHERE part = 'alias'"
    before = set(box.sql(aliased))
    assert len(before) > 1
    box.sql(f"DELETE FROM t WHERE x = '{min(before)[0]}'")
    assert retrainer(box, model, way)() == ""
    assert set(box.sql(aliased)) == before - {min(before)}


@ways
def test_a_query_is_counted_and_numbers_far_from_0_keep_their_variance(box, way):
    box.create("t", {"x": "DOUBLE", "y": "VARCHAR"}, [(1.0, "A"), (2.0, "B")])
    model = sqlnb.train(
        box.db, query="  SELECT x, y FROM t WHERE y <> 'it''s' -- not those\n;", model="m", gaussian="x"
    )
    again = retrainer(box, model, way)
    box.sql("DELETE FROM t")
    box.insert("t", [(1e12 + k * x, y) for x in (0, 1) * 20 for k, y in ((1, "A"), (4, "B"), (9, "it's"))])
    assert again() == ""
    model.copy("by_python").refresh()
    moments = "SELECT label, mean - 1e12, variance FROM {}_gaussians ORDER BY label"
    assert box.sql(moments.format("m")) == [close(row) for row in box.sql(moments.format("by_python"))]
    assert [row[2] for row in box.sql(moments.format("m"))] == pytest.approx([0.25, 4], abs=1e-6)


def test_the_command_prints_the_script_and_changes_nothing(cli, tmp_path):
    query = "SELECT i % 2 AS y, i % 3 AS x FROM range(9) AS t(i)"
    (tmp_path / "t.csv").write_text("x,y\na,0\nb,1\n")
    cli("train", "--file", "t.csv", "--model", "from_file")
    cli("train", "--query", query, "--model", "m", "--target", "y")
    cli("train", "--query", query, "--model", "live", "--target", "y", "--live")
    listed = cli("models").stdout
    assert cli("refresh", "--model", "m", "--sql").stdout.startswith("BEGIN;")
    assert cli("models").stdout == listed
    for arguments, message in [
        (["m", "--priors", "uniform"], "with the priors that it has"),
        (["m", "--query", query], "own table or query"),
        (["live"], "is live"),
        (["from_file"], "no table or query"),
    ]:
        assert message in " ".join(cli("refresh", "--sql", "--model", *arguments, status=1).stderr.split())


@pytest.mark.engines("sqlite", "spark", "clickhouse")
def test_there_is_no_script_without_transactions_or_for_text_on_sqlite(box):
    box.create("t", COLUMNS, ROWS)
    options = {"table": "t", "text": ["colour"]}
    message = "only sqlnb's connection" if box.engine == "sqlite" else f"no script for {box.engine}"
    with pytest.raises(SqlnbError, match=message):
        sqlnb.train(box.db, **options).refresh(sql=True)


@pytest.mark.engines(*SERVERS)
def test_a_model_has_a_procedure_only_while_its_rows_are_in_its_database(box, tmp_path):
    def procedures():
        here = "current_schema()" if box.engine == "postgresql" else "DATABASE()"
        where = f"routine_schema = {here} AND routine_type = 'PROCEDURE'"
        return sorted(
            name for (name,) in box.sql(f"SELECT routine_name FROM information_schema.routines WHERE {where}")
        )

    model = filled(box)
    copy = model.copy("n")
    assert procedures() == ["m_refresh", "n_refresh"]
    (tmp_path / "t.csv").write_text("colour,size,y\nred,big,A\nblue,big,B\n")
    model.refresh(file=tmp_path / "t.csv", replace=True)
    assert procedures() == ["n_refresh"]
    copy.drop()
    assert procedures() == []


@pytest.mark.parametrize("same_script", [False, True])
def test_the_macro_of_a_script_never_reads_another_databases_model(tmp_path, same_script):
    for name, fruit in ("old", "cherry"), ("new", "tomato"):
        with duckdb.connect(tmp_path / f"{name}.duckdb") as db:
            db.execute(
                f"CREATE TABLE t AS FROM (VALUES ('red', '{fruit}'), ('yellow', 'lemon')) AS v (colour, y)"
            )
            model = sqlnb.train(db, table="t", model="m")
            if name == "old" or not same_script:
                script = model.refresh(sql=True)
            db.execute(script)
    with duckdb.connect(tmp_path / "new.duckdb") as db:
        red = "SELECT prediction FROM {}m_predict('t') WHERE colour = 'red'"
        assert db.execute(red.format("")).fetchall() == [("tomato",)]
        db.execute(f"ATTACH '{tmp_path / 'old.duckdb'}' AS old")
        with pytest.raises(duckdb.Error, match="USE that first"):
            db.execute(red.format("old.")).fetchall()
        if not same_script:
            assert db.execute("USE old;" + red.format("")).fetchall() == [("cherry",)]


@pytest.mark.engines("sqlite")
def test_the_next_write_gives_new_values_their_aliases_though_it_touches_others(box):
    box.create("t", {"x": "VARCHAR", "y": "VARCHAR"}, [(f"w{i}", "AB"[i % 2]) for i in range(600)])
    box.create("ask", {"x": "VARCHAR"}, [("ÉMILE",)])
    model = sqlnb.train(box.db, table="t", model="m", categorical="x")
    model.predict(table="ask", view="v")
    box.insert("t", [("émile", "A")] * 3)
    assert retrainer(box, model, "script")() == ""
    model.update(row={"x": "w1", "y": "B"})
    assert box.sql("SELECT probability FROM v") == [close((model.predict_one({"x": "émile"}).probability,))]
