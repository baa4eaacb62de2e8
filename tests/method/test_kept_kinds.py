"""Every way of smoothing, in the statements that an engine keeps or runs with no Python. Those nest most deeply."""

import json
import random

import pytest
from dumps import restore
from oracle import close
from sandbox import SANDBOXES, TRANSACTIONAL
from scripts import run_script

import sqlnb

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")]

COLUMNS = {"id": "INTEGER", "x": "DOUBLE", "n": "INTEGER", "w": "DOUBLE"} | dict.fromkeys(
    ("a", "b", "day", "doc", "body", "y"), "VARCHAR"
)
TABULAR = {
    "floats": {"features": "a,x,n", "categorical": "x", "binned": "n"},
    "weighted": {"features": "a,x", "weight": "w", "alpha": 0},
    "counts": {"features": "a,n", "counts": "n"},
    "derived": {"features": "a,day,doc", "dates": "day", "json": "doc"},
    "auto": {"features": "a,b,x,n", "auto": True},
}
TEXT = {
    "bernoulli": {"features": "a,x,body", "text": "body", "text_model": "bernoulli", "min_count": 2},
    "complement": {"features": "a,body", "text": "body", "text_model": "complement", "ngrams": 2},
    "auto text": {"features": "a,b,body", "text": "body", "auto": True},
}
WITH_TEXT = pytest.mark.engines("duckdb", "postgresql", "mariadb", "mysql")
every_kind = pytest.mark.parametrize(
    "options",
    [pytest.param(x, id=name) for name, x in TABULAR.items()]
    + [pytest.param(x, id=name, marks=WITH_TEXT) for name, x in TEXT.items()],
)


def row(rng, i):
    """Only a and b together tell the class, so --auto combines them."""
    a, b = rng.choice("pq"), rng.choice("uv")
    k = (a == "p") ^ (b == "u") ^ (rng.random() < 0.05)
    body = " ".join(rng.choices(["red", "plum", "ripe", "sour", "lime"][k : k + 4], k=4))
    day, doc = f"2024-0{1 + k + i % 2}-1{i % 9}", json.dumps({"unit": f"u{k + i % 2}"})
    return (
        i,
        rng.randrange(6) / 4 + k,
        rng.randrange(4) + k,
        rng.choice([0.5, 2]),
        a,
        b,
        day,
        doc,
        body,
        "AB"[k],
    )


def expected(box, options):
    rng = random.Random(0)
    box.create("t", COLUMNS, [row(rng, i) for i in range(200)])
    box.create("ask", COLUMNS, [row(rng, i) for i in range(6)])
    model = sqlnb.train(box.db, table="t", target="y", model="stored", **options)
    return [close(row) for row in sorted(model.predict(table="ask", keep="id").fetch()[1])]


def scored(box, view):
    return box.sql(f"SELECT id, prediction, probability FROM {view} ORDER BY id")


@every_kind
@pytest.mark.in_turn
def test_a_live_models_view(box, server, tmp_path, options):
    answers = expected(box, options)
    model = sqlnb.train(box.db, table="t", target="y", model="m", live=True, **options)
    assert sorted(model.predict(table="ask", keep="id").fetch()[1]) == answers
    model.predict(table="ask", keep="id", **{"view" if box.follows_live else "into": "plain"})
    if box.engine != "mysql":
        assert scored(box, "plain") == answers
        return
    # MySQL's dump names each column, and refuses a name of over 64 characters. docs/engines.md explains the setting.
    with SANDBOXES[box.engine](server(box.engine), tmp_path) as copy:
        restore(box, copy, tmp_path)
        select = "SELECT /*+ SET_VAR(internal_tmp_mem_storage_engine = MEMORY) */ * FROM plain ORDER BY id"
        assert copy.sql(select) == answers


@every_kind
@pytest.mark.engines(*TRANSACTIONAL)
@pytest.mark.in_turn
def test_the_scripts(box, options):
    answers = expected(box, options)
    script = sqlnb.train(box.db, table="t", target="y", model="m", sql=True, **options)
    assert run_script(box, script) == ""
    model = sqlnb.load(box.db, "m")
    model.predict(table="ask", keep="id", view="plain")
    assert run_script(box, model.refresh(sql=True)) == ""
    assert scored(box, "plain") == answers
    if box.engine == "duckdb":
        assert scored(box, "m_predict('ask')") == answers
