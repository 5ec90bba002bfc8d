"""A student's grade: the machine's verdicts, the marks entered by hand, and what is still open."""

from dataclasses import dataclass, field, replace

from linreg_teach.course import storage
from linreg_teach.course.assignment import Copy
from linreg_teach.course.attempt import Attempt
from linreg_teach.course.marks import MACHINE, TOTAL, Mark
from linreg_teach.course.plan import is_the_handout, written_answers
from linreg_teach.course.roster import Student
from linreg_teach.course.sheets import number
from linreg_teach.course.submissions import Submission

GRADED, NEEDS_MARKING = "graded", "needs marking"


@dataclass(frozen=True)
class Item:
    """Something that can carry a mark: a part, the machine-checked parts together, or the total.

    ``outcome`` is a verdict's, or "written", or "review" where a person must look.
    """

    most: float
    outcome: str = ""
    message: str = ""
    answer: str = ""
    rubric: str = ""
    version: str = ""
    mark: Mark = Mark()

    @property
    def marked(self) -> bool:
        return self.mark.points is not None

    @property
    def stale(self) -> bool:
        """Whether the work has changed since it was marked."""
        return self.marked and self.mark.version != self.version

    @property
    def blank(self) -> bool:
        return not self.answer if self.outcome == "written" else self.outcome == "blank"

    @property
    def for_a_person(self) -> bool:
        return self.outcome in ("written", "undecided", "review")

    @property
    def open(self) -> bool:
        return self.for_a_person and not self.marked

    @property
    def points(self) -> float:
        return self.mark.points or 0 if self.marked else self.most * (self.outcome == "right")


@dataclass(frozen=True)
class Grade:
    """``reviews`` maps each reason for a review to its details, which only the instructor sees.

    ``file`` is the notebook that was graded, and ``enclosures`` are files that are not notebooks.
    """

    student: Student
    titles: dict[str, str]
    items: dict[str, Item]
    reviews: dict[str, str]
    file: str = ""
    enclosures: list[str] = field(default_factory=list)
    errors: dict[str, list[str]] = field(default_factory=dict)

    @property
    def parts(self) -> dict[str, Item]:
        return {name: item for name, item in self.items.items() if name not in (MACHINE, TOTAL)}

    @property
    def most(self) -> float:
        return self.items[TOTAL].most

    @property
    def score(self) -> float | None:
        """The points so far, or None where there is nothing to go on."""
        machine, parts = self.items[MACHINE], self.parts.values()
        if self.items[TOTAL].marked:
            return self.items[TOTAL].points
        if machine.marked:
            return machine.points + sum(item.points for item in parts if item.rubric)
        earned = sum(item.points for item in parts)
        return (
            None if self.reviews and (not earned or "second submission" in self.reviews) else earned
        )

    @property
    def status(self) -> str:
        machine, total = self.items[MACHINE], self.items[TOTAL]
        counted = list(self.items.values())
        if total.marked:
            counted = [total]
        elif machine.marked:
            counted = [machine, *(item for item in self.parts.values() if item.rubric)]
        reasons = [] if total.marked or machine.marked else list(self.reviews)
        reasons += ["changed since marked"] * any(item.stale for item in counted)
        if reasons:
            return f"review: {', '.join(reasons)}"
        return NEEDS_MARKING if any(item.open for item in counted) else GRADED


def maxima(copy: Copy) -> dict[str, float]:
    """The points of everything that can carry a mark."""
    parts = copy.parts
    checked = sum(part.points for part in parts.values() if part.kind != "written")
    points = {label: part.points for label, part in parts.items()}
    return {MACHINE: checked} | points | {TOTAL: sum(points.values())}


def _reviews(
    student: str, files: list[Submission], chosen: Submission | None, earned: dict[str, float]
) -> dict[str, str]:
    own = [file for file in files if file.owner == student]
    # An exported PDF or a data file beside a sound notebook is not a second submission.
    own = [f for f in own if not (chosen and f.fault) or f.name.lower().endswith(".ipynb")]
    told = [
        f"{f.name}: {f.fault or number(earned[f.digest]) + ' machine-checked points'}." for f in own
    ]
    reviews = {}
    if not own:
        reviews["missing"] = "No file was found."
    elif chosen is None:
        reviews["unreadable"] = " ".join(told)
    elif len(own) > 1:
        reviews["second submission"] = " ".join(told) + f" The sheet shows {chosen.name}."
    if chosen and not chosen.by_content:
        reviews["matched by file name"] = f"{chosen.name} does not hold the student's copy code."
    mixed = [f"{f.name} also holds the code of {', '.join(f.others)}." for f in own if f.others]
    mixed += [
        f"{f.sender} handed in {f.name}, which is the copy of {f.owner}."
        for f in files
        if f.sender not in (None, f.owner)
    ]
    return reviews | ({"another student's copy": " ".join(mixed)} if mixed else {})


def _part_items(
    copy: Copy, chosen: Submission | None, attempt: Attempt | None, enclosures: list[str]
) -> dict[str, Item]:
    written = written_answers(copy, chosen.cells) if chosen else {}
    items = {}
    for label, part in copy.parts.items():
        item = Item(part.points)
        if part.kind == "written":
            item = replace(item, rubric=part.rule["rubric"] or "-", answer=written.get(label, ""))
            item = replace(item, outcome="written" if chosen or enclosures else "")
        elif attempt:
            verdict = attempt.verdicts[label]
            item = Item(part.points, verdict["outcome"], verdict["message"], verdict["answer"])
        items[label] = replace(item, version=storage.digest(item.answer, item.message))
    return items


def grade_of(
    student: Student,
    copy: Copy,
    files: list[Submission],
    attempts: dict[str, Attempt],
    marks: dict[str, Mark],
) -> Grade:
    """``files`` are those that the student owns or sent, and ``attempts`` are by their digests.

    A new mark in ``marks`` that has no version is given that of the present work.
    """
    sound = [file for file in files if file.owner == student.id and not file.fault]
    earned = {file.digest: attempts[file.digest].points(copy.parts) for file in sound}
    rank = lambda f: (f.sender in (None, student.id), f.by_content, earned[f.digest])
    chosen = max(sound, key=rank, default=None)
    attempt = attempts[chosen.digest] if chosen else None
    reviews = _reviews(student.id, files, chosen, earned)
    if attempt and attempt.troubles:
        said = [error for errors in attempt.errors.values() for error in errors]
        reviews |= dict.fromkeys(attempt.troubles, " ".join(said[:5]))
    enclosures = [file.name for file in files if file.owner == student.id and file.fault]
    parts = _part_items(copy, chosen, attempt, enclosures)
    blank = all(item.blank for item in parts.values())
    if chosen and not reviews and (blank or is_the_handout(copy, chosen.cells)):
        reviews["no answers"] = f"{chosen.name} gives no answer at all. Is it the right file?"
    details = " ".join(dict.fromkeys(reviews.values()))
    if chosen and reviews:
        details += f" The machine gave {number(earned[chosen.digest])}."
    most, work = maxima(copy), storage.digest(sorted({file.digest for file in files}))
    items = {
        MACHINE: Item(most[MACHINE], "review" if reviews else "", answer=details, version=work),
        **parts,
        TOTAL: Item(most[TOTAL], version=work),
    }
    for name in marks.keys() & items.keys():
        marks[name] = replace(marks[name], version=marks[name].version or items[name].version)
        items[name] = replace(items[name], mark=marks[name])
    titles = {question.id: question.title for question in copy.questions}
    name, errors = chosen.name if chosen else "", attempt.errors if attempt else {}
    return Grade(student, titles, items, reviews, name, enclosures, errors)
