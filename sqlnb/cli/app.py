"""The `sqlnb` program: its commands, and how each one starts and ends."""

import atexit
import functools
import gc
import os
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from sqlnb.cli.groups import spread
from sqlnb.cli.help import Command
from sqlnb.cli.terminal import note, showing_progress, use_utf8
from sqlnb.core.errors import SqlnbError, SqlnbWarning
from sqlnb.core.version import __version__

#: Each command's module and function.
COMMANDS = {
    "demo": ("demo", "demo"),
    "fill": ("fill", "fill"),
    "train": ("train", "train"),
    "predict": ("predict", "predict"),
    "models": ("manage", "models"),
    "show": ("show", "show"),
    "drop": ("manage", "drop"),
    "explain": ("predict", "explain"),
    "evaluate": ("evaluate", "evaluate"),
    "report": ("evaluate", "report"),
    "drift": ("evaluate", "drift"),
    "importance": ("show", "importance"),
    "update": ("train", "update"),
    "forget": ("train", "forget"),
    "refresh": ("train", "refresh"),
    "copy": ("manage", "copy"),
    "merge": ("manage", "merge"),
    "export": ("manage", "export"),
    "import": ("manage", "import_"),
}


class _Commands(TyperGroup):
    """Imports and builds a command only when it is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A mistyped name is compared with them all.
        for name in ({cmd_name} & COMMANDS.keys() or COMMANDS.keys()) - self.commands.keys():
            module, function = COMMANDS[name]
            alone = typer.Typer(add_completion=False, rich_markup_mode=None)
            command = _command(getattr(import_module(f"sqlnb.cli.{module}"), function))
            alone.command(name, cls=Command)(spread(command))
            self.commands[name] = typer.main.get_command(alone)
        return self.commands.get(cmd_name)


app = typer.Typer(
    name="sqlnb",
    cls=_Commands,
    help="A naive Bayes classifier that lives in your database. Start with `sqlnb demo`.",
    no_args_is_help=True,
    # The pretty tracebacks would print local variables, passwords among them.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sqlnb {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _command(function: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(function)
    def run(**options: Any) -> None:
        try:
            with warnings.catch_warnings(), showing_progress():
                warnings.simplefilter("always", SqlnbWarning)
                warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
                function(**options)
                sys.stdout.flush()
        except SqlnbError as error:
            note(f"Error: {error}")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            note("Interrupted.")
            raise typer.Exit(130) from None
        except OSError as error:
            # Python would otherwise fail again as it flushes standard output on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                note(f"Error: {error}. Check the disk and its permissions, then try again.")
                raise typer.Exit(1) from None

    return run


def main() -> None:
    # Nearly all that a short run allocates is modules, which the collector would search again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    use_utf8()
    # Windows shells pass a pattern on as it is, quoted or not, and --file expands it.
    app(prog_name="sqlnb", windows_expand_args=False)
