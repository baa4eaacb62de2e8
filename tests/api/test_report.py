"""The report, and what a notebook shows."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from judged import COLUMNS, KINDS, frame, labelled_rows, predictions
from sklearn.metrics import roc_curve

import sqlnb
from sqlnb import SqlnbError
from sqlnb.inputs.source import Input
from sqlnb.jobs.evaluate.bars import described
from sqlnb.jobs.evaluate.folds import Split
from sqlnb.jobs.evaluate.judging import judge
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.importance import ranked_columns

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.drawn, self.written = [], [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        (self.drawn if self.tags[-1:] == ["text"] else self.written).append(data.strip())


def test_curves_and_evidence_on_each_engine(box):
    labels = ["a", "b", "c"]
    box.create("past", COLUMNS, labelled_rows(300, labels))
    model = sqlnb.train(box.db, table="past", **KINDS)
    found = judge(model._handle, Input(table="past"), Split(), None, Request(curves=True))
    actual, _, _, proba = map(np.array, zip(*predictions(model, labels, table="past"), strict=True))
    for k, label in enumerate(labels):
        exact = np.array(roc_curve(actual == label, proba[:, k], drop_intermediate=False)[:2]).T
        points = [(one.false_positive_rate, one.recall) for one in found._curve(label)]
        assert len(points) > 100 and all(np.isclose(exact, point).all(axis=1).any() for point in points)

    logs = {r["label"]: r["log_probability"] for r in model.view("likelihoods") if r["value"] == "own2"}
    with model._handle.reading() as (db, stored):
        terms, _ = described(db, stored, ranked_columns(db, stored))
    [bar] = [bar for one in terms for bar in one.bars if bar.value == "own2"]
    assert (bar.label, bar.contrast) == ("c", pytest.approx(logs["c"] - (logs["a"] + logs["b"]) / 2))


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, {"alpha": 0, "gaussian": [], "binned": ["size"], "counts": ["w"], "text_model": "bernoulli"}),
        (3, {"auto": True}),
        pytest.param(77, {}, marks=pytest.mark.slow),
    ],
)
def test_every_feature_is_drawn_in_one_file(classes, options):
    rows = frame(500, [f"class{k}" for k in range(classes)])
    model = sqlnb.train(rows, **(KINDS | options))
    page = Page(model.report(data=rows))
    gaussians = list(model.features.values()).count("gaussian")
    assert page.tags.count("svg") == 4 + (classes > 2) + gaussians
    assert all(page.written.count(column) >= 2 for column in model.columns)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert set(model.classes) <= set(page.written)
    assert f"{round(model.evaluate(data=rows).accuracy, 4):g}" in page.written
    assert ("weight" in page.written) == ("auto" in options)


@pytest.mark.parametrize(
    ("ages", "words"),
    [
        ((0, 1, 2, 3), ["0 or less", "1 to 2", "3 or more"]),
        ((-4.0, -3.0, -3.0, -2.0), ["-4 or less", "-3", "-2 or more"]),
        ((0.5, 1.5, 2.5, 3.5), ["under 1", "1 to under 3", "3 or more"]),
    ],
)
def test_bins_are_in_order_and_in_words(ages, words):
    rows = pd.DataFrame({"age": ages * 40, "label": list("baab") * 40})
    model = sqlnb.train(rows, binned="age")
    written = Page(model.report(data=rows)).written
    assert [text for text in written if text in words] == words
    assert {one.value for some in model.telling(by_column=True).values() for one in some} == {*words}


@pytest.mark.parametrize("late", [3.0, 3.25])
def test_bins_are_of_whole_numbers_only_if_every_row_has_one(box, late):
    box.create(
        "t",
        {"x": "DOUBLE", "label": "VARCHAR"},
        [*zip([0, 1, 2, 3] * 300, "baab" * 300, strict=True), (late, "b")],
    )
    [value] = sqlnb.train(box.db, table="t", binned="x").telling(by_column=True)["a"]
    assert value.value == ("1 to 2" if late == 3 else "0.5 to under 2.5")


def test_two_classes_have_one_curve_and_many_have_the_worst_first():
    two, many = frame(200, ["no", "yes"]), frame(400, [f"class{k}" for k in range(12)])
    legends = [text for text in Page(sqlnb.train(two, **KINDS).report(data=two)).drawn if ": 0." in text]
    assert [text.split(":")[0] for text in legends] == ["yes", "yes"]
    found = sqlnb.train(many, **KINDS).evaluate(data=many)
    scores = [found.classes[row[0]].f1 for row in found.tables()[1][2]]
    assert scores == sorted(scores)


def test_values_stay_text():
    labels, values = ["<b>&amp;", "$\\frac$"], ["</svg><script>", "_$x$ -->\x01 漢"]
    rows = pd.DataFrame({"label": labels * 4, "<u>": values * 4})
    model = sqlnb.train(rows, model="<i>")
    report = Page(model.report(data=rows, folds=2))
    assert {values[0], "_$x$ -->\\x01 漢"} <= set(report.written) and labels[0] in " ".join(report.drawn)
    for page in (report, Page(model._repr_html_()), Page(model.evaluate(data=rows)._repr_html_())):
        assert not {"b", "i", "u", "script"} & set(page.tags)
        assert set(labels) <= set(page.written)


def test_rows_of_one_class_and_a_constant_feature():
    rows = pd.DataFrame({"label": list("aab"), "x": [1.5] * 3})
    assert Page(sqlnb.train(rows).report(data=rows[:2])).tags.count("svg") == 5


def test_output_replaces_only_when_asked_and_never_the_input(tmp_path):
    file, output = tmp_path / "rows.csv", tmp_path / "report.html"
    frame(40, ["a", "b"]).to_csv(file, index=False)
    model, before = sqlnb.train(file=file, features="colour"), file.read_bytes()
    assert model.report(output, file=file) == output.read_text(encoding="utf-8")
    assert re.search('class="caution">The model was trained on', output.read_text(encoding="utf-8"))
    with pytest.raises(SqlnbError, match="--replace"):
        model.report(output, file=file)
    with pytest.raises(SqlnbError):
        model.report(file, file=file, replace=True)
    assert file.read_bytes() == before
