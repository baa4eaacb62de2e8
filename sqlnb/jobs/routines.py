"""The routines that a model has: they are made with it, made again when they are stale, and dropped with it."""

from sqlnb.core.dialect import Sql
from sqlnb.engines.base import Database
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs.procedure import RefreshProcedure
from sqlnb.method.schema import ModelNames
from sqlnb.store.catalog import Claim
from sqlnb.store.function import ExplainRow, PredictRow
from sqlnb.store.macro import Macro, ParameterisedView
from sqlnb.store.revision import Revision
from sqlnb.store.routine import Routine

ROUTINES: tuple[type[Routine], ...] = (Macro, ParameterisedView, PredictRow, ExplainRow, RefreshProcedure)


def remake(claim: Claim, revision: Revision, rows: Labelled | None = None) -> None:
    """Once `revision` is published."""
    for routine in ROUTINES:
        if routine.exists_on(claim.db) and routine.is_due(claim, revision, rows):
            routine(claim.db, revision, rows).remake()


def script(
    db: Database, revision: Revision, rows: Labelled | None = None, *, only: type[Routine] | None = None
) -> list[Sql]:
    """The statements that make them for a revision that a script will write.

    MySQL's client needs DELIMITER lines round a routine, and its drivers refuse those, so there a script makes none.
    """
    wanted = [each for each in ROUTINES if only in (None, each) and db.dialect.transactional_ddl]
    routines = [routine(db, revision, rows, published=False) for routine in wanted if routine.exists_on(db)]
    return [statement for routine in routines for statement in routine.statements()]


def dropping(db: Database, names: ModelNames) -> list[Sql]:
    return [sql for routine in ROUTINES if routine.exists_on(db) for sql in routine.dropping(db, names)]
