"""Every answer key in the bank, against a second answer that was worked from the prompt.

test_bank.py judges a solution by its own answers, so it cannot see that a formula there is wrong.
keys/CHAPTER.py has a function for each exercise, named by the rest of its id. The function's
parameters name what the student is given, and it returns the answers in a dict.
"""

import inspect
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from linreg_teach.course.exercise import catalogue
from linreg_teach.course.judge import judge
from linreg_teach.course.problem import draw, set_up

#: A choice has nothing to compute, and an example is judged by its conditions, not by a key.
WORKED = {"array", "estimate", "function", "expression"}


@cache
def second_answers(chapter):
    return runpy.run_path(str(Path(__file__).parent / "keys" / f"{chapter}.py"))


@pytest.mark.parametrize("name", [name for name, each in catalogue().items() if each.starter])
def test_the_key_agrees_with_a_second_answer(name):
    exercise = catalogue()[name]
    for student in range(2):
        problem = draw(exercise, student)
        parts = [part for part in problem.checked if part.kind in WORKED]
        if not parts:
            pytest.skip("no part has a computed key")
        rest = name.removeprefix(f"{exercise.chapter}-").replace("-", "_")
        work = second_answers(exercise.chapter)[rest]
        given = set_up(exercise, problem.numbers) | {"rng": np.random.default_rng(student)}
        answers = work(*(given[wanted] for wanted in inspect.signature(work).parameters))
        for part in parts:
            verdict = judge(part, part.capture(answers[part.name]))
            assert verdict.outcome == "right", f"{part.name}: {verdict.message}"
