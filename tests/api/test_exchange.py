"""Export, import, --store, and the stored format."""

import json

import pytest
from oracle import KINDS, MIXED, close, mixed_rows, probabilities, textbook
from released import FORMATS, restore

import sqlnb
from sqlnb import SqlnbError
from sqlnb.method.schema import FORMAT

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
ROWS, ASKED = mixed_rows(50), mixed_rows(10, seed=1)
OPTIONS = {"stop_words": ["the"], "priors": "A=1,B=2,C=3", **KINDS}


@pytest.fixture(scope="module")
def source(shared_duck):
    """A DuckDB model of ROWS, and the probabilities that it should give for ASKED."""
    shared_duck.create("t", MIXED, ROWS)
    shared_duck.create("ask", MIXED, ASKED)
    model = sqlnb.train(shared_duck.db, table="t", **OPTIONS)
    return model, textbook(ROWS, ASKED, priors=[1, 2, 3], stop_words=["the"])


@pytest.mark.everywhere
def test_json_moves_a_model_whole(box, source, tmp_path):
    model, expected = source
    box.create("ask", MIXED, ASKED)
    text = model.export(output=tmp_path / "m.json")
    moved = sqlnb.import_model(box.db, tmp_path / "m.json")
    assert probabilities(moved) == close(expected)
    assert json.loads(moved.export()) == json.loads(text)


@pytest.mark.everywhere
def test_sql_needs_no_model(box, source, shared_duck, tmp_path):
    model, expected = source
    box.create("ask", MIXED, ASKED)
    if box.engine == "sqlite":
        with pytest.raises(SqlnbError, match="no other client"):
            model.export("sql", dialect="sqlite", table="ask")
        model = sqlnb.train(shared_duck.db, table="t", exclude="id,body", store=tmp_path / "models.duckdb")
        expected = textbook(ROWS, [(*row[:4], "", None) for row in ASKED])
    rows = sorted(box.sql(model.export("sql", dialect=box.engine, table="ask", keep="id", proba=True)))
    assert [p for row in rows for p in row[3:]] == close(expected)
    assert box.names() == {"ask"}


def test_an_export_reads_commas_in_keep_as_predict_does(duck):
    duck.sql(
        """CREATE TABLE t AS FROM (VALUES (1, 2, 3, 'u', 'p'), (4, 5, 6, 'v', 'q')) AS v (a, b, "b,a", x, y)"""
    )
    model = sqlnb.train(duck.db, table="t", features="x")
    for keep, first in (("b,a", (3,)), (["b,a"], (3,)), ("a,b", (1, 2)), (["a, b", "x"], (1, 2, "u"))):
        exported = min(duck.sql(model.export("sql", keep=keep)))
        assert exported[:-2] == model.predict(table="t", keep=keep).fetch()[1][0][:-2] == first


@pytest.mark.everywhere
@pytest.mark.core("spark", "trino")
def test_a_model_kept_in_another_database(box, source, tmp_path):
    _, expected = source
    box.create("t", MIXED, ROWS)
    box.create("ask", MIXED, ASKED)
    store = tmp_path / "models.duckdb"
    sqlnb.train(box.db, store=store, table="t", **OPTIONS)
    model = sqlnb.load(box.db, store=store)
    assert probabilities(model) == close(expected)
    assert probabilities(model.update(table="ask").forget(table="ask")) == close(expected)
    assert box.names() == {"t", "ask"}


def test_frames_are_counted_and_scored_for_a_model_in_any_engine(box, source, shared_duck):
    _, expected = source
    frames = {name: shared_duck.db.table(name).to_arrow_table() for name in ("t", "ask")}
    model = sqlnb.train(box.db, data=frames["t"], **OPTIONS)
    assert probabilities(model, None, data=frames["ask"]) == close(expected)


def test_a_newer_format_is_refused_by_name(source, duck, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(json.loads(source[0].export()) | {"format": 99}))
    with pytest.raises(SqlnbError, match=r"m\.json' has format version 99"):
        sqlnb.import_model(duck.db, tmp_path / "m.json", model="other")
    source[0].export(output=tmp_path / "sound.json")
    sqlnb.import_model(duck.db, tmp_path / "sound.json")
    duck.sql(f"""UPDATE t_nb__store SET value = replace(value, '"format": {FORMAT}', '"format": 99')""")
    with pytest.raises(SqlnbError, match="'t_nb' has format version 99"):
        sqlnb.load(duck.db)


@pytest.mark.parametrize(
    "damage",
    [
        lambda m: m.pop("counts"),
        lambda m: m["counts"].append(m["counts"][0]),
        lambda m: m["counts"][0].__setitem__(4, "1); DROP TABLE t; --"),
        lambda m: m["counts"][5].__setitem__(1, 99),
        lambda m: m["terms"][0].update(kind="../x"),
        lambda m: m["terms"][0].update(column=["x"]),
        lambda m: m["terms"][0].update(weight="1); DROP TABLE t; --"),
        lambda m: m["terms"][3].update(ngrams="2; DROP TABLE t"),
        lambda m: m.update(alpha="0; DROP TABLE t"),
        lambda m: m.update(priors="0; DROP TABLE t"),
        lambda m: m.update(offsets={"A": "x"}),
        lambda m: m.update(priors={"A": -1, "B": 1, "C": 1}),
    ],
)
def test_a_damaged_file_is_refused(source, duck, tmp_path, damage):
    duck.create("t", MIXED)
    model = json.loads(source[0].export())
    damage(model)
    (tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(SqlnbError):
        sqlnb.import_model(duck.db, tmp_path / "m.json", model="other")
    assert duck.names() == {"t"}


def test_a_type_in_a_file_is_not_run(source, duck, tmp_path):
    duck.create("ask", MIXED, ASKED)
    model = json.loads(source[0].export())
    model["label"]["native"] = "VARCHAR) || CAST(error('ran') AS VARCHAR"
    (tmp_path / "m.json").write_text(json.dumps(model))
    assert probabilities(sqlnb.import_model(duck.db, tmp_path / "m.json", model="other")) == close(source[1])


@pytest.mark.parametrize("folder", sorted(FORMATS.glob("[0-9]*")), ids=lambda folder: f"format {folder.name}")
def test_every_released_format_opens(duck, folder):
    restore(duck, folder.name)
    for name, answers in json.loads((folder / "expected.json").read_text()).items():
        imported = sqlnb.import_model(duck.db, folder / f"{name}.json", model=f"imported_{name}")
        for model in (sqlnb.load(duck.db, name), imported):
            assert probabilities(model) == close(answers)
            assert probabilities(model.update(table="ask").forget(table="ask")) == close(answers)


def test_an_export_reads_a_column_of_doubles_as_the_strings_that_were_counted(box):
    box.create("t", {"a": "VARCHAR", "y": "INTEGER"}, [("1", 0), ("2", 1)])
    box.create("ask", {"a": "DOUBLE"}, [(2.0,)])
    model = sqlnb.train(box.db, table="t", categorical="a")
    assert box.sql(model.export("sql", table="ask", keep=[])) == [close((1, 2 / 3))]
