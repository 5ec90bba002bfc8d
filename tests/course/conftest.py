"""A small private homework, and the means to hand in notebooks for it."""

import csv
import json
import os
from functools import cache

import pytest

from linreg_teach.cli import main
from linreg_teach.course.sandbox import Bubblewrap, NoSandbox

SOURCE = """+++
title = "{title}"
kind = "hand"
difficulty = 1
order = 1
data = "none"
+++
## Numbers
```python
y = rng.uniform(1, 1000, 5).round(2)
```
## Prompt
The readings are $<<y>>$.
## Starter
```python
{starter}
```
## Hint
Think.
## Solution
The secret reasoning.
```python
{solution}
```
## Checks
```python
{checks}
```
"""
# Powers of two, so that a score says which parts were right. Two exercises use the name `value`.
EXERCISES = {
    "total": ("value = ...", "value = y.sum()", 'expect.number("value", points=1)'),
    "spread": (
        "value = ...",
        "value = y.var(ddof=1)",
        'expect.number("value", points=2, mistakes={"That divides by n.": y.var()})',
    ),
    "centre": (
        "def centre(v):\n    ...",
        "def centre(v):\n    return v - v.mean()",
        'expect.function("centre", points=4, probes=[(rng.normal(size=4),)])',
    ),
    "essay": ("", "pass", 'expect.written("reply", points=8, rubric="Two reasons.")'),
}


class Course:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "hw1"
        self.inbox, self.results = folder / "inbox", folder / "results"
        self.inbox.mkdir()
        (folder / "private").mkdir()
        for name, (starter, solution, checks) in EXERCISES.items():
            text = SOURCE.format(title=name, starter=starter, solution=solution, checks=checks)
            (folder / "private" / f"{name}.md").write_text(text)

    def assign(self, students, *options, exercises=("total", "spread", "centre")):
        """``students`` is a list of ids, or a roster's text."""
        if not isinstance(students, str):
            students = "student_id,name\n" + "".join(f"{s},Name {s}\n" for s in students)
        roster, homework = self.folder / "roster.csv", self.folder / "hw1.toml"
        roster.write_text(students, "utf-8")
        homework.write_text(f'name = "hw1"\nprivate = "private"\nexercises = {list(exercises)}')
        words = ["assign", homework, "--roster", roster, "--out", self.out, *options]
        return main(list(map(str, words)))

    def notebook(self, student, solved=True):
        place = "instructor/solutions" if solved else "students"
        return Notebook(json.loads((self.out / place / student / "hw1.ipynb").read_bytes()))

    def hand_in(self, notebook, name):
        (self.inbox / name).write_text(json.dumps(notebook))

    def command(self, *options, inbox=None):
        words = ["grade", self.out, inbox or self.inbox, "--out", self.results, *options]
        return list(map(str, words))

    def grade(self, *options, inbox=None):
        return main(self.command(*options, inbox=inbox))

    def rows(self, name):
        with (self.results / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def save(self, name, rows, encoding="utf-8", **dialect):
        with (self.results / name).open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, rows[0], **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def grades(self):
        return {row["student_id"]: (row["score"], row["status"]) for row in self.rows("grades.csv")}

    def page(self, name):
        return (self.results / name).read_text("utf-8")


class Notebook(dict):
    def at(self, exercise, role="answer"):
        tags = [cell["metadata"].get("linreg_teach") for cell in self["cells"]]
        return tags.index({"exercise": exercise, "role": role})

    def set(self, exercise, source, role="answer"):
        self["cells"][self.at(exercise, role)]["source"] = source
        return self

    def insert(self, index, source, kind="code"):
        self["cells"].insert(index, {"cell_type": kind, "metadata": {}, "source": source})
        return self

    def after(self, exercise, source):
        return self.insert(self.at(exercise) + 1, source)


@cache
def _no_sandbox():
    try:
        Bubblewrap()
    except NoSandbox as refusal:
        return str(refusal)


@pytest.fixture(scope="session")
def sandbox():
    if reason := _no_sandbox():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture(scope="module")
def shared_course(tmp_path_factory):
    return Course(tmp_path_factory.mktemp("course"))
