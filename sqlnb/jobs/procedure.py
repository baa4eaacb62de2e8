"""The procedure <model>_refresh(), on an engine that has procedures."""

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, warn
from sqlnb.inputs.labelled import Labelled
from sqlnb.jobs import origin, refusals
from sqlnb.jobs.recount import Recount, rows_as_counted
from sqlnb.method.recounting import COUNTING, counting_signature, header
from sqlnb.store.catalog import Claim
from sqlnb.store.revision import Revision
from sqlnb.store.routine import Routine
from sqlnb.store.stamp import stamp

_NOT_YOURS = refusals.reason(
    "The model's query was not given by this user, so it is not run with this user's rights.",
    "See `sqlnb refresh`.",
)


class RefreshProcedure(Routine):
    kind, suffix, command = "PROCEDURE", "_refresh", "sqlnb refresh"

    @classmethod
    def is_due(cls, claim: Claim, revision: Revision, rows: Labelled | None) -> bool:
        """An update by a user who may not make the procedure, or read its table, does not try each time."""
        return rows is not None or claim.header.get(COUNTING) != header(revision.spec).get(COUNTING)

    def stamp(self) -> str | None:
        signature = header(self.revision.spec).get(COUNTING)
        return stamp(self.revision, also=signature) if signature else None

    def body(self) -> Sql | None:
        try:
            if self.rows:
                return self._counting(self.rows)
            with self.db.recoverable(), rows_as_counted(self.db, self.revision) as rows:
                return self._counting(rows)
        except SqlnbError as error:
            warn(f"No procedure {self.name.name!r} was made for this model. {error}")
            return None

    def _counting(self, rows: Labelled) -> Sql:
        db, spec, names = self.db, self.revision.spec, self.revision.names
        guards = list(refusals.of_model(db.dialect, db.dialect.table(names.table), counting_signature(spec)))
        if spec.history.query:
            proofs = origin.proofs_of_query(db, self.revision)
            guards += [refusals.unless(db.dialect, proof, _NOT_YOURS) for proof in proofs]
        return Recount(rows, spec, names.table, guards).procedure()
