"""Judge a captured answer. Both sides are plain data, and the answer is not trusted."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from linreg_teach.course.compare import numeric, same_value
from linreg_teach.course.parts import Part
from linreg_teach.errors import LinregError

Outcome = Literal["right", "mistake", "wrong", "blank", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """``mistake`` is a wrong answer that the exercise knows. No message gives the answer."""

    outcome: Outcome
    message: str


RIGHT = Verdict("right", "Correct.")
WRONG = Verdict("wrong", "That is not the right value.")
BLANK = Verdict("blank", "No answer yet.")
UNDECIDED = Verdict(
    "undecided", "The prover can neither confirm nor refute this. Try a simpler form."
)


def describe(shape: tuple[int, ...]) -> str:
    """A shape in words."""
    sizes = [size for size in shape if size != 1]
    if len(sizes) < 2:
        return f"a vector of {sizes[0]} numbers" if sizes else "a single number"
    return f"a {' × '.join(map(str, shape))} array"


def shape_fault(answer: Any, shape: tuple[int, ...] | None) -> Verdict | None:
    """What is wrong with the form of a numeric answer, if anything."""
    wanted = "an array of numbers" if shape is None else describe(shape)
    if (array := numeric(answer)) is None:
        return Verdict("wrong", f"This should be {wanted}.")
    if shape is not None and array.squeeze().shape != tuple(size for size in shape if size != 1):
        return Verdict("wrong", f"This is {describe(array.shape)}, and should be {wanted}.")
    return None


def public_shape(part: Part) -> tuple[int, ...] | None:
    """The shape that a student may be told. The size of a basis or a set is part of the answer."""
    array = numeric(part.expected)
    return None if array is None or part.rule.get("up_to") in ("span", "order") else array.shape


def _match(part: Part, same: Callable[[Any], bool | None]) -> Verdict | None:
    right = same(part.expected)
    if right:
        return RIGHT
    for message, value in part.mistakes.items():
        if same(value):
            return Verdict("mistake", message)
    return UNDECIDED if right is None else None


def _array(part: Part, answer: Any) -> Verdict:
    found = _match(part, lambda target: same_value(answer, target, part.rule))
    far = Verdict("wrong", "That is further off than the randomness of a simulation explains.")
    fallback = far if part.kind == "estimate" else WRONG
    return found or shape_fault(answer, public_shape(part)) or fallback


def _function(part: Part, answer: Any) -> Verdict:
    calls = answer.get("calls") if isinstance(answer, dict) else None
    if not isinstance(calls, list) or len(calls) != len(part.probes):
        return Verdict("wrong", "This should be a function.")
    if all(call is None for call in calls):
        return Verdict("blank", "The function returns nothing yet.")

    def agree(target: dict) -> list[bool]:
        return [same_value(a, t, part.rule) for a, t in zip(calls, target["calls"], strict=True)]

    failed = agree(part.expected).count(False)
    wrong = Verdict("wrong", f"It returns the wrong value for {failed} of {len(calls)} inputs.")
    return _match(part, lambda target: all(agree(target))) or wrong


def _expression(part: Part, answer: Any) -> Verdict:
    from linreg_teach.course import expressions

    if not (isinstance(answer, dict) and "expression" in answer):
        return Verdict("wrong", "This should be a SymPy expression.")
    symbols = {node[1]: expressions.declared(node) for node in part.rule["symbols"]}
    given = [expressions.build(node, symbols) for node in part.rule["given"]]
    try:
        built = expressions.build(answer["expression"], symbols)
    except LinregError as error:
        return Verdict("wrong", str(error))
    verdict = _match(
        part,
        lambda other: expressions.equal(
            built, expressions.build(other["expression"], symbols), given
        ),
    )
    if verdict and verdict.outcome == "mistake":
        return verdict
    names = list(expressions.symbols_in(answer["expression"]))
    using, longest = part.rule["using"], part.rule["longest"]
    if using is not None and not set(names) <= set(using):
        return Verdict("wrong", f"Write it in terms of {', '.join(using) or 'numbers'} alone.")
    if verdict is RIGHT and longest is not None and len(names) > longest:
        return Verdict("wrong", "That is equal to the answer, but it simplifies further.")
    return verdict or Verdict("wrong", "That is not equal to the answer.")


def _word(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    word = str(value).strip().strip("().").casefold()
    return {"yes": "true", "no": "false"}.get(word, word)


def _words(value: Any, options: set[str]) -> set[str]:
    if isinstance(value, dict):
        value = value.get("table")
    if isinstance(value, str) and _word(value) not in options:
        for pieces in (re.split(r",|\band\b", value), value.split(), list(value)):
            if pieces and {_word(piece) for piece in pieces} <= options:
                return {_word(piece) for piece in pieces}
    return {_word(entry) for entry in (value if isinstance(value, list) else [value])}


def _choice(part: Part, answer: Any) -> Verdict:
    listed = part.rule["options"] or []
    options = {_word(option) for option in listed}
    chosen = _words(answer, options)
    if found := _match(part, lambda target: chosen == _words(target, options)):
        return found
    if options and not chosen <= options:
        return Verdict("wrong", f"Choose from {', '.join(map(repr, listed))}.")
    return Verdict("wrong", "That is not the right choice.")


def _example(part: Part, answer: Any) -> Verdict:
    shape, array = public_shape(part), numeric(answer)
    if (fault := shape_fault(answer, shape)) or array is None:
        return fault or WRONG
    if not np.isfinite(array).all():
        return Verdict("wrong", "Every entry should be a finite number.")
    scope: dict[str, Any] = {"np": np, part.name: array.reshape(shape or ())[()]}
    for name, value in part.rule["known"].items():
        scope[name] = value if isinstance(value, int | float) else numeric(value)
    for message, condition in part.rule["such_that"].items():
        try:
            with np.errstate(all="ignore"):
                met = np.all(eval(condition, scope))  # the instructor's text, the student's floats
        except np.linalg.LinAlgError:
            met = np.False_
        if not met:
            return Verdict("mistake", message)
    return RIGHT


_JUDGES = {
    "array": _array,
    "estimate": _array,
    "function": _function,
    "expression": _expression,
    "choice": _choice,
    "example": _example,
}


def _blank(answer: Any) -> bool:
    if isinstance(answer, list):
        return bool(answer) and all(map(_blank, answer))
    return answer is None or answer == ""


def unusable(answer: Any) -> Verdict | None:
    """The verdict on an answer that is blank, raised an error or could not be captured."""
    if _blank(answer):
        return BLANK
    if isinstance(answer, dict) and "error" in answer:
        return Verdict("wrong", f"It gave an error. {str(answer['error'])[:300]}")
    if isinstance(answer, dict) and "unreadable" in answer:
        return Verdict("wrong", f"It cannot be checked: it is {str(answer['unreadable'])[:80]}.")
    return None


def judge(part: Part, answer: Any) -> Verdict:
    """The verdict on one machine-checked part."""
    return unusable(answer) or _JUDGES[part.kind](part, answer)
