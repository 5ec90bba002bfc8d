"""Notebooks made from problems: for practice, for handing out, and solved."""

import ast
import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from linreg_teach.course import storage
from linreg_teach.course.exercise import CODE_BLOCK, Exercise, code_in
from linreg_teach.course.judge import public_shape
from linreg_teach.course.parts import Part
from linreg_teach.course.problem import Problem, book_problem
from linreg_teach.errors import listing

#: The key, in the metadata of a notebook and of its cells, under which we keep our own.
TAG = "linreg_teach"
PLACEHOLDER = "*Write your answer here.*"
IMPORTS = "import numpy as np\n\nfrom linreg_teach.course import tutor"

Cell = dict[str, Any]


def cell(kind: str, source: str, exercise: str, role: str) -> Cell:
    """A cell that knows its exercise and its role, wherever it is moved."""
    made = {
        "cell_type": kind,
        "metadata": {TAG: {"exercise": exercise, "role": role}},
        "source": source,
    }
    return made | {"execution_count": None, "outputs": []} if kind == "code" else made


def plural(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'s' * (count != 1)}"


def left_alone(paths: list[Path]) -> str:
    """What to say about notebooks that `write_notebook` would not replace."""
    return (
        f"Not replaced, since someone has worked in {'it' if len(paths) == 1 else 'them'}: "
        f"{listing(paths, '')}. For a fresh copy, move the file away and run this again."
    )


def given_code(problem: Problem) -> str:
    """The code that defines what the student is given."""
    return "\n\n".join(filter(None, [problem.numbers, problem.exercise.setup]))


def written_heading(name: str) -> str:
    return f"**Your {name.replace('_', ' ')}**"


def _data_source(problem: Problem) -> str:
    exercise = problem.exercise
    pieces = [f"# {exercise.id}: given. Run this cell as it is.", problem.numbers]
    if exercise.public and problem.numbers and problem.checked:
        nodes = ast.parse(problem.numbers).body
        names = [ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)]
        pieces.append(f'tutor.start("{exercise.id}", {", ".join(f"{n}={n}" for n in names)})')
    gap = "\n" * bool(problem.numbers and exercise.setup)
    return "\n".join(filter(None, [*pieces, gap + exercise.setup]))


def _form(part: Part) -> Any:
    if part.kind in ("function", "expression", "choice"):
        return part.kind
    shape = public_shape(part)
    return "array" if shape is None else shape


def _check_source(problem: Problem, strict: bool) -> str:
    if problem.exercise.public:
        return f'tutor.check("{problem.exercise.id}"{", strict=True" * strict})'
    return f"tutor.check_form({', '.join(f'{p.name}={_form(p)!r}' for p in problem.checked)})"


def _folded(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


def shown(markdown: str) -> str:
    """A section's Markdown as any renderer understands it."""
    return CODE_BLOCK.sub(lambda block: f"```python\n{block['code']}```", markdown)


def problem_cells(
    problem: Problem, number: int, *, solved: bool = False, strict: bool = False
) -> Iterator[Cell]:
    """Prompt, given code, answer, check and written answers, as far as the exercise has them."""
    exercise = problem.exercise
    about = f"{exercise.label} · {plural(problem.points, 'point')} · data: {exercise.data}"
    text = [f"## {number}. {exercise.title}", f"*{about}*", problem.prompt]
    text.append(_folded("Hint", problem.hint))
    yield cell("markdown", "\n\n".join(text), exercise.id, "prompt")
    if exercise.setup or (problem.numbers and exercise.starter):
        yield cell("code", _data_source(problem), exercise.id, "given")
    code = code_in(exercise.solution, plots=True) if solved else exercise.starter
    if exercise.starter:
        yield cell("code", f"# {exercise.id}: your answer\n{code}", exercise.id, "answer")
    if problem.checked:
        yield cell("code", _check_source(problem, strict), exercise.id, "check")
    for part in problem.parts:
        if part.kind == "written":
            answer = shown(problem.solution) if solved else PLACEHOLDER
            source = f"{written_heading(part.name)}\n\n{answer}"
            yield cell("markdown", source, exercise.id, f"written:{part.name}")


def _fingerprint(cells: list[Cell]) -> str:
    return storage.digest([(made["cell_type"], "".join(made["source"])) for made in cells])


def notebook_text(cells: Iterable[Cell], metadata: dict[str, Any] | None = None) -> str:
    """A notebook's JSON. The same cells always give the same bytes."""
    numbered = [
        made | {"id": f"cell-{index}", "source": made["source"].splitlines(keepends=True)}
        for index, made in enumerate(cells)
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    ours = (metadata or {}) | {"cells": _fingerprint(numbered)}
    notebook = {
        "cells": numbered,
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}, TAG: ours},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def _untouched(path: Path) -> bool:
    """Whether we wrote this notebook, and its cells still say what they said then."""
    try:
        notebook = json.loads(path.read_bytes())
        return bool(notebook["metadata"][TAG]["cells"] == _fingerprint(notebook["cells"]))
    except (ValueError, LookupError, TypeError):
        return False


def write_notebook(path: Path, text: str) -> bool:
    """Write a notebook and return True, unless the file there holds someone's work."""
    if path.exists() and not _untouched(path):
        return False
    storage.write(path, text)
    return True


def practice_notebook(problems: list[Problem], *, solved: bool = False) -> str:
    """One chapter's exercises. A solved notebook raises if any of its checks fails."""
    welcome = (
        f"# Exercises: {problems[0].exercise.chapter}\n\n"
        "Run the cells in order, and replace each `...` with your answer. The `tutor.check` cell "
        "under it says at once whether you are right; three significant digits are enough. "
        "The worked solutions are at the end of the chapter."
    )
    cells = [cell("markdown", welcome, "", "prompt"), cell("code", IMPORTS, "", "given")]
    for number, problem in enumerate(problems, 1):
        cells += problem_cells(problem, number, solved=solved, strict=solved)
    return notebook_text(cells)


def write_practice(
    exercises: Iterable[Exercise], out: Path, *, solved: bool = False
) -> dict[Path, bool]:
    """Write ``CHAPTER-exercises.ipynb``, or ``CHAPTER-solved.ipynb``, for each chapter.

    Returns each path, and whether it was written. One that has been worked in is left alone.
    """
    written = {}
    for chapter, group in groupby(exercises, lambda exercise: exercise.chapter):
        path = out / f"{chapter}-{'solved' if solved else 'exercises'}.ipynb"
        text = practice_notebook([book_problem(exercise) for exercise in group], solved=solved)
        written[path] = write_notebook(path, text)
    return written
