"""Race the library against a peer, and print a Markdown table.

The two sides take turns on one BLAS thread, and the best processor time of each counts. Their
answers must agree, or the run stops.
"""

import argparse
import os
import platform
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

Call = Callable[[], Any]
PACKAGES = ("numpy", "scipy", "pandas", "statsmodels")


class Race(NamedTuple):
    """Two ways to one answer. The peer does only `share` of the work, and its time is scaled."""

    ours: Call
    peer: Call
    data_bytes: int
    share: float = 1.0
    compare: bool = True


class Job(NamedTuple):
    """A race, built when its turn comes, and the ratio of times that it should reach."""

    name: str
    peer: str
    target: float
    build: Callable[[], Race]
    most_memory: float = np.inf


class Timed(NamedTuple):
    """An answer from a peer that keeps its own time."""

    answer: Any
    seconds: float


def against_statsmodels(
    name: str,
    build: Callable[..., Race],
    n: int,
    *more: Any,
    unit: str = "rows",
    loop: bool = False,
) -> Job:
    """The race `build(n, *more)`, where the first of `more` is the number of columns."""
    size = f"{n:,} × {more[0]}" if more else f"{n:,} {unit}"
    peer = "statsmodels loop" if loop else "statsmodels"
    return Job(f"{name}, {size}", peer, 2 if n < 1000 else 3, partial(build, n, *more))


def clock(call: Call) -> Timed:
    start = time.process_time()
    answer = call()
    return answer if isinstance(answer, Timed) else Timed(answer, time.process_time() - start)


def flat(answer: Any) -> np.ndarray:
    parts = map(flat, answer) if isinstance(answer, tuple | list) else [np.ravel(answer)]
    return np.concatenate(list(parts))


def added_memory(call: Call) -> int:
    """The most memory that the call holds at once, its result included."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def run(job: Job, seconds: float) -> str:
    """Race for about that long, and at least twice each, and return a row of the table."""
    race = job.build()
    best, answers = [np.inf, np.inf], [None, None]
    end, turns = time.perf_counter() + seconds, 0
    while turns < 2 or time.perf_counter() < end:
        for side, call in enumerate([race.ours, race.peer]):
            turn_ends = time.perf_counter() + seconds / 8
            while True:
                answers[side], taken = clock(call)
                best[side] = min(best[side], taken)
                if time.perf_counter() > turn_ends:
                    break
        turns += 1
    if race.compare:
        found, expected = map(flat, answers)
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-7, err_msg=job.name)
    ours, peer = best[0], best[1] / race.share
    memory = ""
    if race.data_bytes > 4e6:
        copies = added_memory(race.ours) / race.data_bytes
        memory = f"{copies:.2f}" + ("" if copies < job.most_memory else " (missed)")
    ratio = f"{peer / ours:,.{2 if peer < ours else 1}f}"
    target = f"{job.target:g}" + ("" if peer / ours >= job.target else " (missed)")
    times = (f"{1e3 * t:,.{3 if t < 1e-3 else 1}f}" for t in (ours, peer))
    return "| " + " | ".join([job.name, job.peer, *times, ratio, target, memory]) + " |"


def machine() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    hardware = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    if kernels := os.environ.get("OPENBLAS_CORETYPE"):
        hardware += f", OpenBLAS held to its {kernels} kernels"
    return f"{hardware}; Python {platform.python_version()}, {packages}."


def main(
    jobs: Iterable[Job], unopposed: Callable[[], Iterable[tuple[str, float]]] | None = None
) -> None:
    """Run the jobs that the command line asks for. `unopposed` times what has no peer."""
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":  # NumPy has read it already, so start again
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        sys.exit(subprocess.call([sys.executable, *sys.argv], env=one_thread))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", nargs="*", help="run the jobs whose names contain any of these")
    parser.add_argument("--list", action="store_true", help="print the names of the jobs")
    parser.add_argument("--seconds", type=float, default=1.0, help="time to spend on each job")
    options = parser.parse_args()
    chosen = [j for j in jobs if not options.words or any(w in j.name for w in options.words)]
    if not chosen:
        parser.error("no job has such a name; see --list")
    if options.list:
        print("\n".join(job.name for job in chosen))
        return
    print(machine(), end="\n\n")
    print("| Job | Peer | Ours (ms) | Peer (ms) | Ratio | Target | Added memory / data |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for job in chosen:
        print(run(job, options.seconds), flush=True)
    if unopposed and not options.words:
        print("\n| Job with no peer | Time (ms) |\n|---|--:|")
        for name, seconds in unopposed():
            print(f"| {name} | {1e3 * seconds:,.0f} |", flush=True)
