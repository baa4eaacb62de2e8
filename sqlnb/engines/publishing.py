"""Puts a model's table and views in place, in one step for readers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlnb.core.dialect import Sql
from sqlnb.core.types import Family, Name
from sqlnb.engines.session import MODEL_MARK, DbObject
from sqlnb.engines.writing import Writer


@dataclass(frozen=True)
class Publication:
    """A model, ready to take the place of whatever model has its name."""

    table: Name
    columns: Mapping[str, Family]
    #: The statements that fill the model table, given its quoted name. A live model has none.
    inserts: Callable[[Sql], Sequence[Sql]] | None
    #: The same rows as one SELECT, for an engine that writes a table only once.
    contents: Callable[[], Sql]
    state: Name
    #: The SELECT of the state view, given the table that holds the rows.
    state_select: Callable[[Name], Sql]
    #: The views on the state, each after those that it reads. Their text depends only on the label's type.
    views: Mapping[Name, Sql]
    #: The same views with text labels, which suit any model.
    untyped_views: Callable[[], Mapping[Name, Sql]]
    #: Whether all of `views` exist already, with this very text.
    views_current: bool
    #: The objects of the model being replaced, all checked to be ours.
    existing: Sequence[DbObject]
    #: Whether the old counts must go at once, as after `forget`, though readers may still be using them.
    erase: bool = False
    #: A condition that every row of the model table meets which is to differ. The others stay in place.
    changed: Sql | None = None
    #: Whether the table's old rows are left to `inserts`, as a script's lock the model and clear its table themselves.
    keeps_rows: bool = False
    #: Whether `contents` are literal rows, which have been worked out elsewhere.
    worked_out: bool = False

    @property
    def live(self) -> bool:
        return self.inserts is None

    @property
    def replaced_views(self) -> list[Name]:
        return [] if self.views_current else [found.name for found in self.existing if found.kind == "VIEW"]


class ModelWriter(Writer):
    """The way of an engine that can roll DDL back. The others replace `publish` and `publish_statements`."""

    #: Whether it can replace only the rows of a model table that have `changed`.
    writes_in_part = True

    def publish(self, model: Publication) -> None:
        with self.restoring_views(model.replaced_views):
            self.run(self.publish_statements(model))

    def publish_statements(self, model: Publication) -> list[Sql]:
        """The statements that put a model in place. Readers see none of it until the commit."""
        table = self.dialect.table(model.table)
        statements = []
        if self.among(model.table, model.existing):
            statements += [] if model.keeps_rows else [self.clearing(table, model.changed)]
            present = model.columns if model.views_current else dict(self.describe(table, model.table))
            statements += self.adding_columns(model, present)
        else:
            statements.append(self.expand("create_model_table", table, model.columns, MODEL_MARK))
            statements.append(self.expand("mark", Sql("TABLE"), table, MODEL_MARK))
        if model.inserts:
            statements += model.inserts(table)
        if not model.views_current:
            statements += [
                self.expand("index_model_table", table, model.table.name + "_index"),
                self.expand("index_spellings", table, model.table.name + "_keys"),
            ]
            for name, select in {model.state: model.state_select(model.table), **model.views}.items():
                # The state's rights hold through the views on it, so a grant on one of those is enough.
                invoker = model.live and name == model.state
                statements += self.view_statements(name, select, MODEL_MARK, invoker=invoker)
        return statements

    def adding_columns(self, model: Publication, present: Collection[str]) -> list[Sql]:
        """The statements that complete a model table which an earlier release made."""
        table = self.dialect.table(model.table)
        return [self.expand("add_column", table, *c) for c in model.columns.items() if c[0] not in present]

    def clearing(self, table: Sql, where: Sql | None) -> Sql:
        clear = self.expand("clear", table)
        return Sql(f"{clear} WHERE {where}") if where else clear

    def has_uncollated_values(self, view: Name) -> bool:
        """Whether a view's column `value` has the database's own collation, and must keep it when it is replaced."""
        return False

    def is_replicated(self, table: Name) -> bool:
        """Whether a table gets its rows from another database, which would mix with any that were written here."""
        return False

    def has_rows(self, model: Publication) -> bool:
        """Whether the model that is being replaced has rows in its table, as all but a live one do."""
        table = self.dialect.table(model.table)
        return bool(self.among(model.table, model.existing) and self.select([Sql("1")], table, limit=1))
