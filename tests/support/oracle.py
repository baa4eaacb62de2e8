"""Made-up data, what scikit-learn makes of it, and comparisons to 1e-9."""

import random

import numpy as np
import pytest

WORDS = "ripe plum pear fig rusty nail bolt Crème хорошо 好 吃 x1 the a of".split()  # noqa: SIM905

COLOURS = {"colour": "VARCHAR", "y": "VARCHAR"}
#: At alpha 1, red is A with probability 18/23.
COLOUR_ROWS = [("red", "A"), ("red", "A"), ("blue", "A"), ("blue", "B")]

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
    return expected if isinstance(expected, str | None) else pytest.approx(expected, rel=1e-9, abs=1e-9)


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


def textbook(rows, asked, *, priors=None, **tokens):
    """What `probabilities` must give for `asked` after training on `rows` of MIXED with KINDS.

    scikit-learn fits each column alone, on the rows that have a value in it. `tokens` is for its CountVectorizer.
    """
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

    sizes = np.unique([row[-1] for row in rows], return_counts=True)[1]
    joint = np.tile(np.array(priors or sizes + 1, dtype=float), (len(asked), 1))
    for j, name in list(enumerate(MIXED))[1:-1]:
        seen, labels = zip(*[(row[j], row[-1]) for row in rows if row[j] is not None], strict=True)
        values = sorted(set(seen))
        if name == "body":
            peer, encode = (
                MultinomialNB(fit_prior=False),
                CountVectorizer(token_pattern=r"\S+", **tokens).fit(seen).transform,
            )
        elif name == "x":
            peer, encode = GaussianNB(priors=np.ones(len(sizes)) / len(sizes)), np.vstack
        else:
            peer, encode = CategoricalNB(fit_prior=False), np.array(values).searchsorted
        known = [
            i
            for i, row in enumerate(asked)
            if row[j] in values or (row[j] is not None and name in ("x", "body"))
        ]
        peer.fit(encode(seen).reshape(len(seen), -1), labels)
        joint[known] *= peer.predict_proba(encode([asked[i][j] for i in known]).reshape(len(known), -1))
    return (joint / joint.sum(axis=1, keepdims=True)).ravel().tolist()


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
