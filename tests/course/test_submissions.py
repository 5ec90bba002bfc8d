"""Finding submissions in folders and archives."""

import io
import json
import zipfile

import pytest

from linreg_teach import LinregError
from linreg_teach.course import submissions
from linreg_teach.course.assignment import Assignment

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section
"Lee, Ann",501,a,alee,One
"Roe, Bo",502,b,broe,One
"Poe, Cy",503,c,cpoe,Two
"""


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return buffer.getvalue()


def found(course, place):
    files = submissions.collect(Assignment.load(course.out), [place], course.results)
    return [(file.owner, file.sender, bool(file.fault)) for file in files]


def test_a_moodle_zip(course):
    course.assign(CANVAS)
    files = {
        "Ann Lee_91_assignsubmission_file_/work.zip": zipped({"../../x": course.notebook("a")}),
        "Bo Roe_92_assignsubmission_file/hw1.ipynb": course.notebook("b"),
        "Bo Roe_92_assignsubmission_file/.ipynb_checkpoints/hw1.ipynb": course.notebook("b"),
        "Cy Poe_93_assignsubmission_file_hw1.ipynb": "",
        "__MACOSX/._hw1.ipynb": "junk",
    }
    (path := course.folder / "all.zip").write_bytes(zipped(files))
    assert found(course, path) == [("a", "a", False), ("b", "b", False), ("c", "c", True)]


def test_a_canvas_zip_with_a_borrowed_notebook(course, sandbox):
    course.assign(CANVAS)
    files = {
        "leeann_501_9001_hw1.ipynb": course.notebook("a").set("total", "value = 0"),
        "roebo_LATE_502_9002_hw1.ipynb": course.notebook("a"),
        "poecy_503_9003_hw1-1.ipynb": course.notebook("c"),
        "poecy_503_9004_hw1.pdf": "%PDF",
    }
    (path := course.folder / "submissions.zip").write_bytes(zipped(files))
    assert course.grade(inbox=path) == 0
    assert course.grades() == {
        "a": ("", "review: second submission, another student's copy"),
        "b": ("", "review: missing, another student's copy"),
        "c": ("7", "graded"),
    }
    assert "roebo" not in course.page("feedback/a.html")
    assert list(course.rows("canvas.csv")[1].values()) == [
        "Poe, Cy",
        "503",
        "c",
        "cpoe",
        "Two",
        "7",
    ]


def test_solutions_are_never_mistaken_for_submissions(course):
    course.assign(["a"])
    (course.inbox / "x.ipynb").symlink_to(course.out / "instructor/solutions/a/hw1.ipynb")
    assert found(course, course.inbox) == [(None, None, True)]
    assert {owner for owner, _, _ in found(course, course.folder)} == {None}


def test_limits(course, monkeypatch):
    course.assign(["a", "b", "c"])
    long = course.notebook("a").insert(2, "#" * submissions.MAX_SOURCE_CHARACTERS)
    bomb = bytes(submissions.MAX_FILE_BYTES + 1)
    many = zipped({str(n): "" for n in range(submissions.MAX_INNER_FILES + 1)})
    (path := course.folder / "all.zip").write_bytes(
        zipped({"x": long, "b.ipynb": bomb, "c.zip": many})
    )
    assert found(course, path) == [(student, None, True) for student in "abc"]
    monkeypatch.setattr(submissions, "MAX_ARCHIVE_BYTES", 10**6)
    with pytest.raises(LinregError, match="holds over"):
        found(course, path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(LinregError, match="Cannot read"):
        found(course, path)
