"""Each engine's own tools restore a database with every kind of model in it, also under another name."""

from contextlib import contextmanager

import pytest
from dumps import restore
from oracle import close
from sandbox import SANDBOXES, TRANSACTIONAL

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

COLUMNS = {
    "id": "INTEGER",
    "colour": "VARCHAR",
    "x": "DOUBLE",
    "n": "INTEGER",
    "body": "VARCHAR",
    "y": "VARCHAR",
}
WORDS = ["ripe", "plum", "it's", "grün", "好", "a\\b"]
ROWS = [
    (i, WORDS[i % 3 + 2 * (i % 2)], i % 7 / 3 + i % 2, i % 4, f"{WORDS[i % 6]} {WORDS[i % 5]}", "AÉ"[i % 2])
    for i in range(40)
]
TABULAR = {"categorical": "colour", "gaussian": "x", "counts": "n", "features": "colour,x,n"}
#: The names sort on both sides of the table's and of the views' that read them.
MODELS = {
    "a": TABULAR,
    "live": {"categorical": "colour", "gaussian": "x", "features": "colour,x", "live": True},
    "words": {"text": "body", "ngrams": 2, "features": "body"},
    "bernoulli": {"text": "body", "text_model": "bernoulli", "features": "body"},
    "complement": {"text": "body", "text_model": "complement", "features": "body"},
    "Tuned": {"auto": True, "features": "colour,x,n"},
}


@pytest.fixture
def restored(box, server, tmp_path):
    """A function that copies the database under another name, and then empties the original."""

    @contextmanager
    def copied(*options):
        with SANDBOXES[box.engine](server(box.engine), tmp_path) as copy:
            if box.engine == "duckdb":
                copy.sql("ATTACH ':memory:' AS another; USE another")
            restore(box, copy, tmp_path / "dump", *options)
            assert copy.names() == box.names()
            if box.engine in ("mariadb", "mysql"):  # Only there could a view still read the original.
                box.sql(f"DROP DATABASE {box.database}")
                with box.admin.connect() as admin:
                    admin.exec_driver_sql(f"CREATE DATABASE {box.database}")
            yield copy

    return copied


def fill(box, names):
    """Train the models, each with a view, and put a user's view on top. Returns the queries that read them."""
    box.create("t", COLUMNS, ROWS)
    queries = []
    for name in names:
        model = sqlnb.train(box.db, table="t", target="y", model=name, **MODELS[name])
        queries.append(
            f"SELECT label, probability FROM {box.quote(name + '_priors')} ORDER BY probability, label"
        )
        queries.append(f"SELECT COUNT(*), SUM(contribution) FROM {box.quote(name + '_evidence')}")
        if box.engine != "sqlite" or "text" not in MODELS[name]:
            model.predict(table="t", keep="id", view=f"{name.lower()}_scored")
            queries.append(f"SELECT * FROM {name.lower()}_scored ORDER BY id")
        if box.engine == "duckdb":
            queries.append(f"SELECT id, probability FROM {name}_predict('t') ORDER BY id")
    box.sql(
        "CREATE VIEW mine AS SELECT s.id, s.probability, c.n FROM a_scored AS s, a_class_counts AS c WHERE c.label = 'A'"
    )
    return [*queries, "SELECT * FROM mine ORDER BY id"]


def answers(box, queries, names):
    by_sql = [row for query in queries for row in box.sql(query)]
    return by_sql + [
        row
        for name in names
        for row in sorted(sqlnb.load(box.db, name).predict(table="t", keep="id").fetch()[1])
    ]


@pytest.mark.slow(but="duckdb")
@pytest.mark.engines(*TRANSACTIONAL)
def test_a_restored_database_gives_the_same_predictions(box, restored):
    queries = fill(box, MODELS)
    sqlnb.load(box.db, "a").predict(table="t", into="kept")
    expected = answers(box, queries, MODELS)
    with restored() as copy:
        assert answers(copy, queries, MODELS) == [close(row) for row in expected]
        model = sqlnb.train(copy.db, table="t", target="y", model="a", replace=True, **TABULAR)
        model.predict(table="t", keep="id", view="a_scored", replace=True)
        if box.engine == "duckdb":
            copy.sql("COMMENT ON TABLE kept IS 'sqlnb:prediction'")
        model.predict(table="t", into="kept", replace=True)
        sqlnb.load(copy.db, "complement").update(alpha=2)


@pytest.mark.engines("postgresql")
def test_a_dump_without_comments(box, restored):
    queries = fill(box, ["a", "live"])
    box.sql("CREATE TABLE live_notes AS SELECT 1 AS x")
    expected = answers(box, queries, ["a", "live"])
    with restored("--no-comments") as copy:
        assert answers(copy, queries, ["a", "live"]) == [close(row) for row in expected]
        assert sqlnb.models(copy.db) == ["a", "live"]
        copy.sql("COMMENT ON VIEW a_scored IS 'sqlnb:prediction'")
        sqlnb.load(copy.db, "a").update(alpha=2).predict(table="t", keep="id", view="a_scored", replace=True)
        sqlnb.train(copy.db, table="t", target="y", model="a", replace=True, features="colour")
        copy.sql("DROP VIEW mine, a_scored, live_scored")
        for name in ("a", "live"):
            sqlnb.drop(copy.db, name)
        assert copy.names() == {"t", "live_notes"}
        assert copy.sql("SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"ngrams": 2}, id="pairs", marks=pytest.mark.engines("mariadb", "mysql")),
        pytest.param({"text_model": "bernoulli"}, id="bernoulli", marks=pytest.mark.engines("mariadb")),
        pytest.param({"auto": True}, id="auto", marks=pytest.mark.engines("mariadb")),
    ],
)
def test_a_live_text_model_and_an_explaining_view_read_their_own_copy(box, restored, options):
    odd = [(40, None, None, None, "plum plum ripe", "A"), (41, None, None, None, "", "É")]
    box.create("t", COLUMNS, ROWS + odd)
    options = {"table": "t", "target": "y", "text": "body", "features": "body", **options}
    stored = sqlnb.train(box.db, model="stored", **options)
    sqlnb.train(box.db, model="live", live=True, **options).predict(table="t", keep="id", view="scored")
    explained = stored.explain(table="t", keep="id")
    explained.save("why", view=True)
    expected = {
        "SELECT value, label, n FROM live_counts": box.sql("SELECT value, label, n FROM stored_counts"),
        "SELECT * FROM scored": stored.predict(table="t", keep="id").fetch()[1],
        "SELECT * FROM why": explained.fetch()[1],
    }
    with restored() as copy:
        for query, rows in expected.items():
            found, wanted = sorted(copy.sql(query), key=str), sorted(rows, key=str)
            assert [row[:-1] for row in found] == [row[:-1] for row in wanted]
            assert [row[-1] for row in found] == pytest.approx([row[-1] for row in wanted])
