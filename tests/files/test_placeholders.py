"""Labels in a file that stand for no label."""

import warnings

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbWarning

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
CATEGORIES = [f"category {letter}" for letter in "abcdefghij"]
PLACEHOLDERS = ["?", "n/a", "N/A", "#N/A", " TBC", "tbd", "TBD."]


@pytest.fixture
def save(tmp_path):
    def saved(labels, name="rows.csv"):
        rows, path = (
            pd.DataFrame({"x": [f"v{i % 7}" for i in range(len(labels))], "label": labels}),
            tmp_path / name,
        )
        if path.suffix == ".csv":
            rows.to_csv(path, index=False)
        elif path.suffix == ".xlsx":
            rows.to_excel(path, index=False)
        else:
            rows.to_json(path, orient="records", lines=True)
        return path

    return saved


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx", "rows.jsonl"])
def test_rare_placeholders_are_no_label(save, name):
    with pytest.warns(SqlnbWarning, match="in 14 rows, which is read as no label"):
        model = sqlnb.train(file=save(CATEGORIES * 20 + PLACEHOLDERS * 2, name))
    assert (model.class_counts, model.skipped) == (dict.fromkeys(CATEGORIES, 20), 14)


@pytest.mark.parametrize("each", [2, 40])
def test_common_ones_are_classes_and_stay_so(save, each):
    model = sqlnb.train(file=save(["Pass", "Fail", "N/A"] * each))
    model.update(file=save(["Pass"] * 50 + ["n/a", "?"], "more.csv"))
    assert model.class_counts == {"Fail": each, "N/A": each + 1, "Pass": each + 50}


def test_a_few_dashes_among_words_are_a_class_with_a_warning(save):
    with pytest.warns(SqlnbWarning, match="has '-', 'NA' in 6 rows, which is read as a class"):
        model = sqlnb.train(file=save(CATEGORIES * 20 + ["-", "NA"] * 3))
    assert model.classes == ["-", "NA", *CATEGORIES]


@pytest.mark.parametrize("labels", [["EU", "AS"] * 50 + ["NA"] * 3, ["positive", "-"] * 50])
def test_among_codes_or_in_numbers_they_get_no_warning(save, labels):
    with warnings.catch_warnings(action="error"):
        assert sqlnb.train(file=save(labels)).classes == sorted(set(labels))


@pytest.mark.parametrize("classes", [["no", "yes"], [0, 1], ["007", "008"]])
def test_every_command_reads_them_alike(save, classes):
    first, more = save(classes * 20 + ["TBC", "?"]), save([*classes, "TBD", "#N/A"], "more.csv")
    model = sqlnb.train(file=first)
    assert model.class_counts == dict.fromkeys(classes, 20)
    assert model.update(file=more).class_counts == dict.fromkeys(classes, 21)
    assert model.forget(file=more).class_counts == dict.fromkeys(classes, 20)
    assert model.refresh(file=first).class_counts == dict.fromkeys(classes, 20)
    for found, rows in ((model.evaluate(file=more), 2), (sqlnb.cross_validate(file=first, folds=2), 40)):
        assert (list(found.classes), found.rows, found.skipped) == (classes, rows, 2)
