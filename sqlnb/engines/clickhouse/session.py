"""Runs statements through a clickhouse_connect client, and reads the catalog."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from functools import cached_property
from secrets import token_hex
from typing import Any

from sqlnb.core.dialect import Sql
from sqlnb.core.errors import SqlnbError
from sqlnb.core.types import ColumnType, Name
from sqlnb.core.values import Chunk
from sqlnb.engines.clickhouse.dialect import DIALECT
from sqlnb.engines.clickhouse.errors import translated
from sqlnb.engines.clickhouse.types import column_type, result_type
from sqlnb.engines.dialects import check_version
from sqlnb.engines.errors import too_long
from sqlnb.engines.interrupts import Worker
from sqlnb.engines.session import DbObject, Row, Stream
from sqlnb.engines.warehouse import Warehouse

#: For each of our statements, if the user may change them. None changes what a statement means.
_SETTINGS = {
    # All the scans of a table see the same rows. This is the default from 25.12.
    "enable_shared_storage_snapshot_in_query": 1,
    "use_query_cache": 0,
    "max_ast_elements": 5_000_000,
    "max_expanded_ast_elements": 50_000_000,
    "query_plan_max_optimizations_to_apply": 10_000_000,
}
#: Temporary tables last this many seconds between two statements, which is the most that a server allows by default.
_SESSION_TIMEOUT = 3_600


class ClickHouseStatements(Warehouse):
    dialect = DIALECT

    def __init__(self, client: Any, reopen: Callable[[], Any] | None = None) -> None:
        """`reopen` gives another client of an embedded engine, where a statement keeps its own client busy."""
        super().__init__()
        self._client, self._reopen, self._worker = client, reopen, Worker()
        #: Each statement starts with this, by which `_stop` finds it. An embedded engine takes no query_id.
        self._tag = f"/* sqlnb {token_hex(8)} */ "
        check_version("clickhouse", tuple(map(int, re.findall(r"\d+", client.server_version))))
        self._settings: dict[str, Any] = {key: x for key, x in _SETTINGS.items() if self._may_set(key)}
        if not client.get_client_setting("session_id"):
            self._settings |= {"session_id": token_hex(16), "session_timeout": _SESSION_TIMEOUT}

    def _may_set(self, name: str) -> bool:
        return name in self._client.server_settings and not self._client.server_settings[name].readonly

    def _settings_for(self, sql: str) -> Mapping[str, Any]:
        """Only the text for very many columns is ever too long, as a model's values are read from a table."""
        given = self._client.get_client_setting("max_query_size")
        most = int(given or self._client.server_settings["max_query_size"].value)
        # The tag and a FORMAT clause are added.
        if (size := len(sql.encode()) + 1_000) <= most or not most:
            return self._settings
        if not self._may_set("max_query_size"):
            raise too_long(self.dialect, sql, most)
        return {**self._settings, "max_query_size": size}

    def _stop(self, *, wait: bool = False) -> None:
        """A server goes on with a statement whose client has left. It may not let this user stop it."""
        kill = self.expand_own("kill", self._tag, wait)
        with (
            suppress(SqlnbError),
            translated(),
            closing(self._reopen()) if self._reopen else nullcontext(self._client) as client,
        ):
            client.raw_query(str(kill), settings={"session_id": token_hex(16)})

    def _run(self, call: Callable[[], Any]) -> Any:
        with translated():
            if self._reopen:
                return self._worker.run(call, self._stop)
            try:
                return call()
            except KeyboardInterrupt:
                self._stop(wait=True)  # The session is busy until then, and may have a lock to release.
                raise

    def _raw(self, sql: Sql, fmt: str | None = None) -> Any:
        settings = self._settings_for(sql)
        return self._run(lambda: self._client.raw_query(f"{self._tag}{sql}", settings=settings, fmt=fmt))

    def send(self, sql: Sql) -> None:
        self._raw(sql)

    def _context(self, sql: Sql, *, streaming: bool) -> Any:
        options = {
            "settings": self._settings_for(sql),
            "query_tz": "UTC",
            "tz_mode": "aware",
            "query_formats": {"FixedString": "string"},
            "streaming": streaming,
        }
        context = self._client.create_query_context(f"{self._tag}{sql}", **options)
        if self._client.query_limit and not context.has_limit:  # A lent client would add its own.
            return self._client.create_query_context(f"{self._tag}{sql}\nLIMIT {2**63 - 1}", **options)
        return context

    def fetch(self, sql: Sql) -> list[Row]:
        context = self._context(sql, streaming=False)
        return list(map(tuple, self._run(lambda: self._client.query(context=context).result_rows)))

    @contextmanager
    def _blocks(self, sql: Sql) -> Iterator[Any]:
        """One who leaves early stops the statement, as the client would otherwise read all the rest."""
        context = self._context(sql, streaming=True)
        with translated(), ExitStack() as stack:
            try:
                yield stack.enter_context(self._client.query_row_block_stream(context=context))
            except (KeyboardInterrupt, GeneratorExit):
                self._stop()
                raise

    def stream(self, sql: Sql) -> Stream:
        with self._blocks(sql) as blocks:
            declared = [kind.name for kind in blocks.source.column_types]
            if declared:
                types = list(map(result_type, declared))
                yield Chunk([], types)
                yield from (Chunk(map(tuple, block), types) for block in blocks)
                return
        # A result without rows has no columns either.
        yield Chunk([], [result_type(kind) for _, kind in self._declared(Sql(f"({sql})"))])

    def _declared(self, relation: Sql) -> list[tuple[str, str]]:
        lines = self._raw(self.expand_own("described", relation), "JSONEachRow")
        return [(row["name"], row["type"]) for row in map(json.loads, lines.splitlines())]

    def describe(self, relation: Sql, table: Name | None = None) -> list[tuple[str, ColumnType]]:
        return [(name, column_type(kind)) for name, kind in self._declared(relation)]

    @cached_property
    def _here(self) -> str:
        return str(self._client.database or self.fetch(Sql("SELECT currentDatabase()"))[0][0])

    def qualify(self, name: Name) -> Name:
        return Name(name.schema or (self._here,), name.name)

    def listing(self, schema: tuple[str, ...]) -> list[DbObject]:
        rows = self.fetch(self.expand_own("objects", ".".join(schema)))
        return [DbObject(Name(schema, name), kind, comment) for name, kind, comment in rows]
