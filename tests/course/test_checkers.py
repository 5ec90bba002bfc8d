"""Each kind of check, against answers that it must accept and answers that it must not."""

import json

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from linreg_teach.course import attempt, tutor
from linreg_teach.course.judge import judge
from linreg_teach.course.parts import Expect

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
        [0.7, 0.66, "2/3", np.nan, [2 / 3] * 2],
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
    "expression": ("expression", H, {}, [H * H, H.T], [2 * H, X * X.T, X, "H", sp.Symbol("z")]),
    "simplest": ("expression", H, {"longest": 4}, [H.T], [sp.MatMul(H, H)]),
}


@pytest.mark.parametrize("case", CASES)
def test_accepts_and_rejects(case):
    kind, right, options, accepted, rejected = CASES[case]
    checked = part(kind, right, **options)
    assert {outcome(checked, value) for value in [right, *accepted]} == {"right"}
    assert {outcome(checked, value) for value in rejected} <= {"wrong", "mistake"}
    assert {outcome(checked, value) for value in (..., None)} == {"blank"}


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
