"""Print a fit, as text or HTML, to few enough digits that every machine agrees."""

from html import escape
from typing import Any

import numpy as np

from linreg_teach.errors import listing, which_rows

Table = list[list[str]]


def as_text(fit: Any) -> str:
    """The summary of a fit, aligned for a terminal."""
    title, table, notes = _summary(fit)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in table
    ]
    return "\n\n".join(filter(None, [title, "\n".join(lines), "\n".join(notes)]))


def as_html(fit: Any) -> str:
    """The summary of a fit, for a notebook."""
    title, table, notes = _summary(fit)
    cells = lambda tag, texts: "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
    html = f"<p><strong>{escape(title)}</strong></p>"
    if table:
        head, *rows = table
        body = "".join(f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in rows)
        html += (
            f'<table class="dataframe"><thead><tr>{cells("th", head)}</tr></thead>'
            f"<tbody>{body}</tbody></table>"
        )
    # The classes stop MathJax from reading a $ in a name as the start of a formula.
    return (
        '<div class="linreg-fit tex2jax_ignore mathjax_ignore" style="overflow-x: auto">'
        f"{html}<p>{'<br>'.join(map(escape, notes))}</p></div>"
    )


def _summary(fit: Any) -> tuple[str, Table, list[str]]:
    method = "Least squares" if fit.weights is None else "Weighted least squares"
    size = f"n = {fit.n:,}, p = {fit.rank:,}"
    dropped = []
    if fit.dropped_rows:
        dropped.append(f"Dropped for missing values: {which_rows(fit.dropped_rows)}.")
    if fit.dropped_columns:
        dropped.append(f"Dropped as dependent on other columns: {listing(fit.dropped_columns)}.")
    if fit.is_batch:
        notes = [f"Coefficients: {listing(fit.names, quote='')}.", *dropped]
        return f"{method} fits of {len(fit.y):,} responses ({size})", [], notes

    columns = {"": fit.names, "estimate": map(_number, _real_coef(fit))}
    if fit.df_resid == 0:
        notes = ["With n = p the fit passes through every point, so σ can't be estimated."]
    elif fit.sigma == 0:
        notes = [_r_squared(fit), "The fit is exact: σ̂ = 0, so there is no noise to test against."]
    else:
        columns |= {
            "se": map(_number, fit.se),
            "t": (_fixed(t, 2) for t in fit.t),
            "p_value": map(_p_value, fit.p_values),
        }
        notes = [f"σ̂ = {_number(fit.sigma)} on {fit.df_resid:,} df", _r_squared(fit)]
        if fit.df_model:
            p = _p_value(fit.f_p_value)
            notes.append(
                f"F({fit.df_model}, {fit.df_resid}) = {_fixed(fit.f_statistic, 2)}, "
                f"p-value {p if p[0] == '<' else '= ' + p}"
            )
    table = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    return f"{method} fit of {fit.response} ({size})", table, notes + dropped


def _real_coef(fit: Any) -> Any:
    """The coefficients, with 0 for those that are only rounding error."""
    noise = fit.rounding * fit.unit_se
    if fit.df_resid and fit.sigma:
        noise = np.minimum(noise + 1e-12 * fit.se, 1e-6 * fit.se)
    else:
        noise = np.minimum(noise, fit.rounding / np.abs(fit.qr.whiten(fit.X.T)).max(axis=1))
    return np.where(np.abs(fit.coef) <= noise, 0.0, fit.coef)


def _r_squared(fit: Any) -> str:
    if np.isnan(fit.r_squared):
        return f"R² is undefined, because {fit.response} never varies."
    values = f"R² = {_fixed(fit.r_squared, 4)}, adjusted {_fixed(fit.adj_r_squared, 4)}"
    return values if fit.centred else f"{values} (uncentred: the model has no intercept)"


def _settle(value: float) -> float:
    """Round off the last bits, so that a tie such as 0.125 falls the same way everywhere."""
    return float(f"{value:.10g}")


def _number(value: float) -> str:
    return f"{_settle(value):#.5g}".rstrip(".") if value else "0"


def _fixed(value: float, places: int) -> str:
    return f"{_settle(value):z.{places}f}" if abs(value) < 1e6 else f"{value:.2e}"


def _p_value(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else _fixed(p, 4)
