import csv
import io
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.schools.models import Enrolment, Invitation, Membership
from apps.schools.roster_files import MOST_ROWS, Line, read_roster
from apps.schools.rosters import import_roster, plan
from apps.schools.services import transfer

ROWS = [
    ["Name", "Class", "ID", "Guardian e-mail"],
    ["Zoë Sample, Jr", "Grade 1", "17", "parent@example.org"],
    ["Second Sample", "Grade 1", "18", "parent@example.org"],
]
LINES = [Line(0, name, group, id=id, guardians=email) for name, group, id, email in ROWS[1:]]


def as_csv(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_zip(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"bundle/{name}.csv", content)
    return file.getvalue()


def read(content):
    return [replace(line, number=0) for line in read_roster(content)]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    separator=st.sampled_from([",", ";", "\t", None]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.upper, str.lower, str]),
    title=st.sampled_from([[], [["Pupils; autumn, by class"], []]]),
    gap=st.sampled_from([[], [[]], [["", "", "", ""]]]),
    order=st.permutations(range(4)),
)
def test_it_reads_the_same_however_it_was_saved(
    separator, encoding, ending, case, title, gap, order
):
    header, first, second = ([row[column] for column in order] for row in ROWS)
    rows = [*title, list(map(case, header)), first, *gap, [f" {cell} " for cell in second], *gap]
    content = (
        as_csv(rows, encoding, delimiter=separator, lineterminator=ending)
        if separator
        else as_xlsx(rows)
    )
    assert read(content) == LINES


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from([as_csv(ROWS), as_xlsx(ROWS)]), st.floats(0, 1), st.binary(max_size=30))
def test_a_damaged_file_is_read_or_refused(content, share, damage):
    place = int(share * len(content))
    try:
        assert read_roster(content[:place] + damage + content[place + len(damage) :])
    except ValidationError as error:
        assert error.messages[0].endswith((".", "?"))


def test_one_roster():
    bundle = as_zip(
        users="sourcedId,status,role,givenName,familyName,email,agentSourcedIds\n"
        "s1,,student,First,Sample,,g1\ng1,,guardian,A,Parent,parent@example.org,s1\nt1,,teacher,A,Teacher,t@example.org,",
        classes="sourcedId,title\nc1,Grade 1",
        enrollments="sourcedId,status,classSourcedId,userSourcedId,role\ne1,,c1,s1,student\ne2,,c1,t1,teacher\ne3,tobedeleted,c1,g1,student",
    )
    assert read(bundle) == [
        Line(0, "First Sample", "Grade 1", id="s1", guardians="parent@example.org"),
        Line(0, "A Teacher", "Grade 1", "teacher", "t1", "t@example.org"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No header"),
        (b"Name,Class\n", "no people"),
        (b"Name,Pupil,Class\nA,B,C", "Two columns"),
        (b"Name,Class\nSample, First,Grade 1", "Row 2 has more cells"),
        (b"Name,Class\n" + b"A,B\n" * (MOST_ROWS + 1), "limit"),
        (as_zip(users="0" * 31_000_000), "unpacks"),
    ],
    ids=range(6),
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(ValidationError, match=cause):
        read_roster(content)


def test_a_second_import_adds_nothing_and_undoes_no_transfer(school):
    lines = [
        *LINES,
        Line(0, "No Id", "grade 1"),
        Line(0, "A Teacher", "Grade 1", "teacher", email="t@example.org"),
    ]
    import_roster(school.school, lines)
    grade, pupil = (
        school.school.classes.get(name="Grade 1"),
        Membership.objects.get(external_id="17"),
    )
    assert (grade.enrolments.count(), Invitation.objects.get(role="guardian").children.count()) == (
        3,
        2,
    )
    transfer(member=pupil, source=grade, target=school.group)
    before = [model.objects.count() for model in (Membership, Enrolment, Invitation)]
    lines[0] = replace(lines[0], id="017")
    assert {step.summary for step in import_roster(school.school, lines)} == {"No change."}
    assert [model.objects.count() for model in (Membership, Enrolment, Invitation)] == before


def test_each_bad_row_is_told_by_its_number(school):
    content = b"Title\n\nName,Class,Role,ID,Parent email\n,A\nB,\nC,A,cook\n"
    content += b"D,A,,1,mum\nPupil,Elsewhere\nE,A,,2\nF,A,,2\nG,A,teacher"
    errors = {
        step.line.number: step.error.split()[1]
        for step in plan(school.school, read_roster(content))
        if step.error
    }
    assert errors == {
        4: "name",
        5: "class",
        6: "role",
        7: "is",
        8: "pupil",
        10: "ID",
        11: "teacher",
    }


def test_names_stay_text(school, signed_in):
    names = ["=1+1", "<script>alert(1)</script>", "@SUM(A1)"]
    roster = SimpleUploadedFile(
        "roster", as_csv([["Name", "Class"], *([name, "Class"] for name in names)])
    )
    admin, group = signed_in("admin"), school.group.id
    admin.post(f"/api/schools/{school.school.id}/roster/", {"roster": roster, "confirm": True})
    for table in (f"/schools/{school.school.id}/people.csv", f"/classes/{group}/gradebook.csv"):
        cells = {row[0] for row in csv.reader(admin.get(table).text.splitlines())}
        assert cells >= {"'=1+1", names[1], "'@SUM(A1)"}
    for page in (
        f"/schools/{school.school.id}/people/",
        f"/classes/{group}/",
        f"/classes/{group}/register/",
    ):
        assert (
            "&lt;script&gt;alert" in admin.get(page).text
            and "<script>alert" not in admin.get(page).text
        )
