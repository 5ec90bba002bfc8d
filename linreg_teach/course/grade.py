"""Grade a batch: run what has not been run, merge the hand marks, and write the results."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path
from threading import Event

from tqdm import tqdm

from linreg_teach.course import gradebook, pages, storage
from linreg_teach.course.assignment import Assignment
from linreg_teach.course.attempt import Attempt, judge_run
from linreg_teach.course.marks import EARLIER, GRADES, SHEET, TOTAL, Ledger
from linreg_teach.course.notebooks import plural
from linreg_teach.course.plan import Step, steps_for
from linreg_teach.course.runner import GIVEN_FAILED, MISSING_PACKAGE, Limits, Result, run_steps
from linreg_teach.course.sandbox import Bubblewrap, Place, Unprotected
from linreg_teach.course.scores import GRADED, Grade, grade_of, maxima
from linreg_teach.course.sheets import number
from linreg_teach.course.submissions import Submission, collect
from linreg_teach.errors import LinregError, listing

CANVAS, MOODLE, SUMMARY, FEEDBACK = "canvas.csv", "moodle.csv", "summary.html", "feedback"
_MENDABLE = {MISSING_PACKAGE, GIVEN_FAILED}

#: Each student's attempts, by the digest of the submission.
Attempts = dict[str, dict[str, Attempt]]


@contextlib.contextmanager
def _claimed(out: Path, assignment: Assignment) -> Iterator[None]:
    """Make sure that the folder is for this assignment's results, and that we alone write it."""
    import fcntl

    path = out / "state" / "results.json"
    if path.exists():
        stored = storage.load(path)
        if stored["name"] != assignment.name or stored["student"] not in assignment.students:
            raise LinregError(f"{out} holds results of another assignment. Choose another --out.")
    elif taken := storage.occupied(out, [GRADES, SHEET, CANVAS, MOODLE, SUMMARY, FEEDBACK]):
        raise LinregError(f"`grade` did not write {taken}. Choose another --out.")
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(exist_ok=True)
    with (path.parent / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LinregError(f"Another run is writing to {out}. Wait for it to end.") from None
        storage.save(path, {"name": assignment.name, "student": next(iter(assignment.students))})
        yield


def _stored(path: Path, limits: Limits) -> Attempt | None:
    """An earlier run, unless other limits or a newly installed package could mend it."""
    if not path.exists():
        return None
    record = storage.load(path)
    attempt = Attempt(**record["attempt"])
    retry = record["limits"] != asdict(limits) or _MENDABLE.intersection(attempt.troubles)
    return None if attempt.troubles and retry else attempt


def _attempts(
    assignment: Assignment,
    files: list[Submission],
    out: Path,
    place: Place,
    limits: Limits,
    jobs: int,
) -> tuple[Attempts, int]:
    """Every attempt, and how many had to be run. Each is saved as soon as it is judged."""
    attempts: Attempts = defaultdict(dict)
    todo: dict[Path, tuple[str, Submission]] = {}
    for file in files:
        if file.owner and not file.fault:
            key = storage.digest(assignment.copy_path(file.owner).read_text("utf-8"), file.digest)
            path = out / "state" / "runs" / f"{key}.json"
            if attempt := _stored(path, limits):
                attempts[file.owner][file.digest] = attempt
            else:
                todo[path] = file.owner, file
    cancel = Event()

    def run(owner: str, file: Submission) -> tuple[list[Step], list[Result]]:
        steps = steps_for(assignment.copy(owner), file.cells)
        return steps, run_steps(steps, place, limits, cancel)

    pool = ThreadPoolExecutor(jobs)
    try:
        running = {pool.submit(run, *job): path for path, job in todo.items()}
        finished = as_completed(running)
        for future in tqdm(finished, "Grading", len(todo), unit="notebook", disable=not todo):
            owner, file = todo[path := running.pop(future)]
            attempt = judge_run(assignment.copy(owner), *future.result())
            storage.save(path, {"limits": asdict(limits), "attempt": asdict(attempt)})
            attempts[owner][file.digest] = attempt
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
    return attempts, len(todo)


def _ledger(assignment: Assignment, out: Path) -> Ledger:
    students = list(assignment.students)
    ledger = Ledger(out, students, maxima(assignment.copy(students[0])))
    ledger.absorb()
    return ledger


def _replace(out: Path, reports: dict[str, str]) -> list[str]:
    """Write the files that are never read back. Any edited since is set aside, and named."""
    path = out / "state" / "reports.json"
    ours = storage.load(path)["digests"] if path.exists() else {}
    edited = []
    for name, text in reports.items():
        old, new = out / name, storage.encoded(text)
        if old.exists() and storage.stamp(old.read_bytes()) not in (
            ours.get(name),
            storage.stamp(new),
        ):
            storage.set_aside(old, out / EARLIER)
            edited.append(name)
        storage.write(old, new)
        ours[name] = storage.stamp(new)
    storage.save(path, {"digests": ours})
    return edited


def _write(
    assignment: Assignment, grades: list[Grade], strays: list[Submission], ledger: Ledger, out: Path
) -> list[str]:
    ledger.publish(
        {SHEET: gradebook.marking_csv(grades), GRADES: gradebook.grades_csv(grades)},
        {grade.student.id: [number(grade.score), grade.status] for grade in grades},
    )
    reports = {
        CANVAS: gradebook.canvas_csv(assignment, grades),
        MOODLE: gradebook.moodle_csv(assignment, grades),
        SUMMARY: pages.summary_page(assignment.title, grades, strays),
    }
    for grade in grades:
        reports[f"{FEEDBACK}/{grade.student.id}.html"] = pages.feedback_page(
            assignment.title, grade
        )
    return _replace(out, reports)


def _notices(grades: list[Grade], strays: list[Submission], ran: int, out: Path) -> list[str]:
    statuses = Counter(grade.status for grade in grades)
    lines = [f"Ran {plural(ran, 'notebook')}. The results are in {out}."]
    lines += [f"{count:5}  {status}" for status, count in sorted(statuses.items())]
    if strays:
        lines.append(f"Matched to no student: {listing((ascii(f.name) for f in strays), '')}.")
    if by_hand := [grade.student.id for grade in grades if grade.items[TOTAL].marked]:
        lines.append(f"Totals set by hand: {listing(by_hand)}.")
    if statuses[GRADED] < len(grades):
        lines.append(
            f"Fill in {out / SHEET} and run this again.\n"
            "The Canvas and Moodle files hold only the students who are graded."
        )
    return lines


def grade(
    folder: Path,
    places: list[Path],
    out: Path,
    limits: Limits,
    *,
    jobs: int,
    sandbox: bool = True,
) -> list[str]:
    """Write or update a results folder, and return what the instructor should be told."""
    assignment = Assignment.load(folder)
    private = [Path(assignment.private)] if assignment.private else []
    place = Bubblewrap([folder, out, *places, *private]) if sandbox else Unprotected()
    files = collect(assignment, places, out)
    with _claimed(out, assignment):
        _ledger(assignment, out)  # a mistake in the sheet is reported before the long part
        attempts, ran = _attempts(assignment, files, out, place, limits, jobs)
        concerning = defaultdict(list)
        for file in files:
            for student_id in {file.owner, file.sender}:
                concerning[student_id].append(file)
        ledger = _ledger(assignment, out)  # marking may have gone on in the meantime
        grades = [
            grade_of(
                student, assignment.copy(key), concerning[key], attempts[key], ledger.marks[key]
            )
            for key, student in assignment.students.items()
        ]
        strays = [file for file in files if file.owner is None]
        edited = _write(assignment, grades, strays, ledger, out)
    said = _notices(grades, strays, ran, out)
    if edited:
        said.append(
            f"Your edits to {listing(edited, '')} are kept in {out / EARLIER}. "
            f"Marks and comments count only in {SHEET}."
        )
    return said
