"""Decides how the text in each column is read: as numbers in some notation, as dates, or as it is."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.core.limits import MAX_CLASSES
from sqlnb.core.render import macros
from sqlnb.engines.duckdb.dialect import DUCKDB
from sqlnb.inputs.files.labels import Label, unify
from sqlnb.inputs.files.scratch import Scratch
from sqlnb.method.notation import Notation

#: About this many rows show what a long file's columns probably hold.
_SAMPLE_ROWS = 20_000
#: The memory for a tally grows with the columns that it takes at once.
_STACKED_COLUMNS = 200
#: Up to this many different numbers can as well be the names of categories.
_FEW_NUMBERS = 20
#: Enough for the most classes, each in a few spellings.
_MOST_LABELS = 5 * MAX_CLASSES

# Groups of the patterns that sql/inputs/files/cells.sql gives to cells.
_POINT = ("point", "grouped point", "spaced point")
_COMMA = ("comma", "grouped comma")
_WHOLE = ("whole", "padded", "signed", "spaced")
_NUMBERS = (*_WHOLE, *_POINT, *_COMMA, "either point", "either comma", "huge", "exponent")
_PLAIN = {"whole", "padded", "point", "either point", "exponent", "infinite", "missing"}
_WORDS = ("word", "date", "truth", "amount")


class Seen(NamedTuple):
    cells: int
    #: The position of the first cell of this pattern.
    first: int
    #: Whether a plain cast reads every one as a number.
    castable: bool


class Unit(NamedTuple):
    """The cells of a column that are numbers in one unit."""

    text: str
    #: The position of the first.
    first: int
    cells: int
    different: int
    decimals: bool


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
class ColumnReader:
    scratch: Scratch
    relation: Sql
    types: dict[str, str]
    position: Sql
    #: Says where the row at a position is, such as "line 7 of a.csv".
    locate: Callable[[int], str]
    loose: bool
    delimiter: str | None
    #: The unit of each column whose cells are read without it. It is "" if they only have an accountant's sign.
    _units: dict[str, str] = field(default_factory=dict)
    #: How each column of numbers is written, unless it is written plainly.
    notations: dict[str, Notation] = field(default_factory=dict)
    _tallies: dict[str, Tally] = field(default_factory=dict)
    #: Kept so that a warning is given once.
    _decided: dict[tuple[str, str | None], tuple[Sql, str]] = field(default_factory=dict)

    def read(
        self, wanted: Mapping[str, str | None], classes: Mapping[str, Collection[str]]
    ) -> dict[str, tuple[Sql, str]]:
        texts = {name: reading for name, reading in wanted.items() if self._parses(name, reading)}
        self._tally(
            {name: reading for name, reading in texts.items() if reading not in ("text", "list", "time")}
        )
        for name, reading in wanted.items():
            if (name, reading) not in self._decided:
                value, type = self._parsed(name, reading) if name in texts else (_raw(name), self.types[name])
                if self.loose and (reading == "label" or (reading == "text" and name in classes)):
                    value = self._unified(name, value, classes.get(name, ()))
                self._decided[name, reading] = value, type
        found = {name: self._decided[name, reading] for name, reading in wanted.items()}
        guessed = [name for name, reading in wanted.items() if reading is None and self.loose]
        self._warn_of_serial_dates([name for name in guessed if found[name][1] == "BIGINT"])
        return found

    def _unified(self, name: str, label: Sql, known: Collection[str]) -> Sql:
        """The labels, with one spelling for each class."""
        labels = self._run("labels", cell=_raw(name), label=label, limit=_MOST_LABELS)
        pairs = unify(
            name, [Label(*row) for row in labels], known, lambda position: self._cite(name, position)
        )
        return _expand("respelled", label, pairs) if pairs else label

    def _warn_of_serial_dates(self, names: list[str]) -> None:
        if names and (likely := list(compress(names, self._run("serial_dates", names=names)[0]))):
            warn(
                f"The numbers in {listing(likely)} could be a spreadsheet's dates, as 45306 is 2024-01-15. "
                "If they are, leave them out with --exclude."
            )

    def _parses(self, name: str, reading: str | None) -> bool:
        type = self.types[name]
        if type == "VARCHAR" and self.loose:
            return True
        if reading == "number":
            return not _is_number(type) and type != "BOOLEAN"
        return (reading == "boolean" and type != "BOOLEAN") or (reading == "list" and type == "VARCHAR")

    def _parsed(self, name: str, reading: str | None) -> tuple[Sql, str]:
        if reading in (None, "number") and name not in self._units:
            self._find_unit(name, needed=reading == "number")
        tally = self._tallies.get(name, Tally())
        if reading == "list":
            return _expand("as_list", _raw(name)), "VARCHAR[]"
        if reading == "boolean":
            return self._truths(name, tally)
        if reading == "number":
            if tally.count(*_WORDS):
                raise self._stray(name, tally.first(*_WORDS), "Correct that cell, or empty it.")
            if tally.count("huge") and tally.only("whole", "huge"):
                return _expand("cleaned", _raw(name)), "VARCHAR"  # No type of number keeps all their digits.
            return self._numbers(name, tally)
        if reading == "category" and tally.only("date") and not tally.count("missing"):
            return _expand("cleaned", _raw(name)), "DATE"
        if reading in ("label", "category") and name not in self._units:
            return self._as_typed(name, tally)
        if reading is None:
            if 2 * tally.count("date") > tally.count(*_WORDS, *_NUMBERS):
                return _expand("cleaned", _raw(name)), "DATE"
            if self._holds_numbers(name, tally):
                return self._numbers(name, tally)
        return _expand("cleaned", _raw(name)), "VARCHAR"

    def _find_unit(self, name: str, *, needed: bool) -> None:
        """If a column's numbers all have one unit, go on without it. `needed` says that they must be numbers."""
        tally = self._tallies[name]
        if not tally.count("amount") or (2 * tally.count("amount") <= tally.count(*_WORDS) and not needed):
            return
        units = [Unit(*row) for row in self._run("units", cell=_raw(name), patterns=("amount", *_NUMBERS))]
        different, cells = sum(unit.different for unit in units), sum(unit.cells for unit in units)
        few = different <= min(_FEW_NUMBERS, cells / 2) and not any(unit.decimals for unit in units)
        if few and not needed and tally.count("amount") > tally.count(*_NUMBERS):
            return  # 36 months and 60 months are categories either way.
        # People leave out a currency sign here and there. Beside 12% or 3k, a bare number is in doubt.
        if any(_is_currency(unit.text) for unit in units):
            units = [unit for unit in units if unit.text]
        if len(units) == 1:
            self._units[name] = units[0].text
            self._tallies.update(self._patterns([name]))
            return
        cause = f"Column {name!r} mixes units: " + ", but ".join(self._cite(name, u.first) for u in units[:2])
        if needed:
            raise SqlnbError(f"{cause}.", "Write its amounts in one unit.")
        if not tally.count(*_NUMBERS):
            warn(f"{cause}. It is read as strings; to have numbers, write its amounts in one unit.")

    def _cell(self, name: str) -> Sql:
        """The text in which to look for a number."""
        return _expand("without_unit", _raw(name)) if name in self._units else _raw(name)

    def _tally(self, wanted: Mapping[str, str | None]) -> None:
        names = [name for name in wanted if name not in self._tallies]
        if not names:
            return
        [(rows,)] = self.scratch.run("count", relation=self.relation)
        if rows > 2 * _SAMPLE_ROWS:
            self._tallies.update(self._settled_by_sample({name: wanted[name] for name in names}, rows))
        self._tallies.update(self._patterns([name for name in names if name not in self._tallies]))

    def _settled_by_sample(self, wanted: Mapping[str, str | None], rows: int) -> dict[str, Tally]:
        """A sample's tally stands for a column of words, and for plain numbers if a quick pass agrees."""
        sample = self._patterns(list(wanted), one_in=rows // _SAMPLE_ROWS)
        settled, plain = [], {}
        for name, tally in sample.items():
            if tally.only(*_WORDS) and wanted[name] != "boolean":
                settled.append(name)
            elif tally.patterns.keys() == {"whole"}:
                plain[name] = False
            elif (
                tally.count("point") and tally.patterns.keys() <= _PLAIN and wanted[name] in (None, "number")
            ):
                plain[name] = True
        if plain:
            [agrees] = self._run("all_plain", columns=[(_raw(name), plain[name]) for name in plain])
            settled += compress(plain, agrees)
        return {name: sample[name] for name in settled}

    def _patterns(self, names: list[str], one_in: int = 1) -> dict[str, Tally]:
        tallies: dict[str, Tally] = defaultdict(Tally)
        for some in chunked(names, _STACKED_COLUMNS):
            for index, pattern, *seen in self._run(
                "patterns", columns=list(map(self._cell, some)), one_in=one_in
            ):
                tallies[some[index]].patterns[pattern] = Seen(*seen)
        return {name: tallies[name] for name in names}

    def _holds_numbers(self, name: str, tally: Tally) -> bool:
        """Whether a column is one of numbers. Refuses one that would be, but for stray words."""
        numbers, words = tally.count(*_NUMBERS), tally.count(*_WORDS)
        if not numbers:
            return False
        if tally.count("padded", "huge") and not tally.count(
            *_POINT, *_COMMA, "either point", "either comma"
        ):
            return False  # 007 and 20-digit serials are codes, which as numbers would lose digits.
        if not words:
            return True
        stray = tally.first(*_WORDS)
        [(different_numbers, different_words)] = self._run("variety", cell=self._cell(name), words=_WORDS)
        measured = different_numbers > _FEW_NUMBERS and (different_words <= 5 or 10 * words <= numbers)
        if measured or words <= min(2, numbers - 1):
            raise self._stray(
                name,
                stray,
                "Correct that cell or empty it; or read the column as categories with --categorical, "
                "or leave it out with --exclude.",
            )
        if words <= numbers:
            warn(
                f"Column {name!r} mixes numbers and text, so it is read as strings: {self._cite(name, stray)}."
            )
        return False

    def _numbers(self, name: str, tally: Tally) -> tuple[Sql, str]:
        if tally.count(*_POINT) and tally.count(*_COMMA):
            usual, odd = sorted((_POINT, _COMMA), key=lambda patterns: -tally.count(*patterns))
            raise SqlnbError(
                f"Column {name!r} mixes decimal points and commas: {self._cite(name, tally.first(*odd))}, "
                f"but {self._cite(name, tally.first(*usual))}.",
                "Write its numbers one way.",
            )
        comma = self._decimal_comma(name, tally)
        grouping = "either point" if comma else "either comma"
        whole = tally.patterns.keys() <= {*_WHOLE, grouping, "missing"}
        type = "BIGINT" if whole else "DOUBLE"
        plain = all(seen.castable for pattern, seen in tally.patterns.items() if pattern != "missing")
        if comma or not plain or name in self._units:
            self.notations[name] = Notation(self._units.get(name, ""), comma)
        if plain and not comma:
            return _expand("as_plain_number", self._cell(name), Sql(type)), type
        return _expand("as_number", self._cell(name), Sql(type), comma), type

    def _decimal_comma(self, name: str, tally: Tally) -> bool:
        """Whether 1,234 is a little over one: the column's other cells decide, or else the file's."""
        if tally.count(*_POINT, *_COMMA) or not tally.count("either point", "either comma"):
            return tally.count(*_COMMA) > 0
        if not tally.count("either comma") and self.delimiter != ";":
            return False
        self._tally({other: None for other, type in self.types.items() if type == "VARCHAR"})
        numeric = [other for other in self._tallies.values() if not other.count(*_WORDS)]
        points, commas = (any(other.count(*patterns) for other in numeric) for patterns in (_POINT, _COMMA))
        if points != commas:
            return commas
        doubt = (
            f"In column {name!r}, {self._cite(name, tally.first('either comma', 'either point'))}, "
            "where the mark could start the decimals or separate the thousands."
        )
        if self.delimiter not in (",", ";") or (tally.count("either comma") and tally.count("either point")):
            raise SqlnbError(doubt, "Save the numbers with a decimal point and no thousands separator.")
        comma = self.delimiter == ";" and tally.count("either comma") > 0
        warn(f"{doubt} It is taken to {'start the decimals' if self.delimiter == ';' else 'separate them'}.")
        return comma

    def _as_typed(self, name: str, tally: Tally) -> tuple[Sql, str]:
        """Labels are numbers only where that changes none, except that 1.0 among 1s is 1."""
        if tally.only("whole"):
            return self._numbers(name, tally)
        if tally.only("whole", "point", "either point"):
            [(unchanged, all_whole)] = self._run("round_trip", cell=_raw(name))
            if unchanged or (all_whole and tally.count("whole")):
                type = "DOUBLE" if unchanged else "BIGINT"
                return _expand("as_number", self._cell(name), Sql(type), False), type
        return _expand("cleaned", _raw(name)), "VARCHAR"

    def _truths(self, name: str, tally: Tally) -> tuple[Sql, str]:
        if not tally.patterns.keys() <= {"truth", "missing"} and (
            odd := self._run("untruth", cell=_raw(name))
        ):
            [(position,)] = odd
            raise SqlnbError(
                f"Column {name!r} holds true and false, but {self._cite(name, position)}.",
                "Correct that cell, or empty it.",
            )
        return _expand("as_truth", _raw(name)), "BOOLEAN"

    def _stray(self, name: str, position: int, remedy: str) -> SqlnbError:
        return SqlnbError(
            f"Column {name!r} holds numbers, but {self._cite(name, position)}.",
            remedy,
        )

    def _cite(self, name: str, position: int) -> str:
        [(text,)] = self._run("cell", cell=_raw(name), at=position)
        return f"{self.locate(position)} has {text[:60]!r}"

    def _run(self, template: str, **context: object) -> list[tuple[Any, ...]]:
        return self.scratch.run(template, relation=self.relation, position=self.position, **context)


def _is_number(type: str) -> bool:
    return type.endswith(("INT", "INTEGER")) or type in ("FLOAT", "DOUBLE") or type.startswith("DECIMAL")


def _is_currency(unit: str) -> bool:
    return any(unicodedata.category(character) == "Sc" for character in unit)


def _raw(name: str) -> Sql:
    return DUCKDB.name("src", name)


def _expand(macro: str, *args: object) -> Sql:
    return Sql(getattr(macros(DUCKDB, "inputs/files/cells"), macro)(*args).strip())
