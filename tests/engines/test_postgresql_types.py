"""Whatever its PostgreSQL type, a category or a list gets one answer by every route."""

import random

import pytest
import sqlalchemy
from oracle import close

import sqlnb

pytestmark = [pytest.mark.engines("postgresql"), pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")]

ID, OTHER_ID = "123e4567-e89b-12d3-a456-426614174000", "00000000-0000-0000-0000-00000000000a"
DEFINED = """
    CREATE TYPE mood AS ENUM ('glad', 'so so');
    CREATE TYPE pair AS (name text, n int);
    CREATE TYPE visit AS (who pair, at timestamptz, marks float8[], paid boolean);
    CREATE TYPE span AS RANGE (subtype = float8);
    CREATE DOMAIN host AS inet;
    CREATE DOMAIN code AS char(3);
    CREATE DOMAIN numbers AS int[]
"""
#: Each type, with values that differ.
SCALARS = {
    "inet": ["10.0.0.1", "10.0.0.1/8", "::1"],
    "host": ["10.0.0.1", "::1/64"],
    "cidr": ["10.0.0.1/32", "10.0.0.0/8"],
    "macaddr": ["08-00-2B-01-02-03", "08:00:2b:01:02:04"],
    "macaddr8": ["08:00:2b:01:02:03:04:05", "08:00:2b:01:02:03"],
    "uuid": [ID, OTHER_ID],
    "json": ['{"bb":1,  "c":[true,null]}', '{"k":"é\\n"}', "[1,2.5]", '"a"', "7", "true"],
    "jsonb": ['{"bb":1,"c":{}}', "[]", '"a b"', "1.5", "false"],
    "char(3)": ["a", "A", "abc"],
    "code": ["a", "A"],
    "name": ["a", "b c"],
    '"char"': ["a", "b"],
    "float4": ["0.1", "1e20", "16777216", "3e10", "1.5e-7"],
    "float8": ["1e20", "0.30000000000000004", "1.2345678901234568e17", "1e-7", "1e300", "0"],
    "numeric": ["1e20", "0.12345678901234567891", "0.12345678901234567892", "1.50"],
    "bigint": ["9223372036854775807", "9223372036854775806"],
    "oid": ["7", "4294967295"],
    "money": ["1234.5", "-1"],
    "mood": ["glad", "so so"],
    "boolean": ["true", "false"],
    "bit(3)": ["101", "001"],
    "varbit": ["1", "01"],
    "bytea": ["\\xff00", "ab"],
    "date": ["2024-05-01", "2024-01-05"],
    "time": ["12:30:00.5", "00:00"],
    "timetz": ["12:30:00.5+02", "12:30+05:30"],
    "timestamp": ["2024-05-01 23:30:00.5", "2024-05-01"],
    "timestamptz": ["2024-05-01 23:30:00.5+02", "2024-05-01 00:00+00"],
    "interval": ["2 days 03:00:00.5", "-00:00:01", "0"],
    "xml": ["<a/>", "<a b='1'>c</a>"],
    "tsvector": ["a b", "a:1"],
    "pg_lsn": ["0/1", "A/B"],
}
COMPOUNDS = {
    "int[]": ["{1,2}", "{}", "{1,NULL}", "{{1,2},{3,4}}", "[0:1]={7,8}"],
    "numbers": ["{1}", "{2,3}"],
    "uuid[]": [f"{{{ID}}}", f"{{{ID},{OTHER_ID}}}"],
    "inet[]": ["{10.0.0.1}", "{10.0.0.1/8,::1}"],
    "boolean[]": ["{t,f}", "{f}"],
    "float8[]": ["{1e20,1e15,100}", "{0.1,1e-7,0}", "{NaN,Infinity}"],
    "numeric[]": ["{1.50}", "{1e20}"],
    "bytea[]": ['{"\\\\xff"}', "{a}"],
    "date[]": ["{2024-05-01}", "{2024-01-05}"],
    "timestamp[]": ["{2024-05-01 23:30:00.5}", "{2024-05-01}"],
    "timestamptz[]": ["{2024-05-01 23:30:00.5+02}", "{2024-05-01 00:00+00,NULL}"],
    "interval[]": ["{1 day}", "{00:00:01}"],
    "json[]": ['{"{\\"b\\":1,\\"a\\":2}"}', "{1,2}"],
    "jsonb[]": ['{"{\\"b\\":1}"}', "{1}"],
    "pair": ['("a b",1)', "(,)", '("",2)'],
    "pair[]": ['{"(a,1)"}', '{"(b,)","(a,1)"}'],
    "visit": ['("(a,1)",2024-05-01 23:30+02,{1e20},t)', '("(a,1)",2024-05-01 23:30+00,{},f)'],
    "int4range": ["[1,5]", "empty", "(,3)"],
    "numrange": ["(1.50,2]", "[1,)"],
    "daterange": ["[2024-05-01,2024-05-02]", "[2024-01-05,)"],
    "tsrange": ["[2024-05-01 10:00,2024-05-02)", "(,2024-05-01]"],
    "tstzrange": ["[2024-05-01 10:00+02,2024-05-02 00:00:00.5+00)", "(,2024-05-01 10:00+00]"],
    "span": ["[0.1,1e20)", "empty"],
    "int4range[]": ['{"[1,2)"}', "{empty}"],
    "int4multirange": ["{[1,3),[5,7)}", "{}"],
    "tstzmultirange": ["{[2024-05-01 10:00+02,)}", "{}"],
    "point": ["(1,2)", "(1e20,0.1)"],
    "line": ["{1,2,3}", "{0,1,0}"],
    "lseg": ["[(0,0),(1,1)]", "[(0,0),(1,2)]"],
    "box": ["(1,1),(0,0)", "(2,2),(0,0)"],
    "box[]": ["{(1,1),(0,0);(2,2),(0,0)}", "{}"],
    "path": ["[(0,0),(1,1)]", "((0,0),(1,1))"],
    "polygon": ["((0,0),(1,1),(1,0))", "((0,0),(2,2),(2,0))"],
    "circle": ["<(0,0),1>", "<(0,0),2>"],
}
#: Lists of one token each.
LISTS = {
    "text[]": ['{"a b"}', "{{A}}", "{c,NULL}"],
    "varchar(3)[]": ["{a}", '{"a "}'],
    "char(3)[]": ["{a}", "{A}", "{abc}"],
    "code[]": ["{a}", "{A}"],
    "mood[]": ["{glad}", '{"so so"}'],
}


def fill(box, types):
    """Table t, with a column of each type and one cell in each row. Returns each row's probability of A, by id.

    The rows of a value lean to one class by a seeded amount, so a cell that is dropped or mistaken shows.
    """
    box.sql(DEFINED)
    box.sql(f"CREATE TABLE t (id int, y text, {', '.join(f'c{i} {kind}' for i, kind in enumerate(types))})")
    rng, cells, inserts = random.Random(7), [], []
    for i, values in enumerate(types.values()):
        counts = rng.sample(range(1, 9), len(values))
        for value, a, b in zip(values, counts, [*counts[1:], counts[0]], strict=True):
            literal = "'" + value.replace("'", "''") + "'"
            rows = ", ".join(f"({len(cells)}, '{y}', {literal})" for y in "A" * a + "B" * b)
            inserts.append(f"INSERT INTO t (id, y, c{i}) VALUES {rows}")
            cells.append((a + 1) / (a + b + 2))
    box.sql(";".join(inserts))
    return dict(enumerate(cells))


def reading(box, query, *settings):
    with sqlalchemy.create_engine(box.db, poolclass=sqlalchemy.NullPool).connect() as reader:
        reader = reader.execution_options(no_parameters=True)
        for setting in settings:
            reader.exec_driver_sql(f"SET {setting}")
        return list(reader.exec_driver_sql(query))


@pytest.mark.parametrize("live", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("types", [SCALARS, COMPOUNDS, LISTS], ids=["scalars", "compounds", "lists"])
def test_every_route_knows_every_value(box, types, live):
    expected, columns = fill(box, types), [f"c{i}" for i in range(len(types))]
    kinds = {"text" if types is LISTS else "categorical": columns}
    model = sqlnb.train(box.db, table="t", model="m", exclude="id", live=live, **kinds)
    box.sql("CREATE TABLE ask AS SELECT DISTINCT ON (id) * FROM t")
    model.predict(table="ask", keep="id", proba=True, view="scored")
    queries = {
        "view": 'SELECT id, "p_A" FROM scored',
        "export": f"""SELECT id, "p_A" FROM ({model.export("sql", table="ask", keep="id", proba=True)}) AS e""",
        "function": "SELECT id, (p.probabilities -> 'A')::float8 FROM ask, m_predict_row(to_jsonb(ask)) AS p",
    }
    if live:  # Each call would count the table again.
        queries["function"] += " WHERE id % 40 = 0"
    # The reader is in another time zone than the trainer.
    found = {
        route: dict(reading(box, query, "TimeZone = 'Asia/Kolkata'")) for route, query in queries.items()
    }
    found["predict"] = {
        row["id"]: row["p_A"] for row in model.predict(table="ask", keep="id", proba=True).to_dicts()
    }
    model = model.copy("stored") if live else model
    # psycopg cannot take an array of the user's own type apart, and a list is no string.
    casts = {"mood[]": "::text[]", "code[]": "::bpchar[]"}
    selected = [c + casts.get(kind, "") for c, kind in zip(columns, types, strict=True)]
    rows = {
        "psycopg": [
            row._asdict()
            for row in reading(box, f"SELECT id, {', '.join(selected)} FROM ask", "TimeZone = 'Brazil/East'")
        ],
        "to_dicts": model.predict(table="ask", keep=["id", *columns]).to_dicts(),
    }
    for route, some in rows.items():
        found[route] = {
            row["id"]: model.predict_one({c: row[c] for c in columns}).probabilities["A"] for row in some
        }
    cells = [(kind, value) for kind, values in types.items() for value in values]
    wrong = [
        (route, *cells[i])
        for route, answers in found.items()
        for i, p in answers.items()
        if (p,) != close((expected[i],))
    ]
    assert not wrong, "\n".join(map(str, wrong))
    assert all(len(answers) == len(cells) for route, answers in found.items() if not live)


@pytest.mark.slow
def test_later_rows_are_counted_and_measured_as_the_first_were(box):
    kinds = ("inet", "json", "float8", "int[]", "tstzrange")
    fill(box, {kind: (SCALARS | COMPOUNDS)[kind] for kind in kinds})
    options = {"table": "t", "exclude": "id", "categorical": [f"c{i}" for i in range(len(kinds))]}
    model, counts = sqlnb.train(box.db, model="m", **options), "SELECT feature, value, label, n FROM m_counts"
    once = box.sql(counts)
    model.update(table="t", again=True)
    assert sorted(box.sql(counts)) == sorted((*key, 2 * n) for *key, n in once)
    model.refresh(replace=True)
    assert sorted(box.sql(counts)) == sorted(once)
    tuned = sqlnb.train(box.db, model="tuned", auto=True, **options)
    rows = tuned.predict(table="t", keep="id").to_dicts()
    by_function = box.sql("SELECT DISTINCT id, p.probability FROM t, tuned_predict_row(to_jsonb(t)) AS p")
    assert dict(by_function) == pytest.approx({row["id"]: row["probability"] for row in rows})


def test_json_is_one_category_however_it_is_spelled_and_null_is_missing(box):
    box.sql("CREATE TABLE t (j json, y text)")
    box.sql("""INSERT INTO t VALUES ('{"a":1,"b":2}', 'A'), ('{"b": 2, "a": 1}', 'A'), ('[]', 'B'), ('[ ]', 'B'),
        ('null', 'A'), ('"hi \\ud83d"', 'B')""")
    model = sqlnb.train(box.db, table="t", model="m", categorical="j")
    assert {value for (value,) in box.sql("SELECT value FROM m_counts")} == {'{"a": 1, "b": 2}', "[]"}
    found = [row["probability"] for row in model.predict(table="t").to_dicts()]
    assert sorted(found) == pytest.approx([0.5, 0.5, 0.75, 0.75, 0.75, 0.75])


def test_the_function_reads_times_and_bytes_in_its_callers_style(box):
    types = {
        kind: (SCALARS | COMPOUNDS)[kind] for kind in ("interval", "bytea", "daterange", "tstzrange", "int[]")
    }
    expected = fill(box, types)
    sqlnb.train(box.db, table="t", model="m", exclude="id", categorical=[f"c{i}" for i in range(len(types))])
    query = "SELECT DISTINCT id, (p.probabilities -> 'A')::float8 FROM t, m_predict_row(to_jsonb(t)) AS p"
    styles = "DateStyle = 'SQL, DMY'", "IntervalStyle = iso_8601", "bytea_output = escape", "TimeZone = 2"
    assert dict(reading(box, query, *styles)) == pytest.approx(expected)


def test_a_model_works_in_a_database_that_lacks_the_type(box, tmp_path):
    expected = fill(box, {"pair": COMPOUNDS["pair"]})
    model = sqlnb.train(box.db, table="t", model="m", exclude="id", categorical="c0")
    (tmp_path / "m.json").write_text(model.export("json"))
    sqlnb.drop(box.db, "m")
    box.sql("DROP TYPE pair CASCADE")
    sqlnb.import_model(box.db, tmp_path / "m.json")
    query = """SELECT (probabilities -> 'A')::float8 FROM m_predict_row('{"c0": "(,)"}')"""
    assert box.sql(query) == [close((expected[1],))]


def test_an_infinite_interval_is_a_category(box):
    if int(box.sql("SHOW server_version_num")[0][0]) < 170000:
        pytest.skip("Intervals are finite before PostgreSQL 17.")
    expected = fill(box, {"interval": ["infinity", "-infinity", "1 day"]})
    model = sqlnb.train(box.db, table="t", model="m", exclude="id", categorical="c0")
    model.predict(table="t", keep="id", proba=True, view="scored")
    assert dict(box.sql('SELECT id, "p_A" FROM scored')) == pytest.approx(expected)
    query = "SELECT id, (p.probabilities -> 'A')::float8 FROM t, m_predict_row(to_jsonb(t)) AS p"
    assert dict(box.sql(query)) == pytest.approx(expected)
    for row in model.predict(table="t", keep=["id", "c0"], proba=True).to_dicts():
        assert (row["p_A"], model.predict_one({"c0": row["c0"]}).probabilities["A"]) == close(
            (expected[row["id"]],) * 2
        )
