"""pgbench inserts through the trigger of docs/deploy.md and reads its view, while the model keeps being replaced.

    python benchmarks/trigger.py DATA [--seconds 60] [--clients 4]

DATA is the folder that has card-spending.csv.gz. Each revision has other classes or other features than the
last. The exit status is not 0 if any statement fails, or any row is left without a label.
"""

import argparse
import itertools
import re
import time
from concurrent.futures import ThreadPoolExecutor, wait

from deploy import shell, steps

SCRIPTS = """
psql "$SQLNB_DB" -c 'CREATE SEQUENCE ids START 10000000'
cat > insert.sql <<'SQL'
\\set id random(1, {rows})
INSERT INTO spend (id, day, merchant, amount, details)
SELECT nextval('ids'), day, merchant, amount, details FROM spend WHERE id = :id;
SQL
cat > read.sql <<'SQL'
\\set id random(1, {rows})
SELECT prediction FROM spend_now WHERE id = :id;
SQL
"""

WRITES = [
    "sqlnb copy spend previous --replace && sqlnb update --model spend merchant=adobe label=Software",
    "sqlnb train --table spend --model spend --replace --text merchant --features merchant,amount",
    "sqlnb refresh --model spend --priors uniform",
    "sqlnb copy previous spend --replace",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--clients", type=int, default=4)
    options, page = parser.parse_args(), steps()
    with shell(options.data, options.rows) as run, ThreadPoolExecutor(1) as pool:
        for step in ("Load the table", "Train", "Label rows on INSERT", "Score on reading"):
            run(page[step])
        run(SCRIPTS.format(rows=options.rows))
        # pgbench exits with status 2 if a client meets an error. It only counts a deadlock, as a failure.
        scripts = "-f insert.sql@50 -f read.sql@1"
        bench = pool.submit(
            run, f'pgbench -n -c {options.clients} -T {options.seconds} {scripts} "$SQLNB_DB"'
        )
        start, revisions = time.monotonic(), 0
        for write in itertools.cycle(WRITES):
            if wait([bench], 1).done:
                break
            run(write)
            revisions += 1
        report, every = bench.result(), (time.monotonic() - start) / revisions
        counts = "SELECT COUNT(*), COUNT(*) - COUNT(suggested) FROM spend WHERE id >= 10000000"
        inserted, unlabelled = map(int, run(f'psql "$SQLNB_DB" -At -c "{counts}"').split("|"))
    failed = int(re.findall(r"number of failed transactions: (\d+)", report)[0])
    print(report)
    print(
        f"{revisions} revisions, one in {every:.1f} s; {inserted:,} INSERTs; {failed} failed; {unlabelled} unlabelled"
    )
    raise SystemExit(bool(failed or unlabelled or not inserted))


if __name__ == "__main__":
    main()
