"""A private ClickHouse for tests and benchmarks: chdb in a process of its own, behind the server's HTTP interface.

chdb has no users, so this front checks a password, and runs the statements of the user `reader` under readonly=1.
$SQLNB_TEST_CHDB may name a folder that has another release of chdb.
"""

import base64
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

LOOPBACK = "127.0.0.1"
PASSWORD = "s3cret-w0rd"
#: The options of a request that are no settings.
_OF_TRANSPORT = {
    *("client_protocol_version", "database", "enable_http_compression", "http_headers_progress_interval_ms"),
    *("query_id", "send_progress_in_http_headers", "session_id", "session_timeout", "wait_end_of_query"),
}
#: Those of more sessions are closed, oldest first.
_MOST_SESSIONS = 50


def installed() -> bool:
    return bool(find_spec("chdb") and find_spec("clickhouse_connect"))


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """The administrator's URL, without a database."""
    paths = [os.environ.get("SQLNB_TEST_CHDB", ""), os.environ.get("PYTHONPATH", "")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-P", __file__, folder / "clickhouse"], env=environment, **pipes
    ) as server:
        yield f"clickhouse://default:{PASSWORD}@{LOOPBACK}:{int(server.stdout.readline())}"


class _Engine:
    def __init__(self, folder: str) -> None:
        import chdb

        self._connect = lambda: chdb.connect(folder)
        self._first, self._sessions, self._lock = self._connect(), {}, threading.RLock()
        #: In this old release, all of chdb's connections are one session.
        self._shared = chdb.engine_version.startswith("25.")

    def run(self, sql: str, options: dict[str, str], user: str) -> bytes:
        settings = {key: value for key, value in options.items() if key not in _OF_TRANSPORT}
        with self._session(options.get("session_id"), user) as session:
            session.query(f"USE `{options.get('database', 'default')}`")
            _set(session, {key: f"'{value}'" for key, value in settings.items()})
            try:
                named = re.search(r"\sFORMAT (\w+)\s*$", sql)
                return session.query(sql, named[1] if named else "TabSeparated").bytes()
            finally:
                _set(session, dict.fromkeys(settings, "DEFAULT"))

    @contextmanager
    def _session(self, name: str | None, user: str) -> Iterator:
        if self._shared:
            with self._lock:
                yield self._first
            return
        with self._lock:
            if not (session := self._sessions.pop(name, None)):
                session = self._connect()
                _set(session, {"readonly": "1"} if user == "reader" else {})
        try:
            yield session
        finally:
            with self._lock:
                self._sessions[name] = session
                self._sessions.pop(None, None)
                if len(self._sessions) > _MOST_SESSIONS:
                    del self._sessions[next(iter(self._sessions))]


def _set(session, settings: dict[str, str]) -> None:
    if settings:
        session.query("SET " + ", ".join(f"{key} = {value}" for key, value in settings.items()))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        options = dict(parse_qsl(urlsplit(self.path).query))
        sql = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        user, _, password = login.partition(":")
        try:
            if password != PASSWORD:
                raise RuntimeError(
                    f"Code: 516. DB::Exception: {user}: Authentication failed. (AUTHENTICATION_FAILED)"
                )
            status, body = 200, self.server.engine.run(options.pop("query", "") + sql, options, user)
        except Exception as error:
            status, body = 500, str(error).encode()
        self.send_response(status)
        if code := status != 200 and re.search(rb"Code: (\d+)", body):
            self.send_header("X-ClickHouse-Exception-Code", code[1].decode())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_) -> None:
        pass


if __name__ == "__main__":
    # It serves until standard input closes, so that it never outlives its tests.
    server = ThreadingHTTPServer((LOOPBACK, 0), _Handler)
    server.engine, server.handle_error = _Engine(sys.argv[1]), lambda *_: None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
    os._exit(0)
