"""Instant checks in a student's notebook."""

import os
import sys
from functools import cache
from typing import Any

from linreg_teach.course.exercise import from_bank
from linreg_teach.course.judge import Verdict, shape_fault, unusable
from linreg_teach.course.judge import judge as _judge
from linreg_teach.course.literals import assignment
from linreg_teach.course.plain import capture
from linreg_teach.course.problem import solve
from linreg_teach.errors import LinregError

#: Set while a submission is graded, when the bank is out of sight and nobody reads the checks.
GRADING = "LINREG_TEACH_GRADING"

_SIGNS = {"right": "✓", "blank": "○", "undecided": "?"}
_numbers: dict[str, str] = {}
_solved = cache(solve)


def start(exercise_id: str, /, **numbers: Any) -> None:
    """Note an exercise's numbers as they are now, before any answer changes them."""
    _numbers[exercise_id] = "\n".join(assignment(name, value) for name, value in numbers.items())


def _show(name: str, verdict: Verdict) -> None:
    print(f"{_SIGNS.get(verdict.outcome, '✗')} {name}: {verdict.message}")


def check(exercise_id: str, /, *, strict: bool = False) -> None:
    """Say which answers to one of the book's exercises are right. ``strict`` raises on others."""
    if os.environ.get(GRADING):
        return
    exercise, answers = from_bank(exercise_id), sys._getframe(1).f_globals
    if exercise.generator and exercise_id not in _numbers:
        raise LinregError("First run the cell that holds this exercise's numbers.")
    failed = []
    for part in _solved(exercise, _numbers.get(exercise_id, "")).checked:
        verdict = _judge(part, part.capture(answers.get(part.name)))
        _show(part.name, verdict)
        if verdict.outcome != "right":
            failed.append(part.name)
    if strict and failed:
        raise LinregError(f"{exercise_id}: not right yet: {', '.join(failed)}.")


def _form_fault(value: Any, form: Any) -> Verdict | None:
    if form == "function" and callable(value):
        return None
    answer = capture(value, str(form), [])
    if fault := unusable(answer):
        return fault
    if form == "function":
        return Verdict("wrong", "This should be a function.")
    if form == "expression":
        is_expression = isinstance(answer, dict) and "expression" in answer
        return None if is_expression else Verdict("wrong", "Give a SymPy expression.")
    return None if form == "choice" else shape_fault(answer, None if form == "array" else form)


def check_form(**forms: Any) -> None:
    """Say whether each answer has the right type and shape. Its value is judged after handing in.

    A form is a shape, or one of "array", "function", "expression" and "choice".
    """
    answers = sys._getframe(1).f_globals
    for name, form in forms.items():
        if fault := _form_fault(answers.get(name), form):
            _show(name, fault)
        else:
            print(f"· {name}: The form is right. The value is checked after you hand in.")
