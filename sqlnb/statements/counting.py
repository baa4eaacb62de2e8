"""The statement that counts a model's rows."""

from sqlnb.dialects import Sql
from sqlnb.errors import SqlnbError, raising
from sqlnb.kinds.base import Counting
from sqlnb.labelled import Labelled
from sqlnb.render import render
from sqlnb.spec import Spec
from sqlnb.types import Family


def bad_weights(column: str | None) -> SqlnbError:
    return SqlnbError(
        f"The weight {column!r} is negative, NULL or not finite in some rows.",
        "Mend them, or leave them out with a --query.",
    )


def count_sql(rows: Labelled, spec: Spec, *, in_view: bool = False) -> Sql:
    """A SELECT of `state.COUNTS`."""
    source, dialect = rows.source, rows.source.db.dialect
    columns = {name: rows.columns[name].as_reading(reading) for name, reading in spec.readings.items()}
    used = [*columns.values(), rows.label, *([rows.weight] if rows.weight else [])]
    once = {"relation": source.relation, "columns": list(dict.fromkeys(source.kept(c.name) for c in used))}
    relation = Sql("sqlnb_source") if source.volatile else source.relation
    group, label = rows.label.group, rows.label.grouped(Sql("r.label")).text
    if dialect.packs_as_json and rows.label.type.family is Family.FLOAT:
        group, label = rows.label.text, Sql("r.label")
    counting = Counting(
        dialect,
        columns,
        lambda cells: rows.rows(cells, relation, group),
        weighted=rows.weight is not None,
        classes=rows.classes,
        distinct=rows.distinct,
        centre=rows.centre,
    )
    classes = render(
        dialect,
        "count/classes",
        source=relation,
        group=group,
        label=label,
        weight=rows.weight.double if rows.weight else None,
        failure=raising(bad_weights(spec.weight)) if in_view and rows.weight else None,
    )
    terms = [select for kind, terms in spec.by_kind() for select in kind.count(terms, counting)]
    return render(
        dialect, "count", once=once if source.volatile else None, classes=classes, terms=terms, label=label
    )
