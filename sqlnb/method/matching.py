"""The known value that a cell stands for. It is the same by every route, in SQL and in Python.

An exact match wins. Failing that, a cell is the one known value with the same normal form.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from sqlnb.core.dialect import SPACES, Sql
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.method.columns import BOOLEAN_WORDS, Column

#: A column with more values than this is not one of true and false.
FEW_VALUES = 20

_DECIMAL = re.compile(r"-*[0-9]*\.?[0-9]+")
#: In lines of ASCII, what shows that one may be a number or have outer space.
_NOT_A_WORD = re.compile(r"^(?![A-Za-z])|[\0- ]$", re.MULTILINE)
_EVEN_LETTERS = str.maketrans({"ß": "ss", "ς": "σ", "ı": "i", "\xa0": " "})
_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def normalise(text: str) -> str:
    """What all spellings of a value share: `normalise` of sql/match/normalise.sql."""
    text = text.strip(SPACES)
    if _DECIMAL.fullmatch(text):
        return "N" + (text if "." in text else text + ".").strip("0")
    return text.lower() if text.isascii() else _lower(unicodedata.normalize("NFC", text))


def _all_normalised(values: Collection[str]) -> list[str]:
    """Most vocabularies are words of ASCII, which need only one step, taken for all at once."""
    lines = "\n".join(values)
    if lines.isascii() and lines.count("\n") == len(values) - 1 and not _NOT_A_WORD.search(lines):
        return lines.lower().split("\n")
    return list(map(normalise, values))


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower().translate(_EVEN_LETTERS)


def aliases(values: Collection[str], *, complete: bool = True) -> Iterator[tuple[str, str]]:
    """Pairs of a normalised spelling and a value, of one column, that it may stand for.

    Unless the values are `complete`, the column has many more.
    """
    normalised = dict(zip(values, _all_normalised(values), strict=True))
    yield from zip(normalised.values(), normalised, strict=True)
    for value in filterfalse(str.isascii, values):
        yield from ((other, value) for other in _partly_normalised(value) - {normalised[value]})
    if complete and len(values) <= FEW_VALUES:
        yield from _truths(normalised)


def _partly_normalised(value: str) -> set[str]:
    """What its usual spellings become on engines that compose no accents, or lower-case only ASCII."""
    text = value.strip(SPACES)
    cases = {text, text.lower(), text.upper(), text.title(), text.capitalize()}
    spellings = {unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")} | {text}
    return {key for one in spellings for key in (_lower(one), one.translate(_ASCII_LOWER))}


def _truths(normalised: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """In a column that has one pair of words for true and false, each of the others stands for them."""
    words = [list(map(normalise, words)) for words in BOOLEAN_WORDS.values()]
    present = set(normalised.values())
    for pair in zip(*words, strict=True):
        if present.issuperset(pair) or present.issubset(pair):
            for value, key in normalised.items():
                yield from (
                    (word, value)
                    for word in (words[pair.index(key)] if key in pair else ())
                    if word not in present
                )


def is_truth(value: str) -> bool:
    return any(value.strip(SPACES).lower() in words for words in BOOLEAN_WORDS.values())


def spellings_of(values: Collection[str]) -> dict[str, str]:
    """The value that each normalised spelling stands for, where that is just one: sql/match/spellings.sql."""
    meanings: dict[str, str] = {}
    ambiguous = {key for key, value in aliases(values) if meanings.setdefault(key, value) != value}
    return {key: value for key, value in meanings.items() if key not in ambiguous}


def corrections(cells: Iterable[str], spellings: Mapping[str, str]) -> dict[str, str]:
    """The known value for each cell that is spelled another way."""
    return {cell: known for cell in cells if (known := spellings.get(normalise(cell), cell)) != cell}


class Matched(Column):
    """A column whose cells stand for known values. `macro` is the way to those, in sql/match/normalise.sql."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, exact: Column, macro: str, **arguments: Any) -> None:
        vars(self).update(dialect=exact.dialect, name=exact.name, type=ColumnType(Family.TEXT))
        self.exact, self._macro, self._arguments = exact, macro, arguments
        #: Each normalised spelling's value, if those are written into the statement.
        self.spellings: Mapping[str, str] | None = arguments.get("spellings")
        #: Some hundreds of its cells, if they were sampled.
        self.sample: Collection[str] = ()

    @cached_property
    def value(self) -> Sql:
        """This is long, and a term that has codes never asks for it."""
        macro = getattr(macros(self.dialect, "match/normalise"), self._macro)
        return Sql(macro(self.exact.text, **self._arguments))

    def as_reading(self, reading: Reading) -> Column:
        return self if reading is self.reading else self.grouped(self.value).as_reading(reading)

    def grouped(self, value: Sql) -> Column:
        return Column(self.dialect, self.name, self.type, value)


def matched(column: Column, known: Collection[str], sample: Collection[str] = ()) -> Column:
    """With the known values written into the statement."""
    values, holds = sorted(known), column.dialect.holds
    if not (spellings := {key: value for key, value in spellings_of(values).items() if holds(key)}):
        return column
    result = Matched(column, "written", known=values, spellings=spellings)
    result.sample = sample
    return result


def corrected(column: Column, found: Mapping[str, str]) -> Column:
    """Where all the cells that need it are known beforehand."""
    if not found:
        return column
    value = macros(column.dialect, "match/normalise").corrected(column.text, found)
    return replace(column, value=Sql(value), type=ColumnType(Family.TEXT))
