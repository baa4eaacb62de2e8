"""Ctrl-C in the middle of a long statement."""

import os
import signal
import threading
import time
from contextlib import contextmanager

import pytest


@contextmanager
def interrupted(within=30):
    """Expect the block to end in a KeyboardInterrupt, at most `within` seconds after the signal.

    The signal comes once the block has used half a second of processor time, so a busy machine does not send it early.
    """
    used, over, sent = time.process_time(), threading.Event(), []

    def press():
        while not over.wait(0.02):
            if time.process_time() - used > 0.5:
                sent.append(time.monotonic())
                return os.kill(os.getpid(), signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        over.set()
        signal.signal(signal.SIGINT, handler)
    # An interrupt that waits for the statement to end would pass too, but for this.
    assert time.monotonic() - sent[0] < within
