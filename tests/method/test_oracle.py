"""Probabilities beside scikit-learn's and beside exact fractions, on generated tables."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import Phase, assume, example, given, settings
from hypothesis import strategies as st
from oracle import KINDS, MIXED, close, flat, mixed_rows, probabilities, textbook
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from tier import SLOW

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
numbers = itertools.count()
#: The default tier runs the examples, and the full tier random cases too.
cases = settings(max_examples=8, phases=list(Phase) if SLOW else [Phase.explicit])
seeds = st.integers(0, 10**6)


def fitted(box, kind, X, y, w, **options):
    """A model of the rows, and its probabilities for them."""
    table, names = f"t{next(numbers)}", [f"c{j}" for j in range(X.shape[1])]
    sql_type = "DOUBLE" if X.dtype.kind == "f" else "INTEGER"
    columns = {"id": "INTEGER", **dict.fromkeys(names, sql_type), "w": "DOUBLE", "y": "INTEGER"}
    weights = np.ones(len(y)) if w is None else w
    box.create(table, columns, [(i, *X[i].tolist(), float(weights[i]), int(y[i])) for i in range(len(y))])
    options |= {kind: names, "features": names, "weight": None if w is None else "w"}
    model = sqlnb.train(box.db, table=table, priors="empirical", **options)
    return model, probabilities(model, table)


def labels_and_weights(rng, n, classes, weighted):
    return np.arange(n) % classes, rng.uniform(0.1, 3, n) if weighted else None


@cases
@given(seeds, st.integers(2, 5), st.sampled_from([0.01, 1, 2.5]), st.booleans())
@example(2, 2, 1, False)
@example(3, 3, 0.01, True)
@example(4, 4, 2.5, True)
@example(5, 5, 0.01, False)
def test_categorical(box, seed, classes, alpha, weighted):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.unique(rng.integers(0, size, 40), return_inverse=True)[1] for size in (2, 5, 30)])
    y, w = labels_and_weights(rng, 40, classes, weighted)
    _, ours = fitted(box, "categorical", X, y, w, alpha=alpha)
    assert ours == close(CategoricalNB(alpha=alpha).fit(X, y, w).predict_proba(X).ravel().tolist())


@cases
@given(seeds, st.integers(2, 4), st.sampled_from([1e-6, 1, 1e6]), st.booleans())
@example(2, 2, 1e-6, True)
@example(3, 3, 1e-6, False)
@example(4, 4, 1e6, True)
@example(2, 2, 1e6, False)
def test_gaussian(box, seed, classes, scale, weighted):
    rng = np.random.default_rng(seed)
    y, w = labels_and_weights(rng, 40, classes, weighted)
    X = (rng.normal(size=(40, 3)) + y[:, None] + 100) * scale * [1, 10, 0.1]
    _, ours = fitted(box, "gaussian", X, y, w)
    # scikit-learn takes one floor from the widest column; here each column has its own.
    peer = GaussianNB(var_smoothing=0).fit(X, y, w)
    peer.var_ += 1e-9 * np.average((X - np.average(X, axis=0, weights=w)) ** 2, axis=0, weights=w)
    assert ours == close(peer.predict_proba(X).ravel().tolist())


@cases
@given(seeds, st.integers(2, 4), st.booleans())
@example(2, 2, True)
@example(3, 3, False)
@example(4, 4, True)
def test_columns_of_counts(box, seed, classes, weighted):
    rng = np.random.default_rng(seed)
    X = rng.poisson([0, 0.3, 1, 4], size=(30, 4))
    y, w = labels_and_weights(rng, 30, classes, weighted)
    model, ours = fitted(box, "counts", X, y, w)
    expected = MultinomialNB().fit(X, y, w).predict_proba(X)
    assert ours == close(expected.ravel().tolist())
    one = model.predict_one({f"c{j}": x for j, x in enumerate(X[3])})
    assert list(one.probabilities.values()) == close(expected[3].tolist())


def exact(rows, ask, alpha):
    """The contract's arithmetic in fractions: the label that wins, and each one's probability."""
    rows = [row for row in rows if row[-1] is not None]
    labels = sorted({row[-1] for row in rows})
    factors = {}
    for label in labels:
        own = [row for row in rows if row[-1] == label]
        factors[label] = [Fraction(len(own) + alpha) / (len(rows) + len(labels) * alpha)]
        for j, value in enumerate(ask):
            values = {row[j] for row in rows} - {None}
            alike = [known for known in values if value and known.strip().lower() == value.strip().lower()]
            value = alike[0] if len(alike) == 1 else value
            if value in values:
                total = sum(row[j] is not None for row in own) + len(values) * alpha
                count = sum(row[j] == value for row in own) + alpha
                factors[label].append(Fraction(count) / total if total else Fraction(1, len(values)))
    fewest = min(each.count(0) for each in factors.values())
    joint = {k: math.prod(filter(None, each)) * (each.count(0) == fewest) for k, each in factors.items()}
    return max(labels, key=joint.get), [float(p / sum(joint.values())) for p in joint.values()]


cells = st.sampled_from(["a", "A", "a ", "é", None])


@settings(max_examples=15)
@given(
    st.lists(st.tuples(cells, cells, cells, cells), min_size=3, max_size=12),
    st.sampled_from([0, 0, 1, Fraction(1, 2)]),
)
def test_exact_fractions_with_ties_zeros_and_nulls(box, rows, alpha):
    assume(len({row[-1] for row in rows} - {None}) > 1)
    table, names = f"t{next(numbers)}", ["p", "q", "r"]
    columns = {"id": "INTEGER", **dict.fromkeys([*names, "y"], "VARCHAR")}
    box.create(table, columns, [(i, *row) for i, row in enumerate(rows)])
    model = sqlnb.train(box.db, table=table, categorical=names, exclude="id", alpha=float(alpha))
    scored = sorted(model.predict(table=table, keep="id", proba=True).fetch()[1])
    for row, (_, prediction, _, *each) in zip(rows, scored, strict=True):
        label, expected = exact(rows, row[:-1], alpha)
        one = model.predict_one(dict(zip(names, row[:-1], strict=True)))
        assert (prediction, each) == (label, close(expected))
        assert (one.prediction, list(one.probabilities.values())) == (label, close(expected))


@pytest.mark.everywhere
@pytest.mark.core("spark", "trino")
def test_every_kind_in_one_model_with_missing_values(box):
    rows, asked = mixed_rows(60), mixed_rows(20, seed=1, labels="ABD")
    box.create("t", MIXED, rows)
    box.create("ask", MIXED, asked)
    model = sqlnb.train(box.db, table="t", ngrams=2, **KINDS)
    assert probabilities(model) == close(textbook(rows, asked, ngram_range=(1, 2)))


def test_a_weight_is_that_many_rows(box):
    rng = random.Random(0)
    rows = [(*row, rng.randint(0, 3)) for row in mixed_rows(40)]
    box.create("weighted", {**MIXED, "w": "INTEGER"}, rows)
    box.create("ask", MIXED, [row[:-1] for row in rows for _ in range(row[-1])])
    weighted = sqlnb.train(box.db, table="weighted", weight="w", **KINDS)
    assert probabilities(weighted) == close(probabilities(sqlnb.train(box.db, table="ask", **KINDS)))


@pytest.mark.parametrize("weight", [None, "w"])
def test_a_large_offset_costs_no_precision(box, weight):
    rows = [
        (1e12 + x, 0.1, 1, label) for label, xs in {"A": (1, 2, 3), "B": (5, 7, 9)}.items() for x in xs
    ] * 7
    box.create("t", {"x": "DOUBLE", "same": "DOUBLE", "w": "INTEGER", "y": "VARCHAR"}, rows)
    model = sqlnb.train(box.db, table="t", gaussian=["x", "same"], features=["x"], weight=weight)
    found = box.sql("SELECT mean, variance FROM t_nb_gaussians WHERE feature = 'x' ORDER BY mean")
    floor = 1e-9 * np.var([1, 2, 3, 5, 7, 9])
    assert found == [(1e12 + 2, close(2 / 3 + floor)), (1e12 + 7, close(8 / 3 + floor))]
    # A constant column adds no term, however far off the value is.
    assert model.predict_one({"same": 5}).scores == close(dict.fromkeys("AB", math.log(0.5)))


@pytest.mark.everywhere
def test_extreme_numbers_give_finite_probabilities(box):
    box.create(
        "t", {"x": "DOUBLE", "y": "VARCHAR"}, [(-1.5, "A"), (1.5, "A"), (0.0, "A"), (-40.5, "B"), (40.5, "B")]
    )
    box.create("ask", {"id": "INTEGER", "x": "DOUBLE"}, enumerate([1.7e308, -1e200, 1e-300, 0.0]))
    model = sqlnb.train(box.db, table="t")
    found = flat(model.predict(table="ask", proba=True).to_dicts())
    assert found[:4] == close([0, 1, 0, 1])
    assert found[4:6] == close(found[6:])
    assert model.predict_one({"x": 1.7e308}).probabilities == {"A": 0, "B": 1}
