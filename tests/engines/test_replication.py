"""Replacing predictions in a published database stops no subscriber."""

import time

import pytest
import sqlalchemy
from production import COLUMNS, ROWS
from sandbox import SANDBOXES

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
    with SANDBOXES["postgresql"](server("postgresql"), tmp_path) as copy:
        copy.sql(
            f"CREATE DOMAIN note AS json; CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE scored ({SCORED})"
        )

        def start(publication):
            box.sql(f"CREATE PUBLICATION everything {publication}")
            for (table,) in box.sql("SELECT tablename FROM pg_publication_tables"):
                copy.sql(f"CREATE TABLE IF NOT EXISTS {table} ()")
            # Within one server, a subscription cannot make its own slot.
            box.sql(f"SELECT pg_create_logical_replication_slot('{copy.database}', 'pgoutput')")
            host = sqlalchemy.make_url(box.db).query["host"]
            copy.sql(f"""CREATE SUBSCRIPTION {copy.database} CONNECTION 'host={host} user=postgres dbname={box.database}'
                PUBLICATION everything WITH (create_slot = false, copy_data = false)""")
            return copy

        try:
            yield start
        finally:
            copy.sql(f"DROP SUBSCRIPTION IF EXISTS {copy.database}")


def caught_up(box, copy):
    """The ids in the subscriber's predictions, once a later row of the user's own table has reached it."""
    [(order,)] = box.sql("INSERT INTO orders SELECT COUNT(*) FROM orders RETURNING id")
    deadline = time.monotonic() + 20
    while not copy.sql(f"SELECT 1 FROM orders WHERE id = {order}"):
        assert time.monotonic() < deadline, "The subscription has stopped."
        time.sleep(0.02)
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
