"""Run XeLaTeX on the book, and refuse a page on which something is lost or runs off the margin."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

SLACK = 5.0  # points, under two millimetres


def faults(log: str) -> list[str]:
    """What a LaTeX log reports as too wide, too tall, missing or undefined."""
    boxes = re.finditer(r"^Overfull \\[hv]box \(([\d.]+)pt too \w+\).*", log, re.MULTILINE)
    lost = re.findall(r"^(?:Missing character|LaTeX Warning: .* undefined).*", log, re.MULTILINE)
    return [box[0] for box in boxes if float(box[1]) > SLACK] + sorted(set(lost))


def main(folder: Path, pdf: Path) -> str | None:
    if not shutil.which("latexmk"):
        return "The PDF needs latexmk and XeLaTeX. docs/publishing.md lists the packages."
    command = ["latexmk", "-xelatex", "-interaction=nonstopmode", "-halt-on-error", "book.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        return done.stdout[-3000:]
    shutil.copy(folder / "book.pdf", pdf)
    print(f"Wrote {pdf}.")
    found = faults((folder / "book.log").read_text("utf-8", "replace"))
    return "\n".join([f"In {folder / 'book.tex'}:", *found]) if found else None


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
