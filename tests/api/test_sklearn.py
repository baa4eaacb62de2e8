"""The scikit-learn estimator."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from judged import COLUMNS, labelled_rows
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import sqlnb
from sqlnb.sklearn import NaiveBayesClassifier


@pytest.mark.slow
@parametrize_with_checks([NaiveBayesClassifier()])
def test_check_estimator(estimator, check):
    check(estimator)


@pytest.fixture
def rows():
    return pd.DataFrame(labelled_rows(120, ["a", "b", "c"]), columns=list(COLUMNS))


def test_mixed_frames_with_missing_values(rows):
    X = rows[["colour", "size", "note"]]
    expected = sqlnb.train(X.assign(label=rows.label), text="note").predict(data=X, proba=True).to_pandas()
    same = [
        X,
        X.astype({"colour": "category", "size": "Float64"}),
        pl.from_pandas(X),
        X.values,
        X.values.tolist(),
    ]
    for some in same:
        fitted = NaiveBayesClassifier(text=[2]).fit(some, rows.label)
        assert fitted.predict_proba(some) == pytest.approx(expected[["p_a", "p_b", "p_c"]].values)
    assert list(pickle.loads(pickle.dumps(fitted)).predict(some)) == list(expected.prediction)
    assert fitted.predict_proba([[None, None, None]])[0] == pytest.approx(
        (rows.label.value_counts().sort_index().values + 1) / 123
    )


def test_pipeline_equals_gaussian_nb():
    X, y = load_iris(return_X_y=True)
    ours = make_pipeline(StandardScaler(), NaiveBayesClassifier(priors={0: 1, 1: 1, 2: 2})).fit(X, y)
    theirs = make_pipeline(StandardScaler(), GaussianNB(priors=[0.25, 0.25, 0.5])).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-9)


@pytest.mark.filterwarnings("error::sqlnb.SqlnbWarning")
def test_a_column_that_gives_the_label_away_raises_no_warning():
    X, y = load_iris(return_X_y=True)
    assert NaiveBayesClassifier().fit(np.column_stack([X, y]), y).score(np.column_stack([X, y]), y) == 1


def test_grid_search(rows):
    grid = {"alpha": np.array([1, 10_000])}
    search = GridSearchCV(NaiveBayesClassifier(features=["colour"]), grid, cv=2, scoring="neg_log_loss")
    assert search.fit(rows.drop(columns="label"), rows.label).best_params_ == {"alpha": 1}


def test_a_class_of_weight_zero(rows):
    fitted = NaiveBayesClassifier().fit(rows[["size"]], rows.label, sample_weight=rows.label != "b")
    assert list(fitted.predict_proba(rows[["size"]]).any(axis=0)) == [True, False, True]


def test_few_rows_get_the_answers_of_many(rows):
    X = rows[["colour", "size", "note"]].assign(
        single=(np.arange(120) % 3 / 10).astype("float32"), range=pd.cut(np.arange(120) % 7, 3)
    )
    fitted = NaiveBayesClassifier(text="note", categorical=["single"], binned=["size"]).fit(X, rows.label)
    assert len(fitted.model_.features) == 5
    for method in (fitted.predict_proba, fitted.predict_log_proba, fitted.predict_joint_log_proba):
        assert method(X) == pytest.approx(method(pd.concat([X, X]))[:120], abs=1e-9)
    assert list(fitted.predict(X)) == list(fitted.predict(pd.concat([X, X]))[:120])
    with pytest.warns(sqlnb.SqlnbWarning, match="'large' count as missing"):
        word = fitted.predict_proba(X[:1].assign(size="large"))
    assert word == pytest.approx(fitted.predict_proba(X[:1].assign(size=None)))


def test_one_row_runs_no_scoring_statement(rows, monkeypatch):
    X = rows[["colour", "size"]]
    fitted = NaiveBayesClassifier().fit(X, rows.label)
    monkeypatch.delattr(sqlnb.Model, "predict")
    expected = fitted.model_.predict_one(X.iloc[0].to_dict()).probabilities
    assert fitted.predict_proba(X[:1]).tolist() == [list(expected.values())]


def test_pandas_categories_are_categories():
    X = pd.DataFrame({"code": pd.Categorical(np.arange(300) % 30)})
    assert NaiveBayesClassifier().fit(X, np.arange(300) % 2).score(X, np.arange(300) % 2) == 1


def test_a_mask_is_not_a_list_of_positions():
    X, y = load_iris(return_X_y=True)
    for mask in ([True, False, False, False], np.arange(4) == 0):
        assert list(NaiveBayesClassifier(features=mask).fit(X, y).model_.features) == ["x0"]
    for wrong, message in (
        ([True, False], "2 values for 4"),
        ([4], "none of the 4"),
        ([0.5], "none of the 4"),
    ):
        with pytest.raises(ValueError, match=message):
            NaiveBayesClassifier(features=wrong).fit(X, y)


@pytest.mark.parametrize("priors", [None, [0.2, 0.3, 0.5]])
def test_log_probabilities_are_finite_and_equal_gaussian_nb(priors):
    X, y = (each[:130] for each in load_iris(return_X_y=True))
    X = StandardScaler().fit_transform(X)
    ours, theirs = NaiveBayesClassifier(priors=priors).fit(X, y), GaussianNB(priors=priors).fit(X, y)
    assert ours.predict_proba(X * 9).min() == 0
    assert ours.predict_log_proba(X * 9) == pytest.approx(theirs.predict_log_proba(X * 9))
    assert ours.predict_joint_log_proba(X) == pytest.approx(theirs.predict_joint_log_proba(X))


def test_batches_give_the_model_of_all_their_rows():
    X, y = load_iris(return_X_y=True)
    weights, priors = np.arange(150) % 3 + 0.5, {0: 1, 1: 1, 2: 2}
    fitted = NaiveBayesClassifier(priors=priors).partial_fit(X[:1], y[:1], classes=[0, 1, 2])
    assert fitted.predict_proba(X[-1:]).tolist() == [[1, 0, 0]]
    fitted.partial_fit(X[1:70], y[1:70])
    assert fitted.predict_proba(X[-1:])[0] == pytest.approx([0, 1, 0])
    for _ in range(2):
        fitted.partial_fit(X[70:], y[70:], sample_weight=weights[70:] / 2)
    whole = NaiveBayesClassifier(priors=priors).fit(X, y, np.where(np.arange(150) < 70, 1, weights))
    assert fitted.predict_log_proba(X) == pytest.approx(whole.predict_log_proba(X))
    with pytest.raises(ValueError, match="labels 7 are not among"):
        fitted.partial_fit(X[:1], [7])


@pytest.fixture(scope="module")
def documents():
    """Counts of over 20,000 words, of which the first 400 documents lack thousands."""
    rng = np.random.default_rng(0)
    y = rng.choice(["a", "b", "c"], 600, p=[0.5, 0.3, 0.2])
    words = (
        rng.integers(0, 40_000, (600, 60)) // rng.choice([1, 1, 1, 1, 1000], (600, 60)) + (y == "a")[:, None]
    )
    X = CountVectorizer().fit_transform(" ".join(f"w{word}" for word in row) for row in words)
    assert X.shape[1] > 20_000
    return X, y


PEERS = {"multinomial": MultinomialNB, "complement": ComplementNB, "bernoulli": BernoulliNB}


@pytest.mark.parametrize("model", PEERS)
def test_a_sparse_matrix_equals_scikit_learn(documents, model):
    X, y = documents
    X, weights = TfidfTransformer().fit_transform(X), np.arange(400) % 4
    theirs = PEERS[model](alpha=0.1).fit(X[:400], y[:400], weights)
    ours = NaiveBayesClassifier(alpha=0.1, priors=None, text_model=model)
    for batch in (slice(0, 1), slice(1, 300), slice(300, 400)):
        ours.partial_fit(
            X[batch], y[batch], ["a", "b", "c"], np.ones(1) if batch.stop == 1 else weights[batch]
        )
    theirs.partial_fit(X[:1], y[:1])
    ours = pickle.loads(pickle.dumps(ours))
    assert ours.predict_log_proba(X) == pytest.approx(theirs.predict_log_proba(X), abs=1e-7)
    assert list(ours.predict(X.tocsc())) == list(theirs.predict(X))
    prior = np.log(1 / 3) if model == "complement" else 0
    assert ours.predict_joint_log_proba(X) == pytest.approx(theirs.predict_joint_log_proba(X) + prior)


def test_a_matrix_is_scored_without_storing_a_model_and_may_lack_a_class(monkeypatch):
    X, y, weights = sparse.csr_array([[2, 1, 0], [5, 0, 0], [0, 3, 1]]), [0, 1, 2], [1, 0, 2]
    monkeypatch.delattr("sqlnb.jobs.matrix.write")
    ours, theirs = (
        NaiveBayesClassifier(priors=None).fit(X, y, weights),
        MultinomialNB().fit(X[::2], y[::2], [1, 2]),
    )
    assert ours.predict_proba(X) == pytest.approx(np.insert(theirs.predict_proba(X), 1, 0, axis=1))
    assert list(ours.predict(X)) == list(theirs.predict(X))
    assert np.isneginf(ours.predict_log_proba(X)).all(axis=0).tolist() == [False, True, False]


def test_dense_counts_take_the_complement_model():
    X, y = np.random.default_rng(0).poisson([1, 2, 3, 0], (40, 4)), np.arange(40) % 3
    ours = NaiveBayesClassifier(counts=range(4), text_model="complement", priors="uniform").fit(X, y)
    assert ours.predict_proba(X + 1) == pytest.approx(ComplementNB().fit(X, y).predict_proba(X + 1))


def test_counts_beside_other_columns_take_the_complement_model():
    X, y = np.random.default_rng(0).poisson([1, 2, 3, 0], (40, 4)), np.arange(40) % 3
    ours = NaiveBayesClassifier(counts=range(4), text_model="complement", priors="uniform")
    ours.fit(np.c_[X, np.ones(40)], y)
    expected = ComplementNB().fit(X, y).predict_proba(X + 1)
    for copies in (1, 6):
        asked = np.tile(np.c_[X + 1, np.ones(40)], (copies, 1))
        assert ours.predict_proba(asked)[:40] == pytest.approx(expected)


def test_a_matrix_at_alpha_zero_follows_the_rule_of_fewest_zeros():
    X, ask = (
        np.array([[2, 1, 0], [0, 1, 1], [0, 3, 1]]),
        np.array([[0, 1, 0], [1, 1, 0], [1, 0, 2], [1, 1, 1]]),
    )
    ours = NaiveBayesClassifier(alpha=0).fit(sparse.csr_matrix(X), [0, 1, 1])
    table = NaiveBayesClassifier(alpha=0, counts=[0, 1, 2], exclude=[]).fit(X, [0, 1, 1])
    assert (list(ours.model_.features), list(table.model_.features)) == (["x"], ["x0", "x1", "x2"])
    for method in ("predict_proba", "predict_log_proba", "predict_joint_log_proba"):
        assert getattr(ours, method)(ask) == pytest.approx(getattr(table, method)(ask))
    assert ours.model_.predict_one({"x": ["x1"]}).probabilities[0] == pytest.approx(
        ours.predict_proba(ask)[0, 0]
    )


def test_what_a_sparse_matrix_cannot_take_is_refused():
    X = sparse.eye(4, format="csr")
    with pytest.raises(ValueError, match="auto= cannot apply"):
        NaiveBayesClassifier(auto=True).fit(X, [0, 0, 1, 1])
    with pytest.raises(ValueError, match="Negative values"):
        NaiveBayesClassifier().fit(-X, [0, 0, 1, 1])


def test_a_column_of_zeros_leaves_every_token_known_in_a_large_table():
    model = NaiveBayesClassifier().fit(sparse.csr_array([[9, 1, 0], [0, 2, 0], [3, 0, 0]]), [0, 1, 0]).model_
    rows = [["x0"], ["x1"], ["x2"]]
    scored = model.predict(data=pl.DataFrame({"x": rows * 2_000}), keep=[]).fetch()[1]
    expected = [model.predict_one({"x": row}).probability for row in rows]
    assert [probability for _, probability in scored[:3]] == pytest.approx(expected)
