"""docs/deploy.md, on made-up transactions with the same columns."""

import csv
import gzip
import json
import random

import pytest
from dumps import restore
from pages import run_page
from sandbox import SANDBOXES

MERCHANTS = {
    "Computing Other": ["adobe creative cloud", "itunes.com/bill", "dell computers"],
    "Purchases Food": ["asda home shopping", "corner bakery", "online marketplace"],
    "Postage": ["post office counter", "parcel express", "online marketplace"],
}


def transaction(rng, i):
    k = rng.randrange(len(MERCHANTS))
    label = list(MERCHANTS)[k]
    details = {
        "card": f"card {rng.randrange(9)}",
        "vat": rng.choice(["VR", "VZ", "VL"][k:]),
        "unit": f"unit {k}",
    }
    day, amount = f"2019-{1 + i % 12:02}-{1 + i % 28:02}", round(rng.uniform(5, 90 - 30 * k), 2)
    return i, day, rng.choice(MERCHANTS[label]), amount, json.dumps(details), label


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_a_model_is_trained_corrected_promoted_and_rolled_back(box, server, tmp_path):
    rng = random.Random(0)
    with gzip.open(tmp_path / "card-spending.csv.gz", "wt", newline="") as file:
        header = ["id", "day", "merchant", "amount", "details", "label"]
        csv.writer(file).writerows([header, *(transaction(rng, i) for i in range(600))])

    printed = run_page("docs/deploy.md", tmp_path, {"SQLNB_DB": box.db.replace("+psycopg", "")})

    _, _, inserted, _, read, corrected, _, compared, promoted, _ = printed
    assert "Computing Other" in inserted and "Computing Other" in read
    assert "Software" in corrected and "Software" in promoted
    assert "candidate" in compared
    assert box.sql("SELECT COUNT(*) FROM spend_scored") == [(601,)]
    assert box.sql("SELECT feature FROM spend_features") == [("merchant",)]
    assert len(box.sql("SELECT feature FROM candidate_features")) > 1
    box.sql("INSERT INTO spend (id, merchant) VALUES (9000002, 'itunes.com/bill')")
    latest = "SELECT suggested, prediction FROM spend JOIN spend_now USING (id) WHERE id = 9000002"
    assert box.sql(latest) == [("Software", "Software")]

    # The trigger fires as the rows are restored, before the model's own rows are.
    rows = "SELECT id, suggested FROM spend WHERE suggested IS NOT NULL ORDER BY id"
    with SANDBOXES["postgresql"](server("postgresql"), tmp_path) as copy:
        restore(box, copy, tmp_path, "--schema-only")
        restore(box, copy, tmp_path, "--data-only")
        assert copy.sql(rows) == box.sql(rows) == [(9000001, "Computing Other"), (9000002, "Software")]
        assert copy.sql(
            "INSERT INTO spend (id, merchant) VALUES (9000003, 'itunes') RETURNING suggested"
        ) == [("Software",)]
