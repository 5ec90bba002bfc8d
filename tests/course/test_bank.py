"""Every exercise of the book, against right answers in other forms, blanks, mistakes and copies."""

import pytest

from linreg_teach.course.exercise import BANK, read_exercise, read_folder
from linreg_teach.course.validate import chapter_faults, faults

SOURCES = sorted(BANK.glob("*/*.md"))


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_exercise(path):
    assert faults(read_exercise(path)) == []


@pytest.mark.parametrize("chapter", sorted({path.parent.name for path in SOURCES}))
def test_chapter(chapter):
    assert chapter_faults(read_folder(BANK / chapter)) == []
