"""Peak memory and time on inputs that are ten times as wide or as long as usual, and on those past the limits.

python benchmarks/memory.py [WORD ...]

Runs the cases whose names have all of the words, each in a process of its own under a cap on memory. Needs Linux.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

GB = 10**9
#: On what a process allocates. DuckDB allocates several times the memory that it comes to use.
CAP = 4 * GB
REFUSAL_SECONDS = 5


class Case(NamedTuple):
    name: str
    #: Gives the columns by name, from a random generator.
    make: Callable
    #: A file's suffix, "frame" or "table".
    format: str
    options: dict
    #: Whether to predict too. Only some of the wide cases do, as each takes long.
    predicts: bool = True
    refused: bool = False


class Step(NamedTuple):
    seconds: float
    #: Of resident memory, in bytes.
    peak: int
    error: str


def wide(kinds, columns, rng, rows=50, classes=2):
    """Columns of each of the `kinds` in turn. Each tells a little about the label."""
    labels = rng.permutation(rows) % classes
    cells = {
        "integers": lambda: rng.integers(0, 5, rows) + labels % 2,
        "doubles": lambda: (rng.normal(size=rows) + labels % 2).round(4),
        "strings": lambda: [f"v{x}" for x in rng.integers(0, 5, rows) + labels % 2],
    }
    features = {f"c{i}": cells[kinds[i % len(kinds)]]() for i in range(columns)}
    return features | {"label": [f"k{label}" for label in labels]}


def documents(words, rng, rows=1_000):
    """Words of a vocabulary of 50,000, as often as Zipf's law has them."""
    texts = [" ".join(f"w{x}" for x in (rng.zipf(1.2, words) + i % 2) % 50_000) for i in range(rows)]
    return {"text": texts, "label": [f"k{i % 2}" for i in range(rows)]}


def objects(keys, characters, rng, rows=2_000):
    """JSON objects with that many keys of a few values, and a note of that many characters."""
    found = [
        {f"key{k}": f"v{x + i % 2}" for k, x in enumerate(rng.integers(0, 5, keys))}
        | {"note": rng.bytes(characters // 2).hex()}
        for i in range(rows)
    ]
    return {"document": list(map(json.dumps, found)), "label": [f"k{i % 2}" for i in range(rows)]}


def invoices(rng, rows=6_000, classes=200):
    return {"invoice": [f"INV-{i}" for i in range(rows)], "label": [f"k{i % classes}" for i in range(rows)]}


def cases():
    mixed, auto = ("integers", "doubles", "strings"), {"auto": True}
    for kind in mixed:
        yield Case(f"5,000 columns of {kind}", partial(wide, [kind], 5_000), "csv", {}, kind == "doubles")
    for format in ("jsonl", "xlsx", "parquet", "frame", "table"):
        yield Case("5,000 mixed columns", partial(wide, mixed, 5_000), format, {}, format == "table")
    yield Case("5,000 mixed columns", partial(wide, mixed, 5_000), "csv", auto)
    for options in ({}, auto):
        yield Case("1,000 documents of 3,000 words", partial(documents, 3_000), "csv", options)
    yield Case("600 documents of 10,000 words", partial(documents, 10_000, rows=600), "csv", auto, False)
    yield Case("6,000 codes in 200 classes", invoices, "csv", auto)
    yield Case("2,000 JSON objects of 50 kB", partial(objects, 10, 50_000), "table", {"json": "document"})
    yield Case("2,000 JSON objects of 500 keys", partial(objects, 500, 10), "table", {"json": "document"})
    refused = partial(Case, options=auto, refused=True)
    for format in ("csv", "jsonl", "xlsx", "parquet", "frame", "table"):
        yield refused("6,000 columns", partial(wide, mixed, 6_000), format)
    yield refused("3,000 classes", partial(wide, mixed, 500, rows=3_000, classes=3_000), "csv")
    yield refused(
        "4,000 columns times 100 classes", partial(wide, mixed, 4_000, rows=500, classes=100), "csv"
    )


def save(case, folder):
    """Write a case's rows. Returns the path, and the size of the rows as CSV."""
    import duckdb
    import numpy as np
    import pandas as pd

    frame = pd.DataFrame(case.make(np.random.default_rng(0)))
    path = folder / f"rows.{ {'frame': 'pickle', 'table': 'duckdb'}.get(case.format, case.format) }"
    if case.format == "table":
        with duckdb.connect(path) as db:
            db.from_df(frame).create("t")
    else:
        writers = {
            "csv": partial(frame.to_csv, index=False),
            "jsonl": partial(frame.to_json, orient="records", lines=True),
            "xlsx": partial(frame.to_excel, index=False),
            "parquet": frame.to_parquet,
            "frame": frame.to_pickle,
        }
        writers[case.format](path)
    return path, len(frame.to_csv(index=False))


def work(step, path, options):
    """Train or predict, in this process. Prints the seconds, the peak of memory, and the cause of any refusal."""
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    warnings.simplefilter("ignore")
    import sqlnb

    db, rows = str(path.with_name("models.duckdb")), {"file": path}
    if path.suffix == ".duckdb":
        db, rows = str(path), {"table": "t"}
    elif path.suffix == ".pickle":
        import pandas as pd

        rows = {"data": pd.read_pickle(path)}
    start, refusal = time.perf_counter(), ""
    try:
        if step == "train":
            sqlnb.train(db, **rows, model="m", **options)
        else:
            sqlnb.load(db, "m").predict(**rows, keep=[]).fetch()
    except sqlnb.SqlnbError as error:
        refusal = error.cause
    peak = 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    print(json.dumps([time.perf_counter() - start, peak, refusal]), flush=True)


def measure(step, path, options):
    command = [sys.executable, __file__, "--work", step, str(path), json.dumps(options)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return Step(0, 0, f"status {done.returncode}, {done.stderr.strip()[-100:]}")
    return Step(*json.loads(done.stdout))


def miss(case, steps, allowed):
    """What keeps a case from its target, or nothing. The target for memory is training's."""
    last = steps[-1]
    if not case.refused:
        return last.error[:100] or ("too much memory" if steps[0].peak > allowed else "")
    if not re.search("limit of|at most|more than", last.error):
        return last.error[:100] or "not refused"
    return "too slow" if last.seconds > REFUSAL_SECONDS else ""


def run(case):
    """Print a case's row of the table, and say whether it meets its target."""
    with tempfile.TemporaryDirectory() as folder:
        path, size = save(case, Path(folder))
        steps = [measure("train", path, case.options)]
        if case.predicts and not steps[0].error:
            steps.append(measure("predict", path, {}))
    allowed = GB + 10 * size
    missed = miss(case, steps, allowed)
    figures = [text for step in steps for text in (f"{step.seconds:.1f}", f"{step.peak / 1e6:,.0f}")]
    cells = [
        case.name,
        case.format,
        " ".join(f"`--{option}`" for option in case.options),
        *[*figures, "", ""][:4],
        (f"refused in {REFUSAL_SECONDS} s" if case.refused else f"{allowed / 1e6:,.0f} MB")
        + (f", **missed**: {missed}" if missed else ""),
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return not missed


def main(words):
    from common import machine

    print(machine("duckdb"), end="\n\n")
    print("| rows | format | option | train, s | train, MB | predict, s | predict, MB | training's target |")
    print("|---|---|---|--:|--:|--:|--:|--:|", flush=True)
    chosen = [
        case
        for case in cases()
        if all(word in " ".join([case.name, case.format, *case.options]) for word in words)
    ]
    return 0 if all([*map(run, chosen)]) else 1


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(sys.argv[2], Path(sys.argv[3]), json.loads(sys.argv[4]))
    else:
        sys.exit(main(sys.argv[1:]))
