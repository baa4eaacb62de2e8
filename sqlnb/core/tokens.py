"""Tokenising in Python, for one row at a time. Each dialect's `tokens` and `grams` say the same in SQL."""

from collections.abc import Sequence
from functools import cache
from typing import Any

#: The characters that make up tokens, and those that are a token each.
WORD, ALONE = r"\p{L}\p{M}\p{N}", r"\p{Han}\p{Hiragana}\p{Katakana}"


@cache
def _pattern() -> Any:
    import regex

    return regex.compile(f"[{ALONE}]|[[{WORD}]--[{ALONE}]]+", regex.V1)


def tokenise(text: str) -> list[str]:
    """Lower-cased runs of letters, marks and digits; each Han, Hiragana or Katakana character alone."""
    # Engines lower-case one character at a time. Python differs only for these two.
    tokens: list[str] = _pattern().findall(text.replace("İ", "i").replace("Σ", "σ").lower())
    return tokens


def grams(tokens: Sequence[str], longest: int) -> list[str]:
    """Every run of 1 to `longest` tokens, joined by spaces."""
    sizes = range(2, longest + 1)
    return [*tokens, *(" ".join(tokens[i : i + n]) for n in sizes for i in range(len(tokens) - n + 1))]
