"""Refuses a model that is sure to be too large, before its columns are read and profiled, which takes long."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from sqlnb.choose.profile import FRACTION
from sqlnb.core.limits import MAX_ADDENDS
from sqlnb.core.types import Family
from sqlnb.inputs.labelled import Labelled
from sqlnb.method.summary import check_addends

_FIRST_ROWS = 50
_MAY_BE_TIME = re.compile(r"\d[-/.:]\d+[-/.:]\d")


def refuse_too_large(rows: Labelled, named: Collection[str], others: Sequence[str]) -> None:
    """`named` columns are features. Of the `others`, only those count that their first cells show to be."""
    source = rows.source
    if (len(named) + len(others)) * rows.count_classes() <= MAX_ADDENDS:
        return
    plain = [
        name
        for name in others
        if name not in source.left_out and source.types[name].family not in (Family.TIME, Family.OTHER)
    ]
    first = (
        source.db.select(list(map(source.kept, plain)), source.relation, limit=_FIRST_ROWS) if plain else []
    )
    check_addends(len(named) + sum(map(_is_feature, zip(*first, strict=True))), rows.count_classes())


def _is_feature(cells: Sequence[Any]) -> bool:
    """Whether a column that starts so is not left out as empty, as an identifier or as times."""
    texts = [text for cell in cells if cell is not None and (text := str(cell).strip())]
    if not texts or _MAY_BE_TIME.search(texts[0]):
        return False
    return len(set(texts)) < 0.9 * len(texts) or any(map(FRACTION.fullmatch, texts))
