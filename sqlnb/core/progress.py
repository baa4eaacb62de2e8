"""Lets the command line see how far the running statement has got."""

from collections.abc import Callable

#: The open sessions that can tell. Each gives a percentage, or less than 0 if idle.
gauges: list[Callable[[], float]] = []

#: Set by a program that shows progress, as sessions measure it only then.
wanted = False
