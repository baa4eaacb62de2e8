"""The statements that score rows: predictions, and the evidence behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import render, spell
from sqlnb.core.types import ColumnType, Family
from sqlnb.method.columns import Column
from sqlnb.method.indexing import indexed
from sqlnb.method.kinds.base import Explaining, Piece, Scoring
from sqlnb.method.kinds.categorical import Categorical
from sqlnb.method.output import Output, check_names
from sqlnb.method.pivoted import PivotedWeights
from sqlnb.method.spec import Spec
from sqlnb.method.stages import ROWS, arranged
from sqlnb.method.weights import FIELDS, TermWeights, Weights

EXPLAIN_COLUMNS = ("label", "feature", "value", "contribution")

_PLACE = Sql("place")


@dataclass(frozen=True)
class Scorer:
    """A model as one statement sees it."""

    dialect: Dialect
    spec: Spec
    labels: Sequence[str]
    #: The weights to write into the statement, by term.
    known: Mapping[int, TermWeights] = field(default_factory=dict)
    #: A SELECT of the other terms' weights, and a condition that fails once they are another model's.
    weights: Sql | None = None
    guard: Sql | None = None
    #: The model's rows, which those weights come from.
    state: Sql | None = None
    #: The values of those terms whose weights are to be found by position, not by a join.
    values: Mapping[int, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scored:
    """The rows to score."""

    relation: Sql
    #: The model's feature columns.
    columns: Mapping[str, Column]
    #: Expressions to pass through, by output name. None passes whole rows of unknown shape, as a macro must.
    kept: Mapping[str, Sql] | None
    #: What to sort the result by, if anything.
    position: Sql | None = None
    in_view: bool = False
    #: Whether there may be so many rows that their speed matters more than the planner's.
    bulk: bool = True
    #: `relation`, if a subquery is to find its rows again by the dialect's `row_id`, so that a filter spares work.
    table: Sql | None = None
    #: Whether it keeps its strings in dictionaries. Only a hint.
    encoded: bool = False


def predict_sql(scorer: Scorer, rows: Scored, output: Output) -> Sql:
    dialect, spec, labels = scorer.dialect, scorer.spec, scorer.labels
    names = output.names(dialect, labels)
    check_names(dialect, rows.kept or (), names.all)
    carried, kept = _carried(dialect, rows)
    return render(
        dialect,
        "predict",
        scores=scores_sql(scorer, rows, carried, relative=not output.scores),
        carry=list(carried),
        kept=kept,
        labels=[spell(dialect, "label_as", dialect.text(label), spec.label) for label in labels],
        zeros=spec.zeros,
        fence=_fence(scorer, rows),
        top=len(names.predictions),
        min_probability=output.min_probability,
        costs=None if output.costs is None else _extra_costs(output.costs, labels),
        output=names,
        ordered=bool(rows.position),
    )


def scores_sql(scorer: Scorer, rows: Scored, carried: Mapping[Sql, Sql], *, relative: bool) -> Sql:
    """A WITH clause that ends in sqlnb_scores. With `relative`, each row's scores may be off by a constant."""
    dialect, spec = scorer.dialect, scorer.spec
    weights = (PivotedWeights if dialect.pivots else Weights)(
        dialect, scorer.labels, scorer.known, spec.zeros, relative
    )
    scoring = Scoring(dialect, rows.columns, weights, rows.in_view, rows.bulk, rows.encoded)
    of_terms: list[Piece] = []
    for number, term in spec.numbered.items():
        if isinstance(term, Categorical) and number in scorer.values:
            of_terms.append(indexed(term, number, scorer.values[number], scoring))
        else:
            of_terms += term.pieces(number, scoring)
    # The faster way to add up what may be NULL is twice as long, which a large model would pay for in planning.
    bulk = rows.bulk and len(of_terms) * len(scorer.labels) <= 500
    pieces, stages = arranged(of_terms, list(carried), weights, bulk, rows.table)
    cells = {**carried, **{name: cell for piece in pieces for name, cell in piece.cells.items()}}
    pivoted = None
    if isinstance(weights, PivotedWeights) and scorer.state:
        pivoted = weights.clauses(scorer.state, spec)
        stages = [stage._replace(joins=[*stage.joins, *weights.joins]) for stage in stages]
    return render(
        dialect,
        "score",
        **_input(scorer, rows, cells or {Sql("nothing"): Sql("1")}, scorer.weights),
        pivoted=pivoted,
        reread=any(piece.rereads for piece in pieces),
        stages=stages,
        bulk=bulk,
    )


def _extra_costs(costs: Mapping[tuple[str, str], float], labels: Sequence[str]) -> list[dict[int, float]]:
    """For each predicted class and actual one, what the cost adds to the usual 0 or 1."""
    index = {label: k for k, label in enumerate(labels)}
    extra: list[dict[int, float]] = [{} for _ in labels]
    for (actual, predicted), cost in costs.items():
        extra[index[predicted]][index[actual]] = cost - (actual != predicted)
    return extra


def explain_sql(scorer: Scorer, rows: Scored, prefix: str = "") -> Sql:
    """`scorer` must have every term's weights written in, or none."""
    dialect, spec = scorer.dialect, scorer.spec
    names = [prefix + name for name in EXPLAIN_COLUMNS]
    check_names(dialect, rows.kept or (), names)
    carried, kept = _carried(dialect, rows)
    explaining = Explaining(dialect, rows.columns, ROWS, list(carried))
    evidence = [some for kind, terms in spec.by_kind() for some in kind.explain(terms, explaining)]
    cells = {**carried, **{name: cell for some in evidence for name, cell in some.cells.items()}}
    features = [(number, term.feature) for number, term in spec.numbered.items()]
    return render(
        dialect,
        "explain",
        **_input(scorer, rows, cells, scorer.weights or _written_out(scorer)),
        reread=True,
        carry=list(carried),
        kept=kept,
        evidence=evidence,
        features=dialect.rows({"term": Family.INTEGER, "feature": Family.TEXT}, features),
        label=spell(dialect, "label_as", Sql("r.label"), spec.label),
        output=names,
        ordered=bool(rows.position),
    )


def _written_out(scorer: Scorer) -> Sql:
    columns = {"term": Family.INTEGER, "value": Family.TEXT, "label": Family.TEXT}
    rows = [
        (term, value, label, *(entry[name][k] for name in FIELDS))
        for term, entries in scorer.known.items()
        for value, entry in entries.items()
        for k, label in enumerate(scorer.labels)
    ]
    return scorer.dialect.rows(columns | dict.fromkeys(FIELDS, Family.FLOAT), rows)


def _input(scorer: Scorer, rows: Scored, cells: Mapping[Sql, Sql], weights: Sql | None) -> dict[str, object]:
    fence = _fence(scorer, rows)
    return {
        "source": rows.relation,
        "cells": cells,
        "weights": weights,
        "guard": scorer.guard,
        "fence": fence,
    }


def _fence(scorer: Scorer, rows: Scored) -> Sql:
    dialect = scorer.dialect
    fence = spell(dialect, "view_fence", len(scorer.labels)) if rows.in_view else spell(dialect, "fence")
    return Sql(fence and f" {fence}")


def _carried(dialect: Dialect, rows: Scored) -> tuple[dict[Sql, Sql], list[tuple[Sql, Sql | None]]]:
    """What goes with each row, under names of our own, and how the result gives it back."""
    if rows.kept is None:
        return {Sql("k0"): spell(dialect, "packed_row")}, [
            (spell(dialect, "unpacked_row", Sql("r.k0")), None)
        ]
    carried = {Sql(f"k{i}"): value for i, value in enumerate(rows.kept.values())}
    kept: list[tuple[Sql, Sql | None]] = [
        (Sql(f"r.k{i}"), dialect.name(name)) for i, name in enumerate(rows.kept)
    ]
    return carried | ({_PLACE: rows.position} if rows.position else {}), kept


def macro_sql(scorer: Scorer) -> Sql:
    """The body of <model>_predict."""
    dialect, unknown = scorer.dialect, ColumnType(Family.ANY)
    columns = {
        name: Column(dialect, name, unknown, dialect.name("src", name), reading)
        for name, reading in scorer.spec.readings.items()
    }
    return predict_sql(scorer, Scored(spell(dialect, "macro_source"), columns, None), Output())
