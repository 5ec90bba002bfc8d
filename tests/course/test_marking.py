"""Hand marks, and running again."""

import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pytest

ANSWERS = {"007": "=1+1 is σ²", "b": "Because <b>it is</b>."}


@pytest.fixture(scope="module")
def first_run(shared_course, sandbox):
    course = shared_course
    course.assign([*ANSWERS, "c"], exercises=["total", "essay"])
    for student, text in ANSWERS.items():
        book = course.notebook(student).set("essay", f"**Your reply**\n\n{text}", "written:reply")
        course.hand_in(book.insert(99, "And more.", "markdown"), f"{student}.ipynb")
    assert course.grade() == 0
    return course


@pytest.fixture
def marking(first_run, course):
    shutil.copytree(first_run.folder, course.folder, dirs_exist_ok=True)
    return course


def enter(course, student, **cells):
    rows = course.rows("marking.csv")
    next(row for row in rows if row["student_id"] == student).update(cells)
    course.save("marking.csv", rows)
    return course.grade()


def test_the_sheet_groups_answers_by_question(marking):
    assert [(r["question"], r["student_id"], r["answer"]) for r in marking.rows("marking.csv")] == [
        ("machine", "c", "No file was found."),
        ("essay/reply", "007", "'=1+1 is σ²\n\nAnd more."),
        ("essay/reply", "b", "Because <b>it is</b>.\n\nAnd more."),
    ]
    assert marking.grades()["007"] == ("1", "needs marking")


def test_marks_merge_back_from_a_sheet_that_excel_saved(marking, capsys):
    rows = marking.rows("marking.csv")
    for row, mark in zip(rows, ["0", "6,5", "8"], strict=True):
        row.update(
            mark=mark, student_id=row["student_id"].lstrip("0"), answer="?", comment="Très <i>"
        )
    marking.save("marking.csv", rows[::-1], "cp1252", delimiter=";")
    assert marking.grade() == 0
    assert marking.grades() == {
        "007": ("7.5", "graded"),
        "b": ("9", "graded"),
        "c": ("0", "graded"),
    }
    assert "Très &lt;i&gt;" in marking.page("feedback/007.html")
    assert "Ran 0 notebooks" in capsys.readouterr().out


def test_a_mark_outlives_an_old_sheet_a_lost_sheet_and_a_lost_file(marking):
    sheet = marking.results / "marking.csv"
    unmarked = sheet.read_bytes()
    enter(marking, "b", mark="5")
    sheet.write_bytes(unmarked)
    marking.grade()
    sheet.unlink()
    marking.grade()
    (marking.inbox / "b.ipynb").rename(marking.folder / "b.ipynb")
    marking.grade()
    (marking.folder / "b.ipynb").rename(marking.inbox / "b.ipynb")
    marking.grade()
    assert marking.grades()["b"] == ("6", "graded")
    enter(marking, "b", mark="clear")
    assert marking.grades()["b"] == ("1", "needs marking")


def test_a_changed_answer_keeps_its_mark_until_someone_looks(marking):
    enter(marking, "b", mark="5")
    marking.hand_in(marking.notebook("b").set("essay", "Rewritten.", "written:reply"), "b.ipynb")
    for _ in range(2):
        marking.grade()
        assert marking.grades()["b"] == ("6", "review: changed since marked")
    enter(marking, "b", changed="")
    assert marking.grades()["b"] == ("6", "graded")


def test_a_score_typed_into_the_grades_is_kept(marking):
    rows = marking.rows("grades.csv")
    rows[0].update(student_id="7", score="8.5")
    marking.save("grades.csv", rows)
    for _ in range(2):
        marking.grade()
        assert marking.grades()["007"] == ("8.5", "graded")
    assert marking.grades()["b"] == ("1", "needs marking")


def test_an_old_copy_of_the_grades_sets_no_total(marking, capsys):
    grades = marking.results / "grades.csv"
    unmarked = grades.read_bytes()
    enter(marking, "b", mark="5")
    marked = grades.read_bytes()
    grades.write_bytes(unmarked)
    marking.grade()
    assert marking.grades()["b"] == ("6", "graded")
    enter(marking, "b", mark="7")
    grades.write_bytes(marked)  # which could also be a 6 typed over the 8
    assert marking.grade() == 2
    assert "earlier score of b" in capsys.readouterr().err
    grades.write_bytes(marked.replace(b"graded", b""))
    marking.grade()
    assert marking.grades()["b"] == ("6", "graded")


def test_an_edited_report_is_set_aside(marking, capsys):
    (marking.results / "feedback/b.html").write_text("See me.")
    enter(marking, "b", mark="5")
    assert "edits to feedback/b.html are kept" in capsys.readouterr().out
    assert [p.read_text() for p in marking.results.glob("state/earlier/*.html")] == ["See me."]


def test_work_in_another_format_is_offered_for_marking(marking):
    with zipfile.ZipFile(marking.inbox / "c.docx", "w") as document:
        document.writestr("word/document.xml", "<p>My reply</p>")
    marking.grade()
    enter(marking, "c", mark="1")
    assert marking.grades()["c"] == ("1", "needs marking")
    assert marking.rows("marking.csv")[-1]["answer"] == "(see c.docx)"


def test_a_reply_is_found_in_comments_and_with_windows_line_ends(marking):
    book = marking.notebook("c", solved=False).insert(99, "# Two\n# reasons.")
    for cell in book["cells"]:
        cell.update(metadata={}, source="".join(cell["source"]).replace("\n", "\r\n"))
    marking.hand_in(book, "c.ipynb")
    marking.grade()
    assert marking.rows("marking.csv")[-1]["answer"] == "# Two\n# reasons."


def test_an_added_row_overrules_the_machine(marking):
    rows = marking.rows("marking.csv")
    marking.save(
        "marking.csv", [*rows, {"question": "total/value", "student_id": "b", "mark": "0.5"}]
    )
    marking.grade()
    assert marking.grades()["b"] == ("0.5", "needs marking")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"mark": "9"}, "more than the 8"),
        ({"mark": "nan"}, "not a mark"),
        ({"mark": "1", "student_id": "c"}, "belongs to b"),
        ({"mark": "1", "student_id": "zz", "row": ""}, "no student `zz`"),
    ],
)
def test_a_slip_is_refused_and_the_sheet_is_left_as_typed(marking, capsys, cells, cause):
    assert enter(marking, "b", **cells) == 2
    assert cause in capsys.readouterr().err
    assert marking.rows("marking.csv")[2]["mark"] == cells["mark"]


@pytest.mark.parametrize(
    "name",
    ["grades.csv", "marking.csv", "canvas.csv", "moodle.csv", "summary.html", "feedback/b.html"],
)
def test_someone_elses_file_is_not_overwritten(marking, name):
    shutil.rmtree(marking.results)
    (path := marking.results / name).parent.mkdir(parents=True)
    path.write_text("mine")
    assert marking.grade() == 2
    assert path.read_text() == "mine"


def test_an_interrupted_run_resumes(course, sandbox, capsys):
    course.assign(["a", "b"])
    course.hand_in(course.notebook("a"), "a.ipynb")
    course.hand_in(course.notebook("b").after("total", "import time; time.sleep(600)"), "b.ipynb")
    words = course.command("--jobs", "1", "--timeout", "600")
    with subprocess.Popen(
        [sys.executable, "-m", "linreg_teach.cli", *words],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(course.results.glob("state/runs/*.json")):
            time.sleep(0.05)
        second = course.grade()
        process.send_signal(signal.SIGINT)
    assert (process.returncode, second) == (130, 2)
    assert course.grade("--timeout", "2") == 0
    said = capsys.readouterr()
    assert "Another run" in said.err
    assert "Ran 1 notebook." in said.out
    assert course.grades() == {"a": ("7", "graded"), "b": ("7", "graded")}
