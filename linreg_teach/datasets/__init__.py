"""Real data sets, shipped with the library so that they load without a network."""

import difflib
import textwrap
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from linreg_teach.errors import LinregError

__all__ = ["Column", "Description", "describe", "load", "names"]

_FOLDER = Path(__file__).parent


class Column(NamedTuple):
    """One column of a data set. Labels, codes and pure numbers have an empty unit."""

    name: str
    meaning: str
    unit: str = ""


@dataclass(frozen=True, repr=False)
class Description:
    """What a data set holds, where it comes from and on what terms it may be used."""

    name: str
    title: str
    row: str
    teaches: str
    source: str
    licence: str
    columns: tuple[Column, ...]
    notes: str = ""

    def facts(self) -> dict[str, str]:
        """The entries in prose, under their headings."""
        facts = {
            "One row is": self.row,
            "Good for": self.teaches,
            "Source": self.source,
            "Licence": self.licence,
            "Notes": self.notes,
        }
        return {heading: text for heading, text in facts.items() if text}

    def __repr__(self) -> str:
        width = max(len(column.name) for column in self.columns) + 4
        columns = [
            _hang(f"  {name}", f"{meaning} ({unit})" if unit else meaning, width)
            for name, meaning, unit in self.columns
        ]
        facts = [_hang(heading, text, 12) for heading, text in self.facts().items()]
        return "\n".join([f"{self.name}: {self.title}", "", *columns, "", *facts])


def names() -> list[str]:
    """The names that :func:`load` accepts, in alphabetical order."""
    return sorted(_catalogue())


def describe(name: str) -> Description:
    """The source and licence of a data set, what a row is, and each column with its unit."""
    key = str(name).strip().lower()
    if key not in _catalogue():
        close = difflib.get_close_matches(key, names(), n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise LinregError(
            f"There is no data set called {name!r}.{hint} The data sets are {', '.join(names())}."
            " Read a file of your own with `pandas.read_csv`."
        )
    return _catalogue()[key]


def load(name: str) -> pd.DataFrame:
    """A fresh frame with every row of the data set, missing values included."""
    about = describe(name)
    dates = [column.name for column in about.columns if column.name == "date"]
    path = _FOLDER / f"{about.name}.csv"
    return pd.read_csv(path, parse_dates=dates)


@cache
def _catalogue() -> dict[str, Description]:
    entries = tomllib.loads((_FOLDER / "catalogue.toml").read_text(encoding="utf-8"))
    for entry in entries.values():
        entry["columns"] = tuple(Column(*column) for column in entry["columns"])
    return {name: Description(name, **entry) for name, entry in entries.items()}


def _hang(heading: str, text: str, width: int) -> str:
    """Wrap text in a column to the right of its heading."""
    return textwrap.fill(
        text,
        80,
        initial_indent=heading.ljust(width),
        subsequent_indent=" " * width,
        break_long_words=False,
        break_on_hyphens=False,
    )
