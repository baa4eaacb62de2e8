"""Whatever goes wrong, a model is the old one or the new one. test_production.py has more for servers."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
import pytest
from interrupts import interrupted
from oracle import close
from production import CLASSES, COLUMNS, OTHER_CLASSES, ROWS, classes, filled, meanwhile, retrain
from sandbox import SANDBOXES, TRANSACTIONAL, WAREHOUSES

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

SQLNB = [sys.executable, "-B", "-m", "sqlnb"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
RETRAIN = ["train", "--model", "m", "--replace"]


@pytest.fixture
def path(duck, tmp_path):
    """A DuckDB file with model m in it, which nothing has open."""
    path = tmp_path / "d.duckdb"
    duck.sql(f"ATTACH '{path}' AS d; USE d")
    filled(duck)
    duck.sql("USE memory; DETACH d")
    return path


def refused(done, words):
    assert done.returncode == 1, done.stderr
    assert words in done.stderr
    assert "Traceback" not in done.stderr


def kills(engine, server, *options):
    """For each job of kills.py, how many kills there were."""
    script, url = Path(__file__).with_name("kills.py"), server(engine)
    options += ("--server", url) if url else ()
    done = subprocess.run([sys.executable, script, "--engines", engine, *options], **PIPES)
    assert done.returncode == 0, done.stderr
    return [int(old) + int(new) for old, new in re.findall(r"(\d+) old, (\d+) new", done.stdout)]


@pytest.mark.slow
@pytest.mark.engines("duckdb", "sqlite", "postgresql", "clickhouse")
def test_kills(engine, server):
    assert kills(engine, server, "--kills", "2") == [2] * 7


@pytest.mark.engines(*WAREHOUSES)
@pytest.mark.parametrize("job", ["train", "update", "into"])
def test_a_kill_after_any_statement_leaves_the_old_or_the_new_and_nothing_in_the_way(engine, server, job):
    assert kills(engine, server, "--statements", "--jobs", job)[0] >= 1


@pytest.mark.engines(*TRANSACTIONAL, *WAREHOUSES)
def test_an_append_that_is_killed_after_any_write_neither_repeats_nor_misses_a_row(engine, server):
    later, first = kills(engine, server, "--statements", "--jobs", "append", "first-append")
    assert later >= 3 and first >= 1


# ---- No room ----


def with_room(size, *arguments):
    """Run the command where no file may grow past `size` bytes."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    program = f"{limit}; from sqlnb.cli.app import main; main()"
    return subprocess.run([sys.executable, "-B", "-c", program, *arguments], **PIPES)


@pytest.mark.engines("duckdb", "sqlite")
@pytest.mark.parametrize(
    "command", [[*RETRAIN, "--categorical", "colour"], ["update", "--again"], ["predict", "--into", "s"]]
)
def test_a_full_disk(box, path, command):
    if box.engine == "sqlite":
        filled(box)
        path = box.path
    numbers = "WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 150) SELECT i FROM r"
    query = f"""SELECT '{"x" * 100}' || (a.i * 1000 + b.i) AS colour, 'big' AS size, 'E' || (a.i % 2) AS y
        FROM ({numbers}) AS a, ({numbers}) AS b"""
    refused(with_room(path.stat().st_size + 4096, *command, "--query", query, "--db", path), "space")
    model = sqlnb.load(path)
    assert model.class_counts == CLASSES
    model.predict(table="t", into="s")
    assert model.update(table="other").class_counts == CLASSES | OTHER_CLASSES


@pytest.mark.parametrize("name", ["new.duckdb", "new.sqlite"])
def test_a_database_that_could_not_be_made_is_not_left(tmp_path, name):
    rows = tmp_path / "rows.csv"
    rows.write_text("x,y\na,A\nb,B\n")
    refused(with_room(6000, "train", "--file", rows, "--db", tmp_path / name), "space")
    assert list(tmp_path.iterdir()) == [rows]


# ---- Ends that others choose ----


@pytest.mark.slow(but="postgresql")
@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_a_server_that_goes_away(engine, installed, tmp_path):
    with ExitStack() as running:
        box = SANDBOXES[engine](running.enter_context(installed.serve(tmp_path)), tmp_path)
        model = filled(box)
        slow = "pg_sleep(30) IS NOT NULL" if engine == "postgresql" else "SLEEP(30) = 0"
        states = (
            "wait_event FROM pg_stat_activity"
            if engine == "postgresql"
            else "state FROM information_schema.processlist"
        )
        with ThreadPoolExecutor() as pool:
            query = f"SELECT * FROM other WHERE {slow}"
            training = pool.submit(sqlnb.train, box.db, query=query, model="m", replace=True)
            while not {("PgSleep",), ("User sleep",)} & set(box.sql(f"SELECT {states}")):
                assert not training.done(), training.exception()
                time.sleep(0.02)
            box.client.dispose()
            running.close()
            with pytest.raises(SqlnbError, match="connection"):
                training.result()
    with pytest.raises(SqlnbError, match="Cannot open"):
        model.predict(table="t")


def test_a_closed_pipe_ends_quietly(path):
    command = [*SQLNB, "predict", "--db", path, "--query", "SELECT t.* FROM t, range(50000)"]
    with subprocess.Popen(command, **PIPES) as process:
        assert process.stdout.readline().startswith("colour,")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize("job", ["train", "into", "output"])
def test_ctrl_c_stops_a_query_that_would_take_minutes(path, job):
    endless = "SELECT 'red' AS colour, 'big' AS size, y FROM t WHERE (SELECT SUM(hash(i)) FROM range(3e10::BIGINT) r(i)) > 0"
    model = sqlnb.load(path)
    with interrupted():
        if job == "train":
            sqlnb.train(path, query=endless, model="m", replace=True)
        else:
            model.predict(query=endless, **{job: "s" if job == "into" else path.with_name("s.csv")})
    assert list(path.parent.iterdir()) == [path]
    model.predict(table="t", into="s")
    assert sqlnb.load(path).class_counts == CLASSES


# ---- Locks and other writers ----


@contextmanager
def held(path, read_only):
    program = f"import duckdb; db = duckdb.connect({str(path)!r}, {read_only}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, **PIPES) as process:
        process.stdout.readline()
        yield
        process.communicate("\n")


def test_a_locked_file(path, monkeypatch):
    monkeypatch.setattr("sqlnb.engines.duckdb.connector.FILE_WAIT", 0.1)
    with held(path, read_only=False), pytest.raises(SqlnbError, match="locked by another program"):
        sqlnb.load(path)
    with held(path, read_only=True):
        model = sqlnb.load(path)
        assert len(model.predict(table="t").to_dicts()) == len(ROWS)
        with pytest.raises(SqlnbError, match="locked by another program"):
            model.update(table="t", again=True)
    assert sqlnb.load(path).class_counts == CLASSES


def test_a_read_only_file(path):
    before = path.read_bytes()
    with duckdb.connect(path, read_only=True) as db, pytest.raises(SqlnbError, match=r"read-only.*--store"):
        sqlnb.load(db).update(table="t", again=True)
    path.chmod(0o444)
    # Root may write to any file, unless it gives up that right.
    plain = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    scored = subprocess.run([*plain, *SQLNB, "predict", "--db", path, "--table", "t"], **PIPES)
    assert len(scored.stdout.splitlines()) == 1 + len(ROWS), scored.stderr
    refused(subprocess.run([*plain, *SQLNB, *RETRAIN, "--db", path, "--table", "other"], **PIPES), "--store")
    assert path.read_bytes() == before


@pytest.mark.parametrize("way", ["path", "one connection", "a connection each"])
def test_threads_lose_no_update(path, way):
    with duckdb.connect(path) as db:

        def update(_):
            own = {"path": path, "one connection": db}.get(way) or db.cursor()
            try:
                sqlnb.load(own).update(table="t", again=True)
            except SqlnbError as error:
                # Only DuckDB can tell that two connections are to one database.
                assert (way, error.remedy) == ("a connection each", "Try again.")
                return 0
            return 1

        with ThreadPoolExecutor(4) as pool:
            done = sum(pool.map(update, range(8)))
    assert done
    assert sqlnb.load(path).class_counts == {label: n * (1 + done) for label, n in CLASSES.items()}


def test_processes_lose_no_update(path):
    processes = [
        subprocess.Popen([*SQLNB, "update", "--again", "--db", path, "--table", "t"], **PIPES)
        for _ in range(3)
    ]
    said = [process.communicate()[1] for process in processes]
    done = sum(process.returncode == 0 for process in processes)
    assert done
    assert done + sum("locked" in text for text in said) == 3
    assert sqlnb.load(path).class_counts == {label: n * (1 + done) for label, n in CLASSES.items()}


# ---- Readers ----

#: For a big red thing, by each model. They share their classes and features, so that a mix would run.
FLIPPED = [(colour, size, "AB"[y == "A"]) for colour, size, y in ROWS[:7]]


def chance_of_a(rows):
    joint = []
    for label in "AB":
        own = [row for row in rows if row[2] == label]
        red, big = sum(row[0] == "red" for row in own), sum(row[1] == "big" for row in own)
        joint.append((len(own) + 1) * (red + 1) * (big + 1) / (len(own) + 2) ** 2)
    return joint[0] / sum(joint)


@pytest.mark.engines(*TRANSACTIONAL, *WAREHOUSES)
def test_every_kind_of_reader_sees_one_whole_model(box):
    def apart():
        return box.db.cursor() if box.engine == "duckdb" else box.db

    filled(box).predict(query="SELECT 'red' AS colour, 'big' AS size", view="v")
    box.create("flipped", COLUMNS, FLIPPED)
    box.create("ask", COLUMNS, ROWS[:1])
    whole = [close(("A", chance_of_a(ROWS))), close(("B", 1 - chance_of_a(FLIPPED)))]

    def reader(read):
        db = apart()
        model = sqlnb.load(db, "m")
        sql = (lambda text: db.execute(text).fetchall()) if box.engine == "duckdb" else box.sql

        def job():
            assert read(model, sql) in whole

        return job

    def one(model, sql):
        answer = model.predict_one({"colour": "red", "size": "big"})
        return answer.prediction, answer.probability

    reads = [
        one,
        lambda model, sql: model.predict(table="ask", keep=[]).fetch()[1][0],
        lambda model, sql: sql("SELECT prediction, probability FROM v")[0],
    ]
    if argument := {"duckdb": "'ask'", "clickhouse": "source = 'ask'"}.get(box.engine):
        reads.append(lambda model, sql: sql(f"SELECT prediction, probability FROM m_predict({argument})")[0])
    with meanwhile(*map(reader, reads)):
        for table in ("flipped", "t") * 2:
            retrain(box, table)


def test_a_reader_by_path_does_not_keep_a_thread_from_retraining(path):
    model = sqlnb.load(path)

    def read():
        assert model.predict(table="t").to_dicts()[0]["prediction"] in ("A", "D")

    with meanwhile(read, read, read):
        for table in ("other", "t", "other"):
            sqlnb.train(path, table=table, model="m", replace=True)
    assert sqlnb.load(path).class_counts == OTHER_CLASSES


def test_a_model_loaded_earlier_follows_whole(box):
    model = filled(box)
    lazy = model.predict(table="other", keep=[], proba=True)
    assert lazy.to_dicts()[0].keys() >= {"p_A", "p_B"}
    assert model.predict_one({"colour": "teal"}).prediction == "A"
    fresh = retrain(box, features=["colour"])
    assert lazy.to_dicts() == fresh.predict(table="other", keep=[], proba=True).to_dicts()
    assert model.predict_one({"colour": "teal"}).probabilities == close({"C": 9 / 19, "D": 10 / 19})
    fresh.drop()
    with pytest.raises(SqlnbError, match="gone"):
        model.predict_one({"colour": "teal"})
    with pytest.raises(SqlnbError, match="gone"):
        model.update(table="t", again=True)


# ---- A replacement that fails ----

BAD = [
    {"query": "SELECT * FROM other WHERE y = 'C'"},
    {"query": "SELECT nonsense FROM other"},
    {"query": "SELECT other.*, -1 AS w FROM other", "weight": "w"},
    {"table": "other", "priors": "A=1,B=1"},
]


def test_a_failed_replacement_leaves_the_old_model(box):
    filled(box)
    before = box.names()
    for bad in BAD:
        with pytest.raises(SqlnbError):
            sqlnb.train(box.db, model="m", replace=True, **bad)
    assert (box.names(), classes(box)) == (before, CLASSES)


def test_the_callers_transaction_stays_usable_and_uncommitted(duck):
    filled(duck)
    duck.sql("BEGIN; DELETE FROM t")
    for bad in BAD:
        with pytest.raises(SqlnbError):
            sqlnb.train(duck.db, model="m", replace=True, **bad)
    assert (classes(duck), duck.sql("FROM t")) == (CLASSES, [])
    assert retrain(duck).class_counts == classes(duck) == OTHER_CLASSES
    duck.sql("ROLLBACK")
    assert (classes(duck), len(duck.sql("FROM t"))) == (CLASSES, len(ROWS))


def test_a_transaction_that_duckdb_aborts_is_named(duck):
    filled(duck)
    duck.sql("BEGIN")
    with pytest.raises(SqlnbError, match="aborted your open transaction"):
        sqlnb.train(duck.db, query="SELECT colour::INTEGER AS x, y FROM t", model="m", replace=True)
    duck.sql("ROLLBACK")
    assert classes(duck) == CLASSES


def test_half_a_change_cannot_be_committed_by_the_caller(duck):
    model = filled(duck)
    model.predict(table="t", into="scored")
    duck.sql("BEGIN")
    # The old table is dropped before the new one's query turns out to need it.
    with pytest.raises(SqlnbError, match="aborted your open transaction"):
        model.predict(query="SELECT colour, size FROM scored", into="scored", replace=True)
    duck.sql("COMMIT")
    assert len(duck.sql("FROM scored")) == len(ROWS)
