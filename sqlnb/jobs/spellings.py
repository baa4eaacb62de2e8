"""Categories and labels that are spelled in more than one way, in rows that are counted."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import counted, listing, warn
from sqlnb.core.tokens import loosely
from sqlnb.core.types import Reading
from sqlnb.inputs.labelled import Labelled
from sqlnb.method.categories import categories, matched_features
from sqlnb.method.matching import cells_of, corrected, corrections, is_truth, normalise, spellings_of
from sqlnb.store import fetching
from sqlnb.store.handle import Job
from sqlnb.store.summarise import summarise

#: How many sets of spellings a warning names for one column.
_SHOWN = 5
#: How many labels, and how many values, a notice of other spellings names.
_TOLD = 10


class Respelling(NamedTuple):
    """The known value for each label, and by feature for each cell, that some rows spell in another way."""

    labels: Mapping[str, str]
    cells: Mapping[str, Mapping[str, str]]

    @classmethod
    def of(cls, job: Job, rows: Labelled, counts: Sql) -> "Respelling":
        """`counts` are those of the rows as they are."""
        db, revision = job.store, job.revision
        labels: Mapping[str, str] = {}
        values = {name: cells_of(rows.columns[name], some) for name, some in _categories(job, counts).items()}
        found = fetching.corrections(db, revision, values)
        if revision.spec.label_reading is Reading.TEXT:
            given = cells_of(rows.label, summarise(db, revision.spec, counts, sizes=False).classes)
            labels = _among(given, corrections(given, spellings_of(revision.labels)))
        return cls(labels, {name: kept for name in found if (kept := _among(values[name], found[name]))})

    def applied(self, rows: Labelled) -> Labelled:
        columns = {name: corrected(column, self.cells.get(name, {})) for name, column in rows.columns.items()}
        return replace(rows, label=corrected(rows.label, self.labels), columns=columns)

    def notice(self, job: Job, counts: Sql) -> str:
        """What the user is told, if anything. `counts` are those of the rows as they were."""
        labels, told = dict(job.source.respelled), []
        if self.labels:
            sizes = summarise(job.store, job.revision.spec, counts, sizes=False).classes
            labels |= {label: (known, sizes[label]) for label, known in self.labels.items()}
        if labels:
            each = (f"{label!r} as {known!r} in {counted(n, 'row')}" for label, (known, n) in labels.items())
            told.append(f"Labels were taken for other spellings of known classes: {_some(each)}.")
        if self.cells:
            each = (
                f"{cell!r} as {known!r} in {name!r}"
                for name, pairs in self.cells.items()
                for cell, known in pairs.items()
            )
            cells = counted(self._count_cells(job, counts), "cell")
            told.append(f"Values in {cells} were taken for other spellings of known ones: {_some(each)}.")
        return " ".join(told)

    def _count_cells(self, job: Job, counts: Sql) -> float:
        spec, terms = job.revision.spec, matched_features(job.revision.spec, job.revision.summary)
        sizes = job.store.query(
            "match/sizes",
            counts=counts,
            overall=spec.target_kind.overall,
            terms=sorted({terms[name] for name in self.cells}),
        )
        return math.fsum(
            n
            for number, value, n in sizes
            for name, cells in spec.numbered[number].categories([value]).items()
            if terms.get(name) == number and not self.cells.get(name, {}).keys().isdisjoint(cells)
        )


def _among(column: Collection[str], found: Mapping[str, str]) -> Mapping[str, str]:
    """`N` is no word for false in a `column` that also has values such as `A`."""
    if all(map(is_truth, column)):
        return found
    return {
        x: known
        for x, known in found.items()
        if normalise(x, by_value=True) == normalise(known, by_value=True)
    }


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    return "; ".join(listed[:_TOLD]) + (f"; and {len(listed) - _TOLD:,} more" if len(listed) > _TOLD else "")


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
