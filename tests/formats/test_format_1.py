"""Models, views and macros that release 0.1.0 really wrote, on each engine."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from oracle import KINDS, MIXED, close, flat, mixed_rows, probabilities

import sqlnb

RELEASE = "b94593e"

MODELS = {
    "plain": {**KINDS, "text": None, "exclude": ["id", "body"]},
    "numbers": {"features": ["x"]},
    "absent": {**KINDS, "text_model": "bernoulli", "stop_words": ["the"]},
    "learned": {"auto": True, "text": "body"},
    "following": {**KINDS, "text": None, "exclude": ["id", "body"], "live": True},
}

SCRIPT = """
import json, sys, warnings
import sqlnb

assert sqlnb.__version__ == "0.1.0"
warnings.simplefilter("ignore")
db, found = sys.argv[1], {}
for name, options in json.loads(sys.argv[2]).items():
    model = sqlnb.train(db, table="t", model=name, **options)
    found[name] = model.predict(table="ask", keep=["id"], proba=True).to_dicts()
    if "body" not in model.columns:
        model.predict(table="ask", keep=["id"], proba=True, view=f"scored_{name}")
print(json.dumps(found))
"""


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with the package as it was released."""
    folder, repository = tmp_path_factory.mktemp("release"), Path(__file__).parents[2]
    archive = subprocess.run(["git", "archive", RELEASE, "sqlnb", "sql"], cwd=repository, capture_output=True)
    if archive.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this clone lacks commit {RELEASE}")
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
    shutil.move(folder / "sql", folder / "sqlnb")
    return folder


@pytest.mark.slow(but="duckdb")
def test_it_opens_answers_as_it_did_and_is_migrated_by_its_next_write(box, release, tmp_path):
    box.create("t", MIXED, mixed_rows(240))
    box.create("ask", MIXED, mixed_rows(9, seed=1))
    box.create("later", MIXED, mixed_rows(12, seed=2, labels="ABD"))
    db = box.db
    if box.engine == "duckdb":
        db = str(tmp_path / "old.duckdb")
        box.sql(f"ATTACH '{db}' AS old; COPY FROM DATABASE memory TO old; DETACH old")

    def sql(statement):
        if box.engine != "duckdb":
            return box.sql(statement)
        with duckdb.connect(db, read_only=True) as connection:
            return connection.execute(statement).fetchall()

    def viewed(name):
        return [p for row in sorted(sql(f"SELECT * FROM scored_{name}")) for p in row[3:]]

    written = subprocess.run(
        [sys.executable, "-c", SCRIPT, db, json.dumps(MODELS)], cwd=release, capture_output=True
    )
    assert not written.returncode, written.stderr.decode()
    for name, rows in json.loads(written.stdout).items():
        model, expected, has_view = (
            sqlnb.load(db, name),
            close(flat(rows)),
            name in ("plain", "numbers", "following"),
        )
        assert probabilities(model) == expected
        row = dict(zip(MIXED, mixed_rows(9, seed=1)[0], strict=True))
        one = model.predict_one({column: row[column] for column in model.columns})
        assert list(one.probabilities.values()) == close(flat(rows[:1]))
        assert not sql(f"SELECT part FROM {name}__store WHERE part = 'evidence'")
        if name == "following":
            continue
        model.update(priors="smoothed")
        assert sql(f"SELECT part FROM {name}__store WHERE part = 'constant'")
        assert probabilities(model) == expected
        if has_view:
            assert viewed(name) == expected
            model.update(table="later")
            assert viewed(name) == close(probabilities(model))
