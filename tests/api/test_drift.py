"""Drift raises the alarm for changed rows, and never for a fresh sample."""

import math

import numpy as np
import pandas as pd
import pytest

import sqlnb
from sqlnb import SqlnbError
from sqlnb.jobs.drift import shifts

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")


def payments(n, seed):
    """With the awkward shapes of real columns: long tails, rare values, outliers and gaps."""
    rng = np.random.default_rng(seed)
    label = (rng.random(n) < 0.2).astype(int)
    lengths = np.minimum(rng.zipf(2, n), 300)
    return pd.DataFrame(
        {
            "amount": rng.lognormal(3 + label, 1),
            "refund": np.where(rng.random(n) < 0.01, rng.lognormal(5, 2, n), 0),
            "plan": np.where(
                rng.random(n) < 0.3 + 0.4 * label, "plus", rng.choice(["basic", None], n, p=[0.9, 0.1])
            ),
            "shop": [f"s{i}" for i in rng.zipf(1.3, n)],
            "note": [
                " ".join(f"w{i}" for i in rng.zipf(1.5, k) + y) for k, y in zip(lengths, label, strict=True)
            ],
            "label": label,
        }
    )


KINDS = {"gaussian": ["amount", "refund"], "categorical": ["plan", "shop"], "text": ["note"]}


@pytest.fixture(scope="module")
def model():
    return sqlnb.train(payments(4000, 0), **KINDS)


def lines(result):
    return {row.pop("column"): row for row in result.to_dicts()}


def alarms(result):
    return {name for name, row in lines(result).items() if row["drifted"]}


@pytest.mark.everywhere
def test_on_each_engine(box):
    types = dict.fromkeys(["amount", "refund"], "DOUBLE") | dict.fromkeys(["plan", "shop", "note"], "VARCHAR")
    past, today = payments(300, 0), payments(100, 1).drop(columns="label")
    today = today.assign(amount=today.amount * 100, shop=["new"] * 90 + [None] * 10)
    for name, rows in {"past": past, "today": today}.items():
        plain = rows.astype(object).where(rows.notna(), None).values.tolist()
        box.create(name, types | {"label": "INTEGER"} if name == "past" else types, plain)
    found = lines(sqlnb.train(box.db, table="past", **KINDS).drift(table="today"))
    assert [name for name, row in found.items() if row["drifted"] is True] == [
        "amount",
        "shop",
        "(predictions)",
    ]
    assert (found["shop"]["unknown"], found["shop"]["missing"]) == (0.9, 0.1)
    elsewhere = lines(sqlnb.train(past, **KINDS).drift(data=today))
    assert found == {name: pytest.approx(row) for name, row in elsewhere.items()}


@pytest.mark.parametrize("n", [1, 30, 6_000])
def test_a_fresh_sample_raises_no_alarm(model, n):
    assert not alarms(model.drift(data=payments(n, n).drop(columns="label")))


@pytest.mark.parametrize("options", [{"priors": "uniform"}, {"counts": ["amount", "refund"], "gaussian": []}])
def test_nor_do_the_training_rows_of_a_small_or_biased_model(options):
    rows = payments(60, 0)
    model = sqlnb.train(rows, **(KINDS | options))
    assert not alarms(model.drift(data=rows)) and not alarms(model.drift(data=payments(3000, 1)))


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("amount", lambda x: x * 100),
        ("amount", lambda x: x / 100),
        ("amount", lambda x: x.where(x.index % 2 == 0)),
        ("plan", lambda x: x.replace({"basic": "starter"})),
        ("plan", lambda x: x.where(x.index % 5 == 0, "plus")),
        ("note", lambda x: x.str.replace("w", "v")),
        ("note", lambda x: x.where(x.index < 0)),
    ],
)
def test_a_changed_column_is_named(model, column, change):
    rows = payments(1000, 1)
    assert alarms(model.drift(data=rows.assign(**{column: change(rows[column])}))) - {"(predictions)"} == {
        column
    }


def test_auto_is_compared_column_by_column():
    model = sqlnb.train(payments(1500, 0)[["amount", "plan", "label"]], auto=True)
    rows = payments(1000, 1)
    assert not alarms(model.drift(data=rows))
    found = lines(model.drift(data=rows.assign(amount=rows.amount * 100)))
    assert {name: row["drifted"] for name, row in found.items()} == {
        "amount": True,
        "plan": False,
        "label": False,
        "(predictions)": True,
    }
    assert found["plan"]["missing"] == pytest.approx(rows.plan.isna().mean())


def test_the_shift_is_the_population_stability_index():
    def rows(a, b):
        return pd.DataFrame({"x": list("aabb"), "label": list("uvuv"), "n": [a, a, b, b]})

    found = sqlnb.train(rows(5e6, 5e6), weight="n").drift(
        query="SELECT if(range < 8e4, 'a', 'b') AS x FROM range(100000)"
    )
    assert lines(found)["x"]["shift"] == pytest.approx(
        0.3 * math.log(0.8 / 0.5) - 0.3 * math.log(0.2 / 0.5), rel=1e-3
    )


def test_chance_alone_is_hardly_ever_certain():
    rng, certain = np.random.default_rng(0), 0
    for _ in range(600):
        shares, (old, new) = (
            rng.dirichlet(np.full(rng.integers(2, 200), 0.3)),
            rng.choice([3, 20, 300, 5000], 2),
        )
        counts = [
            {str(i): n for i, n in enumerate(rng.multinomial(size, shares)) if n} for size in (old, new)
        ]
        certain += shifts.of_values(*counts, old, new, 1).exceeds(shifts.LARGE)
        past = rng.lognormal(0, 2, old)
        z = np.clip((rng.lognormal(0, 2, new) - past.mean()) / past.std(), -shifts.CLIP, shifts.CLIP)
        certain += shifts.of_numbers(z.mean(), (z * z).mean(), old, new).exceeds(shifts.LARGE)
    assert certain <= 1


def test_refusals(model):
    rows = payments(5, 0)
    for given, message in [
        ({"data": rows[:0]}, "no row"),
        ({"data": rows.drop(columns="plan")}, "no column 'plan'"),
        ({"row": {"plan": "plus"}}, "single row"),
    ]:
        with pytest.raises(SqlnbError, match=message):
            model.drift(**given)


def test_the_exit_status_can_fail_a_job(cli, tmp_path):
    rows = payments(300, 0)[["amount", "plan", "label"]]
    rows.to_csv(tmp_path / "past.csv", index=False)
    rows.assign(amount=rows.amount * 100).to_csv(tmp_path / "cents.csv", index=False)
    cli("train", "--file", "past.csv")
    assert cli("drift", "--file", "past.csv").stdout.startswith("column,shift,unknown,missing,drifted\n")
    assert "Drift in 'amount'" in cli("drift", "--file", "cents.csv", "--format", "table", status=3).stderr


def spending(n, seed):
    """Amounts whose few outliers make the deviation far larger than the mean."""
    rng = np.random.default_rng(seed)
    label = rng.integers(4, size=n)
    amount = rng.lognormal(2 + label, 0.7) * np.where((label == 3) & (rng.random(n) < 0.005), 300, 1)
    return pd.DataFrame({"amount": amount, "age": rng.normal(40, 10, n), "label": [f"k{k}" for k in label]})


NARROWED = {
    "all 0": ("amount", lambda x: 0 * x),
    "in hundreds": ("amount", lambda x: x / 100),
    "at its mean": ("amount", lambda x: 0 * x + x.mean()),
    "at a mean that all classes share": ("age", lambda x: 0 * x + x.mean()),
}


@pytest.mark.slow(but="duckdb")
def test_narrowed_numbers_and_a_renamed_class_on_each_engine(box):
    types = {"amount": "DOUBLE", "age": "DOUBLE", "label": "VARCHAR"}
    rows = spending(400, 1)
    broken = rows.assign(amount=rows.amount / 100, age=40.0, label=rows.label.replace("k0", "fuel"))
    respelled = rows.assign(label=rows.label.str.upper().where(rows.index % 4 > 0, ""))
    for name, some in {"past": spending(2000, 0), "broken": broken, "respelled": respelled}.items():
        box.create(name, types, some.values.tolist())
    model = sqlnb.train(box.db, table="past")
    found = lines(model.drift(table="broken"))
    assert all(found[name]["drifted"] for name in types)
    assert found["label"]["unknown"] == pytest.approx((rows.label == "k0").mean())
    found = lines(model.drift(table="respelled"))
    assert not any(row["drifted"] for row in found.values())
    assert (found["label"]["unknown"], found["label"]["missing"]) == (0, 0.25)


@pytest.mark.parametrize("auto", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_numbers_that_have_narrowed_are_named(auto):
    model, rows = sqlnb.train(spending(2000, 0), auto=auto), spending(500, 1)
    assert not alarms(model.drift(data=rows[rows.amount < 1000]))  # Only the outliers are gone.
    for column, change in list(NARROWED.values())[: 3 if auto else None]:
        found = alarms(model.drift(data=rows.assign(**{column: change(rows[column])})))
        assert found - {"(predictions)"} == {column}


def test_a_rare_class_that_was_a_number_is_now_a_word(tmp_path):
    rows = spending(3000, 0).assign(label=lambda rows: (rows.index % 100 == 0).astype(int))
    model = sqlnb.train(rows)
    rows.assign(label=rows.label.map({0: "0.0", 1: "fraud"})).to_csv(tmp_path / "renamed.csv", index=False)
    found = lines(model.drift(file=tmp_path / "renamed.csv"))["label"]
    assert found["drifted"] and found["unknown"] == pytest.approx(0.01)
    assert alarms(model.drift(data=rows.assign(label=1 - rows.label))) == {"label"}
    assert "label" not in lines(model.drift(data=rows.assign(label=None)))


def test_merchants_come_and_go_but_a_broken_column_of_them_is_named():
    def purchases(seed):
        ranks = np.random.default_rng(seed).zipf(1.15, 6000) % 400
        return pd.DataFrame({"merchant": [f"m{rank}" for rank in ranks], "label": ranks % 2})

    model, rows = sqlnb.train(purchases(0)), purchases(1)
    renamed = rows.merchant.replace({f"m{rank}": f"new{rank}" for rank in (2, 5, 9, 20)})
    found = lines(model.drift(data=rows.assign(merchant=renamed)))["merchant"]
    assert found["shift"] > shifts.LARGE and not found["drifted"]
    for broken in (
        rows.merchant.where(rows.index % 2 == 0, rows.merchant + " ltd"),
        rows.merchant.where(rows.index % 5 > 0, "other"),
        rows.merchant.where(rows.index % 10 > 0),
    ):
        assert "merchant" in alarms(model.drift(data=rows.assign(merchant=broken)))


@pytest.mark.parametrize("label", ["?", ["a"]], ids=["placeholder", "list"])
def test_what_stands_in_for_a_label_is_no_renamed_class(label):
    rows = pd.DataFrame({"x": list("uvw") * 100, "y": list("ab") * 150})
    assert [
        row["drifted"] for row in sqlnb.train(data=rows).drift(data=rows.assign(y=[label] * 300)).to_dicts()
    ] == [False] * 2
