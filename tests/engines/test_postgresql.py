"""What only PostgreSQL has: its types, locales, row security and plans."""

import datetime
import decimal
import sys
import unicodedata
import uuid

import pytest
import sqlalchemy
from production import COLUMNS, ROWS, User

import sqlnb
from sqlnb import SqlnbError
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand
from sqlnb.core.tokens import RULES, tokenise
from sqlnb.core.types import ColumnType, Family
from sqlnb.engines.dialects import dialect_named

pytestmark = pytest.mark.engines("postgresql")

ONE, TWO = uuid.UUID(int=1), uuid.UUID(int=2)
DEFINITIONS = """
    CREATE SCHEMA "My types";
    CREATE TYPE "My types".mood AS ENUM ('sad', 'glad');
    CREATE DOMAIN small AS SMALLINT CHECK (VALUE > 0);
    CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)
"""


@pytest.mark.parametrize(
    ("sql_type", "values", "stored"),
    [
        ('"My types".mood', ["glad", "sad"], ["glad", "sad"]),
        ("small", [1, 2], ["1", "2"]),
        ("NUMERIC(30, 2)", [decimal.Decimal("1.50"), decimal.Decimal(10**25)], ["1.5", str(10**25)]),
        ("REAL", [0.5, 3.0], ["0.5", "3"]),
        ("BOOLEAN", [False, True], ["false", "true"]),
        ("UUID", [ONE, TWO], [str(ONE), str(TWO)]),
        ("CHAR(4)", ["ab", "abcd"], ["ab", "abcd"]),
        ("TEXT COLLATE blind", ["A", "a"], ["A", "a"]),
        ("DATE", [datetime.date(2024, 5, 1), datetime.date(2024, 6, 1)], ["2024-05-01", "2024-06-01"]),
    ],
)
def test_types_as_feature_and_label(box, sql_type, values, stored):
    box.sql(DEFINITIONS)
    box.sql(f"ALTER DATABASE {box.database} SET DateStyle = 'German'")
    box.create("t", {"x": sql_type, "y": sql_type}, [(value, value) for value in values] * 3)
    model = sqlnb.train(box.db, table="t", categorical=["x"])
    assert sorted(value for (value,) in box.sql("SELECT value FROM t_nb_counts")) == sorted(stored)
    model.predict(table="t", into="scored")
    assert box.sql("SELECT bool_and(prediction = y AND probability > 0.79) FROM scored") == [(True,)]
    assert model.predict_one({"x": values[1]}).prediction == values[1]


def test_schemas_views_and_materialised_views(box):
    box.create("t", COLUMNS, ROWS)
    box.sql('CREATE SCHEMA raw; CREATE SCHEMA "Models"; CREATE VIEW raw.v AS SELECT * FROM t')
    box.sql("CREATE MATERIALIZED VIEW raw.kept AS SELECT * FROM t")
    sqlnb.train(box.db, table="raw.v", model="Models.m")
    sqlnb.load(box.db, "Models.m").predict(table=f"{box.database}.RAW.kept", into="raw.scored")
    assert box.sql("SELECT COUNT(*) FROM raw.scored") == [(8,)]
    assert dict(box.sql('SELECT label, n FROM "Models".m_class_counts')) == {"A": 6, "B": 2}
    with pytest.raises(SqlnbError, match="no schema 'absent'"):
        sqlnb.train(box.db, table="t", model="absent.m")
    with pytest.raises(SqlnbError, match="shorter"):
        sqlnb.train(box.db, table="t", model="m" * 60)


def test_row_security_holds_through_views(box):
    box.create("t", COLUMNS, ROWS)
    box.sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY reds ON t USING (colour = 'red')")
    sqlnb.train(box.db, table="t", model="live", live=True)
    sqlnb.train(box.db, table="t", model="m").predict(table="t", view="scored")
    user = User(box)
    user.may_select("t", "live_counts", "scored", "m__state", "m__weights")
    assert user.sql("SELECT value FROM live_counts WHERE feature = 'colour'") == [("red",)]
    assert user.sql("SELECT DISTINCT colour FROM scored") == [("red",)]


def test_a_users_view_is_never_dropped_with_ours(box):
    box.create("t", COLUMNS, ROWS)
    model = sqlnb.train(box.db, table="t", model="m")
    box.sql("CREATE VIEW mine AS SELECT * FROM m_priors")
    numbered = "SELECT colour, length(colour) AS y FROM t"
    for job in (model.drop, lambda: sqlnb.train(box.db, query=numbered, model="m", replace=True)):
        with pytest.raises(SqlnbError, match="mine"):
            job()
    assert {label for label, *_ in box.sql("SELECT * FROM mine")} == {"A", "B"}


@pytest.mark.parametrize("kind", ["into", "view"])
def test_a_replaced_prediction_keeps_its_grants(box, kind):
    box.create("t", COLUMNS, ROWS)
    model, user = sqlnb.train(box.db, table="t", model="m"), User(box)
    model.predict(table="t", **{kind: "scored"})
    user.may_select("t", "m__state", "m__weights")
    box.sql(f"GRANT SELECT (size, prediction) ON scored TO {user.name}")
    model.predict(table="t", keep=[], replace=True, **{kind: "scored"})
    assert user.sql("SELECT COUNT(prediction) FROM scored") == [(8,)]


def test_a_published_database_can_retrain(box):
    box.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    box.create("t", COLUMNS, ROWS)
    sqlnb.train(box.db, table="t").update(table="t", again=True)
    assert box.sql("SELECT SUM(n) FROM t_nb_class_counts") == [(16,)]


def test_settings_end_with_our_work_inside_a_transaction(box):
    box.create("t", COLUMNS, ROWS)
    with sqlalchemy.create_engine(box.db, poolclass=sqlalchemy.NullPool).begin() as connection:
        connection.exec_driver_sql("SET LOCAL lock_timeout = '77s'; SET standard_conforming_strings = off")
        connection.exec_driver_sql("UPDATE t SET y = y || chr(92)")
        model = sqlnb.train(connection, table="t")
        assert {row["prediction"] for row in model.predict(table="t").to_dicts()} >= {"A\\"}
        assert connection.exec_driver_sql("SHOW lock_timeout").scalar() == "77s"
        assert connection.exec_driver_sql("SHOW jit").scalar() == "on"


def test_one_row_by_key_does_not_scan_the_table(box):
    box.sql("""
        CREATE TABLE t AS SELECT i AS id, 'v' || mod(i, 7) AS c, mod(i, 4) AS d, mod(i, 5) AS e, sin(i) AS x,
            'w' || mod(i, 50) AS body, mod(i, 3) AS y
        FROM generate_series(1, 5000) AS i;
        ALTER TABLE t ADD PRIMARY KEY (id); ANALYZE t
    """)
    sqlnb.train(box.db, table="t", text=["body"]).predict(table="t", view="scored")
    plan = "\n".join(line for (line,) in box.sql("EXPLAIN SELECT * FROM scored WHERE id = 77"))
    assert "t_pkey on t " in plan
    assert "Seq Scan on t " not in plan
    assert "JIT" not in plan


def test_every_character_is_tokenised_as_in_python(box):
    # ICU may be older than this Python, so only the long-settled case pairs are compared.
    old = unicodedata.ucd_3_2_0.category
    every = [
        c for c in map(chr, range(1, sys.maxunicode + 1)) if unicodedata.category(c) not in ("Cs", "Co", "Cn")
    ]
    text = " ".join(f"a{c}" for c in every if c.lower() == c or "Cn" not in (old(c), old(c.lower()[0])))
    dialect = dialect_named("postgresql")
    for document in (text, "".join(map(chr, range(1, 128)))):
        tokens = expand(dialect, "tokens", Sql("r.x"), RULES)
        [(found,)] = box.sql(f"SELECT {tokens} FROM (SELECT {dialect.text(document)} AS x) AS r")
        assert found == tokenise(document)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII", "EUC_JP"])
def test_a_database_that_is_not_in_utf8(box, encoding):
    name = f"{box.database}_old"
    box.sql(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    url = sqlalchemy.make_url(box.db).set(database=name)
    engine = sqlalchemy.create_engine(url, client_encoding="utf8", poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "CREATE TABLE t AS SELECT * FROM (VALUES ('übergrün', 'Ä'), ('rot', 'B')) AS v (x, y)"
        )
        connection.exec_driver_sql("CREATE TABLE ask AS SELECT unnest(ARRAY['übergrün', ' ROT']) AS x")
    model = sqlnb.train(url, table="t", categorical="x")
    expected = [("Ä", pytest.approx(2 / 3)), ("B", pytest.approx(2 / 3))]
    assert model.predict(table="ask", keep=[]).fetch()[1] == expected
    assert model.predict(table="ask", keep=[], view="scored").fetch()[1] == expected


def test_a_value_is_spelled_as_a_cast_spells_it_by_default(box):
    parts = "VALUES (0), (1), (-1), (10), (-25)"
    cases = {
        "interval": f"""SELECT make_interval(0, m * 7, 0, d, s, 0, s / 4.0)
            FROM ({parts}) AS m (m), ({parts}) AS d (d), ({parts}) AS s (s)
            UNION ALL VALUES (INTERVAL '100 hours'), (NULL)""",
        "timestamp with time zone": "SELECT "
        "unnest('{2024-05-01 10:00:00.5+02, 0044-03-15 00:00+00 BC, infinity}'::timestamptz[])",
        "double precision": "SELECT sin(i) * 10 ^ (i % 40 - 20)::float8 FROM generate_series(1, 200) AS i",
    }
    dialect = dialect_named("postgresql")
    with sqlalchemy.create_engine(box.db, poolclass=sqlalchemy.NullPool).connect() as connection:
        run = connection.execution_options(no_parameters=True).exec_driver_sql
        for native, rows in cases.items():
            kind = ColumnType(Family.TIME, "postgresql", native)
            text = (
                expand(dialect, "double_text", Sql("x"))
                if "double" in native
                else expand(dialect, "printed", Sql("x"), kind)
            )
            # A whole float is spelled as an integer.
            where = "WHERE ABS(x) < 1e15 OR ABS(x) > 1e18" * ("double" in native)
            run("RESET ALL; SET TimeZone = 'UTC'")
            expected = run(f"SELECT CAST(x AS TEXT) FROM ({rows}) AS r (x) {where}").fetchall()
            run(
                "SET IntervalStyle = iso_8601; SET DateStyle = German; SET TimeZone = 9; SET extra_float_digits = 0"
            )
            assert run(f"SELECT {text} FROM ({rows}) AS r (x) {where}").fetchall() == expected
