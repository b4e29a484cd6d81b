"""Hesitations, wrong note lengths, rushing and dragging, and hands that aren't together."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.ndimage import median_filter

from ml.alignment.matching import Passage
from ml.alignment.notes import Alignment
from ml.judging.blame import blamed
from ml.judging.evidence import is_demanded
from ml.judging.pulse import Pulse
from ml.judging.spans import runs
from ml.text import gettext
from ml.types import HEARD, Finding, Measure, Truths, Verdict

TOO_FEW_NOTES = gettext("Too few notes were played in a row to hear the rhythm.")
# A hesitation is this many times too long, and this many seconds too.
HESITATION_RATIO, HESITATION_SECONDS = 2.0, 0.45
# A wrong length is off by this ratio and these seconds, where the steps around it are in time.
WRONG_RATIO, WRONG_SECONDS = 1.45, 0.11
# Rushing and dragging: this far from the take's usual tempo, for so many steps.
DRIFT_RATIO, DRIFT_STEPS = 1.3, 10
# Players may slow down over the last few chords.
CLOSING_STEPS = 4
APART_SECONDS, APART_CHORDS = 0.1, 5
# Another speed throughout is worth a word from this ratio on, and costs nothing.
OTHER_SPEED, OFF_TARGET = 1.6, 1.2
# A step within this log-ratio of its length is steady.
STEADY = 0.15
# Unevenness up to this log-ratio is expression. Beyond it, and for each stop, the score decays.
FREEDOM, UNEVENNESS_COST, STOP_COST = 0.04, 3.0, 4.0
TIMED = ("hesitation", "wrong_rhythm", "rushing", "dragging")


def judge_rhythm(
    alignment: Alignment, *, tempo: float | None = None, target: float | None = None
) -> Verdict:
    """`tempo` is the reference's beats a minute, and `target` those that were asked for."""
    wanted_speed = target / tempo if target and tempo else 1
    pulses = [pulse for passage in alignment.passages if (pulse := Pulse.of(passage))]
    if not pulses:
        return Measure(reason=TOO_FEW_NOTES), []
    usual_pace = float(np.median(np.concatenate([pulse.pace for pulse in pulses])))
    findings, errors = [], []
    for pulse in pulses:
        chords = np.array([slot.chord for slot in pulse.slots[1:]])
        is_closing = chords >= len(alignment.reference) - min(
            CLOSING_STEPS, len(alignment.reference) // 10
        )
        findings += [*_wrong_steps(pulse, is_closing), *_drifts(pulse, usual_pace, is_closing)]
        errors.append(np.where(is_closing & (pulse.error > 0), 0, pulse.error))
    for passage in alignment.passages:
        findings += _hands_apart(passage)
    if abs(np.log(usual_pace * wanted_speed)) > np.log(
        OTHER_SPEED if wanted_speed == 1 else OFF_TARGET
    ):
        kind = "slow_tempo" if usual_pace * wanted_speed > 1 else "fast_tempo"
        findings.append(replace(_finding(kind, pulses[0], 0, -1), end=float(pulses[-1].times[-1])))
    error = np.abs(np.concatenate(errors))
    costs = UNEVENNESS_COST * (error - FREEDOM).clip(0, 1)
    stops = len(alignment.passages) - 1 + sum(finding.kind == "hesitation" for finding in findings)
    total = costs.sum() + STOP_COST * stops
    score = float(100 * np.exp(-total / len(error)))
    starts = np.concatenate([pulse.times[:-1] for pulse in pulses])
    charges = [
        costs[slice(*starts.searchsorted([found.time, found.end]))].sum() * (found.kind in TIMED)
        + STOP_COST * (found.kind == "hesitation")
        for found in findings
    ]
    details: dict[str, object] = {
        "speed": round(1 / usual_pace, 3),
        "beats_a_minute": tempo and round(tempo / usual_pace),
        "steadiness": round(float(np.mean(error < STEADY)), 3),
        "tempo_curve": [
            [round(time, 2), round(1 / pace, 3)]
            for pulse in pulses
            for time, pace in zip(pulse.times[1:].tolist(), pulse.pace.tolist(), strict=True)
        ],
    }
    return Measure(score, details=details), blamed(findings, charges, score=score, total=total)


def _finding(kind: str, pulse: Pulse, start: int, end: int) -> Finding:
    wanted, played = pulse.slots[start].wanted, pulse.slots[start].played
    is_one_note = played and kind == "wrong_rhythm"
    return Finding(
        kind,
        float(pulse.times[start]),
        float(pulse.times[end]),
        pitch=played.pitch if played and is_one_note else None,
        reference_time=wanted.onset,
        note_id=wanted.id,
    )


def _wrong_steps(pulse: Pulse, is_closing: Truths) -> Iterator[Finding]:
    late = pulse.played - pulse.due
    is_stop = (
        (pulse.played > HESITATION_RATIO * pulse.due) & (late > HESITATION_SECONDS) & ~is_closing
    )
    is_off = (np.abs(np.log(pulse.played / pulse.due)) > np.log(WRONG_RATIO)) & (
        np.abs(late) > WRONG_SECONDS
    )
    # Lingering is expression, unless the next note pays it back or the last one lent it.
    shortened = is_off & (late < 0)
    lent = np.zeros(len(late), bool)
    for first, second in ((slice(None, -1), slice(1, None)), (slice(1, None), slice(None, -1))):
        lent[first] |= (late[second] < -WRONG_SECONDS) & (
            np.abs(late[first] + late[second]) < 0.5 * late[first]
        )
    # In free playing, one step is no further out than the rest.
    freedom = median_filter(np.abs(pulse.error), 15, mode="mirror")
    is_wrong = (shortened | (is_off & lent)) & (np.abs(pulse.error) > 4 * freedom)
    # A recording may begin in the middle of its first note.
    is_wrong[0] = False
    for step in np.flatnonzero(is_stop & ~lent).tolist():
        yield _finding("hesitation", pulse, step, step + 1)
    for start, end in runs(is_wrong):
        yield _finding("wrong_rhythm", pulse, start, end)


def _drifts(pulse: Pulse, usual_pace: float, is_closing: Truths) -> Iterator[Finding]:
    for kind, ratio in (
        ("rushing", usual_pace / pulse.pace),
        ("dragging", pulse.pace / usual_pace),
    ):
        for start, end in runs(ratio > DRIFT_RATIO, at_least=DRIFT_STEPS):
            if kind == "rushing" or not is_closing[end - 1]:
                yield _finding(kind, pulse, start, end)


def _hands_apart(passage: Passage) -> Iterator[Finding]:
    """Chords whose lowest and highest notes are further apart in time than the reference's."""
    lows, is_apart = [], []
    for _, chord in groupby(passage.slots, lambda slot: slot.chord):
        heard = [
            (slot, slot.played)
            for slot in chord
            if slot.played and slot.played.confidence >= HEARD and is_demanded(slot.wanted)
        ]
        if len(heard) > 1:
            (low, low_note), *_, (high, high_note) = sorted(
                heard, key=lambda pair: pair[0].wanted.pitch
            )
            if low.wanted.hand != high.wanted.hand or high.wanted.pitch - low.wanted.pitch > 12:
                lows.append(low)
                is_apart.append(abs(high_note.onset - low_note.onset) > APART_SECONDS)
    mostly = median_filter(np.array(is_apart, np.uint8), 3) > 0
    for start, end in runs(mostly, at_least=APART_CHORDS):
        yield Finding(
            "hands_apart",
            lows[start].time,
            lows[end - 1].time,
            reference_time=lows[start].wanted.onset,
        )
