"""An exercise with one person's numbers: draw them, run the solution, fill in the text."""

import contextlib
import hashlib
import io
import re
import traceback
from dataclasses import dataclass, replace
from functools import cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from linreg_teach.course.compare import numeric
from linreg_teach.course.exercise import Exercise, code_in
from linreg_teach.course.judge import judge
from linreg_teach.course.literals import assignment, latex
from linreg_teach.course.parts import Expect, Part
from linreg_teach.errors import LinregError

MAX_DRAWS = 200
#: An answer that is one of two, at random, passes this many by chance once in 4,096 times.
COPY_TRIALS = 12
_SLOT = re.compile(r"<<(?P<value>[^\n]+?)(?::(?P<spec>frac|[+,]*(?:\.\d+)?[dfeg]))?>>")


class Unsuitable(LinregError):
    """These numbers make a poor question. Others may do."""


@cache
def _compiled(code: str, where: str) -> CodeType:
    return compile(code, where, "exec")


def run(exercise: Exercise, section: str, code: str, scope: dict[str, Any]) -> str:
    """Run one section of a source, and return what it prints."""
    where = f"{exercise.id}, {section}"
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(_compiled(code, where), scope)
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == where]
        line = f" line {lines[0]}" if lines else ""
        kind = Unsuitable if type(error) is AssertionError else LinregError
        raise kind(f"{where}{line}: {type(error).__name__}: {error}") from error
    return printed.getvalue()


def set_up(exercise: Exercise, numbers: str) -> dict[str, Any]:
    """The variables that a student starts from."""
    scope: dict[str, Any] = {"np": np, "__name__": "__main__"}
    exec(numbers, scope)
    run(exercise, "Setup", exercise.setup, scope)
    return scope


def _fill(exercise: Exercise, text: str, scope: dict[str, Any]) -> str:
    def value(slot: re.Match) -> str:
        try:
            return latex(eval(slot["value"], scope), slot["spec"] or "")
        except Exception as error:
            raise LinregError(f"{exercise.id}: cannot fill in {slot[0]}: {error}") from error

    return _SLOT.sub(value, text)


@dataclass(frozen=True)
class Problem:
    """``numbers`` is the Python source that defines them; ``scope`` is what the solution left."""

    exercise: Exercise
    numbers: str
    prompt: str
    hint: str
    solution: str
    printed: str
    parts: list[Part]
    scope: dict[str, Any]

    @property
    def checked(self) -> list[Part]:
        return [part for part in self.parts if part.kind != "written"]

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def results(self) -> str:
        """What the solution prints, then each numeric answer that it finds."""
        lines = [self.printed.rstrip()]
        for part in self.checked:
            array = numeric(part.expected)
            if part.kind in ("array", "estimate", "example") and array is not None:
                lead = f"{part.name} = "
                style: Any = {"float": lambda entry: f"{round(entry, 12) + 0.0:.5g}"}
                text = np.array2string(
                    array, 72, separator=", ", prefix=lead, formatter=style, threshold=60
                )
                lines.append(lead + text)
        return "\n".join(lines).strip()


def solve(exercise: Exercise, numbers: str, seed: int = 0) -> Problem:
    """Run the solution on these numbers. ``seed`` draws the probes of functions."""
    scope = set_up(exercise, numbers)
    prompt, hint = _fill(exercise, exercise.prompt, scope), _fill(exercise, exercise.hint, scope)
    printed = run(exercise, "Solution", code_in(exercise.solution), scope)
    checking = dict(scope)
    expect = Expect(checking)
    checking.update(expect=expect, rng=np.random.default_rng(seed))
    run(exercise, "Checks", exercise.checks, checking)
    names = [part.name for part in expect.parts]
    if not names or len(set(names)) < len(names):
        raise LinregError(f"{exercise.id}: Checks must declare at least one part, each name once.")
    solution = _fill(exercise, exercise.solution, checking | scope)
    return Problem(exercise, numbers, prompt, hint, solution, printed, expect.parts, scope)


def _generate(exercise: Exercise, rng: np.random.Generator) -> str:
    scope: dict[str, Any] = {"np": np, "rng": rng}
    run(exercise, "Numbers", exercise.generator, scope)
    return "\n".join(
        assignment(name, value)
        for name, value in scope.items()
        if name != "rng" and not name.startswith("_") and not isinstance(value, ModuleType)
    )


def require_distinct_mistakes(exercise: Exercise, part: Part) -> None:
    """Each listed mistake must get its own message: neither full marks nor another's."""
    wide = part
    if part.kind == "estimate":  # a mistaken simulation varies too, and must still miss
        wide = replace(part, rule=part.rule | {"atol": 2 * np.array(part.rule["atol"])})
    for message, value in part.mistakes.items():
        verdict = judge(wide, value)
        if verdict.message != message:
            raise Unsuitable(
                f"{exercise.id}: for `{part.name}`, the mistake {message!r} "
                f"is judged as {verdict.message!r}"
            )


def draw(exercise: Exercise, seed: int) -> Problem:
    """Draw numbers until every ``assert`` holds and every mistake can be told from the answer."""
    rng = np.random.default_rng(seed)
    for _ in range(MAX_DRAWS):
        try:
            problem = solve(exercise, _generate(exercise, rng), int(rng.integers(2**63)))
            for part in problem.checked:
                if part.kind == "example" and judge(part, part.expected).outcome != "right":
                    raise Unsuitable(f"{exercise.id}: the solution's `{part.name}` is rejected")
                if part.kind != "expression":  # the same for everyone, and slow
                    require_distinct_mistakes(exercise, part)
            return problem
        except Unsuitable as error:
            reason = error
    raise LinregError(f"No suitable numbers in {MAX_DRAWS} draws. The last: {reason}")


def same_for_everyone(exercise: Exercise) -> bool:
    """Whether one student's answers earn all the machine's points with anyone's numbers."""
    if not exercise.generator:
        return True
    source = book_problem(exercise)
    return bool(source.checked) and all(
        judge(part, part.capture(source.scope[part.name])).outcome == "right"
        for seed in range(COPY_TRIALS)
        for part in draw(exercise, seed).checked
    )


@cache
def book_problem(exercise: Exercise) -> Problem:
    """The exercise with the numbers that the book prints."""
    return draw(exercise, int.from_bytes(hashlib.sha256(exercise.id.encode()).digest()))
