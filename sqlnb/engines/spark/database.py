"""Changes models on Spark, which has no transactions and cannot update a table's rows.

Each version of a model's counts is a table of its own, named after the model table and the time. The state is a
view of the current one, so a single ALTER VIEW moves every reader from one whole model to the next.
The model table is such a view too, and empty for a live model.
"""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import Name
from sqlnb.engines.locking import PREFIX
from sqlnb.engines.publishing import Publication
from sqlnb.engines.session import MODEL_MARK, PREDICTION_MARK, DbObject, scratch_name
from sqlnb.engines.spark.dialect import plain_literal
from sqlnb.engines.spark.session import Listed, SparkStatements
from sqlnb.engines.stepwise import views_in_turn

#: Milliseconds for which a version is kept after it was replaced, for queries that are still reading it.
GRACE = 3_600_000

#: The tables and views whose names start with a model's, by lower-case name.
Present = Mapping[str, Listed]


class SparkDatabase(SparkStatements):
    def lock_objects(self, schema: tuple[str, ...]) -> list[DbObject]:
        return [entry.found for entry in self.beside(Name(schema, PREFIX), PREFIX).values()]

    def publish_statements(self, model: Publication) -> list[Sql]:
        return [statement for step in self._steps(model, self._present(model)) for statement in step]

    def publish(self, model: Publication) -> None:
        before = self._present(model)
        write, switch, tidy = self._steps(model, before)
        try:
            self.run(write)
            self.locks[model.table].check()
            self.run(switch)
        except BaseException:
            with suppress(SqlnbError):
                self._undo(model, before)
            raise
        self.run(tidy)

    def _steps(self, model: Publication, present: Present) -> tuple[list[Sql], ...]:
        """The statements that write the new version, that switch to it, and that drop old ones."""
        versions = _versions(model.table, present)
        now = max([time.time_ns() // 1_000_000, *(written + 1 for written in versions)])
        replaced = zip(versions.values(), [*list(versions)[1:], now], strict=False)
        tidy = [
            self.dropping(found.name, found.kind)
            for found, when in replaced
            if model.erase or now - when > GRACE
        ]
        if model.live:
            state, model_table = model.state_select(model.table), self.dialect.rows(model.columns, [])
            return [], list(self._switch(model, present, state, model_table)), tidy
        version = self.dialect.table(model.table.suffixed(f"_{now}"))
        write = self.expand(
            "create_table", version, self.expand_own("in_one_partition", model.contents()), MODEL_MARK
        )
        read = self.expand_own("read_version", version)
        return [write], list(self._switch(model, present, read, read)), tidy

    def _switch(self, model: Publication, present: Present, state: Sql, model_table: Sql) -> Iterator[Sql]:
        """Create or alter the views whose text is not as it should be."""

        def exists(name: Name) -> bool:
            return name.name.lower() in present

        def has_text(name: Name, select: Sql) -> bool:
            return exists(name) and _text_line(select) in present[name.name.lower()].description

        before, after = views_in_turn(model, list(filter(exists, model.views)), has_text)
        own = {model.state: state, model.table: model_table}
        switch = [(name, select) for name, select in own.items() if not has_text(name, select)]
        for name, select in [*before.items(), *switch, *after.items()]:
            yield self._view(name, select, MODEL_MARK, exists=exists(name))

    def _undo(self, model: Publication, before: Present) -> None:
        """Drop what a failed publication made, unless readers of an earlier model were switched to it."""
        now = self._present(model)
        made = list(_versions(model.table, now).values())
        if state := model.state.name.lower() in before and now.get(model.state.name.lower()):
            made = [found for found in made if found.name.name not in state.description]
        else:
            views = [name.name.lower() for name in (*model.views, model.state, model.table)]
            made += [now[name].found for name in views if name in now]
        if self.locks[model.table].is_held():
            super().drop([o for o in made if o.name.name.lower() not in before and o.mark == MODEL_MARK])

    def drop(self, objects: Sequence[DbObject]) -> None:
        versions = [_versions(last.name, self.beside(last.name, last.name.name)) for last in objects[-1:]]
        super().drop([*objects, *(found for by_time in versions for found in by_time.values())])

    def prediction_views(self, state: Name) -> list[tuple[Name, str]]:
        found = []
        for schema in self.schemas():
            # Spark describes tables one by one, so it is asked only about the views.
            views = self.query("rebuild/views", schema=self.dialect.name(*schema))
            names = "|".join(re.sub(r"[^A-Za-z0-9_]", "*", name) for namespace, name, _ in views if namespace)
            found += self.listing(schema, names) if names else []
        return [
            (entry.found.name, entry.description.partition("\nView Text: ")[2])
            for entry in found
            if (entry.found.kind, entry.found.mark) == ("VIEW", PREDICTION_MARK)
        ]

    def create_prediction(self, name: Name, select: Sql, *, view: bool, replacing: DbObject | None) -> None:
        if not replacing or (view and replacing.kind == "VIEW"):
            self.execute(self._prediction(name, select, view=view, exists=bool(replacing)))
            return
        # Nothing replaces a table in one step. The old one stays until the new one is whole.
        staged = DbObject(Name(name.schema, scratch_name()), "VIEW" if view else "TABLE", None)
        self.execute(self._prediction(staged.name, select, view=view, exists=False))
        try:
            if replacing.kind == staged.kind:
                self._copy_additions(name, staged.name)
            self.swap(staged, replacing)
        except BaseException:
            with suppress(SqlnbError):
                self.execute(self.dropping(staged.name, staged.kind))
            raise

    def _copy_additions(self, old: Name, new: Name) -> None:
        """A table's properties and its columns' comments, which are all that a user can add to it."""
        table, names = self.dialect.table(new), {column.name for column in self.columns(new)}
        if properties := self.fetch(self.expand_own("properties", old)):
            self.execute(
                self.expand_own(
                    "set_properties", table, [tuple(map(plain_literal, pair)) for pair in properties]
                )
            )
        comments = {
            name: plain_literal(comment)
            for name, _, comment in self.fetch(self.expand_own("comments", old))
            if comment and name in names
        }
        self.run([self.expand_own("comment_column", table, *comment) for comment in comments.items()])

    def _prediction(self, name: Name, select: Sql, *, view: bool, exists: bool) -> Sql:
        if view:
            return self._view(name, select, PREDICTION_MARK, exists=exists)
        return self.expand("create_table", self.dialect.table(name), select, PREDICTION_MARK)

    def _view(self, name: Name, select: Sql, mark: str, *, exists: bool) -> Sql:
        view = self.dialect.table(name)
        return (
            self.expand_own("alter_view", view, select)
            if exists
            else self.expand("create_view", view, select, mark, True)
        )

    def _present(self, model: Publication) -> dict[str, Listed]:
        names = [name.name for name in (model.table, model.state, *model.views)]
        return self.beside(model.table, os.path.commonprefix(names))  # noqa: RUF071


def _versions(table: Name, present: Present) -> dict[int, DbObject]:
    """The model's versions by the time at which each was written, oldest first."""
    pattern = re.escape(table.name.lower()) + r"_\d{13}"
    return {
        int(name[-13:]): entry.found
        for name, entry in sorted(present.items())
        if re.fullmatch(pattern, name) and entry.found.mark == MODEL_MARK
    }


def _text_line(select: Sql) -> str:
    return f"\nView Text: {select}\nView "
