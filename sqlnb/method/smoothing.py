"""The statements of sql/smooth/model.sql, which work out all that follows from a model's counts."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import expand, render
from sqlnb.core.types import NUMERIC, Family
from sqlnb.method import schema
from sqlnb.method.categories import spelling_numbers, spelling_sources
from sqlnb.method.kinds import KINDS, BlendedText, Counts, Gaussian
from sqlnb.method.kinds.axis import MISSING, SPECIAL
from sqlnb.method.kinds.vector import Vector
from sqlnb.method.matching import TRUTH_WORDS, WHOLE_WORDS
from sqlnb.method.spec import Spec
from sqlnb.method.target import TargetKind

#: By feature, pairs of a normalised spelling and a value that it may stand for.
Aliases = Mapping[str, Collection[tuple[str, str]]]


class Smoothing(NamedTuple):
    """What the text of the smoothing templates depends on. All else about a model is rows."""

    target_kind: TargetKind
    #: The templates that smooth the counts of values.
    methods: tuple[str, ...]
    gaussians: bool
    zeros: bool
    pruned: bool
    dense: bool
    listed: bool

    @classmethod
    def of(cls, spec: Spec) -> "Smoothing":
        return cls(
            spec.target_kind,
            tuple(sorted({term.method for term in spec.terms} - {*Gaussian.methods})),
            bool(spec.of_kind(Gaussian)),
            spec.zeros,
            any(term.pruned for term in spec.terms),
            any(isinstance(term, BlendedText) and term.dense for term in spec.terms),
            bool(spec.of_kind(Vector) or spec.of_kind(Counts)),
        )

    def context(self) -> dict[str, Any]:
        """For the templates, with no spellings and with the classes in any order."""
        unspelled = {"matched": (), "axes": None, "numeric": False}
        return {**self._asdict(), **unspelled, "schema": schema, "values": Sql("sqlnb_values")}


#: Suits any model with one class a row, at some cost in speed.
ANY_SMOOTHING = Smoothing(
    target_kind=TargetKind(),
    methods=tuple(sorted({m for kind in KINDS.values() for m in kind.methods} - {*Gaussian.methods})),
    **dict.fromkeys(Smoothing._fields[2:], True),
)


def labels_sql(dialect: Dialect, labels: Sequence[str]) -> Sql:
    return dialect.rows({"k": Family.INTEGER, "label": Family.TEXT}, list(enumerate(labels)))


def alias_rows(dialect: Dialect, spec: Spec, aliases: Aliases) -> list[tuple[Any, ...]]:
    """The rows of `schema.SPELLINGS`."""
    numbers = spelling_numbers(spec)
    rows = {
        ("alias", numbers[name], value, key)
        for name, pairs in aliases.items()
        for key, value in pairs
        if dialect.holds(key)
    }
    return sorted(rows)


def filling(dialect: Dialect, spec: Spec, table: Sql, counts: Sql, only: Sql | None = None) -> list[Sql]:
    """The INSERTs that give a table, which has a model's settings, its `counts` and all that follows from them.

    They name no class or value. If the table has kept some counts, `only` is a condition on the rows that it has not.
    """
    context = _context(dialect, spec, spellings=True) | {"table": table, "values": table, "counts": counts}
    sums = {**schema.BASES, **schema.SPELLINGS}
    steps = {"classes": schema.CLASSES, "values": schema.VALUES if context["methods"] else {}, "sums": sums}
    return [
        inserting(dialect, table, columns, render(dialect, "smooth/step", **context, **given))
        for step, columns in steps.items()
        if columns and (given := {"step": step, "columns": columns, "wanted": only})
    ]


def inserting(dialect: Dialect, table: Sql, columns: Collection[str], select: Sql) -> Sql:
    return expand(dialect, "insert", Sql(f"{table} ({', '.join(columns)})"), select)


def whole_sql(
    dialect: Dialect,
    spec: Spec,
    columns: Mapping[str, Family],
    *,
    settings: Sql,
    counts: Sql,
    spellings: bool,
    aliases: Sql | None,
    counting: bool = False,
) -> Sql:
    """One SELECT of the rows that a model's table would hold, from a relation of its settings and one of its counts.

    Any `aliases` are a relation too. `counting` says that each read of `counts` counts a table.
    """
    once = Sql("sqlnb_counts") if counting else counts
    return render(
        dialect,
        "smooth/whole",
        **_context(dialect, spec, spellings=spellings),
        columns=columns,
        settings=once if settings == counts else settings,
        counts=once,
        counting=counts if counting else None,
        aliases=aliases,
    )


def _context(dialect: Dialect, spec: Spec, *, spellings: bool) -> dict[str, Any]:
    context = Smoothing.of(spec).context() | {"numeric": spec.label.family in NUMERIC}
    if not spellings or not (sources := spelling_sources(spec)):
        return context
    numbers, whole, text = spelling_numbers(spec), Family.INTEGER, Family.TEXT
    axes = [(term, axis, numbers[feature]) for feature, (term, axis) in sources.items() if axis]
    synonyms = [
        (a, b) for a, i in TRUTH_WORDS.items() for b, j in TRUTH_WORDS.items() if i != j and i % 2 == j % 2
    ]
    return context | {
        "matched": [term for term, axis in sources.values() if not axis],
        "axes": axes and dialect.rows({"term": whole, "axis": whole, "feature": whole}, axes),
        "special": SPECIAL,
        "missing": MISSING,
        "words": TRUTH_WORDS,
        "whole_words": WHOLE_WORDS,
        "synonyms": dialect.rows({"word": text, "other": text}, synonyms),
    }
