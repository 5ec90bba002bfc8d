"""The API reference: each public name, under the module that defines it."""

import inspect
from collections import defaultdict
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx

from tools.contents import Json

PAGE = "book/api"
PACKAGES = {
    "linreg_teach": "Fitting and inference",
    "linreg_teach.datasets": "Data",
    "linreg_teach.plots": "Plots",
    "linreg_teach.verify": "Checks",
}


def _entry(package: str, name: str, thing: object) -> str:
    if inspect.isclass(thing):
        return f".. autoclass:: {package}.{name}\n   :members:"
    return f".. autofunction:: {package}.{name}"


def _sections(package: str) -> list[str]:
    """A summary line and the entries of each module that the package takes names from."""
    imported = import_module(package)
    modules = defaultdict(list)
    for name in imported.__all__:
        if callable(thing := getattr(imported, name)):
            modules[thing.__module__].append(_entry(package, name, thing))
    return [
        f"### `{module.rsplit('.', 1)[-1]}`\n\n{_summary(module)}\n\n"
        "```{eval-rst}\n" + "\n\n".join(entries) + "\n```"
        for module, entries in sorted(modules.items(), key=lambda m: "fitting" not in m[0])
    ]


def _summary(module: str) -> str:
    return (inspect.getdoc(import_module(module)) or "").split("\n\n")[0]


def write_page(app: Sphinx, page: str, source: list[str]) -> None:
    if page == PAGE:
        for package, title in PACKAGES.items():
            source[0] += "\n\n".join([f"\n\n## {title}", *_sections(package)])


def skip_fields(app: Sphinx, what: str, name: str, member: object, *_: object) -> bool | None:
    """A named tuple's fields are described in its docstring, and have none of their own."""
    return str(member.__doc__).startswith("Alias for field") or None


def keep_colons(app: Sphinx, what: str, *details: Any) -> None:
    """Napoleon takes what precedes a colon in the first line of a property for its type."""
    lines = details[-1]
    if what in ("property", "attribute") and lines:
        lines[:0] = ["..", ""]  # an empty comment


def setup(app: Sphinx) -> Json:
    app.connect("autodoc-skip-member", skip_fields)
    app.connect("autodoc-process-docstring", keep_colons, priority=400)
    app.connect("source-read", write_page)
    return {"parallel_read_safe": True}
