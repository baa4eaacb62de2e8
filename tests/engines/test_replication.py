"""Replacing a model or its predictions in a published database stops no subscriber."""

from contextlib import ExitStack

import pytest
from dumps import restore
from oracle import close
from production import COLUMNS, OTHER_ROWS, ROWS, filled, retrain
from sandbox import SANDBOXES
from scripts import stored
from sqlalchemy.exc import DBAPIError
from subscribers import subscribed, until

import sqlnb
from sqlnb import SqlnbError, SqlnbWarning

pytestmark = pytest.mark.engines("postgresql")

#: None of these has an equality.
KEPT = {"doc": "json", "page": "xml", "place": "point", "docs": "json[]", "note": "note"}
SCORED = f"id integer, {', '.join(map(' '.join, KEPT.items()))}, prediction text, probability float8"


@pytest.fixture
def model(box):
    """Table ask has a column of each type in KEPT, and scored has its predictions."""
    box.create("t", COLUMNS, ROWS)
    box.sql("""CREATE DOMAIN note AS json; CREATE TABLE orders (id integer PRIMARY KEY);
        CREATE TABLE ask AS SELECT row_number() OVER ()::int AS id, colour, size, '{"a": 1}'::json AS doc,
            '<a/>'::xml AS page, point(1, 2) AS place, ARRAY['1'::json] AS docs, '2'::note AS note FROM t""")
    model = sqlnb.train(box.db, table="t", model="m")
    model.predict(table="ask", keep=["id", *KEPT], into="scored")
    return model


@pytest.fixture
def subscribe(box, server, tmp_path):
    """A function that publishes, and subscribes another database of the server to orders and scored."""
    with SANDBOXES["postgresql"](server("postgresql"), tmp_path) as copy, ExitStack() as stack:
        copy.sql(
            f"CREATE DOMAIN note AS json; CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE scored ({SCORED})"
        )
        yield lambda publication: stack.enter_context(subscribed(box, copy, publication))


def caught_up(box, copy):
    """The ids in the subscriber's predictions, once a later row of the user's own table has reached it."""
    [(order,)] = box.sql("INSERT INTO orders SELECT COUNT(*) FROM orders RETURNING id")
    until(lambda: copy.sql(f"SELECT 1 FROM orders WHERE id = {order}"))
    return sorted(i for (i,) in copy.sql("SELECT id FROM scored"))


def score(model, last, keep=("id", *KEPT), **options):
    options = options if "append" in options else {"replace": True, **options}
    model.predict(query=f"SELECT * FROM ask WHERE id <= {last}", keep=list(keep), into="scored", **options)


@pytest.mark.parametrize(
    ("publication", "before"),
    [
        ("FOR ALL TABLES", "SELECT"),
        # As release 0.2.2 left it.
        ("FOR ALL TABLES", "ALTER TABLE scored REPLICA IDENTITY FULL"),
        ("FOR TABLE orders, scored", "SELECT"),
        (
            "FOR ALL TABLES WITH (publish_via_partition_root)",
            f"""DROP TABLE scored; CREATE TABLE scored ({SCORED}) PARTITION BY RANGE (id);
            CREATE TABLE rest PARTITION OF scored DEFAULT; COMMENT ON TABLE scored IS 'sqlnb:prediction'""",
        ),
    ],
    ids=["all", "full", "listed", "partitioned"],
)
def test_the_subscriber_gets_each_replacement(box, model, subscribe, publication, before):
    box.sql(before)
    copy = subscribe(publication)
    score(model, 5)
    score(model, 3)
    assert caught_up(box, copy) == [1, 2, 3]
    score(model, 4, key="id", append=True)
    assert caught_up(box, copy) == [1, 2, 3, 4]
    score(model, 2, keep=["id"])
    assert caught_up(box, copy) == [1, 2]


def test_new_columns_wait_until_the_subscriber_has_them(box, model, subscribe):
    copy = subscribe("FOR ALL TABLES")
    for options in ({}, {"key": "id", "append": True}):
        with pytest.raises(SqlnbError, match=r"p_A double precision.*each subscriber"):
            score(model, 2, proba=True, **options)
    for each in (copy, box):
        each.sql('ALTER TABLE scored ADD "p_A" float8, ADD "p_B" float8')
    score(model, 2, proba=True)
    assert caught_up(box, copy) == [1, 2]


def test_a_new_table_is_warned_of(box, model, subscribe):
    subscribe("FOR ALL TABLES")
    with pytest.warns(SqlnbWarning, match="'fresh' is in publication 'everything'"):
        model.predict(table="ask", into="fresh")
    with pytest.warns(SqlnbWarning, match="'second__store' is in publication 'everything'"):
        model.copy("second")


def test_a_table_with_a_key_keeps_its_old_rows_for_older_snapshots(box, model):
    box.sql("CREATE PUBLICATION everything FOR ALL TABLES; ALTER TABLE scored ADD PRIMARY KEY (id)")
    with box.client.connect().execution_options(isolation_level="REPEATABLE READ") as reader:
        reader.exec_driver_sql("SELECT * FROM t")
        score(model, 2)
        assert reader.exec_driver_sql("SELECT COUNT(*) FROM scored").scalar() == len(ROWS)


@pytest.mark.parametrize(
    "setup",
    [
        "CREATE PUBLICATION everything FOR ALL TABLES WITH (publish = 'insert, delete')",
        """CREATE PUBLICATION everything FOR ALL TABLES;
        CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; END';
        CREATE TRIGGER audit AFTER DELETE ON scored FOR EACH ROW EXECUTE FUNCTION audit()""",
    ],
    ids=["publication", "trigger"],
)
def test_a_truncation_that_would_be_missed_is_refused(box, model, setup):
    box.sql(setup)
    with pytest.raises(SqlnbError, match="primary key"):
        score(model, 2)
    assert box.sql("SELECT COUNT(*) FROM scored") == [(len(ROWS),)]


def test_a_replica_answers_as_the_primary_does_after_a_new_class(box, server, tmp_path):
    filled(box).predict(table="other", keep=["colour", "size"], view="v")
    queries = "SELECT * FROM v", "SELECT p.* FROM other, m_predict_row(to_jsonb(other)) AS p"
    with SANDBOXES["postgresql"](server("postgresql"), tmp_path) as copy:
        restore(box, copy, tmp_path)
        with subscribed(box, copy, "FOR TABLE m__store"):
            box.insert("t", OTHER_ROWS)
            sqlnb.load(box.db, "m").refresh()
            until(lambda: copy.sql("SELECT 1 FROM m_priors WHERE label = 'D'"))
        for query in queries:
            found, expected = (sorted(row[:-1] for row in each.sql(query)) for each in (copy, box))
            assert found == [close(row) for row in expected] and any("D" in row for row in found)
    # Without a key, a subscriber would scan its table for each row that is deleted.
    assert box.sql("SELECT 1 FROM pg_index WHERE indrelid = 'm__store'::regclass AND indisprimary")


def test_a_replica_is_not_written_to_but_its_views_and_functions_are_made_again(box, server, tmp_path):
    filled(box)
    box.create("numbers", {"x": "DOUBLE", "y": "INTEGER"}, [(0.5, 1), (1.5, 1), (4.5, 2), (6.5, 2)])
    queries = "SELECT * FROM m_priors ORDER BY 1", "SELECT prediction FROM m_predict_row('{\"x\": 5}')"
    with SANDBOXES["postgresql"](server("postgresql"), tmp_path) as copy:
        restore(box, copy, tmp_path)
        with subscribed(box, copy, "FOR TABLE m__store"):
            with pytest.raises(SqlnbError, match="replicated from another database"):
                sqlnb.load(copy.db).update(table="other")
            with pytest.raises(DBAPIError, match="replicated from another database"):
                copy.sql("CALL m_refresh()")
            retrain(box, "numbers")
            until(lambda: stored(copy) == stored(box))
            with pytest.raises(DBAPIError, match="sqlnb update"):
                copy.sql(queries[1])
            sqlnb.load(copy.db).update()
            assert stored(copy) == stored(box)
        assert [copy.sql(query) for query in queries] == [box.sql(query) for query in queries]
