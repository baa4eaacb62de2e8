"""A private PostgreSQL server for tests and benchmarks. The `pg_config` on PATH chooses the version."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

# The administrator needs no password, since only we can reach the socket. Roles that tests make do.
ACCESS = "local all postgres trust\nlocal all all scram-sha-256\n"


def _programs() -> Path | None:
    if not shutil.which("pg_config"):
        return None
    found = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
    programs = Path(found.stdout.strip())
    return programs if (programs / "initdb").exists() else None


def installed() -> bool:
    return bool(_programs() and find_spec("psycopg"))


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Run a server that logs into `folder`, and give the administrator's URL."""
    # The data is not in `folder`: a socket needs a short path that the server's user can reach.
    with (
        tempfile.TemporaryDirectory(prefix="sqlnb-pg-") as home,
        open(Path(folder, "postgresql.log"), "a") as log,
    ):
        user = []
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(home, "nobody")
            user = ["setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"]

        def run(program, *arguments):
            command = [*user, _programs() / program, "-D", data, *arguments]
            if subprocess.run(command, cwd=home, stdout=log, stderr=log).returncode:
                raise RuntimeError(f"{program} failed:\n{Path(log.name).read_text()}")

        data = Path(home, "data")
        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        (data / "pg_hba.conf").write_text(ACCESS)
        settings = "-c listen_addresses= -c fsync=off -c wal_level=logical -c wal_retrieve_retry_interval=50"
        run("pg_ctl", "start", "--wait", "-o", f"-k {home} {settings}")
        try:
            yield f"postgresql+psycopg://postgres@/postgres?host={home}"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")
