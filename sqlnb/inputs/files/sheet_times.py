"""Gives a sheet's dates and times their types back, on their way into another sheet.

A working copy has one type for each column. That is text for times of day and durations, and for dates beside
anything else, such as one `tbc`.
"""

import datetime
import re
from collections.abc import Callable, Collection
from contextlib import suppress

_DURATION = re.compile(r"(?:(\d+) days?, )?(\d\d?):(\d\d):(\d\d(?:\.\d+)?)")


def _duration(text: str) -> datetime.timedelta:
    if not (found := _DURATION.fullmatch(text)):
        raise ValueError(text)
    days, hours, minutes, seconds = map(float, found.groups("0"))
    return datetime.timedelta(days, hours=hours, minutes=minutes, seconds=seconds)


TIMES: dict[type, Callable[[str], object]] = {
    datetime.date: datetime.date.fromisoformat,
    datetime.datetime: datetime.datetime.fromisoformat,
    datetime.time: datetime.time.fromisoformat,
    datetime.timedelta: _duration,
}


def restored(text: str, held: Collection[type]) -> object:
    """The value that is written exactly so, if its column `held` that type. Otherwise the text."""
    for kind, parse in TIMES.items():
        # Beside a date with a time, one at midnight may be written in either way.
        if kind in held or (kind is datetime.datetime and datetime.date in held):
            with suppress(ValueError, OverflowError):
                written = str(value := parse(text))
                # DuckDB writes a fraction of a second without its last zeros.
                if text == written or ("." in written and text == written.rstrip("0")):
                    return value
    return text
