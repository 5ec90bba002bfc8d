"""CSV files as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from linreg_teach.course import storage
from linreg_teach.errors import LinregError

MAX_TITLE_LINES = 50
#: Where a spreadsheet could see a formula: at the start of a cell, under any separator.
_FORMULA = re.compile(r"(^|[;\t\n])(?=[ \"]*[=+@-])")
_GUARD = re.compile(r"(^|[;\t\n])'(?=[ \"]*[=+@-])")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]

    def get(self, *columns: str) -> str:
        """The first of these columns that is filled in."""
        return next(filter(None, map(self.cells.get, columns)), "")


def heading(text: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def _rows(text: str, separator: str, is_header: Callable[[set[str]], bool]) -> list[Row] | None:
    """The rows under the header, or None if this separator finds no header."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    candidates = ([heading(cell) for cell in cells] for cells in islice(reader, MAX_TITLE_LINES))
    header = next((names for names in candidates if is_header(set(names))), None)
    if header is None:
        return None
    rows = []
    for cells in reader:
        cells, line = [_GUARD.sub(r"\1", cell).strip() for cell in cells], reader.line_num
        if any(cells[len(header) :]):
            raise csv.Error(f"line {line} has more cells than the header has columns")
        if any(cells) and list(map(heading, cells)) != header:
            named: dict[str, str] = {}
            for name, cell in zip_longest(header, cells, fillvalue=""):
                named[name] = named.get(name) or cell
            rows.append(Row(line, named))
    return rows


def read_sheet(
    path: Path, what: str, most: int, is_header: Callable[[set[str]], bool], needs: str
) -> list[Row]:
    """The rows of a CSV file, as text. Title lines, empty rows and padding are dropped."""
    data = storage.read(path, most, what)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise LinregError(f"{path} is a workbook. Save it as CSV.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    try:
        for separator in ",;\t|":
            if (rows := _rows(text, separator, is_header)) is not None:
                return rows
    except csv.Error as error:
        raise LinregError(f"Cannot read {path}: {error}.") from error
    raise LinregError(f"{path} has no header that names {needs}.")


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):.10g}"


def sheet_text(rows: Iterable[Sequence[str]]) -> str:
    """CSV in which no cell can be taken for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub(r"\1'", _CONTROL.sub("", cell)) for cell in row] for row in rows
    )
    return text.getvalue()
