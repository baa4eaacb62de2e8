"""When a table or view is replaced, access never widens, and what users added to it stays."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy
from production import CLASSES, OTHER_ROWS, ROWS, User, classes, filled, retrain
from sandbox import TRANSACTIONAL

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
postgresql = pytest.mark.engines("postgresql")

NUMBERED = "SELECT colour, size, CASE WHEN y = 'A' THEN 1 ELSE 2 END AS y FROM t"


@pytest.fixture
def model(box):
    return filled(box)


def count(reader, table="scored"):
    return reader.sql(f"SELECT COUNT(*) FROM {table}")[0][0]


def denied(user, table):
    with pytest.raises(sqlalchemy.exc.DBAPIError, match=r"denied|lack rights"):
        user.sql(f"SELECT * FROM {table}")


@pytest.mark.engines(*TRANSACTIONAL)
def test_a_table_keeps_its_index_and_its_users_column(box, model):
    model.predict(table="t", keep=["colour"], into="scored")
    box.sql("ALTER TABLE scored ADD COLUMN checked INTEGER DEFAULT 7")
    box.sql("CREATE INDEX by_probability ON scored (probability)")
    longer = sqlnb.train(
        box.db, query="SELECT colour, size, REPLACE(y, 'C', 'Cedar') AS y FROM other", model="m", replace=True
    )
    names = box.names()
    expected = longer.predict(table="other", keep=["size"], proba=True).to_dicts()
    rows = longer.predict(table="other", keep=["size"], proba=True, into="scored", replace=True).to_dicts()
    assert rows == [{**row, "colour": None, "checked": 7} for row in expected]
    with pytest.raises(SqlnbError, match=r"(?i)index by_probability|checked"):
        longer.predict(table="t", view="scored", replace=True)
    box.sql("ALTER TABLE t ADD COLUMN checked DOUBLE PRECISION DEFAULT 0.5")
    with pytest.raises(SqlnbError, match="'checked' of 'scored'"):
        longer.predict(table="t", into="scored", replace=True)
    assert (count(box), box.names()) == (len(OTHER_ROWS), names)
    box.sql(f"DROP INDEX by_probability {'ON scored' * (box.engine in ('mariadb', 'mysql'))}")


def test_a_table_with_nothing_added_takes_any_shape(box, model):
    for options in ({"keep": ["size"]}, {"keep": ["size"], "proba": True}, {"keep": ["colour"]}):
        expected = model.predict(table="t", **options).fetch()
        assert model.predict(table="t", into="scored", replace=True, **options).fetch() == expected
    model.predict(table="other", view="scored", replace=True)
    model.predict(table="t", into="scored", replace=True)
    assert count(box) == len(ROWS)


@pytest.mark.engines("sqlite", "postgresql", "mariadb", "mysql")
def test_rows_that_refer_to_a_table_are_not_deleted_with_its_own(box, model):
    query = "SELECT 1 AS id, 'red' AS colour, 'big' AS size"
    box.sql(f"CREATE TABLE ask AS {query}")
    model.predict(table="ask", keep=["id"], into="scored")
    box.sql("CREATE UNIQUE INDEX by_id ON scored (id)")
    box.sql("CREATE TABLE notes (id INTEGER, FOREIGN KEY (id) REFERENCES scored (id) ON DELETE CASCADE)")
    box.sql("INSERT INTO notes VALUES (1)")
    with box.client.connect() as connection, pytest.raises(SqlnbError, match="foreign key of notes"):
        if box.engine == "sqlite":
            connection.exec_driver_sql("PRAGMA foreign_keys = ON")
        sqlnb.load(connection).predict(table="ask", keep=["id"], into="scored", replace=True)
    assert count(box, "notes") == 1


@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_an_older_snapshot_still_has_the_old_rows(box, model):
    model.predict(table="t", into="scored")
    engine = sqlalchemy.create_engine(
        box.db, isolation_level="REPEATABLE READ", poolclass=sqlalchemy.NullPool
    )
    with engine.connect() as reader:
        reader.exec_driver_sql("SELECT * FROM t")
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda _: model.predict(table="other", into="scored", replace=True), range(2)))
        assert reader.exec_driver_sql("SELECT COUNT(*) FROM scored").scalar() == len(ROWS)
    assert count(box) == len(OTHER_ROWS)


@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_a_view_that_others_may_read_does_not_become_a_table(box, model):
    model.predict(table="t", view="scored")
    (user := User(box)).may_select("scored")
    with pytest.raises(SqlnbError, match="a grant to"):
        model.predict(table="t", into="scored", replace=True)
    denied(user, "scored")


@postgresql
def test_row_security_stays(box, model):
    box.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    model.predict(table="t", into="scored")
    (analyst := User(box)).may_select("scored")
    box.sql("ALTER TABLE scored ENABLE ROW LEVEL SECURITY; CREATE POLICY bs ON scored USING (y = 'B')")
    for options in ({}, {"proba": True}, {"keep": ["y"]}):
        model.predict(table="t", into="scored", replace=True, **options)
        assert (count(analyst), count(box)) == (CLASSES["B"], len(ROWS))
    box.sql(
        f"GRANT ALL ON SCHEMA public TO {analyst.name}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {analyst.name}"
    )
    with pytest.raises(SqlnbError, match="row security"):
        sqlnb.load(analyst.db).predict(table="t", into="scored", replace=True)


@postgresql
def test_a_default_grant_that_was_revoked_stays_revoked(box):
    user = User(box)
    box.sql(f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {user.name}")
    model = filled(box)
    model.predict(table="t", into="kept")
    model.predict(table="t", view="scored")
    box.sql(f"REVOKE ALL ON ALL TABLES IN SCHEMA public FROM {user.name}; GRANT SELECT ON t TO {user.name}")
    model = sqlnb.train(box.db, query=NUMBERED, model="m", replace=True)
    model.predict(table="t", keep=[], into="kept", replace=True)
    model.predict(table="t", keep=[], view="scored", replace=True)
    readable = box.sql(
        f"SELECT table_name FROM information_schema.table_privileges WHERE grantee = '{user.name}'"
    )
    # m__query is new, and holds only a hash that the catalog shows to everyone.
    assert set(readable) - {("m__query",)} == {("t",)}


@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_a_models_view_that_was_given_its_readers_rights_keeps_them(box, model):
    (user := User(box)).may_select("m_class_counts", "m_priors")
    if user.postgres:
        box.sql("ALTER VIEW m_class_counts SET (security_invoker = true)")
    else:
        box.sql(
            box.sql("SHOW CREATE VIEW m_class_counts")[0][1]
            .replace("CREATE", "ALTER", 1)
            .replace("TY DEFINER", "TY INVOKER")
        )
    sqlnb.train(box.db, query=NUMBERED, model="m", replace=True)
    denied(user, "m_class_counts")
    assert count(user, "m_priors") == 2


@postgresql
def test_a_model_that_is_no_longer_live_needs_no_grant_on_its_store(box, model):
    retrain(box, live=True)
    (user := User(box)).may_select("m_class_counts")
    denied(user, "m_class_counts")
    retrain(box, "t")
    assert classes(user) == CLASSES


@pytest.mark.engines("duckdb", "postgresql")
def test_a_view_keeps_its_comments_and_options(box, model):
    model.predict(table="t", view="scored")
    box.sql("COMMENT ON COLUMN scored.probability IS 'it''s sure'; COMMENT ON COLUMN scored.y IS 'gone'")
    if box.engine == "postgresql":
        box.sql("ALTER VIEW scored SET (security_barrier = true)")
    model.predict(table="t", keep=[], view="scored", replace=True)
    if box.engine == "postgresql":
        facts = "SELECT col_description(oid, 2), 'security_barrier=true' = ANY (reloptions) FROM pg_class WHERE relname"
    else:
        facts = "SELECT comment, true FROM duckdb_columns() WHERE column_index = 2 AND table_name"
    assert box.sql(f"{facts} = 'scored'") == [("it's sure", True)]


@pytest.mark.engines("sqlite")
def test_a_view_keeps_its_triggers(box, model):
    model.predict(table="t", view="scored")
    box.sql("CREATE TRIGGER passing INSTEAD OF DELETE ON scored BEGIN DELETE FROM t WHERE y = OLD.y; END")
    model.predict(table="t", proba=True, view="scored", replace=True)
    box.sql("DELETE FROM scored WHERE y = 'A'")
    assert count(box) == CLASSES["B"]


@pytest.mark.engines("spark")
def test_a_table_keeps_its_properties_and_comments(box, model):
    model.predict(table="t", into="scored")
    box.sql("ALTER TABLE scored SET TBLPROPERTIES ('pii' = 'it\\'s \\\\ so')")
    box.sql("ALTER TABLE scored ALTER COLUMN probability COMMENT 'how sure'")
    model.predict(table="other", keep=[], into="scored", replace=True)
    assert box.sql("SHOW TBLPROPERTIES scored") == [("pii", "it's \\ so")]
    assert ("probability", "double", "how sure") in box.sql("DESCRIBE TABLE scored")


@pytest.mark.parametrize("verb", [pytest.param("predict", marks=pytest.mark.everywhere), "explain"])
def test_a_plain_column_of_the_users_stays(box, model, verb):
    options = {"proba": True, "top": 2} if verb == "predict" else {}
    getattr(model, verb)(table="t", keep=["colour"], prefix="nb_", **options).save("scored")
    box.sql(f"ALTER TABLE scored ADD COLUMN nb_score_band {box.types.get('INTEGER', 'INTEGER')}")
    result = getattr(model, verb)(table="t", keep=["size"], prefix="nb_")
    rows = result.save("scored", replace=True).to_dicts()
    assert [row["nb_score_band"] for row in rows] == [None] * len(result.to_dicts())
    with pytest.raises(SqlnbError, match="column nb_score_band"):
        model.predict(table="t", view="scored", replace=True)


def test_the_columns_of_an_earlier_result_are_not_the_users(box, model):
    model.predict(table="t", into="scored", proba=True, scores=True, top=2, prefix="nb_")
    columns, _ = model.predict(table="t", keep=[], into="scored", replace=True).fetch()
    assert columns == ["prediction", "probability"]


@pytest.mark.engines("mariadb", "mysql")
def test_a_trigger_or_grant_that_the_user_may_not_see_is_not_lost(box, model):
    writer, reader = User(box), User(box)
    rights = "SELECT, CREATE, CREATE VIEW, SHOW VIEW, INSERT, DELETE, ALTER, DROP"
    box.sql(f"GRANT {rights} ON {box.database}.* TO {writer.name}")
    theirs = sqlnb.load(writer.db)
    theirs.predict(table="t", view="shown")
    reader.may_select("shown")
    with pytest.raises(SqlnbError, match="grants"):
        theirs.predict(table="t", into="shown", replace=True)
    denied(reader, "shown")
    theirs.predict(table="t", into="scored")
    box.sql("CREATE TRIGGER doubt BEFORE INSERT ON scored FOR EACH ROW SET NEW.probability = 0")
    theirs.predict(table="t", keep=[], into="scored", replace=True)
    assert box.sql("SELECT DISTINCT probability FROM scored") == [(0,)]
    box.sql("DROP TRIGGER doubt")
    box.sql(f"GRANT TRIGGER ON {box.database}.* TO {writer.name}")
    columns, _ = sqlnb.load(writer.db).predict(table="t", keep=[], into="scored", replace=True).fetch()
    assert columns == ["prediction", "probability"]


def test_of_two_results_in_one_table_neither_is_the_users(box):
    box.create("t", {"x": "VARCHAR", "y": "VARCHAR"}, [("u", "a"), ("v", "b")])
    model = sqlnb.train(box.db, table="t", categorical="x")
    model.predict(table="t", into="once")
    model.predict(table="once", prefix="new_", into="twice")
    model.predict(table="t", keep=["x"], into="twice", replace=True)
    assert {len(row) for row in box.sql("SELECT * FROM twice")} == {3}
