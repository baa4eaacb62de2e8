"""What an engine must supply, what shared code may ask of it, and that neither has drifted from the other."""

import inspect
import re

import pytest
from contract import (
    DIALECTS,
    ROOT,
    classes_of,
    contract,
    defined,
    engine_of,
    lacking_sql,
    outside_calls,
    reached,
    templates_in,
)

from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.render import MACRO_FILES, expand, expand_own
from sqlnb.engines.base import Connector, Database
from sqlnb.engines.dialects import ENGINES, dialect_named
from sqlnb.engines.session import Session

SOURCE = [*ROOT.glob("sqlnb/**/*.py"), *ROOT.glob("sql/**/*.sql")]
SHARED = [path for path in SOURCE if not engine_of(path)]

each_engine = pytest.mark.parametrize("name", ENGINES)


def calls_of(folder):
    """Those of one folder of sql/dialects/, with the engine's Python or, for `default`, with all shared code."""
    outside = outside_calls()[None if folder == "default" else folder]
    return outside.union(*(macro.calls for macro in defined(folder).values()))


def shown(calls):
    return sorted(f"{call.path.relative_to(ROOT)}: {call.namespace}.{call.macro}" for call in calls)


@each_engine
def test_an_engine_lacks_nothing(name):
    """For a new engine, the failure is the list of what is left to write."""
    dialect, classes = dialect_named(name), classes_of(name)
    databases = [kind for kind in classes if issubclass(kind, Database)]
    in_python = {"columns"} if any(kind.columns != Database.columns for kind in databases) else set()
    lacking = sorted(lacking_sql(dialect, writes=bool(databases)) - in_python)
    lacking += [f"{kind.__name__}.{method}" for kind in classes for method in kind.__abstractmethods__]
    if not any(issubclass(kind, Session) for kind in classes):
        lacking.append("a subclass of Session")
    assert not lacking, "\n".join(lacking)


def test_the_page_lists_what_an_empty_engine_lacks():
    reading = lacking_sql(Dialect(), writes=False)
    expected = {
        "SQL to read": reading,
        "methods to read": Session.__abstractmethods__,
        "methods to connect": Connector.__abstractmethods__,
        "SQL to write": lacking_sql(Dialect(), writes=True) - reading,
        "methods to write": Database.__abstractmethods__ - Session.__abstractmethods__,
    }
    page = (ROOT / "docs/new-engine.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| ([A-Za-z ]+) \|.*\| (`.*) \|$", page, re.M))
    assert {row: {*re.findall(r"`([\w/]+)`", rows.get(row, ""))} for row in expected} == expected


def test_shared_code_calls_only_the_contract():
    calls = calls_of("default")
    assert len(calls) > 100
    assert shown(call for call in calls if call.namespace != "d" or call.macro not in contract()) == []


def test_shared_code_names_only_templates_that_are_shared_or_required():
    declared = re.findall(
        r'templates.append\("(.+?)"', (DIALECTS / "required.sql").read_text(encoding="utf-8")
    )
    private = {name for engine in ENGINES for name in templates_in(DIALECTS / engine)}
    private -= {*templates_in(ROOT / "sql"), *declared, *MACRO_FILES}
    assert "replication/published" in private
    names = "|".join(private)
    named = re.compile(rf'(render|macros|query)\([^()]*?"({names})"|"({names})\.sql"')
    assert [found[0] for path in SHARED if (found := named.search(path.read_text(encoding="utf-8")))] == []


@each_engine
def test_an_engine_calls_its_private_macros_as_its_own(name):
    private = defined(*dialect_named(name).folders).keys() - contract().keys()
    known = {"d": contract().keys(), "own": private}
    assert shown(call for call in calls_of(name) if call.macro not in known[call.namespace]) == []


def test_a_private_macro_is_out_of_shared_reach():
    mysql = dialect_named("mysql")
    assert "JSON_TABLE" in expand_own(mysql, "json_items", Sql("x"))
    with pytest.raises(AttributeError):
        expand(mysql, "json_items", Sql("x"))


def test_every_macro_is_used():
    dialects = [dialect_named(name) for name in ENGINES]
    unused = sorted(contract().keys() - set().union(*map(reached, dialects)))
    for name in ENGINES:
        used = set().union(*(reached(dialect) for dialect in dialects if name in dialect.folders))
        unused += [f"{name}: {macro}" for macro in defined(name).keys() - used]
    assert unused == []


def test_a_required_macro_has_no_default():
    declared = re.findall(r"macro (\w+)", (DIALECTS / "required.sql").read_text(encoding="utf-8"))
    assert declared and not defined("default").keys() & declared


@each_engine
def test_an_engine_takes_the_parameters_of_the_contract(name):
    for macro in defined(name).keys() & contract().keys():
        declared = contract()[macro].parameters
        assert defined(name)[macro].parameters[: len(declared)] == declared, macro


def test_every_flag_is_set_by_an_engine_and_read():
    source = "".join(path.read_text(encoding="utf-8") for path in SOURCE)
    flags = [name for name, value in vars(Dialect).items() if name[0] != "_" and not inspect.isroutine(value)]
    for flag in flags:
        if isinstance(default := getattr(Dialect, flag), bool):
            assert any(getattr(dialect_named(name), flag) != default for name in ENGINES), (
                f"Nothing sets {flag}."
            )
        assert re.search(rf"(dialect|self|\))\.{flag}\b", source), f"Nothing reads {flag}."


def test_shared_code_does_not_ask_which_engine_it_is_on():
    names = "|".join(ENGINES)
    asks = re.compile(rf"""\.engine (==|!=|in|not in) [(\[{{]?["']({names})|dialect is (not )?[A-Z]{2}""")
    assert [path for path in SHARED if asks.search(path.read_text(encoding="utf-8"))] == []
