"""docs/tags.md, on made-up tickets with the same columns."""

import random
import re

import duckdb
import pandas as pd
import pytest
from pages import run_page

import sqlnb

TOPICS = {
    "billing": "invoice refund card charged",
    "bug": "app crashes error broken",
    "login": "password reset locked account",
    "slow": "wait minutes loading spinner",
}


def tickets(n):
    """Each has two words of each of its topics. One in three also has a word of any topic."""
    rng = random.Random(0)
    shared = ["the", "when", "I", "my", "please", "today", "after", "again"]
    rows = []
    for i in range(n):
        tags = rng.sample(list(TOPICS), rng.choice([1, 1, 2]))
        words = [word for tag in tags for word in rng.choices(TOPICS[tag].split(), k=2)]
        words += rng.sample(shared, rng.randint(1, 5))
        words += rng.sample(" ".join(TOPICS.values()).split(), i % 3 == 0)
        rows.append((i, " ".join(rng.sample(words, len(words))), ",".join(tags)))
    return pd.DataFrame(rows, columns=["id", "text", "tags"])


@pytest.mark.slow
def test_the_page_ends_in_a_view_of_tags(tmp_path):
    rows = tickets(500)
    rows[:400].to_csv(tmp_path / "tickets.csv", index=False)
    rows[400:].drop(columns="tags").to_csv(tmp_path / "incoming.csv", index=False)

    trained, measured, _, _, counted = run_page("docs/tags.md", tmp_path)

    assert "4 labels of tags" in trained and re.search(r',"(login,bug|bug,login)",', trained)
    assert "micro F1" in measured and "Labels, the worst first" in measured
    assert float(re.search(r"--threshold \S+ gives precision (\S+)", measured)[1]) >= 0.9
    with duckdb.connect(tmp_path / "sqlnb.duckdb") as db:
        scored = sqlnb.load(db, "tagger").predict(table="incoming", proba=True).to_pandas()
    p = scored[[f"p_{tag}" for tag in TOPICS]]
    given = (p >= 0.7) | p.eq(p.max(axis=1), axis=0)
    assert counted == str(list(zip(TOPICS, given.sum().tolist(), strict=True)))
