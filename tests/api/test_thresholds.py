"""`predict` flags the rows that `evaluate` promised, where probabilities crowd near 1 and where they tie."""

import re
import shlex

import pandas as pd
import pytest

import sqlnb

pytestmark = pytest.mark.filterwarnings("ignore::sqlnb.SqlnbWarning")

COLUMNS = {"id": "INTEGER", "buy": "INTEGER", "hello": "INTEGER", "label": "VARCHAR"}
PAST = [(0, 3, 0, "junk mail"), (1, 0, 3, "good")]
#: Each "buy" multiplies the odds by 4. Junk has 24 or more, and so is within 4e-15 of certain.
LATER = [(n, n, 0, "junk mail" if n >= 24 else "good") for n in range(18, 30)]


@pytest.mark.slow(but="duckdb")
@pytest.mark.parametrize("aim", [{"precision": 1}, {"recall": 1}])
def test_a_threshold_near_1_flags_the_promised_rows_by_every_route(box, aim):
    box.create("past", COLUMNS, PAST)
    box.create("later", COLUMNS, LATER)
    model = sqlnb.train(box.db, table="past", features=[], counts=["buy", "hello"])
    chosen = model.evaluate(table="later", positive="junk mail").threshold(**aim)
    assert (chosen.precision, chosen.recall, chosen.flagged) == (1, 1, 0.5)
    options = {"table": "later", "keep": "id", "positive": "junk mail", "threshold": chosen.threshold}
    model.predict(view="flagged", **options)
    exported = model.export("sql", **options)
    for found in (model.predict(**options).fetch()[1], box.sql("SELECT * FROM flagged"), box.sql(exported)):
        assert {row[0] for row in found if row[1] == "junk mail"} == set(range(24, 30))


def test_the_printed_options_flag_the_promised_rows(cli, tmp_path):
    for name, rows in {"past": PAST, "later": LATER}.items():
        pd.DataFrame(rows, columns=list(COLUMNS)).to_csv(tmp_path / f"{name}.csv", index=False)
    cli("train", "past.csv", "--counts", "buy,hello", "--exclude", "id")
    printed = re.search("(--positive .*) gives", cli("evaluate", "later.csv", "--precision", "1").stdout)[1]
    assert cli("predict", "later.csv", "--keep", "id", *shlex.split(printed)).stdout.count("junk mail") == 6


@pytest.fixture(scope="module")
def tenths():
    """Rows whose probabilities are round numbers but for rounding. Two columns each give every tenth."""
    cells = [(f"v{k}", "ab"[i < k]) for k in range(1, 10) for i in range(10)]
    rows = pd.DataFrame(
        [(x, None, label) for x, label in cells] + [(None, z, label) for z, label in cells * 3],
        columns=["x", "z", "label"],
    )
    model = sqlnb.train(rows, alpha=0)
    return rows, model, model.evaluate(data=rows, positive="b")


def test_the_tables_count_a_probability_that_is_rounded_down(tenths):
    rows, model, found = tenths
    flagged = {one.threshold: one.flagged for one in found.thresholds}
    labelled = {one.min_probability: one.labelled for one in found.coverage}
    for k in range(6, 10):
        assert flagged[k / 10] == pytest.approx((10 - k) / 9)
        assert labelled[k / 10] == pytest.approx(2 * (10 - k) / 9)
        kept = model.predict(data=rows, min_probability=k / 10).to_pandas().prediction.notna()
        assert kept.mean() == pytest.approx(labelled[k / 10])


def test_no_threshold_parts_rows_that_only_rounding_tells_apart(tenths):
    *_, found = tenths
    shares = {round(9 * found.threshold(recall=n / 100).flagged, 9) for n in range(1, 101)}
    assert shares == set(range(1, 10))
