"""Timing and printing that the benchmarks share."""

import compileall
import gc
import os
import platform
import statistics
import subprocess
import sys
import time
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path


def best(job, repeat=3):
    """The least wall-clock seconds of some runs, and the last run's result."""
    times = []
    for _ in range(repeat):
        result = None
        gc.collect()
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def median(job, repeat=3, enough=10):
    """The median wall-clock seconds of some runs, or those of the first if it takes over `enough`."""
    times = [best(job, 1)[0]]
    while times[0] <= enough and len(times) < repeat:
        times.append(best(job, 1)[0])
    return statistics.median(times)


def python(*arguments, folder=None):
    """Run another interpreter, and return what it printed."""
    return subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True).stdout


def compile_package():
    """An installed package has its bytecode, as the peer does. A checkout may have none."""
    compileall.compile_dir(find_spec("sqlnb").submodule_search_locations[0], quiet=1)


def machine(*packages):
    """The machine and the versions, in a line."""
    info = Path("/proc/cpuinfo")
    names = (
        [line.split(":")[1].strip() for line in info.read_text().splitlines() if "model name" in line]
        if info.exists()
        else []
    )
    versions = ", ".join(f"{name} {version(name)}" for name in ("sqlnb", *packages))
    processor = names[0] if names else platform.machine()
    return f"{os.cpu_count()} cores of {processor}; Python {platform.python_version()}, {versions}"


def header(*packages):
    """Name the machine and the versions, and start a Markdown table."""
    print(machine(*packages), end="\n\n")
    print("| job | beside | sqlnb, s | floor, s | peer, s | ratio | target |")
    print("|---|---|--:|--:|--:|--:|--:|", flush=True)


def row(job, beside, ours, theirs, target=None, floor=None):
    """One comparison. The ratio is the peer's time over ours; `target` is the least that it should be.

    `floor` is the time of the least SQL that the job needs, from floors.py.
    """
    ratio = theirs / ours
    goal = "" if target is None else f"{target:g}x" + ("" if ratio >= target else ", **missed**")
    least = "" if floor is None else f"{floor:.3g}"
    print(f"| {job} | {beside} | {ours:.3g} | {least} | {theirs:.3g} | {ratio:.2f}x | {goal} |", flush=True)
