"""What `train` adds on a terminal: the model's accuracy, if that is quickly measured."""

import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sqlnb.core.errors import SqlnbError

if TYPE_CHECKING:
    from sqlnb.jobs.evaluate.result import Evaluation
    from sqlnb.model import Model

#: It may take this share of the training's time, or else this many seconds. Stopping it takes a little more.
SHARE, SECONDS = 0.18, 0.85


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
    with suppress(SqlnbError, KeyboardInterrupt), warnings.catch_warnings(action="ignore"), _within(allowed):
        return samples.estimate(model._handle, Input(**rows))
    return None


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Press Ctrl-C after so long, since every engine stops its query for that."""
    main = threading.get_ident()
    timer = (
        threading.Timer(seconds, signal.pthread_kill, [main, signal.SIGINT])
        if hasattr(signal, "pthread_kill")
        else threading.Timer(seconds, signal.raise_signal, [signal.SIGINT])
    )
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
