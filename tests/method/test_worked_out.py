"""What SQL works out from the counts is what Python would: the order of the classes, and each value's spellings."""

import random
from decimal import Decimal

import pytest

import sqlnb
from sqlnb.method.matching import BY_VALUE, known_value, spellings_of, unambiguous

pytestmark = [pytest.mark.slow(but="duckdb"), pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")]

LABELS = {
    "VARCHAR": ["a", "B", "a ", "10", "9", "É", "é", "_", "好", "\U0001f600", "\uff5e"],
    # Some of these round to one double.
    "BIGINT": [0, 9, 10, -9, -10, 2**53, 2**53 + 1, -(2**53), -(2**53) - 1, 10**18 - 1, 10**18, 1 - 10**18],
    "DOUBLE": [0.0, 0.5, -0.5, 1e-7, -1e-7, 2.0, 10.0, 1e21, -1e21],
}
WORDS = [
    "7",
    "007",
    "7.0",
    "-7",
    "3.1",
    "3.10",
    ".5",
    "0",
    "1",
    "true",
    "False",
    "Y",
    "n",
    "yes",
    "T",
    "F",
    "Red",
]


@pytest.mark.parametrize("kind", LABELS)
def test_classes_are_numbered_by_value_or_by_code_point(box, kind):
    box.create("t", {"a": "VARCHAR", "y": kind}, [("p", label) for label in LABELS[kind] * 3])
    assert sqlnb.train(box.db, table="t", model="m").classes == sorted(LABELS[kind])
    numbered = box.sql("SELECT label FROM m__store WHERE part = 'class' ORDER BY k")
    read = {"VARCHAR": str, "BIGINT": lambda text: int(Decimal(text)), "DOUBLE": float}[kind]
    assert [read(label) for (label,) in numbered] == sorted(LABELS[kind])


def spelled(rng, word):
    return rng.choice([word, word, word.upper(), f" {word}", f"{word}\t"])


def test_each_cell_stands_for_the_same_value_by_sqls_spellings(box):
    rng = random.Random(0)
    columns = [[spelled(rng, word) for word in rng.sample(WORDS, rng.randint(1, 3))] for _ in range(80)]
    names = [f"c{j}" for j in range(len(columns))]
    rows = [(*(values[i % len(values)] for values in columns), "AB"[i % 2]) for i in range(6)]
    box.create("t", dict.fromkeys([*names, "y"], "VARCHAR"), rows)
    sqlnb.train(box.db, table="t", model="m", categorical=names)
    terms = dict(box.sql("SELECT feature, term FROM m__store WHERE part = 'term'"))
    stored = box.sql("SELECT term, normalised, value FROM m__store WHERE normalised IS NOT NULL")
    cells, by_value = [spelled(rng, word) for word in WORDS * 3], 0
    for name, values in zip(names, columns, strict=True):
        by_sql = unambiguous((key, value) for term, key, value in stored if term == terms[name])
        by_python = spellings_of(set(values))
        others = [cell for cell in cells if cell not in values]
        assert [known_value(x, by_sql) for x in others] == [known_value(x, by_python) for x in others], values
        by_value += BY_VALUE in by_sql
    assert 5 < by_value < 75
