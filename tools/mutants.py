"""Plant the errors of mutants.toml one at a time, in a copy of the tree, and count those caught."""

import argparse
import importlib
import json
import multiprocessing
import os
import re
import shutil
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

# Nothing of the project is imported here, so that each run of pytest imports the copy afresh.
ROOT = Path(__file__).resolve().parent.parent
LIST = Path(__file__).with_suffix(".toml")
IGNORED = shutil.ignore_patterns(".*", "_build", "__pycache__", "*.egg-info", "practice")
PRELOADED = ("formulaic", "matplotlib.pyplot", "pandas", "scipy.stats", "sympy")
SECONDS = 900  # for one run of pytest


@dataclass(frozen=True)
class Mutant:
    """One planted error. ``equivalent`` says why it changes no result, if that is so."""

    area: str
    file: str
    old: str
    new: str
    mistake: str
    tests: list[str]
    equivalent: str = ""

    def __str__(self) -> str:
        return f"{self.area}: {self.file}: {self.mistake}"

    def planted(self, root: Path) -> str:
        """The text of the file with the error in it. Of a notebook, only the code is searched."""
        text = (root / self.file).read_text("utf-8")
        if not self.file.endswith(".ipynb"):
            return self._replaced([text])[0]
        notebook = json.loads(text)
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        sources = self._replaced(["".join(cell["source"]) for cell in cells])
        for cell, source in zip(cells, sources, strict=True):
            cell["source"] = source
        return json.dumps(notebook)

    def _replaced(self, texts: list[str]) -> list[str]:
        if (count := sum(text.count(self.old) for text in texts)) != 1:
            raise ValueError(f"{self}: the old text is found {count} times, and not once")
        return [text.replace(self.old, self.new) for text in texts]


def read(path: Path = LIST) -> list[Mutant]:
    return [Mutant(**entry) for entry in tomllib.loads(path.read_text("utf-8"))["mutant"]]


def stale(mutants: Sequence[Mutant], root: Path) -> list[str]:
    """Why each entry that no longer fits the tree cannot be planted."""
    faults = []
    for mutant in mutants:
        try:
            mutant.planted(root)
        except (ValueError, FileNotFoundError) as error:
            faults.append(str(error))
    return faults


def _pytest(copy: Path, tests: Sequence[str], log: Path) -> None:
    os.chdir(copy)
    os.environ["PYTHONPATH"] = str(copy)  # for kernels and other subprocesses
    sys.path.insert(0, str(copy))
    sys.modules.pop("tools", None)
    with log.open("w") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    options = ["-xq", "--tb=short", "--color=no", "--nbval", "--nbval-current-env"]
    sys.exit(pytest.main([*options, *tests]))


def failure(copy: Path, tests: Sequence[str]) -> str | None:
    """The first of the tests to fail in the copy, if any. A run that breaks down is no failure."""
    log = copy / "pytest.log"
    process = multiprocessing.get_context("fork").Process(target=_pytest, args=(copy, tests, log))
    process.start()
    process.join(SECONDS)
    process.kill()
    process.join()
    output = log.read_text("utf-8")
    if process.exitcode == pytest.ExitCode.OK:
        return None
    first = re.search(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", output, re.MULTILINE)
    if process.exitcode != pytest.ExitCode.TESTS_FAILED or first is None:
        sys.exit(f"{output}\npytest broke down or ran out of time on {' '.join(tests)}.")
    return first[1] + (" (stored output)" if "Cell outputs differ" in output else "")


def require_sound(copy: Path, tests: Sequence[str]) -> None:
    """Stop unless the tests pass with nothing planted, and they and kernels import the copy."""
    probe = f"import linreg_teach\nassert linreg_teach.__file__.startswith({str(copy)!r})\n"
    (copy / "test_probe.py").write_text(f"def test_probe():\n    exec({probe!r})\n", "utf-8")
    cell = nbformat.v4.new_code_cell(probe, execution_count=1)
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), copy / "probe.ipynb")
    if failed := failure(copy, ["test_probe.py", "probe.ipynb", *tests]):
        sys.exit(f"{failed} fails with nothing planted.")


def catcher(mutant: Mutant, copy: Path) -> str | None:
    """The test that fails with the error planted, if any. The file is then put back."""
    path = copy / mutant.file
    original = path.read_bytes()
    path.write_text(mutant.planted(copy), "utf-8")
    try:
        return failure(copy, mutant.tests)
    finally:
        path.write_bytes(original)


def measure(mutants: Sequence[Mutant], copy: Path) -> Counter[tuple[str, str]]:
    """Report on each error as it is tried, and count the outcomes by area."""
    counts: Counter[tuple[str, str]] = Counter()
    for mutant in mutants:
        if mutant.equivalent:
            outcome, detail = "equivalent", mutant.equivalent
        elif test := catcher(mutant, copy):
            outcome, detail = "caught", test
        else:
            outcome, detail = "survived", " ".join(mutant.tests)
        counts[mutant.area, outcome] += 1
        print(f"{outcome:10} {mutant}\n{'':10} {detail}", flush=True)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mutants", description=__doc__)
    parser.add_argument("words", nargs="*", help="only entries with one in area, file or mistake")
    parser.add_argument("--check", action="store_true", help="only see that each entry applies")
    arguments = parser.parse_args()
    mutants = [m for m in read() if any(word in str(m) for word in arguments.words or [""])]
    if not mutants:
        parser.error("no entry matches")
    if faults := stale(mutants, ROOT):
        sys.exit("\n".join(faults))
    if arguments.check:
        print(f"All {len(mutants)} entries apply.")
        return 0

    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    for name in PRELOADED:  # once here, and not in every fork
        importlib.import_module(name)
    sys.dont_write_bytecode = True  # a quick edit of the same length would leave it stale
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT, Path(folder).resolve() / "tree", ignore=IGNORED)
        require_sound(copy, sorted({test for mutant in mutants for test in mutant.tests}))
        counts = measure(mutants, copy)

    outcomes = ("caught", "survived", "equivalent")
    print(f"\n{'':10}", *(f"{outcome:>10}" for outcome in outcomes))
    for area in dict.fromkeys(mutant.area for mutant in mutants):
        print(f"{area:10}", *(f"{counts[area, outcome]:10}" for outcome in outcomes))
    return int(any(outcome == "survived" for _, outcome in counts))


if __name__ == "__main__":
    sys.exit(main())
