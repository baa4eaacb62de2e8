"""Training on what `predict` wrote."""

import random

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbWarning

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
SAID = "as an earlier prediction of 'label'"


def noise(labels, n=150):
    """Rows whose codes say nothing about the label, but are rare enough for a model to remember them."""
    rng = random.Random(0)
    return [(f"c{rng.randrange(60)}", f"d{rng.randrange(60)}", rng.choice(labels)) for _ in range(n)]


def frame(labels=("no", "yes")):
    return pd.DataFrame(noise(labels), columns=["a", "b", "label"])


@pytest.mark.parametrize("prefix", ["", "nb_"])
def test_a_scored_table(box, prefix):
    box.create("t", {"a": "VARCHAR", "b": "VARCHAR", "label": "INTEGER"}, noise([1, 2, 3]))
    output = {"prefix": prefix, "proba": True, "scores": True, "top": 2}
    sqlnb.train(box.db, table="t").predict(table="t", keep="a,b,label", into="scored", **output)
    with pytest.warns(SqlnbWarning, match=SAID):
        model = sqlnb.train(box.db, table="scored")
    assert list(model.features) == ["a", "b"]
    assert len(model.left_out) == 10


@pytest.mark.parametrize("labels", [("no", "yes"), ("+1", "-1"), ("0", "1", "more")])
def test_a_scored_file_cross_validates_as_the_file_itself(cli, labels):
    frame(labels).to_csv("rows.csv", index=False)
    cli("train", "rows.csv")
    cli("predict", "rows.csv", "--keep", "a,b,label", "--proba", "--output", "scored.csv")
    with pytest.warns(SqlnbWarning, match=SAID):
        scored = sqlnb.cross_validate(file="scored.csv", folds=2)
    # Folds are dealt by what the model reads, so they are the same.
    assert scored.log_loss == pytest.approx(sqlnb.cross_validate(file="rows.csv", folds=2).log_loss)


def test_features_keeps_them():
    rows = frame()
    scored = sqlnb.train(rows).predict(data=rows, keep="a,label").to_pandas()
    assert list(sqlnb.train(scored, features="a,probability").features) == ["a", "probability"]
    assert list(sqlnb.train(scored, categorical="prediction").features) == ["a", "prediction"]
    assert list(sqlnb.train(scored, exclude="prediction").features) == ["a"]


def test_columns_that_only_have_such_names_are_features():
    rows = frame()
    rows["probability"] = rows["p_value"] = rows["score_total"] = [i / 200 for i in range(len(rows))]
    rows["rain_prediction"] = rows.label[::-1].tolist()
    ordinary = [name for name in rows if name != "label"]
    assert list(sqlnb.train(rows).features) == ordinary
    assert list(sqlnb.train(rows.assign(prediction=rows.a)).features) == [*ordinary, "prediction"]
    assert list(sqlnb.train(rows.assign(prediction=rows.label)).left_out) == ["probability", "prediction"]
