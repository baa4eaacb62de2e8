"""One suite, on real engines.

SQLNB_TEST_ENGINES lists the engines to use (default: all). One that is not installed is skipped, unless
SQLNB_TEST_REQUIRE lists it too.
"""

import importlib
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from sandbox import SANDBOXES

ALL = list(SANDBOXES)
ENGINES = os.environ.get("SQLNB_TEST_ENGINES", ",".join(ALL)).split(",")
REQUIRED = os.environ.get("SQLNB_TEST_REQUIRE", "").split(",")

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds")
    config.addinivalue_line("markers", "engines(*names): run on these engines, not on all but Spark")
    config.addinivalue_line("markers", "spark: run on Spark too, where each statement takes about a second")


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        chosen = metafunc.definition.get_closest_marker("engines")
        slow = [] if metafunc.definition.get_closest_marker("spark") else ["spark"]
        names = chosen.args if chosen else [name for name in ALL if name not in slow]
        metafunc.parametrize("engine", [name for name in names if name in ENGINES] or [None])


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def engine(item):
        return item.callspec.params.get("engine", "") if hasattr(item, "callspec") else ""

    # Tests whose engines were not asked for are left out, and do not count as skipped.
    items[:] = [item for item in items if engine(item) is not None]
    for item in items:
        # With pytest-xdist, only one worker has to start Spark.
        if engine(item) == "spark" or item.path.name == "test_spark.py":
            item.add_marker(pytest.mark.xdist_group("spark"))


@pytest.fixture(scope="session")
def server():
    """A function that gives an engine's server, started on first use."""
    running = {}
    with ExitStack() as stack:

        def get(engine):
            if engine in ("duckdb", "sqlite"):
                return None
            if engine not in running:
                module = importlib.import_module(f"servers.{engine}")
                if not module.installed():
                    (pytest.fail if engine in REQUIRED else pytest.skip)(f"{engine} is not installed")
                folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="sqlnb-"))
                running[engine] = stack.enter_context(module.serve(Path(folder)))
            return running[engine]

        yield get


@pytest.fixture
def box(engine, server, tmp_path):
    """An empty database on each engine."""
    with SANDBOXES[engine](server(engine), tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def duck(tmp_path):
    """An empty DuckDB database, for what does not depend on the engine."""
    with SANDBOXES["duckdb"](None, tmp_path) as sandbox:
        yield sandbox


@pytest.fixture(autouse=True)
def _no_default_database(monkeypatch):
    monkeypatch.delenv("SQLNB_DB", raising=False)
