"""The instructors' guide, followed to the letter."""

import csv
import re
import shlex
import zipfile
from importlib.util import find_spec
from pathlib import Path

from linreg_teach.cli import main

GUIDE = Path(__file__).parents[2] / "book" / "instructors.md"
BLOCK = re.compile(
    r"(?:`(?P<file>[\w./-]+)`:\n\n)?^(?P<fence>```+)(?P<kind>\w+)\n(?P<text>.*?)^(?P=fence)$",
    re.M | re.S,
)


def students_hand_in():
    """Two students do everything right, and the third hands in nothing."""
    with zipfile.ZipFile("submissions.zip", "w") as archive:
        for student in ("007", "108"):
            archive.write(f"hw1/instructor/solutions/{student}/hw1.ipynb", f"{student}/work.ipynb")


def instructor_marks():
    with open("results/marking.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with open("results/marking.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(r | {"mark": "0" if r["question"] == "machine" else "2"} for r in rows)


def test_the_guide(tmp_path, monkeypatch, capsys, sandbox):
    monkeypatch.chdir(tmp_path)
    between = [students_hand_in, instructor_marks]
    for block in BLOCK.finditer(GUIDE.read_text("utf-8")):
        name, text = block["file"], block["text"]
        if name == "results/grades.csv":
            assert Path(name).read_text() == text
        elif name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, "utf-8")
        elif block["kind"] == "text":
            assert capsys.readouterr().out.endswith(text)
        elif text.startswith("linreg-teach") and ("otter" not in text or find_spec("otter")):
            for words in map(shlex.split, text.splitlines()):
                if words[1] == "grade":
                    between.pop(0)()
                assert main(words[1:]) == 0
    assert not between
