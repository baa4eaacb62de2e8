"""Private Spark sessions for tests and benchmarks, reachable over loopback only."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

LOOPBACK = "127.0.0.1"
# A short-lived JVM never wins back the time of its optimising compiler or a concurrent collector.
QUICK_JVM = (
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m -Xms1g -XX:MetaspaceSize=512m"
)

#: On a dozen rows, all the time goes into planning, compiling and scheduling.
TINY_DATA = {
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.broadcast.compress": "false",
    "spark.buffer.pageSize": "256k",
    "spark.shuffle.compress": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.ui.explainMode": "simple",
}


def installed() -> bool:
    return bool(find_spec("pyspark") and find_spec("grpc") and shutil.which("java"))


@contextmanager
def serve(folder: Path, master: str = "local[1]", settings: dict[str, str] = TINY_DATA) -> Iterator:
    """A classic session that keeps its tables in `folder`. A process can have one at a time."""
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = LOOPBACK
    private = {
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.host": LOOPBACK,
        "spark.driver.memory": "2g",
        "spark.local.dir": str(Path(folder, "local")),
        "spark.log.level": "OFF",
        "spark.sql.warehouse.dir": str(Path(folder, "warehouse")),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.master(master).config(map=private | settings).getOrCreate()
    if TINY_DATA.items() <= settings.items():
        # Each scan compresses and ships Hadoop's thousand default settings, which local files do without.
        session.sparkContext._jsc.hadoopConfiguration().clear()
    try:
        yield session
    finally:
        session.stop()


@contextmanager
def serve_cluster(folder: Path) -> Iterator[str]:
    """The URL of a Connect server with an executor in a process of its own, and Spark's default SQL settings."""
    with (
        open(Path(folder, "spark.log"), "a") as log,
        subprocess.Popen(
            [sys.executable, __file__, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        ) as server,
    ):
        url = next((line.decode().strip() for line in server.stdout if line.startswith(b"sc://")), None)
        if not url:
            raise RuntimeError(f"Spark did not start:\n{Path(log.name).read_text()}")
        yield url


def _run_cluster(folder: Path) -> None:
    """Serve until standard input closes, so that the cluster never outlives its tests."""
    from pyspark.find_spark_home import _find_spark_home

    # The workers write their executors' logs under Spark's home, so they get one of their own.
    home = folder / "home"
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(_find_spark_home(), part))
    os.environ.update(SPARK_HOME=str(home), SPARK_SCALA_VERSION="2.13", SPARK_LOCAL_HOSTNAME=LOOPBACK)
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": str(port),
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.executor.extraJavaOptions": QUICK_JVM,
        "spark.master.rest.enabled": "false",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    }
    with serve(folder, "local-cluster[1,2,1024]", settings):
        print(f"sc://{LOOPBACK}:{port}", flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    _run_cluster(Path(sys.argv[1]))
