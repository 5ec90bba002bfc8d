"""Values written out: as Python for a notebook, and as LaTeX for a prompt."""

import math
import sys
import textwrap
from fractions import Fraction
from typing import Any

import numpy as np

from linreg_teach.errors import LinregError


def literal(value: Any) -> str:
    """Python source, in terms of ``np`` and ``pd``, that gives the value back exactly."""
    pandas = sys.modules.get("pandas")
    if isinstance(value, np.generic):
        return literal(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    if isinstance(value, np.ndarray):
        return f"np.array({literal(value.tolist())})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if pandas and isinstance(value, pandas.DataFrame):
        return f"pd.DataFrame({literal(value.to_dict('list'))})"
    raise LinregError(
        f"A {type(value).__name__} cannot be written into a notebook. Use numbers, text, lists "
        "and arrays, and begin the name of anything else with an underscore."
    )


def assignment(name: str, value: Any) -> str:
    """``name = value``, laid out to be read: a matrix by rows, a long vector wrapped."""
    line = f"{name} = {literal(value)}"
    if isinstance(value, np.ndarray) and value.ndim == 2 and len(value) <= 12:
        return line.replace("], [", "],\n" + " " * len(f"{name} = np.array([") + "[")
    if "'" in line or '"' in line:
        return line
    return textwrap.fill(line, 76, subsequent_indent="    ", break_on_hyphens=False)


def latex(value: Any, spec: str = "") -> str:
    """A number, a vector as a tuple, a matrix in brackets, or an expression."""
    if isinstance(value, str):
        return value
    if type(value).__module__.startswith("sympy"):
        return str(sys.modules["sympy"].latex(value))
    array = np.asarray(value)
    if array.ndim == 1:
        return "(" + ", ".join(latex(entry, spec) for entry in array.tolist()) + ")"
    if array.ndim == 2:
        rows = (" & ".join(latex(entry, spec) for entry in row) for row in array.tolist())
        return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"
    number = array.item()
    if spec == "frac":
        top, bottom = Fraction(number).limit_denominator(100_000).as_integer_ratio()
        return str(top) if bottom == 1 else rf"{'-' * (top < 0)}\tfrac{{{abs(top)}}}{{{bottom}}}"
    if not spec and isinstance(number, int):
        return str(number)
    digits, _, power = format(number if spec else round(number, 12) + 0.0, spec or ".6g").partition(
        "e"
    )
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits
