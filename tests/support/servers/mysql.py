"""A private MySQL server for tests and benchmarks, from $SQLNB_TEST_MYSQL_BIN or else from PATH."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

START_WAIT = 120


@cache
def _program() -> str | None:
    folders = os.environ.get("SQLNB_TEST_MYSQL_BIN") or os.environ.get("PATH", "")
    for folder in folders.split(os.pathsep):
        # MariaDB installs a mysqld too.
        if found := shutil.which("mysqld", path=folder):
            version = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
            if version and "MariaDB" not in version:
                return found
    return None


def installed() -> bool:
    return bool(_program() and find_spec("pymysql"))


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Run a server that logs into `folder`, and give the administrator's URL."""
    server = [_program(), "--no-defaults", "--mysqlx=OFF", "--skip-log-bin", "--innodb-doublewrite=OFF"]
    with running("mysql", folder, [*server, "--initialize-insecure"], server) as url:
        yield url


@contextmanager
def running(engine: str, folder: Path, initialise: list[str], server: list[str]) -> Iterator[str]:
    """What MySQL and MariaDB share. The administrator needs no password: only we can reach the socket."""
    import pymysql

    # The data is not in `folder`, because a socket needs a short path.
    with (
        tempfile.TemporaryDirectory(prefix=f"sqlnb-{engine}-") as home,
        open(Path(folder, f"{engine}.log"), "a") as log,
    ):
        address = f"{home}/socket"
        options = [f"--datadir={home}/data", f"--tmpdir={home}", *["--user=root"] * (os.geteuid() == 0)]
        if subprocess.run([*initialise, *options], stdout=log, stderr=log).returncode:
            raise RuntimeError(f"{engine} could not be set up:\n{Path(log.name).read_text()}")
        options += [f"--socket={address}", "--skip-networking"]
        options += ["--innodb-flush-log-at-trx-commit=0", "--innodb-buffer-pool-size=1G"]
        process = subprocess.Popen([*server, *options], stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_WAIT
            while not _listening(address):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{engine} did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.05)
            with pymysql.connect(unix_socket=address, user="root") as admin:
                admin.query("CREATE DATABASE sqlnb CHARACTER SET utf8mb4")
            yield f"{engine}+pymysql://root@localhost/sqlnb?unix_socket={address}"
        finally:
            process.kill()
            process.wait()


def _listening(address: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(address) == 0
