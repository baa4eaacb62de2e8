"""One suite, on real engines. docs/testing.md describes its tiers, markers and variables."""

import compileall
import gc
import importlib
import os
import tempfile
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from sandbox import SANDBOXES, WAREHOUSES
from tier import CI, SLOW
from typer.testing import CliRunner

import sqlnb
from sqlnb.cli import app
from sqlnb.engines.clickhouse.session import ClickHouseStatements
from sqlnb.engines.trino.session import TrinoStatements

ALL = list(SANDBOXES)
#: The default tier leaves out the engines that take longest to start and to run a statement.
QUICK = ["duckdb", "sqlite", "postgresql"]
#: These run only the tests that name them, or are marked `everywhere`.
ONLY_IF_MARKED = ("spark", "trino")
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
    for marker in (
        "slow(but=None): run only when SQLNB_TEST_SLOW=1, except on the engine `but`",
        "engines(*names): run on these engines, not on all but Spark and Trino",
        "everywhere: run on Spark and Trino too, where a training takes seconds",
        "core(*names): run on these of Spark and Trino even in CI",
        "in_turn: in CI, run each case and each engine beyond the default tier, but not every pair",
    ):
        config.addinivalue_line("markers", marker)
    # PyMySQL would read every trusted certificate for each connection, which takes longer than its statements.
    os.environ["SSL_CERT_FILE"] = os.devnull
    # On small arrays, the threads of NumPy's linear algebra spin, and take the core of another worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The commands that tests start would each compile the package, if Python is told to write no bytecode.
    compileall.compile_dir(Path(sqlnb.__file__).parent, quiet=2)


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        metafunc.parametrize("engine", ENGINES)


def _engine(item):
    return item.callspec.params.get("engine") if hasattr(item, "callspec") else None


def _is_for(item, engine):
    """Whether the markers of a test and of its case all allow this engine. If they have none, their module's decides."""
    own = [mark for mark in item.own_markers if mark.name == "engines"]
    if chosen := own or list(item.iter_markers("engines")):
        assert all({*mark.args} <= {*ALL} for mark in chosen), f"{item.nodeid} names an unknown engine"
        return all(engine in mark.args for mark in chosen)
    return engine not in ONLY_IF_MARKED or bool(item.get_closest_marker("everywhere"))


def _is_in_ci(item, engine):
    """Whether a test of the full tier is among those that CI has time for."""
    if engine in ONLY_IF_MARKED:
        return any(engine in core.args for core in item.iter_markers("core"))
    return engine in (None, *QUICK) or any(
        item.get_closest_marker(name) for name in ("everywhere", "engines")
    )


def _is_slow(item):
    return any(slow.kwargs.get("but", "") != _engine(item) for slow in item.iter_markers("slow"))


def _out_of_turn(items):
    """What CI leaves out of the tests marked `in_turn`. Beyond the default tier, each case and each engine runs once."""
    tests = defaultdict(lambda: defaultdict(list))
    for item in items:
        if item.get_closest_marker("in_turn") and (_is_slow(item) or _engine(item) not in QUICK):
            case = repr({name: x for name, x in item.callspec.params.items() if name != "engine"})
            tests[item.function][case].append(item)
    for cases in tests.values():
        turns, others = Counter(), []
        for runs in cases.values():
            first, *rest = sorted(runs, key=lambda run: turns[_engine(run)])
            turns[_engine(first)] += 1
            others += rest
        for run in others:
            if turns[_engine(run)]:
                yield run
            turns[_engine(run)] += 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if not _engine(item) or _is_for(item, _engine(item))]
    left = {item for item in items if not SLOW and _is_slow(item)}
    if CI:
        left = {item for item in items if not _is_in_ci(item, _engine(item))}
        left.update(_out_of_turn([item for item in items if item not in left]))
    config.hook.pytest_deselected(items=list(left))
    items[:] = [item for item in items if item not in left]
    for item in items:
        # With pytest-xdist, only one worker has to start each of these.
        if (engine := _engine(item)) in ONLY_IF_MARKED:
            item.add_marker(pytest.mark.xdist_group(engine))
    # The collector need not search the libraries' objects again and again.
    gc.freeze()
    gc.set_threshold(100_000)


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
            if engine in WAREHOUSES and (url := os.environ.get(f"SQLNB_TEST_{engine.upper()}_URL")):
                return url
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


@pytest.fixture(scope="module")
def shared_duck():
    """A DuckDB database for a module's own fixture to fill once, for tests that leave it as it is."""
    with SANDBOXES["duckdb"](None, None) as sandbox:
        yield sandbox


@pytest.fixture
def sent(monkeypatch):
    """A list of the statements that sqlnb sends to a warehouse."""
    statements = []

    def watch(kind, name):
        method = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda db, sql: statements.append(sql) or method(db, sql))

    watch(ClickHouseStatements, "_settings_for")
    watch(TrinoStatements, "_cursor")
    return statements


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """A function that runs a command in this process, in `tmp_path`, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(app, [*map(str, arguments)], input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(autouse=True)
def _no_default_database(monkeypatch):
    monkeypatch.delenv("SQLNB_DB", raising=False)
