"""The program inside the sandbox: it runs one notebook's steps with nbclient.

It reads a job from standard input and prints one line of JSON for each step. The kernel is forked
from this process, which saves starting a second interpreter. This file is run by its path and
imports nothing from the package. Nothing that it prints is trusted.
"""

import asyncio
import contextlib
import gc
import json
import os
import resource
import runpy
import signal
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, TextIO

HOOKS = "linreg_teach_hooks"
MAX_ANSWER_CHARACTERS = 5_000_000
FORMAT_CHECKERS = ["rfc3987_syntax", "rfc3987", "rfc3986_validator", "isoduration"]
PORTS = {
    f"{name}_port": n for n, name in enumerate(["shell", "iopub", "stdin", "control", "hb"], 1)
}


def limit(job: dict[str, Any]) -> None:
    limits = {
        resource.RLIMIT_AS: job["memory"],
        resource.RLIMIT_FSIZE: job["disk"],
        resource.RLIMIT_CORE: 0,
    }
    if job["threads"]:
        limits[resource.RLIMIT_NPROC] = job["threads"]
    for kind, most in limits.items():
        with contextlib.suppress(ValueError):  # already lower, or not offered by this system
            resource.setrlimit(kind, (most, most))


def silence() -> None:
    """Whatever a notebook prints is discarded at its source."""
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)


def serve(folder: Path, started: int) -> NoReturn:
    """Become the kernel, and say so on the descriptor ``started``."""
    from ipykernel.kernelapp import IPKernelApp
    from traitlets.config import Config

    capture = runpy.run_path(str(Path(__file__).with_name("plain.py")))["capture"]
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.xmode = "Minimal"
    config.InteractiveShell.ast_node_interactivity = "none"
    config.IPKernelApp.outstream_class = None
    config.IPKernelApp.parent_handle = os.getppid()
    app: Any = IPKernelApp.instance(config=config, connection_file=str(folder / "kernel.json"))
    app.initialize([])
    scope = app.shell.user_ns

    def collect(name: str, kind: str, probes: list[str]) -> None:
        plain = capture(scope.get(name), kind, probes)
        if isinstance(plain, dict) and "expression" in plain:
            plain["text"] = str(scope[name])  # for a person to read; it is never parsed
        answer = json.dumps(plain)
        if len(answer) > MAX_ANSWER_CHARACTERS:
            answer = json.dumps({"unreadable": "too large"})
        (folder / "answer").write_text(answer)

    def forget(names: list[str]) -> None:
        for name in names:
            scope.pop(name, None)

    idle = lambda *args, **kwargs: None
    tutor = SimpleNamespace(start=idle, check=idle, check_form=idle)
    for magic in ("pip", "conda", "matplotlib"):  # there is no network, and no screen
        app.shell.register_magic_function(idle, "line", magic)
    scope.update(exit=sys.exit, quit=sys.exit, tutor=tutor)
    sys.modules[HOOKS] = SimpleNamespace(collect=collect, forget=forget)  # type: ignore[assignment]
    silence()
    os.close(started)
    gc.freeze()
    gc.set_threshold(50_000)  # the notebook's own imports are still to come
    gc.enable()
    app.start()
    os._exit(0)


def source(step: dict[str, Any]) -> str:
    hooks = f"__import__({HOOKS!r})"
    if step["part"]:
        return f"{hooks}.collect({step['part']!r}, {step['kind']!r}, {step['probes']!r})"
    return f"{hooks}.forget({step['forget']!r})\n" * bool(step["forget"]) + step["code"]


async def conduct(job: dict, folder: Path, kernel: int, started: int, report: TextIO) -> None:
    # nbformat loads jsonschema, which loads every format checker that is installed. With those
    # that JupyterLab brings, that takes longer than many notebooks, and nothing is validated here.
    sys.modules.update(dict.fromkeys(FORMAT_CHECKERS))  # type: ignore[arg-type]
    from jupyter_client.asynchronous import AsyncKernelClient
    from nbclient import NotebookClient
    from nbformat import from_dict

    class Client(NotebookClient):
        def output(self, *args: Any) -> None:
            """Keep no pictures or tables."""

        async def _async_check_alive(self) -> None:
            """The kernel's death ends this process: see `follow`."""

    def replied(execute_reply: dict, **_: Any) -> None:
        content = execute_reply["content"]
        if content["status"] == "error":
            line["error"] = f"{content.get('ename')}: {content.get('evalue')}"[:300]

    def interrupt() -> None:
        line["timeout"] = True
        os.kill(kernel, signal.SIGINT)

    cell = from_dict({"cell_type": "code", "metadata": {}, "source": ""})
    client = Client(from_dict({"cells": [cell], "metadata": {}}), allow_errors=True)
    client.on_cell_executed, client.record_timing = replied, False
    os.read(started, 1)
    client.kc = channels = AsyncKernelClient(connection_file=str(folder / "kernel.json"))
    channels.load_connection_file()
    channels.start_channels(stdin=False, hb=False, control=False)
    channels.allow_stdin = False
    while not await channels.iopub_channel.msg_ready():  # until our subscription has arrived
        await channels.kernel_info(reply=True)
    print("\nready", file=report, flush=True)
    silence()
    gc.enable()
    for step in job["steps"]:
        line: dict[str, Any] = {}
        cell.source = source(step)
        timer = asyncio.get_running_loop().call_later(step["seconds"], interrupt)
        await client.async_execute_cell(cell, 0, store_history=False)
        timer.cancel()
        if step["part"] and not line:
            line["answer"] = json.loads((folder / "answer").read_text())
        print(json.dumps(line), file=report, flush=True)


def follow(kernel: int) -> NoReturn:
    """End when the kernel does. The grader then starts again without the fatal step."""
    os.waitpid(kernel, 0)
    os._exit(1)


def main() -> None:
    gc.disable()  # imports make many objects and no garbage
    job = json.load(sys.stdin)
    limit(job)
    # The debugger and the completer are slow to load, and nobody is here to use them.
    sys.modules.update(debugpy=None, jedi=None)  # type: ignore[call-overload]
    import jupyter_client.session  # noqa: F401 - once, for both processes

    folder = Path(tempfile.mkdtemp())
    connection = {"transport": "ipc", "ip": str(folder / "k"), "key": os.urandom(16).hex()}
    (folder / "kernel.json").write_text(json.dumps(connection | PORTS))
    waiting, started = os.pipe()
    if (kernel := os.fork()) == 0:
        serve(folder, started)
    os.close(started)
    threading.Thread(target=follow, args=[kernel], daemon=True).start()
    asyncio.run(conduct(job, folder, kernel, waiting, os.fdopen(os.dup(1), "w")))
    os._exit(0)


if __name__ == "__main__":
    main()
