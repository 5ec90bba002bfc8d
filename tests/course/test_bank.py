"""Every exercise of the book, against right answers in other forms, blanks, mistakes and copies."""

import pytest

from linreg_teach.course.assignment import Assignment
from linreg_teach.course.exercise import BANK, read_exercise, read_folder
from linreg_teach.course.validate import chapter_faults, faults

SOURCES = sorted(BANK.glob("*/*.md"))


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_exercise(path):
    assert faults(read_exercise(path)) == []


@pytest.mark.parametrize("chapter", sorted({path.parent.name for path in SOURCES}))
def test_chapter(chapter):
    assert chapter_faults(read_folder(BANK / chapter)) == []


def test_graded_solutions_earn_everything_and_handouts_nothing(course, sandbox):
    assert course.assign(["solved", "blank"], exercises=[path.stem for path in SOURCES]) == 0
    course.hand_in(course.notebook("solved"), "1.ipynb")
    course.hand_in(course.notebook("blank", solved=False), "2.ipynb")
    assert course.grade() == 0
    parts = Assignment.load(course.out).copy("solved").parts.values()
    checked = sum(part.points for part in parts if part.kind != "written")
    assert float(course.grades()["solved"][0]) == checked
    assert course.grades()["blank"][0] == ""  # under review, with no points
    assert "The machine gave 0." in course.page("summary.html")
