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


def carried(db: Database, stored: Revision, dialect: Dialect) -> Parameters:
    """All of the model is written into the statement, which may then run anywhere."""
    return Parameters(dialect, stored.spec, stored.summary, load(db, stored, stored.spec.numbered))


def current(
    db: Database, stored: Revision, *, written: bool = True, stale: SqlnbError | None = None
) -> Parameters:
    """The statement reads this very revision. What is small is fetched, and with `written` all of its evidence."""
    dialect, spec = db.dialect, stored.spec
    small = small_terms(dialect, spec, stored.summary)
    whole = [*spec.of_kind(Counts), *(small if written and not dialect.vectorised else ())]
    fetched = load(db, stored, whole, small)
    unfetched = any(n not in fetched.vocabularies for terms in matched_features(spec).values() for n in terms)
    relation, definition = evidence_relation(db, stored, spellings=unfetched)
    check = guard(dialect, stored, "revision", stored.revision, stale or ModelChanged())
    return Parameters(dialect, spec, stored.summary, fetched, relation, definition, check)


def following(db: Database, stored: Revision, rebuild: str, *, published: bool = True) -> Parameters:
    """The statement is kept, and follows the model while its `kept_signature` holds. Then it names `rebuild`."""
    stale = SqlnbError("The model has other classes or features than when this was made.", f"Run {rebuild}.")
    if _too_wide_to_follow(db.dialect, stored):
        return current(db, stored, stale=stale)
    model = Parameters(
        db.dialect,
        stored.spec,
        stored.summary,
        Evidence(),
        *evidence_relation(db, stored, spellings=True, aliases=published, kept=True),
    )
    return replace(model, guard=guard(db.dialect, stored, SIGNATURE, stored.signature, stale))


def kept_signature(dialect: Dialect, stored: Revision) -> str:
    """Changes exactly when a statement from `following` has to be made again."""
    wide = _too_wide_to_follow(dialect, stored)
    return fingerprint(repr((stored.revision if wide else stored.signature, stored.labels)))


def _too_wide_to_follow(dialect: Dialect, stored: Revision) -> bool:
    """Without its values written out, it would need more joins than the engine does well."""
    return dialect.vectorised and len(stored.spec.readings) > MOST_JOINS and not stored.spec.live


def guard(dialect: Dialect, stored: Revision, key: str, expected: str, error: SqlnbError) -> Sql:
    context = {"key": key, "expected": expected, "labels": stored.labels, "message": raising(error)}
    return render(dialect, "score/guard", state=dialect.table(stored.names.state), **context)
