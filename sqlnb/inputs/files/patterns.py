"""Looks over the cells of a file's columns: how many there are of each pattern, and where."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.render import macros
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.scratch import Scratch

#: About this many rows show what a long file's columns probably hold.
_SAMPLE_ROWS = 20_000
#: The memory for a tally grows with the columns that it takes at once. It takes more of a short file.
_STACKED_COLUMNS, _STACKED_SHORT, _SHORT_ROWS = 200, 1_000, 500

# Groups of the patterns that sql/inputs/files/cells.sql gives to cells.
POINT = ("point", "grouped point", "spaced point")
COMMA = ("comma", "grouped comma")
WHOLE = ("whole", "padded", "signed", "spaced")
NUMBERS = (*WHOLE, *POINT, *COMMA, "either point", "either comma", "huge", "exponent")
_PLAIN = {"whole", "padded", "point", "either point", "exponent", "infinite", "missing"}
WORDS = ("word", "date", "truth", "amount")


class Seen(NamedTuple):
    cells: int
    #: The position of the first cell of this pattern.
    first: int
    #: Whether a plain cast reads every one as a number.
    castable: bool


@dataclass
class Tally:
    """How many cells of each pattern a column holds. Blank cells have no pattern."""

    patterns: dict[str, Seen] = field(default_factory=dict)

    def count(self, *patterns: str) -> int:
        return sum(self.patterns[pattern].cells for pattern in patterns if pattern in self.patterns)

    def first(self, *patterns: str) -> int:
        return min(self.patterns[pattern].first for pattern in patterns if pattern in self.patterns)

    def only(self, *patterns: str) -> bool:
        return self.count(*patterns) > 0 and self.patterns.keys() <= {*patterns, "missing"}


@dataclass
class Cells:
    """The rows of a file, before their text is read as anything. Expressions call the relation `src`."""

    scratch: Scratch
    relation: Sql
    #: Sorts the rows in file order.
    position: Sql
    #: Says where the row at a position is, such as "line 7 of a.csv".
    locate: Callable[[int], str]
    #: The unit of each column whose cells are read without it. It is "" if they only have an accountant's sign.
    units: dict[str, str] = field(default_factory=dict)
    tallies: dict[str, Tally] = field(default_factory=dict)
    #: The columns that hold both real numbers and strings.
    mixed: Collection[str] = ()
    #: The texts that are read as blank cells in a column.
    _blanks: dict[str, list[str]] = field(default_factory=dict)

    def blank(self, name: str, texts: list[str]) -> None:
        self._blanks[name] = texts
        self.tallies.update(self._patterns([name]))

    def cell(self, name: str) -> Sql:
        return expand("without", raw(name), self._blanks[name]) if name in self._blanks else raw(name)

    def cleaned(self, name: str) -> Sql:
        return expand("cleaned", self.cell(name))

    def drop_unit(self, name: str, unit: str) -> None:
        self.units[name] = unit
        self.tallies.update(self._patterns([name]))

    def number(self, name: str) -> Sql:
        """The text in which to look for a number."""
        cell = expand("markless", self.cell(name)) if name in self.mixed else self.cell(name)
        return expand("without_unit", cell) if name in self.units else cell

    def tally(self, wanted: Mapping[str, str | None]) -> None:
        names = [name for name in wanted if name not in self.tallies]
        if not names:
            return
        if self._rows > 2 * _SAMPLE_ROWS:
            self.tallies.update(self._settled_by_sample({name: wanted[name] for name in names}))
        self.tallies.update(self._patterns([name for name in names if name not in self.tallies]))

    @cached_property
    def _rows(self) -> int:
        return int(self.run("count")[0][0])

    def _settled_by_sample(self, wanted: Mapping[str, str | None]) -> dict[str, Tally]:
        """A sample's tally stands for a column of words, and for plain numbers if a quick pass agrees."""
        sample = self._patterns(list(wanted), one_in=self._rows // _SAMPLE_ROWS)
        settled, plain = [], {}
        for name, tally in sample.items():
            if tally.only(*WORDS) and wanted[name] != "boolean":
                settled.append(name)
            elif tally.patterns.keys() == {"whole"}:
                plain[name] = False
            elif (
                tally.count("point") and tally.patterns.keys() <= _PLAIN and wanted[name] in (None, "number")
            ):
                plain[name] = True
        if plain:
            [agrees] = self.run("all_plain", columns=[(self.number(name), plain[name]) for name in plain])
            settled += compress(plain, agrees)
        return {name: sample[name] for name in settled}

    def _patterns(self, names: list[str], one_in: int = 1) -> dict[str, Tally]:
        tallies: dict[str, Tally] = defaultdict(Tally)
        for some in chunked(names, _STACKED_SHORT if self._rows <= _SHORT_ROWS else _STACKED_COLUMNS):
            for index, pattern, *seen in self.run(
                "patterns", columns=list(map(self.number, some)), one_in=one_in
            ):
                tallies[some[index]].patterns[pattern] = Seen(*seen)
        return {name: tallies[name] for name in names}

    def cite(self, name: str, position: int) -> str:
        [(text,)] = self.run("cell", cell=raw(name), at=position)
        return f"{self.locate(position)} has {text[:60]!r}"

    def run(self, template: str, **context: object) -> list[tuple[Any, ...]]:
        return self.scratch.run(template, relation=self.relation, position=self.position, **context)


def raw(name: str) -> Sql:
    return DUCKDB.name("src", name)


def expand(macro: str, *args: object) -> Sql:
    return Sql(getattr(macros(DUCKDB, "inputs/files/cells"), macro)(*args).strip())
