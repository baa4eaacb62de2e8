"""The statement that counts a model's rows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

from sqlnb.core.chunks import chunked
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import SqlnbError, raising
from sqlnb.core.render import render
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.method.columns import Column
from sqlnb.method.kinds.base import Counting
from sqlnb.method.label_sets import LabelSets
from sqlnb.method.spec import Spec
from sqlnb.method.target import EVERY_ROW


def bad_weights(column: str | None) -> SqlnbError:
    return SqlnbError(
        f"The weight {column!r} is negative, NULL or not finite in some rows.",
        "Mend them, or leave them out with a --query.",
    )


def counted_columns(spec: Spec) -> dict[str, Reading]:
    """The columns that labelled rows must have, and how each is read."""
    weight = {spec.weight: Reading.NUMBER} if spec.weight else {}
    return {**spec.inputs, spec.target: spec.target_reading, **weight}


@dataclass(frozen=True)
class TrainingRows:
    """Rows with labels, and what a sample of them suggests. The hints change a statement's speed, not its counts."""

    dialect: Dialect
    relation: Sql
    #: Whether a second scan may be costly or give other rows.
    volatile: bool
    label: Column
    weight: Column | None
    #: The features.
    columns: Mapping[str, Column]
    #: What those and the weight are read from, and any label that is one class, by the names that they have for it.
    used: Mapping[str, Sql]
    classes: int
    #: For each feature, about how many distinct values it has; for each gaussian, a typical number.
    distinct: Mapping[str, int]
    centres: Mapping[str, Sql]
    #: As in `Counting`.
    scan_width: int
    long: Collection[str]


def rows_sql(
    dialect: Dialect,
    relation: Sql,
    label: Sql,
    weight: Column | None,
    cells: Mapping[Sql, Sql],
    target: Sql | None = None,
    *,
    limit: int | None = None,
) -> Sql:
    """A SELECT of label, w and `cells`."""
    context = {"label": label, "weight": weight.double if weight else None, "target": target}
    return render(dialect, "count/rows", source=relation, cells=cells, limit=limit, **context)


def count_sql(rows: TrainingRows, spec: Spec, *, in_view: bool = False) -> Sql:
    """A SELECT of `schema.COUNTS`."""
    [select] = count_parts(rows, spec, in_view=in_view)
    return select


def count_parts(rows: TrainingRows, spec: Spec, *, in_view: bool = False, scans: int = 0) -> list[Sql]:
    """SELECTs whose rows together are those of `count_sql`. Each has at most this many `scans` for terms, if set."""
    dialect, of_classes, listed_rows = rows.dialect, "count/classes", None
    if isinstance(rows.label, LabelSets):
        labels = dialect.name("src", "sqlnb_labels")
        listed_rows = partial(rows_sql, dialect, Sql("sqlnb_source"), labels, rows.weight, target=labels)
        rows, of_classes = _for_each_label(rows, rows.label), "multilabel/classes"
    columns = [Sql(f"{x} AS {dialect.name(name)}") for name, x in rows.used.items()]
    once = {"relation": rows.relation, "columns": columns}
    relation = Sql("sqlnb_source") if rows.volatile else rows.relation
    group, label = rows.label.group, rows.label.grouped(Sql("r.label")).text
    if dialect.groups_by_one_key and rows.label.type.family is Family.FLOAT:
        group, label = rows.label.text, Sql("r.label")
    counting = Counting(
        dialect,
        rows.columns,
        partial(rows_sql, dialect, relation, group, rows.weight, target=rows.label.value),
        weighted=rows.weight is not None,
        classes=rows.classes,
        distinct=rows.distinct,
        centres=rows.centres,
        scan_width=rows.scan_width,
        long=rows.long,
        in_view=in_view and spec.live,
        listed_rows=listed_rows,
    )
    classes = render(
        dialect,
        of_classes,
        every_row=EVERY_ROW,
        source=relation,
        group=group,
        label=label,
        weight=rows.weight.double if rows.weight else None,
        failure=raising(bad_weights(spec.weight)) if in_view and rows.weight else None,
    )
    terms = [select for kind, terms in spec.by_kind() for select in kind.count(terms, counting)]
    context = {"once": once if rows.volatile else None, "label": label}
    return [
        render(dialect, "count/all", classes=None if i else classes, terms=some, **context)
        for i, some in enumerate(chunked(terms, scans) if scans else [terms])
    ]


def _for_each_label(rows: TrainingRows, sets: LabelSets) -> TrainingRows:
    """The rows of sql/multilabel/each_label.sql, each of which has one class. All the scans share one copy of them."""
    dialect, context = rows.dialect, {"labels": sets.labels, "cell": sets.cell, "every_row": EVERY_ROW}
    select = render(dialect, "multilabel/each_label", source=rows.relation, used=rows.used, **context)
    used = {
        name: dialect.name("src", name) for name in (*rows.used, "sqlnb_label", "sqlnb_labels", "sqlnb_empty")
    }
    label = Column(dialect, sets.name, ColumnType(Family.TEXT), used["sqlnb_label"])
    return replace(
        rows, relation=Sql(f"({select})"), volatile=True, label=label, used=used, classes=rows.classes + 1
    )
