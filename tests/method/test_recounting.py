"""After any change to its table, a model that SQL alone has retrained equals one that `sqlnb refresh` has."""

import random

import pytest
import routes
from oracle import MIXED, mixed_rows
from oracle import close as close_to
from scripts import SERVERS, retrainer

import sqlnb

COLUMNS = MIXED | {"w": "DOUBLE", "day": "VARCHAR"}
PLAIN = {"categorical": ["colour", "size"], "gaussian": ["x"], "features": ["colour", "size", "x"]}
TEXT = {"text": ["body"], "features": ["colour", "body"]}
MODELS = {
    "plain": PLAIN,
    "weighted": PLAIN | {"weight": "w", "alpha": 0, "priors": "empirical"},
    "auto": {"features": ["colour", "size", "x", "day"], "auto": True},
    "pruned": TEXT | {"min_count": 3, "ngrams": 2},
    "bernoulli": TEXT | {"text_model": "bernoulli"},
    "complement": TEXT | {"text_model": "complement"},
}


def case(name, way):
    """Only the servers have procedures, and only sqlnb can tokenise on SQLite."""
    embedded = () if way == "call" else ("duckdb",) if "text" in MODELS[name] else ("duckdb", "sqlite")
    slow = pytest.mark.slow(but="sqlite") if name == "plain" else pytest.mark.slow
    marks = [slow, pytest.mark.engines(*embedded, *SERVERS)]
    return pytest.param(MODELS[name], way, id=f"{name}-{way}", marks=marks)


def close(expected):
    if isinstance(expected, dict):
        return {key: close(value) for key, value in expected.items()}
    return [close(x) for x in expected] if isinstance(expected, list) else close_to(expected)


def made_up(rng, n, labels, first_id):
    rows = mixed_rows(n, rng.randrange(10**6), labels, first_id=first_id)
    return [(*row, rng.choice([0, 0.5, 1, 3]), f"2024-0{ord(row[-1]) % 4 + 1}-1{row[0] % 9}") for row in rows]


ASKED = [
    (i, colour, *row[2:])
    for i, (colour, row) in enumerate(
        zip(
            ["red", " PINK1", "Pink0", "grey", "new", None],
            made_up(random.Random(0), 6, "ABC", 0),
            strict=True,
        )
    )
]


def change(box, rng, step):
    """Corrections, deletions and a new value. A class comes first in the order, and then two others go."""
    box.sql(f"DELETE FROM t WHERE id % 7 = {rng.randrange(7)}")
    box.sql(f"UPDATE t SET y = 'D' WHERE id % 11 = {rng.randrange(11)}")
    box.sql(f"UPDATE t SET colour = 'Pink{step}', x = x + 3 WHERE id % 5 = {rng.randrange(5)}")
    box.sql(f"UPDATE t SET y = NULL WHERE id % 31 = {rng.randrange(31)}")
    if step == 1:
        box.insert("t", made_up(rng, 40, "AC", 1_000))
    if step == 2:
        box.sql("DELETE FROM t WHERE y IN ('B', 'C') OR colour = 'grey'")


def answers(box, model):
    """By every route that is written for the model as it is now, and by its macro or function."""
    asked = [dict(zip(COLUMNS, row, strict=True)) for row in ASKED]
    asked = [{name: row[name] for name in model.columns} for row in asked]
    found = (
        routes.in_sql(box, model) | routes.in_python(box, model, asked) | routes.from_outside(model, asked)
    )
    found["priors"] = sorted(box.sql(f"SELECT label, probability FROM {model.name}_priors"))
    found["likelihoods"] = sorted(
        box.sql(f"SELECT feature, value, label, probability FROM {model.name}_likelihoods"),
        key=lambda row: repr(row[:3]),
    )
    return found


def or_guard(box, select):
    """The rows of a query, or None if it says that it was made for other classes."""
    try:
        return sorted(box.sql(select))
    except Exception as error:
        assert "sqlnb: " in str(error) and "other classes" in str(error)
        return None


@pytest.mark.parametrize(
    ("options", "way"), [case(name, way) for name in MODELS for way in ("script", "call")]
)
@pytest.mark.in_turn
def test_every_route_agrees_with_refresh(box, way, options):
    rng = random.Random(f"{sorted(options)} {way}")
    box.create("t", COLUMNS, made_up(rng, 240, "BCDE", 0))
    box.create("ask", COLUMNS, ASKED)
    by_python = sqlnb.train(box.db, table="t", target="y", model="by_python", **options)
    by_sql = by_python.copy("by_sql")
    for model in by_python, by_sql:
        model.predict(table="ask", keep=["id"], view=f"{model.name}_plain")
        model.predict(table="ask", keep=["id"], view=f"{model.name}_proba", proba=True)
    retrain, first_classes = retrainer(box, by_sql, way), by_sql.classes

    for step, classes in enumerate(["BCDE", "ABCDE", "ADE"]):
        change(box, rng, step)
        assert retrain() == ""
        by_python.refresh()
        by_sql = sqlnb.load(box.db, "by_sql")

        assert by_sql.classes == list(classes)
        assert by_sql.class_counts == close(by_python.class_counts)
        assert answers(box, by_sql) == close(answers(box, by_python))
        box.sql("DROP VIEW ask_scored")
        for view in "plain", "proba":
            # DuckDB has no index, so even its plain view sums a column for each class.
            names_classes = view == "proba" or box.engine == "duckdb"
            expected = close(sorted(box.sql(f"SELECT * FROM by_python_{view}")))
            stale = names_classes and by_sql.classes != first_classes
            assert or_guard(box, f"SELECT * FROM by_sql_{view}") == (None if stale else expected)
