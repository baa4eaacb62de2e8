"""A private MariaDB server for tests and benchmarks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from .mysql import running


def _program(name: str) -> str | None:
    # Debian keeps the server in /usr/sbin, which is not on a normal user's PATH.
    return shutil.which(name) or shutil.which(name, path=os.pathsep.join(["/usr/sbin", "/usr/local/sbin"]))


def installed() -> bool:
    return bool(_program("mariadbd") and _program("mariadb-install-db") and find_spec("pymysql"))


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Run a server that logs into `folder`, and give the administrator's URL."""
    initialise = [_program("mariadb-install-db"), "--no-defaults", "--skip-test-db"]
    initialise += ["--auth-root-authentication-method=normal", "--skip-name-resolve"]
    server = [_program("mariadbd"), "--no-defaults", "--innodb-doublewrite=0"]
    with running("mariadb", folder, initialise, server) as url:
        yield url
