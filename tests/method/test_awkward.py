"""Names and values stay data, whatever they hold: a model of them equals the same model in plain words."""

import json
import tempfile
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from oracle import close
from sandbox import SANDBOXES

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

PIECES = [
    *("'", '"', "`", "\\", "\\'", "%", "%s", "%(x)s", ":x", "?", "$1", "$$", "${x}", "{{ x }}", "{% x %}", "{}"),
    *("\n", "\r\n", "\t", " ", ";", "--", "/*", "*/", "#", ",", ".", "[", "(", "*", "é", "好", "NULL", "<x-y>"),
]  # fmt: skip
EVERYTHING = "".join(PIECES)


def strings(most):
    return st.lists(st.sampled_from(PIECES), min_size=1, max_size=most).map("".join)


# Short enough for every engine. MySQL allows no space at the end.
names = strings(5).map(lambda text: f"{text}z")
words = st.lists(strings(6), min_size=2, max_size=2, unique=True)

#: The number of each row's value and label.
CELLS = [(0, 0), (0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (0, 3), (3, 3)]


def posterior(value, copies=1):
    """Of each label. The column of numbers is missing from the rows that are scored."""
    sizes = [copies * sum(k == label for _, k in CELLS) for label in range(4)]
    joint = [(n + 1) * (copies * CELLS.count((value, k)) + 1) / (n + 4) for k, n in enumerate(sizes)]
    return [p / sum(joint) for p in joint]


def typed(name):
    """As a user gives a table's or model's name that may hold a dot."""
    return '"' + name.replace('"', '""') + '"'


def tags(page):
    found, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: found.add(tag)
    parser.feed(page)
    return found


def stays_data(box, name, column, labels, values, *, everywhere=True):
    table, ask, model_name, view = (first + name for first in "tamv")
    feature, number, target = (first + column for first in "cny")
    # Each has a twin in another case. Long ones differ only at the end.
    labels = [labels[0], labels[1], f"{labels[0]:x<199}a", f"{labels[0]:x<199}A"]
    values = [values[0], values[1], f"{values[0]:x<199}a", f"{values[0]:x<199}A"]
    rows = [(values[v], i + 0.5, labels[k]) for i, (v, k) in enumerate(CELLS)]
    box.create(table, {feature: "VARCHAR", number: "DOUBLE", target: "VARCHAR"}, rows)
    box.create(ask, {feature: "VARCHAR", number: "DOUBLE"}, [(value, None) for value in values])

    def check(scored, copies=1):
        """Rows of value, prediction and probability."""
        scored = {value: (label, p) for value, label, p in scored}
        assert set(scored) == set(values)
        for v, value in enumerate(values):
            expected = dict(zip(labels, posterior(v, copies), strict=True))
            label, p = scored[value]
            assert p == close(max(expected.values())) == expected[label]

    kinds = {"categorical": [feature], "gaussian": [number]}
    model = sqlnb.train(box.db, table=typed(table), target=target, model=typed(model_name), **kinds)
    counts = box.sql(f"SELECT feature, value, label, n FROM {box.quote(model_name + '_counts')}")
    assert set(counts) == {(feature, values[v], labels[k], CELLS.count((v, k))) for v, k in CELLS}
    asked = {"table": typed(ask), "keep": [feature]}
    scored = model.predict(**asked, proba=True).fetch()[1]
    check(row[:3] for row in scored)
    for value, _, _, *shares in scored:
        expected = dict(zip(labels, posterior(values.index(value)), strict=True))
        assert shares == close([expected[label] for label in sorted(labels)])
        assert model.predict_one({feature: value}).probabilities == close(expected)
    check(box.sql(model.export("sql", dialect=box.engine, **asked)))
    if not everywhere:
        return

    model.predict(**asked, view=typed(view))
    check(box.sql(f"SELECT * FROM {box.quote(view)}"))
    model.predict(**asked, proba=True, into=typed(view), replace=True)
    check(row[:3] for row in box.sql(f"SELECT * FROM {box.quote(view)}"))
    if box.engine == "duckdb":
        macro = (
            f"SELECT {box.quote(feature)}, prediction, probability FROM {box.quote(model_name + '_predict')}"
        )
        box.sql(f"CREATE TEMP VIEW plain AS FROM {box.quote(ask)}")
        check(box.sql(f"{macro}('plain')"))
        box.sql("DROP VIEW plain")
    explained = model.explain(table=typed(ask), keep=[]).to_dicts()
    found = {(row["label"], row["feature"], row["value"]) for row in explained if row["feature"]}
    assert found == {(label, feature, value) for label in labels for value in values}
    page = model.report(table=typed(table))
    assert "table" in tags(page)
    assert "x-y" not in tags(page)

    # The name that sqlnb shows is one that it takes.
    assert sqlnb.models(box.db) == [model.name]
    model = sqlnb.load(box.db, model.name).update(table=typed(table), again=True)
    with tempfile.TemporaryDirectory() as folder:
        text = model.export(output=Path(folder, "m.json"))
        model.drop()
        assert box.names() == {table, ask, view}
        model = sqlnb.import_model(box.db, Path(folder, "m.json"))
    assert json.loads(model.export()) == json.loads(text)
    check(model.predict(**asked).fetch()[1], copies=2)


@pytest.mark.slow
def test_any_names_and_values(engine, server, tmp_path):
    @settings(max_examples=4, phases=[Phase.generate])
    @given(names, names, words, words)
    def run(name, column, labels, values):
        with SANDBOXES[engine](server(engine), tmp_path) as box:
            stays_data(box, name, column, labels, values)

    run()


@pytest.mark.everywhere
def test_every_awkward_character_at_once(box):
    spark = box.engine == "spark"
    # The catalogs of Spark and Trino take only letters, digits and underscores in a table's name.
    name = "z" if box.engine in ("spark", "trino") else "'\"`\\%s:x?${x}{{ x }}\n.;--<x-y>z"
    column = "'\"`\\%s:x?${x}{{ x }}\n.,;--<x-y>z"
    pair = [EVERYTHING, EVERYTHING + " "]
    stays_data(box, name, column, pair, pair, everywhere=not spark)


@pytest.mark.engines("postgresql")
def test_columns_that_differ_only_by_case(box):
    box.create("t", {"x": "VARCHAR", "X": "VARCHAR", "y": "VARCHAR"}, [("a", "b", "A"), ("b", "a", "B")] * 2)
    rows = sqlnb.train(box.db, table="t").predict(table="t").to_dicts()
    assert [row["probability"] for row in rows] == close([0.9] * 4)
