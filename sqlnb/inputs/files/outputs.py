"""Puts a finished file in place in one step, and only where that destroys nothing unasked."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from sqlnb.core.errors import SqlnbError
from sqlnb.engines.header import file_engine
from sqlnb.inputs.files.file import suffix_of

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
}
_JOURNAL = re.compile(r"(\.wal|-wal|-shm|-journal)$")


def output_format(path: Path, format: str | None) -> tuple[str, bool]:
    """The format to write, and whether to gzip it."""
    gzipped = path.name.lower().endswith(".gz")
    implied = _FORMATS.get(suffix_of(path.name))
    if format and implied and not implied.startswith(format):
        raise SqlnbError(f"--format {format} does not fit the name {path.name}.", "Leave out --format.")
    chosen = implied or format or ""
    if chosen not in _FORMATS.values() or (gzipped and chosen in ("parquet", "xlsx")):
        raise SqlnbError(
            f"The name {path.name} does not give a format that sqlnb writes.",
            "End it in .csv, .tsv, .json or .jsonl (with .gz if you like), or in .parquet or .xlsx.",
        )
    return chosen, gzipped


def check_rows_file(path: Path, format: str | None, replace: bool, protected: Sequence[Path]) -> None:
    output_format(path, format)
    check_file(path, replace, protected)


def check_file(path: Path, replace: bool, protected: Sequence[Path] = ()) -> None:
    """Refuse before some long work what `replacing` would refuse after it."""
    with suppress(_Abandoned), replacing(path, replace, protected):
        raise _Abandoned


class _Abandoned(Exception):
    pass


@contextmanager
def replacing(path: Path, replace: bool, protected: Sequence[Path]) -> Iterator[Path]:
    """A path to write to, which becomes `path` if the block ends well."""
    target = Path(os.path.realpath(path.expanduser()))
    # Beside the target, since a rename is atomic only within one file system. There it also gets the
    # group and access lists that the folder gives to any new file.
    draft = target.parent / f".sqlnb-{token_hex(8)}"
    try:
        _check(path, target, replace, protected)
        exists = target.exists()
        draft.touch(0o600 if exists else 0o666, exist_ok=False)
        if exists:
            _copy_access(path, target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _check(path, target, replace, protected)
        _put_in_place(draft, target)
    except OSError as error:
        raise SqlnbError(
            f"Cannot write {path}: {error.strerror}.",
            "Nothing was changed. Check that its folder exists, may be written to and has room.",
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _put_in_place(draft: Path, target: Path) -> None:
    if sys.platform == "win32" and target.exists():
        import ctypes

        # Unlike a rename, this keeps the old file's access list. It may fail after it has removed that file.
        if ctypes.windll.kernel32.ReplaceFileW(str(target), str(draft), None, 0, None, None):
            return
        error = ctypes.WinError()
        if target.exists():
            raise error
    draft.replace(target)


def _copy_access(path: Path, target: Path, draft: Path) -> None:
    """Give the draft the owner, group, permissions and access list of the file that it will replace."""
    old, new = target.stat(), draft.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            raise SqlnbError(
                f"{path} belongs to another user or group, and a file that replaces it could not.",
                "Remove it first, or choose another name.",
            ) from None
    # The folder's default list may let in users whom the old file kept out. Only Linux has this call.
    with suppress(AttributeError, OSError):
        os.removexattr(draft, "system.posix_acl_access")
    shutil.copystat(target, draft)


def write_text(
    text: str, path: str | os.PathLike[str], *, replace: bool = False, protected: Sequence[Path] = ()
) -> None:
    with replacing(Path(path), replace, protected) as draft:
        draft.write_bytes(text.encode())


def _check(path: Path, target: Path, replace: bool, protected: Sequence[Path]) -> None:
    another = "Choose another name."
    if any(file.is_file() and file_engine(file) for file in {target, Path(_JOURNAL.sub("", str(target)))}):
        raise SqlnbError(f"{path} is a database file, which sqlnb never replaces.", another)
    if not target.exists():
        return
    if not target.is_file():
        raise SqlnbError(
            f"{path} is not a regular file.", f"{another} Without --output, rows go to standard output."
        )
    if any(other.exists() and target.samefile(other) for other in protected):
        raise SqlnbError(f"{path} is an input, which sqlnb never replaces.", another)
    if not replace:
        raise SqlnbError(f"{path} already exists.", "Pass --replace to overwrite it, or choose another name.")
    if not os.access(target, os.W_OK):
        raise SqlnbError(f"{path} is read-only.", another)
