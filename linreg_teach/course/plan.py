"""Sort a submission's cells by exercise, and decide what to run and when to collect answers.

Exercises reuse names such as ``X``, so each is run as a block, from its own given code, and its
answers are collected before the next begins.
"""

import math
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

    A ``late`` step is a second try, which can only turn a blank into a right answer. An ``early``
    one collects an answer as the student's own check saw it, which can only call for a review.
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
    early: bool = False


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()


def _handed_out(copy: Copy) -> list[Source]:
    return [Source(c["cell_type"], c["source"], **c["metadata"][TAG]) for c in copy.handout]


def _unmerged(cell: Source, openings: set[tuple[str, str]]) -> list[Source]:
    """Cut a cell wherever one of ours begins inside it. A cell magic holds its cell together."""
    if cell.text.lstrip().startswith("%%"):
        return [cell]
    pieces: list[list[str]] = [[]]
    for line in cell.text.split("\n"):
        if (cell.kind, line.rstrip()) in openings and any(map(str.strip, pieces[-1])):
            pieces.append([])
        pieces[-1].append(line)
    return [cell._replace(text="\n".join(piece)) for piece in pieces]


def _labelled(cells: list[Source], ours: list[Source]) -> list[Source]:
    """Each cell with its exercise and role, from its first line or else from its metadata."""
    counts = Counter(_first_line(cell.text) for cell in ours)
    by_line = {_first_line(c.text): c for c in ours if counts[_first_line(c.text)] == 1}
    by_tag = {(cell.exercise, cell.role): cell for cell in ours}
    openings = {(c.kind, line) for line, c in by_line.items() if c.role != "check"}
    labelled = []
    for number, whole in enumerate(cells, 1):
        for cell in _unmerged(whole, openings):
            known = by_line.get(_first_line(cell.text)) or by_tag.get((cell.exercise, cell.role))
            exercise, role = (known.exercise, known.role) if known else (None, None)
            labelled.append(Source(cell.kind, cell.text, exercise, role, number))
    return labelled


def sort_cells(copy: Copy, cells: list[Source]) -> list[Source]:
    """Give every cell an exercise. One that the student added joins its neighbours."""
    labelled = _labelled(cells, _handed_out(copy))
    following: list[str | None] = [None] * (len(labelled) + 1)
    for index in reversed(range(len(labelled))):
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
    for cell in cells:
        text = cell.text.strip()
        if cell.kind != "code" or cell.exercise != exercise or not text:
            continue
        if unchanged.get(text) == "answer":  # it must not blank an answer given above it
            starter = [Step(exercise, cell.text, cell.number)]
        elif text not in unchanged and not (cell.role and text in seen):
            steps.append(Step(exercise, cell.text, cell.number))
        seen.add(text)
    return starter + steps


def _collect(question: Question, part: Part) -> Step:
    return Step(question.id, part=part.name, kind=part.kind, probes=part.probes)


def _given(question: Question) -> Step:
    names = [part.name for part in question.parts if part.kind != "written"]
    return Step(question.id, f"import numpy as np\n{question.given}", forget=names, given=True)


def _binds(part: Part, cell: Source) -> bool:
    """Whether a line defines the answer, alone or as one of several, as in ``a, b = ...``."""
    targets = re.findall(r"^def +(\w+)|^(\w[\w ,]*)=(?!=)", cell.text, re.M)
    return part.name in re.split(r"\W+", " ".join(map("".join, targets)))


def _misplaced(question: Question, parts: list[Part], cells: list[Source]) -> list[Step]:
    """Run the cells added under another exercise that bind one of these answers, and collect."""
    added = [c for c in cells if c.kind == "code" and not c.role and c.exercise != question.id]
    code = [Step(question.id, c.text) for c in added if any(_binds(part, c) for part in parts)]
    return code + [_collect(question, p) for p in parts if any(_binds(p, c) for c in added)]


def _with_early(code: list[Step], answers: list[Step], cells: list[Source]) -> list[Step]:
    """Where code follows the check cell, collect the answers at that cell as well."""
    checks = (c.number for c in cells if c.role == "check" and c.exercise == code[0].exercise)
    check = max(checks, default=math.inf)
    cut = next((index for index, step in enumerate(code) if step.cell > check), 0)
    return code[:cut] + [replace(step, early=True) for step in answers if cut > 1] + code[cut:]


def steps_for(copy: Copy, cells: list[Source]) -> list[Step]:
    """The steps that grade a notebook. They hold no expected value."""
    cells, ours = sort_cells(copy, cells), _handed_out(copy)
    names = Counter(part.name for part in copy.parts.values())
    steps, late = [Step("", "import numpy as np"), *_own_code("", cells, ours)], []
    own = [_own_code(question.id, cells, ours) for question in copy.questions]
    for index, question in enumerate(copy.questions):
        checked = [part for part in question.parts if part.kind != "written"]
        code = [_given(question), *own[index]]
        answers = [_collect(question, part) for part in checked]
        steps += _with_early(code, answers, cells) + answers
        # A later exercise that was moved above this one may hold an import that this one needs.
        overtaken = any(step.cell < code[-1].cell for later in own[index + 1 :] for step in later)
        again = answers * overtaken
        again += _misplaced(question, [p for p in checked if names[p.name] == 1], cells)
        late += [replace(step, late=True) for step in code + again if again]
    return steps + late


def is_the_handout(copy: Copy, cells: list[Source]) -> bool:
    """Whether the student has added nothing. Starter code that is to be mended is not blank."""
    return {c.text.strip() for c in cells} <= {"", *(c.text.strip() for c in _handed_out(copy))}


def _is_prose(cell: Source) -> bool:
    """Text, or an added code cell that holds nothing but comments."""
    lines = cell.text.split("\n")
    return cell.kind != "code" or not (cell.role or any(re.match(r"\s*[^\s#]", x) for x in lines))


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
            if cell.exercise != question.id or not (_is_prose(cell) or cell.role in texts):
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
