"""--auto and --binned with several labels a row."""

import functools
import json
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, log_loss
from sklearn.preprocessing import MultiLabelBinarizer

import sqlnb
from sqlnb.choose.auto import fitting, sampling
from sqlnb.choose.auto.candidates import CombinationCandidate, Documents, Partition, RowLabels, Sample
from sqlnb.choose.auto.multilabel.counting import LabelCounter
from sqlnb.choose.auto.multilabel.threshold import best_threshold
from sqlnb.choose.auto.multilabel.tokens import FORMULAS, KNOWN, SUMMED, Counts, LabelCorpus
from sqlnb.core.tokens import grams

COLUMNS = {"x": "DOUBLE", "shop": "VARCHAR", "note": "VARCHAR", "w": "DOUBLE", "tags": "VARCHAR"}
LABELS = ["Bug", "far", "login", "odd"]
WORDS = {"Bug": ["crash", "error"], "login": ["password", "locked"]}
FILLER = [f"w{i}" for i in range(30)]


def make_rows(count, seed):
    """Two labels show in the words. One depends on x, and one on the shop and the sign of x together."""
    chance, rows = random.Random(seed), []
    for _ in range(count):
        x, shop = chance.gauss(0, 1), chance.randrange(4)
        tags = [tag for tag, share in (("Bug", 0.4), ("login", 0.15)) if chance.random() < share]
        words = chance.choices(FILLER, k=chance.randrange(1, 8)) + [chance.choice(WORDS[t]) for t in tags]
        chance.shuffle(words)
        tags += ["far"] * (abs(x) > 1.2) + ["odd"] * ((shop + (x > 0)) % 2)
        weight = chance.choice([0.5, 1, 2.5])
        rows.append((x, "abcd"[shop], " ".join(words), weight, json.dumps(tags)))
    return pd.DataFrame(rows, columns=list(COLUMNS))


ROWS, ASKED = make_rows(600, 1), make_rows(300, 2)


def truth(rows, labels=LABELS):
    return MultiLabelBinarizer(classes=labels).fit_transform(map(json.loads, rows.tags))


def train(rows, **options):
    return sqlnb.train(rows, target="tags", multi_label=True, **{"auto": True, "exclude": ["w"]} | options)


def scored(model, rows=ASKED, kind="score"):
    frame = model.predict(data=rows, scores=True, proba=True).to_pandas()
    return frame.filter(regex=f"^{kind}_").to_numpy()


def micro_f1(model, rows=ASKED):
    predicted = pd.DataFrame({"tags": model.predict(data=rows).to_pandas().prediction})
    return f1_score(truth(rows), truth(predicted), average="micro")


def store(box, name, rows):
    box.create(name, {"id": "INTEGER", **COLUMNS}, list(rows.itertuples(name=None)))


def sample_of(has, weights, columns=()):
    pairs = RowLabels(*np.nonzero(has), has.shape[1])
    return Sample(columns, np.zeros(len(has), int), weights, weights @ has, len(has), row_labels=pairs)


def blend_scores(term, seen, asked, labels):
    """What a stored blend adds to the scores, by the search's formulas."""

    def amounts(rows):
        tokens = [set(grams(note.split(), term["ngrams"])) for note in rows.note]
        return pd.DataFrame([dict.fromkeys(some, len(some) ** -0.5) for some in tokens]).fillna(0)

    x, has, w = amounts(seen), truth(seen, labels), seen.w.to_numpy()
    n, total = x.T.to_numpy() @ (has * w[:, None]), x.T.to_numpy() @ w[:, None]
    unit, row = term["alpha"], term["row_weight"]
    counts = Counts(n / unit, total / unit, w @ has / row, w.sum() / row)
    values = {name: formula(counts) for name, formula in FORMULAS.items()}
    values |= {SUMMED + name: v.sum(axis=1, keepdims=True) for name, v in values.items()} | {KNOWN: 1}
    runs = np.array([[token.count(" ") + 1] for token in x.columns])
    evidence = sum(share * values[name] * (runs == run) for name, run, share in term["formulas"])
    for label, name, run, share in term["own"]:
        evidence = evidence + share * values[name] * (runs == run) * (np.array(labels) == label)
    return term["weight"] * amounts(asked).reindex(columns=x.columns, fill_value=0).to_numpy() @ evidence


def combination_scores(term, seen, asked, labels):
    """What a stored combination adds, by the formula in the manual."""

    def cells(rows, axes):
        parts = [
            rows[a["column"]] if a["cuts"] is None else np.searchsorted(a["cuts"], rows[a["column"]], "right")
            for a in axes
        ]
        return np.array(list(map(str, zip(*parts, strict=True))))

    def counts(axes):
        alike = (cells(asked, axes)[:, None] == cells(seen, axes)) * w
        return alike @ has, alike.sum(axis=1, keepdims=True)

    has, w, m = truth(seen, labels), seen.w.to_numpy(), term["alpha"]
    expected = np.minimum(w @ has / w.sum(), 0.9999)
    if term["given"]:
        n, total = counts(term["axes"][-term["given"] :])
        expected = (n + m * expected) / (total + m)
    n, total = counts(term["axes"])
    rest = np.maximum(total - n, 0) / np.where(n > 0, 1 - expected, 1)
    return term["weight"] * (np.log1p(n / m / expected) - np.log1p(rest / m))


def expected_scores(model, seen, asked):
    spec, labels = json.loads(model.export()), model.classes
    n, offsets = seen.w.to_numpy() @ truth(seen, labels), spec["offsets"]
    scores = np.log((n + 1) / (seen.w.sum() - n + 1)) + [offsets[" all"] + offsets.get(x, 0) for x in labels]
    adders = {"multi-label blend": blend_scores, "combination": combination_scores}
    terms = [term for term in spec["terms"] if term["kind"] != "fallback"]
    return scores + sum(adders[term["kind"]](term, seen, asked, labels) for term in terms)


@functools.cache
def searched():
    return train(ROWS, text=["note"], weight="w", exclude=[])


@pytest.mark.everywhere
def test_sql_agrees_with_numpy_and_every_engine_finds_the_same_model(box):
    store(box, "seen", ROWS)
    store(box, "asked", ASKED[:40])
    options = {"target": "tags", "multi_label": True, "text": ["note"], "weight": "w", "exclude": ["id"]}
    model = sqlnb.train(box.db, table="seen", auto=True, **options)
    terms = json.loads(model.export())["terms"]
    assert terms[0]["own"]
    assert any(len(term.get("axes", ())) > 1 for term in terms)
    frame = model.predict(table="asked", keep=["id"], scores=True).to_pandas()
    found = frame.sort_values("id").filter(like="score_").to_numpy()
    assert found == pytest.approx(expected_scores(model, ROWS, ASKED[:40]), abs=1e-8)
    assert found == pytest.approx(scored(searched(), ASKED[:40]), abs=1e-3)
    one = model.predict_one(ASKED.iloc[0][["x", "shop", "note"]].to_dict())
    assert list(one.probabilities.values()) == pytest.approx(1 / (1 + np.exp(-found[0])))


@pytest.mark.slow(but="duckdb")
def test_a_combination_given_another_column_and_a_label_that_comes_later(box, tmp_path):
    spec = json.loads(searched().export())
    pair = next(t for t in spec["terms"] if len(t.get("axes", ())) == 2)
    spec["counts"] = [
        [part, term, value.replace(" & ", " | "), *rest]
        if term == spec["terms"].index(pair) + 1
        else [part, term, value, *rest]
        for part, term, value, *rest in spec["counts"]
    ]
    pair["given"] = 1
    (tmp_path / "model.json").write_text(json.dumps(spec))
    more = make_rows(30, 3).assign(tags='["new", "odd"]')
    store(box, "more", more)
    store(box, "asked", ASKED[:20])
    model = sqlnb.import_model(box.db, tmp_path / "model.json").update(table="more")

    def found():
        frame = model.predict(table="asked", keep=["id"], scores=True).to_pandas()
        return frame.sort_values("id").filter(like="score_").to_numpy()

    assert found() == pytest.approx(expected_scores(model, pd.concat([ROWS, more]), ASKED[:20]), abs=1e-8)
    model.forget(table="more")
    assert found() == pytest.approx(expected_scores(model, ROWS, ASKED[:20]), abs=1e-7)
    assert json.loads(model.export())["offsets"] == spec["offsets"]


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb", "mysql")
@pytest.mark.slow(but="duckdb")
def test_a_refresh_keeps_what_was_learned(box):
    store(box, "seen", ROWS[:200].assign(w=1.0))
    options = {"target": "tags", "multi_label": True, "text": ["note"], "exclude": ["id", "w"]}
    model = sqlnb.train(box.db, table="seen", model="m", auto=True, **options)
    row = {"x": 0.3, "shop": "a", "note": "crash w1"}
    before = model.predict_one(row).probabilities
    assert model.refresh().predict_one(row).probabilities == pytest.approx(before)
    if box.engine == "postgresql":
        box.sql("CALL m_refresh()")
        assert sqlnb.load(box.db, "m").predict_one(row).probabilities == pytest.approx(before)


def test_a_row_is_left_out_of_its_own_combination():
    rows, has = ROWS[:80], truth(ROWS[:80])
    counter, shop, sign = LabelCounter(sample_of(has, rows.w.to_numpy())), Partition(0), Partition(1)
    counter.add_partition(shop, pd.factorize(rows.shop)[0])
    counter.add_partition(sign, (rows.x >= 0).to_numpy(int))
    [found] = counter.evidence([CombinationCandidate((shop, sign), 1, 2.0)], counter.first_rows(80))
    axes = [{"column": "x", "cuts": [0]}, {"column": "shop", "cuts": None}]
    term = {"axes": axes, "given": 1, "alpha": 2 * rows.w.mean(), "weight": 1}
    for i in range(10):
        # The row still counts in the labels' shares.
        moved = rows.assign(shop=np.where(rows.index == i, "elsewhere", rows.shop))
        assert found[:, i] == pytest.approx(
            combination_scores(term, moved, rows[i : i + 1], LABELS)[0], abs=1e-4
        )


def test_a_row_is_left_out_of_its_own_tokens():
    # Documents of one length count alike, and then leaving a row out is exact.
    notes = [random.Random(i).sample(FILLER, 4) for i in range(60)]
    rows = ROWS[:60].assign(note=list(map(" ".join, notes)), w=1.0)
    counter = LabelCounter(sample_of(truth(rows), np.ones(60)))
    corpus = LabelCorpus(0, Documents(notes, np.arange(60)), counter, counter.first_rows(40))
    for key, evidence in corpus.formulas(counter.pairs):
        term = {"ngrams": 2, "alpha": 7**-0.5, "row_weight": 1, "weight": 1, "own": []}
        term["formulas"] = [(key.formula, key.run, 1), ("vote", 1, 0)]
        expected = blend_scores(term, rows.drop(5), rows[5:6], LABELS)[0]
        assert np.broadcast_to(evidence[:, 5], 4) == pytest.approx(expected, rel=0.02, abs=1e-5), key


def test_the_fit_reaches_the_least_loss():
    chance = np.random.default_rng(0)
    evidence = chance.normal(size=(2, 5, 400)).astype(np.float32)
    has = (chance.logistic(size=(5, 400)) < 2 * evidence[0] + evidence[1] - 2).T
    rows = LabelCounter(sample_of(has, np.ones(400))).first_rows(400)
    fit = fitting.improve(rows, evidence, fitting.fit(rows, evidence, 1), 1, steps=5)[0]
    assert fit.weights == pytest.approx([2, 1], abs=0.2)
    for step in (*np.eye(7) / 20, *-np.eye(7) / 20):
        assert (
            fitting.evaluate(rows, evidence, fit.weights + step[:2], fit.offsets + step[2:], 1).loss
            > fit.loss
        )


def test_the_threshold_falls_where_no_label_is_ever_likely():
    has = np.arange(300)[:, None] % 10 == 0
    rows = LabelCounter(sample_of(has, np.ones(300))).first_rows(300)
    scores = np.where(np.arange(300) % 10 < 3, -0.7, -6.0)[None]
    assert best_threshold(rows, scores, always_one=False)[0] == 0.32
    assert best_threshold(rows, np.where(has.T, 6.0, -6.0), always_one=False)[0] == 0.5


@pytest.mark.parametrize("features", [["x", "shop"], ["x", "shop", "note"]])
def test_it_beats_plain_on_tables_and_its_probabilities_are_better(features):
    auto, plain = (train(ROWS, features=features, exclude=None, auto=auto) for auto in (True, False))
    assert micro_f1(auto) > micro_f1(plain) + 0.1
    losses = [log_loss(truth(ASKED).ravel(), scored(model, kind="p").ravel()) for model in (auto, plain)]
    assert losses[0] < 0.75 * losses[1]


@pytest.mark.filterwarnings("ignore:--auto found no column")
def test_labels_drawn_at_random_teach_it_nothing():
    shuffled = ROWS.assign(tags=ROWS.tags.sample(frac=1, random_state=0).to_numpy())
    found = scored(train(shuffled, text=["note"]), kind="p")
    assert np.abs(found - truth(ROWS).mean(axis=0)).mean() < 0.07


def test_a_large_table_is_sampled(monkeypatch):
    monkeypatch.setattr(sampling, "FEWEST_ROWS", 500)
    rows = make_rows(3000, 4)
    rows.loc[[7, 1500, 2900], "tags"] = '["a"]', '["b"]', '["c"]'
    model = train(rows, text=["note"])
    assert len(model.classes) == 7
    assert micro_f1(model) > 0.9


SMALL = {
    "two rows": ['["a"]', '["b"]'],
    "one label": ['["a"]', "[]"] * 20,
    "a label in every row": ['["a", "b"]', '["a"]'] * 20,
    "a label in one row": ['["a"]'] * 39 + ['["b"]'],
    "few rows with labels": ["[]"] * 38 + ['["a"]', '["b"]'],
    "rows that are skipped": ['["a"]', None, '["b"]', "[]"] * 10,
    "the same labels in every row": ['["a", "b"]'] * 20,
}


@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("priors", ["smoothed", "empirical"])
@pytest.mark.parametrize("tags", SMALL.values(), ids=SMALL)
def test_small_cases(tags, priors):
    rows = ROWS[: len(tags)].assign(tags=tags)
    found = scored(train(rows, text=["note"], priors=priors), rows, "p")
    shares = truth(rows.dropna(), ["a", "b"]).mean(axis=0)
    assert found.mean(axis=0) == pytest.approx(shares[: found.shape[1]], abs=0.12)


def test_rows_that_all_lack_labels_are_refused():
    with pytest.raises(sqlnb.SqlnbError):
        train(ROWS[:20].assign(tags="[]"))


def test_hundreds_of_labels_keep_few_shares_of_their_own():
    chance = random.Random(0)
    tags = [chance.sample(range(300), 2) for _ in range(3000)]
    notes = [" ".join([*(f"k{tag}" for tag in some), *chance.choices(FILLER, k=8)]) for some in tags]
    rows = pd.DataFrame({"note": notes, "tags": [f"t{a},t{b}" for a, b in tags]})
    model = train(rows, exclude=None, text=["note"])
    assert 0 < len(json.loads(model.export())["terms"][0]["own"]) <= 1000
    assert set(model.predict_one({"note": "w1 k7 w2 k250 w3 w4 w9"}).prediction.split(",")) == {"t7", "t250"}


def test_binned_cuts_where_any_label_changes():
    tags = [json.dumps(["low"] * (x < 20) + ["high"] * (x >= 70) + ["all"]) for x in range(100)]
    model = train(pd.DataFrame({"x": range(100), "tags": tags}), auto=False, exclude=None, binned=["x"])
    assert json.loads(model.export())["terms"][0]["cuts"] == [19.5, 69.5]
