"""Decides how the text in each column is read: as numbers in some notation, as dates, or as it is."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing, warn
from sqlnb.core.limits import MAX_CLASSES
from sqlnb.inputs.files.labels import Label, placeholders, unify
from sqlnb.inputs.files.patterns import COMMA, NUMBERS, POINT, WHOLE, WORDS, Cells, Tally, expand, raw
from sqlnb.method.notation import Notation

#: Up to this many different numbers can as well be the names of categories.
_FEW_NUMBERS = 20
#: Cells of so many words on average are prose, and not the names of things.
_PROSE_WORDS = 5
#: Enough for the most classes, each in a few spellings.
_MOST_LABELS = 5 * MAX_CLASSES


class Unit(NamedTuple):
    """The cells of a column that are numbers in one unit."""

    text: str
    #: The position of the first.
    first: int
    cells: int
    different: int
    decimals: bool


@dataclass
class ColumnReader:
    cells: Cells
    #: Each column's name and its type as it went in. `src."name"` is the untouched value.
    types: dict[str, str]
    #: Whether the format leaves the types of cells open, as all but Parquet do.
    loose: bool
    delimiter: str | None
    #: The lists that are made of several columns of one name.
    repeated: Collection[str] = ()
    #: In lower case, those that a model's own file had.
    expected_repeated: Collection[str] = ()
    #: How each column that has been read as numbers is written, unless it is written plainly.
    notations: dict[str, Notation] = field(default_factory=dict)
    #: By a column's name in lower case, how a model's own file wrote it.
    expected: Mapping[str, Notation] = field(default_factory=dict)
    #: For each label that was read as a model's class of another spelling: that class, and the label's rows.
    respelled: dict[str, tuple[str, int]] = field(default_factory=dict)
    #: Kept so that a warning is given once.
    _decided: dict[tuple[str, str | None], tuple[Sql, str]] = field(default_factory=dict)
    _doubted: set[str] = field(default_factory=set)
    #: Kept so that a column is searched for serial dates once.
    _serial: dict[str, bool] = field(default_factory=dict)

    def read(
        self,
        wanted: Mapping[str, str | None],
        classes: Mapping[str, Collection[str]],
        *,
        forgotten: bool = False,
    ) -> dict[str, tuple[Sql, str]]:
        """The expression for each column's cleaned value, and its type.

        A column is wanted as "text", "number", "boolean", "time", "list" or "labels"; as a "label" or "category",
        which stays as typed; or as None, to work out whether it holds numbers, dates or text.
        Dates have the type DATE but stay text as typed, so 01/02/2024 is never settled by a guess.
        `classes` gives the target's name with the labels that a model has already. Rows to be `forgotten` add none.
        """
        texts = {name: reading for name, reading in wanted.items() if self._parses(name, reading)}
        self.cells.tally(
            {
                name: reading
                for name, reading in texts.items()
                if reading not in ("text", "list", "time", "labels")
            }
        )
        for name, reading in wanted.items():
            if (name, reading) not in self._decided:
                if name in self.repeated:
                    self._decided[name, reading] = self._of_repeated(name, reading, classes)
                elif self.loose and (reading in ("label", "labels") or name in classes):
                    self._decided[name, reading] = self._labels(
                        name, reading, classes.get(name, ()), forgotten
                    )
                else:
                    self._decided[name, reading] = self._value(name, reading)
        return {name: self._decided[name, reading] for name, reading in wanted.items()}

    def _of_repeated(self, name: str, reading: str | None, target: Collection[str]) -> tuple[Sql, str]:
        """The list of a row's cells. Prose is one text, and so are the cells for a model that had only one."""
        cause = f"The header has several columns called {name!r}"
        if reading in ("list", "labels"):
            return raw(name), self.types[name]
        if reading == "label" or name in target:
            raise SqlnbError(
                f"{cause}, so a row has several labels.",
                "Add --multi-label in training, or rename all but one.",
            )
        if reading not in (None, "category", "text"):
            raise SqlnbError(f"{cause}, and only one can be read as {reading}.", "Rename all but that one.")
        [(numbers, words)] = self.cells.run("items", items=raw(name))
        if numbers and reading is None:
            raise SqlnbError(
                f"{cause}, and they hold numbers, which cannot be made one list.",
                "Give each a name of its own, or leave them out with --exclude. "
                "If the first line is data, pass --no-header.",
            )
        as_one = reading == "text" or (words or 0) >= _PROSE_WORDS
        return (expand("joined", raw(name)), "VARCHAR") if as_one else (raw(name), self.types[name])

    def has_serial_dates(self, name: str) -> bool:
        if name not in self._serial:
            may = self.loose and (self.types[name] == "VARCHAR" or _is_number(self.types[name]))
            self._serial[name] = may and bool(self.cells.run("mostly_serial", cell=raw(name))[0][0])
        return self._serial[name]

    def _value(self, name: str, reading: str | None) -> tuple[Sql, str]:
        if reading == "time" and self.has_serial_dates(name):
            return expand("serial_as_time", raw(name)), "VARCHAR"
        return self._parsed(name, reading) if self._parses(name, reading) else (raw(name), self.types[name])

    def _labels(
        self, name: str, reading: str | None, known: Collection[str], forgotten: bool
    ) -> tuple[Sql, str]:
        """The target, with no label for a placeholder, and one spelling for each class."""
        typed, blank = None, list[Label]()
        tally = self.cells.tallies.get(name)
        if self.types[name] == "VARCHAR" and (tally is None or tally.count(*WORDS, "missing")):
            typed = self._listed(name, self.cells.cleaned(name))
            blank = placeholders(name, typed, known, forgotten=forgotten)
            if blank:
                self.cells.blank(name, [label.text for label in blank])
        value, type = self._value(name, reading)
        if reading == "number" and tally and not tally.only(*WHOLE):
            self.respelled = _padded_fractions(self._listed(name, self.cells.cleaned(name)), known)
        if reading not in ("label", "text"):
            return value, type
        listed = typed if typed is not None and type == "VARCHAR" else self._listed(name, value)
        labels = [label for label in listed if label not in blank]
        pairs = unify(name, labels, known, partial(self.cells.cite, name))
        self.respelled = {text: (pairs[text], rows) for text, rows, _ in labels if pairs.get(text) in known}
        return expand("respelled", value, pairs) if pairs else value, type

    def _listed(self, name: str, label: Sql) -> list[Label]:
        return [
            Label(*row) for row in self.cells.run("labels", cell=raw(name), label=label, limit=_MOST_LABELS)
        ]

    def warn_of_serial_dates(self, features: Collection[str]) -> None:
        """Once for each of these columns that was guessed to hold whole numbers."""
        whole = {
            name for (name, reading), (_, type) in self._decided.items() if not reading and type == "BIGINT"
        }
        names = [name for name in features if self.loose and name in whole and name not in self._doubted]
        self._doubted.update(names)
        if names and (likely := [names[i] for (i,) in self.cells.run("serial_dates", names=names)]):
            warn(
                f"The numbers in {listing(likely)} could be a spreadsheet's dates, as 45306 is 2024-01-15. "
                "If they are, name them in --dates, or leave them out with --exclude."
            )

    def _parses(self, name: str, reading: str | None) -> bool:
        type = self.types[name]
        if type == "VARCHAR" and self.loose:
            return True
        if reading == "number":
            return not _is_number(type) and type != "BOOLEAN"
        return (reading == "boolean" and type != "BOOLEAN") or (reading == "list" and type == "VARCHAR")

    def _parsed(self, name: str, reading: str | None) -> tuple[Sql, str]:
        if reading in (None, "number") and name not in self.cells.units:
            self._find_unit(name, needed=reading == "number")
        tally = self.cells.tallies.get(name, Tally())
        if reading == "list":
            return expand("as_list", raw(name), name.lower() in self.expected_repeated), "VARCHAR[]"
        if reading == "boolean":
            return self._truths(name, tally)
        if reading == "number":
            if tally.count(*WORDS):
                raise self._stray(name, tally.first(*WORDS), "Correct that cell, or empty it.")
            if tally.count("huge") and tally.only("whole", "huge"):
                return self.cells.cleaned(name), "VARCHAR"  # No type of number keeps all their digits.
            return self._numbers(name, tally)
        if reading == "category" and tally.only("date") and not tally.count("missing"):
            return self.cells.cleaned(name), "DATE"
        if reading in ("label", "category") and name not in self.cells.units:
            return self._as_typed(name, tally)
        if reading is None:
            if 2 * tally.count("date") > tally.count(*WORDS, *NUMBERS):
                return self.cells.cleaned(name), "DATE"
            if self._holds_numbers(name, tally):
                return self._numbers(name, tally)
        return self.cells.cleaned(name), "VARCHAR"

    def _find_unit(self, name: str, *, needed: bool) -> None:
        """If a column's numbers all have one unit, go on without it. `needed` says that they must be numbers."""
        tally = self.cells.tallies[name]
        if not tally.count("amount") or (2 * tally.count("amount") <= tally.count(*WORDS) and not needed):
            return
        units = [Unit(*row) for row in self.cells.run("units", cell=raw(name), patterns=("amount", *NUMBERS))]
        different, cells = sum(unit.different for unit in units), sum(unit.cells for unit in units)
        few = different <= min(_FEW_NUMBERS, cells / 2) and not any(unit.decimals for unit in units)
        if few and not needed and tally.count("amount") > tally.count(*NUMBERS):
            return  # 36 months and 60 months are categories either way.
        # People leave out a currency sign here and there. Beside 12% or 3k, a bare number is in doubt.
        if any(_is_currency(unit.text) for unit in units):
            units = [unit for unit in units if unit.text]
        if len(units) == 1:
            self.cells.drop_unit(name, units[0].text)
            return
        cause = f"Column {name!r} mixes units: " + ", but ".join(
            self.cells.cite(name, u.first) for u in units[:2]
        )
        if needed:
            raise SqlnbError(f"{cause}.", "Write its amounts in one unit.")
        if not tally.count(*NUMBERS):
            warn(f"{cause}. It is read as strings; to have numbers, write its amounts in one unit.")

    def _holds_numbers(self, name: str, tally: Tally) -> bool:
        """Whether a column is one of numbers. Refuses one that would be, but for stray words."""
        numbers, words = tally.count(*NUMBERS), tally.count(*WORDS)
        if not numbers:
            return False
        if tally.count("padded", "huge") and not tally.count(*POINT, *COMMA, "either point", "either comma"):
            return False  # 007 and 20-digit serials are codes, which as numbers would lose digits.
        if not words:
            return True
        stray = tally.first(*WORDS)
        [(different_numbers, different_words)] = self.cells.run(
            "variety", cell=self.cells.number(name), words=WORDS
        )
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
                f"Column {name!r} mixes numbers and text, so it is read as strings: {self.cells.cite(name, stray)}."
            )
        return False

    def _numbers(self, name: str, tally: Tally) -> tuple[Sql, str]:
        if tally.count(*POINT) and tally.count(*COMMA):
            usual, odd = sorted((POINT, COMMA), key=lambda patterns: -tally.count(*patterns))
            raise SqlnbError(
                f"Column {name!r} mixes decimal points and commas: {self.cells.cite(name, tally.first(*odd))}, "
                f"but {self.cells.cite(name, tally.first(*usual))}.",
                "Write its numbers one way.",
            )
        comma = self._decimal_comma(name, tally)
        grouping = "either point" if comma else "either comma"
        whole = tally.patterns.keys() <= {*WHOLE, grouping, "missing"}
        type = "BIGINT" if whole else "DOUBLE"
        plain = all(seen.castable for pattern, seen in tally.patterns.items() if pattern != "missing")
        against_model = name.lower() in self.expected and tally.count(*POINT)
        if comma or not plain or name in self.cells.units or against_model:
            self.notations[name] = Notation(self.cells.units.get(name, ""), comma)
        if plain and not comma:
            return expand("as_plain_number", self.cells.number(name), Sql(type)), type
        return expand("as_number", self.cells.number(name), Sql(type), comma), type

    def _decimal_comma(self, name: str, tally: Tally) -> bool:
        """Whether 1,234 is a little over one: the column's other cells decide, or else the file's, or else the model's."""
        expected = self.expected.get(name.lower(), Notation(decimal_comma=None)).decimal_comma
        if tally.count(*POINT, *COMMA):
            return tally.count(*COMMA) > 0
        if not tally.count("either point", "either comma"):
            return bool(expected)
        if not (tally.count("either comma") or self.delimiter == ";" or expected):
            return False
        self.cells.tally({other: None for other, type in self.types.items() if type == "VARCHAR"})
        numeric = [other for other in self.cells.tallies.values() if not other.count(*WORDS)]
        points, commas = (any(other.count(*patterns) for other in numeric) for patterns in (POINT, COMMA))
        if points != commas:
            return commas
        if expected is not None:
            return expected
        doubt = (
            f"In column {name!r}, {self.cells.cite(name, tally.first('either comma', 'either point'))}, "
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
        if tally.only("whole", "point", "either point", *["exponent"] * (name in self.cells.mixed)):
            [(unchanged, all_whole)] = self.cells.run("round_trip", cell=raw(name))
            if unchanged or (all_whole and tally.count("whole")):
                type = "DOUBLE" if unchanged else "BIGINT"
                return expand("as_number", self.cells.number(name), Sql(type), False), type
        return self.cells.cleaned(name), "VARCHAR"

    def _truths(self, name: str, tally: Tally) -> tuple[Sql, str]:
        if not tally.patterns.keys() <= {"truth", "missing"} and (
            odd := self.cells.run("untruth", cell=self.cells.cell(name))
        ):
            [(position,)] = odd
            raise SqlnbError(
                f"Column {name!r} holds true and false, but {self.cells.cite(name, position)}.",
                "Correct that cell, or empty it.",
            )
        return expand("as_truth", raw(name)), "BOOLEAN"

    def _stray(self, name: str, position: int, remedy: str) -> SqlnbError:
        return SqlnbError(f"Column {name!r} holds numbers, but {self.cells.cite(name, position)}.", remedy)


def _padded_fractions(labels: Iterable[Label], known: Collection[str]) -> dict[str, tuple[str, int]]:
    """Where the classes are numbers, 3.10 is the class 3.1, though it may have been meant as another."""
    padded = (label for label in labels if "." in label.text and label.text not in known)
    return {text: (text.rstrip("0"), rows) for text, rows, _ in padded if text.rstrip("0") in known}


def _is_number(type: str) -> bool:
    return type.endswith(("INT", "INTEGER")) or type in ("FLOAT", "DOUBLE") or type.startswith("DECIMAL")


def _is_currency(unit: str) -> bool:
    return any(unicodedata.category(character) == "Sc" for character in unit)
