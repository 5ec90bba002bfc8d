"""Lift checks and figures out of their cells, so that they stay visible when the code is folded.

A check becomes a line with an anchor. A figure gets its number, caption and alt text.
"""

import json
from collections.abc import Iterator
from itertools import groupby

from sphinx.application import Sphinx

from linreg_teach.plots.figure import CAPTION_MIME, FIGURE_MIME
from linreg_teach.verify.report import CHECK_MIME
from tools.contents import Json


def check_line(check: Json, notes: list[str]) -> str:
    """A passed check as one line of MyST."""
    aside = " · ".join(note for note in [check["detail"], *notes] if note)
    return f"**{check['verdict']}:** {check['says']}. [{aside}]{{.check-detail}}"


def markdown_cell(source: str) -> Json:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _output_cell(outputs: list[Json], options: Json | None = None) -> Json:
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {"tags": ["remove-input"], "mystnb": options or {}},
        "outputs": outputs,
        "source": "pass",  # an empty cell would be skipped
    }


def _figure_cell(output: Json) -> Json:
    figure = output["data"][FIGURE_MIME]
    moves = " [On the book's site this figure has a slider.]{.print-only}"
    caption = figure["caption"] + moves * ("text/html" in output["data"])
    options = {
        "figure": {"name": f"fig-{figure['name']}", "caption": caption},
        "image": {"alt": figure["alt"], "width": f"{figure['width']}px"},
    }
    # A slider is HTML, which the site prefers; print takes the still image.
    data = {
        key: value for key, value in output["data"].items() if key in ("image/png", "text/html")
    }
    return _output_cell([{**output, "data": data, "metadata": {}}], options)


def _checks_cell(outputs: list[Json], anchored: set[str]) -> Json:
    lines = []
    for output in outputs:
        check = output["data"][CHECK_MIME]
        claim = check["claim"]
        anchor = "" if claim in anchored else f"{{#check-{claim}}}\n"
        anchored.add(claim)
        twin = "wrong twin rejected" if check["twin_rejected"] else ""
        lines.append(f"{anchor}{{.check}}\n{check_line(check, [twin, f'`{claim}`'])}")
    return markdown_cell(":::{container} checks\n\n" + "\n\n".join(lines) + "\n:::")


def _kind(output: Json) -> str:
    return next((mime for mime in (CHECK_MIME, FIGURE_MIME) if mime in output.get("data", {})), "")


def _prompt(cell: Json, kinds: set[str]) -> str:
    """What the line that stands for a folded cell says."""
    if FIGURE_MIME in kinds:
        return "Show the code for the figure"
    if CHECK_MIME in kinds:
        return "Show the code for the check"
    return "Show the imports" if cell["execution_count"] == 1 else "Show the code"


def _split(cell: Json, anchored: set[str]) -> Iterator[Json]:
    """The cell with its leading plain outputs, then a cell for each run of the others."""
    outputs = [output for output in cell["outputs"] if CAPTION_MIME not in output.get("data", {})]
    runs = [(kind, list(run)) for kind, run in groupby(outputs, _kind)]
    prompt = {"code_prompt_show": _prompt(cell, {kind for kind, _ in runs})}
    plain = runs.pop(0)[1] if runs and not runs[0][0] else []
    yield {**cell, "metadata": {**cell["metadata"], "mystnb": prompt}, "outputs": plain}
    for kind, run in runs:
        if kind == FIGURE_MIME:
            yield from map(_figure_cell, run)
        else:
            yield _checks_cell(run, anchored) if kind else _output_cell(run)


def lift_outputs(app: Sphinx, page: str, source: list[str]) -> None:
    if not str(app.env.doc2path(page)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    anchored: set[str] = set()
    cells: list[Json] = []
    for cell in notebook["cells"]:
        cells += _split(cell, anchored) if cell["cell_type"] == "code" else [cell]
    notebook["cells"] = [{**cell, "id": f"cell-{i}"} for i, cell in enumerate(cells)]
    source[0] = json.dumps(notebook)


def setup(app: Sphinx) -> Json:
    app.connect("source-read", lift_outputs, priority=600)
    return {"parallel_read_safe": True}
