"""docs/sql.md, with each step run by the role that the page gives it to."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from pages import ROOT, blocks
from production import CLASSES, OTHER_CLASSES, OTHER_ROWS, User, classes, filled

PAGE = "docs/sql.md"


def customers(box, owner):
    rng = random.Random(0)
    rows = [(i, rng.choice(["basic", "plus"]), rng.randint(1, 60)) for i in range(600)]
    labelled = [(*row, "yes" if row[2] < 10 + 20 * (row[1] == "basic") else "no") for row in rows]
    columns = {"id": "INTEGER", "plan": "VARCHAR", "tenure": "INTEGER", "churned": "VARCHAR"}
    box.create("customers", columns, labelled)
    box.sql(f"ALTER TABLE customers OWNER TO {owner.name}; GRANT CREATE ON SCHEMA public TO {owner.name}")


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_the_owner_retrains_and_another_role_scores(box, tmp_path):
    owner, analyst, helper = User(box), User(box), User(box)
    customers(box, owner)

    def run(user, block, status=0):
        language, code = block
        url = user.db.replace("+psycopg", "")
        psql = ["psql", url, "-XqAt", "-v", "ON_ERROR_STOP=1"]
        env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "SQLNB_DB": url}
        done = subprocess.run(
            psql if language == "sql" else ["bash", "-euo", "pipefail"],
            input=code.replace("analyst", analyst.name),
            cwd=tmp_path,
            env=os.environ | env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, f"{code}\n{done.stderr}"
        return [line.split("|") for line in done.stdout.splitlines()]

    hold_out, write_script, run_script, grant, score, explain, measure, retrain = blocks(PAGE)
    run(owner, hold_out)
    helper.may_select("training")
    run(helper, write_script)
    run(owner, run_script)
    run(analyst, score, status=3)
    run(owner, grant)

    typed, *stored = run(analyst, score)
    assert typed[0] == "yes" and len(stored) == 4
    explained = run(analyst, explain)
    assert {row[1] for row in explained} == {"", "plan", "tenure"}
    scores = {k: sum(float(row[3]) for row in explained if row[0] == k) for k in ("yes", "no")}
    assert scores["yes"] > scores["no"]
    *confusion, [accuracy] = run(analyst, measure)
    assert sum(int(n) for _, _, n in confusion) == 120
    assert float(accuracy) == pytest.approx(sum(int(n) for a, b, n in confusion if a == b) / 120)
    assert float(accuracy) > 0.9

    run(analyst, ("sql", "CALL churn_refresh()"), status=3)
    assert run(owner, retrain)[0][0] == "paused"
    assert ["paused", "paused", "18"] in run(analyst, measure)


@pytest.mark.slow
@pytest.mark.engines("mariadb", "mysql")
def test_an_event_retrains(box):
    [event] = [line for line in (ROOT / PAGE).read_text("utf-8").splitlines() if "CREATE EVENT" in line]
    filled(box)
    box.insert("t", OTHER_ROWS)
    box.sql("SET GLOBAL event_scheduler = ON")
    box.sql(event.replace("churn", "m"))
    deadline = time.monotonic() + 20
    while classes(box) == CLASSES and time.monotonic() < deadline:
        time.sleep(0.05)
    assert classes(box) == CLASSES | OTHER_CLASSES
