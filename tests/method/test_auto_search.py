"""What --auto learns, on made-up data whose truth is known. None of it depends on the engine."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

import sqlnb
from sqlnb.choose.auto import fitting
from sqlnb.choose.auto.candidates import CombinationCandidate, Partition, Sample
from sqlnb.choose.auto.counting import Counter
from sqlnb.choose.auto.cuts import Histogram


def chances(model, frame, label):
    return model.predict(data=frame, keep=[], proba=True).to_pandas()[f"p_{label}"].to_numpy()


def test_the_fit_reaches_the_constrained_optimum():
    chance = np.random.default_rng(0)
    labels = chance.integers(3, size=300)
    rows = Counter(Sample([], labels, chance.uniform(0.5, 2, 300), np.ones(3), 300)).first_rows(300)
    signal = np.array([1, 0.5, -1])[:, None, None] * (rows.truth[1:] - rows.truth[0])
    evidence = (chance.normal(size=(3, 2, 300)) + signal).astype(np.float32)

    def loss(x):
        scores = np.vstack(
            [np.zeros(300), np.tensordot(x[:3], evidence, 1) + (rows.prior_log_odds + x[3:])[:, None]]
        )
        penalty = x[:3] @ x[:3] + fitting.OFFSET_RIDGE * x[3:] @ x[3:]
        return rows.sample_weight @ (logsumexp(scores, axis=0) - scores[labels, range(300)]) + penalty / 2

    best = minimize(loss, np.zeros(5), bounds=[(0, None)] * 3 + [(None, None)] * 2)
    found = fitting.fit(rows, evidence, ridge=1)
    assert found.weights[2] == 0
    assert [*found.weights, *found.offsets] == pytest.approx(best.x, abs=2e-3)


def test_a_row_is_left_out_of_its_own_evidence():
    chance = np.random.default_rng(0)
    labels, a, b = chance.integers(3, size=(3, 40))
    weights = chance.uniform(0.2, 1.8, 40)
    weights /= weights.mean()
    totals = np.bincount(labels, weights)
    counter = Counter(Sample([], labels, weights, totals, 40))
    counter.add_partition(Partition(0), a)
    counter.add_partition(Partition(1), b)
    [found] = counter.evidence(
        [CombinationCandidate((Partition(0), Partition(1)), 1, 2.0)], counter.first_rows(40)
    )
    for i in range(40):
        wider = (a == a[i]) & (np.arange(40) != i)
        expected = np.bincount(labels, weights * wider) + 2 * totals / 40
        logs = np.log(np.bincount(labels, weights * wider * (b == b[i])) / (expected / expected.sum()) + 2)
        assert found[:, i] == pytest.approx(logs[1:] - logs[0], abs=1e-4)


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1, 1e15, 1e99])
def test_cuts_put_each_row_in_the_bin_that_the_search_gave_it(scale):
    chance = np.random.default_rng(0)
    values = np.append(chance.normal(size=900), [1, np.nextafter(1, 2)] * 50) * scale
    histogram = Histogram(values, (values > scale).astype(int), np.ones(1000))
    for starts in (histogram.by_entropy(8), histogram.by_quantile(64)):
        assert list(np.digitize(values, histogram.cuts(starts))) == list(histogram.codes(starts))


def test_copies_of_a_column_do_not_count_twice():
    chance = np.random.default_rng(0)
    x = chance.normal(size=3000)
    frame = pd.DataFrame({f"x{i}": x + chance.normal(scale=0.01, size=3000) for i in range(5)})
    frame["y"] = (chance.random(3000) < expit(x - 1)).astype(int)
    auto, plain = (chances(sqlnb.train(frame, auto=auto), frame, 1) for auto in (True, False))
    assert np.abs(auto - expit(x - 1)).mean() < 0.03 < 0.12 < np.abs(plain - expit(x - 1)).mean()


def test_a_large_table_finds_columns_that_tell_nothing_apart_and_keeps_a_rare_class_calibrated():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(chance.normal(size=(120_000, 6))).add_prefix("x")
    truth = np.where(frame.x1 * frame.x4 > 0, 0.03, 0.002)
    model = sqlnb.train(frame.assign(y=(chance.random(len(frame)) < truth).astype(int)), auto=True)
    assert np.abs(chances(model, frame, 1) - truth).mean() < 0.004


def test_noise_gives_nearly_the_classes_shares():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(chance.normal(size=(600, 10))).add_prefix("x").assign(y=[0, 0, 1] * 200)
    with warnings.catch_warnings(action="ignore"):
        model = sqlnb.train(frame[:300], auto=True)
    assert np.abs(chances(model, frame[300:], 1) - 1 / 3).mean() < 0.06


def test_weights_that_are_tallies_count_as_separate_rows():
    cells = itertools.product("ab", "ab", (0, 1))
    frame = pd.DataFrame([(a, b, y, 80 if (a == b) == y else 20) for a, b, y in cells], columns=[*"aby", "n"])
    found = chances(sqlnb.train(frame, weight="n", auto=True), frame, 1)
    assert found == pytest.approx(np.where(frame.a == frame.b, 0.8, 0.2), abs=0.04)


@pytest.mark.parametrize("scale", [1e-6, 1000])
def test_other_weights_may_have_any_scale(scale):
    chance = np.random.default_rng(0)
    frame = pd.DataFrame({"x": chance.normal(size=400), "w": chance.integers(1, 4, size=400)})
    frame["y"] = (chance.random(400) < expit(2 * frame.x - 1)).astype(int)
    usual, scaled = (sqlnb.train(frame.assign(w=frame.w * k), weight="w", auto=True) for k in (1, scale))
    assert chances(scaled, frame, 1) == pytest.approx(chances(usual, frame, 1), abs=0.02)


def test_word_order_and_ready_tokens_are_used():
    chance = np.random.default_rng(0)
    order, tag = chance.integers(2, size=(2, 300))
    notes = [f"{['dog bites man', 'man bites dog'][k]} on day {i}" for i, k in enumerate(order)]
    frame = pd.DataFrame(
        {"note": notes, "tags": [[["old hat", "new"][k], "any"] for k in tag], "y": 2 * order + tag}
    )
    model = sqlnb.train(frame, auto=True)
    assert model.features == {"note": "blended text", "tags": "blended text"}
    assert model.predict_one({"note": "man bites dog", "tags": ["old hat"]}).probabilities[2] > 0.9


def test_text_is_found_in_a_table_that_starts_with_repeats():
    notes = ["no note was left"] * 1000 + [
        f"this one is really quite {['bad', 'good'][i % 2]} number {i}" for i in range(2000)
    ]
    assert sqlnb.train(pd.DataFrame({"note": notes, "y": [0, 1] * 1500}), auto=True).features == {
        "note": "blended text"
    }


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"x": [1.5, 2.5], "y": [0, 1]}, {}),
        ({"x": [1.5] * 6, "y": [0, 1] * 3}, {}),
        ({"x": [1e308, -1e308, 1e-308, np.inf, np.nan, 0] * 4, "y": [0, 1, 2] * 8}, {}),
        ({"x": [0.5, np.nan] * 10, "y": [0, 1] * 9 + [2, None]}, {}),
        ({"x": ["", "?", None, "!"], "y": [0, 1] * 2}, {"text": ["x"]}),
        ({"x": ["one", None, None, None], "y": [0, 1] * 2}, {"text": ["x"]}),
        ({"x": [np.nan] * 4, "y": [0, 1] * 2}, {"binned": ["x"]}),
        ({"x": [True, False, None] * 5, "z": range(15), "y": range(15)}, {"counts": ["z"]}),
    ],
)
@pytest.mark.parametrize("auto", [True, False])
def test_degenerate_tables_give_finite_probabilities(columns, options, auto):
    frame = pd.DataFrame(columns)
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", sqlnb.SqlnbWarning)
        model = sqlnb.train(frame, auto=auto, **options)
        found = model.predict(data=frame, keep=[]).to_pandas().probability
    assert len(found) == len(frame)
    assert found.between(1 / len(model.classes) - 1e-9, 1).all()


def test_one_class_is_refused():
    with pytest.raises(sqlnb.SqlnbError, match="only one class"):
        sqlnb.train(pd.DataFrame({"x": [1.5, 2.5], "y": [0, 0]}), auto=True)


@pytest.mark.parametrize("seed", range(4))
def test_strings_of_noise_cannot_read_the_label_from_a_rows_absence(seed):
    chance = np.random.default_rng(seed)
    x = chance.normal(size=1200)
    shops = [
        f"shop {i}" for i in np.where(chance.random(1200) < 0.9, chance.integers(6, size=1200), range(1200))
    ]
    frame = pd.DataFrame({"x": x, "shop": shops, "y": (chance.random(1200) < expit(2 * x - 2)).astype(int)})
    found = chances(sqlnb.train(frame[:900], auto=True), frame[900:], 1)
    assert np.abs(found - expit(2 * x[900:] - 2)).mean() < 0.06
