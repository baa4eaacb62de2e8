"""DuckDB's wide shape, with codes, packs and lists. Each test checks the shape that it meant to reach."""

import json

import duckdb
import pytest
from oracle import close

import sqlnb
from sqlnb.jobs.predict import statements as predicting
from sqlnb.method.scoring.duckdb import packs

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

#: Expressions over `h`, a hash of the row. Rows to score draw from a wider range than those that were counted.
COLUMNS = {
    "word": "['a', 'A', 'a ', '', 'it''s', 'é', 'new'][1 + h % {n}]",
    "caseless": "['a', 'A', 'b', 'B', 'c', 'C', 'd'][1 + h // 7 % {n}] COLLATE NOCASE",
    "nul": "['x', 'x' || chr(0), 'y', 'z', 'v', 'w', 'u'][1 + h // 11 % {n}]",
    "choice": "['q', 'p', 'r', 's', 't', 'u', 'v'][1 + h // 13 % {n}]::ENUM('v', 'u', 't', 's', 'r', 'q', 'p')",
    "run": "[-128, -127, -120, -100, -90, -126, 127][1 + h // 17 % {n}]::TINYINT",
    "gaps": "[3, 4, 9, 20, 21, 5, 7][1 + h // 19 % {n}]::UINTEGER",
    "far": "(5000000000 + h // 23 % {n})::BIGINT",
    "apart": "[-9e18, 0, 1, 2, 3, 9e18, 4][1 + h // 29 % {n}]::BIGINT",
}


@pytest.fixture
def db(tmp_path):
    with duckdb.connect(tmp_path / "shapes.duckdb") as connection:
        yield connection


@pytest.fixture
def statements(monkeypatch):
    """The scoring statements that have been planned."""
    planned, plan = [], predicting.predict_sql
    monkeypatch.setattr(predicting, "predict_sql", lambda *given: planned.append(plan(*given)) or planned[-1])
    return planned


def fill(db, name, rows, classes, values=6, columns=COLUMNS):
    cells = ", ".join(
        f"CASE WHEN hash(i, {j}) % 9 > 0 THEN {cell.replace('{n}', str(values))} END AS {column}"
        for j, (column, cell) in enumerate(columns.items())
    )
    db.execute(
        f"CREATE TABLE {name} AS SELECT i AS id, {cells}, (h % 6 + hash(i, 'y') % {classes} // 2 * 2) % {classes} AS y "
        f"FROM (SELECT i, (hash(i) >> 8)::BIGINT AS h FROM range({rows}) AS t(i)); CHECKPOINT"
    )


def check(model, rows):
    assert rows
    for row in rows:
        one = model.predict_one({name: row[name] for name in model.features})
        assert (row["prediction"], row["probability"]) == close((one.prediction, one.probability))


def fetched(db, select):
    return db.sql(select).to_arrow_table().to_pylist()


@pytest.mark.parametrize(("classes", "alpha"), [(2, 1), (3, 0), (20, 1), (20, 0)])
def test_every_type_of_key_in_bulk(db, statements, classes, alpha):
    fill(db, "t", 300, classes)
    fill(db, "ask", 1500, classes, values=7)
    model = sqlnb.train(db, table="t", categorical=list(COLUMNS), exclude="id", alpha=alpha)
    for rows in ({"table": "ask"}, {"data": db.table("ask").to_arrow_table()}):
        scored = model.predict(**rows).to_dicts()
        assert "sqlnb_packs" in statements[-1]
        assert [row["id"] for row in scored] == list(range(1500))
        check(model, scored[:300])
    check(model, fetched(db, "FROM t_nb_predict('ask') LIMIT 300"))


@pytest.mark.parametrize(
    "options",
    [{}, {"alpha": 0}, {"min_count": 2}, {"text_model": "bernoulli"}, {"text_model": "complement"}],
    ids=str,
)
def test_a_large_vocabulary_beside_small_features(db, options):
    body = "concat_ws(' ', 'w' || h % 9001, 'v' || h % 6, 'u' || h // 5 % 7001, 'v' || h % 6)"
    columns = {"body": body, "word": COLUMNS["word"], "x": "h % 1000 / 7", "one": "1.5"}
    fill(db, "t", 8000, 3, columns=columns)
    model = sqlnb.train(db, table="t", text="body", gaussian="x,one", exclude="id", **options)
    scored = model.predict(table="t", scores=True).to_dicts()[:100]
    check(model, scored)
    for row in scored:
        one = model.predict_one({name: row[name] for name in model.features})
        assert [row[f"score_{k}"] for k in range(3)] == close(list(one.scores.values()))
    check(model, fetched(db, "FROM t_nb_predict('t') LIMIT 100"))
    check(model, model.predict(table="t", view="scored").to_dicts()[:100])


def rows_handled(plan):
    """The most rows that any step of a plan gave out."""
    return max([plan["intermediate_rows"], *map(rows_handled, plan.get("children", []))])


@pytest.mark.parametrize(
    "columns",
    [
        {"word": COLUMNS["word"], "x": "h % 1000 / 7"},
        {"body": "concat_ws(' ', 'w' || h % 11, 'v' || h % 6)", "title": "'t' || h % 5", "x": "h % 1000 / 7"},
        {f"c{j}": f"(h // {j + 1} % 3)::INTEGER" for j in range(70)},
    ],
    ids=["plain", "text", "wide"],
)
@pytest.mark.slow
def test_one_row_by_key_through_a_view_scores_only_that_row(db, columns):
    fill(db, "t", 200, 2, columns=columns)
    fill(db, "ask", 20_000, 2, columns=columns)
    model = sqlnb.train(
        db, table="t", exclude="id", text=[name for name in columns if name in ("body", "title")]
    )
    model.predict(table="ask", view="scored")
    select = "SELECT * FROM scored WHERE id = 12345"
    [(_, plan)] = db.execute(f"EXPLAIN (ANALYZE, FORMAT json) {select}").fetchall()
    assert rows_handled(json.loads(plan)["operator"][0]) < 5_000
    check(model, fetched(db, select))
    check(model, fetched(db, "FROM scored WHERE id < 50"))


def test_a_long_document_through_a_view_fits_in_little_memory(db):
    db.execute("SET memory_limit = '300MB'")
    db.execute("CREATE TABLE t AS FROM (VALUES ('red fox', 0), ('blue jay', 1)) AS v(body, y)")
    db.execute("CREATE TABLE ask AS SELECT repeat('jay fox jay ', 100_000) AS body")
    model = sqlnb.train(db, table="t", text="body")
    assert model.predict(table="ask", view="scored", keep=[]).fetch()[1] == [(1, 1.0)]


def test_ready_tokens_through_a_view_keep_their_case(db):
    db.execute("SET default_collation = 'nocase'")
    db.execute(
        "CREATE TABLE t AS FROM (VALUES (['a', 'a'], 0), (['A'], 1), ([], 1), (NULL, 0)) AS v(tags, y)"
    )
    model = sqlnb.train(db, table="t")
    check(model, model.predict(table="t", view="scored").to_dicts())


@pytest.mark.parametrize(("classes", "alpha"), [(3, 1), (12, 0)])
def test_a_wide_model_finds_its_evidence_in_lists(db, statements, monkeypatch, classes, alpha):
    monkeypatch.setattr(packs, "MOST_JOINS", 8)
    columns = {
        f"{name}{j}": cell.replace("h ", f"(h >> {j}) ") for j in range(9) for name, cell in COLUMNS.items()
    }
    columns |= {"x": "h % 1000 / 7", "many": "'v' || h % 5000"}
    fill(db, "t", 4000, classes, columns=columns)
    fill(db, "ask", 700, classes, values=7, columns=columns)
    db.execute(
        "SET default_collation = 'nocase'; SET default_null_order = 'nulls_first'; SET default_order = 'desc'"
    )
    model = sqlnb.train(
        db, table="t", categorical=[c for c in columns if c != "x"], exclude="id", alpha=alpha
    )
    scored = model.predict(table="ask").to_dicts()
    assert [row["id"] for row in scored] == list(range(700))
    assert "packs.rows[" in statements[-1]
    check(model, scored)


@pytest.mark.parametrize("numbers", [{}, {"x": "h % 1000 / 7"}])
def test_many_classes_join_their_packs_unless_computed_cells_would_pass_the_joins(db, statements, numbers):
    """DuckDB took a minute to plan sixty joins that twenty numbers passed."""
    fill(db, "t", 4000, 24, columns=COLUMNS | numbers)
    model = sqlnb.train(db, table="t", categorical=list(COLUMNS), exclude="id")
    scored = model.predict(table="t").to_dicts()
    assert ("AS pack0 ON" in statements[-1]) == (not numbers)
    check(model, scored[:300])


def test_a_wide_macro_is_parsed_when_it_is_called(db, tmp_path):
    columns = {f"{name}{j}": cell for j in range(9) for name, cell in COLUMNS.items()}
    fill(db, "t", 200, 3, columns=columns)
    model = sqlnb.train(db, table="t", categorical=list(columns), exclude="id")
    [(definition,)] = db.sql(
        "SELECT macro_definition FROM duckdb_functions() WHERE function_name = 't_nb_predict'"
    ).fetchall()
    assert "sqlnb_table IS NOT NULL" in definition
    db.execute(f"EXPORT DATABASE '{tmp_path / 'backup'}'")
    with duckdb.connect() as restored:
        restored.execute(f"IMPORT DATABASE '{tmp_path / 'backup'}'")
        check(model, fetched(restored, "FROM t_nb_predict('t') LIMIT 30"))


@pytest.mark.parametrize("others", [0, 1, 20_000])
def test_strings_are_cast_to_an_enum_only_where_few_are_unknown(db, statements, others):
    """Each string that such a cast lacks takes a hundred times as long."""
    db.execute("CREATE TABLE t AS SELECT 'v' || i % 40 AS a, i % 3 = 0 AS y FROM range(900) AS t(i)")
    cell = f"CASE WHEN i >= {others} THEN 'v0' WHEN i % 2 = 0 THEN ' V1' ELSE 'new' END"
    db.execute(f"CREATE TABLE ask AS SELECT {cell} AS a FROM range(200000) AS t(i)")
    model = sqlnb.train(db, table="t")
    model.predict(table="ask", into="scored")
    if others != 1:  # which the sample may or may not hold
        assert ("ENUM(" in statements[-1]) == (others == 0)
    for a, probability in db.execute("SELECT DISTINCT a, probability FROM scored").fetchall():
        assert probability == close(model.predict_one({"a": a}).probability)


def test_no_join_holds_the_rows_to_score(db, statements):
    fill(
        db,
        "t",
        60_000,
        2,
        columns={"word": COLUMNS["word"], "gaps": COLUMNS["gaps"], "many": "'v' || h % 30000"},
    )
    sqlnb.train(db, table="t", categorical="word,gaps,many", exclude="id").predict(table="t", into="scored")
    [(_, plan)] = db.execute(f"EXPLAIN (FORMAT json) {statements[-1]}").fetchall()

    def built(step):
        """What each join puts in its hash table."""
        own = step["children"][1:] if "JOIN" in step["name"] else []
        return [*own, *(side for child in step["children"] for side in built(child))]

    sides = built(json.loads(plan)[0])
    assert sides and not [side for side in sides if '"word"' in json.dumps(side)]


@pytest.mark.parametrize(("centres", "spreads"), [((0, 1), (1, 2)), ((0, 1), (1, 1)), ((0, 1e6), (1, 1e-3))])
def test_densities_keep_their_precision_in_any_form(db, centres, spreads):
    rows = [(1e9 + centres[k] + spreads[k] * x, k) for k in (0, 1) for x in (-1, 0, 1) * 9]
    db.execute("CREATE TABLE t (x DOUBLE, y INTEGER)").executemany("INSERT INTO t VALUES (?, ?)", rows)
    db.execute("CREATE TABLE ask AS SELECT x + 0.25 AS x FROM t UNION ALL VALUES (1e30), (-1e200), (NULL)")
    model = sqlnb.train(db, table="t", gaussian="x")
    check(model, model.predict(table="ask").to_dicts())


def test_combinations_keep_their_case_under_any_collation(db):
    letters = "['a', 'A', 'b', 'B'][1 + {}]".format
    db.execute(
        f"CREATE TABLE t AS SELECT {letters('i % 4')} AS a, {letters('i // 4 % 4')} AS b, (i + i // 4) % 2 AS y "
        "FROM range(1200) AS t(i); SET default_collation = 'nocase'"
    )
    model = sqlnb.train(db, table="t", auto=True)
    scored = model.predict(table="t").to_dicts()[:16]
    assert [row["prediction"] for row in scored] == [row["y"] for row in scored]
    assert [row["probability"] for row in scored] == close(
        [model.predict_one({"a": row["a"], "b": row["b"]}).probability for row in scored]
    )


@pytest.mark.slow
def test_two_documents_stay_with_their_row_on_several_threads(db):
    db.execute("SET threads = 4")
    fill(
        db, "t", 260_000, 3, columns={"body": "concat_ws(' ', 'v' || h % 6, h % 7)", "code": "'c' || h % 30"}
    )
    model = sqlnb.train(db, table="t", text="body", chars="code", exclude="id")
    model.predict(table="t", into="scored")
    check(model, fetched(db, "SELECT DISTINCT * EXCLUDE (id, y) FROM scored"))


@pytest.mark.parametrize("kind", ["text", "categorical"])
def test_a_live_model_keeps_all_its_values_in_the_wide_shape(duck, kind):
    """Their number is not known, so it cannot be a LIMIT."""
    duck.sql("CREATE TABLE t AS SELECT i AS id, 'w' || i AS x, i % 2 AS y FROM range(6000) AS t(i)")
    model = sqlnb.train(duck.db, table="t", target="y", features="x", live=True, **{kind: "x"})
    ask = {"table": "t", "keep": "y"}
    for rows in model.predict(**ask).fetch()[1], duck.sql(model.export("sql", **ask)):
        assert {(y, prediction, round(p, 9)) for y, prediction, p in rows} == {
            (y, y, round(2 / 3, 9)) for y in (0, 1)
        }
