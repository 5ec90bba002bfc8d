"""What the book holds: its pages, and the theorems and checks in its notebooks."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from linreg_teach.verify.report import CHECK_MIME

ROOT = Path(__file__).resolve().parent.parent

_BOX = re.compile(r"^(?::{3,}|`{3,})\{prf:(\w+)\} *(.*)\n(?::label: *(\S+))?", re.MULTILINE)

Json = dict[str, Any]


@dataclass(frozen=True)
class Box:
    """A numbered statement, or a proof."""

    kind: str
    title: str
    label: str


@dataclass
class Claim:
    """A claim with its checks, and the page on which it is stated."""

    id: str
    page: str
    box: Box | None = None
    checks: list[Json] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        """The claim's statement if it has a box, else its first check."""
        return self.id if self.box else f"check-{self.id}"


def pages(root: Path = ROOT) -> list[str]:
    """The pages in the table of contents, in order, as paths without a suffix."""

    def files(entry: Any) -> Iterator[str]:
        if isinstance(entry, dict):
            yield from (entry[key] for key in ("root", "file") if key in entry)
            entry = list(entry.values())
        if isinstance(entry, list):
            for child in entry:
                yield from files(child)

    return list(files(yaml.safe_load((root / "_toc.yml").read_bytes())))


def notebooks(root: Path = ROOT) -> dict[str, Json]:
    """Each notebook in the table of contents, by page."""
    paths = {page: root / f"{page}.ipynb" for page in pages(root)}
    return {page: json.loads(path.read_bytes()) for page, path in paths.items() if path.exists()}


def text(notebook: Json) -> str:
    """All the prose of a notebook."""
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    return "\n\n".join("".join(cell["source"]) for cell in cells)


def title(notebook: Json) -> str:
    """The notebook's first heading."""
    return text(notebook).split("# ", 1)[1].split("\n", 1)[0]


def boxes(notebook: Json) -> list[Box]:
    """The numbered statements and the proofs of a notebook, in order."""
    return [Box(*found) for found in _BOX.findall(text(notebook))]


def outputs(notebook: Json) -> list[Json]:
    """The stored outputs of all cells."""
    return [output for cell in notebook["cells"] for output in cell.get("outputs", [])]


def records(notebook: Json, mime: str) -> list[Json]:
    """What the stored outputs hold under one MIME type."""
    return [output["data"][mime] for output in outputs(notebook) if mime in output.get("data", {})]


def claims(root: Path = ROOT) -> list[Claim]:
    """Every claim that some notebook checks, in the order of the book."""
    found: dict[str, Claim] = {}
    book = notebooks(root)
    for page, notebook in book.items():
        for check in records(notebook, CHECK_MIME):
            if check["claim"] is not None:
                found.setdefault(check["claim"], Claim(check["claim"], page)).checks.append(check)
    for page, notebook in book.items():
        for box in boxes(notebook):
            if box.label in found:
                found[box.label].page, found[box.label].box = page, box
    return sorted(found.values(), key=lambda claim: list(book).index(claim.page))
