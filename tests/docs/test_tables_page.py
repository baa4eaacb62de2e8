"""docs/tables.md, on a made-up shop."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest
from pages import blocks, run_page

FEATURES = ["orders", "spent", "days_quiet", "channel", "tickets"]


def shop(n):
    """The three tables, with each day as days `ago`. Unhappy customers write tickets, and then stop ordering."""
    rng = np.random.default_rng(0)
    customers, orders, tickets = [], [], []
    for i in range(n):
        joined = int(rng.integers(30, 900))
        left = joined - int(rng.exponential(350))
        customers.append((i, rng.choice(["web", "shop", "advert"])))
        orders += [(i, ago, int(rng.integers(5, 90))) for ago in range(joined, max(left, 0), -25)]
        tickets += [(i, ago) for ago in left + rng.integers(100, size=rng.integers(4)) if ago > 0]
    return {
        "customers": pd.DataFrame(customers, columns=["id", "channel"]),
        "orders": pd.DataFrame(orders, columns=["customer_id", "ago", "amount"]),
        "tickets": pd.DataFrame(tickets, columns=["customer_id", "ago"]),
    }


def load(db, tables):
    for name, frame in tables.items():
        dated = "* EXCLUDE (ago), current_date - ago::INTEGER AS day" if "ago" in frame else "*"
        db.from_df(frame).select(dated).create(name)


def test_features_come_from_before_the_cutoff_and_the_label_from_after():
    tables = shop(60)
    with duckdb.connect() as db:
        load(db, tables)
        db.execute(blocks("docs/tables.md")[0][1])
        found = db.sql(
            "SELECT current_date - cutoff, customer_id, orders, spent, days_quiet, tickets, lapsed FROM history"
        ).fetchall()

    expected = []
    for cutoff in range(0, 361, 90):
        written = tables["tickets"][tables["tickets"].ago.between(cutoff + 1, cutoff + 180)].customer_id
        for customer, orders in tables["orders"].groupby("customer_id"):
            before = orders[orders.ago.between(cutoff + 1, cutoff + 180)]
            lapsed = not orders.ago.between(cutoff - 89, cutoff).any() if cutoff else None
            if len(before):
                facts = len(before), before.amount.sum(), before.ago.min() - cutoff
                expected.append((cutoff, customer, *facts, (written == customer).sum(), lapsed))
    assert sorted(found) == expected and {row[-1] for row in found} == {True, False, None}


@pytest.mark.slow
def test_todays_customers_get_reasons_and_a_half_life_is_judged_on_the_same_rows(tmp_path, cli):
    with duckdb.connect(tmp_path / "sqlnb.duckdb") as db:
        load(db, shop(600))

    _, trained, _, listed, weighed = run_page("docs/tables.md", tmp_path)

    with duckdb.connect(tmp_path / "sqlnb.duckdb") as db:
        sizes = db.sql("SELECT cutoff, count(*) FROM history GROUP BY cutoff ORDER BY cutoff").fetchall()
        [(counted,)] = db.sql("SELECT sum(n) FROM lapse_class_counts").fetchall()
        scored = db.sql("FROM at_risk").df()
    *_, (latest, tested), (_, today) = sizes
    assert counted == sum(n for _, n in sizes[:-1]) and len(scored) == today
    tests = re.findall(r"Evaluated on (\S+) rows.* is (\S+) or later", trained + weighed)
    assert tests == [(str(tested), str(latest))] * 3
    assert float(re.search(r"^ROC AUC +(\S+)", trained, re.M)[1]) > 0.8
    assert len(set(re.findall(r"^log-loss +(\S+)", weighed, re.M))) == 2
    # The baseline is the same only if the tested rows weigh the same.
    assert len(set(re.findall(r"^majority-class baseline +(\S+)", weighed, re.M))) == 1

    assert "days_quiet" in listed
    assert {reason.split()[0] for reason in scored.reason_1.dropna()} <= {*FEATURES}
    staying = scored[~scored.prediction]
    assert staying.reason_1.notna().any() and staying.reason_3.isna().any()
    assert "Refreshed" in cli("refresh", "--model", "lapse").output
