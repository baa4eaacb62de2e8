"""The forms in which the search tries a feature: categories, numbers, words and characters."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from sqlnb.choose.auto.candidates import Array, Categories, Documents, Form, Numbers
from sqlnb.choose.auto.proposals import QUANTILE_BINS
from sqlnb.choose.auto.sampling import Values
from sqlnb.core.tokens import Rules, marked, tokenise
from sqlnb.core.types import Reading

#: A value of at most this many rows is rare. Strings are tried as text if this share of the rows has one.
RARE, RARE_SHARE = 5, 0.02
#: Strings of more than this many characters on average have words enough.
LONG = 200
#: Words repeat if the different ones are under this share of all.
NEW_WORDS = 0.1


def forms(values: Values, kind: str | None, rules: Rules, *, thrifty: bool) -> Iterator[Form]:
    """`kind` is the one that the user gave, if any. If `thrifty`, text whose words repeat gives no characters."""
    if values.distinct is None:
        yield Numbers(values.cells)
        whole = values.cells[np.isfinite(values.cells)]
        if kind is None and not (whole % 1).any() and np.abs(whole).max(initial=0) < 2**53:
            distinct, codes = np.unique(values.cells, return_inverse=True)
            # With fewer values, one of the binnings gives each a bin of its own.
            if len(distinct) > max(QUANTILE_BINS) and _repeat(codes[np.isfinite(values.cells)]):
                yield Categories(codes)
        return
    if values.reading is Reading.LIST:
        yield Documents(values.distinct, values.cells, ordered=False)
        return
    strings = [text or "" for text in values.distinct]
    filled = values.cells[np.array(list(map(bool, strings)))[values.cells]]
    rare = np.count_nonzero(np.bincount(filled)[filled] <= RARE) > RARE_SHARE * len(values.cells)
    varied = values.reading is Reading.TEXT and kind is None and rare and len(strings) > max(QUANTILE_BINS)
    short = np.array(list(map(len, strings)))[filled].sum() <= LONG * len(filled)
    if kind == "categorical" or (kind is None and (not values.is_text or (short and _repeat(filled)))):
        yield Categories(values.cells)
    if kind != "chars" and (varied or values.is_text):
        words = [tokenise(text, rules) for text in strings]
        if kind == "text" or sum(map(len, words)) > 1.1 * np.count_nonzero(list(map(len, words))):
            yield Documents(words, values.cells)
            if thrifty and len(set(chain.from_iterable(words))) < NEW_WORDS * sum(map(len, words)):
                return
    if kind == "chars" or (short and (varied or values.is_text)):
        yield Documents([marked(text, rules) for text in strings], values.cells, characters=True)


def _repeat(codes: Array) -> bool:
    """Whether a fifth of the rows or more have a value that came before."""
    return bool(len(np.unique(codes)) <= 0.8 * len(codes))
