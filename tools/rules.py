"""The rules that every notebook of the book keeps, and that nbval alone would not enforce."""

import re
from collections.abc import Iterator

from linreg_teach.plots.figure import FIGURE_MIME
from linreg_teach.verify.report import CHECK_MIME
from tools import contents
from tools.contents import Json

NEEDS_CHECK = {"theorem", "lemma", "corollary", "proposition"}

_CLAIM_ID = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
# Nine decimals, a minus zero, or an exponent at the size of rounding error.
_ROUNDING = re.compile(r"\d\.\d{9,}|-0\.0*(?![\d.])|\d\.\d+e-1[3-7]\b")
_ESCAPES = re.compile(r"nbval[-_]|pytest_validate|raises-exception|skip-execution", re.IGNORECASE)


def faults(notebook: Json) -> list[str]:
    """Each way in which a notebook breaks the rules."""
    return [*_execution(notebook), *_outputs(notebook), *_checks(notebook), *_theorems(notebook)]


def _execution(notebook: Json) -> Iterator[str]:
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    if [cell["execution_count"] for cell in cells] != list(range(1, len(cells) + 1)):
        yield "it was not executed once from top to bottom; run `make execute`"
    for cell in cells:
        if found := _ESCAPES.search("".join([*cell["source"], *cell["metadata"].get("tags", [])])):
            yield f"a cell escapes comparison with '{found[0]}'"


def _outputs(notebook: Json) -> Iterator[str]:
    for output in contents.outputs(notebook):
        data = output.get("data", {})
        shown = "".join(output.get("text", data.get("text/plain", "")))
        if output["output_type"] == "error" or output.get("name") == "stderr":
            yield f"an output holds an error or a warning: {output.get('evalue', shown)[:200]}"
        elif "image/png" in data and FIGURE_MIME not in data:
            yield "a figure has no caption or alt text; pass it to `show`"
        elif found := _ROUNDING.search(shown):
            yield f"an output shows digits made of rounding: {found[0]}"


def _checks(notebook: Json) -> Iterator[str]:
    for check in contents.records(notebook, CHECK_MIME):
        claim = check["claim"]
        if claim is None or not _CLAIM_ID.fullmatch(claim):
            yield f"a check needs a claim id in lower case with hyphens, not {claim!r}"
        if not check["says"]:
            yield f"a check of '{claim}' does not say what it checks"
        if not check["decisive"]:
            yield f"a check of '{claim}' ({check['says']}) might miss its twin under another seed"


def _theorems(notebook: Json) -> Iterator[str]:
    checked = {check["claim"] for check in contents.records(notebook, CHECK_MIME)}
    boxes = contents.boxes(notebook)
    for box, following in zip(boxes, [*boxes[1:], None], strict=False):
        if box.kind in NEEDS_CHECK:
            name = f"{box.kind} '{box.label or box.title}'"
            if not box.label or box.label not in checked:
                yield f"{name} has no check; its label must be the id of a claim checked here"
            if following is None or following.kind != "proof":
                yield f"{name} is not followed by its proof"
