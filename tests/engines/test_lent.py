"""Engines and connections that the caller lends, through every driver. What succeeds is there for others to see."""

import socket
import tempfile
import threading
from contextlib import contextmanager, suppress

import pytest
import sqlalchemy
from drivers import drivers, url_with
from production import CLASSES, COLUMNS, OTHER_CLASSES, OTHER_ROWS, ROWS, User, classes, filled
from sqlalchemy import event

import sqlnb
from sqlnb import SqlnbError

SERVERS = ("postgresql", "mariadb", "mysql")
pytestmark = pytest.mark.engines("sqlite", *SERVERS)


@contextmanager
def hooked(url, hook, statements, **options):
    """An Engine that runs some statements at one of its events."""
    engine = sqlalchemy.create_engine(url, **options)

    def run(connection, *_):
        for statement in statements:
            if hook == "engine_connect":
                connection.exec_driver_sql(statement)
            else:
                (connection.connection if hook == "begin" else connection).cursor().execute(statement)

    if hook:
        event.listen(engine, hook, run)
    yield engine
    engine.dispose()


def opening(box):
    """Statements that leave a transaction open."""
    return {"postgresql": ["SET statement_timeout = 60000"], "sqlite": ["BEGIN"]}.get(
        box.engine, ["DO (SELECT COUNT(*) FROM t)"]
    )


def check_writes(box, db):
    model = sqlnb.train(db, table="t", model="m", replace=True)
    assert classes(box) == CLASSES
    model.update(table="other")
    assert classes(box) == CLASSES | OTHER_CLASSES
    model.predict(table="other", into="scored", replace=True)
    assert box.sql("SELECT COUNT(*) FROM scored") == [(len(OTHER_ROWS),)]
    box.sql("DELETE FROM scored")
    return model


@pytest.mark.parametrize("hook", ["checkout", "engine_connect", "begin"])
def test_a_hooks_transaction_is_not_the_callers(box, hook):
    box.create("t", COLUMNS, ROWS)
    box.create("other", COLUMNS, OTHER_ROWS)
    with hooked(box.db, hook, opening(box)) as engine:
        model = check_writes(box, engine)
        model.forget(table="other")
        assert classes(box) == CLASSES
        model.drop()
    assert box.names() == {"t", "other", "scored"}


@pytest.mark.parametrize("autocommit", [False, True])
def test_every_driver(box, autocommit):
    box.create("t", {"amount": "DECIMAL(6,2)", **COLUMNS}, [(n / 4, *row) for n, row in enumerate(ROWS)])
    box.create(
        "other", {"amount": "DECIMAL(6,2)", **COLUMNS}, [(n, *row) for n, row in enumerate(OTHER_ROWS)]
    )
    options = {"isolation_level": "AUTOCOMMIT"} if autocommit else {"pool_size": 1, "max_overflow": 0}
    answers = []
    for driver in drivers(box):
        with hooked(
            url_with(box, driver), None if autocommit else "checkout", opening(box), **options
        ) as engine:
            model = check_writes(box, engine)
            answers.append(model.predict(query="SELECT * FROM t WHERE y LIKE '%A'").to_dicts())
            with engine.connect() as connection, pytest.raises(SqlnbError, match=r"does not exist.*absent"):
                sqlnb.load(connection).predict(query="SELECT * FROM absent")
    assert len(answers[0]) == CLASSES["A"]
    # Each model is trained anew, and an engine may add its evidence up in any order.
    first = [row | {"probability": pytest.approx(row["probability"], abs=1e-14)} for row in answers[0]]
    assert answers == [first] * len(answers)


@pytest.mark.engines("postgresql")
def test_a_connection_on_which_only_a_hook_has_worked(box):
    filled(box).drop()
    for driver in drivers(box):
        with hooked(url_with(box, driver), "checkout", opening(box)) as engine:
            with engine.connect() as connection:
                check_writes(box, connection)
            with engine.connect() as connection:
                connection.exec_driver_sql("DELETE FROM t WHERE colour = 'red'")
                sqlnb.train(connection, table="t", model="m", replace=True)
                connection.rollback()
        assert classes(box) == CLASSES | OTHER_CLASSES


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("hook", ["checkout", "begin"])
def test_the_role_that_a_hook_chooses_holds(box, hook):
    box.create("t", COLUMNS, ROWS)
    tenant = User(box)
    tenant.may_select("t")
    box.sql(f"GRANT CREATE ON SCHEMA public TO {tenant.name}")
    box.sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY blues ON t USING (colour = 'blue')")
    with hooked(box.db, hook, [f"SET LOCAL ROLE {tenant.name}"]) as engine:
        sqlnb.train(engine, table="t", model="m")
    assert classes(box) == {"A": 2, "B": 2}


@pytest.mark.engines("postgresql")
def test_a_url_with_several_hosts(box, tmp_path):
    filled(box)
    folders = [str(tmp_path), sqlalchemy.make_url(box.db).query["host"]]
    hosts = ",".join(f"{folder.replace('/', '%2F')}:5432" for folder in folders)
    for scheme in ["postgres", *(f"postgresql+{name}" for name in drivers(box) if name == "psycopg2")]:
        model = sqlnb.load(f"{scheme}://postgres@{hosts}/{box.database}?target_session_attrs=read-write")
        assert model.class_counts == CLASSES


@contextmanager
def cut_at_commit(box, driver, *, delivered, then_down):
    """A URL that reaches the server through a relay, which hangs up at the first COMMIT after an INSERT."""
    url, postgres = url_with(box, driver), box.engine == "postgresql"
    [(key, address)] = [option for option in url.query.items() if option[0] != "ssl_disabled"]
    name = "/.s.PGSQL.5432" if key == "host" else ""
    cut = threading.Event()

    def answer(server, client, ending):
        with suppress(OSError):
            while (data := server.recv(65536)) and not ending.is_set():
                client.sendall(data)

    def relay(client):
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(address + name)
            inserted, ending = False, threading.Event()
            (answering := threading.Thread(target=answer, args=(server, client, ending), daemon=True)).start()
            while data := client.recv(65536):
                inserted |= b"INSERT INTO" in data
                if inserted and b"COMMIT" in data and not cut.is_set():
                    cut.set(), ending.set()
                    if delivered:
                        server.sendall(data)
                        answering.join()
                    break
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    def accept():
        with suppress(OSError):
            while client := listener.accept()[0]:
                if then_down and cut.is_set():
                    client.close()
                else:
                    threading.Thread(target=relay, args=(client,), daemon=True).start()

    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path := f"{folder}/.s.PGSQL.5432")
        listener.listen()
        threading.Thread(target=accept, daemon=True).start()
        plain = (
            {} if postgres else {"ssl_mode": "DISABLED"} if driver == "mysqldb" else {"ssl_disabled": "true"}
        )
        yield url.set(query={key: folder if name else path, **plain})
        listener.shutdown(socket.SHUT_RDWR)
    assert cut.is_set()


@pytest.mark.engines(*SERVERS)
def test_a_connection_that_is_lost_at_the_commit(box):
    filled(box)
    counted = 0

    def update(url, value):
        sqlnb.load(url).update(query=f"SELECT '{value}' AS colour, 'big' AS size, 'C' AS y")

    for number, driver in enumerate(drivers(box)):
        with (
            cut_at_commit(box, driver, delivered=False, then_down=False) as url,
            pytest.raises(SqlnbError, match=r"Nothing was changed\. Try again"),
        ):
            update(url, number)
        assert classes(box).get("C", 0) == counted
        with cut_at_commit(box, driver, delivered=True, then_down=False) as url:
            update(url, number)
        with (
            cut_at_commit(box, driver, delivered=True, then_down=True) as url,
            pytest.raises(SqlnbError, match=r"may have been stored.*sqlnb show"),
        ):
            update(url, f"{number} more")
        counted += 2
        assert classes(box)["C"] == counted
