"""Run one notebook's steps under limits, and bring back its answers as plain data."""

import contextlib
import json
import os
import selectors
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import psutil

from linreg_teach.course.plan import Step
from linreg_teach.course.sandbox import DISK_BYTES, Place
from linreg_teach.errors import LinregError

START_SECONDS = 120
GIVEN_SECONDS = 60
#: How long an interrupted cell has to stop before its kernel is killed.
GRACE_SECONDS = 3
MAX_RESTARTS = 10
MAX_PROCESSES = 32
MAX_REPORT_BYTES = 20_000_000
_POLL_SECONDS = 0.25

TIMEOUT, MEMORY, DIED, OUTPUT = "timeout", "memory", "kernel died", "output"
MISSING_PACKAGE, GIVEN_FAILED = "missing package", "given code failed"
#: Errors of code that may well have worked on the student's own machine.
_ERRORS = {
    "MemoryError": MEMORY,
    "ModuleNotFoundError": MISSING_PACKAGE,
    "ImportError": MISSING_PACKAGE,
    **dict.fromkeys(["StdinNotImplementedError", "EOFError"], "asks for input"),
    **dict.fromkeys(["FileNotFoundError", "URLError", "ConnectionError"], "missing file"),
}


@dataclass(frozen=True)
class Limits:
    """Seconds for each cell, and megabytes of memory."""

    timeout: float = 30
    memory: int = 2048

    def seconds(self, step: Step) -> float:
        """A short timeout must not cut off the imports of an exercise's own given code."""
        return max(self.timeout, GIVEN_SECONDS) if step.given else self.timeout


class Result(NamedTuple):
    """What came of a step. ``trouble`` is a failure that may not be the student's."""

    answer: Any = None
    error: str = ""
    trouble: str = ""


class Stopped(Exception):
    """The driver has ended, or must be ended. The arguments are the trouble and a message."""


class Cancelled(Exception):
    """The instructor has interrupted the batch."""


class _Report:
    """The driver's lines, read while the clock and its processes are watched."""

    def __init__(self, process: subprocess.Popen, limits: Limits, cancel: Event) -> None:
        assert process.stdout
        self._descriptor, self._limits, self._cancel = process.stdout.fileno(), limits, cancel
        self._process = psutil.Process(process.pid)
        self._buffer, self._bytes, self._watched = bytearray(), 0, time.monotonic()

    def _watch(self) -> None:
        if self._cancel.is_set():
            raise Cancelled
        if time.monotonic() - self._watched < _POLL_SECONDS:
            return
        self._watched, used = time.monotonic(), 0
        with contextlib.suppress(psutil.Error):
            family = self._process.children(recursive=True)
            if len(family) > MAX_PROCESSES:
                raise Stopped(MEMORY, f"It started more than {MAX_PROCESSES} processes.")
            for member in family:
                with contextlib.suppress(psutil.Error):
                    used += member.memory_info().rss
        if used > self._limits.memory * 2**20:
            raise Stopped(MEMORY, f"It used more than {self._limits.memory} MB of memory.")

    def line(self, deadline: float) -> bytes:
        with selectors.DefaultSelector() as selector:
            selector.register(self._descriptor, selectors.EVENT_READ)
            while (end := self._buffer.find(b"\n")) < 0:
                self._watch()
                if selector.select(_POLL_SECONDS):
                    if not (chunk := os.read(self._descriptor, 2**20)):
                        raise Stopped(DIED, "The kernel died.")
                    self._buffer += chunk
                    self._bytes += len(chunk)
                    if self._bytes > MAX_REPORT_BYTES:
                        raise Stopped(OUTPUT, "The answers are too large.")
                if time.monotonic() > deadline and b"\n" not in self._buffer:
                    raise Stopped(TIMEOUT, _too_long(self._limits))
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line


def _too_long(limits: Limits) -> str:
    return f"It ran for more than {limits.timeout:g} s and was stopped."


@contextlib.contextmanager
def _driver(steps: list[Step], place: Place, limits: Limits, cancel: Event) -> Iterator[_Report]:
    timed = [asdict(step) | {"seconds": limits.seconds(step)} for step in steps]
    memory = limits.memory * 2**20
    job = {"steps": timed, "memory": memory, "disk": DISK_BYTES, "threads": place.threads}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile() as stdin,
    ):
        stdin.write(json.dumps(job).encode())
        stdin.seek(0)
        command, environment = place.command(Path(scratch))
        with subprocess.Popen(
            command,
            env=environment,
            cwd=scratch,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                report = _Report(process, limits, cancel)
                _await_start(report, limits)
                yield report
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def _await_start(report: _Report, limits: Limits) -> None:
    """No student code has run yet, so a failure here is the machine's and stops the batch."""
    said, deadline = [], time.monotonic() + START_SECONDS
    try:
        while (line := report.line(deadline)) != b"ready":
            said.append(line.decode(errors="replace"))
    except Stopped as stop:
        last = "\n".join(said[-8:])
        raise LinregError(
            f"A kernel could not start with --memory {limits.memory}.\n{last}"
        ) from stop


def _result(step: Step, line: bytes, limits: Limits) -> Result:
    try:
        said = json.loads(line)
        error = str(said.get("error", ""))[:300]
    except (ValueError, AttributeError, RecursionError) as fault:
        raise Stopped(DIED, "The kernel sent something that is not an answer.") from fault
    if said.get("timeout"):
        return Result(None, _too_long(limits), TIMEOUT)
    answer = said.get("answer")
    raised = str(answer.get("error", "")) if isinstance(answer, dict) else error
    otherwise = GIVEN_FAILED if error and step.given else ""
    return Result(answer, error, _ERRORS.get(raised.partition(":")[0], otherwise))


def run_steps(steps: list[Step], place: Place, limits: Limits, cancel: Event) -> list[Result]:
    """One result for each step. After a fatal step, a new kernel catches up and carries on."""
    results: list[Result] = []
    skipped: set[int] = set()
    slow_cells = 3 * len({step.exercise for step in steps})
    end = time.monotonic() + GIVEN_SECONDS + slow_cells * (limits.timeout + GRACE_SECONDS)
    for _ in range(MAX_RESTARTS + 1):
        if len(results) == len(steps) or time.monotonic() > end:
            break
        done = len(results)
        todo = [i for i in range(len(steps)) if i >= done or not (i in skipped or steps[i].part)]
        with _driver([steps[i] for i in todo], place, limits, cancel) as report:
            for index in todo:
                stopped, patience = False, limits.seconds(steps[index]) + GRACE_SECONDS
                try:
                    line = report.line(min(end, time.monotonic() + patience))
                    result = _result(steps[index], line, limits)
                except Stopped as stop:
                    result, stopped = Result(None, stop.args[1], stop.args[0]), True
                if index >= done or stopped:
                    results[index : index + 1] = [result]
                if stopped or result.trouble == TIMEOUT:
                    skipped.add(index)
                if stopped:
                    break
    unrun = Result(None, "It was not run, because too many earlier cells had to be stopped.", DIED)
    return results + [unrun] * (len(steps) - len(results))
