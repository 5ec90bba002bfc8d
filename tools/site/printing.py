"""The printed book: its parts, its boxes, and the solutions at the back. See ``print.sty``."""

import re
import shutil
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.texescape import escape

from tools import contents
from tools.contents import Json
from tools.site.exercises import chapter_of
from tools.site.portable import reference_names
from tools.site.repository import link_row

PDF = "linear-regression-checked.pdf"


def configure(app: Sphinx, config: Config) -> None:
    config.latex_additional_files = [str(Path(__file__).with_name("print.sty"))]
    config.latex_elements = {
        "papersize": "a4paper",
        "pointsize": "11pt",
        "extraclassoptions": "openany",
        "figure_align": "!htb",
        "fncychap": "",
        "fontpkg": "",
        "passoptionstopackages": r"\PassOptionsToPackage{no-math}{fontspec}",
        "sphinxsetup": "hmargin=2.6cm, vmargin=2.7cm, verbatimforcewraps=true",
        "preamble": r"\usepackage{print}",
    }


def _latex(text: str) -> nodes.raw:
    return nodes.raw("", text, format="latex")


def append_solutions(app: Sphinx, page: str, source: list[str]) -> None:
    """The last page gains one more chapter, with a section of solutions for each chapter."""
    root = Path(app.srcdir)
    if app.builder.format != "latex" or page != contents.pages(root)[-1]:
        return
    chapters = [
        (contents.title(notebook), chapter)
        for name, notebook in contents.notebooks(root).items()
        if (chapter := chapter_of(name))
    ]
    source[0] += "\n\n# Solutions to the exercises\n\n" + "\n\n".join(
        f"## Chapter {number}. {title}\n\n```{{solutions}} {chapter}\n```"
        for number, (title, chapter) in enumerate(chapters, 1)
    )


def arrange_parts(app: Sphinx, doctree: nodes.document) -> None:
    """Keep of the front page only its lists of chapters, and start a part before each."""
    if app.builder.format != "latex" or app.env.docname != app.config.root_doc:
        return
    section = next(doctree.findall(nodes.section))
    lists = list(doctree.findall(addnodes.toctree))
    del section[1:]
    for chapters in lists:
        kind = "appendix" if "alphaupper" in chapters["style"] else "numbered"
        caption = escape(chapters["caption"], "xelatex")
        section += _latex(rf"\{kind if chapters['numbered'] else 'plain'}part{{{caption}}}")
        section += chapters.deepcopy()


def _rebox(box: nodes.Element, environment: str, name: str = "") -> None:
    """Replace a box by an environment of ``print.sty``, with its title as a first line."""
    heading = nodes.paragraph("", "", _latex(r"\boxtitle{"), nodes.Text(name))
    body = list(box.children)
    if isinstance(body[0], nodes.title):
        heading += body.pop(0).children
    heading += _latex(r"}\nopagebreak")
    target = nodes.target(ids=box["ids"])
    # sphinx-proof wraps the text in an untitled section, which LaTeX has no use for.
    body = [n for part in body for n in (part if isinstance(part, nodes.section) else [part])]
    title = [heading] if environment != "bookproof" else []
    begin, end = _latex(rf"\begin{{{environment}}}"), _latex(rf"\end{{{environment}}}")
    box.parent.replace(box, [begin, target, *title, *body, end])


def _let_break(code: nodes.literal) -> None:
    """Code in a narrow column may break after its punctuation."""
    pieces = re.split(r"(?<=[._(:=\[/])(?=\w)", code.astext())
    code[:] = [n for piece in pieces for n in (_latex(r"\allowbreak{}"), nodes.Text(piece))][1:]


def set_for_print(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if app.builder.format != "latex":
        return
    names = reference_names(app.env)
    for node in list(doctree.findall(nodes.Element)):
        classes = node["classes"]
        if "realtype" in node:
            _rebox(node, "booktheorem", names[node["label"]])
        elif "proof-body" in classes:
            _rebox(node, "bookproof")
        elif isinstance(node, nodes.admonition) and "mistake" in classes:
            _rebox(node, "bookmistake")
        elif isinstance(node, nodes.admonition) and "exercise" in classes:
            _rebox(node, "bookexercise")
        elif "cell_input" in classes and "tag_hide-input" in node.parent["classes"]:
            node.parent.remove(node)
        elif isinstance(node, nodes.literal) and isinstance(node.parent, nodes.paragraph):
            _let_break(node)
        elif isinstance(node, nodes.paragraph) and not node.children:
            node.parent.remove(node)
        elif isinstance(node, nodes.image) and re.fullmatch(r"\d+px", node.get("width", "")):
            node["width"] = f"{min(int(node['width'][:-2]) / 7, 100):.0f}%"


def offer_pdf(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """If `make pdf` has made the PDF, the site gets a copy and its front page a link."""
    pdf = Path(app.outdir).parent / PDF
    if app.builder.format == "html" and page == app.config.root_doc and pdf.exists():
        shutil.copy(pdf, app.outdir)
        section = next(doctree.findall(nodes.section))
        section += link_row({"The whole book as a PDF": f"../{PDF}"})


def setup(app: Sphinx) -> Json:
    app.connect("config-inited", configure)
    app.connect("source-read", append_solutions, priority=600)
    app.connect("doctree-read", arrange_parts, priority=300)
    app.connect("doctree-resolved", set_for_print, priority=900)
    app.connect("doctree-resolved", offer_pdf)
    return {"parallel_read_safe": True}
