"""The class list, from a plain CSV file or a gradebook exported by Canvas or Moodle."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from linreg_teach.course.sheets import Row, heading, read_sheet
from linreg_teach.errors import LinregError, listing

MAX_BYTES = 10_000_000
MAX_STUDENTS = 5_000

#: Columns that can identify a student, best first.
ID_COLUMNS = (
    "studentid",
    "studentnumber",
    "sisuserid",
    "idnumber",
    "sisloginid",
    "id",
    "username",
    "emailaddress",
    "email",
)
_NAME_COLUMNS = ("name", "student", "fullname", "studentname")
_FIRST, _LAST = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_KEPT = (*ID_COLUMNS, "section")
_SAFE = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[^\W_]([\w.@+' -]*[\w])?", re.I)


@dataclass(frozen=True)
class Student:
    """``columns`` keeps the roster's other identifiers, for the gradebook's import."""

    id: str
    name: str
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def canvas_id(self) -> str:
        return self.columns.get("id", "") if "section" in self.columns else ""


def is_safe(name: str) -> bool:
    """Whether this can be the name of a file, and nothing more, on any system."""
    return len(name.encode()) <= 100 and bool(_SAFE.fullmatch(name))


def folded(student_id: str) -> str:
    """Ids that fold alike would share a folder on macOS or Windows."""
    return unicodedata.normalize("NFKC", student_id).casefold()


def _name(row: Row) -> str:
    return " ".join((row.get(*_NAME_COLUMNS) or f"{row.get(*_FIRST)} {row.get(*_LAST)}").split())


def _is_student(row: Row) -> bool:
    """Canvas adds rows for points and posting policies, and a test student."""
    if not {"id", "section"} <= row.cells.keys() or "studentid" in row.cells:
        return True
    test = _name(row) in ("Student, Test", "Test Student") and not row.get("sisuserid")
    return not test and _name(row) != "Points Possible" and bool(_name(row) or row.get(*ID_COLUMNS))


def _id_column(rows: list[Row], preferred: str | None) -> str:
    present = [name for name in (preferred, *ID_COLUMNS) if name and name in rows[0].cells]
    if present[0] in (preferred, "studentid"):
        return present[0]
    return next((name for name in present if all(row.get(name) for row in rows)), present[0])


def _student(row: Row, column: str, path: Path) -> Student:
    student_id, where = row.get(column), f"{path}, line {row.line}"
    if any("\n" in cell for cell in (student_id, row.get(*_NAME_COLUMNS))):
        raise LinregError(f"{where}: a cell runs over several lines. Is a quotation mark missing?")
    if not student_id:
        raise LinregError(f"{where}: {_name(row) or 'a student'} has nothing under `{column}`.")
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student_id, re.I):
        raise LinregError(
            f"{where}: a spreadsheet has rounded an id to {student_id}. "
            "Export the roster again, or format the column as text."
        )
    if not is_safe(student_id):
        raise LinregError(
            f"{where}: the id {student_id[:120]!r} cannot name a folder. Use up to 100 letters "
            "and digits, with . _ - + @ ' or spaces between them."
        )
    return Student(student_id, _name(row), {k: v for k, v in row.cells.items() if k in _KEPT})


def read_roster(
    path: Path, column: str | None = None, *, earlier: str | None = None
) -> tuple[list[Student], str]:
    """The students, and the column of their ids: the one asked for, used earlier, or best."""
    wanted = {heading(column)} if column else {*ID_COLUMNS, earlier}
    rows = read_sheet(
        path,
        "roster",
        MAX_BYTES,
        lambda names: bool(names & wanted),
        f"`{column}`" if column else "`student_id`. Add one, or pass --id-column",
    )
    rows = [row for row in rows if _is_student(row)]
    if not 0 < len(rows) <= MAX_STUDENTS:
        raise LinregError(f"{path} lists {len(rows):,} students. Give 1 to {MAX_STUDENTS:,}.")
    chosen = _id_column(rows, heading(column) if column else earlier)
    students = [_student(row, chosen, path) for row in rows]
    alike = defaultdict(list)
    for row, student in zip(rows, students, strict=True):
        alike[folded(student.id)].append(f"`{student.id}` ({student.name}, line {row.line})")
    if twice := [entry for group in alike.values() if len(group) > 1 for entry in group]:
        raise LinregError(f"{path} lists an id more than once: {listing(twice, quote='')}.")
    return students, chosen
