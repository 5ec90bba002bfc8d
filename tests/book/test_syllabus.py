"""The weekly assignments are what the syllabus says they are."""

import re
import tomllib

import pytest

from linreg_teach.course.exercise import catalogue
from tools import contents

BOOK = contents.ROOT / "book"
WEEKS = re.findall(
    r"^\| \d+ \|(.*?)\|.*<(assignments/.*)>", (BOOK / "syllabus.md").read_text("utf-8"), re.M
)
TAUGHT = [set(re.findall(r"\{doc\}`(.*?)`", chapters)) for chapters, _ in WEEKS]


def test_thirteen_weeks_teach_every_chapter():
    assert len(WEEKS) == 13
    assert set().union(*TAUGHT) == {exercise.chapter for exercise in catalogue().values()}


@pytest.mark.parametrize("week", range(len(WEEKS)))
def test_an_assignment_covers_its_week_and_nothing_later(week):
    assignment = tomllib.loads((BOOK / WEEKS[week][1]).read_text("utf-8"))
    exercises = [catalogue()[name] for name in assignment["exercises"]]
    assert len(exercises) == 6
    assert sum(not exercise.auto for exercise in exercises) <= 1
    chapters = {exercise.chapter for exercise in exercises}
    assert TAUGHT[week] <= chapters <= set().union(*TAUGHT[: week + 1])
