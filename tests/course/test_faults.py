"""One class in which every student does something different. The parts are worth 1, 2 and 4."""

import json
import shutil

import pytest

LOOP = "while True:\n    pass"
DEAF = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n" + LOOP


def delete(book, exercise, role):
    del book["cells"][book.at(exercise, role)]
    return book


def reverse(book):
    book["cells"].reverse()
    return book


def duplicate(book):
    book.set("total", "y = 2 * y\nvalue = y.sum() / 2")
    book["cells"] = [cell for cell in book["cells"] for _ in range(2)]
    return book


def strip(book):
    for node in (book, *book["cells"]):
        node["metadata"] = {}
    return book


def answer_at_the_end(book):
    source = book["cells"].pop(book.at("centre"))["source"][1:]
    return book.insert(book.at("total"), source)


def merge(book):
    code = [cell for cell in book["cells"] if cell["cell_type"] == "code"]
    book["cells"] = [code[0] | {"source": "\n\n".join("".join(c["source"]) for c in code)}]
    return book


def finish_elsewhere(book):
    book.set("centre", "def helper(v):\n    return v - v.mean()")
    return book.insert(book.at("total"), "own, centre = 1, helper")


def reorder(book):
    book.set("total", "value = math.fsum(y)").after("centre", "import math")
    cells, first, last = book["cells"], book.at("total", "prompt"), book.at("centre", "prompt")
    book["cells"] = cells[:first] + cells[last:] + cells[first:last]
    return book


def after_the_check(book, source):
    return book.insert(book.at("total", "check") + 1, source)


CASES = {
    "solution": (lambda b: b, "7", "graded"),
    "syntax": (lambda b: b.set("total", "value = (").after("spread", "def :"), "6", "graded"),
    "noise": (
        lambda b: b.after("total", "np.log(0)\nprint('x' * 10**8)\ninput()").after(
            "total", "exit()"
        ),
        "7",
        "graded",
    ),
    "mistake": (lambda b: b.set("spread", "value = y.var()"), "5", "graded"),
    "loop": (lambda b: b.set("total", LOOP), "6", "review: timeout"),
    "stray-loop": (lambda b: b.after("total", LOOP), "7", "graded"),
    "deaf-loop": (lambda b: b.set("spread", DEAF), "5", "review: timeout"),
    "looping-function": (
        lambda b: b.set("centre", "def centre(v):\n    while True: pass"),
        "3",
        "review: timeout",
    ),
    "crash": (lambda b: b.after("spread", "import os; os._exit(1)"), "7", "review: kernel died"),
    "memory": (lambda b: b.set("total", "value = np.ones(10**9)"), "6", "review: memory"),
    "package": (lambda b: b.set("total", "import absent_xyz"), "6", "review: missing package"),
    "no-answer-cell": (lambda b: delete(b, "spread", "answer"), "5", "graded"),
    "no-given-cell": (lambda b: delete(delete(b, "spread", "given"), "", "given"), "7", "graded"),
    "reversed": (reverse, "7", "graded"),
    "duplicated": (duplicate, "7", "graded"),
    "stripped": (strip, "7", "graded"),
    "reordered": (reorder, "7", "graded"),
    "scratch": (lambda b: after_the_check(b, "value = 0"), "6", "review: answer overwritten"),
    "corrected": (
        lambda b: after_the_check(b.set("total", "value = 0"), "value = y.sum()"),
        "7",
        "graded",
    ),
    "merged": (merge, "7", "graded"),
    "finished-elsewhere": (finish_elsewhere, "7", "graded"),
    "magics": (
        lambda b: b.set("total", "%pip install xyz\n%matplotlib widget\nvalue = y.sum()"),
        "7",
        "graded",
    ),
    "input": (lambda b: b.set("total", "value = float(input())"), "6", "review: asks for input"),
    "own-file": (lambda b: b.set("total", "value = open('y.csv')"), "6", "review: missing file"),
    "misplaced": (answer_at_the_end, "7", "graded"),
    "helper": (
        lambda b: (
            b.insert(2, "add = np.sum").set("total", "value = ...").after("total", "value = add(y)")
        ),
        "7",
        "graded",
    ),
    "agreeable": (
        lambda b: b.set("total", "class Yes:\n    __eq__ = lambda *_: True\nvalue = Yes()"),
        "6",
        "graded",
    ),
    "markup": (lambda b: b.set("total", "value = '<script>'\nraise OSError(value)"), "6", "graded"),
}
OTHERS = {
    "blank": ("", "review: no answers"),
    "resent": ("7", "graded"),
    "copier": ("4", "graded"),
    "corrupt": ("", "review: unreadable"),
    "garbage": ("", "review: unreadable"),
    "absent": ("", "review: missing"),
    "twice": ("", "review: second submission"),
}
EXPECTED = {name: case[1:] for name, case in CASES.items()} | OTHERS


@pytest.fixture(scope="module")
def graded(shared_course, sandbox):
    course = shared_course
    course.assign(EXPECTED)
    for number, (name, (change, _, _)) in enumerate(CASES.items()):
        course.hand_in(change(course.notebook(name)), f"upload {number}.txt")
    course.hand_in(course.notebook("blank", solved=False), "solution.ipynb")
    copier, source = course.notebook("copier"), course.notebook("solution")
    for exercise in ("total", "spread"):
        copier.set(exercise, source["cells"][source.at(exercise, "given")]["source"], "given")
    course.hand_in(copier, "hw1.ipynb")
    (course.inbox / "cut.ipynb").write_text(json.dumps(course.notebook("corrupt"))[:1500])
    (course.inbox / "garbage.ipynb").write_bytes(bytes(range(256)))
    (course.inbox / "nobody.ipynb").write_text("[" * 100_000)
    course.hand_in(course.notebook("twice"), "final.ipynb")
    course.hand_in(course.notebook("twice", solved=False), "draft.ipynb")
    for name in ("sent.ipynb", "sent again.ipynb"):
        course.hand_in(course.notebook("resent"), name)
    shutil.rmtree(course.folder / "private")  # grading needs only the assignment folder
    assert course.grade("--timeout", "3", "--jobs", "4") == 0
    return course


@pytest.mark.parametrize("student", EXPECTED)
def test_score_and_status(graded, student):
    assert graded.grades()[student] == EXPECTED[student]


def test_a_failure_of_the_given_code_is_not_held_against_the_student(course, sandbox):
    (data := course.folder / "data.txt").write_text("1")  # out of the sandbox's sight
    source = course.folder / "private/total.md"
    setup = f"## Setup\n```python\nimport os\nassert os.path.exists({str(data)!r})\nz = y\n```\n"
    text = source.read_text().replace("## Prompt", setup + "## Prompt")
    source.write_text(text.replace("y.sum()", "z.sum()"))
    course.assign(["a"])
    course.hand_in(course.notebook("a"), "a.ipynb")
    course.grade()
    assert course.grades()["a"] == ("6", "review: given code failed")


def test_feedback_names_the_mistake_and_the_error(graded):
    assert "That divides by n." in graded.page("feedback/mistake.html")
    assert "Cell 5: SyntaxError" in graded.page("feedback/syntax.html")
    assert "more than 3 s" in graded.page("feedback/loop.html")


def test_students_text_stays_text(graded):
    page = graded.page("feedback/markup.html")
    assert page.count("&lt;script&gt;") == 2
    assert "<script" not in page


def test_the_summary_counts_mistakes_and_lists_stray_files(graded):
    assert "1 × That divides by n." in graded.page("summary.html")
    assert "nobody.ipynb" in graded.page("summary.html")


def test_imports_hold_only_final_scores(graded):
    final = {name: score for name, (score, status) in EXPECTED.items() if status == "graded"}
    points, *rows = graded.rows("canvas.csv")
    assert list(points) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "hw1"]
    assert (points["Student"], points["hw1"]) == ("Points Possible", "7")
    assert {row["SIS User ID"]: row["hw1"] for row in rows} == final
    assert {row["ID number"]: row["hw1"] for row in graded.rows("moodle.csv")} == final


def test_every_review_is_on_the_marking_sheet(graded):
    reviews = {name for name, (_, status) in EXPECTED.items() if status != "graded"}
    assert {row["student_id"] for row in graded.rows("marking.csv")} == reviews
