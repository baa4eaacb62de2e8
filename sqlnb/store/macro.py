"""The table macro <model>_predict, on an engine that has such macros."""

import shlex
from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family
from sqlnb.engines.base import Database
from sqlnb.method.categories import matched_features, spelling_numbers
from sqlnb.method.columns import Column
from sqlnb.method.numbers import or_strings
from sqlnb.method.output import Output
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import UNSTORED, Parameters, Unscored
from sqlnb.method.scoring.plan import Workload
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store import parameters
from sqlnb.store.revision import SIGNATURE, Revision
from sqlnb.store.routine import Routine
from sqlnb.store.stamp import stamp

#: The most values times classes that a macro holds itself.
_MOST_HELD = 100_000


class Macro(Routine):
    kind, suffix = "MACRO TABLE", "_predict"
    #: What its SELECT calls the table that it is given.
    source = Sql("sqlnb_input")

    def stamp(self) -> str:
        return stamp(self.revision, counts=True)

    def body(self) -> Sql:
        db, revision = self.db, self.revision
        model = _parameters(db, revision, self.published)
        dialect, unknown = db.dialect, ColumnType(Family.ANY)
        inputs = {
            name: or_strings(Column(dialect, name, unknown, dialect.name("src", name), reading))
            for name, reading in revision.spec.inputs.items()
        }
        rows = Unscored(self.source, matched_to(model, revision.spec.derive(inputs)), None)
        return predict_sql(model, rows, Output())


def _parameters(db: Database, revision: Revision, published: bool) -> Parameters:
    """DuckDB looks a macro's tables up in its caller's database. So a macro holds its evidence, unless that is large."""
    stale = SqlnbError(
        "The macro was made for another model, or for other classes.",
        f"If its database is attached, USE that first; else run `sqlnb update --model {shlex.quote(revision.name)}`.",
    )
    if not published and not revision.spec.live:
        # A script makes this macro, and may find other classes each time that it runs.
        model = parameters.unfetched(db, revision, Workload(any_classes=True), published=False)
        return replace(
            model, guard=parameters.guard(db.dialect, revision, SIGNATURE, revision.signature, stale)
        )
    if revision.spec.live:
        guard = parameters.guard(db.dialect, revision, "revision", revision.id, stale, revision.labels)
        return replace(parameters.unfetched(db, revision, Workload(), published=published), guard=guard)
    model = parameters.current(db, revision, Workload(), stale)
    if sum(size.values for size in revision.summary.terms.values()) * len(revision.labels) > _MOST_HELD:
        return model
    # The constants are written out, and so are the spellings of the categories that have been fetched.
    numbers, features = spelling_numbers(revision.spec), matched_features(revision.spec, revision.summary)
    spelled = [numbers[name] for name in features if name not in model.categories]
    held = macros(db.dialect, "held")
    [(text,)] = db.fetch(Sql(held.as_json(model, spelled)))
    return replace(model, relation=UNSTORED, definition=Sql(held.from_json(model, spelled, text)), guard=None)
