"""A quick estimate of a model's accuracy, from a bounded sample of its training rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.render import select_sql
from sqlnb.core.types import ColumnType, Family, Reading
from sqlnb.engines.connect import connect
from sqlnb.inputs.source import Input, Source
from sqlnb.jobs.evaluate.folds import NEAR, USUAL_FOLDS, Split
from sqlnb.jobs.evaluate.request import Request
from sqlnb.jobs.evaluate.result import Evaluation
from sqlnb.jobs.evaluate.settings import options_of
from sqlnb.jobs.evaluate.validation import check_rereadable, opened, validate
from sqlnb.store.handle import Handle
from sqlnb.store.revision import Revision

#: The sample has at most about this many rows, and this many rows times columns times classes.
SAMPLE_ROWS, SAMPLE_WORK = 10_000, 20_000_000
#: That many cells may be fetched from an engine that cannot hold a sample still.
_FETCHED_CELLS = 50_000
#: There are fewer folds where each has a search for terms, which takes as long as the training did.
LEARNED_FOLDS = 3


def estimate(handle: Handle, rows: Input) -> Evaluation:
    check_rereadable(rows, "An estimate")
    with opened(handle.databases, rows, options_of(handle.revision.spec)) as source:
        return estimate_on(source, handle.revision)


def estimate_on(source: Source, revision: Revision) -> Evaluation:
    """Cross-validate a model's settings on a sample of the rows that have a label."""
    db, spec, options = source.db, revision.spec, options_of(revision.spec)
    used = {*spec.inputs, *spec.unused, spec.target, spec.weight}
    names = [name for name in source.types if name in used]
    if revision.summary.parts.get("skipped"):
        how = spec.target_reading if spec.multi_label else "label"
        label = source.read({spec.target: how})[spec.target].text
        source = source.only(f"{label} IS NOT NULL")
    most = min(SAMPLE_ROWS, SAMPLE_WORK // (len(names) * len(revision.labels)))
    most = most if db.dialect.local_tables else min(most, _FETCHED_CELLS // len(names))
    with _sampled(source, names, most / source.count_rows()) as sample:
        return validate(sample, options, Split(LEARNED_FOLDS if options.learned else USUAL_FOLDS), Request())


def sample_sql(source: Source, rate: float) -> Sql:
    """A SELECT of that share of the rows. Only on an engine with `local_tables` is it the same share each time."""
    columns = list(map(source.kept, source.types))
    context = {"source": source.relation, "columns": columns, "row_ids": source.has_row_ids, "rate": rate}
    return source.db.render("evaluate/sample", **context)


@contextmanager
def _sampled(source: Source, names: list[str], rate: float) -> Iterator[Source]:
    """Other engines take far longer than DuckDB to score by several models at once. But lists cannot be fetched."""
    local, lists = source.db.dialect.local_tables, any(source.types[x].family is Family.LIST for x in names)
    if rate >= 1 and (local or lists):
        yield source
    elif local:
        with source.db.scratch(sample_sql(source, rate), NEAR) as table:
            yield replace(source, relation=table, table=None, volatile=True)
    else:
        columns = list(source.read(dict.fromkeys(names)).values())
        families = [Family.FLOAT if c.reading is Reading.NUMBER else Family.TEXT for c in columns]
        cells = [c.double if c.reading is Reading.NUMBER else c.text for c in columns]
        relation = Sql(f"({sample_sql(source, min(rate, 1))})")
        fetched = source.db.select(cells, relation)
        with connect(":memory:").session() as db:
            literal = db.dialect.rows({f"x{i}": family for i, family in enumerate(families)}, fetched)
            named = [Sql(f"src.x{i} AS {db.dialect.name(name)}") for i, name in enumerate(names)]
            select = select_sql(db.dialect, named, Sql(f"({literal})"))
            with db.scratch(select, NEAR) as table:
                types = dict(zip(names, map(ColumnType, families), strict=True))
                yield Source(
                    db=db, relation=table, types=types, description=source.description, position=Sql("")
                )
