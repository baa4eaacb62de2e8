"""The scores of an --auto model, from its exported terms and the raw training rows, as docs/auto.md defines them."""

import json
import math
import statistics
from collections import Counter, defaultdict

from sqlnb.core.tokens import marked, tokenise


def number(value):
    return value if value is not None and math.isfinite(value) else None


def place(axis, row):
    value = row[axis["column"]]
    if axis["cuts"] is None:
        return value
    return None if number(value) is None else sum(cut <= value for cut in axis["cuts"])


def combination(term, rows, labels, row):
    def counts(axes):
        alike = [r for r in rows if all(place(axis, r) == place(axis, row) for axis in axes)]
        return {k: sum(r.get("w", 1) for r in alike if r["y"] == k) for k in labels}

    m, everyone, cell = term["alpha"], counts([]), counts(term["axes"])
    wider = counts(term["axes"][len(term["axes"]) - term["given"] :])
    shares = {k: n / sum(everyone.values()) for k, n in everyone.items()}
    expected = {k: (wider[k] + m * shares[k]) / (sum(wider.values()) + m) for k in labels}
    logs = {k: math.log((cell[k] + m * expected[k]) / expected[k]) for k in labels}
    return {k: x - statistics.fmean(logs.values()) for k, x in logs.items()}


def gaussian(term, rows, labels, row):
    name = term["column"]
    if number(row[name]) is None:
        return dict.fromkeys(labels, 0)

    def moments(some):
        pairs = [(r[name], r.get("w", 1)) for r in some if number(r[name]) is not None]
        values, weights = zip(*pairs, strict=True)
        mean = statistics.fmean(values, weights)
        return mean, statistics.fmean([(x - mean) ** 2 for x in values], weights), sum(weights)

    logs = {}
    for k in labels:
        (mean, variance, n), overall = moments(r for r in rows if r["y"] == k), moments(rows)[1]
        variance = max(variance, term["least_variance"] * overall / max(n, 1) ** 2) + 1e-9 * overall
        logs[k] = -math.log(2 * math.pi * variance) / 2 - (row[name] - mean) ** 2 / (2 * variance)
    return logs


def grams(term, row):
    """Each run of tokens in a document, and how much it counts."""
    value = row[term["column"]]
    split = marked if term["characters"] else tokenise
    tokens = value if isinstance(value, list) else split(value or "")
    sizes = range(1, term["ngrams"] + 1)
    runs = [tuple(tokens[i : i + size]) for size in sizes for i in range(len(tokens) - size + 1)]
    runs = set(runs) if term["once"] else runs
    return {run: n / len(runs) ** term["length_power"] for run, n in Counter(runs).items()}


def blend(term, rows, labels, row):
    counts, mass = defaultdict(Counter), defaultdict(Counter)
    for r in rows:
        for run, amount in grams(term, r).items():
            counts[run][r["y"]] += amount * r.get("w", 1) / term["alpha"]
            mass[len(run)][r["y"]] += amount * r.get("w", 1)
    logs = dict.fromkeys(labels, 0)
    for run, amount in grams(term, row).items():
        if run not in counts:
            continue
        n, total = counts[run], counts[run].total()
        share = {k: mass[len(run)][k] / mass[len(run)].total() for k in labels}
        r = {k: n[k] and n[k] / share[k] for k in labels}
        q = {k: r[k] / sum(r.values()) for k in labels}
        for k in labels:
            formulas = {
                "light": math.log1p(r[k] / 3),
                "heavy": math.log1p(r[k] / 300),
                "rare": math.log1p(r[k] / 30) / math.sqrt(total + 1),
                "pure": math.log1p(r[k]) * sum(x * x for x in q.values()),
                "root": math.sqrt(q[k]) * total / (total + 1),
                "others": math.log1p(total / (1.000001 - share[k]))
                - math.log1p((total - n[k]) / (1.000001 - share[k])),
            }
            logs[k] += amount * sum(
                x * formulas[name] for name, size, x in term["formulas"] if size == len(run)
            )
    return logs


def fallback(term, rows, labels, row):
    def blank(name):
        return row[name] is None or (isinstance(row[name], float) and number(row[name]) is None)

    lost = sum(cost for name, cost, counts in term["costs"] if counts and blank(name))
    applies = lost >= 1000 and (term["blank_tells"] or not blank(term["axes"][0]["column"]))
    return combination(term, rows, labels, row) if applies else dict.fromkeys(labels, 0)


def effect(term, rows, labels, row, axis):
    """What a combination would lose, on average, if one axis had another row's cell. Nothing for an unseen one."""
    evidence, column = KINDS[term["kind"]](term, rows, labels, row), axis["column"]
    seen = any(all(place(each, r) == place(each, row) for each in term["axes"]) for r in rows)
    if not (seen and any(evidence.values())):
        return dict.fromkeys(labels, 0)
    cells = {place(axis, r): r[column] for r in rows}
    for part, n in Counter(place(axis, r) for r in rows).items():
        other = combination(term, rows, labels, row | {column: cells[part]})
        evidence = {k: x - other[k] * n / len(rows) for k, x in evidence.items()}
    return evidence


KINDS = {"combination": combination, "fallback": fallback, "gaussian": gaussian, "blended text": blend}


def scores(model, rows, asked):
    """For each asked row, the score of each label in sort order. The label is in `y`, any weight in `w`."""
    spec, labels = json.loads(model.export()), sorted({r["y"] for r in rows})
    sizes = {k: 1 + sum(r.get("w", 1) for r in rows if r["y"] == k) for k in labels}
    start = {k: math.log(n / sum(sizes.values())) + spec["offsets"].get(str(k), 0) for k, n in sizes.items()}
    found = []
    for row in asked:
        parts = [(term["weight"], KINDS[term["kind"]](term, rows, labels, row)) for term in spec["terms"]]
        found.append([start[k] + sum(weight * logs[k] for weight, logs in parts) for k in labels])
    return found
