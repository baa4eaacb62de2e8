"""Tells a database file by its first bytes.

On POSIX, closing any descriptor of a file drops every lock that the process holds on it, and some thread
may have this database open. So a descriptor that turns out to be a database's is kept, and used again.
"""

import os
import threading
from contextlib import suppress
from pathlib import Path

_HEADER_BYTES = 16
#: Beyond this many, those of files that nothing else has open are closed.
_MOST_KEPT = 64

_kept: list[int] = []
_keeping = threading.Lock()


def file_engine(path: Path) -> str | None:
    """'duckdb' or 'sqlite', or None for any other file. OSError if it cannot be read."""
    status = path.stat()
    if status.st_size < _HEADER_BYTES:
        return None
    if os.name == "nt":
        with path.open("rb") as file:
            return _engine(file.read(_HEADER_BYTES))
    with _keeping:
        _close_unused()
        descriptor = next((kept for kept in _kept if os.path.samestat(os.fstat(kept), status)), None)
        if descriptor is None:
            _kept.append(descriptor := os.open(path, os.O_RDONLY))
        engine = _engine(os.pread(descriptor, _HEADER_BYTES, 0))
        if engine is None:
            _close(descriptor)
        return engine


def _engine(header: bytes) -> str | None:
    if header == b"SQLite format 3\0":
        return "sqlite"
    return "duckdb" if header[8:12] == b"DUCK" else None


def _close_unused() -> None:
    crowded = len(_kept) > _MOST_KEPT
    in_use = _open_files() if crowded else set()
    for descriptor in list(_kept):
        status = os.fstat(descriptor)
        if not status.st_nlink or (crowded and (status.st_dev, status.st_ino) not in in_use):
            _close(descriptor)


def _open_files() -> set[tuple[int, int]]:
    """The device and inode of each file that the rest of this process has open."""
    files = set()
    for descriptor in set(map(int, os.listdir("/dev/fd"))).difference(_kept):
        with suppress(OSError):  # It has been closed since, as the listing's own has.
            status = os.fstat(descriptor)
            files.add((status.st_dev, status.st_ino))
    return files


def _close(descriptor: int) -> None:
    _kept.remove(descriptor)
    os.close(descriptor)
