"""The TOML file in which an instructor chooses exercises."""

import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from linreg_teach.course import storage
from linreg_teach.course.exercise import Exercise, catalogue
from linreg_teach.course.roster import is_safe
from linreg_teach.errors import LinregError, listing

MAX_BYTES = 100_000
MAX_EXERCISES = 500


@dataclass(frozen=True)
class Homework:
    name: str
    title: str
    exercises: list[str]
    private: Path | None

    def look_up(self) -> list[Exercise]:
        """The chosen exercises as the bank and the private folder now have them."""
        known = catalogue(self.private)
        for name in self.exercises:
            if name not in known:
                near = get_close_matches(name, known, 1)
                advice = f"Did you mean `{near[0]}`?" if near else "See `linreg-teach exercises`."
                raise LinregError(f"There is no exercise `{name}`. {advice}")
        return [known[name] for name in self.exercises]


def _checked(fields: dict, folder: Path) -> Homework:
    if unknown := sorted(fields.keys() - {"name", "title", "exercises", "private"}):
        raise ValueError(
            f"it takes `name`, `title`, `exercises` and `private`, not {listing(unknown)}"
        )
    name, chosen = fields.get("name"), fields.get("exercises")
    if not isinstance(name, str) or not is_safe(name):
        raise ValueError('it needs a name that can name a file, as in name = "hw1"')
    if not (chosen and isinstance(chosen, list) and all(isinstance(e, str) for e in chosen)):
        raise ValueError('it needs a list of ids, as in exercises = ["model-two-truths"]')
    if len(chosen) > MAX_EXERCISES:
        raise ValueError(f"it lists more than {MAX_EXERCISES} exercises")
    if twice := sorted({e for e in chosen if chosen.count(e) > 1}):
        raise ValueError(f"it lists {listing(twice)} twice")
    title, private = fields.get("title", name), fields.get("private", "")
    if not isinstance(title, str) or not isinstance(private, str):
        raise ValueError("`title` and `private` must be text in quotation marks")
    return Homework(
        name, title or name, chosen, folder / Path(private).expanduser() if private else None
    )


def read_homework(path: Path) -> Homework:
    data = storage.read(path, MAX_BYTES, "assignment file")
    try:
        return _checked(tomllib.loads(data.decode("utf-8-sig")), path.parent)
    except UnicodeError as error:
        raise LinregError(f"Cannot read {path}. Save it as UTF-8.") from error
    except ValueError as error:
        raise LinregError(f"Cannot read {path}: {error}.") from error
