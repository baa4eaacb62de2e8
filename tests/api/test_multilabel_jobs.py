"""What users do with a model that gives several labels a row."""

import csv
import json
import math

import numpy as np
import openpyxl
import pandas
import pandas as pd
import pyarrow
import pytest
from oracle import close
from sandbox import TRANSACTIONAL
from scipy import sparse
from scripts import retrainer
from sklearn import metrics
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer
from tagged import FEATURES, LABELS, by_label, create, tickets

import sqlnb
from sqlnb.sklearn import NaiveBayesClassifier

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

TAGS = {"target": "tags", "multi_label": True}
PLAIN = {"features": "team,size,x", "categorical": "size"}
TEXT = {"features": FEATURES, "categorical": "size", "text": "body"}


def probabilities(model):
    return close(by_label(model.predict(table="ask", keep=["id"], proba=True), labels=model.classes))


def frame(rows):
    return pyarrow.Table.from_pylist(rows)


@pytest.mark.everywhere
@pytest.mark.parametrize("weight", [None, "w"])
def test_the_metrics_are_scikit_learns(box, weight):
    held = tickets(80, seed=1)
    held[3]["tags"], held[4]["tags"] = ["bug", "unheard of"], None
    create(box, "t", tickets(100))
    create(box, "held", held)
    model = sqlnb.train(box.db, table="t", **TAGS, **TEXT)
    found = model.evaluate(table="held", weight=weight)

    scored = sorted(model.predict(table="held", keep=["id"], proba=True).fetch()[1])
    del held[4], scored[4]
    binarizer, w = MultiLabelBinarizer(classes=[*LABELS, "unheard of"]), weight and [row["w"] for row in held]
    truth = binarizer.fit_transform([row["tags"] for row in held])
    given = binarizer.transform([row[1].split(",") if row[1] else [] for row in scored])
    p, known, each = np.array([row[3:] for row in scored]), truth[:, :-1], range(len(LABELS))
    commonest = max(model.class_counts, key=model.class_counts.get)
    expected = {
        "micro_f1": metrics.f1_score(truth, given, average="micro", sample_weight=w),
        "macro_f1": metrics.f1_score(truth, given, average="macro", sample_weight=w),
        "accuracy": metrics.accuracy_score(truth, given, sample_weight=w),
        "roc_auc": metrics.roc_auc_score(known, p, sample_weight=w),
        "average_precision": metrics.average_precision_score(known, p, sample_weight=w),
        "log_loss": np.mean([metrics.log_loss(known[:, k], p[:, k], sample_weight=w) for k in each]),
        "brier": np.mean([metrics.brier_score_loss(known[:, k], p[:, k], sample_weight=w) for k in each]),
        "baseline": max(
            np.average([row["tags"] == tags for row in held], weights=w) for tags in ([], [commonest])
        ),
    }
    assert {name: getattr(found, name) for name in expected} == close(expected)
    by_class = metrics.precision_recall_fscore_support(truth, given, sample_weight=w, zero_division=0)
    assert [(*one[:3], one.rows) for one in found.classes.values()] == list(
        map(close, zip(*by_class, strict=True))
    )
    assert (found.unseen, found.skipped) == (["unheard of"], 1)
    wrong = {row["id"] for row, a, b in zip(held, truth, given, strict=True) if (a != b).any()}
    assert {row["id"] for row in found.mistakes().to_dicts()} == wrong


@pytest.mark.parametrize("bare", [0, 0.2])
def test_a_chosen_threshold_or_least_probability_gives_what_it_promises(duck, bare):
    held = tickets(300, seed=1, bare=bare)
    model = sqlnb.train(data=frame(tickets(200, bare=bare)), target="tags", **TEXT)
    found = model.evaluate(data=frame(held))

    def given(**options):
        return [row[0] for row in model.predict(data=frame(held), keep=[], **options).fetch()[1]]

    for point in (found.threshold(precision=0.8), found.threshold(recall=0.95), *found.thresholds[3::4]):
        lists = given(threshold=point.threshold)
        hits = sum(len({*labels} & {*row["tags"]}) for labels, row in zip(lists, held, strict=True))
        sizes = sum(map(len, lists)), sum(len(row["tags"]) for row in held)
        assert point[1:3] == close((hits / sizes[0], hits / sizes[1]))
    least = found.min_probability(accuracy=found.accuracy + 0.05)
    pairs = zip(given(min_probability=least.min_probability), held, strict=True)
    kept = [{*labels} == {*row["tags"]} for labels, row in pairs if labels is not None]
    assert least[1:] == close((np.mean(kept), len(kept) / len(held)))


@pytest.mark.everywhere
def test_each_fold_is_scored_by_a_model_of_the_others(box):
    create(box, "t", tickets(90))
    found = sqlnb.cross_validate(box.db, table="t", folds=3, **TAGS, **PLAIN)
    dealt = found.fold_rows().to_pylist()
    for fold, own in enumerate(found.folds, 1):
        others, held = (
            frame([x for x in dealt if (x["sqlnb_fold"] == fold) is side]) for side in (False, True)
        )
        expected = sqlnb.train(data=others, **TAGS, **PLAIN).evaluate(data=held)
        assert (own.rows, own.micro_f1, own.log_loss) == close(
            (expected.rows, expected.micro_f1, expected.log_loss)
        )
    assert len(found.mistakes().to_dicts()) == round(90 * (1 - found.accuracy))


def test_models_are_compared(duck):
    rows, held = frame(tickets(300)), frame(tickets(400, seed=1))
    poor, good = (
        sqlnb.train(data=rows, target="tags", **options) for options in ({"features": "team"}, TEXT)
    )
    [differences] = sqlnb.compare([poor, good], data=held).differences.values()
    gain = good.evaluate(data=held).micro_f1 - poor.evaluate(data=held).micro_f1
    assert 0 < differences["micro_f1"].low < differences["micro_f1"].difference == close(gain)


@pytest.mark.everywhere
def test_counts_add_and_subtract(box):
    first, more = tickets(50, bare=0), tickets(30, seed=1, first_id=50)
    more[0]["tags"] = ["new", "bug"]
    for name, rows in {
        "first": first,
        "more": more,
        "whole": first + more,
        "ask": tickets(10, seed=2),
    }.items():
        create(box, name, rows)
    models = {
        name: sqlnb.train(box.db, table=name, weight="w", **TAGS, **TEXT)
        for name in ("first", "more", "whole")
    }
    before, after = probabilities(models["first"]), probabilities(models["whole"])
    assert (
        by_label(
            sqlnb.merge([models["first"], models["more"]], "sum").predict(table="ask", proba=True),
            labels=models["whole"].classes,
        )
        == after
    )

    model, never_empty = models["first"], {"table": "ask", "keep": [], "threshold": 1}
    assert all(row[0] for row in model.predict(**never_empty).fetch()[1])
    assert (
        by_label(model.update(table="more").predict(table="ask", proba=True), labels=model.classes) == after
    )
    assert not any(row[0] for row in model.predict(**never_empty).fetch()[1])
    with pytest.raises(sqlnb.SqlnbError, match="already"):
        model.update(table="more")
    assert by_label(model.forget(table="more").predict(table="ask", proba=True)) == before
    assert model.classes == LABELS
    assert all(row[0] for row in model.predict(**never_empty).fetch()[1])


def test_an_update_of_a_large_vocabulary_equals_training(box):
    rows = tickets(340, missing=0)
    for row in rows:
        row["body"] += f" a{row['id']} b{row['id'] % 290}"
    for name, some in {"first": rows[:300], "more": rows[300:], "whole": rows, "ask": rows[280:320]}.items():
        create(box, name, some)
    model, whole = (sqlnb.train(box.db, table=name, **TAGS, **TEXT) for name in ("first", "whole"))
    assert by_label(model.update(table="more").predict(table="ask", proba=True)) == probabilities(whole)


def test_a_row_is_forgotten_only_with_all_its_labels(duck):
    rows = [
        {"team": "rare", "tags": ["a", "b"]},
        {"team": "web", "tags": ["a"]},
        {"team": "web", "tags": ["b"]},
    ] * 1
    model = sqlnb.train(data=frame([*rows, *rows[1:]]), target="tags")
    with pytest.raises(sqlnb.SqlnbError, match="forget more"):
        model.forget(row={"team": "rare", "tags": ["a"]})
    assert model.forget(row={"team": "rare", "tags": "B; a"}).class_counts == {"a": 2, "b": 2}
    assert model.update(row={"team": "new", "tags": ["c", "a", "c"]}).class_counts == {"a": 3, "b": 2, "c": 1}


@pytest.mark.parametrize(
    "way",
    [
        "python",
        *(pytest.param(way, marks=pytest.mark.engines(*TRANSACTIONAL)) for way in ("script", "procedure")),
    ],
)
def test_a_view_follows_a_refresh_that_brings_a_new_label(box, way):
    if way == "procedure" and box.engine in ("duckdb", "sqlite"):
        way = "script"
    create(box, "t", tickets(40, bare=0))
    model = sqlnb.train(box.db, table="t", model="m", **TAGS, **PLAIN)
    model.predict(table="t", keep=["id"], view="v")
    retrain = (lambda: not model.refresh() and "") if way == "python" else retrainer(box, model, way)
    box.insert("t", [(100 + i, "new", 9, 9.0 + i, "", 1.0, "zebra; bug" if i % 2 else "") for i in range(12)])
    assert not retrain()

    fresh = sqlnb.train(box.db, table="t", model="fresh", **TAGS, **PLAIN)
    expected = list(map(close, sorted(fresh.predict(table="t", keep=["id"]).fetch()[1])))
    assert sorted(model.predict(table="t", keep=["id"]).fetch()[1]) == expected
    if box.engine == "duckdb":
        assert sorted(box.sql("SELECT id, prediction, probability FROM m_predict('t')")) == expected
    if box.engine != "duckdb" or way == "python":  # Its views have a column for each label.
        assert sorted(box.sql("SELECT * FROM v")) == expected


def test_a_model_moves_as_json(box, tmp_path):
    create(box, "t", tickets(40), json.dumps)
    create(box, "ask", tickets(10, seed=1))
    model = sqlnb.train(box.db, table="t", weight="w", **TAGS, **TEXT)
    model.export(output=tmp_path / "m.json")
    for other in (sqlnb.import_model(box.db, tmp_path / "m.json", model="moved"), model.copy("copied")):
        assert other.predict(table="ask").fetch()[1] == list(
            map(close, model.predict(table="ask").fetch()[1])
        )

    fields = json.loads(model.export())
    for damage in ({"multi_label": None}, {"multi_label": fields["multi_label"] | {"separator": "'"}}):
        (tmp_path / "bad.json").write_text(json.dumps(fields | damage))
        with pytest.raises(sqlnb.SqlnbError, match=r"not a whole|damaged"):
            sqlnb.load(tmp_path / "bad.json")


def test_importance_is_that_of_all_the_two_class_models(box):
    rows = tickets(200, missing=0)
    for row in rows:
        row["size"] = row["id"] % 3
    create(box, "t", rows)
    model = sqlnb.train(box.db, table="t", **TAGS, **PLAIN)
    nats, whole = dict.fromkeys(model.columns, 0), 0
    for label in LABELS:
        peer = sqlnb.train(
            data=frame([row | {"tags": label in row["tags"]} for row in rows]), target="tags", **PLAIN
        )
        entropy = -sum(n * math.log(n / len(rows)) for n in peer.class_counts.values())
        whole += entropy
        for column, share in peer.importance().fetch()[1]:
            nats[column] += share * entropy
    found = dict(model.importance().fetch()[1])
    assert found["x"] == close(nats["x"] / whole)
    # Each two-class model picks the smoothing that suits it, and here one has to suit all.
    assert 0.9 * nats["team"] / whole < found["team"] <= nats["team"] / whole
    assert found["size"] < 0.005


def test_what_speaks_for_a_label(box):
    create(box, "t", tickets(300))
    telling = sqlnb.train(box.db, table="t", **TAGS, features="body", text="body").telling(3)
    assert {one.value for one in telling["login"]} == {"password", "reset", "locked"}


@pytest.mark.everywhere
def test_drift(box):
    create(box, "t", tickets(400))
    create(box, "same", tickets(400, seed=1))
    create(
        box, "moved", [row | {"x": (row["x"] or 0) + 9, "tags": ["other"]} for row in tickets(400, seed=1)]
    )
    model = sqlnb.train(box.db, table="t", **TAGS, **TEXT)
    same, moved = (model.drift(table=name).to_dicts() for name in ("same", "moved"))
    assert max(row["shift"] for row in same) < 0.1
    assert {row["column"] for row in moved if row["drifted"]} - {"(predictions)"} == {"x", "tags"}


def test_drift_notices_fewer_labels_in_the_same_mix():
    model = sqlnb.train(data=frame(tickets(600)), target="tags", **TEXT)
    found = model.drift(data=frame(tickets(600, seed=1, bare=0.85))).to_dicts()
    assert "tags" in {row["column"] for row in found if row["drifted"]}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_fill_marks_a_row_that_gets_no_label_as_a_guess(tmp_path, suffix):
    rows = [row | {"tags": ",".join(row["tags"]) or "[]"} for row in tickets(100, bare=0.6)]
    given = pd.DataFrame(row | {"tags": None} if row["id"] >= 80 else row for row in rows)
    write, read = (given.to_csv, pd.read_csv) if suffix == "csv" else (given.to_excel, pd.read_excel)
    write(tmp_path / f"in.{suffix}", index=False)
    sqlnb.fill(file=tmp_path / f"in.{suffix}", output=tmp_path / f"out.{suffix}", **TAGS, **TEXT)
    guesses = read(tmp_path / f"out.{suffix}")[80:]
    assert guesses.tags.notna().all() and (guesses.tags == "[]").any() and (guesses.probability > 0).all()


def test_fill_writes_labels_as_the_column_has_them(box):
    rows = tickets(60, bare=0)
    create(
        box, "t", [row | {"tags": None if row["id"] % 6 == 0 else row["tags"]} for row in rows], " | ".join
    )
    filled = sqlnb.fill(box.db, table="t", **TAGS, **TEXT, into="filled")
    model = sqlnb.train(box.db, table="t", **TAGS, **TEXT)
    guesses = sorted(model.predict(table="t", keep=["id"]).fetch()[1])
    expected = [
        guesses[i] if i % 6 == 0 else (i, " | ".join(row["tags"]), None) for i, row in enumerate(rows)
    ]
    assert sorted(box.sql("SELECT id, tags, probability FROM filled")) == list(map(close, expected))
    assert filled.filled == 10
    assert any(" | " in row[1] for row in guesses)


def test_fill_keeps_a_list_and_a_workbook(tmp_path):
    rows = [row | {"tags": row["tags"] if row["id"] % 5 else None} for row in tickets(50, bare=0)]
    lists = [row["tags"] for row in sqlnb.fill(data=frame(rows), target="tags", **TEXT).to_dicts()]
    assert all(lists) and lists[1] == rows[1]["tags"]

    book = openpyxl.Workbook()
    for cells in (
        rows[0],
        *((row | {"tags": row["tags"] and ", ".join(row["tags"])}).values() for row in rows),
    ):
        book.active.append(list(cells))
    book.save(tmp_path / "in.xlsx")
    sqlnb.fill(file=tmp_path / "in.xlsx", output=tmp_path / "out.xlsx", **TAGS, **TEXT)
    written = [row[6] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.values]
    assert written[1:] == list(map(", ".join, lists))


def test_the_baseline_gives_no_label_if_most_rows_have_none(tmp_path):
    model, held = (
        sqlnb.train(data=frame(tickets(100, bare=0.6)), target="tags", **TEXT),
        tickets(80, 1, bare=0.6),
    )
    found = model.evaluate(data=frame(held))
    assert (found.majority, found.baseline) == (None, close(np.mean([not row["tags"] for row in held])))
    model.report(data=frame(held), output=tmp_path / "r.html")
    assert "The baseline always predicts no label." in (tmp_path / "r.html").read_text()


def test_the_commands(cli, tmp_path):
    with open(tmp_path / "t.csv", "w", newline="") as file:
        rows = [row | {"tags": ",".join(row["tags"])} for row in tickets(150, bare=0)]
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    assert "150 rows, 4 labels of tags" in cli("train", "t.csv", "--target", "tags", "--multi-label").stdout
    assert "150" in cli("models").stdout
    assert "with the label, less that without it" in cli("show").stdout
    printed = cli("evaluate", "t.csv", "--folds", "3", "--precision", "0.8").stdout
    assert "micro F1" in printed and "Labels, the worst first" in printed and "over all the labels" in printed
    found = json.loads(cli("evaluate", "t.csv", "--format", "json").stdout)
    assert [one["label"] for one in found["classes"]] == LABELS and 0 < found["micro_f1"] < 1
    cli("report", "t.csv", "--folds", "3")
    page = (tmp_path / "report.html").read_text()
    assert "Thresholds for all labels" in page and "Confusion" not in page
    assert cli("predict", "body=password crash error locked").stdout.splitlines()[1].count("login,bug") == 1


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda m, rows: m.predict(data=rows, costs={("bug", "slow"): 2}), "several labels a row"),
        (lambda m, rows: m.predict(data=rows, positive="bug", threshold=0.3), "for all of them"),
        (lambda m, rows: m.evaluate(data=rows, positive="bug"), "against the rest already"),
        (lambda m, rows: m.update(priors=dict.fromkeys(LABELS, 2)), "from 0 to 1"),
        (lambda m, rows: sqlnb.merge([m, single(rows)], "sum"), "only one has several labels"),
        (lambda m, rows: sqlnb.compare([m, single(rows)], data=rows), "of one kind"),
        (lambda m, rows: sqlnb.train(data=frame([{"x": "a", "y": []}] * 3)), "no label"),
        (lambda m, rows: sqlnb.train(data=frame([{"x": "a", "y": ["b"]}] * 3)), "only one label"),
        (lambda m, rows: sqlnb.train(data=frame([{"x": "a", "y": [f"l{i}"]} for i in range(2100)])), "2,000"),
    ],
)
def test_what_has_no_meaning_is_refused(call, reason):
    rows = frame([row | {"tags": ",".join(row["tags"])} for row in tickets(30)])
    with pytest.raises(sqlnb.SqlnbError, match=reason):
        call(sqlnb.train(data=rows, **TAGS, **PLAIN), rows)


def single(rows):
    return sqlnb.train(data=rows, target="tags", **PLAIN)


def test_a_copy_of_the_labels_and_an_earlier_prediction_are_noticed(duck):
    rows = [row | {"copy": "/".join(sorted(row["tags"]))} for row in tickets(300)]
    with pytest.warns(sqlnb.SqlnbWarning, match="'copy' alone predicts"):
        model = sqlnb.train(data=frame(rows), target="tags", features="team,copy")
    scored = model.predict(data=frame(rows), keep="team,tags", proba=True, top=2).to_arrow()
    assert list(sqlnb.train(data=scored, target="tags").features) == ["team"]


def indicators(n, seed):
    rng = np.random.default_rng(seed)
    y = (rng.random((n, 4)) < [0.5, 0.2, 0.1, 0.4]).astype(int)
    return np.c_[rng.poisson(0.3 + y @ np.random.default_rng(0).random((4, 7)) ** 3 * 3), np.zeros((n, 2))], y


@pytest.mark.parametrize(
    ("options", "peer", "form"),
    [
        ({}, MultinomialNB(), sparse.csr_array),
        ({"text_model": "bernoulli"}, BernoulliNB(), sparse.csr_array),
        ({"text_model": "complement"}, ComplementNB(), sparse.csr_array),
        ({"alpha": 0, "gaussian": range(7)}, GaussianNB(var_smoothing=0), lambda x: x[:, :7]),
        (
            {"alpha": 0, "gaussian": range(7)},
            GaussianNB(var_smoothing=0),
            lambda x: pandas.DataFrame(x[:, :7]),
        ),
    ],
)
def test_the_estimator_takes_an_indicator_matrix(options, peer, form):
    (x, y), (asked, _) = indicators(300, 1), indicators(250, 2)
    peer, asked = OneVsRestClassifier(peer).fit(form(x), y), form(asked)
    whole = NaiveBayesClassifier(priors=None, **options).fit(form(x), sparse.csr_array(y))
    batched = NaiveBayesClassifier(priors=None, **options)
    for some in np.split(np.arange(300), [1, 100]):
        batched.partial_fit(form(x[some]), y[some])
    # A label whose probability is exactly a half reaches the threshold. scikit-learn leaves it out.
    reached = peer.predict(asked) | (peer.predict_proba(asked) == 0.5)
    for ours in (whole, batched):
        assert ours.predict_proba(asked) == pytest.approx(peer.predict_proba(asked), abs=1e-7)
        assert np.exp(ours.predict_log_proba(asked)) == pytest.approx(ours.predict_proba(asked))
        assert (ours.predict(asked) == reached).all()
        assert (ours.predict(asked[:5]) == reached[:5]).all()
        assert ours.model_.class_counts == dict(enumerate(y.sum(axis=0)))


@pytest.mark.parametrize("y", [[[1, -1], [-1, 1]], [[1, 2], [2, 1]], [[0], [0, 1]]])
def test_the_estimator_refuses_other_forms_of_several_labels(y):
    with pytest.raises(sqlnb.SqlnbError, match=r"0 and 1|indicator"):
        NaiveBayesClassifier().fit([[5, 0], [0, 5]], y)
