"""Other ways to write a time than ISO 8601's, each as the substitutions that turn it into that.

Python and every engine run the same patterns, so these have no flag, look-around or back-reference.
"""

import re
from collections.abc import Iterable, Sequence

from sqlnb.core.dialect import SPACES

# A # stands for a zero that a month, a day or an hour may lack.
_ZEROS = (("#([0-9][0-9])", "$1"), ("#", "0"))
# The afternoon is written as an offset of twelve hours.
_HALVES_OF_DAY = (
    (" 12(:[0-9:.]+ ?[AaPp][Mm])$", " 00$1"),
    (" ?[Aa][Mm]$", ""),
    (" ?[Pp][Mm]$", "-12"),
)
_CLOCK = (*_ZEROS, (",? +([0-9][0-9]?:)", " $1"), (" ([0-9]:)", " 0$1"), *_HALVES_OF_DAY)
_CENTURY = ("^([0-9][0-9]?[/.][0-9][0-9]?[/.])([0-9][0-9])( |,|$)", "$1#20$2$3")
_YEAR_LAST = "^([0-9][0-9]?)[-/.]([0-9][0-9]?)[-/.]#?([0-9]{4})"
_THREE_SHORT_PARTS = re.compile(
    r"\s*([0-9]{2})(?:[/.]([0-9][0-9]?)[/.]|[-/. ]*[A-Za-z]{3,9}[-/. ]*)([0-9][0-9]?)(?![0-9])"
)


def any_case(pattern: str) -> str:
    """`utc?` gives `[Uu][Tt][Cc]?`. A flag for letter case would match other letters on each engine."""
    return re.sub("[a-z]", lambda letter: f"[{letter[0].upper()}{letter[0]}]", pattern)


def _up_to_entry(names: Sequence[str]) -> str:
    """A pattern for a name that a table follows, up to that name's entry: the "Feb=01=" of "Feb=01=02=03".

    A pattern for each name would be simpler, but PostgreSQL keeps only 32 compiled patterns, and compiles them anew
    for each row of a statement that has more.
    """
    first = f"(?:{any_case(names[0])})="
    return f"(?:{first}|{_up_to_entry(names[1:])}[0-9][0-9]=)" if names[1:] else first


_MONTHS = (
    *("jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?", "aug(?:ust)?"),
    *("sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"),
)
_MONTH_TABLE = "=01=02=03=04=05=06=07=08=09=10=11=12"
#: RFC 822's, by their hours behind UTC.
_ZONES, _ZONE_TABLE = ("edt", "est|cdt", "cst|mdt", "mst|pdt", "pst"), "=04=05=06=07=08"
_ZONE, _UTC = "[ECMPecmp][SDsd][Tt]", any_case("(?:gmt|utc?)")
_WEEKDAY = any_case("(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)")
_DAY, _MONTH, _YEAR = "([0-9][0-9]?)", "([A-Za-z]{3,9})", "([0-9]{4}|[0-9]{2})"
_TH, _OF = any_case("(?:st|nd|rd|th)?"), any_case("(?: of)?")
_GAP = "(?:[-/]|[.,]? *)"
#: Only a clock may follow a date. Otherwise the 10 of "5 Mar 10:15" or "Mar 5 10 AM" could pass for a year.
_HOUR_OR_END = any_case("(?:,? +(?:at +)?([0-9][0-9]?:)|$)")

_NAMED = (
    # A ? spoils a text whose inner white space only some engines would overlook.
    (r"^[^\t\n\r]*[\t\n\r]|  [AaPp][Mm]$", "?"),
    # The weekday leaves a space, which only a date with a month's name may start with.
    (f"^{_WEEKDAY}[.]?(?:, *| +)", " "),
    # A mail's comment on its zone: +0100 (CET).
    (f"( {_UTC}?[-+][0-9]{{4}}| {_UTC}| {_ZONE}) +[(][^()]*[)]$", "$1"),
    # C has the year after the clock, and after any zone: Mar  5 10:30:00 2024.
    ("^ ?([A-Za-z]{3} +[0-9][0-9]?)( [0-9:]{5,8}(?: [A-Za-z]{2,3}| [-+][0-9]{4})?)( [0-9]{4})", "$1$3$2"),
    # Each order becomes 2024-Mar=01=02...=12-#5 #10:30, or with no clock ends in " #".
    (f"^ ?([0-9]{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}{_HOUR_OR_END}", f"$1-$2{_MONTH_TABLE}-#$3 #$4"),
    (f"^ ?{_DAY}{_TH}{_OF}{_GAP}{_MONTH}{_GAP}{_YEAR}{_HOUR_OR_END}", f"$3-$2{_MONTH_TABLE}-#$1 #$4"),
    (
        f"^ ?{_MONTH}(?:[-/]{_DAY}[-/]|[.]? +{_DAY}{_TH}(?:, *| +)){_YEAR}{_HOUR_OR_END}",
        f"$4-$1{_MONTH_TABLE}-#$2$3 #$5",
    ),
    # The years 50 to 68 are of this century to POSIX and of the last to RFC 5322, so they are not read.
    ("^([0-4][0-9]-[A-Za-z])", "20$1"),
    ("^((?:69|[7-9][0-9])-[A-Za-z])", "19$1"),
    # A time with no zone is in UTC.
    (f"(:[0-9.]+(?: ?[AaPp][Mm])?) *{_UTC}(?:$|([-+]))", "$1$2"),
    (f"(:[0-9.]+ {_ZONE})$", f"$1{_ZONE_TABLE}"),
    # Of each table, only the entry of the name before it is kept.
    (f"-{_up_to_entry(_MONTHS)}", "-"),
    (f" {_up_to_entry(_ZONES)}", "-"),
    ("(?:=[0-9][0-9]){1,11}", ""),
    # Drops the " #" of a date with no clock, and the PM of 15:04 PM.
    (" #$|( #(?:1[3-9]|2[0-3]):[0-9:.]+) ?[Pp][Mm]$", "$1"),
    *_ZEROS,
    *_HALVES_OF_DAY,
)

#: By the order of year, month and day, or "named" for any order with the month's name in English: patterns, and their
#: replacements, in which $1 is the first group. Each leaves ISO 8601 as it is.
NOTATIONS: dict[str, tuple[tuple[str, str], ...]] = {
    "iso": (),
    "ymd": (("^([0-9]{4})[-/.]([0-9][0-9]?)[-/.]([0-9][0-9]?)", "$1-#$2-#$3"), *_CLOCK),
    "dmy": (_CENTURY, (_YEAR_LAST, "$3-#$2-#$1"), *_CLOCK),
    "mdy": (_CENTURY, (_YEAR_LAST, "$3-#$1-#$2"), *_CLOCK),
    "named": _NAMED,
}


def in_iso(text: str, notation: str) -> str:
    """Less any space round it. A space that does not break, as some programs put before PM, is a plain one."""
    text = text.strip(SPACES).replace("\xa0", " ").replace("\u202f", " ")
    for pattern, replacement in NOTATIONS[notation]:
        text = re.sub(pattern, replacement.replace("$", "\\"), text)
    return text


def may_start_with_year(texts: Iterable[str]) -> bool:
    """Whether dates such as 24/05/31 or 24-May-31, which would be read as 2031, vary in their last part as days do."""
    parts = [found.groups("0") for text in texts if (found := _THREE_SHORT_PARTS.match(text))]
    firsts, middles, lasts = ({int(part[i]) for part in parts} for i in range(3))
    return len(lasts) > max(len(firsts), 12) and max(middles) <= 12 and max(lasts) <= 31
