"""<model>_predict, which scores any table: a table macro or a parameterised view, on an engine that has either."""

from dataclasses import replace

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, raising
from sqlnb.core.render import macros
from sqlnb.core.types import ColumnType, Family
from sqlnb.method.categories import matched_features, spelling_numbers
from sqlnb.method.columns import Column
from sqlnb.method.numbers import or_strings
from sqlnb.method.output import Output
from sqlnb.method.scoring.features import matched_to
from sqlnb.method.scoring.parts import UNSTORED, Parameters, Unscored
from sqlnb.method.scoring.plan import Workload
from sqlnb.method.scoring.statements import predict_sql
from sqlnb.store import parameters
from sqlnb.store.revision import SIGNATURE
from sqlnb.store.routine import Routine
from sqlnb.store.stamp import stamp

#: The most values times classes that a macro holds itself.
_MOST_HELD = 100_000


class Macro(Routine):
    kind, suffix = "MACRO TABLE", "_predict"

    @property
    def source(self) -> Sql:
        """What its SELECT calls the table that it is given."""
        return Sql(macros(self.db.dialect, "rebuild/routines").source())

    def stamp(self) -> str | None:
        return stamp(self.revision, counts=True)

    def body(self) -> Sql:
        db, revision = self.db, self.revision
        model = self._parameters()
        dialect, unknown = db.dialect, ColumnType(Family.ANY)
        inputs = {
            name: or_strings(Column(dialect, name, unknown, dialect.name("src", name), reading))
            for name, reading in revision.spec.inputs.items()
        }
        rows = Unscored(self.source, matched_to(model, revision.spec.derive(inputs)), None)
        return predict_sql(model, rows, Output())

    def _parameters(self) -> Parameters:
        """DuckDB looks a macro's tables up in its caller's database. So a macro holds its evidence if it can."""
        db, revision = self.db, self.revision
        stale = SqlnbError(
            "The macro was made for another model, or for other classes.",
            f"If its database is attached, USE that first; else run {self.remedy}.",
        )
        if revision.spec.live:
            model = parameters.unfetched(db, revision, Workload(), published=self.published)
            guard = parameters.guard(db.dialect, revision, "revision", revision.id, stale, revision.labels)
            return replace(model, guard=guard)
        if not self.published:
            return self._for_script(stale)
        model = parameters.current(db, revision, Workload(), stale)
        values = sum(size.values for size in revision.summary.terms.values())
        return model if values * len(revision.labels) > _MOST_HELD else self._holding(model)

    def _for_script(self, stale: SqlnbError) -> Parameters:
        """A script writes another revision each time that it runs, and may find other classes."""
        db, revision = self.db, self.revision
        model = parameters.unfetched(db, revision, Workload(any_classes=True), published=False)
        guard = parameters.guard(db.dialect, revision, SIGNATURE, revision.signature, stale)
        if len(revision.names.state.schema) < 2:  # The name does not say which database has the model.
            at_home = macros(db.dialect, "rebuild/routines").called_at_home(self, raising(stale))
            guard = Sql(f"{guard} AND {at_home}")
        return replace(model, guard=guard)

    def _holding(self, model: Parameters) -> Parameters:
        """The constants are written out already, and so are the spellings of the categories that have been fetched."""
        numbers, features = spelling_numbers(model.spec), matched_features(model.spec, model.summary)
        spelled = [numbers[name] for name in features if name not in model.categories]
        held = macros(self.db.dialect, "held")
        [(text,)] = self.db.fetch(Sql(held.as_json(model, spelled)))
        return replace(
            model, relation=UNSTORED, definition=Sql(held.from_json(model, spelled, text)), guard=None
        )


class ParameterisedView(Macro):
    """It reads the model's table, so it is made again only for other features or classes."""

    kind = "PARAMETERISED VIEW"

    def stamp(self) -> str | None:
        follows = self.db.dialect.follows_live or not self.revision.spec.live
        return stamp(self.revision, classes=True) if follows else None

    def _parameters(self) -> Parameters:
        return parameters.following(self.db, self.revision, self.remedy, Workload(in_view=True))
