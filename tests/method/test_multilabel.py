"""A multi-label model is the two-class model of each label, by every route."""

import json

import numpy as np
import pyarrow
import pytest
from oracle import close
from sandbox import TRANSACTIONAL
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer, OrdinalEncoder
from tagged import FEATURES, LABELS, by_label, create, features, tickets

import sqlnb
from sqlnb.method.scoring import plan
from sqlnb.method.scoring.plan import Plan, Shape

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

TAGS = {"table": "t", "target": "tags", "multi_label": True, "model": "m"}
KINDS = {"features": FEATURES, "categorical": "team,size", "gaussian": "x", "text": "body"}
ASK = {"table": "ask", "keep": ["id"]}
SERVERS = pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb", "mysql")


def on_servers(*cases, marks=()):
    return [pytest.param(*case, marks=[SERVERS, *marks]) for case in cases]


@pytest.mark.everywhere
@pytest.mark.parametrize(
    ("options", "estimator"),
    [
        ({"text": "body"}, MultinomialNB()),
        ({"categorical": "team,size", "alpha": 0.5}, CategoricalNB(alpha=0.5)),
        *on_servers(
            ({"text": "body", "text_model": "bernoulli"}, BernoulliNB()),
            ({"text": "body", "text_model": "complement", "priors": "uniform"}, ComplementNB()),
        ),
    ],
)
def test_it_equals_one_versus_rest(box, options, estimator):
    rows, asked = tickets(120, missing=0), tickets(25, seed=1, missing=0)
    create(box, "t", rows)
    create(box, "ask", asked)
    model = sqlnb.train(box.db, **TAGS, features=[], **{"priors": "empirical"} | options)

    if "text" in options:
        encoder, cells = CountVectorizer(), lambda some: [row["body"] for row in some]
    else:
        encoder, cells = OrdinalEncoder(), lambda some: [[row["team"], row["size"]] for row in some]
    truth = MultiLabelBinarizer(classes=LABELS).fit_transform([row["tags"] for row in rows])
    peer = OneVsRestClassifier(estimator).fit(encoder.fit_transform(cells(rows)), truth)
    expected = peer.predict_proba(encoder.transform(cells(asked)))

    assert model.classes == LABELS
    assert by_label(model.predict(**ASK, proba=True)) == close(expected.ravel().tolist())


def two_class(rows, label, options):
    """sqlnb's own model of one label, on DuckDB."""
    cells = [{**row, "tags": label in row["tags"]} for row in rows]
    if isinstance(priors := options.get("priors"), dict):
        options = options | {"priors": {True: priors[label], False: 1 - priors[label]}}
    return sqlnb.train(data=pyarrow.Table.from_pylist(cells), target="tags", **options)


OPTIONS = {
    "plain": KINDS,
    "weights": KINDS
    | {"weight": "w", "priors": "uniform", "ngrams": 2, "min_count": 3, "stop_words": ["the"]},
    "alpha 0": KINDS | {"alpha": 0, "weight": "w"},
    "bernoulli": KINDS | {"text_model": "bernoulli", "min_count": 4, "priors": "empirical"},
    "bernoulli at 0": KINDS | {"text_model": "bernoulli", "alpha": 0},
    "complement": KINDS | {"text_model": "complement", "alpha": 2},
    "given": KINDS | {"text_model": "binary", "priors": {"billing": 0.1, "bug": 0.9, "login": 0, "slow": 1}},
    "others": {"features": [], "counts": "size,w", "chars": "team"},
}


@pytest.mark.everywhere
@pytest.mark.parametrize("name", ["plain", *on_servers(*([name] for name in list(OPTIONS)[1:]))])
@pytest.mark.in_turn
def test_each_label_has_its_two_class_model(box, name):
    rows, asked, options = tickets(60, seed=2), tickets(20, seed=3), OPTIONS[name]
    create(box, "t", rows)
    create(box, "ask", asked)
    model = sqlnb.train(box.db, **TAGS, **options)
    peers = [two_class(rows, label, options) for label in LABELS]

    expected = [
        peer.predict_one(features(row, peer.columns)).probabilities[True] for row in asked for peer in peers
    ]
    assert by_label(model.predict(**ASK, proba=True)) == close(expected)
    for label, peer in zip(LABELS, peers, strict=True):
        for view, keys in (
            ("likelihoods", ("feature", "value")),
            ("priors", ()),
            ("gaussians", ("feature",)),
        ):
            ours, theirs = (
                {
                    tuple(row[key] for key in keys): row.get("probability", row.get("variance"))
                    for row in each.view(view)
                    if row["label"] == wanted
                }
                for each, wanted in ((model, label), (peer, True))
            )
            assert ours == close(theirs)


def test_a_narrow_class_or_rest_keeps_its_digits(duck):
    """Where the rest is constant, its variance is a billionth of the column's."""
    rows = [
        {"x": 1e6 + (i if i % 3 == 0 else 0.0), "tags": ["a"] if i % 3 == 0 else ["b"]} for i in range(1, 40)
    ]
    model = sqlnb.train(data=pyarrow.Table.from_pylist(rows), target="tags", gaussian="x", alpha=0)
    for label in "ab":
        peer = two_class(rows, label, {"gaussian": "x", "alpha": 0})
        for x in (1e6, 1e6 + 1e-3, 1e6 + 5):
            scores = peer.predict_one({"x": x}).scores
            assert model.predict_one({"x": x}).scores[label] == pytest.approx(
                scores[True] - scores[False], rel=1e-5
            )


def decided(probabilities, threshold, never_empty):
    """The manual's rule."""
    ranked = sorted(probabilities, key=lambda label: -round(probabilities[label], 12))
    chosen = [label for label in ranked if probabilities[label] >= threshold - 1e-12] or ranked[:never_empty]
    return ",".join(chosen), min(
        (probabilities[label] for label in chosen), default=1 - max(probabilities.values())
    )


@pytest.mark.everywhere
@pytest.mark.parametrize(
    ("seed", "bare", "options"),
    [
        (1, 0.2, KINDS),
        *on_servers(
            (2, 0, KINDS | {"alpha": 0}),
            (3, 0, {"features": "team,size", "binned": "x"}),
            (4, 0.2, {"features": FEATURES, "auto": True}),
            (5, 0, {"features": "team,size,x", "auto": True}),
            marks=[pytest.mark.slow],
        ),
    ],
)
@pytest.mark.in_turn
def test_one_answer_by_every_route(box, tmp_path, monkeypatch, seed, bare, options):
    asked = tickets(25, seed=seed + 10)
    create(box, "t", tickets(300 if "auto" in options else 70, seed=seed, bare=bare))
    create(box, "ask", asked)
    model = sqlnb.train(box.db, **TAGS, **options)
    rows = [features(row, model.columns) for row in asked]
    answers = list(map(model.predict_one, rows))
    expected = [close((answer.prediction, answer.probability)) for answer in answers]
    probabilities = close([p for answer in answers for p in answer.probabilities.values()])
    threshold = json.loads(model.export())["multi_label"]["threshold"]
    assert [decided(answer.probabilities, threshold, not bare) for answer in answers] == expected
    assert any("," in answer.prediction for answer in answers)
    assert bare or all(answer.prediction for answer in answers)

    def check(found):
        found = sorted(found)
        assert [row[1:3] for row in found] == expected
        assert len(found[0]) == 3 or [p for row in found for p in row[3:]] == probabilities

    frame = pyarrow.Table.from_pylist(asked)
    check(model.predict(**ASK, proba=True).fetch()[1])
    check(model.predict(data=frame, keep=["id"], proba=True).fetch()[1])
    check([(i, *model.predict(row=row, keep=[]).fetch()[1][0]) for i, row in enumerate(rows)])
    model.predict(**ASK, into="scored")
    check(box.sql("SELECT * FROM scored"))
    if box.engine != "sqlite" or "body" not in model.columns:  # It cannot keep SQL that tokenises.
        for proba in (False, True):
            model.predict(**ASK, view=f"view_{proba}".lower(), proba=proba)
            check(box.sql(f"SELECT * FROM view_{proba}".lower()))
        check(box.sql(model.export("sql", **ASK, proba=True)))
        check(box.sql(model.predict(**ASK).sql))
    if box.engine == "duckdb":
        check(box.sql("SELECT id, prediction, probability FROM m_predict('ask')"))
    if box.engine == "postgresql":
        found = box.sql("SELECT id, p.* FROM ask, m_predict_row(to_jsonb(ask)) AS p")
        check([(*row[:3], *map(row[3].get, LABELS)) for row in found])
    if box.engine == "spark":
        return

    sums = np.zeros((len(asked), len(LABELS)))
    for row in model.explain(**ASK).to_dicts():
        sums[row["id"], LABELS.index(row["label"])] += row["contribution"]
    scores = [x for answer in answers for x in answer.scores.values()]
    assert options.get("alpha") == 0 or sums.ravel().tolist() == close(scores)

    for shape, small in ((Shape.LONG, True), (Shape.WIDE, True), (Shape.WIDE, False)):
        monkeypatch.setattr(Plan, "shape", shape)
        if not small:
            monkeypatch.setattr(plan, "_WRITTEN_EACH", 0)
        check(model.predict(query="SELECT * FROM ask", keep=["id"], proba=True).fetch()[1])
        assert by_label(model.predict(**ASK, scores=True), "score_") == close(scores)


@pytest.mark.everywhere
@pytest.mark.parametrize("bare", [0, *on_servers([0.2])])
@pytest.mark.in_turn
def test_the_threshold_the_ranks_and_the_least_probability(box, bare):
    create(box, "t", tickets(80, bare=bare))
    create(box, "ask", tickets(20, seed=5))
    model = sqlnb.train(box.db, **TAGS, features="team,size,x")
    rows = sorted(model.predict(**ASK, proba=True).fetch()[1])
    each = [dict(zip(LABELS, row[3:], strict=True)) for row in rows]

    for number, (threshold, least) in enumerate(
        [(0.3, None), (0.9, None), (0, None), (1, None), (0.4, 0.55)]
    ):
        expected = []
        for i, probabilities in enumerate(each):
            prediction, probability = decided(probabilities, threshold, not bare)
            row = [i, None if least and probability < least else prediction, probability]
            for label in sorted(LABELS, key=lambda label: -round(probabilities[label], 12))[:3]:
                row += [None if probabilities[label] < (least or 0) else label, probabilities[label]]
            expected.append(close(tuple(row)))
        options = ASK | {"threshold": threshold, "min_probability": least, "top": 3}
        columns, found = model.predict(**options).fetch()
        assert columns[1::2] == ["prediction", "prediction_1", "prediction_2", "prediction_3"]
        assert sorted(found) == expected
        if box.engine != "spark":
            model.predict(**options, view=f"v{number}")
            assert sorted(box.sql(f"SELECT * FROM v{number}")) == expected


def test_a_label_that_every_row_has_is_certain(box):
    create(box, "t", [row | {"tags": [*row["tags"], "ticket"]} for row in tickets(30)])
    model = sqlnb.train(box.db, **TAGS, features="team,x", priors="empirical")
    rows = model.predict(table="t", keep=[], proba=True).to_dicts()
    assert {(row["p_ticket"], row["prediction"].split(",")[0]) for row in rows} == {(1, "ticket")}


def test_one_label_is_enough_beside_rows_without_it(box):
    rows = [row | {"tags": ["slow"] * ("slow" in row["tags"])} for row in tickets(40)]
    create(box, "t", rows)
    model, peer = (
        sqlnb.train(box.db, **TAGS, features="team,x"),
        two_class(rows, "slow", {"features": "team,x"}),
    )
    chances = [peer.predict_one(features(row, peer.columns)).probabilities[True] for row in rows]
    expected = [close((i, *(("slow", p) if p >= 0.5 else ("", 1 - p)))) for i, p in enumerate(chances)]
    model.predict(table="t", keep=["id"], view="v")
    assert sorted(model.predict(table="t", keep=["id"]).fetch()[1]) == expected
    assert sorted(box.sql("SELECT * FROM v")) == expected


@pytest.mark.parametrize("view", [False, True])
def test_reasons_are_those_of_the_likeliest_label(box, view):
    options = KINDS if box.engine != "sqlite" else {"features": "team,size,x"}
    rows, asked = tickets(90, seed=6), tickets(12, seed=7)
    create(box, "t", rows)
    create(box, "ask", asked)
    model = sqlnb.train(box.db, **TAGS, **options)
    theirs = {
        label: two_class(rows, label, options)
        .predict(data=pyarrow.Table.from_pylist(asked), keep=[], reasons=2, positive=True)
        .fetch()[1]
        for label in LABELS
    }
    for positive in (None, "bug"):
        found = model.predict(**ASK, reasons=2, positive=positive, view="v" if view else None, replace=True)
        for i, prediction, _, *reasons in found.fetch()[1]:
            label = positive or prediction.split(",")[0]
            assert tuple(reasons) == (theirs[label][i][2:] if label else (None, None))


def test_the_model_is_sparse(duck):
    rows = [{"body": f"own{i} own{i // 2} common", "tags": [f"l{i // 2}"]} for i in range(400)]
    sqlnb.train(duck.db, data=pyarrow.Table.from_pylist(rows), target="tags", text="body", model="m")
    [(stored,)] = duck.sql("SELECT COUNT(*) FROM m__store WHERE part = 'count'")
    assert stored < 5 * len(rows)


@pytest.mark.engines(*TRANSACTIONAL)
def test_a_live_model_follows_its_table(box):
    rows = tickets(60)
    create(box, "t", rows[:40])
    if box.engine in ("mariadb", "sqlite"):
        with pytest.raises(sqlnb.SqlnbError, match="--live"):
            sqlnb.train(box.db, **TAGS, features="team,x", live=True)
        return
    model = sqlnb.train(box.db, **TAGS, features="team,x", live=True)
    model.predict(table="t", keep=["id"], view="v")
    box.insert("t", [(*list(row.values())[:-1], ",".join(row["tags"])) for row in rows[40:]])
    stored = sqlnb.train(box.db, **TAGS | {"model": "stored"}, features="team,x")
    expected = list(map(close, sorted(stored.predict(table="t", keep=["id"]).fetch()[1])))
    assert sorted(model.predict(table="t", keep=["id"]).fetch()[1]) == expected
    assert sorted(box.sql("SELECT * FROM v")) == expected
