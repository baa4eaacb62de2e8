"""Private Trino servers for tests and benchmarks, reachable over loopback only.

They have the catalogs `lake` (Iceberg), `delta`, `hive` and `memory`, and keep their tables in a local folder.
"""

import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

LOOPBACK = "127.0.0.1"
#: Where conda-forge's trino-server is installed. It brings its own Java.
PREFIX = Path(os.environ.get("SQLNB_TEST_TRINO", "/nonexistent"))
HOME = PREFIX / "opt" / "trino-server"
# A short-lived JVM never wins back the time of its optimising compiler or a concurrent collector.
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms2g", "-Xmx4g", "-XX:MetaspaceSize=512m"]
#: On a dozen rows, all the time goes into planning and scheduling.
TINY_DATA = {"task.concurrency": 1, "query.max-hash-partition-count": 1, "query.min-hash-partition-count": 1}


def installed() -> bool:
    return HOME.is_dir() and bool(find_spec("trino"))


def _properties(path: Path, settings: Mapping[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))


def _catalogs(folder: Path) -> dict[str, dict[str, str]]:
    def kept(name: str) -> dict[str, str]:
        return {"hive.metastore.catalog.dir": (folder / name).as_uri()}

    return {
        "lake": {
            "connector.name": "iceberg",
            "iceberg.catalog.type": "TESTING_FILE_METASTORE",
            **kept("lake"),
        },
        "delta": {"connector.name": "delta_lake", "hive.metastore": "file", **kept("delta")},
        "hive": {"connector.name": "hive", "hive.metastore": "file", **kept("hive")},
        "memory": {"connector.name": "memory"},
    }


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _node(
    folder: Path, port: int, settings: Mapping[str, object], jvm: list[str]
) -> Iterator[subprocess.Popen]:
    home = folder / f"node{port}"
    (home / "plugin").mkdir(parents=True)
    for plugin in ("iceberg", "delta-lake", "hive", "memory", "password-authenticators"):
        (home / "plugin" / plugin).symlink_to(HOME / "plugin" / plugin)
    for name, catalog in _catalogs(folder).items():
        _properties(home / "etc" / "catalog" / f"{name}.properties", catalog)
    node = {"node.environment": "test", "node.bind-ip": LOOPBACK, "node.internal-address": LOOPBACK}
    _properties(home / "etc" / "config.properties", {**node, "http-server.http.port": port, **settings})
    options = [
        *jvm,
        "-XX:ReservedCodeCacheSize=512m",
        "-Djdk.attach.allowAttachSelf=true",
        "-Dfile.encoding=UTF-8",
    ]
    java = ["setpriv", "--pdeathsig", "KILL", PREFIX / "bin" / "java", *options, "-cp", HOME / "lib" / "*"]
    with (
        open(folder / "trino.log", "a") as log,
        subprocess.Popen(
            [*java, "-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"],
            cwd=home,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def _has_started(port: int) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with suppress(OSError), direct.open(f"http://{LOOPBACK}:{port}/v1/info") as answer:
        return not json.load(answer)["starting"]
    return False


def _reads_a_table(port: int) -> bool:
    """For some seconds after it has started, the coordinator may know of no node that has the catalogs."""
    import trino

    with trino.dbapi.connect(LOOPBACK, port, user="tester", catalog="memory", schema="default") as connection:
        try:
            for sql in ("CREATE TABLE IF NOT EXISTS t AS SELECT 1 AS x", "SELECT x FROM t", "DROP TABLE t"):
                connection.cursor().execute(sql).fetchall()
        except trino.exceptions.TrinoQueryError as error:
            if error.error_name != "NO_NODES_AVAILABLE":
                raise
            return False
    return True


@contextmanager
def serve(
    folder: Path, workers: int = 0, settings: Mapping[str, object] = TINY_DATA, jvm: list[str] = QUICK_JVM
) -> Iterator[str]:
    """The URL of the catalog `lake`. Without `workers`, the coordinator does all the work."""
    ports = [_free_port() for _ in range(1 + workers)]
    shared = {
        "discovery.uri": f"http://{LOOPBACK}:{ports[0]}",
        "http-server.log.enabled": "false",
        **settings,
    }
    with ExitStack() as stack:
        nodes = {}
        for port in ports:
            role = {"coordinator": port == ports[0], "node-scheduler.include-coordinator": not workers}
            nodes[port] = stack.enter_context(_node(folder, port, shared | role, jvm))
        while not (all(map(_has_started, ports)) and _reads_a_table(ports[0])):
            if any(node.poll() is not None for node in nodes.values()):
                raise RuntimeError(f"Trino did not start:\n{(folder / 'trino.log').read_text()[-5000:]}")
            time.sleep(0.2)
        yield f"trino://tester@{LOOPBACK}:{ports[0]}/lake"
