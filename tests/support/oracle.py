"""Made-up data, and comparisons to 1e-9."""

import random

import pytest

WORDS = "ripe plum pear fig rusty nail bolt Crème хорошо 好 吃 x1 the a of".split()  # noqa: SIM905

MIXED = {
    "id": "INTEGER",
    "colour": "VARCHAR",
    "size": "INTEGER",
    "x": "DOUBLE",
    "body": "VARCHAR",
    "y": "VARCHAR",
}
KINDS = {"categorical": ["colour", "size"], "gaussian": ["x"], "text": ["body"], "exclude": ["id"]}


def close(expected):
    """Equal to `expected`, its numbers to within 1e-9."""
    if isinstance(expected, dict):
        return {key: close(value) for key, value in expected.items()}
    if isinstance(expected, tuple):
        return tuple(map(close, expected))
    return expected if isinstance(expected, str) else pytest.approx(expected, rel=1e-9, abs=1e-9)


def mixed_rows(n, seed=0, labels="ABC", missing=0.1, first_id=0):
    """Rows of MIXED, in which every feature says something about the label."""
    rng, rows = random.Random(seed), []
    for i in range(n):
        label = labels[i % len(labels)]
        k = ord(label) % 4
        cells = [
            rng.choice(["grey", "red", "blue", "green", "teal"][: k + 2]),
            rng.randint(0, 2 + k),
            rng.gauss(k, 1 + k / 2),
            " ".join(rng.choices(WORDS[k : k + 11], k=rng.randint(0, 7))),
        ]
        rows.append((first_id + i, *(None if rng.random() < missing else cell for cell in cells), label))
    return rows


def probabilities(model, table="ask", **options):
    """Every row's class probabilities, in order of id, as one list."""
    rows = model.predict(table=table, keep=["id"], proba=True, **options).to_dicts()
    return flat(rows)


def flat(rows):
    return [
        p
        for row in sorted(rows, key=lambda row: row["id"])
        for name, p in row.items()
        if name.startswith("p_")
    ]
