"""Make each student's notebook, and the instructor's record of it."""

import hmac
import json
import re
import secrets
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from linreg_teach.course import storage
from linreg_teach.course.assignment import Assignment, Copy, Question, manifest
from linreg_teach.course.exercise import BANK, Exercise, read_exercise
from linreg_teach.course.homework import Homework
from linreg_teach.course.notebooks import (
    IMPORTS,
    Cell,
    cell,
    given_code,
    left_alone,
    notebook_text,
    plural,
    problem_cells,
    write_notebook,
)
from linreg_teach.course.problem import Problem, draw, same_for_everyone
from linreg_teach.course.roster import Student, folded, read_roster
from linreg_teach.errors import LinregError, listing

_WELCOME = """# {title}

For {who}. {points} in all.

This copy is yours alone, and its numbers differ from your classmates'. Run the cells in order and
replace each `...` with your answer; three significant digits are enough. You may add cells. Your
code is run again when it is graded, with no network and none of your files, so restart the kernel
and run everything once before you hand in this file.

Keep this line, by which your work is recognised: `{code}`"""


def _key(folder: Path) -> bytes:
    path = folder / "instructor" / "key"
    if not path.exists():
        if manifest(folder).exists():
            raise LinregError(f"The key {path} is missing. Restore it from a backup.")
        if taken := storage.occupied(folder, ["students", "instructor"]):
            raise LinregError(f"`assign` did not write {taken}. Choose another --out.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.parent.chmod(0o700)
        storage.write(path, secrets.token_hex(32) + "\n")
        path.chmod(0o600)
    if len(key := path.read_bytes().strip()) < 32:
        raise LinregError(f"The key {path} is damaged. Restore it from a backup.")
    return key


def _derived(key: bytes, *purpose: object) -> bytes:
    return hmac.digest(key, json.dumps(purpose).encode(), "sha256")


def _as_text(text: str) -> str:
    """Markdown that shows these characters and does nothing else."""
    return re.sub(r"[\\`*_\[\]<>$&!~|]", lambda mark: f"&#{ord(mark[0])};", text)


def _cells(welcome: str, code: str, problems: list[Problem], solved: bool) -> list[Cell]:
    cells = [cell("markdown", welcome, "", "prompt")]
    cells.append(cell("code", f"# {code}\n{IMPORTS}", "", "given"))
    for number, problem in enumerate(problems, 1):
        cells += problem_cells(problem, number, solved=solved)
    return cells


def make_copy(key: bytes, homework: Homework, exercises: list[Exercise], student: Student) -> Copy:
    """A student's version, which depends on the key and their id and on nobody else."""
    seed = lambda e: int.from_bytes(_derived(key, "numbers", homework.name, student.id, e.id))
    problems = [draw(exercise, seed(exercise)) for exercise in exercises]
    questions = [
        Question(p.exercise.id, p.exercise.title, given_code(p), p.parts) for p in problems
    ]
    # The code follows the numbers, so a notebook is never judged against others than its own.
    numbers = sorted((p.exercise.id, p.numbers) for p in problems)
    code = "copy-" + _derived(key, "code", homework.name, student.id, numbers).hex()[:20]
    welcome = _WELCOME.format(
        title=_as_text(homework.title),
        who=_as_text(f"{student.name} ({student.id})" if student.name else student.id),
        points=plural(sum(problem.points for problem in problems), "point"),
        code=code,
    )
    return Copy(code, questions, *(_cells(welcome, code, problems, s) for s in (False, True)))


def _as_first_assigned(earlier: Assignment, homework: Homework) -> list[Exercise]:
    same = (earlier.name, earlier.title, list(earlier.exercises))
    if same != (homework.name, homework.title, homework.exercises):
        raise LinregError(
            f"{earlier.folder} holds {earlier.name} with another title or other exercises. Choose "
            "another --out, or pass --refresh if its notebooks have not been handed out."
        )
    kept = [read_exercise(earlier.instructor / "exercises" / f"{e}.md") for e in earlier.exercises]
    return [replace(e, path=BANK / e.path.name) if earlier.exercises[e.id] else e for e in kept]


def _edited_since(earlier: Assignment, homework: Homework) -> list[str]:
    folders = [BANK, *filter(None, [homework.private])]
    now = {path.stem: path for folder in folders for path in folder.rglob("*.md")}
    kept = [earlier.instructor / "exercises" / f"{name}.md" for name in earlier.exercises]
    return [p.stem for p in kept if now.get(p.stem, p).read_bytes() != p.read_bytes()]


def _enrol(known: dict[str, Student], roster: list[Student]) -> dict[str, Student]:
    """Everyone, old and new. An id that has only been respelled must not get a second copy."""
    listed = {student.id: student for student in roster}
    gone = [student for student in known.values() if student.id not in listed]
    spellings = {folded(student.id).lstrip("0"): student for student in gone}
    for student in roster:
        if student.id not in known and (old := spellings.get(folded(student.id).lstrip("0"))):
            raise LinregError(
                f"The roster has `{student.id}` where it had `{old.id}` ({old.name}). "
                "Has a spreadsheet changed the ids? Restore the earlier spelling."
            )
    return known | listed


def _write_notebooks(
    assignment: Assignment, student_id: str, copy: Copy, fresh: bool
) -> list[Path]:
    """Returns any that should have been replaced, but hold someone's work."""
    about = {"assignment": assignment.name, "student_id": student_id, "copy": copy.code}
    places = {assignment.folder / "students": copy.handout}
    places[assignment.instructor / "solutions"] = copy.solved
    kept = []
    for folder, cells in places.items():
        path = folder / student_id / f"{assignment.name}.ipynb"
        if (fresh or not path.exists()) and not write_notebook(path, notebook_text(cells, about)):
            kept.append(path)
    return kept


def _copying(exercises: list[Exercise]) -> list[str]:
    """Where a student could get the answers without doing the work."""
    lines = ["None of these exercises is public."]
    if public := [f"  {exercise.id}" for exercise in exercises if exercise.public]:
        lines = ["These exercises are public: the book prints their solutions.", *public]
    if same := [f"  {exercise.id}" for exercise in exercises if same_for_everyone(exercise)]:
        lines += ["These have the same answer for every student, so a copy will pass.", *same]
    return lines


def _notices(
    assignment: Assignment, new: int, copying: list[str], absent: list[str], edited: list[str]
) -> list[str]:
    lines = [
        f"{assignment.name}: {plural(len(assignment.students), 'notebook')} ({new} new) in "
        f"{assignment.folder / 'students'}. Keep {assignment.instructor} to yourself.",
        *copying,
    ]
    if absent:
        lines.append(f"Not on this roster, but kept: {listing(absent)}.")
    if edited:
        lines.append(
            f"Edited since it was first assigned: {listing(edited)}. "
            "This folder keeps the earlier version unless you pass --refresh."
        )
    return lines


def assign(
    homework: Homework,
    roster: Path,
    out: Path,
    *,
    id_column: str | None = None,
    refresh: bool = False,
) -> list[str]:
    """Write or extend an assignment folder, and return what the instructor should be told."""
    earlier = Assignment.load(out) if manifest(out).exists() else None
    listed, column = read_roster(roster, id_column, earlier=earlier.id_column if earlier else None)
    students = _enrol(earlier.students if earlier else {}, listed)
    if earlier and earlier.name != homework.name:
        raise LinregError(f"{out} holds the assignment {earlier.name}. Choose another --out.")
    kept = None if refresh else earlier
    exercises = _as_first_assigned(kept, homework) if kept else homework.look_up()
    copying, key = _copying(exercises), _key(out)
    new = [student for student in students.values() if not (kept and student.id in kept.students)]
    # Nothing else is written until every copy has been drawn, since a draw can fail.
    copies = {
        student.id: make_copy(key, homework, exercises, student)
        for student in tqdm(new, "Drawing numbers", unit="student", leave=False, disable=None)
    }
    assignment = Assignment(
        out,
        homework.name,
        homework.title,
        {exercise.id: exercise.public for exercise in exercises},
        str(homework.private.resolve()) if homework.private else None,
        column,
        students,
        (kept.codes if kept else {}) | {copy.code: name for name, copy in copies.items()},
    )
    for exercise in [] if kept else exercises:
        source = assignment.instructor / "exercises" / exercise.path.name
        storage.write(source, exercise.path.read_bytes())
    worked_in = []
    for name in students:
        if name in copies:
            copies[name].save(assignment.copy_path(name))
        worked_in += _write_notebooks(
            assignment, name, copies.get(name) or assignment.copy(name), name in copies
        )
    assignment.save()
    absent = sorted(students.keys() - {student.id for student in listed})
    added = len(students) - len(earlier.students if earlier else {})
    edited = _edited_since(kept, homework) if kept else []
    said = _notices(assignment, added, copying, absent, edited)
    if earlier and (void := earlier.codes.keys() - assignment.codes.keys()):
        said.append(f"The numbers have changed in {plural(len(void), 'notebook')}. Hand out anew.")
    return [*said, left_alone(worked_in)] if worked_in else said
