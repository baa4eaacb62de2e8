"""Counting and scoring a --chars column of short strings, beside CountVectorizer and MultinomialNB.

python benchmarks/characters.py [--rows 1000000]
"""

import argparse

import duckdb
from common import best, header, row
from peer import Peer

import sqlnb
from sqlnb.core.tokens import CHARACTER_RUN

# Two made-up words and a branch number, nearly all different. The label follows the first syllable.
TABLE = """
CREATE TABLE t AS
SELECT
    concat(s[a], s[b], s[c], ' ', s[d], s[e], ' ', hash(i, 6) % 1000) AS text,
    (a + (hash(i, 7) % 5 = 0)::INT) % 10 AS label
FROM (
    SELECT range AS i, $syllables AS s,
        1 + (hash(range, 0) % 80)::INT AS a,
        1 + (hash(range, 1) % 80)::INT AS b,
        1 + (hash(range, 2) % 80)::INT AS c,
        1 + (hash(range, 3) % 80)::INT AS d,
        1 + (hash(range, 4) % 80)::INT AS e
    FROM range($rows)
)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    db = duckdb.connect()
    db.execute(TABLE, {"rows": rows, "syllables": [c + v for c in "bcdfghklmnprstvz" for v in "aeiou"]})
    header("duckdb", "scikit-learn")
    peer = Peer(db, "t", {"analyzer": "char_wb", "ngram_range": (1, CHARACTER_RUN)})
    beside = "CountVectorizer(char_wb), MultinomialNB"

    ours, model = best(lambda: sqlnb.train(db, table="t", chars="text", replace=True), 2)
    theirs, _ = best(lambda: peer.fit(*peer.fetch(training=True)), 1)
    row(f"count {rows:,} short strings", beside, ours, theirs, 2)

    ours, _ = best(lambda: model.predict(table="t", keep=[], into="scored", replace=True), 2)
    theirs, _ = best(lambda: peer.predict(peer.fetch(training=False)[0]), 1)
    row(f"score {rows:,} short strings", beside, ours, theirs, 2)


if __name__ == "__main__":
    main()
