"""The errors that the library raises."""

from collections.abc import Iterable


class LinregError(ValueError):
    """Base of every refusal. The message says what is wrong, where, and what to do."""


def listing(items: Iterable[object], quote: str = "`", most: int = 6) -> str:
    """Name a few things in a sentence, and count the rest."""
    items = list(items)
    words = [f"{quote}{item}{quote}" for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def which_rows(labels: Iterable[object]) -> str:
    """Say "row 2" or "rows 2, 5 and 9"."""
    labels = list(labels)
    return f"{'row' if len(labels) == 1 else 'rows'} {listing(labels, quote='')}"
