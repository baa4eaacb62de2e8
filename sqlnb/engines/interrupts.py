"""Lets Ctrl-C stop an embedded engine, which overlooks it while its caller's thread is in a long task."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")


class Worker:
    """Its thread starts with the first call, and ends when the worker is let go."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    def run(self, call: Callable[[], T], stop: Callable[[], None]) -> T:
        """At Ctrl-C, `stop` is called until `call` has ended."""
        if threading.current_thread() is not threading.main_thread():
            return call()
        running = self._thread.submit(call)
        try:
            # On Windows before Python 3.14, Ctrl-C does not end a wait that has no time limit.
            while not wait([running], 0.1).done:
                pass
            return running.result()
        finally:
            while not running.done():
                stop()
                wait([running], 0.05)
