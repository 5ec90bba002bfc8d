"""Marks entered by hand. The spreadsheets are only forms: a ledger keeps what they ever held."""

import re
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from linreg_teach.course import storage
from linreg_teach.course.sheets import Row, number, read_sheet
from linreg_teach.errors import LinregError

SHEET, GRADES = "marking.csv", "grades.csv"
EARLIER = Path("state", "earlier")
MAX_SHEET_BYTES = 200_000_000
#: Questions that are not parts: the points for all machine-checked parts, and the final score.
MACHINE, TOTAL = "machine", "total"
WITHDRAW = "clear"


@dataclass(frozen=True)
class Mark:
    """``version`` identifies the work that was marked. It is empty until that is known."""

    points: float | None = None
    comment: str = ""
    version: str = ""


def row_key(student_id: str, question: str) -> str:
    """Identifies a row, even after a spreadsheet has turned the id 007 into 7."""
    return "r" + storage.digest(student_id, question)


def _points(text: str, most: float | None, where: str) -> float:
    if not re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", text):
        raise LinregError(f"{where}: {text[:40]!r} is not a mark. Type a number such as 1.5.")
    points = float(text.replace(",", "."))
    if most is not None and points > most:
        raise LinregError(f"{where}: the mark {text} is more than the {number(most)} possible.")
    return points


class Ledger:
    """``marks`` is by student and question. ``maxima`` gives each question's points."""

    def __init__(self, results: Path, students: list[str], maxima: dict[str, float]) -> None:
        self._results, self._maxima = results, maxima
        self._path = results / "state" / "marks.json"
        stored = storage.load(self._path) if self._path.exists() else defaultdict(dict)
        self.marks = {
            student: {name: Mark(**mark) for name, mark in stored["marks"].get(student, {}).items()}
            for student in students
        }
        #: The [score, status] that we last put in grades.csv, and all that we ever put there.
        self._written: dict[str, list[list[str]]] = stored["written"]
        self._history: dict[str, list[list[str]]] = stored["history"]
        self._rows = {row_key(s, q): (s, q) for s in students for q in maxima}
        self._unpadded = {student.lstrip("0"): student for student in students}
        if len(self._unpadded) < len(students):
            self._unpadded = {}

    def save(self) -> None:
        marks = {s: {q: asdict(m) for q, m in own.items()} for s, own in self.marks.items() if own}
        storage.save(
            self._path, {"marks": marks, "written": self._written, "history": self._history}
        )

    def _student(self, row: Row, where: str) -> str:
        typed = row.get("studentid")
        if found := (typed if typed in self.marks else self._unpadded.get(typed.lstrip("0"))):
            return found
        raise LinregError(f"{where}: there is no student `{typed}`.")

    def _entry(self, row: Row, where: str) -> tuple[str, str, str]:
        """The student and question of a row, and the version of the work that it showed."""
        key, _, version = row.get("row").lower().partition("-")
        question = row.get("question").lower()
        question = next((name for name in self._maxima if name.lower() == question), question)
        if key in self._rows:
            student, original = self._rows[key]
            typed = row.get("studentid")
            other = typed in self.marks and typed.lstrip("0") != student.lstrip("0")
            if question == original and not other:
                return student, question, version
            raise LinregError(
                f"{where}: the `row` cell belongs to {student}, {original}. "
                "Sort whole rows, and leave that cell empty in a row that you add."
            )
        if question not in self._maxima:
            raise LinregError(f"{where}: there is no question `{question}`.")
        return self._student(row, where), question, ""

    def _read_sheet(self, path: Path) -> None:
        needs = {"question", "studentid", "mark"}
        rows = read_sheet(
            path, "marking sheet", MAX_SHEET_BYTES, needs.issubset, "question, student_id and mark"
        )
        seen: dict[tuple[str, str], tuple[int, str]] = {}
        for row in rows:
            text, where = row.get("mark"), f"{path}, line {row.line}"
            if not text and not row.get("comment"):  # a blank never erases
                continue
            student, question, version = self._entry(row, where)
            if (
                text
                and (first := seen.setdefault((student, question), (row.line, text)))[1] != text
            ):
                raise LinregError(f"{where}: line {first[0]} gives {student} another mark for it.")
            old = self.marks[student].get(question, Mark())
            new = replace(old, comment=row.get("comment") or old.comment)
            if text.lower() == WITHDRAW:
                new = Mark()
            elif text:
                points = _points(text, None if question == TOTAL else self._maxima[question], where)
                if points != old.points or not row.get("changed"):
                    new = replace(new, points=points, version=version)
            self.marks[student][question] = new

    def _was_typed(self, student: str, entry: list[str], where: str) -> bool:
        """A spreadsheet left open during a run can save old scores over the new ones."""
        written = self._written.get(student, [])
        if entry[0] in (score for score, _ in written):
            return False
        if entry not in self._history.get(student, []):
            return True
        if entry[1] not in (status for _, status in written):
            return False
        raise LinregError(
            f"{where}: {entry[0]} is an earlier score of {student}. If this is an old copy of the "
            f"file, delete it. If you mean that score, also empty the `status` cell."
        )

    def _read_grades(self, path: Path) -> None:
        needs = {"studentid", "score"}
        for row in read_sheet(
            path, "list of grades", MAX_SHEET_BYTES, needs.issubset, "student_id and score"
        ):
            if row.get("score"):
                where = f"{path}, line {row.line}"
                student, points = self._student(row, where), _points(row.get("score"), None, where)
                if self._was_typed(student, [number(points), row.get("status")], where):
                    old = self.marks[student].get(TOTAL, Mark())
                    self.marks[student][TOTAL] = Mark(points, old.comment)

    def absorb(self) -> None:
        """Take in what was typed into the spreadsheets. On a mistake, nothing is saved."""
        for name, read in ((SHEET, self._read_sheet), (GRADES, self._read_grades)):
            if (self._results / name).exists():
                read(self._results / name)

    def publish(self, files: dict[str, str], scores: dict[str, list[str]]) -> None:
        """Replace the spreadsheets, in an order that loses nothing wherever it is cut short."""
        for name, text in files.items():
            path = self._results / name
            if path.exists() and path.read_bytes() != storage.encoded(text):
                storage.set_aside(path, self._results / EARLIER)
        for student, score in scores.items():
            if score not in self._history.setdefault(student, []):
                self._history[student].append(score)
        self._written = {s: [score, *self._written.get(s, [])] for s, score in scores.items()}
        self.save()
        for name, text in files.items():
            storage.write(self._results / name, text)
        self._written = {student: [score] for student, score in scores.items()}
        self.save()
