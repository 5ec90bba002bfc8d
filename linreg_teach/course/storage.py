"""Files that survive an interruption, and folders that carry a format version."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from linreg_teach.errors import LinregError

#: The version of the assignment and results folders. Raise it when either changes.
FORMAT = 1


def digest(*values: Any) -> str:
    """A short fingerprint of JSON data."""
    return stamp(json.dumps(values, sort_keys=True).encode())


def stamp(data: bytes) -> str:
    """A short fingerprint of bytes."""
    return hashlib.sha256(data).hexdigest()[:16]


def encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "replace") if isinstance(content, str) else content


def write(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that it is never left half written."""
    data = encoded(content)
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def set_aside(path: Path, folder: Path) -> None:
    """Keep a copy of a file that is about to be replaced."""
    data = path.read_bytes()
    write(folder / f"{stamp(data)}-{path.name}", data)


def occupied(folder: Path, names: list[str]) -> Path | None:
    """The first of these that is there already, unless as an empty folder."""
    paths = (folder / name for name in names)
    return next((p for p in paths if (any(p.glob("[!.]*")) if p.is_dir() else p.exists())), None)


def read(path: Path, most: int, what: str) -> bytes:
    """The bytes of a file that a user brings, unless there are more than ``most``."""
    if not path.is_file():
        raise LinregError(f"There is no {what} at {path}.")
    if path.stat().st_size > most:
        raise LinregError(f"{path} is over {most / 1e6:g} MB, the limit for the {what}.")
    return path.read_bytes()


def save(path: Path, record: dict[str, Any]) -> None:
    write(path, json.dumps({"format": FORMAT} | record, indent=1))


def load(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
        version = record.pop("format")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise LinregError(f"{path} is damaged. Restore it from a backup.") from error
    if version != FORMAT:
        raise LinregError(
            f"{path} has format {version}, and this linreg-teach reads format {FORMAT}. "
            "Use the version that wrote it."
        )
    return record
