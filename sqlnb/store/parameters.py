"""The three ways in which a scoring statement gets at a revision."""

from dataclasses import replace

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.errors import ModelChanged, SqlnbError, raising
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import render
from sqlnb.engines.base import Database
from sqlnb.method.evidence import Evidence
from sqlnb.method.kinds import Counts
from sqlnb.method.kinds.codes import MOST_JOINS
from sqlnb.method.scoring.parts import Parameters
from sqlnb.method.scoring.shapes import small_terms
from sqlnb.method.smoothing import matched_features
from sqlnb.store.fetching import evidence_relation, load
from sqlnb.store.revision import SIGNATURE, Revision


def carried(db: Database, revision: Revision, dialect: Dialect) -> Parameters:
    """All of the model is written into the statement, which may then run anywhere."""
    return Parameters(dialect, revision.spec, revision.summary, load(db, revision, revision.spec.numbered))


def current(
    db: Database, revision: Revision, *, written: bool = True, stale: SqlnbError | None = None
) -> Parameters:
    """The statement reads this very revision. What is small is fetched, and with `written` all of its evidence."""
    dialect, spec = db.dialect, revision.spec
    small = small_terms(dialect, spec, revision.summary)
    whole = [*spec.of_kind(Counts), *(small if written and not dialect.vectorised else ())]
    fetched = load(db, revision, whole, small)
    unfetched = any(n not in fetched.vocabularies for terms in matched_features(spec).values() for n in terms)
    relation, definition = evidence_relation(db, revision, spellings=unfetched)
    check = guard(dialect, revision, "revision", revision.id, stale or ModelChanged())
    return Parameters(dialect, spec, revision.summary, fetched, relation, definition, check)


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
    return fingerprint(repr((revision.id if wide else revision.signature, revision.labels)))


def _too_wide_to_follow(dialect: Dialect, revision: Revision) -> bool:
    """Without its values written out, it would need more joins than the engine does well."""
    return dialect.vectorised and len(revision.spec.readings) > MOST_JOINS and not revision.spec.live


def guard(dialect: Dialect, revision: Revision, key: str, expected: str, error: SqlnbError) -> Sql:
    context = {"key": key, "expected": expected, "labels": revision.labels, "message": raising(error)}
    return render(dialect, "score/guard", state=dialect.table(revision.names.state), **context)
