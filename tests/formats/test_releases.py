"""Models, views and macros that each released format's commit really wrote, on each engine."""

import json
import os
import subprocess
import sys
from contextlib import nullcontext
from functools import cache

import duckdb
import pytest
from dumps import restore
from oracle import KINDS, MIXED, close, flat, mixed_rows, probabilities
from production import User
from released import RELEASES, unpack
from sandbox import SANDBOXES, TRANSACTIONAL
from scripts import SERVERS
from subscribers import subscribed, until

import sqlnb
from sqlnb.method.schema import FORMAT

pytestmark = pytest.mark.engines(*TRANSACTIONAL)

MODELS = {
    "plain": {**KINDS, "text": None, "exclude": ["id", "body"]},
    "numbers": {"features": ["x"]},
    "absent": {**KINDS, "text_model": "bernoulli", "stop_words": ["the"]},
    "learned": {"auto": True, "text": "body"},
    "following": {**KINDS, "text": None, "exclude": ["id", "body"], "live": True},
}

SCRIPT = """
import json, os, sys, warnings
import sqlnb

assert sqlnb.__file__.startswith(os.getcwd())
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
    """A function that gives a folder with the package as it was released, by its format."""

    @cache
    def unpacked(format):
        folder = tmp_path_factory.mktemp("release")
        if not unpack(RELEASES[format], folder):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"this clone lacks commit {RELEASES[format]}"
            )
        return folder

    return unpacked


def trained_by(package, models, box, tmp_path):
    """The database, a function that runs SQL in it, and what the release predicted for each model."""
    db = box.db
    if box.engine == "duckdb":
        db = str(tmp_path / "old.duckdb")
        box.sql(f"ATTACH '{db}' AS old; COPY FROM DATABASE memory TO old; DETACH old")

    def sql(statement):
        if box.engine != "duckdb":
            return box.sql(statement)
        with duckdb.connect(db, read_only=True) as connection:
            return connection.execute(statement).fetchall()

    written = subprocess.run(
        [sys.executable, "-c", SCRIPT, db, json.dumps(models)], cwd=package, capture_output=True
    )
    assert not written.returncode, written.stderr.decode()
    return db, sql, json.loads(written.stdout)


@pytest.mark.slow(but="duckdb")
@pytest.mark.parametrize("format", RELEASES)
def test_it_opens_answers_as_it_did_and_is_migrated_by_its_next_write(box, release, tmp_path, format):
    box.create("t", MIXED, mixed_rows(240))
    box.create("ask", MIXED, mixed_rows(9, seed=1))
    box.create("later", MIXED, mixed_rows(12, seed=2, labels="ABD"))
    db, sql, predicted = trained_by(release(format), MODELS, box, tmp_path)

    def viewed(name):
        return [p for row in sorted(sql(f"SELECT * FROM scored_{name}")) for p in row[3:]]

    def stored_format(name):
        [(spec,)] = sql(f"SELECT value FROM {name}__state WHERE part = 'model' AND feature = 'spec'")
        return json.loads(spec)["format"]

    for name, rows in predicted.items():
        model, expected, has_view = (
            sqlnb.load(db, name),
            close(flat(rows)),
            name in ("plain", "numbers", "following"),
        )
        assert probabilities(model) == expected
        row = dict(zip(MIXED, mixed_rows(9, seed=1)[0], strict=True))
        one = model.predict_one({column: row[column] for column in model.columns})
        assert list(one.probabilities.values()) == close(flat(rows[:1]))
        assert stored_format(name) == format
        assert not has_view or viewed(name) == expected
        if name == "following":
            continue
        model.update(priors="smoothed")
        assert sql(f"SELECT part FROM {name}__store WHERE part = 'constant'")
        assert stored_format(name) == FORMAT
        assert probabilities(model) == expected
        if has_view:
            assert viewed(name) == expected
            model.update(table="later")
            assert viewed(name) == close(probabilities(model))


@pytest.mark.slow(but="duckdb")
@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
def test_the_spellings_that_format_2_stored_wrongly_are_not_used(box, release, tmp_path):
    columns = {"id": "INTEGER", "a": "VARCHAR", "y": "VARCHAR"}
    box.create("t", columns, [(0, "F", "p"), (1, "T", "q"), (2, "3.1", "p"), (3, "3.9", "q")])
    box.create("ask", columns, [(0, "N", "p"), (1, "3.10", "p"), (2, " 3.1", "p")])
    models = {
        name: {"categorical": "a", "exclude": "id", "live": name == "live"} for name in ("kept", "live")
    }
    db, sql, predicted = trained_by(release(2), models, box, tmp_path)
    expected = close([1 / 2, 1 / 2, 2 / 3])
    for name, rows in predicted.items():
        assert [row["p_p"] for row in rows] == close([2 / 3] * 3)
        model = sqlnb.load(db, name)
        assert probabilities(model)[::2] == expected
        assert flat(model.predict(query="SELECT * FROM ask", proba=True).to_dicts())[::2] == expected
        assert [model.predict_one({"a": x}).probability for x in ("N", "3.10", " 3.1")] == expected
        model.update()
        assert [p for (p,) in sql(f"SELECT p_p FROM scored_{name} ORDER BY id")] == expected
        routines = {
            "duckdb": f"{name}_predict('ask')",
            "postgresql": f"ask, {name}_predict_row(to_jsonb(ask))",
        }
        if box.engine in routines:
            assert [
                p for (p,) in sql(f"SELECT probability FROM {routines[box.engine]} ORDER BY id")
            ] == expected


def routine_of(box):
    """A query of the macro or function of the model `plain`, if the engine has one."""
    source = {"duckdb": "plain_predict('ask')", "postgresql": "ask, plain_predict_row(to_jsonb(ask))"}
    return box.engine in source and f"SELECT id, probability FROM {source[box.engine]} ORDER BY id"


def plain_of(box, package, tmp_path):
    """The database, a function that runs SQL in it, and each row's id and probability by the release."""
    box.create("t", MIXED, mixed_rows(60))
    box.create("ask", MIXED, mixed_rows(5, seed=1))
    db, sql, predicted = trained_by(package, {"plain": MODELS["plain"]}, box, tmp_path)
    return db, sql, sorted((row["id"], row["probability"]) for row in predicted["plain"])


@pytest.mark.slow
@pytest.mark.parametrize("format", RELEASES)
def test_one_who_may_only_read_it_gets_the_same_before_and_after(box, release, tmp_path, format):
    db, sql, expected = plain_of(box, release(format), tmp_path)
    queries = ["SELECT id, probability FROM scored_plain ORDER BY id"]
    # Format 1 had no function.
    queries += [routine_of(box)] * bool(routine_of(box) and (format, box.engine) != (1, "postgresql"))
    if box.engine in SERVERS:
        user = User(box)
        user.may_select("ask", "scored_plain", "plain__state", "plain__weights", "plain_likelihoods")
        reader, sql = user.db, user.sql
    else:
        reader = db if box.engine == "duckdb" else f"sqlite:///file:{box.path}?mode=ro&uri=true"
    likelihoods = "SELECT feature, value, label, probability FROM plain_likelihoods ORDER BY 1, 2, 3"
    before = sql(likelihoods)
    for migrated in False, True:
        if migrated:
            sqlnb.load(db, "plain").update(priors="smoothed")
        with duckdb.connect(db, read_only=True) if box.engine == "duckdb" else nullcontext(reader) as opened:
            found = sorted(sqlnb.load(opened, "plain").predict(table="ask", keep="id").fetch()[1])
        for rows in [(i, p) for i, _, p in found], *map(sql, queries):
            assert list(map(tuple, rows)) == list(map(close, expected))
        assert list(map(tuple, sql(likelihoods))) == [close(tuple(row)) for row in before]


@pytest.mark.slow
@pytest.mark.parametrize("format", RELEASES)
def test_a_saved_select_answers_as_it_did_or_fails(box, release, tmp_path, format):
    db, sql, expected = plain_of(box, release(format), tmp_path)
    command = ["predict", "--model", "plain", "--table", "ask", "--keep", "id", "--sql", "--db"]
    select = subprocess.check_output(
        [sys.executable, "-m", "sqlnb", *command, db], cwd=release(format), text=True
    )

    def answers():
        return sorted((i, p) for i, _, p in sql(select.strip().rstrip(";")))

    assert answers() == list(map(close, expected))
    sqlnb.load(db, "plain").update(priors="smoothed")
    if format == 1:  # It reads the view of weights, which stays.
        assert answers() == list(map(close, expected))
    else:
        with pytest.raises(Exception, match="other classes or features"):
            answers()


@pytest.mark.slow
@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("format", RELEASES)
def test_a_subscriber_takes_the_upgrade_step_and_then_follows(box, server, release, tmp_path, format):
    plain_of(box, release(format), tmp_path)
    model = sqlnb.load(box.db, "plain")
    with SANDBOXES["postgresql"](server("postgresql"), tmp_path) as copy:
        restore(box, copy, tmp_path)
        with subscribed(box, copy, "FOR TABLE plain__store"):
            with pytest.raises(sqlnb.SqlnbError, match="subscriber") as refusal:
                model.update(priors="smoothed")
            alter = str(refusal.value)[str(refusal.value).index("ALTER TABLE") :]
            assert probabilities(sqlnb.load(copy.db, "plain").update()) == close(probabilities(model))
            box.sql(alter)
            box.insert("t", mixed_rows(12, seed=2, labels="ABD"))
            model.refresh(replace=True)
            rows = "SELECT * FROM plain__store ORDER BY sqlnb_row"
            until(lambda: copy.sql(rows) == box.sql(rows))
            # Format 1's settings keep their signature, so the function that was made above suits them still.
            with pytest.raises(Exception, match="sqlnb update") if format > 1 else nullcontext():
                assert copy.sql(routine_of(box)) == [close(tuple(row)) for row in box.sql(routine_of(box))]
            sqlnb.load(copy.db, "plain").update()
        assert copy.sql(rows) == box.sql(rows)
        for query in routine_of(box), "SELECT * FROM scored_plain ORDER BY id":
            assert copy.sql(query) == [close(tuple(row)) for row in box.sql(query)]
