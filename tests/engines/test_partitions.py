"""Predictions in a table that the user has partitioned, or that has heirs."""

import pytest
from production import OTHER_ROWS, ROWS, User, filled

import sqlnb
from sqlnb import SqlnbError

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
postgresql = pytest.mark.engines("postgresql")


@pytest.fixture
def model(box):
    """Tables ask and more have keys. Table scored is in two partitions, of which one has its own."""
    model = filled(box)
    for name, rows in (("ask", ROWS), ("more", ROWS + OTHER_ROWS)):
        columns = {"id": "INTEGER", "colour": "VARCHAR", "size": "VARCHAR"}
        box.create(name, columns, [(i, *row[:2]) for i, row in enumerate(rows)])
    if box.engine == "postgresql":
        box.sql("""
            CREATE TABLE scored (id integer, prediction text, probability float8) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF scored FOR VALUES FROM (0) TO (4);
            CREATE TABLE high PARTITION OF scored DEFAULT PARTITION BY HASH (id);
            CREATE TABLE leaf PARTITION OF high FOR VALUES WITH (MODULUS 1, REMAINDER 0);
            COMMENT ON TABLE scored IS 'sqlnb:prediction'""")
    else:
        model.predict(table="ask", keep="id", into="scored")
        box.sql("ALTER TABLE scored PARTITION BY KEY () PARTITIONS 2")
    return model


def ids(box, table="scored"):
    return sorted(i for (i,) in box.sql(f"SELECT id FROM {table}"))


@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_a_partitioned_table_loses_its_old_rows_and_keeps_its_partitions(box, model):
    for options in ({}, {}, {"proba": True}):
        model.predict(table="ask", keep="id", into="scored", replace=True, **options)
        assert ids(box) == list(range(8))
    model.predict(table="more", keep="id", into="scored", key="id", append=True)
    assert ids(box) == list(range(14))
    assert 0 < len(ids(box, "low" if box.engine == "postgresql" else "scored PARTITION (p0)")) < 14


@postgresql
def test_one_partition_is_replaced_by_itself(box, model):
    model.predict(table="ask", keep="id", into="scored", replace=True)
    box.sql("COMMENT ON TABLE low IS 'sqlnb:prediction'")
    model.predict(query="SELECT * FROM ask WHERE id < 2", keep="id", into="low", replace=True)
    with pytest.raises(SqlnbError, match="partition constraint"):
        model.predict(table="ask", keep="id", into="low", replace=True)
    assert ids(box) == [0, 1, 4, 5, 6, 7]


@postgresql
def test_rows_that_refer_to_a_partition_stay(box, model):
    model.predict(table="ask", keep="id", into="scored", replace=True)
    box.sql("""ALTER TABLE leaf ADD UNIQUE (id);
        CREATE TABLE notes (id integer REFERENCES leaf (id) ON DELETE CASCADE); INSERT INTO notes VALUES (5)""")
    with pytest.raises(SqlnbError, match="foreign key of notes"):
        model.predict(table="ask", keep="id", into="scored", replace=True)
    assert (ids(box, "notes"), ids(box)) == ([5], list(range(8)))


@postgresql
def test_a_partitions_own_row_security_hides_nothing_from_its_parent(box, model):
    user = User(box)
    box.sql(f"""GRANT ALL ON SCHEMA public TO {user.name}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {user.name};
        ALTER TABLE low ENABLE ROW LEVEL SECURITY""")
    for _ in range(2):
        sqlnb.load(user.db).predict(table="ask", keep="id", into="scored", replace=True)
    assert ids(box) == list(range(8))


@postgresql
def test_a_table_with_heirs_is_not_replaced_but_an_heir_is(box, model):
    model.predict(table="ask", keep="id", into="parent")
    box.sql("CREATE TABLE archive () INHERITS (parent); INSERT INTO archive (id) VALUES (99)")
    with pytest.raises(SqlnbError, match="archive inherits from it"):
        model.predict(table="ask", keep="id", into="parent", replace=True)
    assert ids(box, "parent") == [*range(8), 99]
    box.sql("COMMENT ON TABLE archive IS 'sqlnb:prediction'")
    model.predict(query="SELECT * FROM more WHERE id > 11", keep="id", into="archive", replace=True)
    assert ids(box, "parent") == [*range(8), 12, 13]


@postgresql
def test_a_key_that_repeats_in_an_heir_is_refused(box, model):
    model.predict(table="ask", keep="id", into="scored", replace=True)
    box.sql("""ALTER TABLE ask ADD PRIMARY KEY (id);
        CREATE TABLE older () INHERITS (ask); INSERT INTO older VALUES (1, 'blue', 'small')""")
    with pytest.raises(SqlnbError, match="repeats"):
        model.predict(table="ask", keep="id", into="scored", key="id", append=True)
