"""What makes sqlnb safe beside other work on a server."""

import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy
from production import (
    CLASSES,
    COLUMNS,
    OTHER_CLASSES,
    OTHER_ROWS,
    PASSWORD,
    ROWS,
    User,
    classes,
    filled,
    meanwhile,
    retrain,
)
from sandbox import WAREHOUSES

import sqlnb
from sqlnb import SqlnbError

SERVERS = ("postgresql", "mariadb", "mysql")
pytestmark = pytest.mark.engines(*SERVERS)
and_sqlite = pytest.mark.engines(*SERVERS, "sqlite")
and_warehouses = pytest.mark.engines(*SERVERS, "sqlite", *WAREHOUSES)


@pytest.fixture(autouse=True)
def _patient_writers(monkeypatch):
    """A write to a warehouse takes seconds on a busy machine."""
    monkeypatch.setattr("sqlnb.engines.locking.LOCK_WAIT", 600)


@pytest.fixture
def model(box):
    return filled(box)


@and_sqlite
def test_only_the_models_objects_come_and_go(box, model):
    assert {name for name in box.names() if not name.startswith("m_")} == {"t", "other"}
    box.sql("CREATE TABLE m_notes (x INTEGER)")
    retrain(box).drop()
    assert box.names() == {"t", "other", "m_notes"}


@and_sqlite
def test_a_stored_model_does_not_hold_its_table(box, model):
    box.sql("ALTER TABLE t DROP COLUMN size")
    box.sql("DROP TABLE t")
    assert sqlnb.load(box.db, "m").predict_one({"colour": "red"}).prediction == "A"


@and_sqlite
def test_a_borrowed_connection_is_left_as_it_was(box, model):
    settings = {
        # Those with a dot appear when a language is first used.
        "postgresql": "SELECT name, setting FROM pg_settings WHERE strpos(name, '.') = 0",
        "sqlite": "SELECT * FROM pragma_busy_timeout, pragma_secure_delete, pragma_query_only",
    }.get(
        box.engine, "SHOW SESSION VARIABLES WHERE Variable_name NOT REGEXP 'timestamp|gtid|seed|_count$|_id$'"
    )
    with box.client.connect() as connection:
        before = connection.exec_driver_sql(settings).fetchall()
        connection.commit()
        trained = sqlnb.train(connection, table="other", model="m", replace=True)
        trained.predict(table="t", into="scored")
        trained.forget(query="SELECT * FROM other WHERE colour = 'pink'")
        with pytest.raises(SqlnbError):
            sqlnb.train(connection, query="SELECT nonsense FROM t", model="n")
        assert not connection.in_transaction()
        assert connection.exec_driver_sql(settings).fetchall() == before
    assert classes(box) == {"C": 2, "D": 2}


@and_sqlite
def test_the_callers_transaction_is_neither_committed_nor_lost(box, model):
    engine = sqlalchemy.create_engine(box.db, poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql("INSERT INTO t VALUES ('red', 'big', 'B')")
        with pytest.raises(SqlnbError):
            sqlnb.load(connection, "m").predict(query="SELECT nonsense FROM t").to_dicts()
        assert len(sqlnb.load(connection, "m").predict(table="t").to_dicts()) == 9
        if box.engine in ("mariadb", "mysql"):
            with pytest.raises(SqlnbError, match="transaction"):
                sqlnb.train(connection, table="t", model="n")
        else:
            sqlnb.train(connection, table="t", model="n")
            assert connection.exec_driver_sql("SELECT SUM(n) FROM n_class_counts").scalar() == 9
        connection.rollback()
    assert box.sql("SELECT COUNT(*) FROM t") == [(8,)]
    assert not any(name.startswith("n_") for name in box.names())


@and_warehouses
def test_readers_see_one_whole_model(box, model):
    def by_sql():
        assert classes(box) in (CLASSES, OTHER_CLASSES)

    def by_python():
        rows = model.predict(table="t", keep=[], proba=True).to_dicts()
        assert {(key, round(p, 9)) for key, p in rows[0].items() if key.startswith("p_")} in answers

    answers = []
    for table in ("other", "t"):
        row = retrain(box, table).predict(table="t", keep=[], proba=True).to_dicts()[0]
        answers.append({(key, round(p, 9)) for key, p in row.items() if key.startswith("p_")})
    with meanwhile(by_sql, by_python):
        for table in ("other", "t") * 3:
            retrain(box, table)


@and_warehouses
def test_two_trainings_at_once_leave_one_whole_model(box):
    box.create("t", COLUMNS, ROWS)
    box.create("other", COLUMNS, OTHER_ROWS)
    for _ in range(3):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda table: retrain(box, table), ["t", "other"]))
        assert classes(box) in (CLASSES, OTHER_CLASSES)
        assert box.sql("SELECT SUM(n) FROM m_counts") == [(2 * sum(classes(box).values()),)]


@and_warehouses
def test_concurrent_updates_lose_nothing(box, model):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: sqlnb.load(box.db, "m").update(table="t", again=True), range(3)))
    assert classes(box) == {"A": 24, "B": 8}


@pytest.mark.engines(*SERVERS, *WAREHOUSES)
def test_counts_come_from_one_snapshot(box):
    columns = {f"c{i}": "VARCHAR" for i in range(8)} | {"y": "VARCHAR"}
    rows = [(*(f"v{(n * (i + 1)) % 53}" for i in range(8)), "AB"[n % 2]) for n in range(2000)]
    box.create("t", columns, rows)
    with meanwhile(lambda: box.insert("t", rows[:1])):
        for _ in range(3):
            retrain(box, "t")
            totals = {n for (n,) in box.sql("SELECT SUM(n) FROM m_counts GROUP BY feature")}
            assert totals == {sum(classes(box).values())}


@pytest.mark.parametrize("change", ["rows", "kinds", "live"])
def test_views_and_grants_survive_a_replacement(box, model, change):
    user = User(box)
    user.may_select("m_class_counts", "other")
    box.sql("CREATE VIEW mine AS SELECT label, probability FROM m_priors")
    if change == "kinds":
        retrain(box, text=["size"])
    else:
        retrain(box, live=change == "live")
    assert dict(box.sql("SELECT * FROM mine")) == pytest.approx({"C": 3 / 8, "D": 5 / 8})
    if change == "live" and not user.postgres:
        user.may_select("m__state")
    assert dict(user.sql("SELECT label, n FROM m_class_counts")) == OTHER_CLASSES


def test_grants_survive_a_label_of_another_type(box, model):
    user = User(box)
    user.may_select("m_class_counts")
    box.create("numbered", {"colour": "VARCHAR", "y": "INTEGER"}, [("red", 1), ("red", 2)] * 2)
    retrain(box, "numbered")
    assert dict(user.sql("SELECT label, n FROM m_class_counts")) == {1: 2, 2: 2}


@pytest.mark.slow
def test_a_held_lock_is_refused_and_changes_nothing(box, model):
    before = box.names()
    with sqlalchemy.create_engine(box.db, poolclass=sqlalchemy.NullPool).connect() as reader:
        reader.exec_driver_sql("SELECT * FROM m_likelihoods").fetchall()
        with pytest.raises(SqlnbError, match="lock"):
            model.drop()
    assert box.names() == before
    assert classes(box) == CLASSES


def test_views_over_a_table_have_their_readers_rights(box, model):
    user = User(box)
    model.predict(table="other", view="scored")
    sqlnb.train(box.db, table="other", model="live", live=True)
    user.may_select("scored", "m__state", "m__weights", "live_counts", "live__state")
    for view in ("scored", "live_counts"):
        with pytest.raises(sqlalchemy.exc.DBAPIError, match=r"denied|lack rights"):
            user.sql(f"SELECT * FROM {view}")
    user.may_select("other")
    assert len(user.sql("SELECT * FROM scored")) == len(OTHER_ROWS)
    assert user.sql("SELECT SUM(n) FROM live_counts") == [(2 * len(OTHER_ROWS),)]


def test_one_who_may_only_select_keeps_the_model_elsewhere(box, model, tmp_path):
    user, before = User(box), box.names()
    user.may_select("t")
    if user.postgres:
        box.sql(f"REVOKE TEMPORARY ON DATABASE {box.database} FROM PUBLIC")
    with pytest.raises(SqlnbError, match="--store") as refused:
        sqlnb.train(user.db, table="t", model="mine")
    assert PASSWORD not in "".join(traceback.format_exception(refused.value))
    mine = sqlnb.train(user.db, table="t", store=tmp_path / "models.duckdb")
    for ours, theirs in zip(*(m.predict(table="t").to_dicts() for m in (mine, model)), strict=True):
        assert ours == pytest.approx(theirs)
    accuracies = {sqlnb.cross_validate(db, table="t", folds=2).accuracy for db in (user.db, box.db)}
    assert len(accuracies) == 1
    assert box.names() == before


def test_a_failed_login_shows_no_password(box):
    url = sqlalchemy.make_url(User(box).db)
    wrong = url.set(password="wrong-w0rd")
    in_options = url._replace(password=None).update_query_dict({"password": "wrong-w0rd"})
    for bad in (wrong, in_options):
        with pytest.raises(SqlnbError, match="Cannot open") as refused:
            sqlnb.load(bad.render_as_string(hide_password=False))
        assert "-w0rd" not in str(refused.value)


def test_a_dropped_connection_is_explained(box, model):
    postgres = box.engine == "postgresql"
    with box.client.connect() as connection:
        number = connection.exec_driver_sql(f"SELECT {'pg_backend_pid' if postgres else 'connection_id'}()")
        number = number.scalar()
        connection.commit()
        box.sql(f"SELECT pg_terminate_backend({number}, 5000)" if postgres else f"KILL {number}")
        with pytest.raises(SqlnbError, match="connection"):
            sqlnb.train(connection, table="other", model="m", replace=True)
    assert classes(box) == CLASSES
