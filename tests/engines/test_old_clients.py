"""Older clients can use a file that holds a model. .ci/run installs them."""

import json
import os
import subprocess
import sys

import duckdb
import pytest
from oracle import close
from production import COLUMNS, ROWS

import sqlnb


def named_by(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


@pytest.mark.engines("sqlite")
def test_sqlite_3_34_reads_the_users_tables(box):
    program = named_by("SQLNB_TEST_OLD_SQLITE")
    box.create("t", COLUMNS, ROWS)
    sqlnb.train(box.db, table="t", model="words", text="size", text_model="bernoulli")
    for live in (False, True):
        sqlnb.train(box.db, table="t", model=f"m{live}", live=live).predict(table="t", view=f"scored{live}")
    done = subprocess.run([program, box.path, "SELECT COUNT(*) FROM t"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{len(ROWS)}\n", "")


@pytest.mark.engines("duckdb")
def test_the_oldest_duckdb_reads_the_views_and_the_macro(engine, tmp_path):
    environment = {**os.environ, "PYTHONPATH": named_by("SQLNB_TEST_OLD_DUCKDB")}
    path, rows = tmp_path / "d.duckdb", tmp_path / "rows.csv"
    rows.write_text("x,body,y\na,ripe plum,A\na,plum,A\nb,ripe fig,B\n")
    model = sqlnb.train(path, file=rows, model="m", categorical="x", text="body")
    with duckdb.connect(path) as db:
        db.execute("CREATE TABLE t AS FROM read_csv(?)", [str(rows)])
        numbers = ", ".join(f"hash(i, {j}) % 1000 / 7 AS x{j}" for j in range(80))
        db.execute(f"CREATE TABLE wide AS SELECT {numbers}, i % 2 AS y FROM range(20) AS t(i)")
        sqlnb.train(db, table="wide", model="w")
    model.predict(table="t", view="scored")
    queries = [
        f"SELECT probability FROM {x} ORDER BY 1"
        for x in ("scored", "m_predict('t')", "w_predict('wide')", "m_likelihoods")
    ]
    program = """import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True)
print(json.dumps([duckdb.__version__, *(x for query in sys.argv[2:] for (x,) in db.execute(query).fetchall())]))"""
    command = [sys.executable, "-c", program, path, *queries]
    version, *found = json.loads(
        subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    )
    with duckdb.connect(path) as db:
        assert found == close([x for query in queries for (x,) in db.execute(query).fetchall()])
    assert version == "1.4.2"
