"""A finished figure, still or behind a slider, shown with its caption and alt text."""

import base64
import io
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

from linreg_teach.errors import LinregError
from linreg_teach.notebook import in_notebook, publish

#: The MIME types under which a notebook marks a figure and its caption. The site reads them.
FIGURE_MIME = "application/vnd.linreg-teach.figure+json"
CAPTION_MIME = "application/vnd.linreg-teach.caption+json"

SCREEN_DPI = 100
STILL_DPI, FRAME_DPI = 200, 150  # finer than the screen, so as to be sharp on a phone
MAX_FRAMES = 30


def show(figure: Figure, name: str, *, caption: str, alt: str) -> None:
    """Show a figure and close it.

    Args:
        figure: The figure.
        name: A name, unique in the book. The text refers to the figure as ``fig-`` plus this.
        caption: Markdown that says what to see in the figure.
        alt: The finding in plain words, for a reader who cannot see it.
    """
    _show(figure, name, caption, alt, {})


def slider(
    draw: Callable[[Any], Figure],
    values: Iterable[Any],
    name: str,
    *,
    control: str,
    label: Callable[[Any], str] = str,
    start: int = 0,
    caption: str,
    alt: str,
) -> None:
    """Show a figure that changes with a slider. Every frame is drawn now, so it needs no kernel.

    Args:
        draw: Makes a new figure, always of the same size, for one value.
        values: The slider's values, from 2 to 30 of them.
        name: As for ``show``.
        control: What the slider changes, in plain text.
        label: Turns a value into the plain text that stands beside the slider.
        start: The position of the value that is shown first, and in print.
        caption: As for ``show``.
        alt: As for ``show``.
    """
    values = list(values)
    if not 2 <= len(values) <= MAX_FRAMES:
        raise LinregError(f"A slider takes from 2 to {MAX_FRAMES} values, not {len(values)}.")
    if not 0 <= start < len(values):
        raise LinregError(f"`start` is a position, from 0 to {len(values) - 1}, not {start}.")
    frames = []
    for value in values:
        figure = draw(value)
        frames.append(f"data:image/webp;base64,{_encode(figure, FRAME_DPI, 'webp')}")
        plt.close(figure)
    labels = [escape(label(value)) for value in values]
    still = draw(values[start])
    html = Template(Path(__file__).with_name("slider.html").read_text("utf-8")).substitute(
        frames="".join(map('<i data-src="{}" data-label="{}"></i>'.format, frames, labels)),
        first=frames[start],
        label=labels[start],
        start=start,
        last=len(values) - 1,
        control=escape(control),
        alt=escape(alt),
        width=_width(still),
    )
    _show(still, name, caption, alt, {"text/html": html})


def _show(figure: Figure, name: str, caption: str, alt: str, extra: dict[str, str]) -> None:
    if in_notebook():
        png, width = _encode(figure, STILL_DPI, "png"), _width(figure)
        record = {"name": name, "caption": caption, "alt": alt, "width": width}
        publish(
            {"image/png": png, "text/plain": alt, FIGURE_MIME: record, **extra},
            metadata={"image/png": {"width": width}},
        )
        publish({"text/markdown": caption, CAPTION_MIME: {"name": name}})
    else:
        print(caption)
        plt.show()
    plt.close(figure)


def _width(figure: Figure) -> int:
    return round(figure.get_figwidth() * SCREEN_DPI)


def _encode(figure: Figure, dpi: int, kind: str) -> str:
    """The figure in 256 colours, which is a third of the size, as base64 text."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="tiff", dpi=dpi)
    image = Image.open(full).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    image.save(small, format=kind, lossless=True, method=1)
    return base64.b64encode(small.getvalue()).decode("ascii")
