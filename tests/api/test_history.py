"""A model knows which rows it has counted, and where to count them again."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest
from oracle import KINDS, MIXED, close, mixed_rows, probabilities, textbook
from released import restore

import sqlnb
from sqlnb import SqlnbError
from sqlnb.method.history import MAX_BATCHES, Batch, History

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
FIRST, SECOND = mixed_rows(40, labels="AB"), mixed_rows(30, seed=1, labels="BC", first_id=100)
PLAIN = {"id": "INTEGER", "plan": "VARCHAR", "y": "VARCHAR"}
TWICE = "already.*--again"


def frame(n, seed=0):
    rows = [(i, "abc"[i * i // 7 % 3], (i * 37 + seed) % 101 / 4, "AB"[i % 3 % 2]) for i in range(n)]
    return pd.DataFrame(rows, columns=["id", "plan", "x", "label"])


def total(model):
    return sum(model.class_counts.values())


@pytest.mark.parametrize("n", [30, 6_000])
def test_rows_are_not_counted_twice_by_any_route(duck, tmp_path, n):
    first, second = frame(n), frame(n, seed=1)
    first.to_csv(tmp_path / "first.csv", index=False)
    second.to_parquet(tmp_path / "second.parquet")
    duck.db.execute("CREATE TABLE t AS FROM first")
    model = sqlnb.train(duck.db, file=tmp_path / "first.csv", exclude="id").update(data=second)
    for rows in (
        {"file": tmp_path / "first.csv"},
        {"table": "t"},
        {"query": "FROM t ORDER BY x"},
        {"data": second.sample(frac=1, random_state=0)},
        {"file": tmp_path / "second.parquet"},
    ):
        with pytest.raises(SqlnbError, match=TWICE):
            model.update(**rows)
        assert model.evaluate(**rows).on_training_rows
    assert not model.evaluate(data=frame(n, seed=2)).on_training_rows
    assert total(model) == 2 * n
    second.loc[3, "plan"] = "b" if second.loc[3, "plan"] == "a" else "a"
    assert total(model.update(data=second)) == 3 * n


def test_forgetting_rows_takes_them_off_the_record():
    model, more = sqlnb.train(frame(30), exclude="id"), frame(20, seed=1)
    model.update(data=more).update(data=more, again=True).forget(data=more)
    with pytest.raises(SqlnbError, match=TWICE):
        model.update(data=more)
    assert not model.forget(data=more).evaluate(data=more).on_training_rows
    assert total(model.update(data=more)) == 50


def test_a_models_own_table_is_counted_again_only_when_asked(box):
    box.create("t", PLAIN, [(1, "a", "A"), (2, "b", "B")])
    model = sqlnb.train(box.db, table="t", exclude="id")
    with pytest.raises(SqlnbError, match=TWICE):
        model.update(table="t")
    # Other rows, though they give the very same counts.
    box.sql("DROP TABLE t")
    box.create("t", PLAIN, [(3, "a", "A"), (4, "b", "B")])
    with pytest.raises(SqlnbError, match=r"refresh.*--again"):
        model.update(table="t")
    assert total(model.update(table="t", again=True)) == 4
    assert total(model.copy("kept").refresh(replace=True)) == 2


def test_rows_that_were_matched_to_known_values_are_known_as_they_were_spelled():
    shouted = frame(20, seed=1).assign(plan=lambda rows: rows.plan.str.upper())
    model = sqlnb.train(frame(30), exclude="id").update(data=shouted)
    assert model.evaluate(data=shouted).on_training_rows
    with pytest.raises(SqlnbError, match=TWICE):
        model.update(data=shouted)


def test_a_day_without_rows_is_no_repeat(duck):
    duck.create("t", PLAIN, [(1, "a", "A"), (2, "b", "B")])
    duck.create("today", PLAIN)
    assert (
        total(sqlnb.train(duck.db, table="t", exclude="id").update(table="today").update(table="today")) == 2
    )


def test_models_that_share_rows_merge_only_on_request(tmp_path):
    one = sqlnb.train(frame(30), exclude="id")
    two = sqlnb.train(frame(20, seed=1), exclude="id")
    both = sqlnb.merge([one, two], "both")
    both.export(output=tmp_path / "both.json")
    for models in ([one, one], [both, two], [one, sqlnb.load(tmp_path / "both.json")]):
        with pytest.raises(SqlnbError, match=r"both counted.*--again"):
            sqlnb.merge(models, "sum")
    assert total(sqlnb.merge([one, one], "sum", again=True)) == 60
    assert both.evaluate(data=frame(20, seed=1)).on_training_rows


def test_the_record_is_bounded_and_keeps_the_training_rows():
    history = History(trained=Batch("first", 9, 0.5), unlisted=False).adding(Batch("file", 9, 1.5))
    full = history.adding(*(Batch("the row", 1, i + 2) for i in range(MAX_BATCHES - 1)))
    over = full.adding(*(Batch("the row", 1, -i) for i in range(500)))
    assert (len(full.added), full.unlisted) == (MAX_BATCHES, False)
    assert (len(over.added), over.unlisted) == (MAX_BATCHES, True)
    assert replace(over, added=over.added[:1], unlisted=False) == history


def test_a_model_of_format_1_knows_its_rows_by_its_counts(duck):
    restore(duck, 1)
    model = sqlnb.load(duck.db, "learned")
    assert model.trained is None
    with pytest.raises(SqlnbError, match="both counted"):
        sqlnb.merge([model, model], "sum")
    with pytest.raises(SqlnbError, match="no such table now"):
        model.refresh()
    duck.sql("CREATE TABLE t AS FROM ask")
    with pytest.raises(SqlnbError, match=r"no full record.*--replace"):
        model.refresh()
    assert total(model.refresh(replace=True).refresh()) == duck.sql("SELECT COUNT(y) FROM t")[0][0]


@pytest.mark.parametrize(
    ("value", "options"),
    [
        ("i * 1.5", {"gaussian": "x"}),
        ("i % 3", {"categorical": "x"}),
        ("'a b'", {"text": "x", "text_model": "binary"}),
        ("'a b'", {"text": "x", "text_model": "bernoulli"}),
    ],
)
def test_empty_rows_that_were_never_counted_are_not_forgotten(duck, value, options):
    duck.sql(f"CREATE TABLE t AS SELECT {value} AS x, i % 2 AS y FROM range(200) AS r (i)")
    model = sqlnb.train(duck.db, table="t", **options)
    with pytest.raises(SqlnbError, match="more of 'x' than the model has counted"):
        model.forget(query="SELECT CASE WHEN false THEN x END AS x, y FROM t WHERE y = 0 LIMIT 99")
    assert model.class_counts == {0: 100, 1: 100}


def test_a_token_is_never_left_in_more_documents_than_there_are(duck):
    duck.create("t", {"x": "VARCHAR", "y": "INTEGER"}, [("a", 0), ("a", 0), (None, 0), ("b", 1)])
    model = sqlnb.train(duck.db, table="t", text="x", text_model="bernoulli")
    with pytest.raises(SqlnbError, match="more of 'x'"):
        model.forget(query="SELECT '' AS x, 0 AS y")


def test_single_rows_are_counted_and_forgotten(box):
    box.create("ask", MIXED, FIRST)
    box.create("more", MIXED, [*FIRST, SECOND[0], SECOND[0]])
    model = sqlnb.train(box.db, table="ask", **KINDS)
    before, row = probabilities(model), dict(list(zip(MIXED, SECOND[0], strict=True))[1:])
    model.update(row=row).update(row=row)
    assert probabilities(model) == close(probabilities(sqlnb.train(box.db, table="more", **KINDS)))
    assert probabilities(model.forget(row=row).forget(row=row)) == close(before)


def test_a_single_row_needs_a_label_and_may_have_a_weight():
    model = sqlnb.train(frame(30).assign(w=2, label=lambda f: f.id % 2), exclude="id", weight="w")
    with pytest.raises(SqlnbError, match=r"no label.*'label'"):
        model.update(row={"plan": "a"})
    with pytest.raises(SqlnbError, match="Did you mean 'plan'"):
        model.update(row={"plam": "a", "label": 1})
    model.update(row={"label": 1}).update(row={"x": 3, "label": 7, "w": 0.5})
    assert model.class_counts == {0: 30, 1: 31, 7: 0.5}


@pytest.mark.parametrize(
    "rows",
    [{"table": "t"}, {"query": "SELECT * FROM t"}],
    ids=["table", "query"],
)
def test_refresh_equals_training(box, rows):
    changed = [*FIRST[10:], *((*row[:-1], "C") for row in FIRST[:5]), *SECOND]
    box.create("t", MIXED, FIRST)
    box.create("ask", MIXED, changed)
    model = sqlnb.train(box.db, model="m", **rows, **KINDS)
    box.sql("DROP TABLE t")
    box.create("t", MIXED, changed)
    expected = textbook(changed, sorted(changed))
    assert probabilities(model.refresh().copy("kept").refresh()) == close(expected)
    assert abs((datetime.now(UTC) - model.trained).total_seconds()) < 600
    for name in sqlnb.models(box.db):
        sqlnb.drop(box.db, name)
    assert box.names() == {"t", "ask"}


def test_refresh_keeps_learned_terms(duck):
    duck.create("t", MIXED, mixed_rows(150))
    duck.create("ask", MIXED, mixed_rows(20, seed=1, first_id=200))
    model = sqlnb.train(duck.db, table="t", exclude="id", auto=True)
    updated = model.copy("updated").update(table="ask")
    duck.sql("INSERT INTO t FROM ask")
    assert probabilities(model.refresh()) == close(probabilities(updated))


def test_refresh_drops_no_counts_from_elsewhere(duck):
    duck.create("t", MIXED, FIRST)
    duck.create("more", MIXED, SECOND)
    model = sqlnb.train(duck.db, table="t", **KINDS).update(table="more")
    with pytest.raises(SqlnbError, match=r"came from table 'more'\. Pass --replace"):
        model.refresh()
    assert total(model.forget(table="more").refresh()) == 40
    with pytest.raises(SqlnbError, match=r"came from table 't'\. Pass --replace"):
        model.refresh(table="more")
    merged = sqlnb.merge([model, sqlnb.train(duck.db, table="more", **KINDS)], "merged")
    with pytest.raises(SqlnbError, match=r"made from models .*no table or query"):
        merged.refresh(replace=True)
    assert total(merged.refresh(table="more", replace=True).refresh()) == 30
    assert total(model.update(table="more").refresh(replace=True)) == 40


def test_an_imported_model_runs_no_query(duck, tmp_path):
    duck.create("t", MIXED, FIRST)
    exported = sqlnb.train(duck.db, query="SELECT * FROM t WHERE 'private' <> ''", **KINDS).export()
    assert "private" not in exported
    fields = json.loads(exported)
    fields["history"] |= {"query": "SELECT * FROM t LIMIT 20", "added": [], "unlisted": False}
    (tmp_path / "m.json").write_text(json.dumps(fields))
    with pytest.raises(SqlnbError, match="no table or query here"):
        sqlnb.import_model(duck.db, tmp_path / "m.json", model="m").refresh(replace=True)


@pytest.mark.engines("postgresql", "mariadb", "mysql")
def test_a_query_that_was_changed_in_the_models_table_is_not_run(box):
    box.create("t", MIXED, FIRST)
    model = sqlnb.train(box.db, query="SELECT * FROM t", model="m", **KINDS)
    box.sql("UPDATE m__store SET value = REPLACE(value, 'FROM t', 'FROM t LIMIT 20')")
    for changed in (sqlnb.load(box.db, "m"), sqlnb.load(box.db, "m").copy("other")):
        with pytest.raises(SqlnbError, match=r"not given by this user.*--query.*LIMIT 20"):
            changed.refresh()
    assert total(model.refresh(query="SELECT * FROM t").refresh()) == 40


def test_each_schemas_own_table_is_exported_and_refreshed(duck):
    duck.sql("CREATE SCHEMA s")
    for table, n in (("main.t", 2), ("s.t", 4), ('"sales.2024"', 6)):
        duck.sql(f"CREATE TABLE {table} AS SELECT 'v' || i % 2 AS x, i % 2 AS y FROM range({n}) AS r (i)")
    for table, name, n in (("t", "s.m", 2), ("s.t", None, 4), ("s.t", "m", 4), ("sales.2024", "d", 6)):
        model = sqlnb.train(duck.db, table=table, model=name)
        for each in (model, model.copy("s.c", replace=True), model.copy("c", replace=True)):
            assert (len(duck.sql(each.export("sql"))), total(each.refresh())) == (n, n)
    assert len(duck.sql(model.export("sql", table="sales.2024"))) == 6


def test_a_copy_is_whole_and_apart(duck):
    duck.create("ask", MIXED, FIRST)
    live = sqlnb.train(duck.db, table="ask", model="live", live=True, **KINDS)
    expected, copy = probabilities(live), live.copy("kept")
    with pytest.raises(SqlnbError, match="exists already"):
        live.copy("kept")
    with pytest.raises(SqlnbError, match="onto itself"):
        live.copy("LIVE", replace=True)
    duck.insert("ask", SECOND)
    assert (copy.live, copy.trained) == (False, live.trained)
    assert probabilities(copy, None, query="FROM ask WHERE id < 100") == close(expected)
    assert probabilities(copy.refresh()) == close(probabilities(live))


def test_an_exported_file_opens_in_memory(tmp_path):
    model, row = sqlnb.train(frame(30), exclude="id"), {"plan": "a", "x": 3}
    text = model.export(output=tmp_path / "m.json")
    assert sqlnb.load(tmp_path / "m.json").predict_one(row).scores == close(model.predict_one(row).scores)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("m.json", text + "\n")]
