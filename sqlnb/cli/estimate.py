"""What `train` adds on a terminal: the model's accuracy, if that is quickly measured."""

import signal
import sys
import threading
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sqlnb.core.errors import SqlnbError

if TYPE_CHECKING:
    from sqlnb.jobs.evaluate.result import Evaluation
    from sqlnb.model import Model

#: It may take this share of the training's time, or else this many seconds. Stopping it takes a little more.
SHARE, SECONDS = 0.18, 0.8


def quick_estimate(
    model: "Model", rows: dict[str, Any], trained_in: float, *, learned: bool
) -> "Evaluation | None":
    """None if the rows cannot be read again or are too few, if time runs out, or after Ctrl-C.

    The model is stored by now, and its warnings have been given.
    """
    from sqlnb.inputs.source import Input
    from sqlnb.jobs.evaluate import samples

    allowed = max(SECONDS, SHARE * trained_in)
    if learned and samples.LEARNED_FOLDS * trained_in > allowed:
        return None
    over = threading.Event()
    timer = threading.Thread(target=_interrupt, args=(threading.get_ident(), allowed, over), daemon=True)
    # A shell starts a job in the background with Ctrl-C ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with suppress(SqlnbError, KeyboardInterrupt), warnings.catch_warnings(action="ignore"):
            timer.start()
            try:
                return samples.estimate(model._handle, Input(**rows))
            finally:
                over.set()
                timer.join()
    finally:
        # Ctrl-C may have come just before the first.
        over.set()
        signal.signal(signal.SIGINT, usual)
    return None


def _interrupt(thread: int, seconds: float, over: threading.Event) -> None:
    """Press Ctrl-C after so long, since every engine stops its query for that. Python may drop one, so keep on."""
    while not over.wait(seconds):
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            signal.pthread_kill(thread, signal.SIGINT)
        seconds = 0.5
