"""docs/fraud.md, on made-up payments with the same columns."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest
from pages import run_page

import sqlnb


def payments(n):
    """Fraud is a large amount, or a payment at one of two bad terminals."""
    rng = np.random.default_rng(0)
    terminal, amount = rng.integers(60, size=n), rng.gamma(3, 20, n).round(2)
    large = rng.random(n) < 0.04
    return pd.DataFrame(
        {
            "id": range(n),
            "at": pd.Timestamp("2018-05-01")
            + pd.to_timedelta(np.sort(rng.integers(90 * 86_400, size=n)), "s"),
            "customer_id": rng.integers(200, size=n),
            "terminal_id": terminal,
            "amount": amount + 250 * large,
            "label": (large | (terminal < 2) & (rng.random(n) < 0.7)).astype(int),
        }
    )


@pytest.mark.slow
def test_the_page_ends_in_a_view_and_a_drift_check(tmp_path):
    payments(3000).to_csv(tmp_path / "card-fraud.csv.gz", index=False)

    _, compared, chosen, _, flagged, steady, cents = run_page("docs/fraud.md", tmp_path)

    assert "tuned beside plain" in compared and "'at' is 2018-07-0" in compared
    assert float(re.search(r"--positive 1 --threshold \S+ gives precision (\S+)", chosen)[1]) >= 0.8
    with duckdb.connect(tmp_path / "sqlnb.duckdb") as db:
        scored = sqlnb.load(db, "tuned").predict(table="incoming", proba=True).to_pandas()
    assert flagged == f"[({(scored.p_1 >= 0.25).sum()},)]" != "[(0,)]"
    assert (
        "true" not in steady and re.search(r"^amount,.*,true$", cents, re.M) and cents.endswith("status 3\n")
    )
