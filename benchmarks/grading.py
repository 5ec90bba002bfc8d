"""Time `linreg-teach grade` against `nbgrader autograde` in one run, and print a Markdown table.

    python -m venv /tmp/nbgrader
    /tmp/nbgrader/bin/pip install nbgrader .
    python benchmarks/grading.py --nbgrader /tmp/nbgrader

Both graders get the same students, questions and answer code, and every third student leaves one
exercise blank. nbgrader cannot give each student their own numbers, so its class shares one set.
Both must award the same scores, or the run stops. Setting up is not timed.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from linreg_teach.course.assignment import Assignment, Copy
from linreg_teach.course.notebooks import TAG, Cell, cell, notebook_text
from linreg_teach.course.parts import Part
from linreg_teach.course.storage import write

#: A homework with the usual mix, which between them load NumPy, SciPy, pandas and SymPy.
EXERCISES = [
    "model-design-matrix",
    "model-chance-of-a-response",
    "model-draw-responses",
    "model-linear-summary",
    "model-same-moments",
    "model-penguin-spread",
]
OURS = [sys.executable, "-m", "linreg_teach.cli"]


def run(command: list[Any], folder: Path) -> float:
    """Run a command, with its own environment's Python first on the path, and time it."""
    path = f"{Path(command[0]).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "OPENBLAS_NUM_THREADS": "1"}
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - began


def answered(copy: Copy, number: int) -> list[Cell]:
    blank = EXERCISES[0] if number % 3 == 2 else None
    pairs = zip(copy.handout, copy.solved, strict=True)
    return [given if given["metadata"][TAG]["exercise"] == blank else done for given, done in pairs]


def assertion(part: Part) -> str:
    """The plain test that an nbgrader user would write for this part."""
    if part.kind == "expression":
        return f"assert isinstance({part.name}, sp.Basic)"  # less work than our proof of equality
    if part.kind == "function":
        calls = zip(part.probes, part.expected["calls"], strict=True)
        return "\n".join(f"assert np.allclose({part.name}(*{p}), {value})" for p, value in calls)
    if part.kind == "choice":
        return f"assert {part.name} == {part.expected!r}"
    return f"assert np.allclose({part.name}, {part.expected}, atol={part.rule['atol']})"


def for_nbgrader(copy: Copy, cells: list[Cell]) -> str:
    """The notebook with nbgrader's metadata, and a test cell for each part in place of ours."""
    made: list[Cell] = []

    def add(kind: str, source: str, **flags: Any) -> None:
        about = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        about |= {"grade_id": f"cell{len(made)}"} | flags  # type: ignore[arg-type]
        made.append(cell(kind, source, "", "") | {"metadata": {"nbgrader": about}})

    questions = {question.id: question for question in copy.questions}
    for ours in cells:
        exercise, role = (ours["metadata"][TAG][key] for key in ("exercise", "role"))
        if role == "check":
            for part in questions[exercise].parts:
                if part.kind != "written":
                    add("code", assertion(part), grade=True, locked=True, points=part.points)
        elif role == "given":
            add("code", questions[exercise].given if exercise else "import numpy as np")
        else:
            add(ours["cell_type"], ours["source"], solution=role == "answer")
    return notebook_text(made)


def scores(path: Path) -> dict[str, float]:
    with path.open(newline="") as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def prepare(folder: Path, students: list[str], nbgrader: Path) -> None:
    write(folder / "hw1.toml", f'name = "hw1"\nexercises = {json.dumps(EXERCISES)}')
    write(folder / "roster.csv", "student_id,name\n" + "".join(f"{s},{s}\n" for s in students))
    run([*OURS, "assign", "hw1.toml", "--roster", "roster.csv", "--out", "hw1"], folder)
    assignment = Assignment.load(folder / "hw1")
    shared = assignment.copy(students[0])
    write(folder / "source/hw1/hw1.ipynb", for_nbgrader(shared, shared.solved))
    run([nbgrader, "generate_assignment", "hw1"], folder)
    for number, student in enumerate(students):
        own = notebook_text(answered(assignment.copy(student), number))
        write(folder / "handed-in" / f"{student}.ipynb", own)
        theirs = for_nbgrader(shared, answered(shared, number))
        write(folder / "submitted" / student / "hw1/hw1.ipynb", theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--nbgrader", type=Path, required=True, help="a venv that has nbgrader")
    parser.add_argument("--students", type=int, default=120)
    args = parser.parse_args()
    nbgrader = args.nbgrader.resolve() / "bin" / "nbgrader"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder, [f"s{number:03}" for number in range(args.students)], nbgrader)
        grade = [*OURS, "grade", "hw1", "handed-in", "--out"]
        seconds = {
            "nbgrader autograde": run([nbgrader, "autograde", "hw1"], folder),
            "linreg-teach grade": run([*grade, "all"], folder),
            "linreg-teach grade --jobs 1": run([*grade, "one", "--jobs", "1"], folder),
        }
        run([nbgrader, "export"], folder)
        awarded = [scores(folder / where / "grades.csv") for where in (".", "all", "one")]
    if not awarded[0] == awarded[1] == awarded[2]:
        sys.exit(f"The graders disagree: {awarded}")
    print(f"{args.students} submissions, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Grader | Seconds | Submissions a minute | Against nbgrader |\n|---|---|---|---|")
    for grader, taken in seconds.items():
        ratio = seconds["nbgrader autograde"] / taken
        print(f"| `{grader}` | {taken:.1f} | {60 * args.students / taken:.0f} | {ratio:.1f} × |")


if __name__ == "__main__":
    main()
