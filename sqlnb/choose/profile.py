"""Chooses the kind of each column that no option names.

A kind depends on the whole column, never on its first rows. Those only save work: they can prove that
a column is gaussian, and they suggest that one is categorical, which its counts then have to confirm.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from sqlnb.choose.deriving import suited_option
from sqlnb.core.chunks import chunked_items
from sqlnb.core.dialect import Sql
from sqlnb.core.tokens import tokenise
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import SAMPLE_CHARACTERS, SAMPLE_ROWS, Labelled, sample_size

FEW_VALUES = 20
MOSTLY, NEARLY_ALL = 0.5, 0.95
TEXT_TOKENS = 4
IDENTIFIER_ROWS = 50

_NO_VALUE = "it has no value; --categorical brings it in"
#: A number that is not whole, with either decimal mark. It measures something, and names nothing.
FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
_NAMED_LIKE_ID = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z0-9](ID|Id)$")
_NAMED_LIKE_CODE = re.compile(
    r"(?i:(^|[\W_])((zip|post(al)?)?code|zip\d?|mcc|sku|fips)$)|[a-z0-9](Code|Zip)$"
)

#: Whether a column may be taken for categorical by its first rows. Or the columns that are known to be.
Guess = bool | frozenset[str]


@dataclass
class Profile:
    kinds: dict[str, str] = field(default_factory=dict)
    #: The reason for each, and the option that brings it in.
    left_out: dict[str, str] = field(default_factory=dict)
    #: Those of `kinds` that `is_categorical` has yet to confirm.
    guessed: set[str] = field(default_factory=set)
    #: The columns of strings in which no value comes twice.
    all_different: list[str] = field(default_factory=list)

    def take_lone_phrases(self, rows: Labelled) -> None:
        """If the only feature is a different phrase in each row, it tells nothing as a category, and so is text."""
        unread = [name for name in self.all_different if self.kinds.get(name) not in ("text", "chars")]
        phrases = [name for name in unread if _mostly_phrases(rows.sample[name])]
        if len(phrases) == 1 and self.kinds.keys() <= {*phrases}:
            self.kinds[phrases[0]] = "text"
            self.left_out.pop(phrases[0], None)


def is_categorical(reading: Reading, distinct: int, rows: float, whole: bool) -> bool:
    """True only for a column that is categorical whatever its name and keys."""
    few = reading is not Reading.NUMBER or (whole and distinct <= FEW_VALUES)
    return few and 0 < 2 * distinct <= rows


def profile(
    rows: Labelled, names: Sequence[str], *, insisted: Collection[str], guess: Guess, auto: bool
) -> Profile:
    """The user listed the `insisted` columns, so none of those is left out as an identifier."""
    result, table = Profile(), rows.source.table
    doubted = [name for name in names if name not in insisted]
    keys = rows.source.db.keys(table.name) if table and table.kind == "TABLE" and doubted else set()
    suspects = {name for name in doubted if name in keys or _NAMED_LIKE_ID.search(name)}
    unsure, full_sample = [], sample_size(len(rows.columns))
    for name in names:
        reading, values = rows.columns[name].reading, rows.sample[name]
        whole = reading is not Reading.NUMBER or all(float(value).is_integer() for value in set(values))
        partial = 2 * len(values) > full_sample
        if values and reading in (Reading.LIST, Reading.BOOLEAN) and name not in suspects:
            result.kinds[name] = "text" if reading is Reading.LIST else "categorical"
        elif not whole and name not in suspects:
            result.kinds[name] = "gaussian"
        elif not isinstance(guess, bool) and name in guess:
            result.kinds[name] = "categorical"
        elif guess is True and _looks_categorical(reading, values, whole, partial):
            result.kinds[name] = "categorical"
            result.guessed.add(name)
        else:
            unsure.append(name)
    _Survey(rows, suspects, insisted, auto, result).decide(unsure)
    return result


def _looks_categorical(reading: Reading, values: Sequence[str], whole: bool, partial: bool) -> bool:
    distinct = len(set(values))
    # So many repeats among so few rows suggest at most 5,000 values, which repeat often in the whole table.
    repeats = reading is Reading.TEXT and partial and len(values) - distinct > len(values) ** 2 / (2 * 5_000)
    if reading is Reading.TEXT and _mean_tokens(values[:: 1 + len(values) // 50]) >= TEXT_TOKENS - 1:
        return False
    return is_categorical(reading, distinct, len(values), whole) or (repeats and _short(values))


def _mean_tokens(values: Sequence[str]) -> float:
    return sum(n * len(tokenise(value)) for value, n in Counter(values).items()) / max(len(values), 1)


def _are_phrases(values: Sequence[str]) -> bool:
    """Whether short strings are made of words that recur in other strings, though not in nearly all."""
    phrases = [set(tokenise(value)) for value in values if " " in value.strip() or not value.isascii()]
    seen = Counter(word for words in phrases if len(words) > 1 for word in words if not word.isdigit())
    shared = {word for word, n in seen.items() if 1 < n < NEARLY_ALL * len(values)}
    return sum(not shared.isdisjoint(words) for words in phrases) > MOSTLY * len(values)


def _mostly_phrases(values: Sequence[str]) -> bool:
    words = (
        [token for token in tokenise(value) if not token.isdigit()]
        for value in values
        if " " in value.strip() or not value.isascii()
    )
    return sum(len(some) > 1 for some in words) >= MOSTLY * len(values)


def is_code(name: str) -> bool:
    return bool(_NAMED_LIKE_ID.search(name) or _NAMED_LIKE_CODE.search(name))


def _short(values: Sequence[str]) -> bool:
    return fmean(map(len, values or [""])) < 32


@dataclass(frozen=True)
class _Survey:
    """Decides from whole columns, with as few passes over them as will do."""

    rows: Labelled
    suspects: Collection[str]
    insisted: Collection[str]
    auto: bool
    result: Profile

    def decide(self, names: Sequence[str]) -> None:
        columns = self.rows.columns
        numbers = self._ask(
            "numbers", {n: columns[n].double for n in names if columns[n].reading is Reading.NUMBER}
        )
        spacings = {name: _spacing(*facts) for name, facts in numbers.items()}
        for name, (whole, run) in spacings.items():
            few = whole and len(set(self.rows.sample[name])) <= FEW_VALUES
            if numbers[name][0] and not (few or run or name in self.suspects or (whole and is_code(name))):
                self.result.kinds[name] = "gaussian"
        open_cells = {name: self._comparable(name) for name in names if name not in self.result.kinds}
        for name, (count, weight, distinct) in self._ask("distinct", open_cells).items():
            self._decide(name, count, max(count, weight or 0), distinct, *spacings.get(name, (False, False)))

    def _decide(self, name: str, count: int, rows: float, distinct: int, whole: bool, run: bool) -> None:
        column, kinds, left_out = self.rows.columns[name], self.result.kinds, self.result.left_out
        strings = column.reading is Reading.TEXT
        unique = distinct >= NEARLY_ALL * rows and name not in self.insisted
        serial = unique and (name in self.suspects or (count >= IDENTIFIER_ROWS and (strings or run)))
        times = strings and suited_option(column, self.rows.sample[name]) == "dates"
        usual = "gaussian" if column.reading is Reading.NUMBER else "categorical"
        if strings and 0 < distinct == count and not times and name not in self.suspects:
            self.result.all_different.append(name)
        if not count:
            left_out[name] = _NO_VALUE
        elif times and distinct > max(MOSTLY * rows, FEW_VALUES) and name not in self.insisted:
            left_out[name] = "it holds dates or times; --dates or --categorical brings it in"
        elif column.reading is Reading.LIST or (
            strings and not times and self._is_text(name, distinct, rows)
        ):
            kinds[name] = "text"
        elif serial and strings and self.auto and name not in self.suspects:
            kinds[name] = "chars"
        elif serial:
            options = "--chars, --text or --categorical" if strings else f"--{usual}"
            left_out[name] = f"it looks like an identifier; {options} brings it in"
        elif whole and is_code(name) and distinct < NEARLY_ALL * rows:
            kinds[name] = "categorical"
        else:
            kinds[name] = "categorical" if is_categorical(column.reading, distinct, rows, whole) else usual

    def _comparable(self, name: str) -> Sql:
        column, db = self.rows.columns[name], self.rows.source.db
        if column.reading is Reading.LIST:
            return db.expand("list_length", column.value)
        if column.reading is Reading.TEXT and not _short(self.rows.sample[name]):
            return db.expand("digest", column.text)
        return column.text if column.type.family == "float" else column.key.sql

    def _is_text(self, name: str, distinct: int, rows: float) -> bool:
        """Judged on about SAMPLE_ROWS of the distinct values."""
        varied, column = distinct > MOSTLY * rows, self.rows.columns[name]
        cells = {Sql("x"): column.text}
        if not varied and (
            distinct <= FEW_VALUES or column.type.choices or not self.rows.ask("words", cells)
        ):
            return False
        below = f"{SAMPLE_ROWS * 16**12 // distinct:012x}" if distinct > SAMPLE_ROWS else "g"
        found = self.rows.ask("documents", cells, below=below, length=SAMPLE_CHARACTERS, repeated=not varied)
        values = [x for (x,) in found]
        if not varied:  # Repeated codes such as UUIDs have tokens too, but no words.
            values = [value if " " in value or not value.isascii() else "" for value in values]
        may_be_phrases = varied and distinct > FEW_VALUES and name not in self.suspects
        return _mean_tokens(values) >= TEXT_TOKENS or (may_be_phrases and _are_phrases(values))

    def _ask(self, template: str, cells: Mapping[str, Sql]) -> dict[str, Any]:
        """Each column's share of the one row that a template returns."""
        facts: dict[str, Any] = {}
        for some in chunked_items(
            dict(enumerate(cells)), self.rows.scan_width or self.rows.source.db.dialect.max_joins
        ):
            [row] = self.rows.ask(template, {Sql(f"x{i}"): cells[name] for i, name in some.items()})
            width = len(row) // len(some)
            facts |= {name: row[i * width : (i + 1) * width] for i, name in enumerate(some.values())}
        return facts


def _spacing(count: int, least: float, greatest: float, fractions: int) -> tuple[bool, bool]:
    """Whether the numbers are whole, and whether they would be near-consecutive if they were distinct."""
    whole = bool(count) and not fractions
    return whole, whole and NEARLY_ALL * count <= greatest - least + 1 <= 2 * count
