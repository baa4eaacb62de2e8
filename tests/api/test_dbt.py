"""Exports decide as `predict` does, and run in real dbt."""

import json
import os
import shutil
import subprocess

import duckdb
import jinja2
import pytest
import sqlalchemy
from oracle import close
from pages import blocks, run_page

import sqlnb
from sqlnb import SqlnbError

DBT = os.environ.get("SQLNB_TEST_DBT") or shutil.which("dbt")
needs_dbt = pytest.mark.skipif(not DBT, reason="dbt is not installed")

PLANS = ["{{ 1/0 }}", "{# a", "{% endraw %}", "{{{", "a\r\nb", "{\r", "100%s", "plain"]
LABELS = ["{{ no }}", "yes", "{%"]
ROWS = [(i, PLANS[i % 8], LABELS[(i % 8 + i // 33) % 3]) for i in range(50)]
COLUMNS = {"id": "INTEGER", "plan": "VARCHAR", "y": "VARCHAR"}
DECIDING = {"top": 2, "min_probability": 0.2, "costs": {("yes", "{%"): 9}, "prefix": "m_", "keep": "id"}


def same(rows):
    return [tuple(x and close(x) for x in row) for row in sorted(rows)]


def dbt(folder, output, *command):
    (folder / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (folder / "profiles.yml").write_text(json.dumps({"shop": {"target": "t", "outputs": {"t": output}}}))
    env = os.environ | {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DO_NOT_TRACK": "1"}
    done = subprocess.run([DBT, *command], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_an_export_takes_every_decision_option(box):
    box.create("t", COLUMNS, ROWS)
    model = sqlnb.train(box.db, table="t", exclude="id", categorical="plan")
    expected = model.predict(table="t", **DECIDING).fetch()[1]
    plain = model.predict(table="t", keep="id").fetch()[1]
    assert {row[:2] for row in expected} != {row[:2] for row in plain}
    assert sorted(box.sql(model.export("sql", **DECIDING))) == same(expected)


def test_a_dbt_model_renders_as_the_select(duck):
    duck.create("t", COLUMNS, ROWS)
    model = sqlnb.train(duck.db, table="t", exclude="id", categorical="plan")
    template = jinja2.Template(model.export("dbt", ref="t", proba=True))
    assert template.render(ref=lambda name: f'"{name}"') == model.export("sql", proba=True)
    for format, ref in (("dbt", None), ("sql", "t")):
        with pytest.raises(SqlnbError, match="--ref"):
            model.export(format, ref=ref)


@pytest.mark.slow
@needs_dbt
def test_the_page_runs_in_dbt_duckdb(tmp_path):
    def write(name, rows):
        with duckdb.connect(tmp_path / "shop.duckdb") as db:
            db.execute("CREATE OR REPLACE TABLE raw (id INTEGER, plan VARCHAR, churned VARCHAR)")
            db.executemany("INSERT INTO raw VALUES (?, ?, ?)", rows)
            db.execute(f"COPY raw TO '{tmp_path / name}'")

    def read(table):
        with duckdb.connect(tmp_path / "shop.duckdb") as db:
            return sorted(db.execute(f"FROM {table}").fetchall())

    (models := tmp_path / "models").mkdir()
    (models / "leads.sql").write_text("SELECT id, plan FROM raw")
    (models / "lead_scores.sql").write_text(dict(blocks("docs/dbt.md"))["jinja"])
    write("customers.csv", ROWS)
    run_page("docs/dbt.md", tmp_path)
    output = {"type": "duckdb", "path": "shop.duckdb"}
    dbt(tmp_path, output, "run")
    model = sqlnb.load(tmp_path / "shop.duckdb")
    first = model.predict(table="raw", keep="id", proba=True).fetch()[1]
    assert read("scored_leads") == same(first)

    write("more.csv", [*ROWS, *((100 + i, plan, "new") for i, plan in enumerate(PLANS * 4))])
    model.update(query="FROM raw WHERE id >= 100")
    dbt(tmp_path, output, "run", "--select", "lead_scores")
    later = model.predict(query="FROM raw WHERE id >= 100", keep="id").fetch()[1]
    assert "new" in {row[1] for row in later}
    assert read("lead_scores") == same([*(row[:3] for row in first), *later])


@pytest.mark.slow
@needs_dbt
@pytest.mark.engines("postgresql")
def test_an_export_runs_in_dbt_postgres(box, duck, tmp_path):
    for each in (box, duck):
        each.create("t", COLUMNS, ROWS)
    model, url = (
        sqlnb.train(duck.db, table="t", exclude="id", categorical="plan"),
        sqlalchemy.make_url(box.db),
    )
    (models := tmp_path / "models").mkdir()
    (models / "leads.sql").write_text("SELECT id, plan FROM t")
    model.export("dbt", ref="leads", dialect="postgresql", output=models / "scored.sql", **DECIDING)
    address = {"host": url.host or url.query["host"], "port": int(url.port or url.query.get("port", 5432))}
    login = {"user": url.username, "password": url.password or "", "dbname": url.database, "schema": "public"}
    dbt(tmp_path, {"type": "postgres", **address, **login}, "run")
    assert sorted(box.sql("SELECT * FROM scored")) == same(model.predict(table="t", **DECIDING).fetch()[1])
