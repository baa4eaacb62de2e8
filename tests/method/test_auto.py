"""--auto and --binned through the public API, on every engine."""

import functools
import json
import math
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from auto_oracle import effect, number, scores
from sklearn.naive_bayes import CategoricalNB

import sqlnb
from sqlnb.choose.auto import sampling
from sqlnb.choose.auto.tokens import FORMULAS

COLUMNS = {
    "x": "DOUBLE",
    "n": "INTEGER",
    "shop": "VARCHAR",
    "town": "VARCHAR",
    "note": "VARCHAR",
    "y": "VARCHAR",
}
# Each would be confused with another, or with a missing value, if values were joined or compared carelessly.
SHOPS = ["a", "A", "a ", "", "a & b", "b | c", "(missing)", "\\", "\\&", "it's 100%", None]
TOWNS = [*SHOPS, *(f"town {i}" for i in range(15))]
WORDS = {"p": "red green blue", "q": "green blue 好 吃", "r": "blue red été"}


def make_rows(count, seed):
    """The label depends on the shop and the sign of x together, on the town, and on the words."""
    chance, rows = random.Random(seed), []
    for _ in range(count):
        shop, town, x = chance.choice(SHOPS), chance.choice(TOWNS), chance.gauss(0, 1)
        y = "r" if TOWNS.index(town) % 4 == 0 else "pq"[(SHOPS.index(shop) + (x > 0)) % 2]
        note = " ".join(chance.choices([*WORDS[y].split(), "the", "of", "and", "so"], k=chance.randrange(7)))
        x = chance.choice([x] * 20 + [None, math.nan, math.inf])
        n = chance.randrange(5) + (y == "q")
        rows.append({"x": x, "n": n, "shop": shop, "town": town, "note": note or None, "y": y})
    return rows


ROWS, MORE = make_rows(500, 1), make_rows(60, 2)
# The model is seeded with the first rows. `update` would take a twin that it does not know yet for the one it does.
ROWS[:3] = [row | {"shop": twin, "town": twin} for row, twin in zip(ROWS, SHOPS[:3], strict=False)]
ASKED = [
    *make_rows(14, 3),
    {"x": 1e200, "n": -7, "shop": "never seen", "town": "nor this", "note": "unknown words", "y": "p"},
    {"x": None, "n": 2, "shop": None, "town": "town 3", "note": "red", "y": "p"},
    {"x": 0.5, "n": 2, "shop": None, "town": None, "note": None, "y": "p"},
    dict.fromkeys(COLUMNS),
]


def store(box, name, rows):
    box.create(
        name, {"id": "INTEGER", **COLUMNS}, [(i, *map(row.get, COLUMNS)) for i, row in enumerate(rows)]
    )


def predicted(model, table="asked"):
    frame = model.predict(table=table, keep=["id"], scores=True).to_pandas()
    return frame.sort_values("id").filter(like="score_").to_numpy()


def train(box, **options):
    return sqlnb.train(box.db, table="seen", exclude=["id"], text=["note"], auto=True, **options)


@functools.cache
def every_shape():
    """An exported model with each shape of term and each text formula, whatever a search would choose."""

    def axis(column, cuts=None):
        return {"column": column, "reading": "text" if column in ("shop", "town") else "number", "cuts": cuts}

    x, n, shop, town = axis("x", [-0.5, 0, 1.25]), axis("n"), axis("shop"), axis("town")
    shapes = [([x], 0), ([axis("x", [])], 0), ([shop, town], 0), ([town, shop], 1), ([n, town, x, shop], 2)]
    terms = [
        {
            "kind": "combination",
            "name": f"t{i}",
            "axes": axes,
            "given": given,
            "weight": 0.3 + i,
            "alpha": 2.5,
        }
        for i, (axes, given) in enumerate(shapes)
    ]
    formulas = [[name, run, (1 + i) / 10 / run] for i, name in enumerate(FORMULAS) for run in (1, 2)]
    text = {"column": "note", "ngrams": 2, "once": True, "length_power": 0.5, "formulas": formulas}
    terms += [{"kind": "blended text", "weight": 1.5, "alpha": 0.4, **text}]
    terms += [{"kind": "gaussian", "column": "n", "weight": 0.25}]
    letters = {"name": "letters", "characters": True, "fold": True, "compose": True, "ngrams": 3}
    signed = {"formulas": [["light", 1, -0.25], ["root", 2, 0.5], ["others", 3, 0.25]]}
    terms += [{"kind": "blended text", "weight": 0.5, "alpha": 0.2, **text, **letters, **signed}]
    costs = [["x", 600, True], ["shop", 600, True], ["note", 400, True], ["town", 1000, False]]
    terms += [
        {
            "kind": "fallback",
            "name": f"f{i}",
            "axes": [one],
            "costs": costs,
            "blank_tells": one is town,
            "weight": 0.7,
            "alpha": 2,
        }
        for i, one in enumerate([x, n, town])
    ]
    spec = json.loads(sqlnb.train(pd.DataFrame(ROWS), features=["n"]).export())
    seeds = [["class", None, None, label, 1, None, None, None] for label in "pq"]
    return json.dumps(spec | {"terms": terms, "offsets": {"p": 0.5, "q": -0.25}, "counts": seeds})


@functools.cache
def seeded():
    """`every_shape`, counted on the first of ROWS, with the two rows that it began with taken out of the classes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "seed.json").write_text(every_shape())
        model = sqlnb.import_model(":memory:", Path(folder, "seed.json")).update(data=pd.DataFrame(ROWS[:3]))
    spec = json.loads(model.update(data=pd.DataFrame(ROWS[3:20])).export())
    for row in spec["counts"]:
        row[4] -= row[0] == "class" and row[3] in "pq"
    return json.dumps(spec)


def imported(box, tmp_path):
    """`every_shape`, counted on ROWS."""
    (tmp_path / "model.json").write_text(seeded())
    store(box, "rest", ROWS[20:])
    return sqlnb.import_model(box.db, tmp_path / "model.json", model="m").update(table="rest")


def test_every_shape_of_term_scores_by_the_formulas(box, tmp_path):
    model = imported(box, tmp_path)
    store(box, "asked", ASKED)
    expected = np.array(scores(model, ROWS, ASKED))
    assert predicted(model) == pytest.approx(expected, abs=1e-9)

    ones = [model.predict_one({name: row[name] for name in model.columns}).scores for row in ASKED]
    assert np.array([list(one.values()) for one in ones]) == pytest.approx(expected, abs=1e-9)

    explained = model.explain(table="asked", keep=["id"]).to_pandas()
    sums = explained.groupby(["id", "label"]).contribution.sum().unstack().to_numpy()
    assert sums == pytest.approx(expected, abs=1e-9)

    if box.engine != "sqlite":  # whose stored SQL cannot tokenise
        model.predict(table="asked", keep=["id"], scores=True, view="followed")
        exported = model.export("sql", table="asked", keep=["id"], scores=True)
        for select in ("SELECT * FROM followed", exported):
            assert np.array([row[3:] for row in sorted(box.sql(select))]) == pytest.approx(expected, abs=1e-9)


def expected_reasons(model, asked):
    """Combinations by their effects. The other terms add what `explain` lists, and the runs count for the best word."""
    ranked, terms = (
        model.predict(row=asked, keep=[], top=2).fetch()[1][0],
        json.loads(model.export())["terms"],
    )
    sides, columns, words, runs = {ranked[0]: 1, ranked[2]: -1}, Counter(), Counter(), 0
    for term in terms:
        for axis in term.get("axes", ()):
            effects = effect(term, ROWS, "pqr", asked, axis)
            columns[axis["column"]] += term["weight"] * sum(side * effects[k] for k, side in sides.items())
    for label, feature, value, x in model.explain(row=asked, keep=[], terms=True).fetch()[1]:
        x *= sides.get(label, 0)
        columns["n"] += x * (feature == "n")
        words[f"note: {value}"] += x * (feature == "note")
        runs += x * (feature == "letters")
    cells = asked | {"x": number(asked["x"])}
    found = {
        f"{name} = {'(missing)' if cells[name] is None else cells[name]}": x for name, x in columns.items()
    }
    best = sorted((word for word in words if words[word] > 1e-9), key=lambda w: (-round(words[w], 9), w))
    found |= {word: words[word] for word in best}
    first = best[0] if best else f"note = {asked['note']}"
    found[first] = found.get(first, 0) + max(runs, 0)
    return [*sorted((x for x in found if found[x] > 1e-9), key=lambda x: -round(found[x], 9)), *[None] * 9][
        :9
    ]


@pytest.mark.everywhere
@pytest.mark.slow(but="duckdb")
def test_reasons_give_each_column_its_own_effect(box, tmp_path):
    asked = [row | {"x": number(row["x"]) and round(row["x"]) + 0.25} for row in [*ASKED[:5], *ASKED[-3:]]]
    model, ask = imported(box, tmp_path), {"table": "asked", "keep": ["id"], "reasons": 9}
    model.export(output=tmp_path / "counted.json")
    far = sqlnb.import_model(tmp_path / "far.duckdb", tmp_path / "counted.json")
    expected = [expected_reasons(far, row) for row in asked]
    assert {reason.split()[0] for some in expected for reason in some if reason} >= {
        "x",
        "n",
        "shop",
        "town",
        "note:",
    }
    store(box, "asked", asked)
    found = {"table": model.predict(**ask).fetch()[1]}
    found["model elsewhere"] = sqlnb.load(box.db, store=tmp_path / "far.duckdb").predict(**ask).fetch()[1]
    if box.engine != "sqlite":
        model.predict(**ask, view="followed")
        found["view"] = box.sql("SELECT * FROM followed")
    assert {route: [list(row[3:]) for row in sorted(rows)] for route, rows in found.items()} == dict.fromkeys(
        found, expected
    )
    assert list(model.predict(row=asked[0], keep=[], reasons=9).fetch()[1][0][2:]) == expected[0]


@functools.cache
def reference():
    frame = pd.DataFrame(ROWS[::-1])
    return json.loads(sqlnb.train(frame, text=["note"], auto=True).export())


@pytest.mark.everywhere
@pytest.mark.slow(but="sqlite")
def test_auto_finds_the_same_good_model_on_every_engine_and_in_any_row_order(box):
    store(box, "seen", ROWS)
    store(box, "asked", MORE)
    model = train(box)
    spec = json.loads(model.export())
    # Not every engine can compose accents, and a text term records whether its own did.
    terms = [term | {"compose": True} if "compose" in term else term for term in spec["terms"]]
    assert (terms, spec["offsets"]) == (reference()["terms"], reference()["offsets"])
    found = predicted(model)
    assert found[:4] == pytest.approx(np.array(scores(model, ROWS, MORE[:4])), abs=1e-9)
    assert np.mean([row["y"] == "pqr"[k] for row, k in zip(MORE, found.argmax(axis=1), strict=True)]) > 0.9


@pytest.mark.slow(but="duckdb")
def test_update_forget_and_merge_are_exact(box, tmp_path):
    model = imported(box, tmp_path)
    more = [*MORE, {**MORE[0], "shop": "new", "y": "s"}, {**MORE[1], "n": 9, "y": "s"}]
    store(box, "more", more)
    store(box, "asked", ASKED)
    before = predicted(model)
    (tmp_path / "copy.json").write_text(model.export())
    copy = sqlnb.import_model(box.db, tmp_path / "copy.json", model="copy")

    model.update(table="more")
    assert predicted(model) == pytest.approx(np.array(scores(model, ROWS + more, ASKED)), abs=1e-8)
    merged = sqlnb.merge([model, copy], model="merged", again=True)
    assert predicted(merged) == pytest.approx(np.array(scores(model, 2 * ROWS + more, ASKED)), abs=1e-8)
    assert predicted(model.forget(table="more")) == pytest.approx(before, abs=1e-8)


def test_the_views_hold_weights_and_offsets(duck, tmp_path):
    model = imported(duck, tmp_path)
    evidence = pd.DataFrame(model.view("evidence"))
    assert dict(evidence.dropna(subset="feature").groupby("feature").weight.max()) == model.weights
    priors = {row["label"]: row["log_probability"] for row in model.view("priors")}
    starts = evidence[evidence.feature.isna()].set_index("label").contribution
    assert dict(starts - pd.Series(priors)) == pytest.approx({"p": 0.5, "q": -0.25, "r": 0})
    assert set(evidence[evidence.feature == "t0"].value) == {
        "<-0.5",
        "[-0.5, 0)",
        "[0, 1.25)",
        ">=1.25",
        "(missing)",
    }
    totals = duck.sql("SELECT SUM(probability) FROM m_likelihoods WHERE feature = 't2' GROUP BY label")
    assert totals == [pytest.approx((1,))] * 3


def test_the_macro_and_a_live_model_follow_the_formulas(duck):
    store(duck, "seen", ROWS)
    store(duck, "asked", ASKED)
    model = train(duck, live=True)
    duck.insert("seen", [(0, *map(row.get, COLUMNS)) for row in MORE])
    odds = np.exp(scores(model, ROWS + MORE, ASKED[:5]))
    found = duck.sql("SELECT probability FROM seen_nb_predict('asked') WHERE id < 5 ORDER BY id")
    assert np.ravel(found) == pytest.approx(odds.max(axis=1) / odds.sum(axis=1))


def test_a_sample_of_a_sorted_table_finds_a_rare_class_and_the_counts_are_whole(box, monkeypatch):
    monkeypatch.setattr(sampling, "FEWEST_ROWS", 300)
    rows = [(i, "rare" if i >= 1488 else "low" if i < 700 else "high") for i in range(1500)]
    box.create("seen", {"x": "INTEGER", "y": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="seen", features=["x"], auto=True)
    assert [model.predict_one({"x": x}).prediction for x in (5, 650, 750, 1400, 1495)] == [
        *("low", "low", "high", "high", "rare")
    ]
    totals = Counter()
    for row in model.view("counts"):
        totals[row["feature"]] += row["n"]
    assert set(totals.values()) == {1500}


def test_binned_columns_are_categorical_naive_bayes_on_cuts_found_for_the_label(box):
    chance = random.Random(0)
    xs = [chance.uniform(0, 100) for _ in range(400)]
    rows = [(x, "in" if (30 <= x < 70) == (chance.random() < 0.95) else "out") for x in xs]
    box.create("seen", {"x": "DOUBLE", "y": "VARCHAR"}, [*rows, (None, "in")])
    model = sqlnb.train(box.db, table="seen", binned=["x"], priors="uniform")
    cuts = json.loads(model.export())["terms"][0]["cuts"]
    assert model.features == {"x": "binned"}
    assert cuts == pytest.approx([30, 70], abs=1.5)

    asked = [-5.0, cuts[0], 50.0, cuts[1], 1e200]
    box.create("asked", {"id": "INTEGER", "x": "DOUBLE"}, [*enumerate(asked), (9, None)])
    peer = CategoricalNB(fit_prior=False).fit(np.digitize(xs, cuts)[:, None], [y for _, y in rows])
    expected = [*peer.predict_proba(np.digitize(asked, cuts)[:, None])[:, 0], 0.5]
    found = model.predict(table="asked", keep=["id"], proba=True).to_pandas().sort_values("id")
    assert list(found.p_in) == pytest.approx(expected)
    assert [model.predict_one({"x": x}).probabilities["in"] for x in [*asked, None]] == pytest.approx(
        expected
    )


def test_models_with_different_terms_do_not_merge():
    models = [
        sqlnb.train(pd.DataFrame(half), features="n", auto=True) for half in (ROWS[:100], ROWS[100:200])
    ]
    with pytest.raises(sqlnb.SqlnbError, match="differ in"):
        sqlnb.merge(models, model="both")


@pytest.mark.parametrize(
    "option", [{"alpha": 0.5}, {"ngrams": 2}, {"text_model": "binary"}, {"min_count": 2}]
)
def test_settings_that_auto_would_ignore_are_refused(option):
    with pytest.raises(sqlnb.SqlnbError, match="--auto chooses"):
        sqlnb.train(pd.DataFrame(ROWS), text=["note"], auto=True, **option)


@pytest.mark.parametrize(
    "damage",
    [
        {"weight": -1},
        {"alpha": 0},
        {"given": 1},
        {"axes": [{"column": "x", "reading": "number", "cuts": [2, 1]}]},
    ],
)
def test_a_damaged_term_is_refused(damage, tmp_path):
    spec = json.loads(every_shape())
    spec["terms"][0] |= damage
    (tmp_path / "bad.json").write_text(json.dumps(spec))
    with pytest.raises(sqlnb.SqlnbError, match="damaged"):
        sqlnb.import_model(":memory:", tmp_path / "bad.json")


def test_cross_validation_does_not_reward_bins_or_weights_fitted_to_noise():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(chance.normal(size=(200, 30))).add_prefix("x").assign(y=["a", "b"] * 100)
    for options in ({"auto": True}, {"binned": list(frame.columns[:-1])}):
        assert sqlnb.cross_validate(duckdb.connect(), data=frame, folds=2, **options).accuracy < 0.6


def test_the_command_line_suggests_auto_and_shows_its_weights(cli):
    pd.DataFrame(ROWS[:200]).assign(same="always").to_parquet("rows.parquet")
    assert "train with --auto" in cli("train", "--file", "rows.parquet").output
    summary = cli("train", "--file", "rows.parquet", "--auto", "--replace").output
    assert "train with --auto" not in summary
    assert "adds nothing" in summary
    summary = cli("show", "--terms").output
    assert "weight" in summary and "combination" in summary
    kinds = dict(re.findall(r"^(\w+(?: #\d| \(fallback\))?)  +(.+?)  +[\d.]+$", summary, re.M))
    assert "combination" not in kinds.values()
    assert kinds["town (fallback)"] == "categorical, in a partial row"
    name = next(name for name, kind in kinds.items() if "bins" in kind)
    bins = {row["value"] for row in sqlnb.load("sqlnb.duckdb").view("counts") if row["feature"] == name}
    assert kinds[name].startswith(f"{len(bins - {'(missing)'})} bins")
    assert "prediction" in cli("predict", "town=a", "same=always").output


def test_no_term_has_two_forms_of_one_column():
    """Whole numbers are tried both as categories and in bins."""
    rng = random.Random(0)
    cells = [(rng.randrange(80), rng.randrange(80)) for _ in range(3000)]
    rows = pd.DataFrame([(a, b, rng.random() * 4 < a % 2 + 2 * (a > b)) for a, b in cells], columns=[*"aby"])
    terms = [re.findall("[ab]\\b", name) for name in sqlnb.train(rows, auto=True).features if "(" not in name]
    assert max(map(len, terms)) > 1 and all(len({*columns}) == len(columns) for columns in terms)


def test_decimals_are_binned_as_doubles_are(box):
    rows = [(i % 20 / 4, i // 20 % 10 / 4, str((i % 20 < 8) ^ (i // 20 % 10 < 5))) for i in range(200)]
    counts = []
    for name, kind in (("a", "DECIMAL(6, 2)"), ("b", "DOUBLE")):
        box.create(name, {"u": kind, "v": kind, "label": "VARCHAR"}, rows)
        sqlnb.train(box.db, table=name, auto=True)
        counts.append(sorted(box.sql(f"SELECT feature, value, label, n FROM {name}_nb_counts")))
    assert counts[0] == counts[1]
    assert any("u" in feature and "v" in feature for feature, *_ in counts[0])
