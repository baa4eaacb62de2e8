"""Mail as rows: one for each message of some .eml files, mboxes and Maildirs."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from sqlnb.core.limits import MAX_MAIL_HEADER
from sqlnb.inputs.files.documents import TABLE_SUFFIXES, label_of, printable, refuse_layout
from sqlnb.inputs.files.file import File, FileOptions, Part, cannot_read, suffix_of
from sqlnb.inputs.files.scratch import Scratch
from sqlnb.inputs.files.values import rows_to_parquet

MAIL_KINDS = dict.fromkeys(["subject", "sender", "to", "text"], "text")
NOT_MAIL_FEATURES = {
    "path": "it holds the name of the label's folder",
    "message": "it is a message's place in its mbox",
    **dict.fromkeys(["date.day", "date.month"], "it tells for how long a folder keeps its mail"),
}

_COLUMNS = {
    "path": "VARCHAR",
    "message": "BIGINT",
    "subject": "VARCHAR",
    "sender": "VARCHAR",
    "to": "VARCHAR",
    "date": "TIMESTAMP",
    "text": "VARCHAR",
    "label": "VARCHAR",
}
#: A process parses about this many bytes at a time. Starting processes is worth it from the second figure.
_BATCH_BYTES, _PARALLEL_BYTES = 1_000_000, 20_000_000
#: The first line of a message in an mbox has a time, or else a field that only mail has follows it.
_ENVELOPE = re.compile(
    rb"From (.*\d:\d\d(:\d\d| .*\d{4})|\S*\r?\n(?i:from|to|subject|date):|.*\n(?i:received|return-path):)"
)
#: What an editor may leave before the first line.
_PADDING = re.compile(rb"(\xef\xbb\xbf)?\s*")
_FIELD = re.compile(_PADDING.pattern + rb"(From |[-\w]+:)")
_SUFFIXES = {".eml", ".mbox"}
#: What mail programs keep beside the messages, and what they add to the name of a folder or an mbox.
_INDEX = re.compile(
    r".*\.msf|msgFilterRules\.dat|popstate\.dat|filterlog\.html|table_of_contents|Info\.plist"
)
_ADDED = re.compile(r"(?i)(\.mbo?x|\.sbd)?(\.gz)?$")
#: So many files show whether all are mail.
_SOME = 50

#: A message's path, its place in an mbox, its label, and its bytes.
_Raw = tuple[str, int | None, str | None, bytes]


def are_mail(files: Sequence[File], expected: Collection[str] = ()) -> bool:
    """Whether any is named as mail is, or half start as mail does. The others are then damaged messages.

    If mail's columns are `expected`, one field is enough for a header.
    """
    files, likely = [file for file in files if file.start], {"subject", "text"} <= {*expected}
    suffixes = [suffix_of(file.name) for file in files]
    some = list(zip(files, suffixes, strict=True))[:: 1 + len(files) // _SOME]
    votes = [x not in (".txt", *TABLE_SUFFIXES) and _starts_like_mail(file, likely) for file, x in some]
    return not _SUFFIXES.isdisjoint(suffixes) or 0 < len(votes) <= 2 * sum(votes)


def _starts_like_mail(file: File, likely: bool) -> bool:
    with file.text("latin-1") as stream:
        start = stream.buffer.read(MAX_MAIL_HEADER)
    if not _FIELD.match(start):
        return False
    from sqlnb.inputs.files.message import has_mail_header

    return bool(_ENVELOPE.match(start)) or has_mail_header(start, likely=likely)


def _is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def _in_maildir(folder: Path) -> bool:
    return folder.name in ("cur", "new", "tmp") and _is_maildir(folder.parent)


def only_messages(paths: Sequence[Path]) -> list[Path]:
    """Less the indexes that mail programs keep, and what is still being delivered to a Maildir."""
    folders = {path.parent for path in paths}
    skipped = {x for x in folders if _is_maildir(x) or (x.name == "tmp" and _in_maildir(x))}
    return [path for path in paths if path.parent not in skipped and not _INDEX.fullmatch(path.name)]


def read_mail(
    scratch: Scratch, name: str, files: Sequence[File], root: Path | None, options: FileOptions
) -> Part:
    """A message's label is the folder or the mbox that it is in, just below `root`."""
    refuse_layout(name, "mail, which has", options)
    encoding = options.encoding or "utf-8"
    batches = _batches(raw for file in files for raw in _messages(scratch, file, root))
    if sum(file.path.stat().st_size for file in files) < _PARALLEL_BYTES:
        parsed = (_rows(batch, encoding) for batch in batches)
    else:
        from joblib import Parallel, delayed

        in_parallel = Parallel(n_jobs=-1, return_as="generator", batch_size=1, max_nbytes=None)
        parsed = in_parallel(delayed(_rows)(batch, encoding) for batch in batches)
    names, parquet = list(_COLUMNS), scratch.new_path()
    rows = (row for some in parsed for row in some)
    rows_to_parquet(scratch, rows, names, parquet, declared=list(_COLUMNS.values()), long=True)
    return Part(File(name, files[0].path, b""), parquet, names, lambda index: f"message {index + 1}")


def _rows(batch: Iterable[_Raw], encoding: str) -> list[tuple[object, ...]]:
    from sqlnb.inputs.files.message import read_message

    return [(path, place, *read_message(raw, encoding), label) for path, place, label, raw in batch]


def _batches(messages: Iterable[_Raw]) -> Iterator[list[_Raw]]:
    batch, size = [], 0
    for message in messages:
        batch.append(message)
        size += len(message[-1])
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _messages(scratch: Scratch, file: File, root: Path | None) -> Iterator[_Raw]:
    name, path = printable(file.name), Path(file.name)
    label = label_of(path, root) if root else None
    if path.parent.parent == root and _in_maildir(path.parent):
        label = None
    alone = suffix_of(name) == ".eml" or _in_maildir(path.absolute().parent)
    if file.gzipped:
        file = file.copied(scratch)
    start = _PADDING.sub(b"", file.start, count=1)
    if is_mbox := start.startswith(b"From ") and not alone:
        label = printable(path.name) if path.parent == root else label
    label = label and _ADDED.sub("", label)
    try:
        if is_mbox:
            box = file.copied(scratch, skip=padding) if (padding := len(file.start) - len(start)) else file
            yield from ((name, place, label, raw) for place, raw in enumerate(_in_mbox(box.path), 1))
        elif file.start or alone:  # Any other empty file is an empty mbox.
            yield name, None, label, file.path.read_bytes()
    except OSError as error:
        raise cannot_read(name, error) from None


def _in_mbox(path: Path) -> Iterator[bytes]:
    """`mailbox` starts a message at any line that begins with From, but not every program escapes those of a body."""
    import mailbox

    with closing(mailbox.mbox(path, create=False)) as box:
        pieces: list[bytes] = []
        for key in box.iterkeys():
            piece = box.get_bytes(key, from_=True)
            if pieces and _ENVELOPE.match(piece[:1_000]):
                yield b"\n".join(pieces)
                pieces = []
            pieces.append(piece)
        yield b"\n".join(pieces)
