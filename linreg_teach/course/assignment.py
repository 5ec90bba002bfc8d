"""An assignment as it is stored: everything that grading needs, and nothing from the bank."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from linreg_teach.course import storage
from linreg_teach.course.notebooks import Cell
from linreg_teach.course.parts import Part
from linreg_teach.course.roster import Student
from linreg_teach.errors import LinregError


@dataclass(frozen=True)
class Question:
    """One exercise with one student's numbers. ``given`` is the code that defines them."""

    id: str
    title: str
    given: str
    parts: list[Part]


@dataclass(frozen=True)
class Copy:
    """One student's version. ``code`` is printed in their notebook, and identifies it."""

    code: str
    questions: list[Question]
    handout: list[Cell]
    solved: list[Cell]

    @property
    def parts(self) -> dict[str, Part]:
        """Every part, by its label ``exercise/name``."""
        return {f"{q.id}/{part.name}": part for q in self.questions for part in q.parts}

    def save(self, path: Path) -> None:
        storage.save(path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> "Copy":
        record = storage.load(path)
        record["questions"] = [
            Question(**q | {"parts": [Part(**part) for part in q["parts"]]})
            for q in record["questions"]
        ]
        return cls(**record)


@dataclass(frozen=True)
class Assignment:
    """``exercises`` maps an id to whether it is public, and ``codes`` a copy's code to an id."""

    folder: Path
    name: str
    title: str
    exercises: dict[str, bool]
    private: str | None
    id_column: str
    students: dict[str, Student]
    codes: dict[str, str]

    @property
    def instructor(self) -> Path:
        return self.folder / "instructor"

    def copy_path(self, student_id: str) -> Path:
        return self.instructor / "copies" / f"{student_id}.json"

    def copy(self, student_id: str) -> Copy:
        return Copy.load(self.copy_path(student_id))

    def save(self) -> None:
        record: dict[str, Any] = asdict(self)
        del record["folder"]
        storage.save(manifest(self.folder), record)

    @classmethod
    def load(cls, folder: Path) -> "Assignment":
        if not manifest(folder).is_file():
            raise LinregError(f"{folder} is not a folder that `linreg-teach assign` wrote.")
        record = storage.load(manifest(folder))
        record["students"] = {key: Student(**entry) for key, entry in record["students"].items()}
        return cls(folder, **record)


def manifest(folder: Path) -> Path:
    return folder / "instructor" / "assignment.json"
