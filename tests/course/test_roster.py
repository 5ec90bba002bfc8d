"""Rosters as people and their systems save them."""

import pytest

from linreg_teach import LinregError
from linreg_teach.course import roster
from linreg_teach.course.sheets import read_sheet, sheet_text

PLAIN = "student_id,name\n007,José Núñez\nb2,Zoë Müller\n"
EXPECTED = [("007", "José Núñez"), ("b2", "Zoë Müller")]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (91)
,,,,,Manual Posting
    Points Possible,,,,,10
José Núñez,501,007,jn,A,9
Zoë Müller,502,b2,zm,A,
"Student, Test",599,,4f2a,A,
"""
MOODLE = """"First name","Last name","ID number",Institution,Department,"Email address"
José,Núñez,007,,,jn@example.org
Zoë,Müller,b2,,,zm@example.org
"""


@pytest.fixture
def read(tmp_path):
    def read(content, *args, **options):
        path = tmp_path / "roster.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(s.id, s.name) for s in roster.read_roster(path, *args, **options)[0]]

    return read


FORMS = {
    "plain": PLAIN,
    "canvas": CANVAS,
    "moodle": MOODLE,
    "older moodle": MOODLE.replace('"Last name"', "Surname"),
    "excel utf-8": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel windows": PLAIN.replace(",", ";").encode("cp1252"),
    "excel unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "title and gaps": "Statistics 201, autumn\n\n" + PLAIN.replace("\n", ",,\n,,\n"),
    "typed": PLAIN.replace("student_id,name", "Student ID , NAME").replace("7,", "7 , "),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_class(read, form):
    assert read(FORMS[form]) == EXPECTED


@pytest.mark.parametrize("name", ["Šimon Müller", "王 Zoë", "Łukasz"])
def test_short_utf8_is_never_taken_for_another_encoding(read, name):
    assert read(f"student_id,name\n1,{name}\n") == [("1", name)]


def test_an_incomplete_column_gives_way_unless_it_was_used_before(read):
    late = MOODLE + "Al,Late,,,,al@example.org\n"
    assert read(late)[2] == ("al@example.org", "Al Late")
    with pytest.raises(LinregError, match="line 4: Al Late has nothing"):
        read(late, earlier="idnumber")


def test_another_column_can_be_named(read):
    assert read(PLAIN.replace("student_id", "Matrikel-Nr."), "matrikel nr") == EXPECTED


@pytest.mark.parametrize(
    "bad", ["../x", "a/b", "a\\b", "..", "/etc", "C:x", "nul", "a.", "=1", "x" * 101]
)
def test_no_id_can_steer_a_path(read, bad):
    with pytest.raises(LinregError, match="line 4.*cannot name a folder"):
        read(f"{PLAIN}{bad},Eve\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN + "B2,Bo\n", r"`b2` \(Zoë Müller, line 3\) and `B2` \(Bo, line 4\)"),
        (PLAIN + "1.23457E+11,Bo\n", "rounded an id"),
        (PLAIN + ",Bo\n", "Bo has nothing"),
        (PLAIN + "c3,Li, Bo\n", "line 4 has more cells"),
        (PLAIN + 'c3,"Bo\nd4,Di\n', "quotation mark"),
        ("who,name\n1,Bo\n", "no header"),
        ("student_id,name\n", "lists 0 students"),
        (b"PK\x03\x04", "workbook"),
        ("student_id\n" + "\n".join(map(str, range(5001))), "5,001 students"),
        (b"x" * (roster.MAX_BYTES + 1), "over 10 MB"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(LinregError, match=cause):
        read(content)


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "-2+3", "a;=1", "a\n+1", "a\t=1"])
def test_a_formula_is_written_as_text_and_read_back(tmp_path, text):
    written = sheet_text([["key", "text"], ["k", text]])
    assert written.count("'") == 1
    (path := tmp_path / "sheet.csv").write_text(written)
    assert read_sheet(path, "sheet", 1000, {"key"}.issubset, "")[0].get("text") == text
