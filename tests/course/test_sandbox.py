"""What student code can and cannot reach. Every target is one that the test sets up or ships."""

import shutil
import socket
import sys
from threading import Event

import pytest

from linreg_teach.course import storage
from linreg_teach.course.exercise import BANK
from linreg_teach.course.plan import Step
from linreg_teach.course.runner import Limits, run_steps
from linreg_teach.course.sandbox import PACKAGE, Bubblewrap, Unprotected, compile_kernel

TRY = """
import os, socket, importlib.util
def works(action):
    try:
        return bool(action())
    except (OSError, KeyError):
        return False
"""


def tried(place, actions):
    code = TRY + f"value = [works(lambda: eval(action)) for action in {list(actions.values())}]"
    steps = [Step("", code), Step("", part="value", kind="array")]
    ran, collected = run_steps(steps, place, Limits(120), Event())
    assert not ran.error
    return {name for name, worked in zip(actions, collected.answer, strict=True) if worked}


def test_what_is_in_reach_without_the_sandbox_is_not_with_it(course, sandbox, monkeypatch):
    course.assign(["a"])
    course.hand_in(course.notebook("a"), "a.ipynb")
    # A folder of packages is shown, so these two need covering up.
    site = course.folder / "site-packages"
    shutil.copytree(course.folder / "private", site / "private")
    shutil.copytree(BANK / "model", site / "linreg_teach/course/bank/model")
    monkeypatch.setattr(sys, "path", [*sys.path, str(site)])
    (home := course.folder / "home").mkdir()
    (home / "diary").write_text("x")
    monkeypatch.setenv("HOME", str(home))
    with socket.create_server(("127.0.0.1", 0)) as server:
        files = {
            "key": course.out / "instructor/key",
            "solution": course.out / "instructor/solutions/a/hw1.ipynb",
            "private": course.folder / "private/total.md",
            "private among packages": site / "private/total.md",
            "submission": course.inbox / "a.ipynb",
            "home": home / "diary",
            "bank": BANK / "model/model-two-truths.md",
            "installed bank": site / "linreg_teach/course/bank/model/model-two-truths.md",
            "checkout": __file__,
        }
        actions = {name: f"open({str(path)!r}).read()" for name, path in files.items()}
        actions["network"] = f"socket.create_connection({server.getsockname()}, 5)"
        actions["write"] = f"open({str(site / 'new')!r}, 'w')"
        actions["scratch"] = "open('notes', 'w')"
        assert tried(Unprotected(), actions) == set(actions)
        monkeypatch.setenv("SECRET", "x")
        actions["environment"] = "os.environ['SECRET']"
        package = "os.path.dirname(importlib.util.find_spec('linreg_teach').origin)"
        actions["own bank"] = f"os.listdir({package} + '/course/bank')"
        actions["beside the package"] = f"os.listdir({package} + '/..') != [{PACKAGE.name!r}]"
        assert tried(Bubblewrap([site / "private"]), actions) == {"scratch"}


def test_the_library_works_inside_and_nothing_is_left_behind(sandbox):
    code = """
import linreg_teach as lt, matplotlib.pyplot as plt, os, sympy
from linreg_teach.verify import prove
X = sympy.MatrixSymbol("X", *sympy.symbols("n p", integer=True, positive=True))
H = X * (X.T * X).inv() * X.T
prove(H * H, H)
plt.plot([1, 2]); plt.savefig("left.png")
value = lt.ols("stack_loss ~ air_flow", lt.datasets.load("stackloss")).df_resid
"""
    place = Bubblewrap()
    results = run_steps([Step("", code), Step("", part="value")], place, Limits(120), Event())
    assert [(result.error, result.answer) for result in results] == [("", None), ("", 19)]
    assert tried(place, {"leftover": "open('left.png')"}) == set()


@pytest.mark.parametrize(
    ("code", "trouble", "message"),
    [
        (
            "import os; os.system('sleep 99 & ' * 40 + 'wait')",
            "memory",
            "processes",
        ),
        ("[open(str(n), 'wb').write(bytes(10**8)) for n in range(4)]", "", "No space"),
    ],
    ids=["processes", "disk"],
)
def test_limits(sandbox, code, trouble, message):
    (result,) = run_steps([Step("", code)], Bubblewrap(), Limits(60), Event())
    assert result.trouble == trouble
    assert message in result.error


def test_bytecode_that_an_installer_left_out_is_saved(tmp_path, monkeypatch):
    for name in ("ipykernel/__init__.py", "ipykernel/kernelapp.py", "nbclient.py"):
        storage.write(tmp_path / name, "")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    compile_kernel()
    assert len(list(tmp_path.rglob("*.pyc"))) == 3


def test_without_a_sandbox_it_refuses_unless_told(course, monkeypatch, capsys):
    course.assign(["a"])
    course.hand_in(course.notebook("a"), "a.ipynb")
    monkeypatch.setenv("PATH", str(course.inbox))
    assert course.grade() == 2
    assert "--no-sandbox" in capsys.readouterr().err
    assert not course.results.exists()
    assert course.grade("--no-sandbox") == 0
    assert course.grades() == {"a": ("7", "graded")}
