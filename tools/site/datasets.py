"""A Sphinx directive, ``{datasets}``, that writes the data page from the library's catalogue."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from linreg_teach import datasets


class Datasets(SphinxDirective):
    """An overview table, then a section for each data set."""

    def run(self) -> list[nodes.Node]:
        self.env.note_dependency(datasets.__file__.replace("__init__.py", "catalogue.toml"))
        entries = [datasets.describe(name) for name in datasets.names()]
        overview: list[list[str | nodes.Node]] = [
            [_link(about.name), f"{len(datasets.load(about.name)):,}", about.teaches]
            for about in entries
        ]
        table = _table({"Name": 22, "Rows": 10, "Good for": 68}, overview)
        return [table, *map(self._section, entries)]

    def _section(self, about: datasets.Description) -> nodes.section:
        section = nodes.section(names=[_label(about.name)])
        self.state.document.note_explicit_target(section)
        section += nodes.title(
            "", "", nodes.literal(text=about.name), nodes.Text(f": {about.title}")
        )
        columns: list[list[str | nodes.Node]] = [
            [nodes.literal(text=name), f"{meaning} ({unit})" if unit else meaning]
            for name, meaning, unit in about.columns
        ]
        section += _table({"Column": 30, "Meaning and unit": 70}, columns)
        for heading, text in about.facts().items():
            if text != about.teaches:  # the overview has it
                lead = nodes.strong(text=f"{heading}: ")
                section += nodes.paragraph("", "", lead, nodes.Text(text))
        return section


def _label(name: str) -> str:
    return nodes.make_id(f"data-{name}")


def _link(name: str) -> nodes.reference:
    return nodes.reference("", "", nodes.literal(text=name), refid=_label(name))


def _table(widths: dict[str, int], rows: list[list[str | nodes.Node]]) -> nodes.table:
    """A table under the given headings, each with its share of the width."""
    specs = [nodes.colspec(colwidth=width) for width in widths.values()]
    head, body = nodes.thead("", _row([*widths])), nodes.tbody("", *map(_row, rows))
    group = nodes.tgroup("", *specs, head, body, cols=len(widths))
    return nodes.table("", group, classes=["colwidths-given"])


def _row(cells: list[str | nodes.Node]) -> nodes.row:
    contents = [nodes.Text(cell) if isinstance(cell, str) else cell for cell in cells]
    return nodes.row("", *(nodes.entry("", nodes.paragraph("", "", c)) for c in contents))


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("datasets", Datasets)
    return {"parallel_read_safe": True}
