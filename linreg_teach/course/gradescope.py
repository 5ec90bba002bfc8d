"""An Otter autograder for Gradescope. This is the only module that needs Otter.

The notebook is run and judged as by ``linreg-teach grade``, from an Otter plugin. Otter then runs
a one-cell notebook that holds the verdicts, and its tests read them.
"""

import json
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from threading import Event
from typing import Any

import nbformat
from otter.generate import main as generate
from otter.plugins import AbstractOtterPlugin

from linreg_teach.course import storage
from linreg_teach.course.assignment import Assignment, manifest
from linreg_teach.course.attempt import judge_run
from linreg_teach.course.exercise import BANK
from linreg_teach.course.notebooks import cell, notebook_text
from linreg_teach.course.plan import steps_for
from linreg_teach.course.runner import Limits, run_steps
from linreg_teach.course.sandbox import PACKAGE, Bubblewrap, NoSandbox, Place, Unprotected
from linreg_teach.course.submissions import Register, files_in
from linreg_teach.errors import LinregError

_TEST = """from otter.test_files import test_case

OK_FORMAT = False
name = {label!r}


@test_case(points={points!r}, hidden=True)
def test(verdicts):
    verdict = verdicts.get(name, {{"outcome": "blank", "message": "Not graded."}})
    assert verdict["outcome"] == "right", verdict["message"]
"""
_PROJECT = """[project]
name = "linreg-teach"
version = "{version}"

[tool.setuptools.packages.find]
include = ["linreg_teach*"]

[tool.setuptools.package-data]
"*" = ["**/*"]
"""


def _requirements() -> Iterator[str]:
    """The versions with which the expected values were computed, then the package itself."""
    for requirement in metadata.requires("linreg-teach") or []:
        if "extra ==" not in requirement:
            name = re.split(r"[^\w.-]", requirement)[0]
            yield f"{name}=={metadata.version(name)}"
    yield "/autograder/source/package"


def write_autograder(assignment: Assignment) -> Path:
    """Write ``instructor/autograder.zip``. It holds expected values, but not the key."""
    parts = assignment.copy(next(iter(assignment.students))).parts
    checked = {label: part for label, part in parts.items() if part.kind != "written"}
    if not checked:
        raise LinregError("No part of this assignment is machine-checked, so Otter has no work.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for number, (label, part) in enumerate(checked.items()):
            test = _TEST.format(label=label, points=part.points)
            storage.write(scratch / "tests" / f"part{number:04}.py", test)
        config = {"plugins": [f"{__name__}.{Plugin.__name__}"], "show_hidden": True}
        storage.write(scratch / "config.json", json.dumps(config))
        storage.write(scratch / "requirements.txt", "\n".join(_requirements()))
        generate(
            tests_dir=str(scratch / "tests"),
            output_path=str(scratch / "autograder.zip"),
            config=str(scratch / "config.json"),
            requirements=str(scratch / "requirements.txt"),
            no_environment=True,
            python_version="{}.{}".format(*sys.version_info),
        )
        with zipfile.ZipFile(scratch / "autograder.zip", "a", zipfile.ZIP_DEFLATED) as archive:
            records = [manifest(assignment.folder), *map(assignment.copy_path, assignment.students)]
            for path in records:
                archive.write(path, path.relative_to(assignment.folder))
            version = metadata.version("linreg-teach")
            archive.writestr("package/pyproject.toml", _PROJECT.format(version=version))
            for path in sorted(PACKAGE.rglob("*")):
                if path.is_file() and BANK not in path.parents and path.suffix != ".pyc":
                    archive.write(path, "package" / path.relative_to(PACKAGE.parent))
        target = assignment.instructor / "autograder.zip"
        storage.write(target, (scratch / "autograder.zip").read_bytes())
    return target


def _place() -> Place:
    """Gradescope's container is the boundary there. Bubblewrap adds to it where it can run."""
    try:
        return Bubblewrap()
    except NoSandbox:
        return Unprotected()


class Plugin(AbstractOtterPlugin):
    """Otter calls `before_execution` and then `after_grading`, on one instance."""

    notice = ""

    def _verdicts(self) -> dict[str, dict[str, str]]:
        path = Path(self.submission_path)
        assignment = Assignment.load(path.parents[1] / "source")
        register = Register(assignment)
        file = register.recognise(next(files_in(path, [])))
        users = self.submission_metadata.get("users", [])
        senders = {
            register.person(*(str(user.get(key) or "") for key in ("sid", "email")))
            or register.person(str(user.get("name") or ""))
            for user in users
        } - {None}
        if file.fault or not file.by_content or not file.owner:
            reason = file.fault or f"it is not a notebook that was handed out for {assignment.name}"
            self.notice = f"Not graded, and needs review: {reason}."
            return {}
        if senders and file.owner not in senders:
            self.notice = "Not graded, and needs review: this is another student's copy."
            return {}
        copy = assignment.copy(file.owner)
        shutil.rmtree(assignment.instructor)  # Otter's own unpacked copy, made for this one run
        steps = steps_for(copy, file.cells)
        attempt = judge_run(copy, steps, run_steps(steps, _place(), Limits(), Event()))
        undecided = [k for k, v in attempt.verdicts.items() if v["outcome"] == "undecided"]
        self.notice = f"Graded as the copy of {file.owner}."
        if reasons := attempt.troubles + undecided:
            self.notice += f" Needs review: {', '.join(reasons)}."
        return attempt.verdicts

    def before_execution(self, submission: Any) -> Any:
        code = cell("code", f"verdicts = {self._verdicts()!a}", "", "given")
        return nbformat.reads(notebook_text([code]), 4)

    def after_grading(self, results: Any) -> None:
        results.set_output(self.notice)
