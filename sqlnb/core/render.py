"""Turns the templates in sql/ into statements for one engine."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

import jinja2

from sqlnb.core import markup, tokens
from sqlnb.core.dialect import Dialect, Sql
from sqlnb.core.fingerprint import fingerprint
from sqlnb.core.sharing import shared, split_shared
from sqlnb.core.types import ColumnType, Family
from sqlnb.core.version import __version__

#: The files of a folder of sql/dialects/ that hold macros. Any other takes the place of the template with its path.
MACRO_FILES = ("values", "text", "derived", "labels", "matching", "queries", "hints", "catalog")
#: One whose name starts with an underscore stays within its file.
_MACRO = re.compile(r"\{%-? macro ([a-z]\w*)")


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
        json_string=partial(json.dumps, ensure_ascii=False),
        join=_separated,
        each=lambda item, macro: macro(item),
    )
    contract, own = _macro_files(root, dialect)
    environment.globals.update(d=_Macros(environment, contract), own=_Macros(environment, own))
    environment.globals.update(dialect=dialect, Family=Family, between=_between, ord=ord, unicode=tokens)
    environment.globals.update(
        ColumnType=ColumnType,
        markup=markup,
        shared=shared,
        scan=partial(_scan, dialect),
        fingerprint=fingerprint,
    )
    return environment


class _Macros:
    """Macros as attributes. Each file is loaded on first use, since most commands need only some."""

    def __init__(self, environment: jinja2.Environment, files: Mapping[str, str]) -> None:
        self._environment, self._files = environment, files

    def __getattr__(self, name: str) -> Any:
        if name not in self._files:
            raise AttributeError(
                f"There is no macro {name!r} here. docs/new-engine.md says where one is declared."
            )
        setattr(self, name, getattr(self._environment.get_template(self._files[name]).module, name))
        return getattr(self, name)


def _macro_files(root: Traversable, dialect: Dialect) -> tuple[dict[str, str], dict[str, str]]:
    """The file that has each of an engine's macros: for those of the contract, and for its own."""

    def macros_in(*paths: str) -> dict[str, str]:
        texts = {path: (root / path).read_text("utf-8") for path in paths if (root / path).is_file()}
        return {name: path for path, text in texts.items() for name in _MACRO.findall(text)}

    def laid_over(*folders: str) -> dict[str, str]:
        return macros_in(*(f"dialects/{folder}/{file}.sql" for folder in folders for file in MACRO_FILES))

    defaults, engine = laid_over("default"), laid_over(*dialect.folders)
    declared = defaults | macros_in("dialects/required.sql")
    own = {name: path for name, path in engine.items() if name not in declared}
    return defaults | {name: path for name, path in engine.items() if name in declared}, own


def _at_run_time(quote: Callable[[Any], Sql]) -> Callable[..., Sql]:
    """Stop Jinja from quoting constants as it compiles: all engines share the compiled templates."""
    return jinja2.pass_context(lambda _, value: quote(value))


def _bytecode_cache() -> jinja2.BytecodeCache | None:
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"sqlnb-{__version__}-%s.cache")
    except (OSError, RuntimeError):  # no folder to write in
        return None
