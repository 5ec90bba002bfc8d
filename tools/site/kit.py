"""The student's kit: chapters, practice notebooks and the library's wheel, loose and as one zip."""

import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError

from linreg_teach.course.exercise import BANK, read_folder
from linreg_teach.course.notebooks import write_practice
from linreg_teach.plots.figure import CAPTION_MIME
from tools import contents
from tools.contents import Json
from tools.site.portable import plain_markdown, reference_names
from tools.site.repository import KIT, address

ZIP = "linreg-teach-kit"

README = """\
# {title}: the student's kit

`book/` holds the chapters as notebooks, and `practice/` the exercises, which check your answers.
With Python 3.11 or later, in this folder:

```sh
python -m venv .venv
source .venv/bin/activate        # on Windows: .venv\\Scripts\\activate
pip install -r requirements.txt
jupyter lab
```
"""

INSTALL = """\
# Where the book's library is missing, as in Colab, install it from the book's repository.
import importlib.util

if importlib.util.find_spec("linreg_teach") is None:
    %pip install --quiet "git+{url}"\
"""


def build_wheel(source: Path, out: Path) -> Path:
    """Build from a copy, so that the checkout gains no files and old builds leave none behind."""
    with TemporaryDirectory() as copy:
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(source / name, copy)
        shutil.copytree(source / "linreg_teach", Path(copy, "linreg_teach"))
        build = "import sys, setuptools.build_meta as b; b.build_wheel(sys.argv[1])"
        command = [sys.executable, "-c", build, str(out.resolve())]
        done = subprocess.run(command, cwd=copy, capture_output=True, text=True)
    if done.returncode:
        raise ExtensionError(f"The library's wheel did not build:\n{done.stderr}")
    return next(out.glob("*.whl"))


def portable(notebook: Json, names: Mapping[str, str]) -> Json:
    """The notebook with plain Markdown, and with the site's numbers on its figures."""
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = plain_markdown("".join(cell["source"]), names)
    for output in contents.outputs(notebook):
        if figure := output.get("data", {}).get(CAPTION_MIME):
            caption = "".join(output["data"]["text/markdown"])
            name = names.get(f"fig-{figure['name']}", "Figure")
            output["data"]["text/markdown"] = f"**{name}.** {caption}"
    return notebook


def self_installing(notebook: Json, url: str) -> Json:
    """The notebook with a first cell that installs the library, if there is an address for it."""
    if url:
        install = {"cell_type": "code", "id": "install", "source": INSTALL.format(url=url)}
        blank: Json = {"execution_count": None, "metadata": {}, "outputs": []}
        notebook["cells"].insert(0, install | blank)
    return notebook


def write_kit(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    kit, names, url = Path(app.outdir, KIT), reference_names(app.env), address(app)
    shutil.rmtree(kit, ignore_errors=True)
    (kit / "book").mkdir(parents=True)
    notebooks = {
        kit / f"{page}.ipynb": portable(notebook, names)
        for page, notebook in contents.notebooks(Path(app.srcdir)).items()
        if page != app.config.root_doc
    }
    for path in write_practice(read_folder(BANK), kit / "practice"):
        notebooks[path] = json.loads(path.read_bytes())
    for path, notebook in notebooks.items():
        path.write_text(json.dumps(self_installing(notebook, url), indent=1) + "\n", "utf-8")
    wheel = build_wheel(contents.ROOT, kit)
    (kit / "requirements.txt").write_text(f"./{wheel.name}\njupyterlab\n", "utf-8")
    (kit / "runtime.txt").write_text("python-3.11\n", "utf-8")  # read by Binder
    (kit / "README.md").write_text(README.format(title=app.config.html_title), "utf-8")
    shutil.make_archive(str(Path(app.outdir, ZIP)), "zip", app.outdir, KIT)


def setup(app: Sphinx) -> Json:
    app.connect("build-finished", write_kit)
    return {"parallel_read_safe": True}
