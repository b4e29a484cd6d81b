"""Are real mistakes found, and is right playing left alone?"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from scipy.stats import spearmanr

from ml.alignment.notes import align
from ml.benchmarks import held_out
from ml.benchmarks.matches import f1
from ml.benchmarks.running import EVAL, Row, table
from ml.judging.wording import KINDS
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.types import Note, Performance, Sound

# The labels give a missed note's time only roughly.
EXTRA_WITHIN, MISSED_WITHIN = 0.1, 0.5


def measure() -> Iterator[Row]:
    yield from benetos("from MIDI", lambda take: take, ("0.90", "0.90"))
    yield from benetos("on the held-out piano and room", _through_the_air, ("0.87", "0.80"))
    yield from false_findings()
    yield vienna()
    yield ratings()


def _through_the_air(take: Performance) -> Performance:
    assert take.sound
    return held_out.heard(held_out.played(take.sound.notes))


def benetos(
    how: str, recorded: Callable[[Performance], Performance], targets: tuple[str, str]
) -> Iterator[Row]:
    extra, missed = [], []
    for folder in sorted((EVAL / "mistakes" / "benetos").iterdir()):
        findings = assess(
            recorded(perceive(folder / "played.mid")), perceive(folder / "score.mid")
        ).findings
        of_notes = [finding for finding in findings if KINDS[finding.kind].group == "notes"]
        true_extra, true_missed = (
            [(float(row["onset"]), int(row["pitch"])) for row in table(folder / f"{name}.tsv")]
            for name in ("extra", "missed")
        )
        extra.append((true_extra, [(found.time, found.pitch) for found in of_notes if found.pitch]))
        missed.append(
            (true_missed, [(found.time, found.expected) for found in of_notes if found.expected])
        )
    yield Row(f"F1 of extra notes, {how}", f1(extra, within=EXTRA_WITHIN), target=targets[0])
    yield Row(f"F1 of missed notes, {how}", f1(missed, within=MISSED_WITHIN), target=targets[1])


def labelled(recording: Path) -> Performance:
    rows = table(recording.with_suffix(".tsv"))
    notes = [
        Note(float(row["onset"]), float(row["offset"]), int(row["pitch"]), int(row["velocity"]))
        for row in rows
    ]
    notes.sort(key=lambda note: note.onset)
    return Performance(notes[-1].offset, Sound(tuple(notes), is_exact=True))


def false_findings() -> Iterator[Row]:
    for folder in ("close", "ambient"):
        kinds, notes = Counter[str](), 0
        for recording in sorted((EVAL / "notes" / folder).glob("*.flac")):
            reference = labelled(recording)
            assessment = assess(perceive(recording), reference)
            assert reference.sound and assessment.overall is not None
            kinds.update(finding.kind for finding in assessment.findings)
            notes += len(reference.sound.notes)
        yield Row(
            f"False findings in 100 notes, notes/{folder}",
            100 * kinds.total() / notes,
            target="under 2",
        )


def vienna() -> Row:
    """A pair is a score note's place and pitch, and a played note's onset."""
    right = total = 0
    for score_file in sorted((EVAL / "alignments" / "vienna").glob("*.musicxml")):
        score = perceive(score_file).sound
        for match_file in sorted(score_file.parent.glob(f"{score_file.stem}_*.match")):
            take = perceive(match_file.with_suffix(".mid")).sound
            assert take and score
            alignment = align(take, score)
            assert alignment
            found = {
                (
                    round((slot.wanted.written or 0) - (score.notes[0].written or 0), 2),
                    slot.played.pitch,
                    round(slot.played.onset, 2),
                )
                for slot in alignment.slots
                if slot.played
            }
            true = _true_pairs(match_file, take)
            right, total = right + len(found & true), total + len(found) + len(true)
    return Row("Note matching on alignments/vienna, F", 2 * right / total, target="0.99")


def _true_pairs(match_file: Path, take: Sound) -> set[tuple[float, int, float]]:
    text = match_file.read_text()
    unit, clock_units, clock_rate = (
        int(re.findall(pattern, text)[0])
        for pattern in (r"timeSignature,\d+/(\d+)", r"midiClockUnits,(\d+)", r"midiClockRate,(\d+)")
    )
    rows = re.findall(
        r"^snote\(.*,(-?[\d.]+),-?[\d.]+,\[[^]]*\]\)-(?:note\([^,]+,(\d+),(\d+)|deletion)",
        text,
        re.MULTILINE,
    )
    first = min(float(beat) for beat, _, _ in rows)
    pairs = set()
    for beat, pitch, tick in filter(all, rows):
        time = int(tick) * clock_rate / clock_units / 1e6
        onset = min(
            (note.onset for note in take.notes if note.pitch == int(pitch)),
            key=lambda onset: abs(onset - time),
        )
        pairs.add((round((float(beat) - first) * 4 / unit, 2), int(pitch), round(onset, 2)))
    return pairs


def ratings() -> Row:
    folder = EVAL / "mistakes" / "expert-novice"
    rows = table(folder / "ratings.tsv")
    scores = {name: perceive(folder / name) for name in {row["score"] for row in rows}}
    # A take that gets no score ranks last.
    overalls = [
        assess(perceive(folder / row["take"]), scores[row["score"]]).overall or 0 for row in rows
    ]
    correlation = spearmanr(overalls, [float(row["rating"]) for row in rows]).statistic
    return Row("Rank correlation with instructors' ratings", float(correlation), target="0.6")
