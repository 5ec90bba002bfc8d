"""The ``linreg-teach`` command. Each subcommand imports what it needs when it runs."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from linreg_teach.course.exercise import BANK, Exercise, catalogue, read_exercise, read_folder
from linreg_teach.errors import LinregError


def _exercises(args: argparse.Namespace) -> int:
    fields = ("id", "chapter", "kind", "auto", "difficulty", "title", "data", "public")
    found = catalogue(args.private).values()
    if args.json:
        print(json.dumps([{name: getattr(e, name) for name in fields} for e in found], indent=1))
        return 0
    rows = [("id", "chapter", "kind", "auto", "level", "title")] + [
        (e.id, e.chapter, e.kind, str(e.auto).lower(), str(e.difficulty), e.title) for e in found
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    return 0


def _find(what: str | None) -> list[Exercise]:
    """The exercises of a chapter, a folder or a file; or the whole bank."""
    if what is None:
        return read_folder(BANK)
    path = Path(what)
    if path.is_file():
        return [read_exercise(path)]
    found = read_folder(BANK / what if (BANK / what).is_dir() else path)
    if not found:
        raise LinregError(f"There are no exercises in {what}.")
    return found


def _validate(args: argparse.Namespace) -> int:
    from linreg_teach.course.problem import book_problem
    from linreg_teach.course.validate import chapter_faults, faults

    total = 0
    for chapter, group in groupby(_find(args.what), lambda exercise: exercise.chapter):
        exercises = list(group)
        for exercise in exercises:
            began = time.perf_counter()
            found = faults(exercise, args.students)
            total += len(found)
            print(
                f"{'FAIL' if found else 'ok  '} {exercise.id} ({time.perf_counter() - began:.2f} s)"
            )
            for fault in found:
                print(f"       {fault}")
            if args.show and not found:
                book = book_problem(exercise)
                print("", book.prompt, book.solution, book.results, "", sep="\n\n")
        if exercises[0].public and not Path(args.what or "").is_file():
            for fault in chapter_faults(exercises):
                total += 1
                print(f"FAIL {chapter}: {fault}")
    return int(total > 0)


def _practice(args: argparse.Namespace) -> int:
    from linreg_teach.course.notebooks import left_alone, plural, write_practice

    written = write_practice(_find(args.what), args.out, solved=args.solved)
    print(f"Wrote {plural(sum(written.values()), 'notebook')} to {args.out}.")
    if kept := [path for path, done in written.items() if not done]:
        print(left_alone(kept))
    return 0


def _assign(args: argparse.Namespace) -> int:
    from linreg_teach.course.assign import assign
    from linreg_teach.course.assignment import Assignment
    from linreg_teach.course.homework import read_homework

    if args.format == "otter" and not find_spec("otter"):
        raise LinregError('--format otter needs Otter: pip install "otter-grader>=7,<8"')
    homework = read_homework(args.homework)
    homework = replace(homework, private=args.private or homework.private)
    said = assign(homework, args.roster, args.out, id_column=args.id_column, refresh=args.refresh)
    print(*said, sep="\n")
    if args.format == "otter":
        from linreg_teach.course.gradescope import write_autograder

        print(f"Upload {write_autograder(Assignment.load(args.out))} to Gradescope.")
    return 0


def _grade(args: argparse.Namespace) -> int:
    from linreg_teach.course.grade import grade
    from linreg_teach.course.runner import Limits

    limits, sandbox = Limits(args.timeout, args.memory), not args.no_sandbox
    said = grade(args.folder, args.submissions, args.out, limits, jobs=args.jobs, sandbox=sandbox)
    print(*said, sep="\n")
    return 0


def _positive(kind: type) -> Callable[[str], float]:
    def positive(text: str) -> float:
        if not 0 < (value := kind(text)) < 1e9:
            raise ValueError(text)
        return value

    return positive


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _assign_options(add: Callable[..., object]) -> None:
    add("homework", type=Path, metavar="HOMEWORK.toml", help="its name and its exercises")
    add("--roster", type=Path, required=True, metavar="CSV", help="plain, Canvas or Moodle")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--private", type=Path, metavar="FOLDER", help="your own exercises")
    add("--id-column", metavar="NAME", help="the roster's column of ids, if it is not found")
    add("--format", choices=["otter"], help="also write an autograder for Gradescope")
    add("--refresh", action="store_true", help="remake every notebook from the edited exercises")


def _grade_options(add: Callable[..., object]) -> None:
    add("folder", type=Path, metavar="DIR", help="what `assign` wrote")
    add("submissions", type=Path, nargs="+", metavar="SUBMISSIONS", help="folders or zip files")
    add("--out", type=Path, required=True, metavar="RESULTS")
    add("--timeout", type=_positive(float), default=30, metavar="SECONDS", help="per cell (30)")
    add("--memory", type=_positive(int), default=2048, metavar="MB", help="per notebook (2048)")
    add("--jobs", type=_positive(int), default=_cores(), metavar="N", help="at once (one a core)")
    add("--no-sandbox", action="store_true", help="run student code with your own rights")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="linreg-teach", description="Exercises and grading for a course on linear regression."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: object, summary: str) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary)
        made.set_defaults(run=run)
        return made

    what = "a chapter, a folder of exercises or one file (default: the whole bank)"
    listing = command("exercises", _exercises, "List the exercises.")
    listing.add_argument("--json", action="store_true", help="as JSON")
    listing.add_argument("--private", type=Path, metavar="FOLDER", help="list your own too")

    practice = command("practice", _practice, "Write a practice notebook for each chapter.")
    practice.add_argument("what", nargs="?", help=what)
    practice.add_argument("--out", type=Path, required=True, metavar="DIR")
    practice.add_argument("--solved", action="store_true", help="with the solutions filled in")

    validate = command("validate", _validate, "Test exercises against right and wrong answers.")
    validate.add_argument("what", nargs="?", help=what)
    validate.add_argument("--students", type=int, default=3, metavar="N", help="default: 3")
    validate.add_argument("--show", action="store_true", help="print each prompt and solution")

    _assign_options(command("assign", _assign, "Write a notebook for each student.").add_argument)
    _grade_options(command("grade", _grade, "Grade notebooks and merge hand marks.").add_argument)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return int(args.run(args))
    except BrokenPipeError:  # as when piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (LinregError, OSError) as error:
        print(f"linreg-teach: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command again to carry on.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
