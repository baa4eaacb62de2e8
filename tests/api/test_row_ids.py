"""Tables whose rowid does not tell their rows apart are sampled, dealt and ordered as other tables are."""

import duckdb
import pytest

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

ROWS = 6_000
PAST = [(i, "uv"[i % 2], "ab"[i % 2]) for i in range(ROWS)]
LATER = [(i, "u", f"w{i}") for i in range(ROWS)]


def assert_as_any_table(db, past, later):
    """More rows than predict and drift take without sampling."""
    found = sqlnb.cross_validate(db, table=past, features="x", folds=3)
    assert [fold.rows for fold in found.folds] == [ROWS / 3] * 3
    model = sqlnb.train(db, table=past, features="x", model="m")
    *_, (name, shift, _, _, drifted) = model.drift(table=later).fetch()[1]
    assert name == "(predictions)" and shift > 1 and drifted
    assert [row[0] for row in model.predict(table=past, keep="id").fetch()[1]] == list(range(ROWS))
    db.execute(f"CREATE TABLE other AS SELECT x AS other, label FROM {past}")
    with pytest.warns(sqlnb.SqlnbWarning, match="Most values of 'other' are unknown"):
        sqlnb.train(db, table="other").predict(table=later).fetch()


@pytest.mark.slow
def test_a_column_that_is_named_rowid(duck):
    for name, rows, last in (("past", PAST, "label"), ("later", LATER, "other")):
        duck.create(name, {"id": "INTEGER", "x": "VARCHAR", last: "VARCHAR"}, rows)
        duck.sql(f"ALTER TABLE {name} ADD COLUMN RowID INTEGER")
    assert_as_any_table(duck.db, "past", "later")


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_a_postgresql_table_that_duckdb_has_attached(box):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        try:
            db.load_extension("postgres")
        except duckdb.IOException:
            pytest.skip("DuckDB's postgres extension is not installed")
        for name, rows, last in (("past", PAST, "label"), ("later", LATER, "other")):
            box.create(name, {"id": "INTEGER", "x": "VARCHAR", last: "VARCHAR"}, rows)
        url = box.client.url
        address = f"host={url.query['host']} user={url.username} dbname={url.database}"
        db.execute(f"ATTACH '{address}' AS pg (TYPE postgres)")
        assert_as_any_table(db, "pg.public.past", "pg.public.later")
