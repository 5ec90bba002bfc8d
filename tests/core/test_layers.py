"""Imports point one way, and importing the package loads nothing heavy."""

import ast
import doctest
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import linreg_teach as lt

ROOT = Path(lt.__file__).parent
#: Anything else is the core, at level 0. A layer may import itself and lower levels.
LEVELS = {"datasets": 1, "notebook": 1, "plots": 2, "verify": 3, "course": 4, "cli": 5}


def imports(path):
    """The top-level parts of the package that a file imports, anywhere in it."""
    package = ".".join(path.relative_to(ROOT.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        yield from (name.split(".")[1] for name in names if name.startswith("linreg_teach."))


def test_imports_point_down_and_never_in_a_circle():
    graph = {}
    for path in ROOT.rglob("*.py"):
        part = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for target in set(imports(path)) - {part}:
            assert LEVELS.get(target, 0) <= LEVELS.get(part, 0), f"{path} imports {target}"
            graph.setdefault(part, set()).add(target)
    assert "model" in graph["fitting"]
    TopologicalSorter(graph).prepare()


def test_a_fit_from_arrays_loads_nothing_heavy():
    code = "import sys, linreg_teach as lt; repr(lt.ols([1, 2, 4], [1, 3, 2])); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"matplotlib", "sympy", "IPython", "nbformat", "formulaic", "scipy.stats"}
    assert not heavy & set(loaded.stdout.split())


def test_public_names_are_documented():
    assert all(getattr(lt, name).__doc__ for name in lt.__all__)


@pytest.mark.parametrize("function", [lt.ols, lt.simulate])
def test_examples_in_docstrings(function):
    (example,) = doctest.DocTestFinder().find(function, globs={"lt": lt})
    assert doctest.DocTestRunner().run(example).failed == 0
