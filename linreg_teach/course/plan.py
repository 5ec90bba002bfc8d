"""Sort a submission's cells by exercise, and decide what to run and when to collect answers.

Exercises reuse names such as ``X``, so each is run as a block, from its own given code, and its
answers are collected before the next begins.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from linreg_teach.course.assignment import Copy, Question
from linreg_teach.course.notebooks import PLACEHOLDER, TAG
from linreg_teach.course.parts import Part
from linreg_teach.course.submissions import Source


@dataclass(frozen=True)
class Step:
    """Code to run, or with ``part`` an answer to collect. ``cell`` counts from 1; ours are 0.

    A ``late`` step is a second try, which can only turn a blank into a right answer.
    """

    exercise: str
    code: str = ""
    cell: int = 0
    forget: list[str] = field(default_factory=list)
    part: str = ""
    kind: str = ""
    probes: list[str] = field(default_factory=list)
    given: bool = False
    late: bool = False


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()


def _handed_out(copy: Copy) -> list[Source]:
    return [Source(c["cell_type"], c["source"], **c["metadata"][TAG]) for c in copy.handout]


def _labelled(cells: list[Source], ours: list[Source]) -> list[Source]:
    """Each cell with its exercise and role, from its first line or else from its metadata."""
    counts = Counter(_first_line(cell.text) for cell in ours)
    by_line = {_first_line(c.text): c for c in ours if counts[_first_line(c.text)] == 1}
    by_tag = {(cell.exercise, cell.role): cell for cell in ours}
    labelled = []
    for cell in cells:
        known = by_line.get(_first_line(cell.text)) or by_tag.get((cell.exercise, cell.role))
        labelled.append(Source(cell.kind, cell.text, *(known[2:] if known else ())))
    return labelled


def sort_cells(copy: Copy, cells: list[Source]) -> list[Source]:
    """Give every cell an exercise. One that the student added joins its neighbours."""
    labelled = _labelled(cells, _handed_out(copy))
    following: list[str | None] = [None] * (len(cells) + 1)
    for index in reversed(range(len(cells))):
        cell = labelled[index]
        following[index] = cell.exercise if cell.role else following[index + 1]
    previous = heading = ""
    placed = []
    for cell, after in zip(labelled, following, strict=False):
        if cell.role:
            previous = cell.exercise or ""
            heading = previous if cell.role == "prompt" else heading
        # Between a heading and a later cell of that exercise, a stray cell changes nothing.
        home = heading if not cell.role and after == heading else previous
        placed.append(cell._replace(exercise=home))
    return placed


def _own_code(exercise: str, cells: list[Source], ours: list[Source]) -> list[Step]:
    """The student's code for one exercise, without repeats or cells that we run ourselves."""
    unchanged = {c.text.strip(): c.role for c in ours if c.exercise == exercise}
    starter, steps, seen = [], [], set()
    for number, cell in enumerate(cells, 1):
        text = cell.text.strip()
        if cell.kind != "code" or cell.exercise != exercise or not text:
            continue
        if unchanged.get(text) == "answer":  # it must not blank an answer given above it
            starter = [Step(exercise, cell.text, number)]
        elif text not in unchanged and not (cell.role and text in seen):
            steps.append(Step(exercise, cell.text, number))
        seen.add(text)
    return starter + steps


def _collect(question: Question, part: Part) -> Step:
    return Step(question.id, part=part.name, kind=part.kind, probes=part.probes)


def _given(question: Question) -> Step:
    names = [part.name for part in question.parts if part.kind != "written"]
    return Step(question.id, f"import numpy as np\n{question.given}", forget=names, given=True)


def _second_chance(question: Question, parts: list[Part], cells: list[Source]) -> list[Step]:
    """Try cells that were added under another exercise, and that bind one of these answers."""
    binds = lambda part, cell: re.search(rf"^(def +{part.name}\b|{part.name} *=)", cell.text, re.M)
    added = [c for c in cells if c.kind == "code" and not c.role and c.exercise != question.id]
    code = [Step(question.id, c.text) for c in added if any(binds(part, c) for part in parts)]
    found = [_collect(question, part) for part in parts if any(binds(part, c) for c in added)]
    return [replace(step, late=True) for step in [_given(question), *code, *found] if found]


def steps_for(copy: Copy, cells: list[Source]) -> list[Step]:
    """The steps that grade a notebook. They hold no expected value."""
    cells, ours = sort_cells(copy, cells), _handed_out(copy)
    names = Counter(part.name for part in copy.parts.values())
    steps, late = [Step("", "import numpy as np"), *_own_code("", cells, ours)], []
    for question in copy.questions:
        checked = [part for part in question.parts if part.kind != "written"]
        steps += [_given(question), *_own_code(question.id, cells, ours)]
        steps += [_collect(question, part) for part in checked]
        late += _second_chance(question, [p for p in checked if names[p.name] == 1], cells)
    return steps + late


def written_answers(copy: Copy, cells: list[Source]) -> dict[str, str]:
    """The text of each written part, with any text cells that the student added to it."""
    cells, ours = sort_cells(copy, cells), _handed_out(copy)
    answers = {}
    for question in copy.questions:
        slots = [c for c in ours if c.exercise == question.id and str(c.role).startswith("written")]
        if not slots:
            continue
        headings = {_first_line(slot.text): slot.role for slot in slots}
        printed = {c.text.strip() for c in ours if c.role == "prompt"}
        texts: dict[str | None, list[str]] = {slot.role: [] for slot in slots}
        role = slots[0].role
        for cell in cells:
            if cell.exercise != question.id or (cell.kind == "code" and cell.role not in texts):
                continue
            text, first = cell.text.strip(), _first_line(cell.text)
            role = headings.get(first) or (cell.role if cell.role in texts else role)
            if text not in printed:
                body = text.removeprefix(first) if first in headings else text
                texts[role].append(body.replace(PLACEHOLDER, "").strip())
        for role, pieces in texts.items():
            label = f"{question.id}/{str(role).removeprefix('written:')}"
            answers[label] = "\n\n".join(dict.fromkeys(filter(None, pieces)))
    return answers
