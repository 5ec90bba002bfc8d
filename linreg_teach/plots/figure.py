"""A finished figure, shown with its caption and alt text."""

import base64
import io

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

from linreg_teach.notebook import in_notebook, publish

#: The MIME types under which a notebook marks a figure and its caption. The site reads them.
FIGURE_MIME = "application/vnd.linreg-teach.figure+json"
CAPTION_MIME = "application/vnd.linreg-teach.caption+json"

DPI = 200  # twice the size at which a figure is shown, so that it is sharp on a phone


def show(figure: Figure, name: str, *, caption: str, alt: str) -> None:
    """Show a figure and close it.

    Args:
        figure: The figure.
        name: A name, unique in the book. The text refers to the figure as ``fig-`` plus this.
        caption: Markdown that says what to see in the figure.
        alt: The finding in plain words, for a reader who cannot see it.
    """
    if in_notebook():
        png, width = _render(figure)
        record = {"name": name, "caption": caption, "alt": alt, "width": width}
        publish(
            {"image/png": png, "text/plain": alt, FIGURE_MIME: record},
            metadata={"image/png": {"width": width}},
        )
        publish({"text/markdown": caption, CAPTION_MIME: {"name": name}})
    else:
        print(caption)
        plt.show()
    plt.close(figure)


def _render(figure: Figure) -> tuple[str, int]:
    """The figure as a base64 PNG of 256 colours, and its width on screen in pixels."""
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", dpi=DPI, pil_kwargs={"compress_level": 0})
    image = Image.open(full).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(small, format="png")
    return base64.b64encode(small.getvalue()).decode("ascii"), image.width // 2
