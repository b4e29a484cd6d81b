"""Small files that would take much memory or time. All are read in one process under caps."""

import io
import json
import struct
import subprocess
import sys
import wave
import zipfile
import zlib

import openpyxl
import pytest

from tests.material import REPOSITORY, ffmpeg

READER = """
import json, os, resource, signal, sys
from pathlib import Path
os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path += [".", "platform"]
from django.conf import settings
settings.configure(USE_I18N=False)
from django.core.exceptions import ValidationError
from apps.schools.roster_files import read_roster
from ml.pipeline.perceiving import perceive
from ml.types import UnusableFileError
import ml.scores.musicxml, ml.seeing.tracking

resource.setrlimit(resource.RLIMIT_DATA, (800 * 10**6, 800 * 10**6))
for path in map(Path, sys.argv[1:]):
    # Five seconds of CPU for each, or the process ends.
    signal.setitimer(signal.ITIMER_PROF, 5)
    try:
        read_roster(path.read_bytes()) if path.name.startswith("roster") else perceive(path)
        said = "accepted"
    except (UnusableFileError, ValidationError) as error:
        said = str(error)
    print(json.dumps([path.name, said]), flush=True)
"""
NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"
FROM_HERE = '<barline location="left"><repeat direction="forward"/></barline>'
BACK = '<barline location="right"><repeat direction="backward" times="999999"/></barline>'
ENDING = '<barline location="{}"><ending number="{}" type="{}"/>{}</barline>'
CONTAINER = b'<container><rootfiles><rootfile full-path="a.xml"/></rootfiles></container>'


def score(*bars):
    bars = (f"<attributes><divisions>4</divisions></attributes>{NOTE}", *bars)
    return (
        '<score-partwise><part-list><score-part id="P"><part-name/></score-part></part-list>'
        f'<part id="P"><measure>{"</measure><measure>".join(bars)}</measure></part>'
        "</score-partwise>"
    ).encode()


def midi(events):
    track = b"\0\x90\x3c\x40" + events
    return b"MThd" + struct.pack(">I3H4sI", 6, 0, 1, 96, b"MTrk", len(track)) + track


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return packed.getvalue()


def zeros(megabytes):
    """Deflated, without the cost of deflating them all."""
    packer = zlib.compressobj(wbits=-15)
    return (packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + b"\3\0"


def lying_archive(name):
    """Its one part says that it is small, and unpacks to 2 GB."""
    content = bytearray(zipped({name: zeros(2000)}, zipfile.ZIP_STORED))
    entry = content.rindex(b"PK\1\2")
    content[8] = content[entry + 10] = zipfile.ZIP_DEFLATED
    content[entry + 24 : entry + 28] = struct.pack("<I", 100)
    return bytes(content)


def workbook(rows="", text="Ann", sheets=1):
    book = openpyxl.Workbook()
    book.active.append(["Name", "Class"])
    book.active.append(["PUPIL", "7"])
    for _ in range(sheets - 1):
        book.create_sheet()
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    return zipped(
        {
            name: part.replace("PUPIL", text).replace("</sheetData>", f"{rows}</sheetData>")
            for name, part in parts.items()
        }
    )


def png(side):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    header = chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 6, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"x\x9c" + zeros(1100)) + chunk(b"IEND", b"")
    )


def wav(rate, samples):
    with wave.open(saved := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, rate, 0, "NONE", ""))
        file.writeframes(b"\x80" * samples)
    return saved.getvalue()


def many_endings():
    passes = ",".join("123456789")
    first = ENDING.format("left", passes, "start", "") + NOTE
    first += ENDING.format("right", passes, "stop", '<repeat direction="backward"/>')
    return score(FROM_HERE + NOTE * 4600, first, NOTE)


# Each file's name, how to make it, and what its refusal says.
BOMBS = {
    "pixels.png": (lambda: png(16_000), "64,000,000 pixels"),
    "minutes.wav": (lambda: wav(4000, 4000 * 3700), "60 minutes"),
    "rate.wav": (lambda: wav(1, 3000), "4,000 to 768,000 Hz"),
    "bytes.mid": (lambda: midi(b"\0\1\1" * 400_000), "1,000,000 bytes"),
    "notes.mid": (lambda: midi(b"\1\x3c\x40" * 41_000), "40,000 notes"),
    "minutes.mid": (lambda: midi(b"\xff\xff\xff\x7f\x3d\x40"), "180 minutes"),
    "number.mid": (lambda: midi(b"\xff" * 900_000 + b"\0\x3d\x40"), "MIDI's rules"),
    "bytes.xml": (lambda: score(" " * 31_000_000), "30,000,000 bytes"),
    "tags.xml": (lambda: score("<a/>" * 7_000_000), "2,000,000 XML tags"),
    "depth.xml": (lambda: score("<a>" * 5000 + "</a>" * 5000), "256 levels"),
    "notes.xml": (lambda: score(NOTE * 41_000), "40,000 notes"),
    "bars.xml": (lambda: score(*[""] * 5001), "5,000 bars"),
    "staves.xml": (lambda: score("<attributes><staves>999999999</staves></attributes>"), "staves"),
    "clef.xml": (lambda: score('<attributes><clef number="999999999"/></attributes>'), "staves"),
    "minutes.xml": (lambda: score(NOTE.replace(">1<", ">9999999999<")), "180 minutes"),
    "signs.xml": (lambda: score(*[FROM_HERE + NOTE + BACK] * 300), "500 repeat signs"),
    "repeats.xml": (lambda: score(FROM_HERE + NOTE * 6000 + BACK), "40,000 notes"),
    "repeated-tags.xml": (lambda: score(FROM_HERE + "<a/>" * 600_000 + BACK), "With its repeats"),
    "endings.xml": (many_endings, "40,000 notes"),
    "ties.xml": (
        lambda: score(
            NOTE.replace("</note>", '<tie type="stop"/><tie type="start"/></note>') * 1100
        ),
        "MusicXML's rules",
    ),
    "entities.xml": (lambda: b'<!DOCTYPE a [<!ENTITY a "aaaa">]>' + score("&a;" * 99), "entities"),
    "unpacked.mxl": (lambda: zipped({"a.xml": bytes(31_000_000)}), "30 MB"),
    "parts.mxl": (lambda: zipped({str(number): "" for number in range(1001)}), "1,000 parts"),
    "lying.mxl": (lambda: lying_archive("META-INF/container.xml"), "damaged"),
    "method.mxl": (
        lambda: zipped({"META-INF/container.xml": CONTAINER, "a.xml": score()}, zipfile.ZIP_BZIP2),
        "damaged",
    ),
    "roster-bytes.csv": (lambda: b"Name,Class\n" + b" " * 5_000_000, "5 MB"),
    "roster-rows.csv": (lambda: b"Name,Class\n" + b"A,B\n" * 1_000_000, "5000 rows"),
    "roster-columns.csv": (lambda: b"Class" + b",Name" * 900_000, "200 columns"),
    "roster-lying.zip": (lambda: lying_archive("users.csv"), "damaged"),
    "roster-far-row.xlsx": (lambda: workbook('<row r="2000000000"/>'), "5000 rows"),
    "roster-tags.xlsx": (lambda: workbook("<row>" + "<c/>" * 7_000_000 + "</row>"), "XML tags"),
    "roster-text.xlsx": (lambda: workbook(text="a" * 6_000_000), "5 MB"),
    "roster-sheets.xlsx": (lambda: workbook(sheets=51), "50 sheets"),
}
# Each in FFmpeg's words.
RECORDED_BOMBS = {
    "frames.avi": ("-i color=s=16x16:r=1000:d=0.007 -vf setpts=N*50000 -fps_mode vfr", "frames"),
    "gap.webm": ("-i anullsrc=d=0.2 -af asetpts=PTS*100000 -live 1", "60 minutes"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bombs")
    for name, (make, _) in BOMBS.items():
        (folder / name).write_bytes(make())
    for name, (options, _) in RECORDED_BOMBS.items():
        ffmpeg("-f", "lavfi", *options.split(), folder / name)
    command = [sys.executable, "-c", READER, *(folder / name for name in BOMBS | RECORDED_BOMBS)]
    run = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, timeout=200)
    for file in folder.iterdir():
        file.unlink()
    assert run.returncode == 0, run.stdout + run.stderr
    return dict(map(json.loads, run.stdout.splitlines()))


@pytest.mark.parametrize("name", BOMBS | RECORDED_BOMBS)
def test_past_a_limit_the_refusal_is_quick_and_names_it(refusals, name):
    assert (BOMBS | RECORDED_BOMBS)[name][1] in refusals[name]
