"""Checks that settings and counts from a file make a model that can score."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlnb.core.annotations import check_type
from sqlnb.core.limits import LARGEST, SMALLEST
from sqlnb.core.types import Reading
from sqlnb.method.kinds import Combination, Counts, Gaussian, Term, Text
from sqlnb.method.kinds.axis import MISSING, Axis
from sqlnb.method.kinds.combination import joined
from sqlnb.method.kinds.keys import parts_of
from sqlnb.method.kinds.lookup import ColumnLookup
from sqlnb.method.python_values import label_value, value_text
from sqlnb.method.schema import COUNTED
from sqlnb.method.spec import Spec

#: What `number_text` writes.
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]{1,3})?")
#: No product with an amount overflows while multipliers lie below this.
_LARGEST_FACTOR = 1e9


def check_model(spec: Spec, rows: Any) -> None:
    """Raises TypeError or ValueError, with the first fault. `rows` should be those of schema.COUNTS."""
    check_type(spec, Spec, "model")
    _check_terms(spec)
    by_term = defaultdict(list)
    for row in rows:
        if not _is_count(row):
            raise ValueError(f"the row {row!r:.200} is not a count")
        by_term[row[1]].append(row)
    if len({tuple(row[:4]) for row in rows}) < len(rows):
        raise ValueError("a count is repeated")
    sizes, every_row = by_term.pop(None, ()), spec.target_kind.every_row
    labels = {label for part, _, _, label, *_ in sizes if part == "class"}
    for label in labels:
        _check_label(label, spec)
    of_all = {(part, label) for part, _, _, label, *_ in sizes if part in ("all", "empty")}
    if (
        of_all - {("empty", every_row)} != ({("all", every_row)} if every_row else set())
        or every_row in labels
    ):
        raise ValueError("its count of all rows does not fit its kind of target")
    labels |= {label for _, label in of_all}
    for number, some in by_term.items():
        if number not in spec.numbered or not labels.issuperset(row[3] for row in some):
            raise ValueError(f"term {number} has counts, but they are of no term or no class")
        _check_counts(spec.numbered[number], some)


def _check_terms(spec: Spec) -> None:
    if not spec.terms:
        raise ValueError("it has no terms")
    for term in spec.terms:
        if not all(term.readings):
            raise ValueError("a term reads a column without a name")
        axes = [(axis.column, axis.reading) for axis in _axes(term)]
        if any(spec.readings[name] != reading for name, reading in (*term.readings.items(), *axes)):
            raise ValueError(f"a column of {term.feature!r} is read in two ways")
        if any(axis.cuts is not None and axis.reading != Reading.NUMBER for axis in _axes(term)):
            raise ValueError(f"{term.feature!r} has cuts in what are not numbers")
        allowed = (
            (Reading.TEXT, Reading.LIST)
            if isinstance(term, Text)
            else set(Reading) - {Reading.LIST, Reading.LABELS}
        )
        if not term.readings or not set(term.readings.values()).issubset(allowed):
            raise ValueError(f"{term.feature!r} cannot read its columns as it says")
        shares = [abs(share) for *_, share in getattr(term, "formulas", ())]
        power = getattr(term, "length_power", 0)
        smoothed = not term.alpha or SMALLEST <= term.alpha <= LARGEST
        if not (smoothed and max([term.weight, *shares]) <= _LARGEST_FACTOR and 0 <= power <= 1):
            raise ValueError(f"a setting of {term.feature!r} is out of range")
    if any(abs(offset) > LARGEST for offset in spec.offsets.values()):
        raise ValueError("an offset is out of range")


def _is_count(row: Any) -> bool:
    """Whether each cell is of its type and in its range. It is quicker than `check_type`, as rows are many."""
    part, term, value, label, n, mean, m2, peak = row
    if part == "count":
        placed = type(term) is int and (value is None or type(value) is str)
    else:
        placed = part in COUNTED and term is None and value is None and mean is None
    moments = (mean, m2) == (None, None) or (
        _within(mean, -2 * LARGEST, 2 * LARGEST) and _within(m2, 0, 1e290)
    )
    named = type(label) is str or (label is None and part == "skipped")
    return placed and named and moments and _within(n, 1e-250, 1e200) and _within(peak or 0, 0, 1e290)


def _within(x: Any, low: float, high: float) -> bool:
    return type(x) in (int, float) and bool(low <= x <= high)


def _check_label(label: str, spec: Spec) -> None:
    check_type(label, str, "a label")
    if not _is_value(label, spec.label_reading):
        raise ValueError(f"{label!r} is no label of its type")
    label_value(label, spec.label)


def _is_value(text: str, reading: Reading) -> bool:
    """Whether a model could have stored it."""
    if reading is Reading.NUMBER:
        return bool(_NUMBER.fullmatch(text)) and value_text(text, reading) is not None
    return text in ("true", "false") if reading is Reading.BOOLEAN else reading is not Reading.LIST


def _check_counts(term: Term, rows: Sequence[Any]) -> None:
    # The Bernoulli model counts each class's documents under no value. No token can be in more.
    documents = {label: n for _, _, value, label, n, *_ in rows if value is None}
    for row in rows:
        _, _, _, label, n, mean, *_ = row
        too_many = term.method == "bernoulli" and n > documents.get(label, 0) * (1 + 1e-9)
        if too_many or (mean is None) == isinstance(term, Gaussian):
            raise ValueError(f"the row {row!r:.200} does not fit {term.feature!r}")
    axes = _axes(term)
    for value in {row[2] for row in rows}:
        check_type(value, str | None, "a value")
        if not _can_count(term, axes, value):
            raise ValueError(f"{term.feature!r} cannot have the value {value!r:.60}")


def _can_count(term: Term, axes: Sequence[Axis], value: str | None) -> bool:
    if value is None or isinstance(term, Gaussian):
        return value is None and (isinstance(term, Gaussian) or term.method == "bernoulli")
    if isinstance(term, Counts):
        return value in term.columns
    if isinstance(term, Combination):
        parts = parts_of(value)
        whole = len(parts) == len(axes) and joined(parts, term.given) == value
        return whole and all(x == MISSING or _is_on(axis, x) for axis, x in zip(axes, parts, strict=True))
    return all(_is_on(axis, value) for axis in axes)


def _is_on(axis: Axis, value: str) -> bool:
    return value in axis.bins[:-1] if axis.bins else _is_value(value, axis.reading)


def _axes(term: Term) -> Sequence[Axis]:
    """The columns whose categories or bins a term counts."""
    if isinstance(term, ColumnLookup):
        return [term.axis]
    return term.axes if isinstance(term, Combination) else ()
