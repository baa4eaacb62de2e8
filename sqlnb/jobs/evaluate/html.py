"""HTML for notebooks and the report. The templates escape every value."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2

from sqlnb.core.errors import plural
from sqlnb.method.rollup import columns_in_words
from sqlnb.method.spec import Spec
from sqlnb.store.revision import Revision

#: A title, the columns' names, and rows of text and numbers.
Table = tuple[str, Sequence[str], Sequence[Sequence[Any]]]

#: A notebook shows this many rows of a table.
_ROWS = 30


def brief(value: object, most: int = 200) -> str:
    """A value as one short line. Characters that SVG cannot hold are spelled out."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", lambda match: ascii(match[0])[1:-1], str(value))
    return text if len(text) <= most else text[: most - 1] + "…"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:,.6g}"
    return "" if value is None else brief(value)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sqlnb.jobs.evaluate", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = _cell
    return environment


def page(template: str, **context: object) -> str:
    return _environment().get_template(f"{template}.html").render(context)


def notebook(lines: Sequence[str], tables: Sequence[Table]) -> str:
    return page("notebook", lines=lines, tables=tables, most=_ROWS)


def about(revision: Revision) -> str:
    spec = revision.spec
    return (
        f"{'Live model' if spec.live else 'Model'} {revision.name!r} predicts {spec.target!r}. It was trained on "
        f"{spec.source}, and has counted {revision.summary.rows:,.10g} rows."
    )


def feature_tables(spec: Spec) -> list[Table]:
    return [
        ("Columns", *columns_in_words(spec)),
        ("Left out", ["column", "reason"], list(spec.left_out.items())),
    ]


def model_html(revision: Revision) -> str:
    spec, counts = revision.spec, revision.summary.classes
    total, noun = revision.summary.rows, spec.target_kind.noun
    classes = [[label, counts[label], round(counts[label] / total, 4)] for label in revision.labels]
    return notebook(
        [about(revision)],
        [(plural(noun).capitalize(), [noun, "rows", "share"], classes), *feature_tables(spec)],
    )
