"""Printing: results to standard output; notes and progress to standard error."""

import io
import re
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import zip_longest
from typing import Any

import typer

from sqlnb.cli.options import Format
from sqlnb.core import progress

#: Seconds of work before a progress bar appears.
_PATIENCE = 1.0
#: A table's longest line in a cell, and what parts its columns.
_CELL_WIDTH, _GUTTER = 100, "   "

_bar_over = threading.Event()
_bar_gone = threading.Event()
_bar_gone.set()


def use_utf8() -> None:
    """Output that goes to a file or a pipe is the same bytes everywhere. A terminal keeps its own encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
        if not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def printable(value: object) -> str:
    """A value as text that cannot steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(value))


def note(message: str) -> None:
    end_progress()
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def say(line: str = "") -> None:
    end_progress()
    print(printable(line))


def as_table(format: Format | None) -> bool:
    return format is Format.TABLE or (format is None and sys.stdout.isatty())


def print_rows(columns: Sequence[str], rows: Sequence[Sequence[Any]], format: Format | None) -> None:
    if as_table(format):
        print_table(columns, rows)
    else:
        from sqlnb.inputs.files import write_rows

        end_progress()
        write_rows(columns, [rows], sys.stdout, format or "csv")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Columns are as wide as they need to be: a squeezed table would hide its last ones, the results."""
    # Rich's tables take longer to import than a small model takes to count.
    end_progress()
    rows = list(rows)
    header = list(_lines(map(printable, columns)))
    body = [line for row in rows for line in _lines(map(_cell, row))]
    widths = [max(map(_width, cells)) for cells in zip(*header, *body, strict=True)]
    right = [
        all(isinstance(row[i], int | float | Decimal | None) for row in rows) for i in range(len(columns))
    ]

    def aligned(line: Sequence[str]) -> str:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (gap + cell if r else cell + gap for cell, gap, r in zip(line, gaps, right, strict=True))
        return _GUTTER.join(cells).rstrip()

    for line in header:
        typer.secho(aligned(line), bold=True)
    rule = "─" if (sys.stdout.encoding or "utf").lower().startswith("utf") else "-"
    print(rule * (sum(widths) + len(_GUTTER) * (len(widths) - 1)), *map(aligned, body), sep="\n")


def _lines(cells: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """A row's lines: several, if a cell has to be wrapped."""
    wrapped = (textwrap.wrap(cell, _CELL_WIDTH) if len(cell) > _CELL_WIDTH else [cell] for cell in cells)
    return zip_longest(*wrapped, fillvalue="")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    return "" if value is None else printable(value)


def end_progress() -> None:
    """Take the bar away, as something is about to be printed."""
    if not _bar_gone.is_set():
        _bar_over.set()
        _bar_gone.wait()


@contextmanager
def showing_progress() -> Iterator[None]:
    progress.wanted = sys.stderr.isatty()
    if progress.wanted:
        _bar_over.clear()
        _bar_gone.clear()
        threading.Thread(target=_show_bar, daemon=True).start()
    try:
        yield
    finally:
        end_progress()


def _show_bar() -> None:
    try:
        if _bar_over.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = ("Working", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            # The bar pulses until an engine tells how far it has got.
            task = bar.add_task("", total=None)
            while not _bar_over.wait(0.1):
                with suppress(Exception):  # the session may close at any moment
                    if (done := max(gauge() for gauge in progress.gauges)) >= 0:
                        bar.update(task, total=100, completed=min(done, 99))
    finally:
        _bar_gone.set()
