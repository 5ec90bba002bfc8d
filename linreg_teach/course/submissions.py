"""Find what students handed in, in folders and zip files, and work out whose it is.

Nothing is unpacked to disk, so a name inside an archive is only ever a label.
"""

import hashlib
import io
import json
import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from linreg_teach.course.assignment import Assignment
from linreg_teach.course.notebooks import TAG
from linreg_teach.course.roster import Student, folded
from linreg_teach.errors import LinregError

MAX_FILE_BYTES = 50_000_000
MAX_SOURCE_CHARACTERS = 1_000_000
MAX_CELLS = 5_000
MAX_FILES = 50_000
MAX_ARCHIVE_BYTES = 10_000_000_000
#: For a zip file that one student handed in.
MAX_INNER_FILES, MAX_INNER_BYTES = 1_000, 200_000_000

_CODE = re.compile(r"copy-[0-9a-f]{20}")
_CANVAS = re.compile(r"(?:^|/)[^_/]+_(?:late_)?(\d+)_\d+_", re.I)
_MOODLE = re.compile(r"([^/]+)_\d+_assignsubmission_")
_CLUTTER = re.compile(r"(^|/)(__MACOSX|\.ipynb_checkpoints|\.git|\.DS_Store|\._[^/]*)(/|$)")
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".pages")
_BROKEN = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


class File(NamedTuple):
    """``fault`` says why the bytes could not be had."""

    name: str
    data: bytes = b""
    fault: str = ""


class Source(NamedTuple):
    """A cell of a submission, with the exercise and role that its metadata claims."""

    kind: str
    text: str
    exercise: str | None = None
    role: str | None = None
    number: int = 0


@dataclass(frozen=True)
class Submission:
    """``owner`` is whose copy it is, and ``sender`` whose upload the LMS says it is."""

    name: str
    digest: str
    cells: list[Source]
    fault: str
    owner: str | None
    sender: str | None
    by_content: bool
    others: list[str]


class TooLarge(LinregError):
    """Past one of the limits above."""


def _is_archive(name: str, start: bytes) -> bool:
    """An office document is a zip file too, but it is one piece of work."""
    return start.startswith(b"PK\x03\x04") and not name.lower().endswith(_DOCUMENTS)


def _file(name: str, stream: IO[bytes]) -> File:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        return File(name, data[:100_000], f"it is over {MAX_FILE_BYTES / 1e6:g} MB")
    return File(name, data)


def _members(stream: IO[bytes], prefix: str, depth: int) -> Iterator[File]:
    """The files of an archive. An LMS's zip may hold each student's zip, but no more."""
    files, size = (MAX_INNER_FILES, MAX_INNER_BYTES) if depth else (MAX_FILES, MAX_ARCHIVE_BYTES)
    with zipfile.ZipFile(stream) as archive:
        entries = [e for e in archive.infolist() if not (e.is_dir() or _CLUTTER.search(e.filename))]
        if len(entries) > files or sum(entry.file_size for entry in entries) > size:
            raise TooLarge(f"it holds over {files:,} files or {size / 1e6:,.0f} MB")
        for entry in entries:
            name = prefix + entry.filename
            try:
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("unusual compression")  # the others unpack without bound
                with archive.open(entry) as member:
                    file = _file(name, member)
                if not depth and not file.fault and _is_archive(name, file.data):
                    yield from _members(io.BytesIO(file.data), f"{name}/", depth + 1)
                else:
                    yield file
            except _BROKEN as error:
                yield File(name, fault=f"it cannot be unzipped: {error}")


def _opened(path: Path, name: str, prefix: str) -> Iterator[File]:
    with path.open("rb") as stream:
        zipped = _is_archive(name, stream.read(4))
        stream.seek(0)
        yield from _members(stream, prefix, 0) if zipped else [_file(name, stream)]


def _paths(folder: Path, skip: list[Path]) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if Path(parent, name) not in skip and not _CLUTTER.search(name)
        ]
        found += [Path(parent, name) for name in names if not _CLUTTER.search(name)]
        if len(found) > MAX_FILES:
            raise TooLarge(f"{folder} holds over {MAX_FILES:,} files. Is it the right folder?")
    return sorted(found)


def files_in(place: Path, skip: list[Path]) -> Iterator[File]:
    """Every file in a folder or zip file, or the one file named. ``skip`` lists our own folders."""
    if not place.exists():
        raise LinregError(f"There are no submissions at {place}.")
    if not place.is_dir():
        try:
            yield from _opened(place, place.name, "")
        except _BROKEN as error:
            raise LinregError(f"Cannot read {place}: {error}.") from error
        return
    for path in _paths(place.resolve(), [folder.resolve() for folder in skip]):
        name = path.relative_to(place.resolve()).as_posix()
        try:
            if path.is_symlink() or not path.is_file():  # a link could point at a solution
                raise OSError("it is a link or a device")
            yield from _opened(path, name, f"{name}/")
        except _BROKEN as error:
            yield File(name, fault=f"it cannot be opened: {error}")


def _ours(node: dict, key: str) -> str | None:
    """One entry of our metadata, if an editor has left it intact."""
    value: Any = node
    for step in ("metadata", TAG, key):
        value = value.get(step) if isinstance(value, dict) else None
    return value if isinstance(value, str) else None


def _text(cell: dict) -> str:
    return "".join(cell["source"]).replace("\r\n", "\n")


def _parse(data: bytes) -> tuple[list[Source], str]:
    """A notebook's cells, and the code in its metadata. Stored outputs are never read."""
    try:
        notebook = json.loads(data)
        cells = [
            Source(c["cell_type"], _text(c), _ours(c, "exercise"), _ours(c, "role"))
            for c in notebook["cells"]
        ]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise LinregError("it is damaged, or is not a notebook") from error
    if not cells:
        raise LinregError("it has no cells")
    if len(cells) > MAX_CELLS or sum(len(cell.text) for cell in cells) > MAX_SOURCE_CHARACTERS:
        raise TooLarge(f"it has over {MAX_CELLS:,} cells or {MAX_SOURCE_CHARACTERS:,} characters")
    return cells, _ours(notebook, "copy") or ""


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", folded(name)))


class Register:
    """Tells whose a file is: by the code in it, or failing that by its name."""

    def __init__(self, assignment: Assignment) -> None:
        self._codes = assignment.codes
        self._index: dict[object, set[str]] = defaultdict(set)
        for student in assignment.students.values():
            for key in self._keys(student):
                self._index[key].add(student.id)

    @staticmethod
    def _keys(student: Student) -> list[object]:
        known_as = [student.id, student.columns.get("email"), student.columns.get("emailaddress")]
        return [
            ("canvas", student.canvas_id),
            _words(student.name),
            *(folded(text) for text in known_as if text),
        ]

    def _only(self, keys: Iterable[object]) -> str | None:
        found = {student for key in keys if key for student in self._index.get(key, ())}
        return found.pop() if len(found) == 1 else None

    def person(self, *texts: str) -> str | None:
        """The one student who has any of these as an id, e-mail address or full name."""
        return self._only(key for text in texts for key in (folded(text), _words(text)))

    def _sender(self, name: str) -> str | None:
        if moodle := _MOODLE.search(name):
            return self._only([_words(moodle[1])])
        return self._only([("canvas", canvas[1])]) if (canvas := _CANVAS.search(name)) else None

    def _named(self, name: str) -> str | None:
        path = PurePosixPath(name)
        pieces = [*path.parent.parts, path.stem]
        return self.person(*pieces) or self.person(*re.split(r"[/_ -]", "/".join(pieces)))

    def recognise(self, file: File) -> Submission:
        cells: list[Source] = []
        fault, text = file.fault, file.data.decode("latin-1")
        try:
            if not fault:
                cells, code = _parse(file.data)
                text = "\n".join([code, *(cell.text for cell in cells)])
        except LinregError as error:
            fault = str(error)
        known = (self._codes[code] for code in _CODE.findall(text) if code in self._codes)
        owners, sender = list(dict.fromkeys(known)), self._sender(file.name)
        owner = sender if sender in owners or not owners else owners[0]
        return Submission(
            file.name,
            hashlib.sha256(json.dumps(cells).encode() if cells else file.data).hexdigest(),
            cells,
            fault,
            owner or self._named(file.name),
            sender,
            bool(owners),
            [other for other in owners if other != owner],
        )


def collect(assignment: Assignment, places: list[Path], results: Path) -> list[Submission]:
    """Every file, but only once where the same person has handed in the same thing again."""
    register = Register(assignment)
    ours = [results, assignment.instructor, assignment.folder / "students"]
    distinct: dict[tuple, Submission] = {}
    for place in places:
        for file in map(register.recognise, files_in(place, ours)):
            distinct.setdefault((file.digest, file.owner or file.name, file.sender), file)
    return list(distinct.values())
