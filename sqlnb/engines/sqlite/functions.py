"""What SQLite lacks, as Python functions that sqlnb's connection registers. A list is a JSON array."""

import hashlib
import json
from collections.abc import Callable, Mapping

from sqlnb.core.markup import is_html, without_markup
from sqlnb.core.notations import in_iso
from sqlnb.core.tokens import Rules, character_runs, grams, tokenise


def _array(tokens: list[str]) -> str:
    """Tokens and runs of characters hold nothing that JSON would escape."""
    return '["' + '","'.join(tokens) + '"]' if tokens else "[]"


FUNCTIONS: Mapping[str, Callable[..., object]] = {
    "sqlnb_tokens": lambda text, *rules: _array(tokenise(text, Rules(*rules))),
    "sqlnb_character_runs": lambda text, longest, *rules: _array(
        character_runs(text, longest, Rules(*rules))
    ),
    "sqlnb_grams": lambda tokens, longest: json.dumps(grams(json.loads(tokens), longest), ensure_ascii=False),
    "sqlnb_is_html": is_html,
    "sqlnb_without_markup": without_markup,
    "sqlnb_in_iso": in_iso,
    "sqlnb_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
}
