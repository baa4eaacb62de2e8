"""Random tables, with their values spelled in other ways, get one answer by every route, in both shapes."""

import csv
import itertools
import random
import unicodedata
from collections import Counter

import pyarrow
import pytest
from oracle import close, flat
from sandbox import TRANSACTIONAL, WAREHOUSES

import sqlnb
from sqlnb.core.dialect import Sql
from sqlnb.core.render import expand
from sqlnb.engines.dialects import dialect_named
from sqlnb.method import matching
from sqlnb.method.scoring import plan
from sqlnb.method.scoring.plan import Plan, Shape
from sqlnb.store import parameters

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

COLUMNS = {"id": "INTEGER", "shop": "VARCHAR", "paid": "VARCHAR", "twin": "VARCHAR", "size": "INTEGER"}
COLUMNS |= {"code": "VARCHAR", "x": "DOUBLE", "body": "VARCHAR", "y": "VARCHAR"}
SHOPS = ["hilltop fuel", "Café Zoë", "Straße", "Москва", "9.90", "007", "a & b", "it's"]
WORDS = ["plum", "pear", "fig", "nail", "bolt", "x1", "the"]
OTHER_WAYS = {
    "Yes": ["true", "T", "y", "1"],
    "No": ["false", "f", "N", "0"],
}
#: Whole numbers, which match by value where they are all that a column holds.
CODES = {"007": ["7", " 7.0"], "-7": ["-007", "-7.00"], "0": ["00", "0.0"], "70": ["070", "70 "]}

MODELS = {
    "plain": {},
    "alpha 0": {"alpha": 0, "text_model": "bernoulli"},
    "complement": {"text_model": "complement", "min_count": 3, "binned": "x", "gaussian": None},
    "auto": {"auto": True},
}


def table(rng, n, classes):
    rows = []
    for i in range(n):
        k = i % classes
        cells = [
            SHOPS[(k + rng.randrange(5)) % len(SHOPS)],
            rng.choice(["Yes", "No", ["Yes", "No"][k % 2]]),
            rng.choice(["rome", "Rome", "Oslo", ["rome", "Rome"][k % 2]]),
            rng.randint(0, 2 + k % 3),
            rng.choice(list(CODES)[k % 3 :]),
            round(rng.gauss(k % 4, 1.5), 3),
            " ".join(rng.choices(WORDS[k % 3 :], k=rng.randint(1, 5))),
        ]
        rows.append((i, *(None if rng.random() < 0.1 else cell for cell in cells), f"c{k:02}"))
    return rows


def respelled(rng, value):
    if value in OTHER_WAYS and rng.random() < 0.6:
        return rng.choice(OTHER_WAYS[value])
    case = rng.choice([str.upper, str.lower, str.title, str])
    return value and rng.choice(["", " ", "\t"]) + unicodedata.normalize(
        rng.choice(["NFC", "NFD"]), case(value)
    )


def setup(box, seed, classes, options):
    """A model, the rows to ask as they were typed, and what the model's views say of them as it spells them."""
    rng = random.Random(seed)
    box.create("t", COLUMNS, table(rng, 30 * classes + 100, classes))
    clean = table(rng, 24, classes)
    # Of two known values that normalise alike, another spelling stands for neither.
    typed = [
        (
            i,
            respelled(rng, shop),
            respelled(rng, paid),
            {"Oslo": "OSLO ", None: "ROME"}.get(twin, twin),
            size,
            code and rng.choice(CODES[code]),
            *rest,
        )
        for i, shop, paid, twin, size, code, *rest in clean
    ]
    clean = [(*row[:3], row[3] or "never seen", *row[4:]) for row in clean]
    box.create("ask", COLUMNS, typed)
    kinds = {"categorical": "shop,paid,twin,size,code", "gaussian": "x", "text": "body", "exclude": "id"}
    model = sqlnb.train(box.db, table="t", model="m", **kinds | options)
    answers = [
        model.predict_one({name: cell for name, cell in named(row).items() if name in model.columns})
        for row in clean
    ]
    return model, typed, answers


def named(row):
    return dict(zip(COLUMNS, row, strict=True))


def by_sql(box, select, classes):
    return [p for row in sorted(box.sql(select)) for p in row[-classes:]]


@pytest.mark.everywhere
@pytest.mark.parametrize(
    ("seed", "classes", "name"),
    [
        pytest.param(1, 3, "plain", marks=pytest.mark.core("spark", "trino")),
        pytest.param(2, 12, "alpha 0", marks=pytest.mark.engines(*TRANSACTIONAL, *WAREHOUSES)),
        pytest.param(
            3,
            2,
            "complement",
            marks=pytest.mark.engines(*TRANSACTIONAL, *WAREHOUSES),
        ),
        pytest.param(4, 3, "auto", marks=pytest.mark.engines(*TRANSACTIONAL, *WAREHOUSES)),
    ],
)
@pytest.mark.in_turn
def test_one_answer_by_every_route(box, tmp_path, monkeypatch, seed, classes, name):
    model, typed, answers = setup(box, seed, classes, MODELS[name])
    expected = close([p for answer in answers for p in answer.probabilities.values()])
    rows, ask = list(map(named, typed)), {"keep": ["id"], "proba": True}
    with open(tmp_path / "ask.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *typed])

    one = sqlnb.load(box.db, "m")
    features = [{name: row[name] for name in model.columns} for row in rows]
    assert [p for row in features for p in one.predict_one(row).probabilities.values()] == expected
    typed_row = model.predict(row=features[0], keep=[], proba=True).fetch()[1][0]
    assert list(typed_row[2:]) == close(list(answers[0].probabilities.values()))
    assert flat(model.predict(table="ask", **ask).to_dicts()) == expected
    assert [
        p for row in model.predict(file=tmp_path / "ask.csv", **ask).fetch()[1] for p in row[3:]
    ] == expected
    assert flat(model.predict(data=pyarrow.Table.from_pylist(rows), **ask).to_dicts()) == expected
    if box.engine != "sqlite":  # which cannot keep SQL that tokenises
        model.predict(table="ask", view="scored", **ask)
        assert by_sql(box, "SELECT * FROM scored", classes) == expected
        assert by_sql(box, model.export("sql", table="ask", **ask), classes) == expected
    if box.engine == "duckdb":
        by_macro = box.sql("SELECT prediction, probability FROM m_predict('ask') ORDER BY id")
        assert by_macro == [close((answer.prediction, answer.probability)) for answer in answers]
    if box.engine == "clickhouse":
        by_view = box.sql("SELECT prediction, probability FROM m_predict(source = 'ask') ORDER BY id")
        assert by_view == [close((answer.prediction, answer.probability)) for answer in answers]
    if box.engine == "postgresql":
        by_function = box.sql("SELECT (m_predict_row(to_jsonb(ask))).probabilities FROM ask ORDER BY id")
        assert [p for (found,) in by_function for _, p in sorted(found.items())] == expected
    if box.engine == "spark":
        return

    contributions = {}
    for row in model.explain(table="ask", keep=["id"]).to_dicts():
        contributions.setdefault(row["id"], {}).setdefault(row["label"], []).append(row["contribution"])
    for i, answer in enumerate(answers):
        assert {k: max(sum(xs), -1e300) for k, xs in contributions[i].items()} == close(answer.scores)

    # A query's rows may differ from its sample, so their cells are matched in SQL.
    shapes = [(Shape.LONG, True)] * (box.engine not in WAREHOUSES) + [(Shape.WIDE, True), (Shape.WIDE, False)]
    for shape, small in shapes:
        monkeypatch.setattr(Plan, "shape", shape)
        if not small:
            monkeypatch.setattr(plan, "_WRITTEN_EACH", 0)
        scored = model.predict(query="SELECT * FROM ask", scores=True, **ask).to_dicts()
        assert flat(scored) == expected
        scores = [
            x for row in sorted(scored, key=lambda row: row["id"]) for k, x in row.items() if "score_" in k
        ]
        assert scores == close([x for answer in answers for x in answer.scores.values()])
        assert flat(model.predict(query="SELECT * FROM ask", **ask).to_dicts()) == expected


@pytest.mark.parametrize("live", [False, pytest.param(True, marks=pytest.mark.engines(*TRANSACTIONAL))])
def test_a_view_without_text_matches_other_spellings(box, live):
    model, _, answers = setup(box, 5, 3, {"live": live, "text": None, "exclude": "id,body"})
    expected = close([p for answer in answers for p in answer.probabilities.values()])
    model.predict(table="ask", view="scored", keep=["id"], proba=True)
    assert by_sql(box, "SELECT * FROM scored", 3) == expected
    assert by_sql(box, model.export("sql", table="ask", keep=["id"], proba=True), 3) == expected


#: Plain words, and what is nearly one.
NEARLY_WORDS = ["".join(x) for n in (1, 2, 3) for x in itertools.product("aZ 7.-_\t\nÉ\xa0", repeat=n)]


def test_a_vocabulary_is_normalised_as_each_of_its_values_is():
    for value in ["", *NEARLY_WORDS]:
        for values in (["Basic", value], [value, "Basic"]):
            assert {(matching.normalise(x), x) for x in values} <= set(matching.aliases(values))


@pytest.mark.everywhere
def test_a_plain_word_skips_no_step_of_normalising_that_matters(box):
    box.create("t", {"x": "VARCHAR"}, [(x,) for x in NEARLY_WORDS])
    dialect = dialect_named(box.engine)
    cell = expand(dialect, "as_text", Sql("t.x"))
    quick, full = (expand(dialect, macro, cell, True) for macro in ("normalise_known", "normalise"))
    pairs = box.sql(f"SELECT {quick}, {full} FROM t")
    assert len(pairs) == len(NEARLY_WORDS) and [pair for pair in pairs if pair[0] != pair[1]] == []


def test_a_view_gives_the_scores_of_complemented_counts(box):
    box.create("t", {"a": "INTEGER", "b": "INTEGER", "y": "VARCHAR"}, [(3, 0, "p"), (1, 2, "q"), (0, 5, "r")])
    model = sqlnb.train(box.db, table="t", counts="a,b", text_model="complement")
    model.predict(table="t", view="scored", keep=["y"], scores=True)
    expected = [
        x for a, b in ((3, 0), (1, 2), (0, 5)) for x in model.predict_one({"a": a, "b": b}).scores.values()
    ]
    assert by_sql(box, "SELECT * FROM scored", 3) == close(expected)


@pytest.fixture
def plans(monkeypatch):
    """The plans that have been made."""
    made, make = [], parameters.plan_for
    monkeypatch.setattr(parameters, "plan_for", lambda *given: made.append(make(*given)) or made[-1])
    return made


@pytest.mark.engines(*TRANSACTIONAL)
def test_which_shape_is_chosen(box, plans):
    box.create("t", {"a": "VARCHAR", "y": "INTEGER"}, [("ab"[i % 2], i % 3) for i in range(1_001)])
    model = sqlnb.train(box.db, table="t")

    def shape(**keywords):
        plans.clear()
        model.predict(**keywords)
        [only] = plans
        return only.shape

    assert shape(table="t") == "wide"
    assert shape(query="SELECT * FROM t LIMIT 5") == "long"
    assert shape(table="t", view="v") == ("wide" if box.engine == "duckdb" else "by label")
    assert shape(table="t", view="w", proba=True) == ("wide" if box.engine == "duckdb" else "long")


@pytest.mark.engines(*TRANSACTIONAL)
def test_rows_that_are_few_beside_the_model_take_the_long_shape(box, plans):
    box.create("t", {"a": "VARCHAR", "y": "INTEGER"}, [(f"v{i}", i % 2) for i in range(1_100)])
    box.create("ask", {"a": "VARCHAR"}, [(f"V{i}",) for i in range(1_101)])
    model = sqlnb.train(box.db, table="t", categorical="a")
    for rows, shape in (("ask", "wide"), ("t", "wide" if box.engine == "duckdb" else "long")):
        found = Counter(round(p, 9) for _, p in model.predict(table=rows, keep=[]).fetch()[1])
        assert (found[round(2 / 3, 9)], plans[-1].shape) == (1_100, shape)
    if box.engine == "duckdb":  # which pivots ten times as fast
        model.update(query="SELECT 'w' || i AS a, i % 2 AS y FROM range(11000) AS t(i)")
        found = Counter(round(p, 9) for _, p in model.predict(table="ask", keep=[]).fetch()[1])
        assert (found[round(2 / 3, 9)], plans[-1].shape) == (1_100, "long")


def test_documents_share_a_sum_only_if_they_are_the_same(box, monkeypatch):
    monkeypatch.setattr(Plan, "shape", Shape.WIDE)
    box.create("t", {"body": "VARCHAR", "y": "VARCHAR"}, [("red fox", "a"), ("blue jay 1 2", "b")])
    start = "fox jay " * 15
    bodies = [
        "fox",
        "fox",
        "fox ",
        "1",
        "2",
        "",
        None,
        start + "red",
        start + "red",
        start + "blue",
        "fox fox",
    ]
    box.create("ask", {"id": "INTEGER", "body": "VARCHAR"}, list(enumerate(bodies)))
    model = sqlnb.train(box.db, table="t", text="body", ngrams=2)
    scored = sorted(model.predict(table="ask", keep=["id"]).fetch()[1])
    assert [row[2] for row in scored] == close([model.predict_one({"body": x}).probability for x in bodies])


def test_booleans_are_the_models_own_words(duck, tmp_path):
    """DuckDB makes booleans of a file's Yes and No, and of its t and f."""
    rng, file = random.Random(6), tmp_path / "leads.csv"
    rows = [(rng.choice(["Yes", "No", y]), rng.choice("tf" + "tf"[y == "No"]), y) for y in ["Yes", "No"] * 40]
    file.write_text("partner,flag,label\n" + "".join(",".join(row) + "\n" for row in rows))
    model = sqlnb.train(duck.db, file=file, model="m")
    duck.sql(f"CREATE TABLE leads AS FROM '{file}'")
    assert duck.sql("SELECT DISTINCT typeof(COLUMNS(*)) FROM leads") == [("BOOLEAN",) * 3]

    by_file = model.predict(file=file, keep=[]).fetch()[1]
    assert duck.sql("SELECT prediction, probability FROM m_predict('leads')") == list(map(close, by_file))
    assert model.predict(table="leads", keep=[]).fetch()[1] == list(map(close, by_file))
    assert model.evaluate(table="leads").accuracy == model.evaluate(file=file).accuracy

    before = sorted(duck.sql("FROM m_counts"))
    assert model.update(table="leads").class_counts == {"No": 80, "Yes": 80}
    assert sorted(duck.sql("FROM m_counts")) == [(*row[:3], 2 * row[3]) for row in before]
    model.forget(table="leads")
    assert sorted(duck.sql("FROM m_counts")) == before


def test_update_and_forget_split_no_value_or_class(box):
    columns = {"shop": "VARCHAR", "y": "VARCHAR"}
    box.create("t", columns, [("Café", "keep"), ("Café", "keep"), ("bar", "drop")])
    box.create("more", columns, [("CAFE\u0301", "KEEP"), (" Bar", "drop "), ("New", "drop")])
    model = sqlnb.train(box.db, table="t", categorical="shop").update(table="more")
    counts = sorted((row["value"], row["label"], row["n"]) for row in model.view("counts"))
    assert counts == [("Café", "keep", 3), ("New", "drop", 1), ("bar", "drop", 2)]
    model.forget(table="more")
    assert model.class_counts == {"drop": 1, "keep": 2}
    assert not [row for row in box.sql("SELECT * FROM t_nb__store") if {"New", "new"} & set(row)]


@pytest.mark.parametrize("first", [True, False])
def test_unknown_values_are_noticed_wherever_they_stand(duck, first):
    duck.sql("CREATE TABLE t AS SELECT 'v' || i % 3 AS a, i / 7 AS x, i % 2 AS y FROM range(90) AS r(i)")
    odd = "i < 9000" if first else "i >= 1000"
    duck.sql(
        f"CREATE TABLE ask AS SELECT if({odd}, 'other', 'v1') AS a, if({odd}, 'many', '1') AS x FROM range(10000) AS r(i)"
    )
    with pytest.warns(sqlnb.SqlnbWarning) as warned:
        sqlnb.train(duck.db, table="t").predict(table="ask", into="scored")
    said = " ".join(str(warning.message) for warning in warned)
    assert "'a' are unknown" in said and "'many' count as missing" in said


def test_two_long_numbers_that_round_to_one_double_repeat_no_row(box, monkeypatch):
    box.create("t", {"x": "BIGINT", "y": "VARCHAR"}, [(2**53, "a"), (1, "a"), *[(2**53 + 1, "b")] * 3])
    box.create("ask", {"x": "DOUBLE"}, [(float(2**53),)])
    model = sqlnb.train(box.db, table="t", categorical="x")
    expected = [close(("a", 9 / 14))]
    assert model.predict(table="ask", keep=[]).fetch()[1] == expected
    monkeypatch.setattr(Plan, "shape", Shape.WIDE)
    assert model.predict(table="ask", keep=[]).fetch()[1] == expected
    model.predict(table="ask", keep=[], view="scored")
    assert box.sql("SELECT * FROM scored") == expected
