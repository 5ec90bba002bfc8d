"""The source of an exercise, and the folders that hold them. See ``docs/exercises.md``."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from linreg_teach.errors import LinregError

BANK = Path(__file__).resolve().with_name("bank")

#: The order in which chapters are listed. Any other folder follows, alphabetically.
CHAPTERS = """
    model mle projection gram-schmidt r-squared partitioned
    gauss-markov cochran intervals-tests f-tests
    residuals leave-one-out residual-plots leverage cook collinearity prediction
    factors weighted sandwich power model-choice case-study
""".split()  # noqa: SIM905

KINDS = {
    "hand": "by hand",
    "proof": "proof",
    "derivation": "derivation",
    "function": "write the function",
    "simulation": "simulate",
    "data": "analyse data",
    "flaw": "find the flaw",
}
DIFFICULTIES = {1: "warm-up", 2: "standard", 3: "challenging"}

_FIELDS = {"title": str, "kind": str, "difficulty": int, "order": int, "data": str}
_SECTIONS = ("Numbers", "Setup", "Prompt", "Starter", "Hint", "Solution", "Checks")
_REQUIRED = ("Prompt", "Hint", "Solution", "Checks")
_HEADING = re.compile(r"^```.*?^```|^## +(?P<name>[^\n]*?) *$", re.M | re.S)
CODE_BLOCK = re.compile(r"^```python(?P<plot> plot)? *\n(?P<code>.*?)^``` *$", re.M | re.S)


@dataclass(frozen=True)
class Exercise:
    """One exercise as written. ``prompt``, ``hint`` and ``solution`` are Markdown."""

    id: str
    chapter: str
    title: str
    kind: str
    difficulty: int
    order: int
    data: str
    generator: str
    setup: str
    prompt: str
    starter: str
    hint: str
    solution: str
    checks: str
    path: Path

    @property
    def public(self) -> bool:
        """Whether the book prints its solution."""
        return self.path.is_relative_to(BANK)

    @property
    def auto(self) -> bool:
        """Whether no part is marked by hand."""
        return "expect.written(" not in self.checks

    @property
    def label(self) -> str:
        return f"{KINDS[self.kind].capitalize()} · {DIFFICULTIES[self.difficulty]}"


def code_in(markdown: str, *, plots: bool = False) -> str:
    """The Python blocks of a section, joined. Blocks marked ``plot`` are left out unless asked."""
    blocks = CODE_BLOCK.finditer(markdown)
    return "\n\n".join(b["code"].rstrip() for b in blocks if plots or not b["plot"])


def _header(text: str) -> dict:
    header = tomllib.loads(text)
    for name in header.keys() - _FIELDS.keys():
        raise ValueError(f"the header has no field `{name}`; it takes {', '.join(_FIELDS)}")
    for name, kind in _FIELDS.items():
        if not isinstance(header.get(name), kind):
            raise ValueError(f"the header needs `{name}`, of type {kind.__name__}")
    if header["kind"] not in KINDS:
        raise ValueError(f"`kind` must be one of {', '.join(KINDS)}")
    if header["difficulty"] not in DIFFICULTIES:
        raise ValueError("`difficulty` must be 1, 2 or 3")
    return header


def _sections(body: str) -> dict[str, str]:
    headings = [match for match in _HEADING.finditer(body) if match["name"]]
    ends = [match.start() for match in headings[1:]] + [len(body)]
    sections: dict[str, str] = {}
    for match, end in zip(headings, ends, strict=False):
        name = match["name"].capitalize()
        if name not in _SECTIONS or name in sections:
            raise ValueError(f"unexpected `{match[0]}`; the sections are {', '.join(_SECTIONS)}")
        sections[name] = body[match.end() : end].strip()
    for name in _REQUIRED:
        if not sections.get(name):
            raise ValueError(f"the section `## {name}` is missing or empty")
    return dict.fromkeys(_SECTIONS, "") | sections


def read_exercise(path: Path) -> Exercise:
    """Read one source. Its id is the file's name and its chapter is the folder's."""
    try:
        if not re.fullmatch(r"[a-z0-9]+([-_][a-z0-9]+)*", path.stem):
            raise ValueError("name the file with lower-case letters, digits and hyphens")
        pieces = re.split(r"^\+\+\+ *$", path.read_text("utf-8-sig"), maxsplit=2, flags=re.M)
        if len(pieces) != 3:
            raise ValueError("it must begin with a header between two lines of +++")
        header, sections = _header(pieces[1]), _sections(pieces[2])
    except ValueError as error:
        raise LinregError(f"Cannot read the exercise {path}: {error}.") from error
    return Exercise(
        id=path.stem,
        chapter=path.parent.name,
        generator=code_in(sections["Numbers"]),
        setup=code_in(sections["Setup"]),
        prompt=sections["Prompt"],
        starter=code_in(sections["Starter"]),
        hint=sections["Hint"],
        solution=sections["Solution"],
        checks=code_in(sections["Checks"]),
        path=path.resolve(),
        **header,
    )


def _place(exercise: Exercise) -> tuple[int, str, int]:
    known = exercise.chapter in CHAPTERS
    rank = CHAPTERS.index(exercise.chapter) if known else len(CHAPTERS)
    return rank, exercise.chapter, exercise.order


def read_folder(folder: Path) -> list[Exercise]:
    """Every exercise under a folder, in the book's order."""
    if not folder.is_dir():
        raise LinregError(f"There is no folder of exercises at {folder}.")
    paths = [
        path
        for path in sorted(folder.rglob("*.md"))
        if path.stem.lower() != "readme"
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    return sorted(map(read_exercise, paths), key=_place)


def catalogue(private: Path | None = None) -> dict[str, Exercise]:
    """The bank, and any private folder, by id."""
    found: dict[str, Exercise] = {}
    for exercise in read_folder(BANK) + (read_folder(private) if private else []):
        if (other := found.setdefault(exercise.id, exercise)) is not exercise:
            raise LinregError(
                f"Two exercises have the id '{exercise.id}': {other.path} and {exercise.path}. "
                "Rename one of the files."
            )
    return found


@cache
def from_bank(exercise_id: str) -> Exercise:
    """One public exercise, without reading the others."""
    for path in BANK.glob("*/*.md"):
        if path.stem == exercise_id:
            return read_exercise(path)
    raise LinregError(f"There is no exercise '{exercise_id}' in this version of the book.")
