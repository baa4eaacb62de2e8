"""The worked cases, through every way to predict."""

import json
from pathlib import Path

import pytest
from oracle import close

import sqlnb

CASES = json.loads((Path(__file__).parent / "cases.json").read_text(encoding="utf-8"))["cases"]

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def typed(rows, types):
    return [
        [float(x) if t == "DOUBLE" and x is not None else x for x, t in zip(row, types, strict=True)]
        for row in rows
    ]


def trained(box, case, **options):
    columns, features = case["columns"], {name: case["columns"][name] for name in case["kinds"]}
    box.create("t", columns, typed(case["train"], columns.values()))
    asked = typed(case["ask"], features.values())
    box.create("ask", {"i": "INTEGER", **features}, [[i, *row] for i, row in enumerate(asked)])
    model = sqlnb.train(box.db, table="t", target=list(columns)[-1], **case["options"], **options)
    return model, [dict(zip(features, row, strict=True)) for row in asked]


def check(case, answers):
    """`answers` are rows of i, prediction, probability and each class's probability."""
    for (_, prediction, probability, *each), expected in zip(sorted(answers), case["expect"], strict=True):
        assert prediction == expected["prediction"]
        assert type(prediction) is type(expected["prediction"])
        assert probability == close(expected["probabilities"][str(prediction)])
        assert each == close(list(expected["probabilities"].values()))


#: The cases whose arithmetic Spark also meets in the mixed model of test_oracle.py.
ORDINARY = ("textbook, maximum likelihood", "textbook, Laplace", "NULL cells", "gaussian", "text", "mixed")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case["name"], marks=[] if case["name"] in ORDINARY else pytest.mark.everywhere)
        for case in CASES
    ],
)
def test_batch_and_one_row(box, case):
    model, asked = trained(box, case)
    assert model.features == case["kinds"]
    check(case, model.predict(table="ask", keep=["i"], proba=True).fetch()[1])
    ones = map(model.predict_one, asked)
    check(
        case,
        [(i, one.prediction, one.probability, *one.probabilities.values()) for i, one in enumerate(ones)],
    )
    if box.engine == "duckdb":
        answers = box.sql("SELECT prediction, probability FROM t_nb_predict('ask') ORDER BY i")
        typed_in = [model.predict(row=row, keep=[]).fetch()[1][0] for row in asked]
        expected = [
            (e["prediction"], close(e["probabilities"][str(e["prediction"])])) for e in case["expect"]
        ]
        assert answers == expected
        assert typed_in == expected


@pytest.mark.slow(but="postgresql")
@each_case
def test_live_model_through_a_view(box, case):
    if box.engine == "sqlite" and "text" in case["kinds"].values():
        with pytest.raises(sqlnb.SqlnbError, match="no other client"):
            trained(box, case, live=True)
        return
    model, _ = trained(box, case, live=True)
    model.predict(table="ask", keep=["i"], proba=True, **{"view" if box.follows_live else "into": "scored"})
    check(case, box.sql("SELECT * FROM scored"))
