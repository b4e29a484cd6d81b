"""Faults of posture. One counts if it lasts, while that hand plays, in a view that shows it."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.ndimage import binary_closing, gaussian_filter1d, median_filter, uniform_filter1d

from ml.judging import posture
from ml.judging.blame import blamed
from ml.judging.hands import RATE, HandSeries
from ml.judging.pairing import Pairing
from ml.judging.spans import runs
from ml.seeing.geometry import end_on, palm_length, side_on, upwards
from ml.seeing.skeleton import TIPS, WRIST
from ml.text import gettext
from ml.types import Baseline, Finding, Floats, Measure, Note, Side, Truths, Verdict

# Radians from straight above. Nearer to it, a finger's curve and a wrist's height are guesses.
LEAST_TURN = 0.6
# A baseline holds only for a view that is about this near to its own, in radians.
SAME_VIEW = 0.3
# A fault has to hold for most of the first, and be found for the whole of the second.
HABIT_SECONDS, SUSTAINED_SECONDS = 8, 3
# The wrist's bobbing over the fingertips, in palms: too much, and too much more than the teacher's.
MOST_BOBBING, MORE_BOBBING = 0.13, 1.5
# With more notes a second than this, good players flatten their fingers and use their wrists.
BUSY = 6
# A hand is still playing this long before and after a note.
AROUND_A_NOTE = 0.5
FROM_THE_SIDE = gettext(
    "Hand shape shows only from the side. "
    "Put the phone at one end of the keyboard, a little above the keys."
)
NOT_PLAYING = gettext("No hand and wrist showed clearly for long enough while playing.")


def judge_hand_shape(
    hands: Mapping[Side, HandSeries],
    pairings: Sequence[Pairing] = (),
    *,
    notes: Sequence[Note] | None = None,
    baselines: Mapping[Side, Baseline] | None = None,
) -> Verdict:
    """`notes` are those that were played, with their hand where that is known."""
    side_views = {side: hand for side, hand in hands.items() if hand.turn >= LEAST_TURN}
    findings: list[Finding] = []
    shown = 0
    for side, hand in side_views.items():
        own = [note for note in notes or () if note.hand in (side, None)]
        hand = hand.part(hand.shows_wrist & (notes is None or _is_playing(hand, own)))
        if len(hand.times) >= SUSTAINED_SECONDS * RATE:
            shown += len(hand.times)
            teachers = _teachers(hand, [pairing for pairing in pairings if pairing.side == side])
            is_busy = _notes_a_second(hand, own) > BUSY
            findings += _faults(side, hand, teachers, (baselines or {}).get(side), is_busy)
    if not shown:
        return Measure(reason=NOT_PLAYING if side_views else FROM_THE_SIDE), []
    lengths = [finding.end - finding.time for finding in findings]
    score = 100 * (1 - 0.7 * min(1, sum(lengths) * RATE / shown))
    findings = blamed(findings, lengths, score=score, total=0)
    return Measure(score, details={"seconds_seen": round(shown / RATE, 1)}), findings


def baselines_of(hands: Mapping[Side, HandSeries]) -> dict[Side, Baseline]:
    """From a take whose posture a teacher calls good."""
    return {
        side: Baseline(
            round(hand.turn, 3), np.median(posture.traits(hand.points), axis=0).round(1).tolist()
        )
        for side, hand in hands.items()
        if hand.turn >= LEAST_TURN
    }


def shapes_at_a_glance(points: Floats, wrong_shape: Floats) -> np.ndarray:
    """For each hand by itself, with nothing to compare it to; None if the view can't show it."""
    values = posture.traits(points)
    names = posture.shape_names(
        points, values, posture.severities(values, end_on=end_on(points)), wrong_shape
    )
    names[side_on(points) < np.sin(LEAST_TURN)] = None
    return names


def _faults(
    side: Side, hand: HandSeries, teachers: Floats, baseline: Baseline | None, is_busy: Truths
) -> Iterator[Finding]:
    own = (
        np.array(baseline.traits)
        if baseline and abs(baseline.turn - hand.turn) < SAME_VIEW
        else None
    )
    values = _sustained(posture.traits(hand.points))
    severity = posture.severities(
        values, end_on=_sustained(end_on(hand.points)), own=own, teachers=teachers
    )
    names = posture.shape_names(hand.points, values, severity, _sustained(hand.wrong_shape))
    names[_bobbing(hand) > np.fmax(MOST_BOBBING, MORE_BOBBING * teachers[:, -1])] = "unstable_hand"
    is_free = is_busy & np.isnan(teachers[:, 0])
    names[is_free & np.isin(names, ["flat_fingers", "unstable_hand"])] = "correct"
    for kind in sorted(set(names) - {"correct"}):
        ticks = np.zeros(hand.ticks[-1] + 1, np.uint8)
        ticks[hand.ticks[names == kind]] = 1
        lasting = np.zeros(len(ticks) + 2 * RATE, bool)
        for start, end in runs(median_filter(ticks, RATE) > 0, at_least=SUSTAINED_SECONDS * RATE):
            lasting[start + RATE : end + RATE] = True
        # A short break doesn't make two faults of one.
        for start, end in runs(binary_closing(lasting, np.ones(2 * RATE))[RATE:]):
            during = hand.points[slice(*hand.ticks.searchsorted([start, end]))]
            yield Finding(
                kind, start / RATE, end / RATE, hand=side, finger=posture.worst_finger(kind, during)
            )


def _sustained(values: Floats) -> Floats:
    return median_filter(values, HABIT_SECONDS * RATE, axes=0, mode="mirror")


def _bobbing(hand: HandSeries) -> Floats:
    points = hand.points
    up = np.median(upwards(points), axis=0)
    height = (
        (points[:, WRIST] - points[:, TIPS[1:]].mean(axis=1)) @ up / _sustained(palm_length(points))
    )
    quick = height - gaussian_filter1d(height, RATE / 3)
    # The median, so that one lift between phrases isn't bobbing.
    return uniform_filter1d(_sustained(np.abs(quick)), RATE)


def _teachers(hand: HandSeries, pairings: list[Pairing]) -> Floats:
    """The teacher's traits, and then bobbing, at each of the pupil's moments; NaN where unseen."""
    table = np.full((len(hand.times), len(posture.TRAITS) + 1), np.nan)
    for pairing in pairings:
        if (teacher := pairing.teacher).turn >= LEAST_TURN:
            ours, theirs = pairing.warping.path.T
            places, is_there = hand.nearest(pairing.pupil.times[ours])
            values = np.column_stack(
                [_sustained(posture.traits(teacher.points)), _bobbing(teacher)]
            )
            table[places[is_there]] = values[theirs[is_there]]
    return table


def _notes_a_second(hand: HandSeries, notes: list[Note]) -> Floats:
    onsets = np.sort([note.onset for note in notes])
    return (onsets.searchsorted(hand.times + 1) - onsets.searchsorted(hand.times - 1)) / 2


def _is_playing(hand: HandSeries, notes: list[Note]) -> Truths:
    starts = np.sort([note.onset for note in notes]) - AROUND_A_NOTE
    # The pedal may hold a note long after its hand has gone.
    ends = np.sort([min(note.offset, note.onset + 2) for note in notes]) + AROUND_A_NOTE
    return starts.searchsorted(hand.times) > ends.searchsorted(hand.times)
