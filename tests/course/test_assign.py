"""What `assign` writes, and what it leaves alone."""

import json
import shutil

import nbformat
import pytest

from linreg_teach.cli import main
from linreg_teach.course.assignment import Assignment


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def numbers(course, student):
    return Assignment.load(course.out).copy(student).questions[0].given


def test_a_handout_is_personal_valid_and_holds_no_secret(course):
    assert course.assign(["007", "7a"]) == 0
    assert numbers(course, "007") != numbers(course, "7a")
    assert sorted(map(str, contents(course.out / "students"))) == ["007/hw1.ipynb", "7a/hw1.ipynb"]
    text = (course.out / "students/007/hw1.ipynb").read_text("utf-8")
    nbformat.validate(nbformat.reads(text, 4))
    key = course.out / "instructor/key"
    expected = Assignment.load(course.out).copy("007").parts["spread/value"].expected
    for secret in (
        key.read_text().strip(),
        "secret reasoning",
        "ddof",
        "divides",
        str(expected)[:6],
    ):
        assert secret not in text
    assert key.stat().st_mode & 0o077 == key.parent.stat().st_mode & 0o077 == 0


def test_the_key_alone_decides_the_notebooks(course):
    course.assign(["a", "b"])
    first, key = contents(course.out), (course.out / "instructor/key").read_bytes()
    shutil.rmtree(course.out / "students")
    course.assign(["a", "b"])
    assert contents(course.out) == first
    shutil.rmtree(course.out)
    course.assign(["a", "b"])
    assert (
        contents(course.out / "students")
        .items()
        .isdisjoint(
            (path.relative_to("students"), data)
            for path, data in first.items()
            if "students" in path.parts
        )
    )
    (course.out / "instructor/key").write_bytes(key)
    course.assign(["b", "a"], "--refresh")
    assert contents(course.out) == first


def test_late_enrolment_after_an_edit_changes_nobody_and_uses_the_first_version(course, capsys):
    course.assign(["b"])
    before = contents(course.out / "students")
    source = course.folder / "private/total.md"
    source.write_text(source.read_text().replace("The readings", "New readings"))
    assert course.assign(["a"]) == 0
    assert contents(course.out / "students").items() > before.items()
    assert "New readings" not in str(course.notebook("a"))
    said = capsys.readouterr().out
    assert "but kept: `b`" in said
    assert "first assigned: `total`" in said
    codes = Assignment.load(course.out).codes
    course.assign(["a"], "--refresh")
    assert "New readings" in str(course.notebook("b"))
    assert Assignment.load(course.out).codes == codes
    source.write_text(source.read_text().replace("1000, 5", "1000, 6"))
    course.assign(["a"], "--refresh")
    assert "changed in 2 notebooks" in capsys.readouterr().out
    assert Assignment.load(course.out).codes.keys().isdisjoint(codes)


@pytest.mark.parametrize(("solved", "signs"), [(False, {"○"}), (True, {"·", "✓"})])
def test_a_notebook_checks_itself(course, capsys, solved, signs):
    course.assign(["a"], exercises=["total", "model-design-matrix"])
    capsys.readouterr()
    cells = course.notebook("a", solved)["cells"]
    exec("\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code"), {})
    assert {line[0] for line in capsys.readouterr().out.splitlines()} == signs


def test_it_says_which_exercises_are_public(course, capsys):
    course.assign(["a"], exercises=["total", "model-design-matrix"])
    assert capsys.readouterr().out.endswith("their solutions.\n  model-design-matrix\n")
    course.assign(["b"], exercises=["total", "model-design-matrix"])
    assert 'tutor.check("model-design-matrix")' in str(course.notebook("b"))
    assert "tutor.check_form(value=" in str(course.notebook("b"))


def test_it_says_where_a_copied_answer_passes(course, capsys):
    source = course.folder / "private/spread.md"
    source.write_text(source.read_text().replace("y.var(ddof=1)", "len(y)"))
    course.assign(["a"], exercises=["total", "spread", "centre", "model-linear-summary"])
    listed = capsys.readouterr().out.partition("a copy will pass.")[2]
    assert listed.split() == ["spread", "centre", "model-linear-summary"]


@pytest.mark.parametrize("name", ["students/a/hw1.ipynb", "instructor/exercises/total.md"])
def test_files_that_were_there_before_are_not_replaced(course, capsys, name):
    (course.out / name).parent.mkdir(parents=True)
    (course.out / name).write_text("mine")
    assert course.assign(["a"]) == 2
    assert "did not write" in capsys.readouterr().err
    assert list(contents(course.out).values()) == [b"mine"]


def test_a_refresh_spares_a_handout_that_was_worked_in(course, capsys):
    course.assign(["a", "b"])
    worked = json.dumps(course.notebook("a", solved=False).set("total", "value = 3"))
    (path := course.out / "students/a/hw1.ipynb").write_text(worked)
    source = course.folder / "private/total.md"
    source.write_text(source.read_text().replace("The readings", "New readings"))
    assert course.assign(["a", "b"], "--refresh") == 0
    assert path.read_text() == worked
    assert str(path) in capsys.readouterr().out
    assert "New readings" in str(course.notebook("b", solved=False))


@pytest.mark.parametrize(
    "work",
    [lambda text: text.replace("value = ...", "value = 3"), lambda text: text[:99], lambda _: "[]"],
    ids=["answered", "damaged", "foreign"],
)
def test_practice_updates_a_notebook_only_until_it_is_worked_in(course, capsys, work):
    words = ["practice", str(course.folder / "private"), "--out", str(course.out)]
    path, source = course.out / "private-exercises.ipynb", course.folder / "private/total.md"
    main(words)
    source.write_text(source.read_text().replace("The readings", "New readings"))
    main(words)
    assert "New readings" in path.read_text("utf-8")
    path.write_text(worked := work(path.read_text("utf-8")), "utf-8")
    assert main(words) == 0
    assert path.read_text("utf-8") == worked
    assert "Not replaced" in capsys.readouterr().out


def test_a_name_stays_text(course):
    course.assign("student_id,name\na,<img src=x> [go](x) $y$\n")
    assert not set("<>[]$") & set("".join(course.notebook("a")["cells"][0]["source"]))


def test_a_folder_in_use_is_protected(course, capsys):
    course.assign(["007"])
    before = contents(course.out)
    assert course.assign(["7"]) == course.assign(["007"], exercises=["total"]) == 2
    assert contents(course.out) == before
    (course.out / "instructor/key").unlink()
    assert course.assign(["007", "b"]) == 2
    manifest = course.out / "instructor/assignment.json"
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 99'))
    assert course.assign(["007"]) == course.grade() == 2
    said = capsys.readouterr().err
    for cause in ("`7` where it had `007`", "other exercises", "is missing", "format 99"):
        assert cause in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name = "../x"\nexercises = ["a"]', "name a file"),
        ('name = "x"\nexercise = ["a"]', "not `exercise`"),
        ('name = "x"\nexercises = []', "list of ids"),
        ('name = "x"\nexercises = ["a", "a"]', "`a` twice"),
        ('name = "x"\nexercises = ["model-desing-matrix"]', "mean `model-design-matrix`"),
        ("name = x", "line 1"),
    ],
)
def test_a_bad_homework_file_is_refused(tmp_path, monkeypatch, capsys, text, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hw.toml").write_text(text)
    (tmp_path / "roster.csv").write_text("student_id,name\na,Al\n")
    assert main(["assign", "hw.toml", "--roster", "roster.csv", "--out", "out"]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_numbers_on_which_the_solution_fails_are_drawn_again(course):
    source = course.folder / "private/total.md"
    check = 'expect.example("value", such_that={"Too small.": "value > 3000"})'
    source.write_text(source.read_text().replace('expect.number("value", points=1)', check))
    course.assign(list("abcdefgh"))
    assignment = Assignment.load(course.out)
    assert all(assignment.copy(s).parts["total/value"].expected > 3000 for s in "abcdefgh")
