"""<model>_refresh() beside other users, sessions and schemas."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
import sqlalchemy
from dumps import restore
from production import (
    CLASSES,
    COLUMNS,
    OTHER_CLASSES,
    OTHER_ROWS,
    ROWS,
    User,
    classes,
    filled,
    meanwhile,
    retrain,
)
from sandbox import SANDBOXES
from scripts import SERVERS, WAYS, retrainer, run_script, stored
from sqlalchemy.exc import DBAPIError

import sqlnb
from sqlnb import SqlnbWarning
from sqlnb.core.types import Name
from sqlnb.engines.connect import connect

pytestmark = pytest.mark.engines(*SERVERS)
on_mysql = pytest.mark.engines("mariadb", "mysql")
CALL = "CALL m_refresh()"
ALL_CLASSES = CLASSES | OTHER_CLASSES


def call_as(user):
    engine = sqlalchemy.create_engine(user.db, isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(CALL)


def may_call(user):
    user.box.sql(f"GRANT EXECUTE ON PROCEDURE m_refresh TO {user.name}")


def may_write(user):
    user.box.sql(f"GRANT SELECT, INSERT, DELETE ON m__store TO {user.name}")


@pytest.mark.engines(*SERVERS)
@pytest.mark.parametrize("way", WAYS)
def test_it_waits_for_a_writer_in_python(box, way):
    again = retrainer(box, filled(box), way)
    box.insert("t", OTHER_ROWS)
    with ThreadPoolExecutor() as pool:
        with connect(box.db).session(write=True) as db:
            db.lock(db.qualify(Name((), "m__store")))
            waiting = pool.submit(again)
            time.sleep(0.7)
            assert not waiting.done() and classes(box) == CLASSES
        assert waiting.result() == ""
    assert classes(box) == ALL_CLASSES


@pytest.mark.slow
def test_a_reader_sees_one_whole_revision(box):
    filled(box)

    def alternate():
        box.insert("t", OTHER_ROWS)
        box.sql(CALL)
        box.sql("DELETE FROM t WHERE y IN ('C', 'D')")
        box.sql(CALL)

    parts = "SELECT part, COUNT(*) FROM m__state WHERE part <> 'model' GROUP BY part ORDER BY part"
    seen, start = set(), time.monotonic()
    with meanwhile(alternate):
        while time.monotonic() - start < (2 if len(seen) > 1 else 30):
            seen.add(tuple(box.sql(parts)))
    assert len(seen) == 2


@on_mysql
@pytest.mark.parametrize("way", WAYS)
def test_it_locks_no_row_that_it_counts(box, way):
    box.create("t", COLUMNS | {"x": "VARCHAR"}, [(*row, str(i)) for i, row in enumerate(ROWS)])
    again = retrainer(box, sqlnb.train(box.db, table="t", model="m", target="y", gaussian="x"), way)
    with box.client.connect() as other:
        other.exec_driver_sql("START TRANSACTION")
        other.exec_driver_sql("UPDATE t SET y = 'uncommitted'")
        assert again() == ""
        other.exec_driver_sql("ROLLBACK")
    assert classes(box) == CLASSES


ODD_SETTINGS = {
    "postgresql": {
        "search_path": "decoy",
        "extra_float_digits": "-12",
        "DateStyle": "German",
        "TimeZone": "'Asia/Tokyo'",
        "standard_conforming_strings": "off",
    },
    "mysql": {
        "sql_mode": "'ANSI,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES'",
        "sql_safe_updates": "1",
        "sql_select_limit": "1",
        "group_concat_max_len": "4",
        "time_zone": "'+09:00'",
        "div_precision_increment": "0",
        "collation_connection": "latin1_swedish_ci",
        "autocommit": "0",
    },
}


def test_it_counts_the_same_whatever_the_callers_settings_and_leaves_them(box):
    postgres = box.engine == "postgresql"
    columns = {
        "x": "DOUBLE",
        "at": "TIMESTAMPTZ" if postgres else "TIMESTAMP",
        "n": "INTEGER",
        "y": "VARCHAR",
    }
    box.create(
        "t", columns, [(0.123456789 + i, f"2024-05-0{i} 20:00:00", i, "AB"[i % 2]) for i in range(1, 7)]
    )
    query = "SELECT x, CAST(at AS DATE) AS day, n / 4 AS part, CONCAT('é', y) AS y FROM t"
    sqlnb.train(box.db, query=query, model="m", categorical="x,day,part")
    counts = "SELECT * FROM m_counts ORDER BY 1, 2, 3"
    before, settings = box.sql(counts), ODD_SETTINGS["postgresql" if postgres else "mysql"]
    if postgres:
        box.sql("CREATE SCHEMA decoy; CREATE TABLE decoy.t AS SELECT * FROM t LIMIT 0")
    with box.client.connect() as caller:
        caller.detach()
        if postgres:
            caller.exec_driver_sql("BEGIN")
        for name, value in settings.items():
            caller.exec_driver_sql(f"SET {name} = {value}")
        shown = ", ".join(f"current_setting('{name}')" if postgres else f"@@{name}" for name in settings)
        theirs = caller.exec_driver_sql(f"SELECT {shown}").fetchall()
        caller.exec_driver_sql("CALL public.m_refresh()" if postgres else CALL)
        assert caller.exec_driver_sql(f"SELECT {shown}").fetchall() == theirs
        caller.exec_driver_sql("COMMIT" if postgres else "ROLLBACK")
    assert box.sql("SELECT COUNT(*) FROM m__store WHERE feature = 'counted'") == [(1,)]
    assert box.sql(counts) == before


@on_mysql
def test_it_neither_commits_nor_ends_the_callers_transaction(box):
    filled(box)
    with box.client.connect() as caller:
        caller.exec_driver_sql("START TRANSACTION")
        caller.exec_driver_sql("DELETE FROM other")
        with pytest.raises(DBAPIError, match="transaction is in progress"):
            caller.exec_driver_sql(CALL)
        assert caller.exec_driver_sql("SELECT * FROM other").fetchall() == []
        assert len(box.sql("SELECT * FROM other")) == len(OTHER_ROWS)
        caller.exec_driver_sql("ROLLBACK")


def test_it_runs_with_its_callers_rights_and_keeps_its_grants(box):
    filled(box)
    user = User(box)
    if user.postgres:
        box.sql("REVOKE ALL ON PROCEDURE m_refresh FROM PUBLIC")
    may_call(user)
    retrain(box, "other")
    box.insert("other", ROWS)
    for grant in (lambda: may_write(user), lambda: user.may_select("other")):
        with pytest.raises(DBAPIError, match="denied"):
            call_as(user)
        assert classes(box) == OTHER_CLASSES
        grant()
    call_as(user)
    assert classes(box) == ALL_CLASSES


def test_a_query_runs_only_for_the_user_who_gave_it_and_only_as_it_was_given(box):
    filled(box).drop()
    user = User(box)
    where = "SCHEMA public" if user.postgres else f"{box.database}.*"
    box.sql(f"GRANT ALL ON {where} TO {user.name}")
    user.may_select("t", "other")
    sqlnb.train(user.db, query="SELECT * FROM t WHERE colour <> 'pink'", model="m")
    with pytest.raises(DBAPIError, match="not given by this user"):
        box.sql(CALL)
    call_as(user)

    box.sql(
        "UPDATE m__store SET value = REPLACE(value, 'FROM t WHERE', 'FROM other WHERE') WHERE part = 'model'"
    )
    # Only on PostgreSQL does the procedure take the query from the model table.
    with pytest.raises(DBAPIError, match="other settings") if user.postgres else nullcontext():
        call_as(user)
    assert classes(box) == CLASSES


@pytest.mark.engines("postgresql")
def test_its_definition_holds_no_value_and_no_query(box):
    box.create(
        "t",
        {"name": "VARCHAR", "pay": "DOUBLE", "y": "VARCHAR"},
        [("Émile", 73519.0, y) for y in ("sick", "well")],
    )
    sqlnb.train(
        box.db, query="SELECT * FROM t WHERE name <> 'Zelda'", model="m", gaussian="pay", categorical="name"
    )
    [(source,)] = box.sql("SELECT prosrc FROM pg_proc WHERE proname = 'm_refresh'")
    assert [word for word in ("mile", "73519", "sick", "Zelda") if word in source] == []
    box.sql(CALL)


@pytest.mark.engines("postgresql")
def test_the_script_of_train_makes_it(box):
    box.create("t", COLUMNS, ROWS)
    assert run_script(box, sqlnb.train(box.db, query="SELECT * FROM t", model="m", sql=True)) == ""
    box.insert("t", OTHER_ROWS)
    box.sql(CALL)
    assert classes(box) == ALL_CLASSES


@on_mysql
def test_a_user_who_may_not_create_it_is_told_once_and_has_the_script(box):
    box.create("t", COLUMNS, ROWS)
    user = User(box)
    rights = "SELECT, CREATE, CREATE VIEW, SHOW VIEW, INSERT, DELETE, ALTER, DROP"
    box.sql(f"GRANT {rights} ON {box.database}.* TO {user.name}")
    with pytest.warns(SqlnbWarning, match="procedure 'm_refresh'"):
        model = sqlnb.train(user.db, table="t", model="m")
    model.update(alpha=2)
    box.insert("t", OTHER_ROWS)
    assert run_script(box, model.refresh(sql=True)) == ""
    assert classes(box) == ALL_CLASSES


def test_a_copy_is_stored_though_its_table_is_gone(box):
    model = filled(box)
    box.sql("DROP TABLE t")
    with pytest.warns(SqlnbWarning, match="No procedure 'n_refresh' was made.*no such table"):
        assert model.copy("n").class_counts == CLASSES


@pytest.mark.engines("postgresql")
def test_after_schemas_swap_names_it_touches_neither_until_refresh(box):
    for schema, rows in ("live", ROWS), ("next", OTHER_ROWS):
        box.sql(f"CREATE SCHEMA {schema}")
        box.create("t", COLUMNS, rows)
        box.sql(f"ALTER TABLE t SET SCHEMA {schema}")
        sqlnb.train(f"{box.db}&options=-csearch_path%3D{schema}", table="t", model="m")
    box.sql("CALL live.m_refresh()")
    box.sql("ALTER SCHEMA live RENAME TO old; ALTER SCHEMA next RENAME TO live")
    before = stored(box, "old.m"), stored(box, "live.m")
    for schema in "old", "live":
        with pytest.raises(DBAPIError, match=r"renamed.*sqlnb refresh"):
            box.sql(f"CALL {schema}.m_refresh()")
    assert (stored(box, "old.m"), stored(box, "live.m")) == before

    sqlnb.load(box.db, "old.m").refresh()
    box.sql("UPDATE old.t SET y = 'Z' WHERE y = 'B'; CALL old.m_refresh()")
    assert sqlnb.load(box.db, "old.m").class_counts == {"A": 6, "Z": 2}
    assert stored(box, "live.m") == before[1]


@on_mysql
def test_restored_under_another_name_it_touches_nothing_until_refresh(box, server, tmp_path):
    filled(box)
    before = stored(box)
    with SANDBOXES[box.engine](server(box.engine), tmp_path) as copy:
        restore(box, copy, tmp_path, "--routines")
        with pytest.raises(DBAPIError, match="another database"):
            copy.sql(CALL)
        sqlnb.load(copy.db).refresh()
        copy.insert("t", OTHER_ROWS)
        copy.sql(CALL)
        assert classes(copy) == ALL_CLASSES
    assert stored(box) == before


@on_mysql
def test_a_query_from_another_database_makes_none(box, server, tmp_path):
    box.create("t", COLUMNS, ROWS)
    with SANDBOXES[box.engine](server(box.engine), tmp_path) as home:
        with pytest.warns(SqlnbWarning, match="given in another database"):
            model = sqlnb.train(box.db, query="SELECT * FROM t", model=f"{home.database}.m")
        home.create("t", COLUMNS, OTHER_ROWS)
        assert "another database" in run_script(home, model.refresh(sql=True))
        assert classes(home) == CLASSES


@on_mysql
def test_a_script_that_is_run_in_another_database_changes_neither(box, server, tmp_path):
    scripts = [filled(box).refresh(sql=True), retrain(box, sql=True), retrain(box, sql=True, alpha=0)]
    before, names = stored(box), box.names()
    with SANDBOXES[box.engine](server(box.engine), tmp_path) as staging:
        for script in scripts:
            assert "another database" in run_script(staging, script)
            assert (stored(box), box.names(), staging.names()) == (before, names, set())
