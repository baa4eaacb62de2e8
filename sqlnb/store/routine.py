"""A function, procedure or macro that a model has, such as <model>_predict_row.

The heading of its definition says whose it is and what it was written for:

    sqlnb:model 8b1e04c97d2a5f36 3f9c2a1b7d04e856 <stamp>

After the mark come a hash of the name that it was made under and a random id, which are its `identity`. They stay the
same each time that it is made again, so a routine can tell when its name has passed to another.
"""

import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from secrets import token_hex
from typing import Any, ClassVar

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError, listing, raising, warn
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.render import macros
from sqlnb.core.types import Name
from sqlnb.core.version import __version__
from sqlnb.engines.base import Database
from sqlnb.engines.session import MODEL_MARK
from sqlnb.inputs.labelled import Labelled
from sqlnb.method.schema import ModelNames
from sqlnb.store.catalog import Claim
from sqlnb.store.revision import Revision


def _sql(db: Database) -> Any:
    return macros(db.dialect, "rebuild/routines")


class Routine(ABC):
    """One revision's. Until that is `published`, nothing can be fetched of it."""

    #: As DROP has it. An engine's rebuild/routines.sql lists the kinds that it has.
    kind: ClassVar[str]
    #: What follows the model's name.
    suffix: ClassVar[str]
    #: The types of its arguments, and what follows its name in CREATE.
    arguments: ClassVar[str] = ""
    declaration: ClassVar[str] = "()"
    #: The command that makes it again.
    command: ClassVar[str] = "sqlnb update"

    def __init__(
        self, db: Database, revision: Revision, rows: Labelled | None = None, *, published: bool = True
    ) -> None:
        """`rows` are those that a training has just counted. Other writes have none."""
        self.db, self.revision, self.rows, self.published = db, revision, rows, published
        self.name = revision.names.model.suffixed(self.suffix)

    @abstractmethod
    def stamp(self) -> str | None:
        """From store/stamp.py. None if this model has no such routine."""

    @abstractmethod
    def body(self) -> Sql | None:
        """A macro's SELECT, or one block from DECLARE or BEGIN to END. None, after a warning, if it cannot be had."""

    @property
    def settings(self) -> Mapping[str, Sql]:
        """On PostgreSQL, those that hold while it runs, beyond the usual ones."""
        return {}

    @classmethod
    def exists_on(cls, db: Database) -> bool:
        return cls.kind in _sql(db).kinds and not db.private

    @classmethod
    def is_due(cls, claim: Claim, revision: Revision, rows: Labelled | None) -> bool:
        """Whether this write looks for it, and makes it if it is missing or stale."""
        return True

    @classmethod
    def _heading_of(cls, db: Database, name: Name) -> str | None:
        """None if there is no routine of that name."""
        if cls.kind == "MACRO TABLE":
            macro = db.macro(name)
            return None if macro is None else macro.mark or ""
        return next((heading for (heading,) in db.fetch(_sql(db).heading(cls, name))), None)

    @cached_property
    def _found(self) -> str | None:
        return self._heading_of(self.db, self.name)

    @cached_property
    def identity(self) -> str:
        start = f"{MODEL_MARK} {fingerprint(str(self.name))} "
        earlier = re.match(rf"{re.escape(start)}\w{{16}} ", self._found or "")
        return earlier[0] if earlier else f"{start}{token_hex(8)} "

    @cached_property
    def heading(self) -> str:
        return f"{self.identity}{self.stamp()} {__version__}"

    @property
    def remedy(self) -> str:
        """For the routine to give when it is stale."""
        return f"`{self.command} --model {shlex.quote(self.revision.name)}`"

    def statements(self) -> list[Sql]:
        """Those that make it suit the revision. A script has them even if it suits now."""
        db, found = self.db, self._found
        if self.stamp() is None:
            return [_sql(db).drop(self, self.name)] if _is_ours(found) else []
        if found is not None and not _is_ours(found):
            warn(f"The {self._called} was not made by sqlnb, so it stays, and the model has none of its own.")
            return []
        if found == self.heading and self.published:
            return []
        # A script is run with its runner's rights, and not with those of whoever wrote it.
        lacking = found is None and self.published and _sql(db).lacking_right(self)
        if lacking and (rights := db.fetch(lacking)):
            warn(f"No {self._called} was made, since this user lacks {rights[0][0]}.")
            return []
        if (body := self.body()) is None:
            return []
        moved = SqlnbError(
            "This routine or its schema has been renamed since it was made.",
            f"Run `{self.command}` on its model, under the name that the model has now.",
        )
        statements = list[Sql]()
        _sql(db).create(self, body, found is not None, raising(moved), statements.append)
        return [Sql(statement.strip()) for statement in statements]

    def remake(self) -> None:
        """Once the revision is published."""
        statements = self.statements()
        if self.db.dialect.transactional_ddl or not statements:
            self.db.run(statements)
            return
        # The revision cannot be taken back, and it is whole without the routine.
        try:
            additions = self._additions() if self._found else []
            self.db.run(statements + (additions if self.stamp() else []))
        except SqlnbError as error:
            made = "made" if self._found is None else "made again"
            warn(f"The {self._called} was not {made}. {error.cause}")

    def _additions(self) -> list[Sql]:
        """The statements that put back what users have set on it, where replacing it loses that."""
        sql = _sql(self.db)
        rows = self.db.fetch(sql.alterations(self)) if sql.alterations(self) else []
        if sql.grants(self):
            with suppress(SqlnbError):
                return [Sql(statement) for (statement,) in rows + self.db.fetch(sql.grants(self))]
            warn(f"The {self._called} is made again, and this user may not read its grants. Give them again.")
        return [Sql(statement) for (statement,) in rows]

    @property
    def _called(self) -> str:
        return f"{self.kind.removesuffix(' TABLE').lower()} {self.name.name!r}"

    @classmethod
    def dropping(cls, db: Database, names: ModelNames) -> list[Sql]:
        """The statements that drop the model's own. Refuses while anything calls it."""
        name = names.model.suffixed(cls.suffix)
        if not _is_ours(cls._heading_of(db, name)):
            return []
        query = _sql(db).callers(cls, name, MODEL_MARK)
        if callers := query and [what for (what,) in db.fetch(query)]:
            raise SqlnbError(
                f"The model's {cls.kind.lower()} {name.name!r} is called by {listing(callers, 5)}, "
                "which would fail without it. Nothing was dropped.",
                "Drop or change what calls it first.",
            )
        return [_sql(db).drop(cls, name)]


def _is_ours(heading: str | None) -> bool:
    return heading is not None and heading.split(" ")[0] == MODEL_MARK
