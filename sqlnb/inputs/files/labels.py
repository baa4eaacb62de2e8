"""Looks over the labels that people have typed into a file's target column."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from sqlnb.core.errors import counted, listing, warn
from sqlnb.core.tokens import loosely

#: In a code this short, letter case may carry the meaning: m and M, or Co and CO.
_CODE_LENGTH = 2
#: A class of one row stands out if there are at most this many, and the other classes have this many rows.
_FEW_CLASSES, _LARGE_CLASS = 5, 10
#: What people type where they do not know the label, as `loosely` gives it.
_PLACEHOLDERS = frozenset({"?", "n/a", "#n/a", "tbc", "tbd"})
#: These may mean the same, but also North America, or negative.
_DOUBTFUL = frozenset({"na", "-"})
#: A label is common if it has this share of the rows and, in a small file, stands comparison with the other classes.
_COMMON_SHARE, _FEW_ROWS = 0.05, 5


class Label(NamedTuple):
    text: str
    rows: int
    #: The position of its first row.
    first: int


def is_placeholder(text: str) -> bool:
    return loosely(text) in _PLACEHOLDERS


def placeholders(
    name: str, labels: Sequence[Label], known: Collection[str], *, forgotten: bool
) -> list[Label]:
    """The labels that stand for no label: rare ones such as `?` and `TBC`, unless a model has them as `known` classes.

    In rows to be `forgotten`, common ones do too. The model has no such class, so they were skipped when it counted them.
    """
    classes = set(map(loosely, known))
    unknown = [label for label in labels if is_placeholder(label.text) and loosely(label.text) not in classes]
    found = unknown if forgotten else _rare(_PLACEHOLDERS, labels, known)
    if known and (common := [label.text for label in unknown if label not in found]):
        warn(
            f"Column {name!r} has {listing(common)} in so many rows that it is read as a class, which the model lacks. "
            "If it stands for no label, empty those cells."
        )
    if found:
        rows = counted(sum(label.rows for label in found), "row")
        warn(
            f"Column {name!r} has {listing(label.text for label in found)} in {rows}, which is read as no label. "
            "If such a label is a class, give it another name."
        )
    return found


def _rare(words: Collection[str], labels: Sequence[Label], known: Collection[str]) -> list[Label]:
    """The labels that spell one of these words, have few rows in all their spellings, and are not `known`."""
    rows = Counter[str]()
    for label in labels:
        rows[loosely(label.text)] += label.rows
    others = [n for text, n in rows.items() if text not in _PLACEHOLDERS | _DOUBTFUL]
    # A few new rows do not show that a model needs another class. In a first file, all the classes may be as small.
    few = _FEW_ROWS if known else min(_FEW_ROWS, statistics.median(others or [0]) / 2)
    least = max(few, _COMMON_SHARE * rows.total())
    rare = {word for word in words if 0 < rows[word] < least} - set(map(loosely, known))
    return [label for label in labels if loosely(label.text) in rare] if rare else []


def unify(
    name: str, labels: Sequence[Label], known: Collection[str], cite: Callable[[int], str] | None = None
) -> dict[str, str]:
    """The spelling to use for each label that has a better one: a model's `known` class, or else the commonest.

    For new classes it says so. Given a way to `cite` a row, it names those that may be slips.
    """
    meanings, groups = defaultdict(list), defaultdict(list)
    for text in known:
        meanings[_normalised(text)].append(text)
    for label in sorted(labels, key=lambda label: -label.rows):
        groups[_normalised(label.text)].append(label)

    classes = [group for key, group in groups.items() if key not in meanings]
    if merged := [group for group in classes if len(group) > 1]:
        told = (f"{listing((x.text for x in others), 4)} as {usual.text!r}" for usual, *others in merged[:5])
        more = f"; and {len(merged) - 5:,} more such sets" if len(merged) > 5 else ""
        warn(f"Column {name!r} spells a class in several ways. Counted {'; '.join(told)}{more}.")
    among_words = any(len(key) > _CODE_LENGTH for key in (*groups, *meanings))
    if doubtful := _rare(_DOUBTFUL, labels, known) if among_words else []:
        rows = counted(sum(label.rows for label in doubtful), "row")
        warn(
            f"Column {name!r} has {listing(label.text for label in doubtful)} in {rows}, which is read as a class. "
            "If it stands for no label, empty those cells."
        )
        classes = [group for group in classes if group[0] not in doubtful]
    sizes = [sum(label.rows for label in group) for group in classes]
    lone = [group[0] for group, size in zip(classes, sizes, strict=True) if size == 1]
    others = [size for size in sizes if size > 1]
    if cite and 0 < len(lone) <= _FEW_CLASSES and others and statistics.median(others) >= _LARGE_CLASS:
        warn(
            f"Column {name!r} has {'a class' if len(lone) == 1 else 'classes'} of only one row: "
            f"{'; '.join(cite(label.first) for label in lone)}. "
            "If that is a slip, or a row of types or units, correct or remove it."
        )
    spellings = {key: meanings.get(key) or [group[0].text] for key, group in groups.items()}
    return {
        label.text: spellings[key][0]
        for key, group in groups.items()
        for label in group
        if len(spellings[key]) == 1 and label.text not in spellings[key]
    }


def _normalised(text: str) -> str:
    normalised = loosely(text)
    return normalised if len(normalised) > _CODE_LENGTH else text
