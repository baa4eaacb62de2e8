"""The report, and what a notebook shows."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from judged import COLUMNS, KINDS, labelled_rows, predictions
from sklearn.metrics import roc_curve

import sqlnb
from sqlnb import SqlnbError
from sqlnb.inputs.source import Input
from sqlnb.jobs.evaluate.evidence import features
from sqlnb.jobs.evaluate.judging import judge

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


def frame(n, labels):
    return pd.DataFrame(labelled_rows(n, labels), columns=list(COLUMNS))


def test_curves_and_evidence_on_each_engine(box):
    box.create("past", COLUMNS, labelled_rows(600, ["no", "yes"]))
    model = sqlnb.train(box.db, table="past", **KINDS)
    found = judge(model._handle, Input(table="past"), None, None, curves=True)
    actual, _, chosen, proba = map(
        np.array, zip(*predictions(model, model.classes, table="past"), strict=True)
    )
    exact = np.array(roc_curve(actual == "yes", proba[:, 1], drop_intermediate=False)[:2]).T
    points = (np.array(found.curves["yes"]) / found.curves["yes"][-1])[:, ::-1]
    assert 100 < len(points) <= 202 and all(np.isclose(exact, point).all(axis=1).any() for point in points)
    first = proba.max(axis=1) < 0.6
    assert found.calibration[0] == pytest.approx(
        (proba.max(axis=1)[first].mean(), (actual == chosen)[first].mean(), first.sum())
    )

    # A feature's strength is its mean contribution to the right class, less that to the wrong one.
    parts = model.explain(table="past", keep=["label"], prefix="x_").to_pandas()
    signed = parts.x_contribution * np.where(parts.label == parts.x_label, 1, -1)
    with model._handle.reading() as (db, stored):
        strengths = {one.term.feature: one.strength for one in features(db, stored)}
    assert strengths == pytest.approx((signed.groupby(parts.x_feature).sum() / 600).to_dict(), rel=1e-6)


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
    assert page.tags.count("svg") == 4 + len(model.features) - ("counts" in options)
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert set(model.classes) <= set(page.drawn) & set(page.written)
    assert f"{round(model.evaluate(data=rows).accuracy, 4):g}" in page.written
    assert ("weight" in page.written) == ("auto" in options)


def test_values_stay_text():
    labels, values = ["<b>&amp;", "$\\frac$"], ["</svg><script>", "_$x$ -->\x01 漢"]
    rows = pd.DataFrame({"label": labels * 4, "<u>": values * 4})
    model = sqlnb.train(rows, model="<i>")
    report = Page(model.report(data=rows, folds=2))
    assert {*labels, values[0], "_$x$ -->\\x01 漢"} <= set(report.drawn)
    for page in (report, Page(model._repr_html_()), Page(model.evaluate(data=rows)._repr_html_())):
        assert not {"b", "i", "u", "script"} & set(page.tags)
        assert set(labels) <= set(page.written)


def test_rows_of_one_class_and_a_constant_feature():
    rows = pd.DataFrame({"label": list("aab"), "x": [1.5] * 3})
    assert Page(sqlnb.train(rows).report(data=rows[:2])).tags.count("svg") == 4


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
