"""Tells a database file by its first bytes."""

import subprocess
import sys
from pathlib import Path


def file_engine(path: Path) -> str | None:
    """'duckdb' or 'sqlite', or None for any other file."""
    # On POSIX, closing a file drops every lock that this process holds on it. The caller may have
    # this database open, so another process reads the header.
    code = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read(16))"
    command = [sys.executable, "-I", "-S", "-c", code, str(path.absolute())]
    header = subprocess.run(command, capture_output=True, check=False).stdout
    if header == b"SQLite format 3\0":
        return "sqlite"
    return "duckdb" if header[8:12] == b"DUCK" else None
