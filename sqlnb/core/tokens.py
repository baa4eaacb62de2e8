"""The rules that cut text into tokens, and their Python form. Each dialect's text.sql says the same in SQL."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

# Sets of characters, to go between brackets. \x{..} is the escape that most engines' patterns share.

#: The characters that make up tokens, and those that are a token each.
WORD, ALONE = r"\p{L}\p{M}\p{N}", r"\p{Han}\p{Hiragana}\p{Katakana}"
#: The blocks that emoji come from, less their digits. Two regional letters make one flag.
EMOJI = (
    r"\x{203C}\x{2049}\x{231A}\x{231B}\x{2328}\x{23CF}\x{23E9}-\x{23FA}\x{25AA}\x{25AB}\x{25B6}\x{25C0}"
    r"\x{25FB}-\x{25FE}\x{2600}-\x{2775}\x{2794}-\x{27BF}\x{2B00}-\x{2B55}\x{1F000}-\x{1F0FF}\x{1F170}-\x{1FAFF}"
)
REGIONAL = r"\x{1F1E6}-\x{1F1FF}"
#: The letters and marks of Thai, Lao, Burmese and Khmer, and the marks alone.
UNSPACED = (
    r"\x{0E01}-\x{0E3A}\x{0E40}-\x{0E4E}\x{0E81}-\x{0ECD}\x{0EDC}-\x{0EDF}"
    r"\x{1000}-\x{103F}\x{1050}-\x{108F}\x{1780}-\x{17D3}"
)
UNSPACED_MARKS = (
    r"\x{0E31}\x{0E34}-\x{0E3A}\x{0E47}-\x{0E4E}\x{0EB1}\x{0EB4}-\x{0EBC}\x{0EC8}-\x{0ECD}"
    r"\x{102B}-\x{103E}\x{17B4}-\x{17D3}"
)
DROPPED = (
    # Invisible format characters.
    r"\x{00AD}\x{034F}\x{061C}\x{200B}-\x{200F}\x{202A}-\x{202E}\x{2060}-\x{206F}\x{FEFF}\x{FFF9}-\x{FFFB}"
    r"\x{1BCA0}-\x{1BCA3}\x{1D173}-\x{1D17A}\x{E0001}-\x{E007F}"
    # Variation selectors and skin tones.
    r"\x{180B}-\x{180F}\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}\x{1F3FB}-\x{1F3FF}"
    # The optional marks of Hebrew and Arabic, and the stroke that stretches an Arabic word.
    r"\x{0591}-\x{05BD}\x{05BF}\x{05C1}\x{05C2}\x{05C4}\x{05C5}\x{05C7}\x{0610}-\x{061A}\x{0640}"
    r"\x{064B}-\x{065F}\x{0670}\x{06D6}-\x{06DC}\x{06DF}-\x{06E4}\x{06E7}\x{06E8}\x{06EA}-\x{06ED}"
)
#: Among runs of characters these are one space: white space, controls, and what JSON would escape.
BLANK = r"\x{0000}-\x{0020}\x{0022}\x{005C}\x{007F}-\x{00A0}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{3000}"
#: What word processors and phones put for a typed apostrophe or quotation mark. The latter is blank.
CURLY = {"‘": "'", "’": "'", "ʼ": "'", "“": " ", "”": " ", "„": " "}

#: Runs of characters come from the start of a string, up to this length.
MAX_CHARACTERS = 1_000
#: The longest run that --chars counts.
CHARACTER_RUN = 4


class Rules(NamedTuple):
    """How a model cuts its text. It keeps the rules that it was trained by."""

    #: Fold case in full, drop what is optional, and know emoji and the scripts without spaces.
    #: Without it, as in format 1, text is only lower-cased.
    casefold: bool = True
    #: Compose accents. A model that was trained on an engine which cannot do so does it on no route.
    compose: bool = True
    #: Among runs of characters, take curly quotation marks and apostrophes for straight ones.
    straighten: bool = True

    @property
    def emoji(self) -> str:
        return EMOJI if self.casefold else ""

    @property
    def flag(self) -> str:
        """The first alternative of a pattern for tokens."""
        return f"[{REGIONAL}]{{2}}|" if self.casefold else ""


RULES = Rules()


def u_escaped(pattern: str) -> str:
    """A pattern in the escapes of Python and PostgreSQL."""
    return re.sub(r"\\x\{(\w+)\}", lambda found: "\\U" + found[1].zfill(8), pattern)


@cache
def _compiled(pattern: str) -> Any:
    import regex

    return regex.compile(u_escaped(pattern), regex.V1)


@cache
def casefolds() -> dict[str, str]:
    """What full case folding changes in text that is in lower case already, such as ß to ss."""
    lower = (c for c in map(chr, (*range(0x80, 0x2000), *range(0xFB00, 0xFB18))) if c == c.lower())
    changed = {c: unicodedata.normalize("NFC", c.casefold().lower()) for c in lower if c != c.casefold()}
    return {c: x for c, x in changed.items() if c != x} | {"ı": "i", "i\u0307": "i"}


def casefold(text: str, rules: Rules = RULES) -> str:
    """Text in the one form that all its cases and accents share."""
    if text.isascii():
        return text.lower()
    # Engines lower-case one character at a time. Python differs only for these two.
    text = text.replace("İ", "i").replace("Σ", "σ").lower()
    if not rules.casefold:
        return text
    text = unicodedata.normalize("NFC", text) if rules.compose else text
    text = _casefold_pattern().sub(lambda found: casefolds()[found[0]], text)
    return str(_compiled(f"[{DROPPED}]+").sub("", text))


@cache
def _casefold_pattern() -> re.Pattern[str]:
    return re.compile("|".join(casefolds()))


def loosely(text: str) -> str:
    """What is left of text without its letter case, its width and a final period."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def tokenise(text: str, rules: Rules = RULES) -> list[str]:
    """Runs of letters, marks and digits. A Han, Hiragana or Katakana character stands alone, as does an emoji."""
    text, alone = casefold(text, rules), ALONE + rules.emoji
    if text.isascii():
        return re.findall("[a-z0-9]+", text)
    if rules.casefold:
        # Writing each letter twice, with a space between, leaves the overlapping pairs.
        text = _compiled(f"[{UNSPACED}]+").sub(r" \g<0> ", text)
        text = _compiled(f"[{UNSPACED}][{UNSPACED_MARKS}]*").sub(r"\g<0> \g<0>", text)
    return list(_compiled(f"{rules.flag}[{alone}]|[[{WORD}]--[{alone}]]+").findall(text))


def grams(tokens: Sequence[str], longest: int) -> list[str]:
    """Every run of 1 to `longest` tokens, joined by spaces."""
    sizes = range(2, longest + 1)
    return [*tokens, *(" ".join(tokens[i : i + n]) for n in sizes for i in range(len(tokens) - n + 1))]


def marked(text: str, rules: Rules = RULES) -> str:
    """What runs of characters are taken from: `^new york$`. Empty for a blank string."""
    text = casefold(text[:MAX_CHARACTERS], rules)
    if rules.straighten and not text.isascii():
        text = text.translate(str.maketrans(CURLY))
    text = _compiled(f"[{BLANK}]+").sub(" ", text).strip(" ")
    return text and f"^{text}$"


def character_runs(text: str, longest: int, rules: Rules = RULES) -> list[str]:
    """Every run of 1 to `longest` characters."""
    text = marked(text, rules)
    return [text[i : i + n] for n in range(1, longest + 1) for i in range(len(text) - n + 1)]
