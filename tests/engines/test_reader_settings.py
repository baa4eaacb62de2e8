"""A stored view or an exported SELECT gives the same answer, whatever its reader's session has set."""

import pytest
import sqlalchemy
from oracle import close
from sandbox import TRANSACTIONAL

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

#: Each column's type, and its value in either class.
COMMON = {
    "word": ("VARCHAR", "'Äb'", "'äB '"),
    "amount": ("DOUBLE", "0.30000000000000004e0", "1.2345678901234567e-7"),
    "huge": ("DOUBLE", "1.7976931348623157e300", "-1234567890123456.5e0"),
    "day": ("DATE", "'2024-05-01'", "'2024-01-05'"),
    "moment": ("TIMESTAMP", "'2024-05-01 23:30:00'", "'2024-01-05 00:00:00'"),
}
STANDARD = {
    "instant": ("TIMESTAMPTZ", "'2024-05-01 23:30:00.5+00'", "'1980-01-05 00:00:00+00'"),
    "wait": ("INTERVAL", "'1 year 2 months -3 days 04:05:06.5'", "'-00:00:01'"),
    "pause": ("INTERVAL", "'0 seconds'", "'1 day'"),
    "raw": ("BYTEA", "'ab'", "'\\xFF'"),
}
COLUMNS = {"duckdb": COMMON | STANDARD, "postgresql": COMMON | STANDARD}
MYSQL = [
    "SET time_zone = '+09:00', lc_time_names = 'de_DE', div_precision_increment = 0, group_concat_max_len = 4",
    "SET sql_mode = 'ANSI,TRADITIONAL,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,NO_UNSIGNED_SUBTRACTION'",
    "SET collation_connection = latin1_german2_ci",
]
SETTINGS = {
    "duckdb": [
        "SET TimeZone = 'Asia/Kolkata'; SET Calendar = 'buddhist'; SET integer_division = true",
        "SET default_order = 'DESC'; SET default_null_order = 'NULLS FIRST'; SET default_collation = 'nocase'",
        "SET ieee_floating_point_ops = false; SET preserve_insertion_order = false",
    ],
    "sqlite": [
        "PRAGMA case_sensitive_like = ON",
        "PRAGMA reverse_unordered_selects = ON",
    ],
    "postgresql": [
        "SET DateStyle = 'SQL, DMY'; SET IntervalStyle = 'sql_standard'; SET TimeZone = 'Asia/Kolkata'",
        "SET extra_float_digits = -3; SET bytea_output = 'escape'; SET standard_conforming_strings = off",
        "SET transform_null_equals = on",
    ],
    "mariadb": [*MYSQL, "SET default_regex_flags = 'EXTENDED,UNGREEDY,MULTILINE,DOTALL'"],
    "mysql": MYSQL,
}


def reading(box, queries):
    if box.engine == "duckdb":
        reader = box.db.cursor()
        for statement in SETTINGS["duckdb"]:
            reader.execute(statement)
        return [reader.execute(query).fetchall() for query in queries]
    with sqlalchemy.create_engine(box.db, poolclass=sqlalchemy.NullPool).connect() as reader:
        reader = reader.execution_options(no_parameters=True)
        for statement in SETTINGS[box.engine]:
            reader.exec_driver_sql(statement)
        return [list(map(tuple, reader.exec_driver_sql(query))) for query in queries]


@pytest.mark.parametrize(
    "live",
    [
        pytest.param(False, marks=pytest.mark.engines(*TRANSACTIONAL)),
        pytest.param(True, marks=pytest.mark.engines("duckdb", "sqlite", "postgresql")),
    ],
)
def test_every_category_is_known_to_every_reader(box, live):
    columns = COLUMNS.get(box.engine, COMMON)
    box.create("t", {**{name: kind for name, (kind, *_) in columns.items()}, "y": "VARCHAR"})
    for i in (1, 1, 2):
        box.sql(
            f"INSERT INTO t VALUES ({', '.join(column[i] for column in columns.values())}, '{'AB'[i - 1]}')"
        )
    model = sqlnb.train(box.db, table="t", model="m", categorical=list(columns), live=live)
    model.predict(table="t", keep="y", view="scored")
    sources = ["scored", f"({model.export('sql', keep='y')}) AS exported"]
    sources += ["m_predict('t')"] * (box.engine == "duckdb")
    counts = "SELECT feature, value, label, n FROM m_counts"
    *scored, counted = reading(
        box, [*(f"SELECT y, prediction, probability FROM {s}" for s in sources), counts]
    )
    # Each column multiplies the odds by (3/4) / (1/3) for A, and by (2/3) / (1/4) for B.
    a, b = 3 / 2 * (9 / 4) ** len(columns), 2 / 3 * (8 / 3) ** len(columns)
    for source, rows in zip(sources, scored, strict=True):
        assert sorted(rows) == [close(("A", "A", a / (1 + a)))] * 2 + [close(("B", "B", b / (1 + b)))], (
            source[:20]
        )
    assert sorted(counted) == sorted(box.sql(counts))


@pytest.mark.engines("duckdb", "postgresql", "mariadb", "mysql")
def test_text_times_and_ties_are_the_same_to_every_reader(box):
    instant = "TIMESTAMPTZ" if box.engine in COLUMNS else "TIMESTAMP"
    rows = [
        (
            i,
            f"Ripe plum's, 好 #{i % 3} " + "grün " * (i % 2),
            i % 5 / 3,
            f"2024-05-0{1 + i % 4} {i % 2 * 20:02}:30:00",
            "ABC"[i % 3],
        )
        for i in range(12)
    ]
    box.create(
        "t", {"id": "INTEGER", "body": "VARCHAR", "x": "DOUBLE", "seen": instant, "y": "VARCHAR"}, rows
    )
    model = sqlnb.train(
        box.db,
        table="t",
        model="m",
        text="body",
        ngrams=2,
        gaussian="x",
        dates="seen",
        features="body,x,seen",
    )
    box.insert("t", [(99, None, None, None, None)])
    options = {"keep": "id", "proba": True, "top": 2}
    expected = sorted(model.predict(table="t", **options).fetch()[1])
    model.predict(table="t", view="scored", **options)
    for rows in reading(box, ["SELECT * FROM scored", model.export("sql", **options)]):
        assert sorted(rows) == [close(row) for row in expected]


@pytest.mark.engines("postgresql")
def test_what_only_the_readers_settings_can_spell_fails_aloud(box):
    box.sql(
        "CREATE TABLE t AS SELECT ARRAY[DATE '2024-05-01' + i % 2] AS x, i % 2 AS y FROM generate_series(1, 4) AS i"
    )
    sqlnb.train(box.db, table="t", categorical="x").predict(table="t", keep=[], view="scored")
    assert box.sql("SELECT MIN(probability) FROM scored") == [close((0.75,))]
    with pytest.raises(sqlalchemy.exc.DBAPIError, match="DateStyle"):
        reading(box, ["SELECT * FROM scored"])
