"""Where a model only remembers each customer's label, `evaluate` says what it is worth on new customers."""

import json
import random
import warnings

import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbWarning

COLUMNS = {
    "order_id": "INTEGER",
    "customer_id": "INTEGER",
    "town": "VARCHAR",
    "job": "VARCHAR",
    "amount": "DOUBLE",
    "label": "VARCHAR",
}


def orders(customers=100, each=4, *, signal=0.0, pure=True):
    """Round after round, an order of each customer. Only `signal` ties an amount to a label."""
    rng = random.Random(0)
    people = [
        (f"t{rng.randrange(customers)}", f"j{rng.randrange(customers)}", rng.random() < 0.5)
        for _ in range(customers)
    ]
    rows = []
    for i in range(customers * each):
        town, job, left = people[i % customers]
        left = left if pure else rng.random() < 0.2 + 0.6 * left
        rows.append((i, i % customers, town, job, rng.gauss(signal * left, 1), "yes" if left else "no"))
    return pd.DataFrame(rows, columns=list(COLUMNS))


@pytest.mark.slow(but="duckdb")
def test_on_each_engine(box):
    box.create("orders", COLUMNS, orders().values.tolist())
    with pytest.warns(SqlnbWarning, match="--group-by customer_id") as caught:
        found = sqlnb.cross_validate(box.db, table="orders", folds=2)
    with warnings.catch_warnings(action="error"):
        grouped = sqlnb.cross_validate(box.db, table="orders", folds=2, group_by="customer_id")
    assert found.roc_auc > 0.9 and grouped.roc_auc < 0.65
    assert found.new_groups == (
        "customer_id",
        pytest.approx(grouped.accuracy),
        pytest.approx(grouped.roc_auc),
    )
    assert any(f"ROC AUC is {grouped.roc_auc:.2f}" in str(one.message) for one in caught)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
@pytest.mark.parametrize(
    "options",
    [{"exclude": "email"}, {"exclude": "email", "auto": True, "folds": 2}, {"split_by": "order_id"}],
)
def test_other_columns_remember_the_customer(options):
    rows = orders().assign(customer_id=lambda rows: rows.customer_id.map("{}@example.org".format))
    found = sqlnb.cross_validate(rows.rename(columns={"customer_id": "email"}), **options)
    assert found.new_groups.column == "email" and found.new_groups.roc_auc < 0.65


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
@pytest.mark.parametrize("order", [["order_id"], ["customer_id"], ["label", "order_id"]])
def test_in_any_order_of_more_customers_than_the_first_rows_show(order):
    found = sqlnb.cross_validate(orders(2500, 3).sort_values(order), folds=2, exclude="customer_id")
    assert found.new_groups.column == "customer_id"


@pytest.mark.slow
def test_a_stored_model_that_has_seen_the_customers_or_has_not(cli, tmp_path):
    rows = orders(300, 6, signal=1)
    for split, held_out in {"orders": rows.order_id >= 900, "customers": rows.customer_id >= 200}.items():
        rows[~held_out].to_csv(tmp_path / "train.csv", index=False)
        rows[held_out].to_csv(tmp_path / "test.csv", index=False)
        cli("train", "train.csv", "--features", "town,job,amount", "--replace")
        result = cli("evaluate", "test.csv", "--format", "json")
        new = json.loads(result.stdout)["new_groups"]
        assert ("--group-by customer_id" in result.stderr) == (split == "orders") == (new is not None)


@pytest.mark.parametrize(
    "rows",
    [{"pure": False}, *(pytest.param(rows, marks=pytest.mark.slow) for rows in ({"each": 1}, {"signal": 6}))],
)
def test_nothing_is_said_if_labels_vary_or_customers_do_not_return_or_the_model_is_good(rows):
    with warnings.catch_warnings(action="error"):
        assert sqlnb.cross_validate(orders(**rows), folds=2).new_groups is None


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
def test_an_id_of_bytes_that_are_no_text(box):
    kind = {"postgresql": "BYTEA", "mysql": "BINARY(3)", "mariadb": "BINARY(3)"}.get(box.engine, "BLOB")
    rows = orders().assign(customer_id=lambda rows: [bytes([255, 0, 128 + i]) for i in rows.customer_id])
    box.create("orders", COLUMNS | {"customer_id": kind}, rows.values.tolist())
    found = sqlnb.cross_validate(box.db, table="orders", folds=2, features="town,job,amount")
    assert found.new_groups.column == "customer_id" and found.new_groups.roc_auc < 0.65


@pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")
def test_a_model_is_no_better_for_noise_that_hides_the_copies(duck):
    duck.create("t", COLUMNS, orders().values.tolist())
    kinds = {"table": "t", "categorical": "town,job"}
    models = [sqlnb.train(duck.db, model=name, features=name, **kinds) for name in ("amount", "town")]
    noisy, plain = sqlnb.compare(models, table="t", folds=5).evaluations.values()
    assert noisy.split == plain.split != ""
    assert abs(noisy.roc_auc - plain.roc_auc) < 0.05


@pytest.mark.engines("duckdb", "postgresql")
def test_a_column_that_no_model_reads_may_fail(box):
    box.create("t", COLUMNS, orders(signal=3, pure=False).values.tolist())
    box.sql(
        "CREATE VIEW v AS SELECT amount, label, CAST(town AS INTEGER) AS broken FROM t WHERE order_id > 0"
    )
    model = sqlnb.train(box.db, table="t", features="amount")
    assert model.evaluate(table="v").roc_auc > 0.9
