"""docs/churn.md, on made-up customers with the same columns."""

import csv
import gzip
import random

import pytest
from oracle import close
from pages import run_page

YES_OR_NO = """Partner Dependents PhoneService MultipleLines OnlineSecurity OnlineBackup DeviceProtection TechSupport
    StreamingTV StreamingMovies PaperlessBilling"""


def customer(rng):
    left = rng.random() < 0.3
    tenure, monthly = rng.randint(1, 25 if left else 72), round(rng.uniform(20, 110), 2)
    return {
        "label": "Yes" if left else "No",
        "gender": rng.choice(["Female", "Male"]),
        "SeniorCitizen": rng.randint(0, 1),
        **{name: rng.choice(["Yes", "No"]) for name in YES_OR_NO.split()},
        "tenure": tenure,
        "InternetService": rng.choice(["DSL", "Fiber optic", "No"]),
        "Contract": rng.choice(["Month-to-month", "One year", "Two year"][: 3 - left]),
        "PaymentMethod": rng.choice(["Electronic check", "Mailed check"]),
        "MonthlyCharges": monthly,
        "TotalCharges": round(tenure * monthly, 2),
    }


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_the_page_ends_in_scores_on_postgresql(box, tmp_path):
    rng = random.Random(0)
    rows = [customer(rng) for _ in range(900)]
    with gzip.open(tmp_path / "telco-churn.csv.gz", "wt", newline="") as file:
        csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
    types = {name: {str: "VARCHAR", int: "INTEGER", float: "DOUBLE"}[type(x)] for name, x in rows[0].items()}
    box.create("customers", types, [row.values() for row in rows[:20]])

    run_page("docs/churn.md", tmp_path, {"PG_URL": box.db})

    assert box.sql("SELECT SUM(n) FROM churn_class_counts") == [(900,)]
    exported = sorted(row[-1] for row in box.sql((tmp_path / "churn.sql").read_text()))
    assert len(exported) == 20
    assert exported == close(sorted(p for (p,) in box.sql('SELECT "p_Yes" FROM churn_scores')))
    assert "<svg" in (tmp_path / "churn.html").read_text(encoding="utf-8")
