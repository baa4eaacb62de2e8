"""What ClickHouse and Trino share: locks that are views, and a limit on a statement's length."""

import os
import random
import socket
import subprocess
import sys

import pytest
from oracle import close
from production import CLASSES, OTHER_CLASSES, classes, filled, retrain
from sandbox import WAREHOUSES

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning
from sqlnb.core.types import Name
from sqlnb.engines import locking
from sqlnb.engines.connect import connect
from sqlnb.engines.dialects import dialect_named

pytestmark = [pytest.mark.engines(*WAREHOUSES), pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")]


@pytest.mark.core("trino")
def test_one_writer_at_a_time_and_only_a_dead_ones_lock_is_cleared(box, monkeypatch):
    filled(box)
    before = box.names()
    monkeypatch.setattr(locking, "LOCK_WAIT", 0)
    with connect(box.db).session(write=True) as other:
        other.lock(other.qualify(Name((), "m__store")))
        with pytest.raises(SqlnbError, match=rf"Another writer .*process {os.getpid()}"):
            retrain(box)
    assert (box.names(), classes(box)) == (before, CLASSES)

    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    for machine, stays in (("elsewhere", True), (locking._machine(), False)):
        with connect(box.db).session(write=True) as other:
            lock = locking.Lock(other, other.qualify(Name((), "m__store")))
            other.make_lock(lock.name, f"sqlnb:lock process {ended.pid} on {machine}")
        box.create(lock.spare().name, {"x": "INTEGER"})
        if stays:
            with pytest.raises(SqlnbError, match=f"drop the view .*{lock.name.name}"):
                retrain(box)
            box.sql(f"DROP VIEW {lock.name.name}")
            box.sql(f"DROP TABLE {lock.name.name}_1")
    assert retrain(box).class_counts == OTHER_CLASSES
    assert box.names() == before


@pytest.mark.core("trino")
def test_a_statement_that_fails_midway_leaves_the_old_table(box):
    model = filled(box)
    box.create("keyed", {"id": "INTEGER", "colour": "VARCHAR", "size": "VARCHAR"}, [(1, "red", "big")])
    model.predict(table="keyed", into="scored")
    before = box.names(), box.sql("SELECT * FROM scored")
    failing = {
        "clickhouse": "SELECT number + 2 + throwIf(number = 150000, 'broken') AS id FROM numbers(200000)",
        "trino": "SELECT IF(n = 9000, CAST(fail('broken') AS INT), n + 2) AS id FROM UNNEST(sequence(0, 9999)) AS t (n)",
    }[box.engine]
    query = f"SELECT id, 'red' AS colour, 'big' AS size FROM ({failing}) AS t"
    for way in ({"replace": True}, {"append": True, "key": "id"}):
        with pytest.raises(SqlnbError, match="broken"):
            model.predict(query=query, into="scored", **way)
        assert (box.names(), box.sql("SELECT * FROM scored")) == before


def large_rows(size):
    """Values and words that are long enough for a model of them to fill several statements."""
    rng = random.Random(0)
    values, words = ([f"{kind}{i}" + "é" * 30 for i in range(size)] for kind in "VW")
    return [
        (i, values[i % size], " ".join(rng.sample(words, 2)), "AB"[rng.random() < 0.4])
        for i in range(2 * size)
    ]


@pytest.mark.parametrize("kept", ["beside", "elsewhere"])
def test_no_statement_is_too_long_whatever_the_models_size(box, duck, sent, kept):
    most = dialect_named(box.engine).max_statement
    columns = {"id": "INTEGER", "code": "VARCHAR", "body": "VARCHAR", "y": "VARCHAR"}
    rows, options = (
        large_rows(most // 120),
        {"table": "t", "categorical": "code", "text": "body", "exclude": "id"},
    )
    asked = [(i, code.upper() if i % 2 else code, *rest) for i, code, *rest in rows[:1200]]
    duck.create("t", columns, rows)
    duck.create("ask", columns, asked)
    box.create("t", columns)
    for first in range(0, len(rows), 500):
        box.insert("t", rows[first : first + 500])
    box.create("ask", columns, asked)
    expected = sqlnb.train(duck.db, model="twin", **options).predict(table="ask", keep="id").fetch()[1]

    model = sqlnb.train(box.db, model="m", store=duck.db if kept == "elsewhere" else None, **options)
    assert sorted(model.predict(table="ask", keep="id").fetch()[1]) == list(map(close, expected))
    if kept == "beside":
        model.predict(table="ask", keep="id", view="scored")
        assert sorted(box.sql("SELECT * FROM scored")) == list(map(close, expected))
    assert most / 2 < max(len(statement.encode()) for statement in sent) < most
    with pytest.warns(SqlnbWarning, match=f"takes {most:,} by default"):
        assert len(model.export("sql", dialect=box.engine).encode()) > most
    assert not any(name.startswith("sqlnb_") for name in box.names())


def test_no_view_follows_a_live_model(box):
    filled(box).predict(table="t", view="scored")
    with pytest.raises(SqlnbError, match=r"'.*scored' cannot follow .* count its table"):
        retrain(box, live=True)
    assert classes(box) == CLASSES
    box.sql("DROP VIEW scored")
    model = retrain(box, live=True)
    with pytest.raises(SqlnbError, match=r"count its table .* --into"):
        model.predict(table="t", view="scored")
    assert model.predict_one({"colour": "pink"}).prediction == "D"
    box.insert("other", [("pink", "big", "C")] * 9)
    assert model.predict_one({"colour": "pink"}).prediction == "C"
    assert classes(box) == {"C": 11, "D": 4}


def test_a_server_that_is_down_is_refused_without_the_password(engine, installed):
    with socket.socket() as deaf:
        deaf.bind((installed.LOOPBACK, 0))
        address = f"{installed.LOOPBACK}:{deaf.getsockname()[1]}"
        for url, cause in {
            f"{engine}://me:hunter2@{address}/a": "connection to .* failed",
            f"{engine}://me@{address}/a?access_token=hunter2&password=hunter2": "Cannot open|connection to",
            f"{engine}://me:hunter2@x@{address}:1/a": "not a .* URL",
        }.items():
            with pytest.raises(SqlnbError, match=cause) as refusal:
                sqlnb.models(url)
            assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("options", [{}, {"ngrams": 2}])
def test_a_vocabulary_that_is_joined_gives_the_same_answers(box, monkeypatch, options):
    texts = ["red plum", "ripe red red plum", "sour lime", "lime lime plum", "red plum", "", None]
    rows = [(i, text, "AB"[i // 2 % 2]) for i, text in enumerate(texts)]
    box.create("t", {"id": "INTEGER", "body": "VARCHAR", "y": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="t", exclude="id", text="body", **options)
    expected = [model.predict_one({"body": text}).probability for text in texts]
    monkeypatch.setattr("sqlnb.method.scoring.warehouse._MOST_IN_ONE_VALUE", 0)
    model.predict(table="t", keep="id", view="scored")
    found = [p for (p,) in box.sql("SELECT probability FROM scored ORDER BY id")]
    assert found == pytest.approx(expected, abs=1e-12)
