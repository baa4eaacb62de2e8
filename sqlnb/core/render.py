"""Turns the templates in sql/ into statements for one engine."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from types import SimpleNamespace
from typing import Any

import jinja2

from sqlnb.core import tokens
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.sharing import shared, split_shared
from sqlnb.core.types import Family
from sqlnb.core.version import __version__

#: The files of a folder of sql/dialects/ that hold macros. Any other takes the place of the template with its path.
MACRO_FILES = ("values", "text", "derived", "matching", "queries", "hints", "catalog", "function")


def render(dialect: Dialect, template: str, /, **context: object) -> Sql:
    """The SQL of sql/<template>.sql."""
    return Sql(_environment(dialect).get_template(f"{template}.sql").render(context).strip())


def select_sql(
    dialect: Dialect,
    columns: Iterable[Sql],
    relation: Sql,
    *,
    where: Sql | None = None,
    limit: int | None = None,
) -> Sql:
    """A SELECT of `columns`, which call the relation `src`."""
    return render(dialect, "common/select", columns=columns, relation=relation, where=where, limit=limit)


def macros(dialect: Dialect, template: str) -> Any:
    """The macros of sql/<template>.sql, as attributes."""
    return _environment(dialect).get_template(f"{template}.sql").module


def expand(dialect: Dialect, macro: str, /, *args: object, **keywords: object) -> Sql:
    """The SQL of a macro that every engine has, or that one of its flags promises. Templates know these as `d`."""
    return Sql(getattr(_environment(dialect).globals["d"], macro)(*args, **keywords).strip())


def expand_own(dialect: Dialect, macro: str, /, *args: object, **keywords: object) -> Sql:
    """The SQL of a macro that is outside the contract, for the engine's own code. Its templates know these as `own`."""
    return Sql(getattr(_environment(dialect).globals["own"], macro)(*args, **keywords).strip())


def _scan(
    dialect: Dialect, source: Sql, barrier: Sql, first: str = "", *, caller: Callable[[Sql], str]
) -> Sql:
    """For Jinja's `call`, whose body is a SELECT from the relation that it is given, `AS src`.

    What is `shared` in it is worked out first. The `barrier` keeps the engine from copying that back.
    `first` ends the SELECT with a LIMIT, after any WHERE. Unless it has a shared part, it picks the rows beforehand.
    """
    slot = Sql("\0")  # No literal or name can hold this.
    body = str(caller(slot))
    select, steps = split_shared(dialect, body)
    if first and (not steps or split_shared(dialect, first)[1]):
        (select, steps), first = split_shared(dialect, f"{body}{first}"), ""
    if not steps:
        return Sql(select.replace(slot, source))
    start = render(dialect, "common/steps", source=source, steps=steps, barrier=barrier, first=Sql(first))
    return Sql(f"{start}\n{select.replace(slot, 'sqlnb_step0')}")


def _marked(value: object) -> object:
    if hasattr(value, "__html__") or type(value) is int:
        return value
    raise TypeError(f"{value!r} reached a template without being quoted")


def _separated(items: Iterable[object], separator: str = ", ") -> Sql:
    return Sql(separator.join(str(_marked(item)) for item in items))


def _between(loop: Any, separator: str) -> Sql:
    """The separator, before every item of a loop but the first."""
    return Sql("" if loop.first else separator)


@cache
def _environment(dialect: Dialect) -> jinja2.Environment:
    root = files("sqlnb.sql")
    # An engine that needs a whole query written another way has its own copy, in its folder of sql/dialects/.
    folders = [*(str(root / "dialects" / layer) for layer in reversed(dialect.folders)), str(root)]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        # With autoescape on, what a macro returns is marked, and so passes `_marked`.
        autoescape=True,
        finalize=_marked,
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling the templates anew would take longer than a small command's whole work.
        bytecode_cache=_bytecode_cache(),
    )
    quoting: dict[str, Callable[[Any], Sql]] = {
        "name": dialect.name,
        "text": dialect.text,
        "double": dialect.double,
    }
    environment.filters.update(
        {key: _at_run_time(quote) for key, quote in quoting.items()},
        sql=Sql,
        join=_separated,
        each=lambda item, macro: macro(item),
    )
    contract, own = SimpleNamespace(), SimpleNamespace()
    environment.globals.update(d=contract, own=own, dialect=dialect, Family=Family, unicode=tokens)
    environment.globals.update(between=_between, ord=ord, shared=shared, scan=partial(_scan, dialect))
    vars(contract).update(_macros_in(environment, root, "default"))
    declared = {*vars(contract), *vars(environment.get_template("dialects/required.sql").module)}
    for folder in dialect.folders:
        for name, macro in _macros_in(environment, root, folder):
            setattr(contract, name, macro)
            if name not in declared:
                setattr(own, name, macro)
    return environment


def _macros_in(
    environment: jinja2.Environment, root: Traversable, folder: str
) -> Iterator[tuple[str, object]]:
    """A macro whose name starts with an underscore stays within its file."""
    present = {file.name for file in (root / "dialects" / folder).iterdir()}
    for file in (f"{name}.sql" for name in MACRO_FILES):
        if file in present:
            module = environment.get_template(f"dialects/{folder}/{file}").module
            yield from ((name, macro) for name, macro in vars(module).items() if name[0] != "_")


def _at_run_time(quote: Callable[[Any], Sql]) -> Callable[..., Sql]:
    """Stop Jinja from quoting constants as it compiles: all engines share the compiled templates."""
    return jinja2.pass_context(lambda _, value: quote(value))


def _bytecode_cache() -> jinja2.BytecodeCache | None:
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"sqlnb-{__version__}-%s.cache")
    except (OSError, RuntimeError):  # no folder to write in
        return None
