"""Each step of docs/deploy.md, as its commands are written there, on a private PostgreSQL server.

    python benchmarks/deploy.py DATA [--rows 1000000]

DATA is the folder that has card-spending.csv.gz. Its rows are repeated, with new ids, to make up the number.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
from common import best, compile_package

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests/support"))


def steps():
    """The commands under each heading of the page."""
    sections = (ROOT / "docs/deploy.md").read_text(encoding="utf-8").split("\n## ")[1:]
    return {text.split("\n")[0]: re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)[0] for text in sections}


@contextmanager
def shell(data, rows):
    """A function that runs commands in a folder with the page's file, and with $SQLNB_DB an empty database."""
    from servers.postgresql import serve

    compile_package()
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder)) as url:
        given = duckdb.read_csv(str(Path(data, "card-spending.csv.gz")), all_varchar=True)
        copies = -(-rows // len(given))
        repeated = f"SELECT row_number() OVER () AS id, given.* EXCLUDE (id) FROM given, range({copies})"
        duckdb.sql(repeated).limit(rows).write_csv(f"{folder}/card-spending.csv.gz")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"PATH": path, "SQLNB_DB": url.replace("+psycopg", "")}

        def run(commands):
            bash = ["bash", "-euo", "pipefail", "-c", commands]
            done = subprocess.run(bash, cwd=folder, env=env, capture_output=True, text=True)
            if done.returncode:
                raise SystemExit(f"{commands}\n{done.stdout}{done.stderr}")
            return done.stdout

        yield run


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--verbose", action="store_true", help="show what each step prints")
    options = parser.parse_args()
    page = steps()
    page["Append 1,000 new rows, after their INSERT"] = page["Score in batches"]
    with shell(options.data, options.rows) as run:
        print(f"| step, at {options.rows:,} rows | seconds |\n|---|--:|")
        for name, commands in page.items():
            if name.startswith("Append"):
                run('psql "$SQLNB_DB" -c "INSERT INTO spend SELECT -id, day, merchant FROM spend LIMIT 1000"')
            seconds, printed = best(lambda commands=commands: run(commands), 1)
            print(f"| {name} | {seconds:.3g} |", flush=True)
            if options.verbose:
                print(printed, file=sys.stderr)


if __name__ == "__main__":
    main()
