"""Other ways to write a time than ISO 8601's, each as the substitutions that turn it into that."""

import re
from collections.abc import Iterable

from sqlnb.core.dialect import SPACES

_CLOCK = (
    # A # stands for a zero that a month or a day may lack.
    ("#([0-9][0-9])", "$1"),
    ("#", "0"),
    (",? +([0-9][0-9]?:)", " $1"),
    (" ([0-9]:)", " 0$1"),
    # The afternoon is written as an offset of twelve hours.
    (" 12(:[0-9:.]+ ?[AaPp][Mm])$", " 00$1"),
    (" ?[Aa][Mm]$", ""),
    (" ?[Pp][Mm]$", "-12"),
)
_CENTURY = ("^([0-9][0-9]?[/.][0-9][0-9]?[/.])([0-9][0-9])( |,|$)", "$1#20$2$3")
_THREE_SHORT_PARTS = re.compile(r"\s*([0-9]{2})[/.]([0-9][0-9]?)[/.]([0-9][0-9]?)(?![0-9])")
_YEAR_LAST = "^([0-9][0-9]?)[-/.]([0-9][0-9]?)[-/.]#?([0-9]{4})"

#: By the order of year, month and day: patterns, and their replacements, in which $1 is the first group.
#: Each leaves ISO 8601 as it is.
NOTATIONS: dict[str, tuple[tuple[str, str], ...]] = {
    "iso": (),
    "ymd": (("^([0-9]{4})[-/.]([0-9][0-9]?)[-/.]([0-9][0-9]?)", "$1-#$2-#$3"), *_CLOCK),
    "dmy": (_CENTURY, (_YEAR_LAST, "$3-#$2-#$1"), *_CLOCK),
    "mdy": (_CENTURY, (_YEAR_LAST, "$3-#$1-#$2"), *_CLOCK),
}


def in_iso(text: str, notation: str) -> str:
    """Less any space round it. A space that does not break, as some programs put before PM, is a plain one."""
    text = text.strip(SPACES).replace("\xa0", " ").replace("\u202f", " ")
    for pattern, replacement in NOTATIONS[notation]:
        text = re.sub(pattern, replacement.replace("$", "\\"), text)
    return text


def may_start_with_year(texts: Iterable[str]) -> bool:
    """Whether dates such as 24/05/31, which would be read as 2031, vary in their last part as days do."""
    parts = [found.groups() for text in texts if (found := _THREE_SHORT_PARTS.match(text))]
    firsts, middles, lasts = ({int(part[i]) for part in parts} for i in range(3))
    return len(lasts) > max(len(firsts), 12) and max(middles) <= 12 and max(lasts) <= 31
