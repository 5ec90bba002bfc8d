"""Test exercises as students would meet them: right answers in other forms, and wrong ones."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from linreg_teach.course.compare import columns, numeric
from linreg_teach.course.exercise import Exercise, code_in
from linreg_teach.course.judge import judge
from linreg_teach.course.parts import Part
from linreg_teach.course.problem import (
    Problem,
    book_problem,
    draw,
    require_distinct_mistakes,
    run,
    set_up,
)
from linreg_teach.errors import LinregError


def _other_bases(array: np.ndarray, rule: dict) -> Iterator[tuple[str, Any]]:
    if rule["up_to"] == "order":
        yield "in reverse order", array.ravel()[::-1].reshape(array.shape)
    elif rule["up_to"]:
        yield "with the other sign", -array
    if rule["up_to"] in ("scale", "span") and not rule["orthonormal"]:
        yield "rescaled", 3 * array
    if rule["up_to"] == "span":
        size = columns(array).shape[1]
        yield "in another basis", columns(array) @ np.linalg.qr(np.eye(size) + 1).Q


def _equivalents(part: Part, value: Any) -> Iterator[tuple[str, Any]]:
    """The solution's answer, and other ways in which a student might give it."""
    yield "as the solution gives it", value
    if part.kind == "function":
        yield "returning lists", lambda *args: _as_lists(value(*args))
    elif part.kind == "expression" and part.rule["longest"] is None:
        import sympy

        yield "expanded", sympy.expand(value)
        if isinstance(value, sympy.MatrixExpr):
            yield "transposed twice", sympy.Transpose(value.T)
    elif part.kind == "choice":
        yield "retyped", f" {value.upper()} " if isinstance(value, str) else _as_lists(value)
    elif (array := numeric(part.expected)) is not None:
        yield "as a list", array.tolist()
        yield "as an array", array
        if array.ndim == 1:
            yield "as a column", array[:, None]
        if array.ndim in (1, 2):
            yield "in pandas", pd.Series(array) if array.ndim == 1 else pd.DataFrame(array)
        if part.kind == "array":
            yield from _other_bases(array, part.rule)
            if part.rule["rounding"]:
                yield "rounded", np.vectorize(lambda v: float(f"{v:.3g}"), otypes=[float])(array)


def _as_lists(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_as_lists(entry) for entry in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _part_faults(problem: Problem, part: Part) -> Iterator[str]:
    for form, value in _equivalents(part, problem.scope[part.name]):
        if (verdict := judge(part, part.capture(value))).outcome != "right":
            yield f"`{part.name}` {form} is rejected: {verdict.message}"
    for blank in (..., None, "", lambda *args: None):
        if judge(part, part.capture(blank)).outcome == "right":
            yield f"`{part.name}` accepts the blank {blank!r}"
    require_distinct_mistakes(problem.exercise, part)


def _rerun(problem: Problem, section: str, code: str) -> dict[str, Any]:
    """Run code as a student would, with random numbers of their own."""
    scope = set_up(problem.exercise, problem.numbers)
    if "rng" in scope:
        scope["rng"] = np.random.default_rng(list(problem.numbers.encode()))
    run(problem.exercise, section, code, scope)
    return scope


def _accepted(problem: Problem, scope: dict[str, Any]) -> list[str]:
    verdicts = {p.name: judge(p, p.capture(scope.get(p.name))) for p in problem.checked}
    return [name for name, verdict in verdicts.items() if verdict.outcome == "right"]


def _book_faults(book: Problem) -> Iterator[str]:
    exercise = book.exercise
    untouched = _rerun(book, "Starter", exercise.starter)
    for name in _accepted(book, untouched):
        yield f"the starter code alone earns the points for `{name}`"
    for part in book.checked:
        if not re.search(rf"\b{part.name}\b", exercise.starter):
            yield f"the starter code does not mention `{part.name}`"
    if book.checked and not any(part.mistakes for part in book.checked):
        yield "it names no typical mistake"
    if re.search(r"\{[a-z:]+\}`|^(:::|```)\{", book.prompt + book.hint + book.solution, re.M):
        yield "it uses a Sphinx role or directive, which Jupyter cannot show"
    if "default_rng" in code_in(exercise.solution):
        yield "the solution makes its own generator; make `rng` in Setup"
    if "rng" in untouched:
        accepted = _accepted(book, _rerun(book, "Solution", code_in(exercise.solution)))
        for part in book.checked:
            if part.name not in accepted:
                yield f"`{part.name}` is rejected when the solution runs with another seed"


def _copy_faults(problems: list[Problem]) -> Iterator[str]:
    """Where the values asked for are personal, a classmate's must lose points."""
    kinds = ("array", "estimate", "example")
    parts = [[part for part in q.checked if part.kind in kinds] for q in problems]
    if all(part.kind == "example" for part in parts[0]) or not problems[0].numbers:
        return
    copied = [
        all(judge(a, b.expected).outcome == "right" for a, b in zip(own, other, strict=True))
        for own, other in permutations(parts, 2)
    ]
    exact = any(part.kind == "array" for part in parts[0])
    if any(copied) if exact else all(copied):
        yield "one student's answers earn full marks for another; vary the numbers more"


def faults(exercise: Exercise, students: int = 3) -> list[str]:
    """What is wrong with an exercise, tried on the book's numbers and on some students'."""
    try:
        book = book_problem(exercise)
        others = [draw(exercise, seed) for seed in range(students if exercise.generator else 0)]
        found = [*_book_faults(book), *_copy_faults([book, *others])]
        seen: list[Part] = []
        for problem in (book, *others):
            if [(p.name, p.points) for p in problem.parts] != [
                (p.name, p.points) for p in book.parts
            ]:
                found.append("its parts or points differ between students")
            for part in problem.checked:
                if part not in seen:
                    seen.append(part)
                    found += _part_faults(problem, part)
    except LinregError as error:
        return [str(error)]
    return list(dict.fromkeys(found))


def chapter_faults(exercises: list[Exercise]) -> list[str]:
    """What is wrong with one chapter of the bank as a set."""
    rules = {
        "a chapter has 8 to 12 exercises": 8 <= len(exercises) <= 12,
        "at least 6 have no written part": sum(e.auto for e in exercises) >= 6,
        "at least 5 kinds appear": len({e.kind for e in exercises}) >= 5,
        "each difficulty appears": len({e.difficulty for e in exercises}) == 3,
        "no two share an `order`": len({e.order for e in exercises}) == len(exercises),
        "each id begins with the chapter's": all(e.id.startswith(e.chapter) for e in exercises),
    }
    return [f"expected that {rule}" for rule, holds in rules.items() if not holds]
