"""The ways in which DuckDB numbers a feature's categories, with the expressions of sql/dialects/duckdb/codes.sql."""

from collections.abc import Collection
from itertools import count

from sqlnb.core.render import macros
from sqlnb.core.types import Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.keys import Codes
from sqlnb.method.matching import Matched, as_spelled, known_value, respelled
from sqlnb.method.scoring.plan import SMALL

#: Up to this many values, trying each in turn is as quick as hashing.
_FEW = 32


def enum_codes(column: Column) -> Codes | None:
    """An enum's cells are numbers already, unless two of its choices stand for one value."""
    exact, spellings = as_spelled(column), column.spellings if isinstance(column, Matched) else None
    choices = exact.type.choices if exact.reading is Reading.TEXT else ()
    numbers = {known_value(choice, spellings or {}): i for i, choice in enumerate(choices)}
    if not 0 < len(choices) == len(numbers) <= SMALL:
        return None
    return Codes(numbers, exact.text, macros(column.dialect, "codes").of_enum(exact.value, len(numbers)))


def range_codes(column: Column, known: Collection[str]) -> Codes | None:
    """Whole numbers are counted from the least that is known, unless that would leave mostly gaps."""
    exact = as_spelled(column)
    if exact.key.family is not Family.INTEGER:
        return None
    whole = [int(value) for value in known if value.lstrip("-").isdecimal()] or [0]
    low, high = min(whole), max(whole)
    if max(-low, high) >= 2**62 or high - low >= min(SMALL, 4 * len(whole) + 100):
        return None
    numbers = {str(x): x - low for x in range(low, high + 1)}
    return Codes(numbers, exact.text, macros(column.dialect, "codes").in_range(exact.key.sql, low, high))


def text_codes(column: Column, known: Collection[str], *, brief: bool) -> Codes:
    """`brief` says that the statement has so many columns that planning it takes longer than its rows do."""
    sql, values, cell = macros(column.dialect, "codes"), sorted(known), as_spelled(column).text
    listed = brief or len(values) <= _FEW
    if not listed and _sample_is_known(column, values) and "\0" not in "".join(values):
        numbers, other, exact = dict(zip(values, count())), len(values), sql.by_cast(cell, values)
    else:
        search = sql.in_list if listed else sql.in_map
        numbers, other, exact = dict(zip(values, count(1))), 0, search(cell, values)
    if second := respelled(column, numbers):
        return Codes(numbers, cell, sql.or_respelled(cell, exact, second, other))
    return Codes(numbers, cell, exact)


def _sample_is_known(column: Column, values: Collection[str]) -> bool:
    return isinstance(column, Matched) and bool(column.sample) and set(values).issuperset(column.sample)
