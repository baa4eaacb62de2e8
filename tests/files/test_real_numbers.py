"""A real number among strings is never read by a decimal mark."""

import json

import pandas as pd
import pytest

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """It has decimal commas, and gives each of the numbers below another answer."""
    path = tmp_path_factory.mktemp("commas") / "t.csv"
    path.write_text("x;y\n1.234,56;p\n-900,5;p\n400,25;p\n3,5;q\n-7.000,75;q\n2.000,5;q\n")
    return sqlnb.train(file=path)


def rows(route, folder, **columns):
    frame = pd.DataFrame(columns, dtype=object)
    if route == "frame":
        return {"data": frame}
    if route == "xlsx":
        frame.to_excel(folder / "0.xlsx", index=False)
    else:
        for i, record in enumerate(frame.to_dict("records")):
            with (folder / f"{i if route == 'several files' else 0}.jsonl").open("a") as file:
                print(json.dumps(record), file=file)
    return {"file": folder / "*"}


@pytest.mark.parametrize("route", ["jsonl", "several files", "xlsx", "frame"])
@pytest.mark.parametrize(
    ("cells", "numbers"),
    [([1.234, "17,50", 2], [1.234, 17.5, 2]), ([-17.5, "1.234", 1.234], [-17.5, 1234, 1.234])],
)
def test_scoring(model, tmp_path, route, cells, numbers):
    scored = model.predict(**rows(route, tmp_path, x=cells), keep="x", proba=True).to_dicts()
    assert [row["x"] for row in scored] == list(map(str, cells))
    expected = [model.predict_one({"x": x}).probabilities["p"] for x in numbers]
    assert [row["p_p"] for row in scored] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("route", ["jsonl", "xlsx"])
def test_training(duck, tmp_path, route):
    given = rows(route, tmp_path, x=[1.234, "17,50", 0.5, "1.000"], y=list("ppqq"))
    assert list(sqlnb.train(duck.db, **given, model="m").features) == ["x"]
    means = duck.sql("SELECT mean FROM m_gaussians ORDER BY label")
    assert [mean for (mean,) in means] == pytest.approx([9.367, 500.25])


def test_they_stay_real_in_the_copy_that_cross_validation_makes(tmp_path):
    # The classes lie apart only if 1.234 is a little over one, and the string 1.500 is not.
    small, large = [1.234, 1.567, 1.891, "2,5"] * 3, ["1.500", 1400.5, "1.600", 1550.25] * 3
    given = rows("jsonl", tmp_path, x=small + large, y=["small"] * 12 + ["large"] * 12)
    assert sqlnb.cross_validate(**given, folds=2, gaussian="x").accuracy == 1


@pytest.mark.parametrize("route", ["frame", "jsonl"])
def test_one_among_strings_matches_a_category_by_its_value(tmp_path, route):
    model = sqlnb.train(data=pd.DataFrame({"x": ["2", "2", "3+", "3+"], "y": list("aabb")}))
    scored = model.predict(**rows(route, tmp_path, x=[2.0, "2.0", "3+"]), proba=True).to_dicts()
    assert [row["p_a"] for row in scored] == pytest.approx([3 / 4, 1 / 2, 1 / 4])


def test_among_the_categories_of_pandas(model):
    scored = model.predict(data=pd.DataFrame({"x": pd.Categorical([1.234, "17,5"])}), proba=True).to_dicts()
    expected = [model.predict_one({"x": x}).probabilities["p"] for x in (1.234, 17.5)]
    assert [row["p_p"] for row in scored] == pytest.approx(expected, abs=1e-12)
