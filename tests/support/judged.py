"""Labelled rows with every kind of feature, and scikit-learn's verdict on predictions for them."""

import random

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

COLUMNS = {
    "id": "INTEGER",
    "label": "VARCHAR",
    "colour": "VARCHAR",
    "size": "DOUBLE",
    "note": "VARCHAR",
    "w": "DOUBLE",
}
KINDS = {"features": [], "categorical": ["colour"], "gaussian": ["size"], "text": ["note"]}


def labelled_rows(n, labels, seed=0):
    rng, rows = random.Random(seed), []
    for i in range(n):
        k = rng.choices(range(len(labels)), range(len(labels) + 1, 1, -1))[0]
        colour = rng.choice([None, "red", "green", "blue", f"own{k}"])
        size = rng.choice([None, *[rng.gauss(k, 1.5)] * 9])
        note = " ".join(rng.choices(["up", "down", "left", "right", "odd", f"word{k}"], k=rng.randrange(4)))
        rows.append((i, labels[k], colour, size, note, rng.choice([0, 0.5, 1, 1, 3])))
    return rows


def frame(n, labels):
    return pd.DataFrame(labelled_rows(n, labels), columns=list(COLUMNS))


def predictions(model, labels, **rows):
    """Each row's label, weight, prediction, and probability of each of `labels`."""
    _, found = model.predict(keep=["label", "w"], proba=True, **rows).fetch()
    chances = [dict(zip(model.classes, row[4:], strict=True)) for row in found]
    return [(*row[:3], [p.get(k, 0.0) for k in labels]) for row, p in zip(found, chances, strict=True)]


def assert_as_sklearn(found, predicted, labels, *, weighted=False):
    actual, weights, chosen, proba = map(np.array, zip(*predicted, strict=True))
    on = {"sample_weight": weights if weighted else None}
    close = lambda x: pytest.approx(x, rel=1e-9, abs=1e-12)  # noqa: E731
    assert found.accuracy == close(metrics.accuracy_score(actual, chosen, **on))
    assert found.balanced_accuracy == close(metrics.balanced_accuracy_score(actual, chosen, **on))
    assert found.macro_f1 == close(metrics.f1_score(actual, chosen, average="macro", **on))
    assert found.log_loss == close(metrics.log_loss(actual, proba, labels=labels, **on))
    assert found.brier == close(metrics.brier_score_loss(actual, proba, labels=labels, **on))
    ranked = proba[:, 1] if len(labels) == 2 else proba
    assert found.roc_auc == close(metrics.roc_auc_score(actual, ranked, multi_class="ovr", **on))
    assert list(found.classes) == labels
    each = metrics.precision_recall_fscore_support(actual, chosen, labels=labels, zero_division=0, **on)
    assert (
        close(np.array(each))
        == np.array([(c.precision, c.recall, c.f1, c.rows) for c in found.classes.values()]).T
    )
    matrix = np.array([list(row.values()) for row in found.confusion.values()])
    assert matrix == close(metrics.confusion_matrix(actual, chosen, labels=labels, **on))
    for k, label in enumerate(labels):
        area = metrics.average_precision_score(actual == label, proba[:, k], **on)
        assert found.classes[label].average_precision == close(area)
    counted = weights if weighted else np.ones(len(actual))
    for least, labelled, accuracy in found.coverage:
        kept = proba.max(axis=1) >= least
        assert labelled == close(counted[kept].sum() / counted.sum())
        assert accuracy == close(counted[kept & (actual == chosen)].sum() / counted[kept].sum())
    if found.positive is not None:
        _assert_thresholds(found, actual == found.positive, proba[:, labels.index(found.positive)], counted)


def _assert_thresholds(found, own, p, weights):
    on = {"sample_weight": weights}
    assert found.average_precision == pytest.approx(metrics.average_precision_score(own, p, **on), rel=1e-9)
    precision, recall, cuts = metrics.precision_recall_curve(own, p, **on)
    precision, recall, chosen = precision[:-1], recall[:-1], []
    for wanted in (0.05, 0.29, 0.5, 0.667, 0.8, 0.9, 1):
        chosen.append(found.threshold(recall=wanted))
        assert chosen[-1].threshold == pytest.approx(cuts[recall >= wanted - 1e-12].max(), rel=1e-9)
        if (enough := precision >= wanted - 1e-12).any():
            chosen.append(found.threshold(precision=wanted))
            assert chosen[-1].recall == pytest.approx(recall[enough].max(), rel=1e-9)
            assert chosen[-1].precision >= wanted - 1e-12
    for one in [*chosen, *found.thresholds]:
        flagged = p >= one.threshold
        hits, claimed = weights[own & flagged].sum(), weights[flagged].sum()
        assert one[1:4] == pytest.approx(
            (hits / claimed, hits / weights[own].sum(), claimed / weights.sum()), 1e-9
        )
    tenths = np.searchsorted(np.arange(1, 10) / 10, p, side="right")
    bands = [tenths == tenth for tenth in np.unique(tenths[weights > 0])]
    means = [[np.average(x[band], weights=weights[band]) for x in (p, own)] for band in bands]
    assert np.array(found.positive_calibration)[:, :2] == pytest.approx(np.array(means), abs=1e-9)
