"""The examples in docs/churn.md and docs/evaluation.md run."""

import numpy as np
import pandas as pd
import pytest
import sqlalchemy
from pages import run_page

import sqlnb


def customers(n):
    """Generated rows with the columns of the Telco sample."""
    rng = np.random.default_rng(0)

    def pick(*values):
        return rng.choice(values, n)

    internet, contract = pick("DSL", "Fiber optic", "No"), pick("Month-to-month", "One year", "Two year")
    tenure, monthly = rng.integers(0, 73, n), rng.uniform(18, 119, n).round(2)
    risk = 2.0 * (contract == "Month-to-month") + 1.5 * (internet == "Fiber optic") - tenure / 15
    services = "OnlineSecurity OnlineBackup DeviceProtection TechSupport StreamingTV StreamingMovies"
    return pd.DataFrame(
        {
            "label": np.where(rng.logistic(size=n) < risk, "Yes", "No"),
            "gender": pick("Female", "Male"),
            "SeniorCitizen": pick(0, 1),
            **{
                name: pick("Yes", "No")
                for name in ("Partner", "Dependents", "PhoneService", "PaperlessBilling")
            },
            "tenure": tenure,
            "MultipleLines": pick("Yes", "No", "No phone service"),
            "InternetService": internet,
            **{
                name: np.where(internet == "No", "No internet service", pick("Yes", "No"))
                for name in services.split()
            },
            "Contract": contract,
            "PaymentMethod": pick("Electronic check", "Mailed check", "Credit card (automatic)"),
            "MonthlyCharges": monthly,
            "TotalCharges": np.where(tenure > 0, (tenure * monthly).round(2), np.nan),
        }
    )


@pytest.mark.engines("postgresql")
def test_churn(box, tmp_path):
    customers(600).to_csv(tmp_path / "telco-churn.csv.gz", index=False)
    url = sqlalchemy.make_url(box.db).set(drivername="postgresql").render_as_string(hide_password=False)
    printed = run_page("docs/churn.md", tmp_path, {"DATABASE_URL": url})
    assert "Cross-validated in 10 folds on 540 rows" in printed[1]
    assert "<svg" in (tmp_path / "churn.html").read_text(encoding="utf-8")

    model = sqlnb.load(tmp_path / "sqlnb.duckdb")
    assert sum(model.class_counts.values()) == 600
    expected = list(model.predict(file=tmp_path / "march.csv", proba=True).to_pandas().p_Yes)
    assert [p for (p,) in box.sql('SELECT "p_Yes" FROM churn_scores ORDER BY id')] == pytest.approx(expected)
    assert list(pd.read_csv(tmp_path / "scores.csv").sort_values("id").p_Yes) == pytest.approx(expected)


def test_evaluation_page(tmp_path):
    assert float(run_page("docs/evaluation.md", tmp_path)[0].split()[0]) > 0.9
    assert (tmp_path / "wine.html").exists()
