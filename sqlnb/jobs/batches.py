"""Tells whether some rows are ones that a model has counted."""

import hashlib
import math
import re
import zlib
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import render, select_sql
from sqlnb.core.types import Family
from sqlnb.engines.base import Database
from sqlnb.engines.session import Session
from sqlnb.inputs.labelled import Labelled
from sqlnb.inputs.source import Source
from sqlnb.method.counting import count_sql
from sqlnb.method.history import Batch, History
from sqlnb.method.kinds import Gaussian, Lookup
from sqlnb.method.spec import Spec
from sqlnb.store.handle import Job
from sqlnb.store.revision import Revision

#: A small batch has at most this many cells in its first columns. So much of each is hashed.
_CELLS, _COLUMNS, _CHARACTERS = 20_000, 40, 200


def batch_of(source: Source, spec: Spec, db: Session, counts: Sql) -> Batch:
    """The rows of `source`, whose `counts` are a relation in `db`."""
    batch = _of_counts(source.description, spec, db, counts)
    return replace(batch, cells=_hash_of_cells(source, batch.n))


def history_of(db: Database, revision: Revision) -> History:
    """A model lists no batch if it is live, of format 1 or counted by SQL. Then all its counts are one batch."""
    spec, history = revision.spec, revision.spec.history
    if history.batches:
        return history
    whole = _of_counts(spec.source, spec, db, db.dialect.table(revision.names.state))
    return history.adding(whole) if history.unlisted else replace(history, trained=whole)


def check_new(job: Job, history: History, batch: Batch, counts: Sql) -> None:
    """Refuse to add the job's rows if the model has counted them, or if they are its own table's with some more."""
    name = job.revision.name
    if earlier := history.find(batch):
        raise SqlnbError(
            f"Model {name!r} has counted the rows of {batch.source} already"
            f"{'' if earlier.source == batch.source else f', from {earlier.source}'}.",
            "Pass --again to count them twice. `sqlnb refresh` counts a model's own table afresh.",
        )
    if _is_own_source(job) and _has_all_counted(job, history, counts):
        raise SqlnbError(
            f"Model {name!r} was trained on {batch.source}, which still has the rows that it counted. "
            "Adding it would count those twice.",
            "Run `sqlnb refresh` to count it afresh. If it was loaded anew with other rows, pass --again.",
        )


def check_not_forgotten(revision: Revision, history: History, batch: Batch) -> None:
    if earlier := history.find_forgotten(batch):
        raise SqlnbError(
            f"Model {revision.name!r} has forgotten the rows of {batch.source} already"
            f"{'' if earlier.source == batch.source else f', from {earlier.source}'}.",
            "Pass --again if it counted them twice, and both are to go.",
        )


def _is_own_source(job: Job) -> bool:
    """The last part of a file's identity changes with its contents. Format 2 kept only its name besides."""
    source, spec = job.source, job.revision.spec
    if not (source.is_file and source.identity):
        return bool(source.identity) and source.identity == spec.source_id
    if spec.source_id.count(":") == 1:
        return source.description == spec.source
    return source.identity.rpartition(":")[0] == spec.source_id.rpartition(":")[0]


def _has_all_counted(job: Job, history: History, counts: Sql) -> bool:
    """Whether `counts` contain all of the model's, but for as many rows as came from other sources."""
    spec, total = job.revision.spec, job.revision.summary.rows
    own = (spec.source, job.source.description)
    others = math.fsum(batch.n for batch in history.added if batch.source not in own)
    rounding = 1e-9 * total
    if total <= others + rounding:
        return False
    state = job.store.dialect.table(job.revision.names.state)
    return all(
        n <= others + rounding
        for term, n in job.store.query(
            "update/lacking", model=state, batch=counts, every_row=spec.target_kind.every_row
        )
        # A row has any number of tokens, so other sources may account for any of those.
        if not others or term is None or isinstance(spec.numbered[term], Lookup | Gaussian)
    )


def was_counted(job: Job, n: float | None) -> bool:
    """Whether the model has counted the job's rows. `n` is how many have a label, if that is known.

    The table or query that it was trained on is taken to be so, even if some of its rows have changed since.
    """
    source, spec, history = job.source, job.revision.spec, job.revision.spec.history
    if source.identity and source.identity == spec.source_id and (history.trained or not history.added):
        return True
    if spec.weight and spec.weight.lower() not in map(str.lower, source.types):
        return False
    if not (history.batches or spec.live or history.unlisted):
        history = history_of(job.store, job.revision)
    if not any(n is None or spec.weight or batch.n == n for batch in history.batches):
        return False
    counts = Sql(f"({count_sql(Labelled.for_model(source, spec).to_count(spec), spec)})")
    return history.find(batch_of(source, spec, source.db, counts)) is not None


def _of_counts(description: str, spec: Spec, db: Session, counts: Sql) -> Batch:
    sizes, addends = [], []
    for term, label, first, last, total, squares, mean, m2 in db.fetch(
        render(db.dialect, "update/checksum", counts=counts)
    ):
        sizes += [total] if term is None else []
        # By the feature's name, since models that merge may number their terms differently.
        key = ascii((term and spec.numbered[term].feature, label, first, last)).encode()
        # On these scales, rounding errors are small beside any change of the rows.
        facts = (total, squares, (mean or 0) / (1 + math.sqrt(abs(m2 or 0) / total)), m2 or 0)
        addends += [(1 + zlib.crc32(key, i) / 2**32) * math.asinh(min(x, 1e300)) for i, x in enumerate(facts)]
    return Batch(description, float(spec.target_kind.total(sizes)), math.fsum(addends))


def _hash_of_cells(source: Source, n: float) -> str:
    """In any order of rows and columns, and with a number written as a file or a table would. Empty for many rows."""
    db = source.db
    plain = [name for name, kind in source.types.items() if kind.family not in (Family.LIST, Family.OTHER)]
    names = sorted(plain[:_COLUMNS], key=str.lower)
    if not names or n > (most := _CELLS // len(names)):
        return ""
    cells = [db.expand("start_of", db.expand("as_text", source.kept(name)), _CHARACTERS) for name in names]
    rows = db.fetch(select_sql(db.dialect, cells, source.relation, limit=most + 1))
    if len(rows) > most:
        return ""
    text = "\0".join("".join(f"{(cell or '').strip()}\t" for cell in row) for row in rows).lower()
    lines = sorted(re.sub(r"\.0+(?=\t)|(\.\d*[1-9])0+(?=\t)", r"\1", text).split("\0"))
    return hashlib.sha256(ascii(lines).encode()).hexdigest()[:8]
