"""An exported model that has been edited is either refused or whole."""

import copy
import json
import math
import random

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbError
from sqlnb.core.annotations import check_type
from sqlnb.method.spec import Spec

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

STRANGERS = [
    None,
    True,
    0,
    -1,
    1,
    7,
    0.5,
    1e308,
    1e-320,
    10**400,
    math.nan,
    "",
    "x",
    "1",
    "\ud800",
    [],
    [[]],
    {},
]


def rows(n):
    rng = random.Random(0)
    for _ in range(n):
        shop, town, x = rng.choice("pq"), rng.choice("uv"), rng.gauss(0, 1)
        label = int((shop == "p") == (town == "u")) + (x > 1)
        note = " ".join(rng.choices(["red", "blue", "green", "gold"][label : label + 2], k=4))
        yield {
            "shop": shop,
            "town": town,
            "x": x,
            "z": x + label,
            "a": label,
            "b": 1,
            "note": note,
            "day": f"2024-05-0{1 + label}",
            "doc": json.dumps({"k": shop}),
            "y": label,
        }


ASKED = pd.DataFrame(rows(12))


@pytest.fixture(scope="module")
def exported():
    """Between them, they have every kind of term."""
    kinds = {"binned": "z", "counts": "a,b", "text": "note", "text_model": "bernoulli", "stop_words": ["red"]}
    named = sqlnb.train(pd.DataFrame(rows(40)), priors={0: 1, 1: 2, 2: 1}, dates="day", json="doc", **kinds)
    auto = sqlnb.train(pd.DataFrame(rows(200)), auto=True, text="note", exclude="a,b,z,day,doc")
    notations = {"notations": {"x": {"unit": "$", "decimal_comma": False}}}
    return [json.loads(named.export()) | notations, json.loads(auto.export())]


def members(node):
    """Each list or object, with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from members(node[key])


def edit(model, rng):
    """Make one small change, more often to the settings than to the counts, and describe it."""
    counts = list(members(model["counts"]))
    settings = [pair for pair in members(model) if not any(pair[0] is node for node, _ in counts)]
    node, key = rng.choice(pool := counts if rng.random() < 0.3 else settings)
    before, how = f"{node!r:.200} at {key!r}", rng.random()
    if how < 0.15:
        del node[key]
    elif how < 0.25 and isinstance(node, list):
        node.insert(rng.randrange(len(node)), copy.deepcopy(node[key]))
    elif how < 0.6:
        node[key] = copy.deepcopy(rng.choice([n[k] for n, k in pool if type(n[k]) is type(node[key])]))
    else:
        node[key] = rng.choice(STRANGERS)
    return f"{before} became {node!r:.200}"


def use(model):
    """A column may have been renamed, so it gets a row of nothing. What else is refused must be our rows."""
    assert sum(model.predict_one({}).probabilities.values()) == pytest.approx(1)
    assert 0 < model.predict(row={}).to_dicts()[0]["probability"] <= 1
    try:
        scored = model.predict(data=ASKED, keep=[]).to_dicts()
        first = model.predict_one({name: ASKED[name][0] for name in model.columns})
    except SqlnbError as error:
        assert error.cause.startswith(("There is no column", "Column", "Feature")), error
    else:
        assert all(0 < row["probability"] <= 1 for row in scored)
        assert 0 < first.probability <= 1


@pytest.mark.parametrize("edits", [range(16), pytest.param(range(16, 100), marks=pytest.mark.slow)], ids=repr)
def test_every_small_edit_is_refused_or_predicts(exported, tmp_path, edits):
    failures, refused = [], 0
    for seed in edits:
        model = copy.deepcopy(exported[seed % 2])
        change = edit(model, random.Random(seed))
        (tmp_path / "m.json").write_text(json.dumps(model))
        try:
            try:
                imported = sqlnb.import_model(":memory:", tmp_path / "m.json")
            except SqlnbError:
                refused += 1
            else:
                use(imported)
        except Exception as error:
            failures.append(f"seed {seed}: {change}: {error!r:.300}")
    assert not failures, "\n".join(failures)
    assert 0 < refused < len(edits)


def test_a_type_that_this_database_lacks_is_done_without(exported, tmp_path):
    label = exported[0]["label"] | {"defined_as": ["public", "grade"]}
    (tmp_path / "m.json").write_text(json.dumps(exported[0] | {"label": label}))
    assert (
        sqlnb.import_model(":memory:", tmp_path / "m.json").predict(row={}).to_dicts()[0]["prediction"] == 1
    )


@pytest.mark.parametrize("stranger", [True, "1", math.inf, 10**400, [1]])
def test_the_wrong_member_is_named(exported, stranger):
    spec = Spec.from_json(
        {k: x for k, x in exported[0].items() if k not in ("name", "columns", "counts")}, ""
    )
    object.__setattr__(spec.terms[1], "weight", stranger)
    with pytest.raises(TypeError, match=r"model\.terms\[1\]\.weight cannot be"):
        check_type(spec, Spec, "model")
