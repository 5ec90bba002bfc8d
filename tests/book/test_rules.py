"""Every notebook keeps the book's rules, and the rules catch what they are meant to."""

import json
from collections import Counter

import pytest

from linreg_teach.plots.figure import FIGURE_MIME
from linreg_teach.verify.report import CHECK_MIME
from tools import contents, rules

BOOK = contents.ROOT / "book"
NOTEBOOKS = sorted(BOOK.glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_keeps_the_rules(path):
    assert rules.faults(json.loads(path.read_bytes())) == []


def test_the_table_of_contents_lists_exactly_the_pages_that_exist():
    files = [
        path.relative_to(contents.ROOT).with_suffix("").as_posix()
        for path in BOOK.rglob("*")
        if path.suffix in (".ipynb", ".md") and ".ipynb_checkpoints" not in path.parts
    ]
    assert sorted(files) == sorted(contents.pages())


@pytest.mark.parametrize("path", sorted(BOOK.glob("*.md")), ids=lambda path: path.stem)
def test_no_theorem_hides_on_a_page_that_cannot_hold_a_check(path):
    page = {"cells": [{"cell_type": "markdown", "source": path.read_text(encoding="utf-8")}]}
    assert rules.faults(page) == []


def test_labels_and_figure_names_are_unique():
    names = Counter()
    for notebook in contents.notebooks().values():
        names.update(box.label for box in contents.boxes(notebook) if box.label)
        names.update(f"fig-{figure['name']}" for figure in contents.records(notebook, FIGURE_MIME))
    assert [name for name, count in names.items() if count > 1] == []


THEOREM = ":::{prf:theorem} Title\n:label: a-claim\n\nText.\n:::\n\n:::{prf:proof}\nText.\n:::"


def notebook(prose=THEOREM, count=1, source="check()", output=None, **changes):
    check = {"claim": "a-claim", "says": "it holds", "decisive": True, **changes}
    outputs = [{"output_type": "display_data", "data": {CHECK_MIME: check}}]
    code = {"cell_type": "code", "execution_count": count, "metadata": {}, "source": source}
    code["outputs"] = [*outputs, output] if output else outputs
    return {"cells": [{"cell_type": "markdown", "source": prose}, code]}


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def test_a_sound_notebook_has_no_fault():
    assert rules.faults(notebook(output=printed("-0.004 -0.5 0.000 1e-06"))) == []


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"count": None}, "not executed"),
        ({"count": 7}, "not executed"),
        ({"source": "# NBVAL_SKIP"}, "escapes"),
        ({"claim": "another"}, "theorem 'a-claim' has no check"),
        ({"prose": THEOREM.replace(":label: a-claim\n", "")}, "theorem 'Title' has no check"),
        ({"prose": THEOREM.replace("prf:proof", "note")}, "not followed by its proof"),
        ({"prose": "", "claim": None}, "claim id"),
        ({"says": None}, "does not say"),
        ({"decisive": False}, "another seed"),
        ({"output": printed("RuntimeWarning", "stderr")}, "warning"),
        ({"output": printed("0.30000000000000004")}, "rounding"),
        ({"output": printed("[-0.  1.]")}, "rounding"),
        ({"output": printed("2.2e-16")}, "rounding"),
        ({"output": {"output_type": "display_data", "data": {"image/png": ""}}}, "caption"),
    ],
)
def test_each_fault_is_found(changes, fault):
    (found,) = rules.faults(notebook(**changes))
    assert fault in found
