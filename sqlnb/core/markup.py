"""What a browser shows of HTML, as substitutions that Python and every engine make alike.

sql/dialects/default/text.sql says the same in SQL. Each pattern takes linear time in an engine that backtracks, and
matches the same in one that takes the longest match. So none is lazy, and each search ends at the next `<`, or at a
control character that an earlier step has put where a comment or a script ends.
"""

import re
from collections.abc import Mapping
from html.entities import codepoint2name, name2codepoint

from sqlnb.core.notations import any_case


def _one_of(words: str) -> str:
    return any_case(f"(?:{words.replace(' ', '|')})")


_SPACE = r"[ \t\r\n]"
#: Neither <user@example.org> nor <http://example.org> has a tag's name.
_NAME = "[A-Za-z][-A-Za-z0-9:]*"
_REST_OF_TAG = rf"(?:{_SPACE}[^<>]*|/)?>"
_UNSEEN = _one_of("script style")
_INLINE = f"(?:[AaBbIiSsUu]|{_one_of('span font strong em small big sub sup wbr')})"

#: What tells HTML from plain text, which may well hold `List<String>` or `x<y and y>z`.
IS_HTML = "|".join(
    [
        f"</{_NAME}>",
        f"<{_one_of('br hr p li html body')} ?/?>",
        f"<{_one_of('a body div font html img p span table td')}{_SPACE}+[-A-Za-z:]+=",
        f"<!--[^<>]*-->|<!{_one_of('doctype')}",
    ]
)

#: Patterns and their replacements, in which $1 is the first group.
TAGS = (
    ("-->", "-->\x01"),
    (f"(</{_UNSEEN})", "\x02$1"),
    # A quoted attribute may hold a >.
    ("""(="[^"<>]+)>([^"<]*")|(='[^'<>]+)>([^'<]*')""", "$1$3 $2$4"),
    # A link's host goes before it.
    (
        rf"""(<[Aa](?:{_SPACE}[^<>]*)?{_SPACE}{_one_of("href")} ?= ?["']?(?:[A-Za-z]+:)?//"""
        r"""(?:[^/?@"'<> ]*@)?)([^/?#:@"'<> \t\r\n]*)""",
        " $2 $1",
    ),
    # These may stand within a word.
    (rf"<!--[^\x01]*|<{_UNSEEN}[> \t\r\n][^\x02]*|[\x01\x02]|</?{_INLINE}{_REST_OF_TAG}", ""),
    (rf"</?{_NAME}{_REST_OF_TAG}|<[!?][A-Za-z\[][^<>]*>", " "),
)

#: An escaped ampersand is set aside until the end, so that it starts no entity.
AMPERSAND = "\x03"
COMMON_ENTITIES = {
    "&amp;": AMPERSAND,
    "&nbsp;": "\xa0",
    "&lt;": "<",
    "&gt;": ">",
    "&quot;": '"',
    "&#39;": "'",
}
ENTITY = "&#?[0-9A-Za-z]+;"
_LETTERS = [chr(code) for code in range(0xC0, 0x100) if chr(code).isalpha()]
_SIGNS = '"&<>\xa0\xad\u200c‘’“”–—€£'
#: Each is a pass over the text, so only these are decoded.
OTHER_ENTITIES = {
    f"&{spelling};": AMPERSAND if c == "&" else c
    for c in (*_LETTERS, *_SIGNS)
    for spelling in (codepoint2name[ord(c)], f"#{ord(c)}", f"#x{ord(c):X}", f"#x{ord(c):x}")
    if f"&{spelling};" not in COMMON_ENTITIES
} | dict.fromkeys(["&apos;", "&#039;", "&#x27;"], "'")
#: The rest of HTML 4's names become a space, as do the numbers of signs. Any other number stands for its letter.
LEFT_ENTITY = (
    "&(?:#0?(?:[12]?[0-9]?[0-9]|[89][0-9]{{3}})|#[Xx](?:00|2[0-9A-Fa-f])?[0-9A-Fa-f]{{1,2}}|{});".format(
        "|".join(name for name in name2codepoint if f"&{name};" not in OTHER_ENTITIES | COMMON_ENTITIES)
    )
)


def is_html(text: str) -> bool:
    return bool(re.search(IS_HTML, text))


def without_markup(text: str) -> str:
    """Entities are decoded in any text, and tags are dropped only from HTML."""
    if is_html(text):
        for pattern, replacement in TAGS:
            text = re.sub(pattern, replacement.replace("$", "\\"), text)
    text = _replaced(text, COMMON_ENTITIES)
    if re.search(ENTITY, text):
        text = re.sub(LEFT_ENTITY, " ", _replaced(text, OTHER_ENTITIES))
    return text.replace(AMPERSAND, "&")


def _replaced(text: str, pairs: Mapping[str, str]) -> str:
    for old, new in pairs.items():
        text = text.replace(old, new)
    return text
