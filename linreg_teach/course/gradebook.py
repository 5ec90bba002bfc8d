"""The spreadsheets: grades, the marking sheet, and imports for Canvas and Moodle."""

from linreg_teach.course.assignment import Assignment
from linreg_teach.course.marks import MACHINE, row_key
from linreg_teach.course.scores import GRADED, Grade, Item
from linreg_teach.course.sheets import number, sheet_text
from linreg_teach.errors import listing

#: Excel holds at most 32,767 characters in a cell.
MAX_CELL = 20_000
_MOODLE_IDS = {"emailaddress": "Email address", "email": "Email address", "username": "Username"}


def grades_csv(grades: list[Grade]) -> str:
    rows = [(g.student.id, number(g.score), number(g.most), g.status) for g in grades]
    return sheet_text([("student_id", "score", "max_score", "status"), *rows])


def _final(grades: list[Grade]) -> list[Grade]:
    """An import publishes what it holds, so it holds no score that is still open."""
    return [grade for grade in grades if grade.status == GRADED]


def canvas_csv(assignment: Assignment, grades: list[Grade]) -> str:
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment.name],
        ["Points Possible", "", "", "", "", number(grades[0].most)],
    ]
    for grade in _final(grades):
        student = grade.student
        # Canvas tries its own id, then the two SIS ids. A plain roster's id may be either.
        known = {"sisuserid", "sisloginid"} & student.columns.keys() or student.canvas_id
        sis = [
            student.columns.get(name, "") if known else student.id
            for name in ("sisuserid", "sisloginid")
        ]
        section = student.columns.get("section", "")
        rows.append([student.name, student.canvas_id, *sis, section, number(grade.score)])
    return sheet_text(rows)


def moodle_csv(assignment: Assignment, grades: list[Grade]) -> str:
    rows = [(g.student.id, g.student.name, number(g.score)) for g in _final(grades)]
    header = (_MOODLE_IDS.get(assignment.id_column, "ID number"), "Full name", assignment.name)
    return sheet_text([header, *rows])


def _marking_row(question: str, grade: Grade, item: Item) -> list[str]:
    answer = item.answer
    if not answer and item.outcome == "written":
        answer = f"(see {listing(grade.enclosures, '')})" if grade.enclosures else "(no answer)"
    if len(answer) > MAX_CELL:
        answer = f"{answer[:MAX_CELL]} … (the rest is in the notebook)"
    guide = item.rubric or item.message
    if question == MACHINE:
        guide = f"Review: {', '.join(grade.reviews)}. Enter the points for machine-checked parts."
    return [
        question,
        grade.student.id,
        answer,
        number(item.mark.points),
        number(item.most),
        item.mark.comment,
        "changed since marked" if item.stale else "",
        guide,
        listing(filter(None, [grade.file, *grade.enclosures]), ""),
        f"{row_key(grade.student.id, question)}-{item.version}",
    ]


def marking_csv(grades: list[Grade]) -> str:
    """Whatever needs a person or has had one, by question, with blank answers last."""
    rows = ["question student_id answer mark max_mark comment changed rubric file row".split()]  # noqa: SIM905
    for question in grades[0].items:
        pairs = [(grade, grade.items[question]) for grade in grades]
        rows += [
            _marking_row(question, grade, item)
            for grade, item in sorted(pairs, key=lambda pair: not pair[1].answer)
            if item.for_a_person or item.marked or item.mark.comment
        ]
    return "\ufeff" + sheet_text(rows)  # by this mark Excel knows UTF-8
