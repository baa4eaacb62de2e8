"""The kind that a column gets when no option names it."""

import random

import pytest
from sandbox import TRANSACTIONAL

import sqlnb


def kinds_table(n):
    rng = random.Random(0)
    columns = {
        "serial": ("INTEGER", lambda i: i + i // 9, None),
        "customerID": ("INTEGER", lambda i: i * 1009, None),
        "code": ("VARCHAR", lambda i: f"c-{i}", None),
        "empty": ("VARCHAR", lambda i: None, None),
        "paid": ("INTEGER", lambda i: i * 1009, "gaussian"),
        "shop_id": ("INTEGER", lambda i: i % 7, "categorical"),
        "whole": ("DOUBLE", lambda i: i % 20, "categorical"),
        "many": ("INTEGER", lambda i: i % 21, "gaussian"),
        "late_fraction": ("DOUBLE", lambda i: 0.5 if i == n - 1 else i % 3, "gaussian"),
        "late_values": ("INTEGER", lambda i: 0 if i < n - 30 else i, "gaussian"),
        "late_start": ("INTEGER", lambda i: None if i < n - 30 else i % 2, "categorical"),
        "phrase": ("VARCHAR", lambda i: f"one of a few phrases {i % 5}", "categorical"),
        "note": ("VARCHAR", lambda i: "none" if i < 0.4 * n else f"note {i} has five tokens", "text"),
        "y": ("VARCHAR", lambda i: "AB"[i > n / 2], None),
    }
    rows = [[value(i) for _, value, _ in columns.values()] for i in range(n)]
    kinds = {name: kind for name, (*_, kind) in columns.items() if kind}
    return {name: sql_type for name, (sql_type, *_) in columns.items()}, rows, rng.sample(rows, n), kinds


@pytest.mark.parametrize("n", [100, 2600])
def test_kinds_do_not_depend_on_the_order_of_rows(box, n):
    columns, *orders, kinds = kinds_table(n)
    for name, rows in zip(("in_order", "shuffled"), orders, strict=True):
        box.create(name, columns, rows)
        model = sqlnb.train(box.db, table=name)
        assert model.features == kinds
        assert list(model.left_out) == ["serial", "customerID", "code", "empty"]
        assert "identifier; --gaussian" in model.left_out["serial"]


@pytest.mark.engines(*TRANSACTIONAL)
def test_keys_and_dates_are_left_out_until_named(box):
    box.sql("CREATE TABLE t (k INTEGER PRIMARY KEY, day DATE, x INTEGER, y INTEGER)")
    box.sql("INSERT INTO t VALUES (5, '2020-01-02', 1, 0), (90, '2020-01-03', 1, 1)")
    assert list(sqlnb.train(box.db, table="t").left_out) == ["k", "day"]
    model = sqlnb.train(box.db, table="t", features=["k", "DAY"], replace=True)
    assert model.features == {"k": "gaussian", "day": "categorical"}
    assert model.predict_one({"day": "2020-01-03"}).prediction == 1
