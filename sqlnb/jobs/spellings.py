"""Categories and labels that are spelled in more than one way, in rows that are counted."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import listing, warn
from sqlnb.core.tokens import loosely
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.method.categories import categories, matched_features
from sqlnb.method.matching import corrected, corrections, spellings_of
from sqlnb.store import fetching
from sqlnb.store.handle import Job
from sqlnb.store.summarise import summarise

#: How many sets of spellings a warning names for one column.
_SHOWN = 5


def matched_rows(job: Job, rows: Labelled, counts: Sql) -> Labelled | None:
    """The rows with each cell and label as the model knows it. None if their `counts` show that they all are."""
    db, revision, spec = job.store, job.revision, job.revision.spec
    cells = _categories(job, counts)
    found, labels = fetching.corrections(db, revision, cells), {}
    if spec.label_reading is Reading.TEXT:
        labels = corrections(summarise(db, counts, sizes=False).classes, spellings_of(revision.labels))
    if not (found or labels):
        return None
    columns = {name: corrected(column, found.get(name, {})) for name, column in rows.columns.items()}
    return replace(rows, label=corrected(rows.label, labels), columns=columns)


def warn_of_spellings(job: Job) -> None:
    """Name the labels and categories that a model trained on a file keeps apart, though they look alike."""
    if not job.source.is_file:
        return
    spec, known = job.revision.spec, _categories(job, job.store.dialect.table(job.revision.names.state))
    for name, values in {spec.target: set(job.revision.labels), **known}.items():
        alike = [group for group in _groups(values, loosely).values() if len(group) > 1]
        if alike:
            only_case = all(len(_groups(group, str.casefold)) == 1 for group in alike)
            more = f"; and {len(alike) - _SHOWN:,} more such sets" if len(alike) > _SHOWN else ""
            warn(
                f"Column {name!r} has values that differ only by letter case"
                f"{'' if only_case else ', width or a final period'}: "
                f"{'; '.join(listing(group, 4) for group in alike[:_SHOWN])}{more}. "
                "They count as different values; if they are one, spell them one way."
            )


def _groups(values: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for value in sorted(values):
        groups[key(value)].append(value)
    return groups


def _categories(job: Job, counts: Sql) -> dict[str, set[str]]:
    terms = sorted(set(matched_features(job.revision.spec, job.revision.summary).values()))
    return categories(job.revision.spec, fetching.counted_values(job.store, counts, terms))
