"""The statements of sql/smooth/, which turn counts into evidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render
from sqlnb.core.types import Family
from sqlnb.method.categories import feature_numbers
from sqlnb.method.kinds import KINDS, BlendedText, Counts
from sqlnb.method.kinds.axis import MISSING, SPECIAL
from sqlnb.method.kinds.vector import Vector
from sqlnb.method.matching import BY_VALUE, is_truth
from sqlnb.method.spec import Spec

#: By feature, pairs of a normalised spelling and a value that it may stand for.
Aliases = Mapping[str, Sequence[tuple[str, str]]]


class Smoothing(NamedTuple):
    """What the text of sql/smooth/methods.sql depends on. All else about a model is rows."""

    methods: tuple[str, ...]
    zeros: bool
    pruned: bool
    dense: bool
    listed: bool
    weighted: bool

    @classmethod
    def of(cls, spec: Spec) -> "Smoothing":
        return cls(
            tuple(sorted({term.method for term in spec.terms})),
            spec.zeros,
            any(term.pruned for term in spec.terms),
            any(isinstance(term, BlendedText) and term.dense for term in spec.terms),
            bool(spec.of_kind(Vector) or spec.of_kind(Counts)),
            any(term.weight != 1 for term in spec.terms),
        )


#: Suits any model, at some cost in speed.
ANY_SMOOTHING = Smoothing(
    methods=tuple(sorted({m for kind in KINDS.values() for m in kind.methods})),
    **dict.fromkeys(Smoothing._fields[1:], True),
)


def labels_sql(dialect: Dialect, labels: Sequence[str]) -> Sql:
    return dialect.rows({"k": Family.INTEGER, "label": Family.TEXT}, list(enumerate(labels)))


def evidence_sql(
    dialect: Dialect,
    spec: Spec,
    labels: Sequence[str],
    *,
    counts: Sql,
    state: Sql,
    with_aliases: Aliases | None,
    discreet: bool = False,
    partial: bool = False,
) -> Sql:
    """A SELECT of `schema.EVIDENCE`.

    `with_aliases` are the spellings that SQL cannot work out. With None there are no spellings at all.
    A `discreet` statement holds none of them but the words for true and false.
    `partial` counts may have only totals for the values whose evidence is not wanted.
    """
    numbers, whole, text = feature_numbers(spec), Family.INTEGER, Family.TEXT
    # A combination's categories are among the aliases, unless those have to be kept out of the statement.
    columns = [
        (number, numbers[feature], position)
        for number, term in spec.numbered.items()
        for feature, position in term.matched_features.items()
        if with_aliases is not None and (discreet or not position)
    ]
    rows = sorted(
        {
            (numbers[name], key, known, int(truth))
            for name, pairs in (with_aliases or {}).items()
            for key, known in pairs
            if ((truth := key == BY_VALUE or is_truth(known)) or not discreet) and dialect.holds(key)
        }
    )
    alias_columns = {"feature": whole, "normalised": text, "known": text, "truth": whole}
    return render(
        dialect,
        "smooth/evidence",
        counts=counts,
        state=state,
        live=spec.live and dialect.nested_with,
        labels=labels_sql(dialect, labels),
        categories=columns and dialect.rows({"term": whole, "feature": whole, "axis": whole}, columns),
        split=discreet,
        partial=partial,
        special=SPECIAL,
        missing=MISSING,
        aliases=rows and dialect.rows(alias_columns, rows),
        may_change=spec.live and any(truth for *_, truth in rows),
        **Smoothing.of(spec)._asdict(),
    )
