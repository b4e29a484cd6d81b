import zipfile
from collections import Counter
from dataclasses import replace

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.pipeline.references import combined
from ml.scores.musicxml_document import open_musicxml
from ml.scores.notation import engraved
from ml.types import UnusableFileError
from tests.material import CLIPS, SCORE, exact, kinds, perceived, real, tune, wandering

XML = SCORE.read_text()
BAR_FIVE = XML.index("<measure", XML.index('number="4"'))


def saved(folder, content):
    (folder / "file").write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / "file"


@pytest.mark.parametrize("with_video", [False, True])
def test_findings_name_their_bar_beat_and_note(with_video):
    reference = combined([perceived(SCORE), *[perceived(CLIPS / "teacher.mp4")] * with_video])
    assessment = assess(perceived(CLIPS / "slips.mp4"), reference)
    assert [
        (found.kind, found.bar, found.beat, found.pitch, found.expected)
        for found in assessment.findings
    ] == [
        ("semitone_slip", "1", 3, 66, 65),
        ("wrong_note", "3", 4, 62, 64),
        ("hesitation", "4", 3, None, None),
        ("missed_note", "6", 1, None, 55),
    ]
    assert assessment.findings[0].reference_time == pytest.approx(1 + with_video, abs=0.03)
    assert ("similarity" in assessment.measures["motion"].details) == with_video
    assert f'id="{assessment.findings[0].note_id}"'.encode() in engraved(SCORE)


def test_a_score_of_another_piece_is_refused():
    with pytest.raises(UnusableFileError, match="same piece"):
        combined([exact(tune(wandering(50))), perceived(CLIPS / "teacher.mp4")])


@pytest.mark.parametrize("times", [2, 3])
def test_repeats_are_unfolded_and_may_be_skipped(tmp_path, times):
    end = XML.rindex("</measure>", 0, BAR_FIVE)
    sign = f'<barline location="right"><repeat direction="backward" times="{times}"/></barline>'
    repeated = perceive(saved(tmp_path, XML[:end] + sign + XML[end:]))
    assert "".join(bar.name for bar in repeated.landmarks) == "1234" * times + "5678"
    assessment = assess(perceived(SCORE), repeated)
    assert (kinds(assessment), assessment.overall) == (["skipped_repeat"], 100)


def test_compressed_and_utf16_scores_are_the_same(tmp_path):
    with zipfile.ZipFile(tmp_path / "score.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "META-INF/container.xml",
            '<container><rootfiles><rootfile full-path="a.xml"/></rootfiles></container>',
        )
        archive.writestr("a.xml", XML)
    assert perceive(tmp_path / "score.mxl") == perceived(SCORE)
    assert perceive(saved(tmp_path, XML.replace("utf-8", "utf-16").encode("utf-16"))) == perceived(
        SCORE
    )


def test_an_entity_that_names_a_file_is_refused(tmp_path):
    (tmp_path / "secret").write_text("secret")
    body = XML[XML.index("<score-partwise") :].replace("Ode to Joy", "&leak;")
    with pytest.raises(UnusableFileError, match="entities"):
        perceive(saved(tmp_path, f'<!DOCTYPE x [<!ENTITY leak SYSTEM "{tmp_path}/secret">]>{body}'))


@pytest.fixture(scope="module")
def midi(tmp_path_factory):
    track = mido.MidiTrack([mido.MetaMessage("time_signature", numerator=3)])
    for number, pitch in enumerate([60, 62, 64, 65]):
        track.append(mido.MetaMessage("set_tempo", tempo=500_000 * (1 + (number > 1))))
        track += [
            mido.Message("note_on", note=pitch, velocity=70),
            mido.Message("note_on", note=pitch, velocity=0, time=480),
        ]
    mido.MidiFile(tracks=[track]).save(path := tmp_path_factory.mktemp("midi") / "scale.mid")
    return path


def test_midi_follows_its_tempo_and_metre(midi):
    performance = perceive(midi)
    assert [(note.onset, note.pitch) for note in performance.sound.notes] == [
        (0, 60),
        (0.5, 62),
        (1, 64),
        (2, 65),
    ]
    assert [(bar.name, bar.time) for bar in performance.landmarks] == [("1", 0), ("2", 2)]


@given(st.integers(4, 90), st.binary(max_size=3))
def test_damaged_midi_is_read_or_refused(midi, place, damage):
    content = midi.read_bytes()
    try:
        performance = perceive(saved(midi.parent, content[:place] + damage + content[place + 2 :]))
    except UnusableFileError as error:
        assert str(error).endswith(".")
    else:
        assert all(0 <= note.onset <= note.offset for note in performance.sound.notes)


def written_keys(path):
    """Straight from the XML: the keys that are demanded, each written note once."""
    keys = Counter()
    for note in open_musicxml(path).xpath(
        "//note[pitch and not(cue or grace or tie[@type='stop'])]"
    ):
        step, alter, octave = (
            note.findtext(f"pitch/{name}") or "0" for name in ("step", "alter", "octave")
        )
        if float(alter).is_integer() and not note.xpath("ancestor::part//transpose"):
            keys[note.get("id")] = (
                "C D EF G A B".index(step) + round(float(alter)) + 12 * int(octave) + 12
            )
    return keys


def test_the_public_suites_load_with_the_right_notes_or_a_true_reason():
    files, wrong = [*real("formats").glob("*/*"), *real("scores").iterdir()], []
    for file in files:
        try:
            notes = perceive(file).sound.notes
        except UnusableFileError as error:
            if not is_true(str(error), file):
                wrong.append((file.name, str(error)))
            continue
        if file.suffix != ".mid":
            read = {note.id: note.pitch for note in notes}
            if any(read.get(id) != key for id, key in written_keys(file).items()):
                wrong.append((file.name, "notes"))
    assert files
    assert wrong == []


def is_true(reason, file):
    if file.suffix == ".mid":
        if "rules" in reason:
            # A system exclusive message cancels running status, so this one is malformed.
            return file.stem == "test-running-status-sysex"
        return not any(
            event.type == "note_on" and event.channel != 9 for event in mido.MidiFile(file)
        )
    try:
        return etree.parse(file).find(".//pitch") is None and "no notes" in reason
    except etree.XMLSyntaxError:
        return "XML breaks" in reason


def test_an_ornament_and_a_grace_note_are_free():
    piece = tune(wandering(40))
    trilled = [replace(note, is_ornamented=note is piece[10]) for note in piece]
    trill = [
        replace(piece[10], onset=5 + step / 10, pitch=piece[10].pitch + step % 2)
        for step in (1, 2, 3)
    ]
    assert (
        kinds(
            assess(
                exact(piece + trill),
                exact([*trilled, replace(piece[20], pitch=58, confidence=0.5)]),
            )
        )
        == []
    )
