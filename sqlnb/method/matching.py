"""The known value that a cell stands for. It is the same by every route, in SQL and in Python.

An exact match wins. Failing that, a cell is the one known value with the same normalised spelling.
A cell that is a number is normalised by its value. A string is too, but only among whole numbers or booleans,
since `3.10` and `3.1` may be two versions.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from sqlnb.core.dialect import SPACES, Sql
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.method.columns import BOOLEAN_WORDS, Column
from sqlnb.method.label_sets import LabelSets
from sqlnb.method.python_values import NumberText

#: What starts a number that is normalised by its value. No other normalised spelling has a capital.
#: By itself it is among a column's spellings if that column's strings are normalised by value.
BY_VALUE = "N"

_DECIMAL = re.compile(r"(-?)([0-9]*\.?[0-9]+)")
#: In lines of ASCII, what shows that one may be a number or have outer space.
_NOT_A_WORD = re.compile(r"^(?![A-Za-z])|[\0- ]$", re.MULTILINE)
_EVEN_LETTERS = str.maketrans({"ß": "ss", "ς": "σ", "ı": "i", "\xa0": " "})
_ASCII_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def normalise(text: str, by_value: bool = False) -> str:
    """What all spellings of a value share: ` PARIS` gives `paris`, and `by_value`, `-007.0` gives `N-7.`."""
    text = text.strip(SPACES)
    if by_value and (number := _DECIMAL.fullmatch(text)):
        sign, digits = number.groups()
        return BY_VALUE + sign + (digits if "." in digits else digits + ".").strip("0")
    return text.lower() if text.isascii() else _lower(unicodedata.normalize("NFC", text))


def is_whole(text: str) -> bool:
    """Whether a string is a whole number, as `7`, `007` and `7.0` are."""
    key = normalise(text, by_value=True)
    return key.startswith(BY_VALUE) and key.endswith(".")


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower().translate(_EVEN_LETTERS)


def aliases(values: Collection[str]) -> Iterator[tuple[str, str]]:
    """Pairs of a normalised spelling and a value that it may stand for, given all of one column's values."""
    lines = "\n".join(values)
    # Most vocabularies are words of ASCII, which need only one step, taken for all at once.
    if lines.isascii() and lines.count("\n") == len(values) - 1 and not _NOT_A_WORD.search(lines):
        yield from zip(lines.lower().split("\n"), values, strict=True)
    elif values and all(map(is_whole, values)):
        yield BY_VALUE, ""
        yield from ((normalise(value, by_value=True), value) for value in values)
    else:
        yield from possible_aliases(values)
    if values and all(map(is_truth, values)):
        yield from _truths(values)


def possible_aliases(values: Collection[str]) -> Iterator[tuple[str, str]]:
    """Every normalised spelling of each value, whatever else its column holds."""
    for value in values:
        yield from ((key, value) for key in {normalise(value), normalise(value, by_value=True)})
    yield from partial_aliases(values)


def partial_aliases(values: Iterable[str]) -> Iterator[tuple[str, str]]:
    """What the usual spellings become on engines that compose no accents, or lower-case only ASCII."""
    for value in filterfalse(str.isascii, values):
        text = value.strip(SPACES)
        cases = {text, text.lower(), text.upper(), text.title(), text.capitalize()}
        spellings = {unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")} | {text}
        keys = {key for one in spellings for key in (_lower(one), one.translate(_ASCII_LOWER))}
        yield from ((key, value) for key in keys)


#: The normalised words for true and false, numbered from 2. A word for true is even, and its opposite follows it.
TRUTH_WORDS = {
    normalise(word, by_value=True): number
    for number, word in enumerate(chain(*zip(*BOOLEAN_WORDS.values(), strict=True)), 2)
}
#: Half of a pair will do if it is one of these: `No` is false, but `F` may be a grade.
WHOLE_WORDS = (TRUTH_WORDS["true"], TRUTH_WORDS["yes"])


def _truths(values: Collection[str]) -> Iterator[tuple[str, str]]:
    """Where a pair of words for true and false is all that a column holds, each other pair stands for it."""
    numbers = {value: TRUTH_WORDS[normalise(value, by_value=True)] for value in values}
    pair, *others = {i - i % 2 for i in numbers.values()}
    if not others and (len({*numbers.values()}) == 2 or pair in WHOLE_WORDS):
        yield BY_VALUE, ""
        for value, i in numbers.items():
            yield from ((word, value) for word, j in TRUTH_WORDS.items() if i != j and i % 2 == j % 2)


def is_truth(value: str) -> bool:
    return normalise(value, by_value=True) in TRUTH_WORDS


def spellings_of(values: Collection[str]) -> dict[str, str]:
    """The value that each normalised spelling stands for, given all of one column's values."""
    return unambiguous(aliases(values))


def unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Those normalised spellings that only one value has."""
    meanings: dict[str, str] = {}
    ambiguous = {key for key, value in pairs if meanings.setdefault(key, value) != value}
    return {key: value for key, value in meanings.items() if key not in ambiguous}


def known_value(cell: str, spellings: Mapping[str, str]) -> str:
    """The value that a cell stands for, or else the cell itself."""
    return spellings.get(normalise(cell, isinstance(cell, NumberText) or BY_VALUE in spellings), cell)


def corrections(cells: Iterable[str], spellings: Mapping[str, str]) -> dict[str, str]:
    """The known value for each cell that is spelled another way."""
    return {cell: known for cell in cells if (known := known_value(cell, spellings)) != cell}


def cells_of(column: Column, texts: Collection[str]) -> Collection[str]:
    """Some values of a column's `text`, as `known_value` takes them."""
    return list(map(NumberText, texts)) if column.is_string is False else texts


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
        return Sql(macro(self.exact, **self._arguments))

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


def as_spelled(column: Column) -> Column:
    """The cells before `matched` replaces those that are spelled another way."""
    return column.exact if isinstance(column, Matched) and column.spellings else column


def respelled(column: Column, numbers: Mapping[str, int]) -> Sql | None:
    """The number of the value that `matched` would replace a cell by, or NULL. None if it replaces none."""
    if not (isinstance(column, Matched) and column.spellings):
        return None
    others = {key: numbers[value] for key, value in column.spellings.items() if value in numbers}
    sql, by_value = macros(column.dialect, "match/normalise"), BY_VALUE in column.spellings
    return Sql(sql.respelled(column.exact, others, Family.INTEGER, by_value)) if others else None


def corrected(column: Column, found: Mapping[str, str]) -> Column:
    """Where all the cells that need it are known beforehand."""
    if not found:
        return column
    if isinstance(column, LabelSets):
        return replace(
            column, spellings={x: found.get(y, y) for x, y in column.spellings.items()} | dict(found)
        )
    value = macros(column.dialect, "match/normalise").corrected(column.text, found)
    return replace(column, value=Sql(value), type=ColumnType(Family.TEXT))
