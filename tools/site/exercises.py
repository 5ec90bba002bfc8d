"""Directives that set exercises from the bank.

``{exercises} CHAPTER``, which is added to the end of each chapter, lists its exercises with hints
and solutions folded. In print the solutions are left out, and ``{solutions} CHAPTER`` sets them.
"""

import json

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from linreg_teach.course.exercise import BANK, read_folder
from linreg_teach.course.notebooks import given_code, shown
from linreg_teach.course.problem import Problem, book_problem
from tools.site.outputs import markdown_cell
from tools.site.repository import address, link_row, notebook_links


def _fenced(code: str, language: str = "python") -> str:
    return f"\n\n```{language}\n{code}\n```" if code else ""


def _worked(problem: Problem) -> str:
    gives = f"\n\nThe code gives:{_fenced(problem.results, 'text')}" if problem.results else ""
    return shown(problem.solution) + gives


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


class _FromBank(SphinxDirective):
    required_arguments = 1

    def problems(self) -> list[tuple[int, Problem]]:
        """The chapter's problems, with their numbers."""
        exercises = read_folder(BANK / self.arguments[0])
        for exercise in exercises:
            self.env.note_dependency(str(exercise.path))
        return list(enumerate(map(book_problem, exercises), 1))

    def markdown(self, text: str, *classes: str) -> nodes.container:
        node = nodes.container(classes=list(classes))
        self.state.nested_parse(StringList(text.splitlines()), self.content_offset, node)
        for options in list(node.findall(nodes.bullet_list)):
            if options.astext().startswith("(a)"):  # lettered options need no bullets as well
                options.replace_self(
                    [line for option in options.children for line in option.children]
                )
        return node


class Exercises(_FromBank):
    def run(self) -> list[nodes.Node]:
        notebook = f"practice/{self.arguments[0]}-exercises.ipynb"
        links = notebook_links(address(self.env.app), self.env.docname, notebook)
        lead = _html("<p>These exercises also come as a notebook that checks your answers.</p>")
        return [lead, link_row(links), *(self._exercise(*each) for each in self.problems())]

    def _folded(self, summary: str, text: str) -> list[nodes.Node]:
        kind = f"exercise-{summary.lower()}"
        opening = _html(f'<details class="{kind}"><summary>{summary}</summary>')
        return [opening, self.markdown(text), _html("</details>")]

    def _exercise(self, number: int, problem: Problem) -> nodes.Node:
        exercise = problem.exercise
        box = nodes.admonition(classes=["exercise"], names=[f"exercise-{exercise.id}"])
        self.state.document.note_explicit_target(box)
        box += nodes.title(text=f"Exercise {number}. {exercise.title}")
        data = "" if exercise.data == "none" else f" · data: {exercise.data}"
        box += self.markdown(f"*{exercise.label}{data}* · `{exercise.id}`", "exercise-about")
        code = f"{given_code(problem)}\n\n{exercise.starter}".strip() if exercise.starter else ""
        box += self.markdown(problem.prompt + _fenced(code))
        if self.env.app.builder.format == "html":
            box += self._folded("Hint", problem.hint) + self._folded("Solution", _worked(problem))
        else:
            box += self.markdown(f"*Hint.* {problem.hint}")
        return box


class Solutions(_FromBank):
    def run(self) -> list[nodes.Node]:
        made: list[nodes.Node] = []
        for number, problem in self.problems():
            heading = nodes.rubric(text=f"Exercise {number}. {problem.exercise.title}")
            made += [heading, self.markdown(_worked(problem))]
        return made


def chapter_of(page: str) -> str | None:
    """The bank's name for a page, if the page has exercises."""
    name = page.rsplit("/", 1)[-1]
    return name if (BANK / name).is_dir() else None


def append_exercises(app: Sphinx, page: str, source: list[str]) -> None:
    if chapter := chapter_of(page):
        notebook = json.loads(source[0])
        notebook["cells"].append(markdown_cell(f"## Exercises\n\n```{{exercises}} {chapter}\n```"))
        source[0] = json.dumps(notebook)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("exercises", Exercises)
    app.add_directive("solutions", Solutions)
    app.connect("source-read", append_exercises)
    return {"parallel_read_safe": True}
