"""The runner of planted errors tells caught from survived, and refuses what it cannot plant."""

import shutil
import subprocess
import sys

import nbformat
import pytest

from tools import mutants

ENTRY = """
[[mutant]]
area = "toy"
file = "linreg_teach/__init__.py"
old = "{}"
new = "{}"
mistake = "a slip"
tests = ["test_toy.py"]
"""


def run(folder, *entries, expected=4):
    """Run on a toy project whose package has the name of the installed one."""
    for package in ("linreg_teach", "tools"):
        (folder / package).mkdir()
    (folder / "linreg_teach/__init__.py").write_text("tested = 2 + 2\nignored = 3 + 3\n")
    test = f"from linreg_teach import tested\ndef test():\n    assert tested == {expected}\n"
    (folder / "test_toy.py").write_text(test)
    (folder / "tools/mutants.toml").write_text("".join(ENTRY.format(*each) for each in entries))
    script = shutil.copy(mutants.__file__, folder / "tools")
    return subprocess.run([sys.executable, script], capture_output=True, encoding="utf-8")


def test_caught_and_survived_are_counted(tmp_path):
    result = run(tmp_path, ("2 + 2", "2 - 2"), ("3 + 3", "3 - 3"))
    assert result.stdout.splitlines()[-1].split() == ["toy", "1", "1", "0"]
    assert result.returncode == 1
    assert "-" not in (tmp_path / "linreg_teach/__init__.py").read_text()


def test_a_test_that_fails_anyway_catches_nothing(tmp_path):
    result = run(tmp_path, ("2 + 2", "2 - 2"), expected=5)
    assert "fails with nothing planted" in result.stderr
    assert "caught" not in result.stdout


@pytest.mark.parametrize(("old", "count"), [("n - p", 0), ("1", 2), ("x", 1)])
def test_the_old_text_must_occur_once_in_a_notebooks_code(tmp_path, old, count):
    cells = [nbformat.v4.new_markdown_cell("x, n - p"), nbformat.v4.new_code_cell("x = 1 + 1")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    faults = mutants.stale([mutants.Mutant("toy", "a.ipynb", old, "y", "a slip", [])], tmp_path)
    assert [f"found {count} times" in fault for fault in faults] == [True] * (count != 1)
