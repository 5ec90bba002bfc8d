"""The autograder, run by Otter itself."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytest.importorskip("otter")


def otter_run(course, notebook):
    course.hand_in(notebook, "work.ipynb")
    programs = Path(sys.executable).parent
    autograder = course.out / "instructor/autograder.zip"
    subprocess.run(
        [programs / "otter", "run", "-a", autograder, "-o", course.folder, "work.ipynb"],
        cwd=course.inbox,
        env=os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
        check=True,
    )
    results = json.loads((course.folder / "results.json").read_text())
    return results["output"], {t["name"]: t for t in results["tests"] if "score" in t}


def test_otter_grades_each_student_on_their_own_numbers(course):
    assert course.assign(["a", "b"], "--format", "otter") == 0
    with zipfile.ZipFile(course.out / "instructor/autograder.zip") as archive:
        key = (course.out / "instructor/key").read_bytes().strip()
        assert not any(key in archive.read(name) or "/bank/" in name for name in archive.namelist())
    notice, tests = otter_run(course, course.notebook("b").set("spread", "value = y.var()"))
    assert notice == "Graded as the copy of b."
    assert [(test["score"], test["max_score"]) for test in tests.values()] == [
        (1, 1),
        (0, 2),
        (4, 4),
    ]
    assert "That divides by n." in tests["spread/value"]["output"]


def test_a_classmates_notebook_is_not_graded(course):
    from linreg_teach.course.gradescope import Plugin

    course.assign(["a", "b"])
    course.hand_in(course.notebook("b"), "work.ipynb")
    course.out.rename(course.folder / "source")
    plugin = Plugin(str(course.inbox / "work.ipynb"), {"users": [{"sid": "a"}]}, {})
    assert plugin.before_execution(None).cells[0].source == "verdicts = {}"
    assert "another student's copy" in plugin.notice
