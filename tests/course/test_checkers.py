"""Each kind of check, against answers that it must accept and answers that it must not."""

import json

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from linreg_teach import LinregError
from linreg_teach.course import attempt, tutor
from linreg_teach.course.exercise import from_bank
from linreg_teach.course.judge import judge
from linreg_teach.course.parts import Expect
from linreg_teach.course.problem import book_problem

n, p = sp.symbols("n p", integer=True, positive=True)
X = sp.MatrixSymbol("X", n, p)
H = X * (X.T * X).inv() * X.T
BASIS = np.array([[1.0, 0], [0, 0.6], [0, 0.8]])


def part(kind, right, **options):
    expect = Expect({"answer": right, "X": X, "n": n, "p": p})
    getattr(expect, kind)("answer", **options)
    return expect.parts[0]


def outcome(checked, value):
    return judge(checked, json.loads(json.dumps(checked.capture(value)))).outcome


# The kind, the right answer, the options, what is accepted, and what is not.
CASES = {
    "number": (
        "number",
        2 / 3,
        {},
        [0.667, 0.67, [2 / 3], sp.Rational(2, 3)],
        [0.7, 0.66, 0.6695, "2/3", np.nan, [2 / 3] * 2],
    ),
    "integer": ("number", 1000, {}, [1000.0], [1000.5, 999, 10**400]),
    "tiny": ("number", 1.234e-12, {"atol": 0}, [1.23e-12], [0, 1e-12]),
    "vector": (
        "array",
        np.array([1.5, 2.5]),
        {},
        [(1.5, 2.5), [[1.5], [2.5]]],
        [[2.5, 1.5], 1.5, [[1.5], 2.5]],
    ),
    "labels": (
        "array",
        pd.Series({"a": 1.5, "b": 2.5}),
        {},
        [{"b": 2.5, "a": 1.5}],
        [{"b": 1.5, "a": 2.5}],
    ),
    "matrix": ("array", BASIS, {}, [pd.DataFrame(BASIS)], [BASIS.T, -BASIS, BASIS.ravel()]),
    "sign": ("array", BASIS, {"up_to": "sign"}, [BASIS * [1, -1]], [2 * BASIS, BASIS[:, ::-1]]),
    "span": (
        "array",
        BASIS,
        {"up_to": "span"},
        [BASIS @ [[1, 1], [0, 2]]],
        [BASIS[:, [0, 0]], 0 * BASIS, np.eye(3, 2)],
    ),
    "sign of a whole column": ("array", BASIS, {"up_to": "sign"}, [], [BASIS * [[1], [1], [-1]]]),
    # QR completes a repeated column with the next axis, which here is the missing direction.
    "independent": ("array", np.eye(3, 2), {"up_to": "span"}, [], [np.eye(3)[:, [0, 0]]]),
    "orthonormal": (
        "array",
        BASIS,
        {"up_to": "span", "orthonormal": True},
        [BASIS @ [[0.6, -0.8], [0.8, 0.6]]],
        [BASIS / 2, 2 * BASIS, BASIS @ [[1, -0.6], [0, 0.8]]],
    ),
    "estimate": ("estimate", 0.5, {"se": 0.01}, [0.56], [0.58]),
    "function": (
        "function",
        np.sum,
        {"probes": [([1, 2],), ([3, 5],)]},
        [sum],
        [max, lambda v: 3, lambda: 0, 3],
    ),
    "choice": (
        "choice",
        ["a", "c"],
        {"options": "abc"},
        ["C, a", "ac", {"a", "c"}],
        ["a", "abc", "d"],
    ),
    "example": (
        "example",
        np.array([1, -1]),
        {"such_that": {"Sum.": "answer.sum() == 0"}},
        [[4, -4]],
        [[1, 1], [np.inf, -np.inf]],
    ),
    "every entry": (
        "example",
        np.array([1, 2]),
        {"such_that": {"Sign.": "answer > 0"}},
        [[3, 4]],
        [[3, -4]],
    ),
    "expression": ("expression", H, {}, [H * H, H.T], [2 * H, X * X.T, X, "H", sp.Symbol("z")]),
    "simplest": ("expression", H, {"longest": 4}, [H.T], [sp.MatMul(H, H)]),
    "one symbol too many": ("expression", n * (p + 1), {"longest": 2}, [], [n * p + n]),
    "hypothesis": (
        "expression",
        X * X.T,
        {"given": [sp.Eq(X.T * X, sp.Identity(p))]},
        [H],
        [sp.Identity(n)],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_accepts_and_rejects(case):
    kind, right, options, accepted, rejected = CASES[case]
    checked = part(kind, right, **options)
    assert {outcome(checked, value) for value in [right, *accepted]} == {"right"}
    assert {outcome(checked, value) for value in rejected} <= {"wrong", "mistake"}
    assert {outcome(checked, value) for value in (..., None)} == {"blank"}


def test_what_the_prover_cannot_decide_is_neither_right_nor_wrong():
    s, t = sp.symbols("s t", real=True)
    expect = Expect({"answer": sp.sqrt(s * t)})
    expect.expression("answer")
    assert outcome(expect.parts[0], sp.sqrt(s) * sp.sqrt(t)) == "undecided"


def test_a_strict_check_passes_only_right_answers():
    problem = book_problem(from_bank("cochran-how-variable"))
    numbers = {}
    exec(problem.numbers, numbers)
    del numbers["__builtins__"]
    tutor.start(problem.exercise.id, **numbers)
    first = problem.checked[0]

    def check(value):
        scope = problem.scope | {"tutor": tutor, first.name: value}
        exec(f"tutor.check({problem.exercise.id!r}, strict=True)", scope)

    check(first.expected)
    for value in (..., -1, *first.mistakes.values()):
        with pytest.raises(LinregError, match=f"not right yet: {first.name}"):
            check(value)


def test_text_in_an_expression_is_never_run(tmp_path):
    text = f"open({str(tmp_path / 'ran')!r}, 'w')"
    trees = [
        text,
        [text],
        ["Add", text],
        ["Rational", text, 1],
        ["Symbol", text],
        ["sympify", text],
    ]
    for tree in trees:
        assert attempt.guarded(part("expression", n), {"expression": tree}).outcome == "wrong"
    assert not (tmp_path / "ran").exists()


def test_an_answer_that_is_slow_to_judge_goes_to_a_person(monkeypatch):
    monkeypatch.setattr(attempt, "JUDGE_SECONDS", 0.2)
    huge = ["exp", ["Mul", ["Rational", 10**9, 1], ["log", ["Rational", 3, 1]]]]
    assert attempt.guarded(part("expression", n), {"expression": huge}).outcome == "undecided"


def test_the_form_check_says_nothing_of_the_value(capsys):
    scope = {"tutor": tutor, "a": [1, 2], "b": 3, "f": sum, "g": 3}
    exec("tutor.check_form(a=(2,), b=(2,), f='function', g='function', c='choice')", scope)
    assert [line[0] for line in capsys.readouterr().out.splitlines()] == list("·✗·✗○")
