"""update, forget and merge equal training from scratch."""

import random
import unicodedata
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import KINDS, MIXED, close, mixed_rows, probabilities, textbook
from sandbox import TRANSACTIONAL

import sqlnb
from sqlnb import SqlnbError
from sqlnb.jobs import update
from sqlnb.store import changes

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
FIRST, SECOND = mixed_rows(40, labels="AB"), mixed_rows(30, seed=1, labels="BC", first_id=100)
NUMBERS = {"x": "DOUBLE", "y": "VARCHAR"}


@pytest.fixture
def tables(box):
    for name, rows in {"one": FIRST, "two": SECOND, "ask": FIRST + SECOND}.items():
        box.create(name, MIXED, rows)
    return box


def counts(box, model):
    return sorted(box.sql(f"SELECT * FROM {model}_counts")), sorted(
        box.sql(f"SELECT * FROM {model}_class_counts")
    )


@pytest.fixture(scope="module")
def afresh(shared_duck):
    """The probabilities and counts of a model of the first rows, and of one of all the rows."""
    found = []
    for name, rows in {"ask": FIRST + SECOND, "one": FIRST}.items():
        shared_duck.create(name, MIXED, rows)
        model = sqlnb.train(shared_duck.db, table=name, text_model="bernoulli", **KINDS)
        found.insert(0, (close(probabilities(model)), counts(shared_duck, model.name)))
    return found


@pytest.mark.everywhere
@pytest.mark.core("spark", "trino")
def test_update_then_forget(tables, afresh):
    first, whole = afresh
    model = sqlnb.train(tables.db, table="one", text_model="bernoulli", **KINDS)
    model.update(table="two")
    assert model.classes == ["A", "B", "C"]
    assert (probabilities(model), counts(tables, "one_nb")) == whole
    model.forget(table="two")
    assert (probabilities(model), counts(tables, "one_nb")) == first
    assert tables.sql("SELECT * FROM one_nb__state WHERE label = 'C' OR value = 'teal'") == []


@pytest.mark.engines(*TRANSACTIONAL)
def test_a_large_model_rewrites_only_what_an_update_changes(box, monkeypatch):
    monkeypatch.setattr(changes, "LARGE", 25)
    conditions, find = [], update.change_by
    monkeypatch.setattr(update, "change_by", lambda *a: conditions.append(find(*a)) or conditions[-1])
    old = [*(f"v{i}" for i in range(30)), "Ab", "aB", "Élan", "1.50", "Ss"]
    # Known values, new ones, and new ones that make a spelling ambiguous or share one that is.
    new = ["v1", "Ab", "AB", "it's", "Fresh", "Twin", "TWIN", "Öl", None, "10 k\u2126", "yes\xa0"]
    columns = {"x": "VARCHAR", "few": "VARCHAR", "body": "VARCHAR", "y": "VARCHAR"}
    first, second = (
        [(x, f"f{i % 2}", f"w{i} {x}", "AB"[i % 2]) for i, x in enumerate(xs)] for xs in (old, new)
    )
    for name, rows in {"one": first, "two": second, "whole": first + second}.items():
        box.create(name, columns, rows)
    options = {"categorical": "x,few", "text": "body"}
    model = sqlnb.train(box.db, table="one", **options).update(table="two")
    sqlnb.train(box.db, table="whole", **options)

    def state(name):
        fields = "part, term, value, label, normalised, k, n, shared, evidence"
        rows = box.sql(f"SELECT {fields} FROM {name}_nb__state WHERE part <> 'model'")
        return {tuple(row[:-1]): row[-1] or 0 for row in rows}, len(rows)

    assert conditions[0]
    (updated, size), (trained, expected) = state("one"), state("whole")
    assert (updated, size) == (close(trained), expected)
    # A new alpha changes every value's evidence.
    model.update(table="two", alpha=2, again=True)
    assert conditions[1] is None


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.engines(*TRANSACTIONAL)
def test_an_update_in_part_leaves_the_rows_that_a_whole_one_does(box, monkeypatch, seed):
    rng, stems = random.Random(seed), ["élan", "straße", "7", "1.5", "yes", *(f"v{i}" for i in range(40))]
    styles = [str, str.upper, str.title, " {}".format, "{}0".format, partial(unicodedata.normalize, "NFD")]

    def rows(size, gap):
        words = [rng.choice(styles)(rng.choice(stems[: rng.choice([6, 45])])) for _ in range(size)]
        return [
            (x, gap or f"g{i}", i / 2 if gap else i, f"{x} w{i}", i % 3 + 0.5, i % 3)
            for i, x in enumerate(words)
        ]

    columns = {
        "x": "VARCHAR",
        "gap": "VARCHAR",
        "n": "DOUBLE",
        "body": "VARCHAR",
        "w": "DOUBLE",
        "y": "INTEGER",
    }
    box.create("one", columns, rows(70, ""))
    box.create("two", columns, [(row[0], None, *row[2:]) for row in rows(25, "none")])
    options = {"categorical": "x,gap,n", "text": "body", "weight": "w", "min_count": 2 * seed}
    states, conditions, find = [], [], update.change_by
    monkeypatch.setattr(update, "change_by", lambda *a: conditions.append(find(*a)) or conditions[-1])
    for name, large in (("part", 25), ("whole", 10**6)):
        monkeypatch.setattr(changes, "LARGE", large)
        sqlnb.train(box.db, table="one", model=name, **options).update(table="two")
        fields = "part, term, value, label, normalised, k, n, shared, evidence"
        found = box.sql(f"SELECT {fields} FROM {name}__state WHERE part <> 'model'")
        states.append((len(found), {tuple(row[:-1]): row[-1] or 0 for row in found}))
    assert bool(conditions[0]) and not conditions[1]
    assert states[0] == (states[1][0], close(states[1][1]))


def test_merge_across_databases(tables, duck):
    duck.create("two", dict(reversed(MIXED.items())), [row[::-1] for row in SECOND])
    models = [sqlnb.train(tables.db, table="one", **KINDS), sqlnb.train(duck.db, table="two", **KINDS)]
    expected = textbook(FIRST + SECOND, FIRST + SECOND)
    assert probabilities(sqlnb.merge(models, model="both")) == close(expected)


@pytest.mark.slow
@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(12, 35))
def test_fractional_weights_are_forgotten_without_residue(duck, seed, cut):
    rows = [(*row, 0.1 + row[0] % 7 / 3) for row in mixed_rows(40, seed, missing=0.05)]
    duck.sql("DROP TABLE IF EXISTS ask")
    duck.create("ask", {**MIXED, "w": "DOUBLE"}, rows)
    options = {"weight": "w", "replace": True, **KINDS}
    model = sqlnb.train(duck.db, table="ask", model="a", **options)
    model.forget(query=f"SELECT * FROM ask WHERE id >= {cut}")
    scratch = sqlnb.train(duck.db, query=f"SELECT * FROM ask WHERE id < {cut}", model="b", **options)
    assert probabilities(model) == close(probabilities(scratch))
    assert [row[:3] for row in counts(duck, "a")[0]] == [row[:3] for row in counts(duck, "b")[0]]


def test_forgetting_too_much_changes_nothing(tables):
    model = sqlnb.train(tables.db, table="one", **KINDS)
    before = counts(tables, "one_nb")
    for query in ("SELECT * FROM two", "SELECT * FROM one UNION ALL SELECT * FROM one"):
        with pytest.raises(SqlnbError, match=r"more of .* than the model has counted"):
            model.forget(query=query)
    with pytest.raises(SqlnbError, match="only one class"):
        model.forget(query="SELECT * FROM one WHERE y = 'A'")
    with pytest.raises(SqlnbError, match=r"'one_nb' with no rows at all.*sqlnb drop"):
        model.forget(table="one")
    assert counts(tables, "one_nb") == before


def test_forgetting_an_outlier_is_refused(box):
    box.create("t", NUMBERS, [(1, "A"), (2, "A"), (3, "A"), (1e9, "A"), (5, "B"), (7, "B")])
    with pytest.raises(SqlnbError, match=r"variance of 'x'.*Retrain"):
        sqlnb.train(box.db, table="t").forget(query="SELECT * FROM t WHERE x > 100")


def test_precision_is_not_lost_in_small_steps(duck):
    duck.create("t", NUMBERS, [(x, "A") for x in (1, 2, 3, 3e2, 1e5, 3e7)] + [(5, "B"), (7, "B")])
    model = sqlnb.train(duck.db, table="t").forget(query="SELECT * FROM t WHERE x = 3e7")
    with pytest.raises(SqlnbError, match="Retrain"):
        model.forget(query="SELECT * FROM t WHERE x = 1e5")


def test_a_class_may_be_left_with_one_value(box):
    box.create("t", NUMBERS, [(0.1, "A"), (0.1, "A"), (2.7, "A"), (1.3, "B"), (4.4, "B")])
    model = sqlnb.train(box.db, table="t").forget(query="SELECT * FROM t WHERE x = 2.7")
    scratch = sqlnb.train(box.db, query="SELECT * FROM t WHERE x <> 2.7")
    assert model.predict_one({"x": 0.1001}).scores == close(scratch.predict_one({"x": 0.1001}).scores)


def test_merging_other_kinds_is_refused(duck):
    duck.create("t", MIXED, FIRST)
    one = sqlnb.train(duck.db, table="t", model="one", **KINDS)
    two = sqlnb.train(
        duck.db, table="t", model="two", **KINDS | {"categorical": "colour", "gaussian": "x,size"}
    )
    with pytest.raises(SqlnbError, match="differ in the kinds or settings of 'size'"):
        sqlnb.merge([one, two], model="both")
    assert sqlnb.models(duck.db) == ["one", "two"]


def test_alpha_and_priors_change_without_the_table(tables):
    model = sqlnb.train(tables.db, table="one", **KINDS)
    expected = probabilities(
        sqlnb.train(tables.db, table="one", model="b", alpha=0, priors="A=1,B=3", **KINDS)
    )
    tables.sql("DROP TABLE one")
    assert probabilities(model.update(alpha=0, priors={"A": 1, "B": 3})) == close(expected)
    with pytest.raises(SqlnbError, match="one share for each class"):
        model.update(table="two")


def test_a_new_class_may_outgrow_the_targets_type(duck):
    duck.sql(
        "CREATE TABLE t AS SELECT x, y::ENUM('a', 'b') AS y FROM (VALUES ('p', 'a'), ('q', 'b')) v(x, y)"
    )
    model = sqlnb.train(duck.db, table="t").update(query="SELECT 'r' AS x, 'c' AS y FROM range(3)")
    assert model.predict(query="SELECT 'r' AS x").to_dicts()[0]["prediction"] == "c"


def test_a_live_model_has_nothing_to_update(duck):
    duck.create("t", MIXED, FIRST)
    with pytest.raises(SqlnbError, match="is live"):
        sqlnb.train(duck.db, table="t", live=True).update(table="t")
