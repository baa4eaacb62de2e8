"""A row counts as one in the least variance, however small its weight."""

import numpy as np
import pytest
from oracle import close
from sklearn.datasets import load_iris
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import GaussianNB

import sqlnb
from sqlnb.sklearn import NaiveBayesClassifier

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
COLUMNS = {"x": "DOUBLE", "w": "DOUBLE", "y": "VARCHAR"}
#: Class `fixed` has three rows of one value, so it takes the least variance.
VALUES = {"fixed": [5.0, 5.0, 5.0], "high": [7.0, 11.0, 10.0, 14.0], "low": [-3.0, 2.0, 1.0]}
ROWS = [(x, 0.1, label) for label, xs in VALUES.items() for x in xs]
OVERALL = np.var([x for x, _, _ in ROWS])
EXPECTED = [x + 1e-9 * OVERALL for x in (OVERALL / 3**2, np.var(VALUES["high"]), np.var(VALUES["low"]))]


def variances(box, model):
    return [x for (x,) in box.sql(f"SELECT variance FROM {model}_gaussians ORDER BY label")]


@pytest.mark.everywhere
@pytest.mark.parametrize("live", [False, True])
def test_weights_that_sum_to_1_give_the_variances_of_no_weights(box, live):
    box.create("t", COLUMNS, [*ROWS, (100.0, 0.0, "fixed"), (7.0, 0.5, None)])
    model = sqlnb.train(box.db, table="t", weight="w", gaussian="x", live=live)
    assert (variances(box, "t_nb"), model.skipped) == (close(EXPECTED), 1)


def test_through_update_merge_forget_and_export(box, tmp_path):
    for name, rows in {"one": ROWS[::2], "two": ROWS[1::2], "more": [(5.0, 0.3, "fixed")]}.items():
        box.create(name, COLUMNS, rows)
    one, two = (sqlnb.train(box.db, table=name, weight="w", gaussian="x") for name in ("one", "two"))
    sqlnb.merge([one, two], model="merged")
    one.update(table="two").update(table="more").forget(table="more")
    (tmp_path / "model.json").write_text(one.export())
    sqlnb.import_model(box.db, tmp_path / "model.json", model="imported")
    for model in ("one_nb", "merged", "imported"):
        assert variances(box, model) == close(EXPECTED)


@pytest.mark.parametrize("weight", [np.full(150, 1 / 150), 1 / 150])
def test_iris_with_weights_that_sum_to_1(weight):
    X, y = load_iris(return_X_y=True)
    ours = NaiveBayesClassifier().fit(X, y, sample_weight=weight)
    assert ours.predict_proba(X) == pytest.approx(GaussianNB().fit(X, y).predict_proba(X), abs=1e-6)
    assert ours.score(X, y) == 0.96


@pytest.mark.slow
def test_boosting_does_as_well_as_on_scikit_learn_s_own():
    X, y = load_iris(return_X_y=True)
    ours, peer = (
        AdaBoostClassifier(base, n_estimators=5).fit(X, y)
        for base in (NaiveBayesClassifier(priors=None), GaussianNB())
    )
    assert ours.estimator_errors_ == pytest.approx(peer.estimator_errors_)
    assert ours.score(X, y) == peer.score(X, y)
