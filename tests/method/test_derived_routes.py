"""JSON and dates, however they are spelled, get one answer by every route and on every engine.

Each cell is drawn as a value and then spelled at random. The expected answer is that for its plain spelling.
"""

import json
import random
from collections import Counter
from datetime import datetime, timedelta

import pytest
from oracle import close
from routes import first_class, from_outside, in_python, in_sql

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

COLUMNS = {"id": "INTEGER", "cell": "VARCHAR", "y": "VARCHAR"}


def answers_by_route(box, model, cells, folder, storable):
    """The first class's probability for each cell. A model that is not `storable` has no view or export."""
    rows = [{"cell": cell} for cell in cells]
    box.create("ask", {"id": "INTEGER", "cell": "VARCHAR"}, list(enumerate(cells)))
    found = from_outside(model, rows, folder)
    found["predict_one"] = [model.predict_one(row).probabilities["a"] for row in rows]
    # On Spark each route takes many seconds.
    if storable and box.engine != "spark":
        found |= in_sql(box, model)
    else:
        found["table"] = first_class(model.predict(table="ask", keep=["id"], proba=True).fetch()[1])
    # Each typed row is a statement of its own, which DuckDB runs whatever the model's engine.
    if box.engine == "duckdb":
        found["typed row"] = in_python(box, model, rows[:6])["typed row"] + found["predict_one"][6:]
    return found


def assert_one_answer(box, model, cells, plain, folder, *, storable):
    expected = [model.predict_one({"cell": x}).probabilities["a"] for x in plain]
    assert len(set(expected)) > 10
    wrong = {
        (route, cell)
        for route, found in answers_by_route(box, model, cells, folder, storable).items()
        for cell, p, right in zip(cells, found, expected, strict=True)
        if p != close(right)
    }
    assert wrong == set()


def counts(box, model):
    return Counter(
        {row[:3]: row[3] for row in box.sql(f"SELECT feature, value, label, n FROM {model}_counts")}
    )


NUMBERS = {2.5: ["2.5", "2.50"], 100: ["100", "100.0"], 0: ["0", "-0", "0.00"], 2**53 + 1: [str(2**53 + 1)]}
#: MariaDB reads these alike too, except in a list.
EXPONENTS = {2.5: ["25e-1"], 100: ["1E2"], 1e20: ["1e20", "1" + "0" * 20], 1e-7: ["1e-7", "0.00000010"]}
STRINGS = ["red", "a/b", "é😀", "NaN", 'say "Infinity"', "\\ud83d\\", "a b", "[2.50, null],}"]
#: What no feature reads.
BESIDE = ["NaN", "-Infinity", '[Infinity, {"k": "red"}]', '"\\u0000"', '"\\ud83d\\ude00"', "[[[], {}], 1e3]"]
NO_OBJECTS = [
    *(
        '{"k": "red", "z": ' + rest
        for rest in ('"hi \\ud83d"}', '"\\ude00\\ud83d"}', '"\\\\ud83d\\ude00"}', "1,}")
    ),
    *('{"k": "red", "z": ' + rest for rest in ("nan}", "1.}", "-}", '"\\x"}', '"\t"}', "01}", "NaN", '"a\\')),
    *(
        '{"k": "red", "z": ' + rest
        for rest in ('{"a": 1}', "[1}", "[1}}", "1}}", '["a": 1]}', "{1}}", "1, 2}")
    ),
    '{"k": "red"}, {"k": "red"}',
    '[{"k": "red"}]',
    '"{\\"k\\": \\"red\\"}"',
    "{'k': 'red'}",
]


def document(rng, lists):
    def scalar(numbers):
        return rng.choice([*STRINGS, True, False, *numbers])

    members = {
        "k": scalar([*NUMBERS, *EXPONENTS]),
        "a/b": rng.choice(STRINGS),
        "-é😀": {"k": rng.choice([True, False]), "0": {"NaN": rng.choice([2.5, 100, 0])}},
    }
    if lists:
        members["items"] = [scalar(NUMBERS) for _ in range(rng.randint(1, 3))]
    return {key: member for key, member in members.items() if rng.random() < 0.9}


def spelled(rng, value, *, listed=False):
    if isinstance(value, dict):
        members = [(key, spelled(rng, member)) for key, member in value.items()]
        # Of a repeated key, the last counts.
        earlier = [(key, rng.choice(['"red"', '{"k": true}', "[0]"])) for key in value if rng.random() < 0.3]
        absent = [("k", '"red"'), ("k", rng.choice(["null", "NaN", "{}"]))] * ("k" not in value)
        beside = [("z", rng.choice(BESIDE))] * (rng.random() < 0.3)
        pairs = (
            f"{spelled(rng, key)}{rng.choice([':', ' : '])}{x}"
            for key, x in earlier + absent + members + beside
        )
        return "{" + rng.choice([",", ",\n "]).join(pairs) + "}"
    if isinstance(value, list):
        items = [spelled(rng, item, listed=True) for item in value]
        if rng.random() < 0.3:
            items.insert(rng.randint(0, len(items)), rng.choice(["null", '""', "NaN"]))
        return "[" + ", ".join(items) + "]"
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=rng.random() < 0.5)
        escape = rng.choice(
            [("/", "\\/"), ("k", "\\u006B"), ("a b", "a\\u0000b"), ("N", "\\u004e"), ("", "")]
        )
        return text.replace(*escape)
    return rng.choice(NUMBERS.get(value, []) + ([] if listed else EXPONENTS.get(value, [])))


@pytest.mark.slow(but="sqlite")
@pytest.mark.parametrize(
    "lists",
    [
        pytest.param(True, marks=pytest.mark.everywhere),
        pytest.param(False, marks=pytest.mark.engines("sqlite")),
    ],
)
def test_json_in_other_spellings(box, tmp_path, lists, request):
    if box.engine == "spark":
        box.sql("SET spark.sql.variant.allowDuplicateKeys = true")
        request.addfinalizer(lambda: box.sql("RESET spark.sql.variant.allowDuplicateKeys"))
    rng = random.Random(1)
    values = [*STRINGS, True, False, *NUMBERS, *EXPONENTS]
    documents = [{"k": value} for value in values] + [document(rng, lists) for _ in range(40)]
    plain = [*map(json.dumps, documents), *[None] * len(NO_OBJECTS)]
    cells = [*(spelled(rng, each) for each in documents), *NO_OBJECTS]
    labels = rng.choices("ab", k=len(cells))
    box.create("plain", COLUMNS, zip(range(len(cells)), plain, labels, strict=True))
    box.create("other", COLUMNS, zip(range(len(cells)), cells, labels, strict=True))
    model = sqlnb.train(box.db, table="plain", model="m", json="cell", exclude="id")
    assert len(model.features) == 4 + lists
    assert_one_answer(box, model, cells, plain, tmp_path, storable=not (lists and box.engine == "sqlite"))

    before = counts(box, "m")
    assert {value for feature, value, _ in before if feature == "cell.k"} == {
        *STRINGS,
        *("true", "false", "2.5", "100", "0", "9007199254740993", "1e+20", "1e-07"),
    }
    model.update(table="other", again=True)
    assert counts(box, "m") == before + before


NOTATIONS = {
    "iso": ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d\xa0%H:%M:%S +00:00"],
    "dmy": ["%d/%m/%Y %H:%M", "%d.%m.%y, %I:%M\u202f%p", "%d-%m-%Y\xa0%H:%M:%S", "%Y-%m-%d %H:%M"],
    "named": [
        "%d/%b/%y %I:%M\u202f%p",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%B\xa0%d, %Y at %H:%M",
        "%Y-%m-%d %H:%M",
    ],
}
SPACES = ["", " ", "  ", "\t", "\r\n", "\xa0", "\u3000"]
NO_TIMES = [
    "2024-04-31",
    "2024-04-30 24:00",
    "2024-04-30T",
    "2024-04-30 10:00z",
    "2024-04-30 10:60",
    "45000",
    "Marble 5, 2024",
    " ",
]


@pytest.mark.slow(but="sqlite")
@pytest.mark.parametrize("notation", [pytest.param("iso", marks=pytest.mark.everywhere), "dmy", "named"])
def test_dates_in_other_spellings(box, tmp_path, notation):
    rng, forms = random.Random(2), NOTATIONS[notation]
    times = [datetime(2024, 1, 1) + timedelta(minutes=rng.randrange(100_000)) for _ in range(30)]
    cells = [rng.choice(SPACES) + f"{time:{rng.choice(forms)}}" + rng.choice(SPACES) for time in times]
    box.create("t", COLUMNS, [(i, cell, rng.choice("ab")) for i, cell in enumerate(cells)])
    model = sqlnb.train(box.db, table="t", model="m", dates="cell", exclude="id")
    counted = set(box.sql("SELECT value, SUM(n) FROM m_counts WHERE feature = 'cell.hour' GROUP BY value"))
    assert counted == set(Counter(str(time.hour) for time in times).items())
    storable = notation == "iso" or box.engine != "sqlite"
    assert_one_answer(
        box, model, cells + NO_TIMES, times + [None] * len(NO_TIMES), tmp_path, storable=storable
    )
