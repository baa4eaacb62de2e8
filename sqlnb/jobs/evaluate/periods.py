"""Parts rows into the earlier and the later, by a column of times or numbers, or of strings that write them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sqlnb.choose.deriving import best_notations, written_times
from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, counted, warn
from sqlnb.core.notations import may_start_with_year
from sqlnb.core.types import NUMERIC, ColumnType, Family, Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.columns import Column
from sqlnb.method.derived import time_sql

#: A layout is a string with each digit as 0. Numbers and times have far fewer than this many.
_MOST_LAYOUTS = 1_000
_NUMBER = re.compile(r"[-+]?(0+\.?0*|\.0+)([eE][-+]?0+)?")
#: Such as 2024-Q2, 2024-W22, 2024-05 and 2024-05-31 10:30:00.
_YEAR_FIRST = re.compile(r"0000[-/ ]?([HQ]0|W00)|0000[-/]00(?P<day>[-/]00([ T]00:00(:00(\.0+)?)?Z?)?)?")
#: In a date of numbers alone, a year of two digits is read as 20xx. By custom, those from this one on would be 19xx.
_DOUBTFUL_CENTURY = "2069-01-01"


class _Layout(NamedTuple):
    """A row of sql/evaluate/layouts.sql."""

    layout: str
    example: str
    greatest_month: str


class _Order(NamedTuple):
    """Expressions for a cell, and for its place in time."""

    written: Sql
    moment: Sql
    #: Whether a moment can be fetched and written back exactly. That spares each later statement the search for it.
    literal: bool = True
    #: The moments from this one on are in doubt.
    end: str | None = None


def periods(rows: Labelled, marked: Source, columns: Sequence[Sql], column: Column) -> tuple[Sql, str]:
    """The SELECT that parts the earlier of the `marked` rows from the later, and a sentence that says where."""
    db, name, order = rows.source.db, column.name, _order(rows, column)
    context = {"source": rows.source.relation, "label": rows.label.text, **order._asdict()}
    boundary = db.render("evaluate/boundary", **context)
    [(first, missing, unordered)] = db.query("evaluate/times", boundary=boundary, **context)
    if unordered is not None:
        raise SqlnbError(
            f"Column {name!r} holds text such as {str(unordered)[:40]!r}, which does not sort by time.",
            "Write all its dates one way, such as 2024-05-31, or convert them in a --query.",
        )
    if first is None:
        raise SqlnbError(f"Column {name!r} has fewer than two values.", "Choose another --split-by.")
    if missing:
        warn(f"Left out {counted(missing, 'row')} without {name!r}.")
    if order.literal:
        boundary = db.dialect.double(first) if isinstance(first, float) else db.dialect.text(str(first))
    context["source"] = marked.relation
    select = db.render("evaluate/periods", columns=columns, boundary=boundary, **context)
    return select, f"They are those whose {name!r} is {first} or later, and the model saw only earlier ones."


def _order(rows: Labelled, column: Column) -> _Order:
    db, family = rows.source.db, column.type.family
    # A file's dates stay as they were typed.
    native_time = db.dialect.typed_columns and rows.source.types[column.name].family is Family.TIME
    if family in (Family.FLOAT, Family.DECIMAL):
        _check_not_months(rows, column)
    if family in NUMERIC or native_time:
        return _Order(column.value, column.value, literal=False)
    if family not in (Family.TIME, Family.TEXT, Family.ANY):
        raise SqlnbError(
            f"Column {column.name!r} cannot put rows in order.", "Give --split-by a time or a number."
        )
    filled = Sql(f"NULLIF(TRIM({column.as_reading(Reading.TEXT).text}), {db.dialect.text('')})")
    return _order_of_strings(rows, Column(db.dialect, column.name, ColumnType(Family.TEXT), filled))


def _order_of_strings(rows: Labelled, strings: Column) -> _Order:
    db, written = rows.source.db, strings.value
    context = {"source": rows.source.relation, "label": rows.label.text, "limit": _MOST_LAYOUTS}
    found = db.query("evaluate/layouts", text=written, zeros=dict.fromkeys("123456789", "0"), **context)
    layouts = [_Layout(*row) for row in found]
    if not layouts or _sort_as_text(layouts):
        return _Order(written, written)
    if _NUMBER.fullmatch(layouts[0].layout):
        _check_not_months(rows, strings.as_reading(Reading.NUMBER))
        return _Order(written, strings.as_reading(Reading.NUMBER).double)
    notations = best_notations(texts := written_times(rows, strings))
    if notations == ["dmy", "mdy"] or may_start_with_year(texts):
        first = "day or the month" if len(notations) > 1 else "day or the year"
        raise SqlnbError(
            f"The dates in {strings.name!r}, such as {layouts[0].example!r}, could have the {first} first.",
            "Write them as 2024-05-31, or convert them in a --query.",
        )
    short_years = notations != ["named"] and any("0000" not in one.layout for one in layouts)
    time = time_sql(strings, notations[0])
    moment = time if db.dialect.typed_columns else db.expand("in_utc", time)
    return _Order(written, moment, end=_DOUBTFUL_CENTURY if short_years else None)


def _check_not_months(rows: Labelled, numbers: Column) -> None:
    """May 2024, written 05.2024, is a number that would come before October 2022."""
    context = {"source": rows.source.relation, "x": numbers.double, "label": rows.label.text}
    if rows.source.db.query("evaluate/months", **context)[0][0]:
        raise SqlnbError(
            f"The numbers in {numbers.name!r} seem to be months, written as 05.2024, which do not sort by time.",
            "Write them as 2024-05, or convert them in a --query.",
        )


def _sort_as_text(layouts: Sequence[_Layout]) -> bool:
    """Whether they all have the year first, and each part of a time in one place."""
    longest = max((one.layout.removesuffix("Z") for one in layouts), key=len)
    for layout, _, greatest_month in layouts:
        found = _YEAR_FIRST.fullmatch(layout)
        if not (found and longest.startswith(layout.removesuffix("Z"))):
            return False
        if found["day"] and greatest_month > "12":
            return False
    return True
