"""A take's Performance against a reference's, to an Assessment."""

from dataclasses import replace

import numpy as np

from ml.alignment.chords import between
from ml.alignment.following import PAUSE_SECONDS, SPREAD_SECONDS
from ml.alignment.notes import Alignment, align
from ml.judging.coverage import judge_coverage
from ml.judging.dynamics import judge_dynamics
from ml.judging.evidence import has_piano
from ml.judging.filming import judge_filming
from ml.judging.hands import third_hands
from ml.judging.notes import judge_notes
from ml.judging.places import placed
from ml.judging.rhythm import judge_rhythm
from ml.judging.wording import KINDS, worded, worth_practising
from ml.pipeline.briefs import WEIGHTS, Brief, beats_a_minute
from ml.pipeline.watching import judge_by_sight
from ml.text import gettext
from ml.types import HEARD, Assessment, Finding, Measure, Performance, Sound, Verdict

HEARD_MEASURES = ("notes", "rhythm", "dynamics")

ANOTHER_PIECE = gettext(
    "This sounds like another piece, so it has no score. Check that it is the right recording."
)
NO_PIANO = gettext(
    "No piano was heard, so there is no score. Put the phone nearer the piano, in a quiet room."
)
NO_SOUND = gettext("This recording has no sound. Check that the microphone is on and not covered.")
NO_REFERENCE_NOTES = gettext(
    "No piano was heard in the reference, so there are no notes to compare with."
)
NOTHING_COUNTS = gettext("None of the measures that count for this work could be judged.")
HANDS_ONLY = gettext("Only the hands were judged, so there is no overall score.")


def assess(take: Performance, reference: Performance, brief: Brief | None = None) -> Assessment:
    brief = brief or Brief()
    asked = brief.asked_of(reference)
    # Music repeats itself, so more than the part that was set may look like going back over it.
    readings = [
        _assessed(one, asked, brief) for one in (take, *_within_the_part(take, reference, brief))
    ]
    assessment = max(readings, key=lambda reading: reading.overall or 0)
    is_film = take.sight and len(take.sight.times) > 1
    filming = judge_filming(take.sight) if take.sight and is_film else None
    return replace(assessment, filming=filming, models=take.models)


def _within_the_part(take: Performance, reference: Performance, brief: Brief) -> list[Performance]:
    """The take without what it plays of the rest of the piece, if only a part was set."""
    if brief.is_whole or not (
        take.sound and take.sound.heard and reference.sound and reference.sound.heard
    ):
        return []
    slots = alignment.slots if (alignment := align(take.sound, reference.sound)) else []
    if not (times := [slot.time for slot in slots if brief.includes(slot.wanted)]):
        return []
    notes = between(take.sound.notes, min(times) - SPREAD_SECONDS, max(times) + SPREAD_SECONDS)
    return [replace(take, sound=replace(take.sound, notes=tuple(notes)))]


def _assessed(take: Performance, reference: Performance, brief: Brief) -> Assessment:
    if not take.sound or take.sound.is_silent:
        return _by_sight(take, reference, brief, NO_SOUND)
    if not (reference.sound and has_piano(reference.sound)):
        return _by_sight(take, reference, brief, NO_REFERENCE_NOTES)
    # A tune that is found is a piano, however doubtful its single notes were.
    alignment = align(take.sound, reference.sound) if take.sound.heard else None
    if not alignment:
        reason = ANOTHER_PIECE if has_piano(take.sound) else NO_PIANO
        return Assessment(None, reason, dict.fromkeys(WEIGHTS, Measure(reason=reason)))
    if recorded := _as_recorded(reference.sound, take.sound, alignment):
        reference = replace(reference, sound=recorded)
        alignment = align(take.sound, recorded) or alignment
    assert reference.sound
    coverage = judge_coverage(alignment)
    verdicts = {
        "notes": judge_notes(coverage.alignment, take.sound, reference.sound),
        "rhythm": judge_rhythm(
            coverage.alignment, tempo=beats_a_minute(reference), target=brief.tempo
        ),
        "dynamics": judge_dynamics(coverage.alignment),
    } | judge_by_sight(take, reference, coverage.alignment, brief.baselines)
    assessment = _summed(verdicts, coverage.findings, take, reference, alignment, brief)
    if coverage.share < 0.97 and assessment.overall is not None:
        reason = gettext("This take has {:.0%} of the piece in it, and is scored on that.").format(
            coverage.share
        )
        return replace(
            assessment,
            overall=round(assessment.overall * coverage.share, 1),
            reason=reason,
            coverage=round(coverage.share, 4),
        )
    return assessment


def _as_recorded(wanted: Sound, take: Sound, alignment: Alignment) -> Sound | None:
    """If the picture began before the sound, what fell between the two isn't demanded."""
    if take.begins < SPREAD_SECONDS or take.heard[0].onset > take.begins + PAUSE_SECONDS:
        return None
    gap = np.array([0, take.begins]) + np.array([-1, 1]) * SPREAD_SECONDS
    start, end = alignment.passages[0].to_reference(gap)
    notes = [
        replace(note, confidence=min(note.confidence, HEARD)) if start <= note.onset < end else note
        for note in wanted.notes
    ]
    return replace(wanted, notes=tuple(notes))


def _by_sight(take: Performance, reference: Performance, brief: Brief, why: str) -> Assessment:
    unheard: dict[str, Verdict] = {name: (Measure(reason=why), []) for name in HEARD_MEASURES}
    assessment = _summed(
        unheard | judge_by_sight(take, reference, None, brief.baselines),
        [],
        take,
        reference,
        None,
        brief,
    )
    # Hands alone can't show that it is this piece, or that any key went down.
    return replace(
        assessment,
        overall=None,
        reason=why if assessment.overall is None else f"{HANDS_ONLY} {why}",
    )


def _summed(
    verdicts: dict[str, Verdict],
    more: list[Finding],
    take: Performance,
    reference: Performance,
    alignment: Alignment | None,
    brief: Brief,
) -> Assessment:
    scores = {
        name: measure.score for name, (measure, _) in verdicts.items() if measure.score is not None
    }
    weights = [brief.weights[name] for name in scores]
    overall = np.average(list(scores.values()), weights=weights) if any(weights) else None
    found = [finding for _, some in verdicts.values() for finding in some] + more
    found += third_hands(take.sight) if take.sight else []
    findings = [
        _finished(finding, take, reference, alignment)
        for finding in sorted(found, key=lambda finding: finding.time)
    ]
    groups = [KINDS[finding.kind].group for finding in findings]
    return Assessment(
        overall=None if overall is None else round(float(overall), 1),
        reason=NOTHING_COUNTS if scores and overall is None else None,
        measures={
            name: replace(measure, score=measure.score and round(measure.score, 1))
            for name, (measure, _) in verdicts.items()
        },
        findings=findings,
        weights={
            name: round(brief.weights[name] / sum(weights), 6)
            for name in scores
            if brief.weights[name]
        },
        playing_errors=groups.count("notes") if "notes" in scores else None,
        hand_shape_errors=groups.count("hand_shape") if "hand_shape" in scores else None,
        tuning_cents=_tuning(take, alignment),
        shift=alignment.shift if alignment else 0,
        practise=worth_practising(findings),
        passages=[
            list(
                zip(
                    passage.take_times.round(3).tolist(),
                    passage.reference_times.round(3).tolist(),
                    strict=True,
                )
            )
            for passage in (alignment.passages if alignment else [])
        ],
    )


def _finished(
    finding: Finding, take: Performance, reference: Performance, alignment: Alignment | None
) -> Finding:
    time, end = (
        round(min(max(moment, 0), take.duration), 3) for moment in (finding.time, finding.end)
    )
    there = finding.reference_time
    if there is None and alignment:
        passage = max(
            alignment.passages,
            key=lambda passage: (passage.take_times[0] <= end) * passage.take_times[0],
        )
        there = float(passage.to_reference(np.array(max(time, passage.take_times[0]))))
    there = there and round(max(there, 0), 3)
    return worded(
        placed(replace(finding, time=time, end=end, reference_time=there), reference.landmarks)
    )


def _tuning(take: Performance, alignment: Alignment | None) -> float | None:
    if not (alignment and take.sound) or take.sound.is_exact:
        return None
    return round(take.sound.tuning_cents + 100 * alignment.shift * (abs(alignment.shift) == 1), 1)
