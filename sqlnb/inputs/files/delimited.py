"""CSV, TSV and the like.

DuckDB's strict reader parses a regular file. Its lenient mode drops cells and merges rows, so a
file that it refuses goes through Python's csv module, which writes a regular copy or names the line.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from sqlnb.core.dialect import SPACES
from sqlnb.core.errors import SqlnbError
from sqlnb.inputs.files.file import File, FileOptions, Part, empty
from sqlnb.inputs.files.header import (
    HEAD_ROWS,
    Header,
    Record,
    filled_rows,
    find_header,
    head_of,
    known_names,
)
from sqlnb.inputs.files.scratch import Scratch, UnreadableError, literal_path

_DELIMITERS = ("\t", ",", ";", "|")
#: Stands in as the delimiter of a file of one column, whose commas are part of its values.
_NO_DELIMITER = "\x1f"
_LONGEST_CELL = 2**28
_EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')


class _BrokenQuoteError(SqlnbError):
    pass


@dataclass(frozen=True)
class _Text:
    """One way to split a file into rows and cells."""

    file: File
    encoding: str | None
    delimiter: str
    quoted: bool = True

    def split(self, lines: Iterable[str], strict: bool) -> Iterator[Record]:
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.quoted,
            strict=strict,
        )
        line = 1
        try:
            for cells in reader:
                yield Record(line, cells)
                line = reader.line_num + 1
        except csv.Error:
            raise _BrokenQuoteError(
                f"Line {line} of {self.file.name} has a quote that does not close at the end of its cell.",
                'Put the whole cell in quotes and double each quote inside it, as in "a ""b"" c". '
                "If the columns are split wrongly, pass --delimiter.",
            ) from None

    def data(self, header: Header, strict: bool) -> Iterator[Record]:
        with self.file.text(self.encoding) as stream:
            yield from filled_rows(row for row in self.split(stream, strict) if row.line > header.line)


def read_delimited(scratch: Scratch, file: File, options: FileOptions, expected: Collection[str]) -> Part:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with file.text(options.encoding) as stream:
        lines = list(islice(stream, 5 * HEAD_ROWS))
    if lines and lines[0].count("\0") > 1:
        raise SqlnbError(f"{file.name} is not plain text.", "If it is UTF-16, pass --encoding utf-16-le.")
    delimiter = _given_delimiter(options.delimiter)
    if lines:
        lines[0] = lines[0].removeprefix("\ufeff")
    hint = _EXCEL_HINT.match(lines[0]) if lines else None
    if hint:
        delimiter, lines[0] = delimiter or hint[1], lines[0][hint.end() :]
    delimiter = delimiter or _find_delimiter(file, lines, expected)
    text = _Text(file, options.encoding, delimiter)
    head = head_of(text.split(lines, strict=False))
    if not head or not "".join(lines).strip(SPACES + "".join(_DELIMITERS)):
        raise empty(file.name)
    if delimiter == "\t" and _quotes_are_text(text, lines):
        text = replace(text, quoted=False)
        head = head_of(text.split(lines, strict=False))
    header = find_header(file.name, head, expected, options.no_header)
    options.check_width(header.names)
    if hint and not header.line:
        header = replace(header, line=1)
    parquet = scratch.new_path()
    if not _parse_regular(scratch, text, header, lines, parquet):
        _parse_irregular(scratch, text, header, parquet)

    def locate(index: int) -> str:
        return f"line {next(islice(text.data(header, strict=False), index, None)).line}"

    return Part(file, parquet, header.names, locate, delimiter, by_hand=True)


def _given_delimiter(given: str | None) -> str | None:
    if given is None:
        return None
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise SqlnbError(
            f"{given!r} cannot be a delimiter.", "Give --delimiter one character, such as ';', or `tab`."
        )
    return delimiter


def _find_delimiter(file: File, lines: list[str], expected: Collection[str]) -> str:
    """The delimiter that brings out the expected names, or else gives most rows the same width."""
    scores: dict[str, tuple[int, float]] = {}
    sample = "".join(lines)
    for delimiter in (_NO_DELIMITER, *(candidate for candidate in _DELIMITERS if candidate in sample)):
        head = head_of(_Text(file, None, delimiter).split(lines, strict=False))
        if not head:
            continue
        [(width, rows)] = Counter(len(row.cells) for row in head).most_common(1)
        if delimiter == _NO_DELIMITER:
            scores[delimiter] = (len(known_names(head[0].cells, expected)), 0.0)
        elif width > 1 or len(head[0].cells) > 1:
            known = max(len(known_names(row.cells, expected)) for row in head if len(row.cells) > 1)
            scores[delimiter] = (known, rows / len(head) if width > 1 else 0.01)
    top = max(scores.values(), default=None)
    best = [delimiter for delimiter, score in scores.items() if score == top]
    if len(best) > 1 and best[0] != "\t":
        raise SqlnbError(
            f"Both {best[0]!r} and {best[1]!r} split the rows of {file.name} evenly.",
            "Say which one separates the columns with --delimiter.",
        )
    return best[0] if best else ","


def _quotes_are_text(text: _Text, lines: list[str]) -> bool:
    """Whether a tab-separated file was written with no quoting, so that a quote is a character.

    It was if every line has the same number of tabs, no column is quoted throughout, and taking
    quotes as quoting would fail or join lines.
    """
    plain = replace(text, quoted=False)
    head = head_of(plain.split(lines, strict=False))
    columns = zip(*(row.cells for row in head), strict=False)
    if any(all(cell.startswith('"') for cell in column) for column in columns):
        return False
    with text.file.text(text.encoding) as stream:
        if not any('"' in block for block in iter(lambda: stream.read(1 << 20), "")):
            return False
        stream.seek(0)
        tabs = Counter(line.count("\t") for line in stream if line.strip(SPACES))
    # Lines without a tab are allowed at the top only, where they are titles.
    titles = next((index for index, row in enumerate(head) if len(row.cells) > 1), 0)
    if len(tabs - Counter({0: titles})) != 1 or any('"' in row.cells[0] for row in head[:titles]):
        return False
    try:
        rows = text.data(Header([], 0), strict=True)
        return max(tabs) > 0 and any(re.search("[\r\n]", "".join(row.cells)) for row in rows)
    except _BrokenQuoteError:
        return True


def _parse_regular(scratch: Scratch, text: _Text, header: Header, lines: list[str], parquet: Path) -> bool:
    """Try DuckDB alone, which is trusted if each line below the header became one row.

    It can lose text in silence: from a quote that never closes, from a gzip file that is cut short,
    and when the lines to skip do not all end alike.
    """
    line_ends = {line[len(line.rstrip("\r\n")) :] for line in lines} - {""}
    if (
        text.encoding not in (None, "utf-8", "utf8", "UTF-8")
        or len(line_ends) > 1
        or sum(1 for _ in text.split(lines, strict=False)) < len(lines)
        # It allows one space before a quote, and takes a quote after more as text.
        or re.search(f'{re.escape(text.delimiter)}  +"', "".join(lines))
    ):
        return False
    try:
        rows = _parse(scratch, text, len(header.names), parquet, skip=header.line, parallel=True)
    except UnreadableError:
        return False
    return rows == text.file.count_lines() - header.line


def _parse_irregular(scratch: Scratch, text: _Text, header: Header, parquet: Path) -> None:
    width = len(header.names)
    named = max((index + 1 for index, name in enumerate(header.names) if name), default=width)
    copy = scratch.new_path()
    longest = 0
    with copy.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
        # DuckDB takes the first line end for the file's, even one inside a cell. Blank rows are dropped.
        writer.writerow([""] * width)
        for line, cells in text.data(header, strict=True):
            if len(cells) != width:
                if len(cells) < named or "".join(cells[width:]).strip(SPACES):
                    raise SqlnbError(
                        f"Line {line} of {text.file.name} has {len(cells)} "
                        f"cell{'s' * (len(cells) > 1)} where {named} are expected: "
                        f"{text.delimiter.join(cells)[:60]!r}.",
                        "Mend or remove that line; a cell that holds the delimiter or a line break needs "
                        f"quotes. If the delimiter is not {text.delimiter!r}, pass --delimiter.",
                    )
                cells = [*cells, *[""] * width][:width]
            longest = max(longest, writer.writerow(cells))
    regular = _Text(File(text.file.name, copy, b""), None, ",")
    _parse(scratch, regular, width, parquet, skip=0, parallel=False, longest=4 * longest)
    copy.unlink()


def _parse(
    scratch: Scratch,
    text: _Text,
    width: int,
    parquet: Path,
    skip: int,
    parallel: bool,
    longest: int = 0,
) -> int:
    [(rows,)] = scratch.run(
        "parse_delimited",
        path=literal_path(text.file.path),
        gzipped=text.file.gzipped,
        delimiter=text.delimiter,
        quote='"' if text.quoted else "",
        width=width,
        skip=skip,
        parallel=parallel,
        longest=max(longest, 2_000_000),
        parquet=str(parquet),
    )
    return int(rows)
