"""Where student code runs: a fresh bubblewrap that holds Python, its packages and nothing else."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from linreg_teach.course.exercise import BANK
from linreg_teach.course.tutor import GRADING
from linreg_teach.errors import LinregError

PACKAGE = BANK.parents[1]
DISK_BYTES = 256_000_000
MAX_THREADS = 256

_INSIDE = Path("/opt/grader") / PACKAGE.name
_BUILD = PACKAGE.parent / "_build"  # in a checkout, the built book with its solutions
_SYSTEM = """
    /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib /bin /lib /lib64
    /etc/ld.so.cache /etc/alternatives /etc/fonts /etc/localtime /etc/matplotlibrc
""".split()  # noqa: SIM905
_ISOLATION = """
    --unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session
    --hostname grader
""".split()  # noqa: SIM905
_QUIET = {
    GRADING: "1",
    "LANG": "C.UTF-8",
    "MPLBACKEND": "Agg",
    "PIP_NO_INDEX": "1",
    "MALLOC_ARENA_MAX": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


def _font_lists() -> list[Path]:
    """Matplotlib's cache of fonts, which each notebook would otherwise have to build again."""
    import matplotlib.font_manager

    return list(Path(matplotlib.get_cachedir()).glob("fontlist-*.json"))


def compile_kernel() -> None:
    """The sandbox cannot save bytecode. If the installer saved none, as with uv, save it now."""
    spec = find_spec("ipykernel")
    if spec and spec.cached and not Path(spec.cached).exists():
        imports = "import ipykernel.kernelapp, nbclient"
        subprocess.run([sys.executable, "-P", "-c", imports], capture_output=True)


def _environment(home: Path) -> dict[str, str]:
    return _QUIET | {"HOME": str(home), "TMPDIR": str(home), "MPLCONFIGDIR": str(home / ".fonts")}


class Unprotected:
    """No sandbox: a temporary folder and the limits, but the instructor's own rights."""

    threads = 0

    def __init__(self) -> None:
        if not hasattr(os, "fork"):
            raise LinregError("Grading needs Linux or macOS. On Windows, use WSL 2.")
        self._fonts = _font_lists()

    def command(self, scratch: Path) -> tuple[list[str], dict[str, str]]:
        """The command and environment that start the driver in an empty folder."""
        (scratch / ".fonts").mkdir()
        for fonts in self._fonts:
            shutil.copy(fonts, scratch / ".fonts")
        paths = {"PATH": os.environ.get("PATH", os.defpath)}
        paths["PYTHONPATH"] = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
        driver = str(PACKAGE / "course" / "driver.py")
        return [sys.executable, "-P", driver], _environment(scratch) | paths


def _libraries() -> list[Path]:
    """The entries of the import path that hold the standard library or installed packages."""
    base = Path(sys.base_prefix).resolve()
    return [
        path
        for path in dict.fromkeys(Path(entry).resolve() for entry in sys.path)
        if path.is_relative_to(base / sys.platlibdir)
        or path.name in ("site-packages", "dist-packages")
        or any(path.glob("*.dist-info"))
    ]


def _mounts(hidden: Iterable[Path]) -> list[str]:
    base, python = Path(sys.base_prefix).resolve(), Path(sys.executable).resolve()
    shown = [*map(Path, _SYSTEM), base / "lib", base / "lib64", python, *_libraries()]
    # Each place inside, and the real one that it shows.
    views = {path: path.resolve() for path in shown if path.exists()} | {_INSIDE: PACKAGE}
    views = {
        place: real
        for place, real in views.items()
        if not any(parent in views for parent in place.parents)
    }
    banks = [
        bank
        for real in views.values()
        for pattern in ("", "*-packages/", "python*/*-packages/")
        for bank in real.glob(pattern + BANK.relative_to(PACKAGE.parent).as_posix())
    ]
    secrets = {path.resolve() for path in [BANK, *banks, _BUILD, *hidden] if path.exists()}
    arguments = [
        word for place, real in views.items() for word in ("--ro-bind", str(real), str(place))
    ]
    for place, real in views.items():
        within = {secret for secret in secrets if secret.is_relative_to(real)}
        for secret in sorted(s for s in within if within.isdisjoint(s.parents)):
            at = str(place / secret.relative_to(real))
            empty = ["--tmpfs", at, "--remount-ro", at]
            arguments += empty if secret.is_dir() else ["--ro-bind", os.devnull, at]
    # There is no /proc, but the loader finds a relocatable Python's libraries through this link.
    return [*arguments, "--symlink", str(python), "/proc/self/exe"]


class Bubblewrap:
    """Only listed folders are shown. Any of ``hidden`` that lies inside one is covered up."""

    def __init__(self, hidden: Iterable[Path] = ()) -> None:
        if not (program := shutil.which("bwrap")):
            raise _refusal("bubblewrap is not installed")
        compile_kernel()
        self._command = [program, *_ISOLATION, *_mounts([*hidden, Path.home()]), "--dev", "/dev"]
        for writable in ("/tmp/work", "/dev/shm"):
            self._command += ["--size", str(DISK_BYTES), "--tmpfs", writable]
        for fonts in _font_lists():
            self._command += ["--ro-bind", str(fonts), f"/tmp/work/.fonts/{fonts.name}"]
        self._command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp/work"]
        self._command += [str(Path(sys.executable).resolve()), "-P"]
        self._environment = _environment(Path("/tmp/work")) | {
            "PATH": "/usr/bin:/bin",
            "PYTHONHOME": str(Path(sys.base_prefix).resolve()),
            "PYTHONPATH": os.pathsep.join(map(str, [_INSIDE.parent, *_libraries()])),
        }
        # Before Linux 5.14 this limit also counts the instructor's own processes.
        linux = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
        self.threads = MAX_THREADS if linux >= (5, 14) else 0
        trial = subprocess.run(
            [*self._command, "-c", ""], env=self._environment, capture_output=True, text=True
        )
        if trial.returncode:
            raise _refusal(f"bubblewrap cannot start ({trial.stderr.strip()})")

    def command(self, scratch: Path) -> tuple[list[str], dict[str, str]]:
        return [*self._command, str(_INSIDE / "course" / "driver.py")], self._environment


class NoSandbox(LinregError):
    """This machine cannot confine student code."""


def _refusal(reason: str) -> NoSandbox:
    return NoSandbox(
        f"There is no sandbox for student code: {reason}. On Linux, install bubblewrap 0.8 or "
        "later. Or pass --no-sandbox, which lets that code read and change your files."
    )


Place = Bubblewrap | Unprotected
