"""One revision of a stored model, read whole."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import ModelChanged, SqlnbError
from sqlnb.core.types import Name
from sqlnb.engines.base import Database
from sqlnb.method.evidence import Evidence
from sqlnb.method.recounting import COUNTED, as_counted
from sqlnb.method.schema import STATE, ModelNames
from sqlnb.method.spec import Spec
from sqlnb.method.summary import Summary, check
from sqlnb.store.summarise import stored_summary, summarise

T = TypeVar("T")

#: The header's key for `Revision.signature`. Views that were made in format 1 check it under this name.
SIGNATURE = "shape"


def retrying(job: Callable[[], T], tries: int = 8) -> T:
    """Start again if the model is replaced midway."""
    for _ in range(tries - 1):
        with suppress(ModelChanged):
            return job()
    return job()


@dataclass(frozen=True, eq=False)
class Revision:
    names: ModelNames
    #: As one would type it.
    name: str
    spec: Spec
    summary: Summary
    id: str
    #: The same from one revision to the next for as long as a stored scoring statement suits them, classes aside.
    signature: str = ""
    #: Whether the state has rows of evidence to use. If not, they are worked out when read.
    has_evidence: bool = True
    #: What has been fetched of it.
    fetched: Evidence = field(default_factory=Evidence)

    @cached_property
    def labels(self) -> list[str]:
        return self.summary.labels


def shown_name(db: Database, model: Name) -> str:
    """A model's name as one would type it."""
    return model.name if db.qualify(Name((), model.name)) == model else str(model)


def read_header(db: Database, table: Name) -> Mapping[str, str]:
    columns, where = [Sql("src.feature"), Sql("src.value")], Sql("src.part = 'model'")
    relation = db.dialect.table(table)
    return dict(db.select(columns, relation, where=where))


def read(db: Database, names: ModelNames, last: Revision | None = None) -> Revision:
    """The model as it is now. That is `last`, with all it has fetched, if nothing has changed."""

    def attempt() -> Revision:
        header = read_header(db, names.state)
        if "spec" not in header:
            raise SqlnbError(f"Model {names.model.name!r} is incomplete.", "Train it again with --replace.")
        if last and last.id == header["revision"] and not last.spec.live:
            return last
        fields = json.loads(header["spec"])
        spec = Spec.from_json(fields, f"Model {names.model.name!r}")
        # Format 1 stored no evidence. Where a header has a summary, as in format 2, it is stored in other rows.
        has_evidence = not spec.live and fields["format"] > 2 and "summary" not in header
        state = db.dialect.table(names.state)
        if COUNTED in header:
            kept = db.select([Sql("src.label")], state, where=Sql("src.part IN ('prior', 'offset')"))
            spec = as_counted(spec, header[COUNTED], {label for (label,) in kept})
        if has_evidence:
            summary = stored_summary(db, state)
        else:
            work, at_hand = db.at_hand(state, STATE, small=False)
            summary = summarise(work, spec, at_hand, sizes=not spec.live, revision=True)
        if summary.revision_id != header["revision"]:
            raise ModelChanged
        name = shown_name(db, names.model)
        return Revision(names, name, spec, summary, header["revision"], header[SIGNATURE], has_evidence)

    return retrying(attempt)


def usable(revision: Revision) -> Revision:
    """A live model's table may have changed so that it makes no model."""
    if revision.spec.live:
        check(revision.spec, revision.summary)
    return revision
