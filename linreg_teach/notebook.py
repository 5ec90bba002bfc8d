"""Rich output in Jupyter, plain text everywhere else."""

import sys
from typing import Any


def in_notebook() -> bool:
    """Whether this code runs in a Jupyter kernel. Never imports IPython itself."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def publish(bundle: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    """Show a bundle of MIME types in a notebook; elsewhere print its ``text/plain``."""
    if in_notebook():
        from IPython.display import display

        sys.stdout.flush()  # so that earlier prints always come first
        display(bundle, metadata=metadata, raw=True)
    else:
        print(bundle["text/plain"])
