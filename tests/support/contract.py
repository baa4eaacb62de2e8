"""Reads from the source which macros are declared, defined and called, and so what an engine still lacks."""

import ast
import inspect
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import jinja2
from jinja2 import nodes

from sqlnb.core.render import MACRO_FILES, _environment, macros
from sqlnb.engines.base import ReadConnector
from sqlnb.engines.dialects import ENGINES
from sqlnb.engines.session import Session

ROOT = Path(__file__).parents[2]
DIALECTS = ROOT / "sql/dialects"
_JINJA = jinja2.Environment(extensions=["jinja2.ext.do"])

#: The Python functions that take a macro's name, by the namespace in which they find it.
_EXPANDERS = {"expand": "d", "_expand": "d", "inspect": "d", "expand_own": "own"}


class Call(NamedTuple):
    namespace: str  #: `d` for the contract, `own` for an engine's private macros
    macro: str
    path: Path


class Macro(NamedTuple):
    parameters: list[str]
    calls: set[Call]


def engine_of(path):
    """The engine whose folder a file is in, or None for shared code."""
    return next((part for part in path.relative_to(ROOT).parts if part in ENGINES), None)


@cache
def _parsed(path):
    return _JINJA.parse(path.read_text(encoding="utf-8"))


def _template_calls(node, path):
    """With those of the file's macros and values whose names start with an underscore, if it mentions them."""
    local = {macro.name: macro for macro in _parsed(path).find_all(nodes.Macro) if macro.name[0] == "_"}
    calls, waiting = set(), [node]
    while waiting:
        node = waiting.pop()
        waiting += [local.pop(name.name) for name in node.find_all(nodes.Name) if name.name in local]
        for found in node.find_all(nodes.Getattr):
            if isinstance(found.node, nodes.Name) and found.node.name in ("d", "own"):
                calls.add(Call(found.node.name, found.attr, path))
    return calls


def _macro_files(folder):
    return [path for name in MACRO_FILES if (path := DIALECTS / folder / f"{name}.sql").exists()]


def _macros(paths):
    return {
        macro.name: Macro([name.name for name in macro.args], _template_calls(macro, path))
        for path in paths
        for macro in _parsed(path).find_all(nodes.Macro)
        if macro.name[0] != "_"
    }


@cache
def defined(*folders):
    """The macros of some folders of sql/dialects/, each laid over those before it."""
    return _macros(path for folder in folders for path in _macro_files(folder))


@cache
def contract():
    """Every macro that shared code may call, whatever flag it needs."""
    return _macros([DIALECTS / "required.sql"]) | defined("default")


def _required(dialect, *, writes):
    """required.sql, as it reads for an engine with these flags."""
    template = _JINJA.from_string((DIALECTS / "required.sql").read_text(encoding="utf-8"))
    routines = macros(dialect, "rebuild/routines").kinds
    return template.make_module({"dialect": dialect, "writes": writes, "routines": routines})


def _strings(node):
    """The strings that an expression may be, or start with if it is a tuple."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.IfExp(_, first, second):
            return _strings(first) + _strings(second)
        case ast.Starred(inner) | ast.Tuple([inner, *_]):
            return _strings(inner)
    return []


def _python_calls(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    if any(isinstance(node, ast.FunctionDef) and node.name == "expand" for node in tree.body):
        return  # It has a function of its own by that name.
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        function, *arguments = call.args if ast.unparse(call.func) == "partial" else [call.func, *call.args]
        is_method = isinstance(function, ast.Attribute)
        namespace = _EXPANDERS.get(function.attr if is_method else ast.unparse(function))
        if namespace and arguments:
            # A function takes the dialect first.
            named = _strings(arguments[0 if is_method else 1]) or _named_nearby(tree, call)
            yield from (Call(namespace, name, path) for name in named)


def _named_nearby(tree, call):
    """Where the macro's name is in a variable: the macros that the function around the call has as strings."""
    around = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and call in ast.walk(node)]
    texts = {
        node.value for function in around for node in ast.walk(function) if isinstance(node, ast.Constant)
    }
    return texts & contract().keys()


@cache
def outside_calls():
    """The calls that Python and templates make, as against those of one macro to another: by engine, or None."""
    macro_files = {path for folder in DIALECTS.iterdir() for path in _macro_files(folder.name)}
    calls = defaultdict(set)
    for path in (ROOT / "sqlnb").rglob("*.py"):
        calls[engine_of(path)].update(_python_calls(path))
    for path in {*(ROOT / "sql").rglob("*.sql")} - macro_files:
        calls[engine_of(path)].update(_template_calls(_parsed(path), path))
    return calls


def reached(dialect):
    """The names of all macros that may be called on this engine."""
    known, names = defined("default", *dialect.folders), set()
    waiting = [call for engine in (None, *dialect.folders) for call in outside_calls()[engine]]
    while waiting:
        if (name := waiting.pop().macro) not in names:
            names.add(name)
            waiting += known[name].calls if name in known else ()
    return names


def lacking_sql(dialect, *, writes):
    """The macros and templates that have no default, and that an engine with this dialect needs and does not have."""
    required = _required(dialect, writes=writes)
    macros = reached(dialect) & vars(required).keys() - defined(*dialect.folders).keys()
    has = {path for folder in dialect.folders for path in templates_in(DIALECTS / folder)}
    return macros | {*required.templates} - has


def templates_in(folder):
    return {path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.sql")}


def classes_of(engine):
    """The engine's sessions and connectors, less those that are only another's base."""
    modules = [
        f"sqlnb.engines.{engine}.{path.stem}" for path in (ROOT / "sqlnb/engines" / engine).glob("*.py")
    ]
    members = (
        kind for module in modules for _, kind in inspect.getmembers(import_module(module), inspect.isclass)
    )
    found = {kind for kind in members if issubclass(kind, Session | ReadConnector)}
    return [kind for kind in found if not any(kind in other.__mro__[1:] for other in found)]


def drop_hints(dialect):
    """Put the default back in place of each hint that a dialect gives. Pass a copy, since this changes it."""
    environment = _environment(dialect)
    for name in _macros([DIALECTS / "default/hints.sql"]):
        setattr(environment.globals["d"], name, getattr(macros(dialect, "dialects/default/hints"), name))
    return dialect
