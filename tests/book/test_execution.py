"""Executing a notebook is repeatable, and a false formula in one fails by name."""

import json
import subprocess
import sys

import nbformat
import pytest

from linreg_teach.plots.figure import FIGURE_MIME
from tools import contents, notebooks

SOURCE = """
import matplotlib.pyplot as plt

from linreg_teach import verify
from linreg_teach.plots import show

z = verify.generator("sign").normal(size=2000)
fig, ax = plt.subplots()
ax.hist(z)
show(fig, "bell", caption="A bell.", alt="The histogram is a bell.")
verify.check_mean(1 + z, 1, wrong=0, claim="my-claim", says="the mean is 1")
"""


@pytest.fixture(scope="module")
def executed(tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / "chapter.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SOURCE)]), path)
    assert notebooks.run(path, seed=0)
    return path


def test_a_second_run_changes_nothing_and_other_seeds_are_not_saved(executed):
    first = executed.read_bytes()
    assert notebooks.run(executed, seed=0)
    assert notebooks.run(executed, seed=3)
    assert executed.read_bytes() == first
    (figure,) = contents.records(json.loads(first), FIGURE_MIME)
    assert figure["alt"] == "The histogram is a bell."


def test_a_changed_sign_fails_nbval_and_names_the_claim(executed, tmp_path):
    changed = tmp_path / "chapter.ipynb"
    changed.write_bytes(executed.read_bytes().replace(b"1 + z", b"z - 1"))
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", changed.name]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 1
    assert "Claim 'my-claim' (the mean is 1) did not pass" in result.stdout
