"""One suite, on real engines. docs/testing.md describes its tiers, markers and variables."""

import importlib
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from sandbox import SANDBOXES

ALL = list(SANDBOXES)
SLOW = os.environ.get("SQLNB_TEST_SLOW", "") not in ("", "0")
#: The default tier leaves out the engines that take longest to start and to run a statement.
QUICK = [name for name in ALL if name not in ("mysql", "spark")]
ENGINES = os.environ.get("SQLNB_TEST_ENGINES", ",".join(ALL if SLOW else QUICK)).split(",")
REQUIRED = os.environ.get("SQLNB_TEST_REQUIRE", "").split(",")
if unknown := {*ENGINES, *REQUIRED} - {*ALL, ""}:
    raise pytest.UsageError(
        f"No engine is named {', '.join(sorted(unknown))}. Choose among {', '.join(ALL)}."
    )
if left_out := {*REQUIRED} - {*ENGINES, ""}:
    raise pytest.UsageError(f"SQLNB_TEST_ENGINES must list the required {', '.join(sorted(left_out))}.")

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
    config.addinivalue_line("markers", "slow: run only when SQLNB_TEST_SLOW=1")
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

    if not SLOW:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    # Tests whose engines were not asked for are left out, and do not count as skipped.
    items[:] = [item for item in items if engine(item) is not None]
    for item in items:
        # With pytest-xdist, only one worker has to start Spark.
        if engine(item) == "spark":
            item.add_marker(pytest.mark.xdist_group("spark"))


def _installed(engine):
    """The module that starts an engine's server. Without the engine a test is skipped, or fails if it is required."""
    module = importlib.import_module(f"servers.{engine}")
    if not module.installed():
        (pytest.fail if engine in REQUIRED else pytest.skip)(f"{engine} is not installed")
    return module


@pytest.fixture
def installed(engine):
    """The engine's module in support/servers, for a test that starts a server of its own."""
    return _installed(engine)


@pytest.fixture(scope="session")
def server():
    """A function that gives an engine's server, started on first use."""
    running = {}
    with ExitStack() as stack:

        def get(engine):
            if engine in ("duckdb", "sqlite"):
                return None
            if engine not in running:
                module = _installed(engine)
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
