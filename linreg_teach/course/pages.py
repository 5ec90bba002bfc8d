"""The feedback page for each student and the summary for the instructor."""

from collections import Counter
from functools import cache
from statistics import mean, median
from typing import Any

import jinja2

from linreg_teach.course.marks import MACHINE, TOTAL
from linreg_teach.course.scores import GRADED, Grade, Item
from linreg_teach.course.sheets import number
from linreg_teach.course.submissions import Submission


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("linreg_teach.course"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    return environment


def _by_exercise(titles: dict[str, str], parts: dict[str, Any]) -> list[tuple[str, str, dict]]:
    grouped: dict[str, dict] = {exercise: {} for exercise in titles}
    for label, value in parts.items():
        exercise, _, name = label.partition("/")
        grouped[exercise][name] = value
    return [(exercise, titles[exercise], group) for exercise, group in grouped.items()]


def feedback_page(title: str, grade: Grade) -> str:
    """It names no other student and gives no expected value."""
    return (
        _templates()
        .get_template("feedback.html")
        .render(
            title=title,
            grade=grade,
            final=grade.status == GRADED,
            machine=grade.items[MACHINE],
            total=grade.items[TOTAL],
            exercises=_by_exercise(grade.titles, grade.parts),
        )
    )


def _tally(items: list[Item]) -> dict[str, Any]:
    settled = [item for item in items if item.outcome and not item.open]
    said = lambda item: "No answer." if item.outcome == "blank" else item.message
    faults = Counter(said(i) for i in settled if i.outcome in ("mistake", "wrong", "blank"))
    named = {item.message for item in settled if item.outcome == "mistake"}
    common = [
        pair for rank, pair in enumerate(faults.most_common()) if rank < 5 or pair[0] in named
    ]
    full = sum(item.points == item.most for item in settled)
    return {"full": full, "of": len(settled), "faults": common}


def summary_page(title: str, grades: list[Grade], strays: list[Submission]) -> str:
    scores = [grade.score for grade in grades if grade.score is not None]
    tallies = {label: _tally([g.items[label] for g in grades]) for label in grades[0].parts}
    return (
        _templates()
        .get_template("summary.html")
        .render(
            title=title,
            statuses=Counter(grade.status for grade in grades).most_common(),
            averages=scores and (round(mean(scores), 1), median(scores)),
            most=grades[0].most,
            reviews=[grade for grade in grades if grade.status.startswith("review")],
            strays=strays,
            exercises=_by_exercise(grades[0].titles, tallies),
        )
    )
