"""Random rows with several labels each."""

import random

COLUMNS = {"id": "INTEGER", "team": "VARCHAR", "size": "INTEGER", "x": "DOUBLE", "body": "VARCHAR"}
COLUMNS |= {"w": "DOUBLE", "tags": "VARCHAR"}
LABELS = ["billing", "bug", "login", "slow"]
WORDS = {
    "billing": ["invoice", "refund", "card"],
    "bug": ["crash", "error", "broken"],
    "login": ["password", "reset", "locked"],
    "slow": ["wait", "minutes", "error"],
}
FEATURES = ["team", "size", "x", "body"]


def tickets(n, seed=0, *, bare=0.15, missing=0.1, first_id=0):
    """Dicts of COLUMNS, with `tags` as a list. About a share `bare` have no label."""
    rng, rows = random.Random(seed), []
    for i in range(n):
        tags = [] if rng.random() < bare else rng.sample(LABELS, rng.choice([1, 1, 2, 3]))
        words = [rng.choice(WORDS[tag]) for tag in tags for _ in range(rng.randint(0, 3))]
        words += rng.choices(["the", "my", "please", *WORDS[rng.choice(LABELS)]], k=rng.randint(1, 4))
        cells = {
            "team": rng.choice(["web", "app", "pay" if "billing" in tags else "web", f"t{len(tags)}"]),
            "size": rng.randint(0, 2 + len(tags)),
            "x": round(rng.gauss(3 * ("slow" in tags), 1 + ("bug" in tags)), 3),
            "body": " ".join(words),
        }
        cells = {name: None if rng.random() < missing else cell for name, cell in cells.items()}
        rows.append({"id": first_id + i, **cells, "w": rng.choice([0.25, 1, 1, 2.5]), "tags": tags})
    return rows


def create(box, name, rows, written=",".join):
    """A table of those rows, with their labels as strings."""
    cells = [{**row, "tags": None if row["tags"] is None else written(row["tags"])} for row in rows]
    box.create(name, COLUMNS, [tuple(row.values()) for row in cells])


def features(row, names=FEATURES):
    return {name: row[name] for name in names}


def by_label(result, prefix="p_", labels=LABELS):
    """Every row's number for every label, in the order of `id`."""
    return [
        row[prefix + label]
        for row in sorted(result.to_dicts(), key=lambda row: row["id"])
        for label in labels
    ]
