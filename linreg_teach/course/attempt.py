"""One notebook, run and judged."""

import json
import signal
from dataclasses import dataclass
from typing import Any, NoReturn

from linreg_teach.course.assignment import Copy
from linreg_teach.course.judge import Verdict, judge
from linreg_teach.course.parts import Part
from linreg_teach.course.plan import Step
from linreg_teach.course.runner import DIED, Result

#: For one answer. A short expression can stand for a very long computation.
JUDGE_SECONDS = 20
OVERWRITTEN = "answer overwritten"

_FOR_A_PERSON = Verdict("undecided", "The machine could not judge this, so it is marked by hand.")
_proved: dict[str, Verdict] = {}


@dataclass(frozen=True)
class Attempt:
    """By label, each part's ``outcome``, ``message`` and ``answer``; by exercise, its errors."""

    verdicts: dict[str, dict[str, str]]
    errors: dict[str, list[str]]
    troubles: list[str]

    def points(self, parts: dict[str, Part]) -> float:
        right = [label for label, v in self.verdicts.items() if v["outcome"] == "right"]
        return sum(parts[label].points for label in right)


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing inside SymPy swallows it."""


def _give_up(*_: object) -> NoReturn:
    raise _OutOfTime


def guarded(part: Part, answer: Any) -> Verdict:
    """A verdict, whatever the answer holds. Call it from the main thread."""
    before = signal.signal(signal.SIGALRM, _give_up)
    try:
        signal.setitimer(signal.ITIMER_REAL, JUDGE_SECONDS)
        verdict = judge(part, answer)
    except (Exception, _OutOfTime):
        verdict = _FOR_A_PERSON
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    return _FOR_A_PERSON if verdict.outcome == "undecided" else verdict


def _verdict(part: Part, result: Result) -> Verdict:
    if result.error:
        return Verdict("wrong", result.error)
    if part.kind != "expression":
        return guarded(part, result.answer)
    key = repr((part, result.answer))  # most of a class writes the same few expressions
    if key not in _proved:
        _proved[key] = guarded(part, result.answer)
    return _proved[key]


def _brief(part: Part, answer: Any) -> str:
    """An answer in a form short enough to show."""
    if answer is None or part.kind == "function":
        return ""
    if isinstance(answer, dict):
        answer = answer.get("text", answer.get("table", ""))
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return text if len(text) <= 500 else text[:500] + " …"


def judge_run(copy: Copy, steps: list[Step], results: list[Result]) -> Attempt:
    """Judge the answers. A trouble counts if a kernel died, or if it may have cost points."""
    parts = copy.parts
    verdicts: dict[str, dict[str, str]] = {}
    errors: dict[str, list[str]] = {}
    once_right = []
    for step, result in zip(steps, results, strict=True):
        if step.part:
            label = f"{step.exercise}/{step.part}"
            verdict = _verdict(parts[label], result)
            if step.early:
                once_right += [label] * (verdict.outcome == "right")
            elif not step.late or (
                verdicts[label]["outcome"] == "blank" and verdict.outcome == "right"
            ):
                verdicts[label] = vars(verdict) | {"answer": _brief(parts[label], result.answer)}
        elif result.error and not step.late:
            where = f"Cell {step.cell}" if step.cell else "The given code"
            errors.setdefault(step.exercise, []).append(f"{where}: {result.error}")
    lost = {label.partition("/")[0] for label, v in verdicts.items() if v["outcome"] != "right"}
    troubles = {
        result.trouble
        for step, result in zip(steps, results, strict=True)
        if not step.late
        and (result.trouble == DIED or step.exercise in lost or (lost and not step.exercise))
    }
    for label in once_right:
        if verdicts[label]["outcome"] != "right":
            exercise, _, name = label.partition("/")
            said = f"`{name}` was right at the check, and a later cell changed it."
            errors.setdefault(exercise, []).insert(0, said)
            troubles.add(OVERWRITTEN)
    return Attempt(verdicts, errors, sorted(troubles - {""}))
