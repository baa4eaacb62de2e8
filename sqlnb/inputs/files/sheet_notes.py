"""What a sheet says about its columns that their working copy cannot hold."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlnb.core.errors import SqlnbError


class Unsaved(NamedTuple):
    """A formula that has no saved result."""

    #: Such as "D7 of sheet 'March' of a.xlsx".
    cell: str
    #: How many data rows lie above it.
    rows_above: int

    def error(self, column: str | None = None) -> SqlnbError:
        return SqlnbError(
            f"Cell {self.cell}{f', in column {column!r},' if column else ''} has a formula with no saved result. "
            "The program that wrote the file did not work it out.",
            "Open the workbook in a spreadsheet program such as Excel or LibreOffice, and save it.",
        )


@dataclass
class SheetNotes:
    """By a column's index."""

    #: The types of date and time among its cells.
    times: dict[int, set[type]] = field(default_factory=dict)
    #: Its first formula that has no result.
    unsaved: dict[int, Unsaved] = field(default_factory=dict)


class TableNotes:
    """Those of all a table's files, by a column's name in lower case."""

    def __init__(self, sheets: Iterable[tuple[SheetNotes, Mapping[str, list[int]], int | None]] = ()) -> None:
        """Each comes with its columns' indexes by name, and the index of its row of totals if it has one."""
        self.times, self._unsaved = defaultdict[str, set[type]](set), dict[str, Unsaved]()
        for notes, columns, totals in sheets:
            for name, index in ((each, i) for each in columns for i in columns[each]):
                self.times[name.lower()].update(notes.times.get(index, ()))
                if (found := notes.unsaved.get(index)) and (totals is None or found.rows_above < totals):
                    self._unsaved.setdefault(name.lower(), found)

    def check_saved(self, names: Iterable[str]) -> None:
        for name in names:
            if found := self._unsaved.get(name.lower()):
                raise found.error(name)
