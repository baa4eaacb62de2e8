"""How a scoring statement gets at a revision: `carried` or `current` if it runs now, `following` if it is kept."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import ModelChanged, SqlnbError, raising
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.categories import listing_terms, matched_features
from sqlnb.method.evidence import Evidence
from sqlnb.method.kinds import Categorical, Counts
from sqlnb.method.kinds.keys import MOST_CODES, MOST_JOINS
from sqlnb.method.schema import FORMAT
from sqlnb.method.scoring.parts import Parameters
from sqlnb.method.summary import Summary
from sqlnb.store.fetching import evidence_relation, load
from sqlnb.store.revision import SIGNATURE, Revision

#: The most items that are written into a statement for one term, and for all.
_WRITTEN_EACH, _WRITTEN = 100_000, 300_000


def carried(db: Database, revision: Revision, dialect: Dialect) -> Parameters:
    """All of the model is written into the statement, which may then run anywhere."""
    return Parameters(dialect, revision.spec, revision.summary, load(db, revision, revision.spec.numbered))


def current(
    db: Database, revision: Revision, *, written: bool = True, stale: SqlnbError | None = None
) -> Parameters:
    """The statement reads this very revision. What is small is fetched, and with `written` all of its evidence."""
    dialect, spec, summary = db.dialect, revision.spec, revision.summary
    listing = [
        n
        for n in set(listing_terms(spec, summary).values())
        if summary.size(n).values <= MOST_CODES or not isinstance(spec.numbered[n], Categorical)
    ]
    whole = [
        n
        for n in spec.numbered
        if written and not dialect.vectorised and summary.size(n).values <= MOST_CODES
    ]
    whole = small_terms(whole, summary, len(revision.labels))
    fetched = load(db, revision, [*spec.of_kind(Counts), *whole], small_terms(listing, summary, 1))
    unfetched = any(number not in fetched.vocabularies for number in matched_features(spec, summary).values())
    relation, definition = evidence_relation(db, revision, spellings=unfetched)
    check = guard(dialect, revision, "revision", revision.id, stale or ModelChanged())
    return Parameters(dialect, spec, revision.summary, fetched, relation, definition, check)


def small_terms(terms: Iterable[int], summary: Summary, each: int) -> list[int]:
    """Those that may be written into a statement, with `each` items for a value."""
    sizes = sorted((summary.size(number).values * each, number) for number in terms)
    totals = accumulate(size for size, _ in sizes)
    return [
        n
        for (size, n), total in zip(sizes, totals, strict=True)
        if size <= _WRITTEN_EACH and total <= _WRITTEN
    ]


def following(db: Database, revision: Revision, rebuild: str, *, published: bool = True) -> Parameters:
    """The statement is kept, and follows the model while its `kept_signature` holds. Then it names `rebuild`."""
    stale = SqlnbError("The model has other classes or features than when this was made.", f"Run {rebuild}.")
    if _too_wide_to_follow(db.dialect, revision):
        return current(db, revision, stale=stale)
    model = Parameters(
        db.dialect,
        revision.spec,
        revision.summary,
        Evidence(),
        *evidence_relation(db, revision, spellings=True, aliases=published, kept=True),
    )
    return replace(model, guard=guard(db.dialect, revision, SIGNATURE, revision.signature, stale))


def kept_signature(dialect: Dialect, revision: Revision) -> str:
    """Changes exactly when a statement from `following` has to be made again."""
    wide = _too_wide_to_follow(dialect, revision)
    return fingerprint(repr((revision.id if wide else revision.signature, revision.labels, FORMAT)))


def _too_wide_to_follow(dialect: Dialect, revision: Revision) -> bool:
    """Without its values written out, it would need more joins than the engine does well."""
    return dialect.vectorised and len(revision.spec.readings) > MOST_JOINS and not revision.spec.live


def guard(dialect: Dialect, revision: Revision, key: str, expected: str, error: SqlnbError) -> Sql:
    context = {"key": key, "expected": expected, "labels": revision.labels, "message": raising(error)}
    return render(dialect, "score/guard", state=dialect.table(revision.names.state), **context)
