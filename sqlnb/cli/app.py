"""The `sqlnb` program: its commands, and how each one starts and ends."""

import functools
import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any

import typer

from sqlnb.cli import demo, evaluate, manage, predict, train
from sqlnb.cli.groups import spread
from sqlnb.cli.terminal import note, showing_progress
from sqlnb.errors import SqlnbError, SqlnbWarning
from sqlnb.version import __version__

app = typer.Typer(
    name="sqlnb",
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


COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "train": train.train,
    "predict": predict.predict,
    "models": manage.models,
    "show": manage.show,
    "drop": manage.drop,
    "explain": predict.explain,
    "evaluate": evaluate.evaluate,
    "report": evaluate.report,
    "update": train.update,
    "forget": train.forget,
    "merge": manage.merge,
    "export": manage.export,
    "import": manage.import_,
}
for _name, _function in COMMANDS.items():
    app.command(_name)(spread(_command(_function)))


def main() -> None:
    app(prog_name="sqlnb")
