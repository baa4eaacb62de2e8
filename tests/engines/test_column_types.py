"""Every column type of each engine, kept through `predict` to each output."""

import csv
import io
import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow.parquet
import pytest
from drivers import drivers, url_with
from sandbox import TRANSACTIONAL

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

ID = "123e4567-e89b-12d3-a456-426614174000"
DAY, NOON = date(2024, 5, 1), datetime(2024, 5, 1, 12, 0, 0, 250000)


def text(kind, *values):
    """A type that comes out as the text that went in."""
    return kind, [f"'{value}'" for value in values], "string", list(values)


#: A column's type, some literals, and then its type and values in Arrow. Each column gets a NULL too.
SHARED = [
    ("BIGINT", ["9223372036854775807", "-1"], "int64", [2**63 - 1, -1]),
    ("DOUBLE", ["0.1", "1e300"], "double", [0.1, 1e300]),
    text("VARCHAR(9)", "007", "é"),
]
SERVER = [
    ("DECIMAL(6,2)", ["1.50", "-2"], "decimal128(6, 2)", [Decimal("1.50"), Decimal("-2.00")]),
    ("DATE", ["'2024-05-01'", "'9999-12-31'"], "date32[day]", [DAY, date.max]),
    ("DATE", [], "date32[day]", []),
]
STANDARD = [
    ("BOOLEAN", ["true", "false"], "bool", [True, False]),
    ("SMALLINT", ["7"], "int16", [7]),
    ("INTEGER", [], "int32", []),
    ("REAL", ["0.5"], "float", [0.5]),
    ("TIME", ["'12:30:00.5'"], "time64[us]", [time(12, 30, 0, 500000)]),
    ("TIMESTAMP", ["'2024-05-01 12:00:00.25'"], "timestamp[us]", [NOON]),
    ("TIMESTAMPTZ", ["'2024-05-01 14:00:00.25+02'"], "timestamp[us, tz=", [NOON.replace(tzinfo=UTC)]),
    (
        "INTERVAL",
        ["'2 days 03:00:00'", "'-00:00:01.5'"],
        "duration[us]",
        [timedelta(2, 10800), timedelta(0, -1.5)],
    ),
    ("BYTEA", ["'\\xFF'"], "binary", [b"\xff"]),
    ("INTEGER[]", ["ARRAY[1, NULL]"], "list<", [[1, None]]),
    ("TEXT[]", ["ARRAY['a\"b', 'c,' || chr(10)]"], "list<", [['a"b', "c,\n"]]),
    text("UUID", ID),
    text("JSON", "{}", '{"a": [1, 0.1234567890123456789012]}'),
    text("DATE", "infinity", "2024-05-01"),
    text("TIMESTAMP", "-infinity"),
    text("TIME", "24:00:00"),
    text("TIMETZ", "12:00:00+02"),
    text("INTERVAL", "1 year 2 days"),
    text("BIT VARYING", "101"),
    text("mood", "glad"),
]
MYSQL = [
    ("BIGINT UNSIGNED", [str(2**64 - 1), "0"], "uint64", [2**64 - 1, 0]),
    ("INT UNSIGNED", [], "int64", []),
    ("BOOLEAN", ["true"], "int64", [1]),
    ("FLOAT", ["0.5"], "float", [0.5]),
    ("YEAR", ["2024"], "int64", [2024]),
    ("BIT(9)", ["257"], "uint64", [257]),
    ("DATETIME(2)", ["'2024-05-01 12:00:00.25'"], "timestamp[us]", [NOON]),
    ("TIMESTAMP(2) NULL", ["'2024-05-01 12:00:00.25'"], "timestamp[us]", [NOON]),
    ("TIME", ["'26:00:00'", "'-01:00:00'"], "duration[us]", [timedelta(hours=26), timedelta(hours=-1)]),
    ("BLOB", ["X'FF'", "'a'"], "binary", [b"\xff", b"a"]),
    ("VARBINARY(4)", ["X'00'"], "binary", [b"\0"]),
    text("DECIMAL(65,0)", "9" * 65),
    text("DATE", "0000-00-00", "2024-05-01"),
    text("ENUM('a', 'b')", "b"),
    text("SET('a', 'b')", "a,b"),
    text("JSON", "{}", '{"a": [1]}'),
]
TYPES = {
    "duckdb": [
        *SERVER,
        *(case for case in STANDARD if case[0] not in ("mood", "BIT VARYING")),
        ("UBIGINT", [str(2**64 - 1)], "uint64", [2**64 - 1]),
        ("HUGEINT", [str(2**100)], "decimal128(38, 0)", [2**100]),
        ("mood", ["'glad'"], "dictionary<", ["glad"]),
        ("STRUCT(a INTEGER)", ["{a: 1}"], "struct<", [{"a": 1}]),
        ("MAP(TEXT, INTEGER)", ["MAP {'a': 1}"], "map<", [[("a", 1)]]),
        text("UHUGEINT", str(2**128 - 1)),
        text("BIGNUM", "9" * 50),
        text("BIT", "101"),
        text("UNION(n INTEGER, s TEXT)", "a"),
        text("VARIANT", "a"),
    ],
    "sqlite": [
        ("INTEGER", [], "int64", []),
        ("BLOB", ["X'FF'"], "binary", [b"\xff"]),
        ("BOOLEAN", ["1"], "int64", [1]),
        ("NUMERIC", ["1", "1.5"], "double", [1.0, 1.5]),
        ("NUMERIC", [str(2**60 + 1), "1.5"], "string", [str(2**60 + 1), "1.5"]),
        ("INTEGER", ["1", "'n/a'"], "string", ["1", "n/a"]),
        text("DATE", "2024-05-01"),
    ],
    "postgresql": [
        *SERVER,
        *STANDARD,
        ("NUMERIC", ["1.5", "0.125"], "decimal128(38, 3)", [Decimal("1.5"), Decimal("0.125")]),
        ("mood[]", ["'{glad,sad}'"], "list<", [["glad", "sad"]]),
        ("DATE[]", ["'{infinity}'"], "list<", [["infinity"]]),
        ("INTEGER[]", ["'{{1},{2}}'", "'{3}'"], "string", ["[[1], [2]]", "[3]"]),
        text("NUMERIC", "NaN", "1.5"),
        text("DATE", "0044-03-15 BC"),
        text("JSONB", "{}", '[1, "a"]'),
        text("JSONB", "null", '{"a": 1}'),
        text("INET", "10.0.0.1", "10.0.0.0/8"),
        text("MACADDR", "08:00:2b:01:02:03"),
        text("INT4RANGE", "[1,5)", "empty"),
        text("DATERANGE", "[2024-05-01,infinity)"),
        text("MONEY", "$1.50"),
        text("POINT", "(1,2)"),
        text("TSVECTOR", ""),
        text("XML", "<a/>"),
        text("pair", "(,)"),
    ],
    "mariadb": [*SERVER, *MYSQL, text("UUID", ID), text("INET6", "::1")],
    "mysql": [*SERVER, *MYSQL],
    "spark": [
        ("DECIMAL(6,2)", ["1.50"], "decimal128(6, 2)", [Decimal("1.50")]),
        ("DATE", ["DATE '2024-05-01'"], "date32[day]", [DAY]),
        ("INT", [], "int32", []),
        ("BINARY", ["X'FF'"], "binary", [b"\xff"]),
        ("ARRAY<STRING>", ["array('a')"], "list<", [["a"]]),
    ],
    "clickhouse": [
        ("DECIMAL(6,2)", ["1.50"], "decimal128(6, 2)", [Decimal("1.50")]),
        ("DATE", ["'2024-05-01'"], "date32[day]", [DAY]),
        ("BOOLEAN", ["true", "false"], "bool", [True, False]),
        ("SMALLINT", [], "int16", []),
        ("Nullable(UInt64)", ["18446744073709551615"], "uint64", [2**64 - 1]),
        ("TIMESTAMP", ["'2024-05-01 12:00:00.25'"], "timestamp[us, tz=UTC]", [NOON.replace(tzinfo=UTC)]),
        text("LowCardinality(Nullable(String))", "a"),
        text("Nullable(Enum('sad', 'glad'))", "glad"),
        text("Nullable(FixedString(2))", "é"),
        text("Nullable(UUID)", ID),
        text("Nullable(IPv4)", "10.0.0.1"),
    ],
    "trino": [
        ("DECIMAL(6,2)", ["1.50"], "decimal128(6, 2)", [Decimal("1.50")]),
        ("DATE", ["DATE '2024-05-01'"], "date32[day]", [DAY]),
        ("INTEGER", [], "int32", []),
        ("TIMESTAMP", ["TIMESTAMP '2024-05-01 12:00:00.25'"], "timestamp[us]", [NOON]),
        ("VARBINARY", ["X'FF'"], "binary", [b"\xff"]),
        ("ARRAY(VARCHAR)", ["ARRAY['a']"], "list<", [["a"]]),
        ("UUID", [f"UUID '{ID}'"], "string", [ID]),
    ],
}


@pytest.fixture
def cases(box):
    """By column name. Table t has those columns, and model m needs none of them."""
    cases = {f"c{i}": case for i, case in enumerate([*SHARED, *TYPES[box.engine]])}
    if box.engine in ("duckdb", "postgresql"):
        box.sql("CREATE TYPE mood AS ENUM ('sad', 'glad')")
    if box.engine == "postgresql":
        box.sql("CREATE TYPE pair AS (a INTEGER, b INTEGER)")
    box.create("t", {"id": "INTEGER", "x": "VARCHAR", **{name: case[0] for name, case in cases.items()}})
    rows = [[str(i), "'a'", *([*case[1], *["NULL"] * 3][i] for case in cases.values())] for i in range(3)]
    lenient = "IGNORE" * (box.engine in ("mariadb", "mysql"))  # for the zero date
    for row in rows:
        box.sql(f"INSERT {lenient} INTO t VALUES ({', '.join(row)})")
    sqlnb.train(
        box.db, query="SELECT 'a' AS x, 'A' AS y UNION ALL SELECT 'b', 'B'", model="m", categorical="x"
    )
    return cases


def check(table, cases, *, types=True):
    table = table.sort_by("id")
    found = {name: table[name].to_pylist() for name in cases}
    assert found == {name: [*case[3], *[None] * 3][:3] for name, case in cases.items()}
    if types:
        assert {n: str(table[n].type)[: len(case[2])] for n, case in cases.items()} == {
            n: c[2] for n, c in cases.items()
        }


@pytest.mark.everywhere
def test_every_type_reaches_every_output(box, cases, tmp_path):
    result = sqlnb.load(box.db).predict(table="t")
    check(result.to_arrow(), cases)
    for kind in ("into", "view"):
        check(sqlnb.load(box.db).predict(table="t", **{kind: f"kept_{kind}"}).to_arrow(), cases)
    plain = {name: case for name, case in cases.items() if not case[2].endswith("<")}
    check(result.to_polars().to_arrow(), plain, types=False)
    check(pyarrow.Table.from_pandas(result.to_pandas()[["id", *plain]]), plain, types=False)

    # Parquet has no negative interval.
    fitting = {name: case for name, case in cases.items() if case[2] != "duration[us]"}
    sqlnb.load(box.db).predict(table="t", keep=["id", *fitting], output=tmp_path / "out.parquet")
    written = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    if box.engine != "duckdb":  # It writes its own.
        check(written, fitting)

    def rows_of(format, read):
        result.write(stream := io.StringIO(), format)
        return sorted(read(io.StringIO(stream.getvalue())), key=lambda row: row["id"])

    cells, records = (
        rows_of("csv", csv.DictReader),
        rows_of("json", lambda f: json.load(f, parse_float=Decimal)),
    )
    dicts = sorted(result.to_dicts(), key=lambda row: row["id"])
    for name, (kind, _, arrow_type, values) in cases.items():
        assert dicts[2][name] is records[2][name] is None
        for i, value in enumerate(values):
            if kind == "TIMETZ":  # DuckDB's client gives a time with its offset.
                assert time.fromisoformat(cells[i][name]) == time.fromisoformat(value)
                continue
            if arrow_type in ("string", "int64", "uint64"):
                assert cells[i][name].removeprefix("'") == str(value)
            if box.engine == "postgresql" and kind.startswith("JSON"):
                assert dicts[i][name] == records[i][name] == json.loads(value, parse_float=Decimal)
            elif value == "NaN":
                assert dicts[i][name].is_nan() and records[i][name] is None
            elif arrow_type == "string":
                assert str(dicts[i][name]) == str(records[i][name]) == value
            elif not arrow_type.startswith("map"):
                assert dicts[i][name] == value
    assert result.write(tmp_path / "out.xlsx") == written.num_rows == 3


@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_every_driver_gives_the_same(box, cases):
    for driver in drivers(box)[1:]:
        # These two make a zero date NULL before sqlnb sees it.
        lossy = driver in ("mysqldb", "mysqlconnector")
        expected = {name: case for name, case in cases.items() if not (lossy and "0000-00-00" in case[3])}
        if driver in ("pg8000", "mysqlconnector"):  # Neither tells a decimal's precision.
            expected = {n: (*c[:2], c[2].replace("(6,", "(38,"), c[3]) for n, c in expected.items()}
        result = sqlnb.load(url_with(box, driver)).predict(table="t")
        check(result.to_arrow(), expected)
        assert len(result.fetch(limit=1)[1]) == 1


@pytest.mark.engines("postgresql")
def test_no_rows_still_have_their_types(box, cases):
    schema = sqlnb.load(box.db).predict(query="SELECT * FROM t WHERE false").to_arrow().schema
    assert [str(schema.field(name).type) for name in ("c0", "c3", "c4", "prediction", "probability")] == [
        "int64",
        "decimal128(6, 2)",
        "date32[day]",
        "string",
        "double",
    ]
    assert UUID(ID) in sqlnb.load(box.db).predict(query="SELECT * FROM t ORDER BY id").to_dicts()[0].values()


CATEGORIES = {
    "duckdb": ["BLOB", "INTERVAL", "BIGINT"],
    "sqlite": ["BLOB", "BIGINT"],
    "postgresql": ["BYTEA", "INTERVAL", "BIGINT", "CHAR(5)", "INET"],
    "mariadb": ["BLOB", "TIME(1)", "BIGINT", "CHAR(5)"],
    "mysql": ["BLOB", "TIME(1)", "BIGINT", "CHAR(5)"],
}
VALUES = {
    **dict.fromkeys(("BLOB", "BYTEA"), (b"a\\'\x01", b"b", b"c\x7f")),
    **dict.fromkeys(("INTERVAL", "TIME(1)"), (timedelta(1, 3600.5), timedelta(0), timedelta(2))),
    "BIGINT": (2**63 - 1, -(2**63), 2**63 - 2),
    "CHAR(5)": ("ab", "abcde", "c"),
    "INET": ("10.0.0.1", "10.0.0.0/8", "::1"),
}


@pytest.mark.engines(*TRANSACTIONAL)
def test_a_fetched_row_is_scored_as_its_table_was(box):
    kinds = {f"c{i}": kind for i, kind in enumerate(CATEGORIES[box.engine])}
    box.create(
        "t",
        {**kinds, "y": "VARCHAR"},
        [(*(VALUES[k][i] for k in kinds.values()), "ABC"[i]) for i in range(3)],
    )
    model = sqlnb.train(box.db, table="t", categorical=list(kinds))
    odds = 2 ** len(kinds)
    expected = pytest.approx(odds / (odds + 2))
    for row in model.predict(table="t", view="scored").to_dicts():
        features = {name: row[name] for name in kinds}
        assert row["probability"] == expected
        assert model.predict_one(features).probability == expected
        assert model.predict(row=features).to_dicts()[0]["probability"] == expected
    assert (
        box.sql(f"SELECT probability FROM ({model.export('sql', keep='y')}) AS exported") == [(expected,)] * 3
    )
