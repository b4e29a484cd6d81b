"""Reads a roster as a spreadsheet saved it: CSV, XLSX, or a OneRoster bundle."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from ml.scores.archives import unpacked
from ml.scores.limits import check_markup
from ml.types import UnusableFileError

MOST_BYTES, MOST_ROWS, MOST_COLUMNS, MOST_SHEETS, TITLE_ROWS = 5_000_000, 5_000, 200, 50, 30
# A sheet that is formatted to its foot has this many, nearly all of them empty.
LAST_ROW = 1_048_576
# Each column's headings, without case, spaces or punctuation.
HEADINGS = {
    "name": ("name", "fullname", "pupil", "pupilname", "student", "studentname"),
    "first": ("firstname", "givenname", "forename"),
    "last": ("lastname", "familyname", "surname"),
    "class": ("class", "classname", "group"),
    "id": ("id", "pupilid", "studentid", "sourcedid"),
    "role": ("role",),
    "email": ("email", "emailaddress"),
    "guardian": ("guardianemail", "parentemail", "guardiansemail", "parentsemail"),
}
ROLES = {
    "": "pupil",
    "student": "pupil",
    "parent": "guardian",
    "relative": "guardian",
    "administrator": "admin",
}
Table = list[tuple[int, dict[str, str]]]


@dataclass(frozen=True)
class Line:
    number: int
    name: str
    school_class: str
    role: str = "pupil"
    id: str = ""
    email: str = ""
    # Addresses, with spaces between them.
    guardians: str = ""


def read_roster(content: bytes) -> list[Line]:
    if len(content) > MOST_BYTES:
        raise _too_large()
    try:
        lines = (
            _unpacked(content)
            if content.startswith(b"PK")
            else [_line(*row) for row in _people(_csv_readings(content))]
        )
    except ValidationError:
        raise
    except UnusableFileError as error:
        raise ValidationError(str(error)) from error
    # Damaged archives and workbooks fail in more ways than their libraries list.
    except Exception as error:
        raise ValidationError(
            _("This file can't be read. Save it again as CSV or XLSX.")
        ) from error
    if not lines:
        raise ValidationError(_("This roster has no people in it."))
    return lines


def _unpacked(content: bytes) -> list[Line]:
    parts = unpacked(content)
    files = {name.rpartition("/")[2].lower(): part for name, part in parts.items()}
    if "users.csv" in files:
        return list(_one_roster(files))
    found = [table for rows in _sheets(parts) if (table := _table(rows, _names_people))]
    if len(found) > 1:
        raise ValidationError(
            _("Several sheets list people. Put them on one sheet, or save one as CSV.")
        )
    return [_line(*row) for row in (found[0] if found else _people([]))]


def _sheets(parts: dict[str, bytes]) -> Iterator[Iterable[Sequence[object]]]:
    import openpyxl

    check_markup(b"".join(part for name, part in parts.items() if "/media/" not in name))
    # Packed anew, so that the sizes which the workbook's reader believes are true.
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, b"" if "/media/" in name else part)
    sheets = openpyxl.load_workbook(packed, read_only=True, data_only=True).worksheets
    if len(sheets) > MOST_SHEETS:
        raise ValidationError(_("This roster has more than the limit of %d sheets.") % MOST_SHEETS)
    for sheet in sheets:
        # Some programs state too small a size, and the rows beyond it would be lost.
        sheet.reset_dimensions()
        yield sheet.iter_rows(max_col=MOST_COLUMNS, values_only=True)


def _csv_readings(content: bytes) -> Iterator[Iterable[Sequence[object]]]:
    """With each separator that spreadsheets use. Only the right one gives a header."""
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    for separator in ",;\t|":
        yield csv.reader(
            io.StringIO(str(text or ""), newline=""), delimiter=separator, skipinitialspace=True
        )


def _people(readings: Iterable[Iterable[Sequence[object]]]) -> Table:
    for rows in readings:
        if (table := _table(rows, _names_people)) is not None:
            return table
    raise ValidationError(
        _("No header was found. It needs Name (or First name and Last name), and Class.")
    )


def _names_people(headings: set[str]) -> bool:
    found = {column for column, names in HEADINGS.items() if headings & set(names)}
    return bool(found & {"name", "first"}) and bool(found & {"class", "role"})


def _table(rows: Iterable[Sequence[object]], is_header: Callable[[set[str]], bool]) -> Table | None:
    """Each row under the header, with its number, by heading. None if there is no header."""
    filled = _filled(rows)
    for _number, cells in islice(filled, TITLE_ROWS):
        if is_header(set(headings := _headings(cells))):
            break
    else:
        return None
    known = [
        column for heading in headings for column, names in HEADINGS.items() if heading in names
    ]
    if twice := [column for column in known if known.count(column) > 1 and column != "guardian"]:
        raise ValidationError(_("Two columns could be “%s”. Remove or rename one.") % twice[0])
    table: Table = []
    for number, cells in filled:
        if len(table) == MOST_ROWS:
            raise ValidationError(_("This roster has more than the limit of %d rows.") % MOST_ROWS)
        if any(cells[len(headings) :]):
            raise ValidationError(
                _("Row %d has more cells than the header. Is a name missing its quotes?") % number
            )
        if _headings(cells) != headings:
            row: dict[str, str] = {}
            for heading, cell in zip(headings, cells, strict=False):
                row[heading] = f"{row.get(heading, '')} {cell}".strip()
            table.append((number, row))
    return table


def _filled(rows: Iterable[Sequence[object]]) -> Iterator[tuple[int, list[str]]]:
    letters, empty = 0, None
    for number, row in enumerate(rows, 1):
        if number > LAST_ROW:
            raise ValidationError(_("This roster has more than the limit of %d rows.") % MOST_ROWS)
        if row == empty or all(cell in (None, "") for cell in row):
            empty = row
            continue
        if any(row[MOST_COLUMNS:]):
            raise ValidationError(
                _("This roster has more than the limit of %d columns.") % MOST_COLUMNS
            )
        written = ["" if cell is None else str(cell) for cell in row[:MOST_COLUMNS]]
        # A workbook can show one long text in any number of cells.
        if (letters := letters + sum(map(len, written))) > MOST_BYTES:
            raise _too_large()
        if any(cells := [cell and _text(cell) for cell in written]):
            yield number, cells


def _too_large() -> ValidationError:
    return ValidationError(
        _("This roster is larger than the limit of %d MB.") % (MOST_BYTES // 10**6)
    )


def _headings(cells: list[str]) -> list[str]:
    return [cell and re.sub(r"[\W_]", "", cell.lower()) for cell in cells]


def _text(cell: str) -> str:
    visible = re.sub("[\x00\ufeff\u200b]", "", cell)
    return " ".join(unicodedata.normalize("NFC", visible).replace("\u2019", "'").split())


def _line(number: int, row: dict[str, str]) -> Line:
    cell = {
        column: " ".join(filter(None, map(row.get, names))) for column, names in HEADINGS.items()
    }
    # Beside a surname, "Name" is the first name.
    name = (
        f"{cell['first'] or cell['name']} {cell['last']}"
        if cell["last"]
        else cell["name"] or cell["first"]
    )
    role = cell["role"].lower()
    guardians = re.sub("[,;]", " ", cell["guardian"]).lower()
    return Line(
        number,
        name.strip(),
        cell["class"],
        ROLES.get(role, role),
        cell["id"].removesuffix(".0"),
        cell["email"].lower(),
        guardians,
    )


def _one_roster(files: dict[str, bytes]) -> Iterator[Line]:
    """OneRoster 1.1 and 1.2. A line's number is its row in enrollments.csv."""
    users, classes, enrolments = (
        _records(name, files) for name in ("users", "classes", "enrollments")
    )
    people = {row["sourcedid"]: row for _number, row in users}
    titles = {row["sourcedid"]: row["title"] for _number, row in classes}
    guardians: dict[str, set[str]] = {}
    for person in people.values():
        for agent in person.get("agentsourcedids", "").replace(",", " ").split():
            for child, adult in ((agent, person), (person["sourcedid"], people.get(agent, {}))):
                guardians.setdefault(child, set()).add(adult.get("email", "").lower())
    addresses = {child: " ".join(sorted(emails)) for child, emails in guardians.items()}
    for number, row in enrolments:
        line = _line(number, people.get(row["usersourcedid"], {}) | {"role": row["role"]})
        yield replace(
            line,
            school_class=titles.get(row["classsourcedid"], ""),
            guardians=addresses.get(line.id, "") if line.role == "pupil" else "",
        )


def _records(name: str, files: dict[str, bytes]) -> Table:
    readings = _csv_readings(files.get(f"{name}.csv", b""))
    tables = (_table(rows, lambda headings: "sourcedid" in headings) for rows in readings)
    if not (table := next(filter(None, tables), None)):
        raise ValidationError(_("This OneRoster bundle has no rows in %s.csv.") % name)
    return [
        (number, row) for number, row in table if row.get("status", "").lower() != "tobedeleted"
    ]
