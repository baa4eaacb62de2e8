"""docs/routing.md, on made-up messages with the same columns."""

import random
import re

import pandas as pd
import pytest
from pages import run_page

TOPICS = {
    "card_arrival": "new card still not arrived waiting post",
    "pin_blocked": "pin blocked locked wrong tries unblock code",
    "exchange_rate": "exchange rate currency euros dollars convert abroad",
}
MISLABELLED = "pin blocked locked wrong tries unblock"


def messages(topics, n):
    """One message in ten has only the words that all topics share, so that no model can be sure of it."""
    rng = random.Random(0)
    shared = ["hello", "can", "you", "help", "my", "has", "please", "today", "thanks", "the"]
    rows = []
    for i in range(n):
        label = rng.choice(list(topics))
        words = rng.sample(shared, 4) + rng.sample(topics[label].split(), 4 if i % 10 else 0)
        rows.append((label, " ".join(rng.sample(words, len(words)))))
    return pd.DataFrame([*rows, ("exchange_rate", MISLABELLED)], columns=["label", "text"])


@pytest.mark.slow
@pytest.mark.engines("postgresql")
def test_sure_tickets_are_routed_and_the_rest_are_left_blank(box, cli, tmp_path):
    messages(TOPICS, 400).to_csv(tmp_path / "banking77.csv.gz", index=False)

    measured, surest, _ = run_page("docs/routing.md", tmp_path, {"SQLNB_DB": box.db.replace("+psycopg", "")})

    line = r"--min-probability \S+ keeps a prediction for (\S+)% of the rows, and (\S+)% of those are right"
    kept, right = map(float, re.search(line, measured).groups())
    assert 80 < kept < 100 and right >= 97
    assert surest.splitlines()[1].startswith(f"exchange_rate,{MISLABELLED},pin_blocked,")
    assert pd.read_csv(tmp_path / "wrong.csv").probability.is_monotonic_decreasing
    assert box.sql("SELECT queue FROM tickets ORDER BY id") == [("card_arrival",), (None,)]

    # A topic with no class is routed by the words that it shares, until `other` has examples of it.
    stray = "INSERT INTO tickets (text) VALUES ('mortgage loan offer still not arrived') RETURNING queue"
    assert box.sql(stray) == [("card_arrival",)]
    topics = {**TOPICS, "other": "mortgage loan offer still not arrived house"}
    messages(topics, 400).to_csv(tmp_path / "more.csv", index=False)
    cli("train", "more.csv", "--model", "router", "--auto", "--replace", "--db", box.db)
    assert box.sql(stray) == [(None,)]
    assert box.sql(
        """SELECT prediction, probability > 0.9
        FROM router_predict_row('{"text": "mortgage loan offer still not arrived"}')"""
    ) == [("other", True)]
