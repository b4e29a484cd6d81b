"""The measures that are judged by eye: motion, hand shape and fingering."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ml.alignment.notes import Alignment, align
from ml.judging.evidence import has_piano
from ml.judging.fingering import judge_fingering
from ml.judging.hand_shape import baselines_of, judge_hand_shape
from ml.judging.hands import HandSeries, players_hands
from ml.judging.motion import joint_curves, judge_motion
from ml.judging.pairing import pair_hands
from ml.text import gettext
from ml.types import Baseline, Measure, Note, Performance, Side, UnusableFileError, Verdict

NO_PICTURE = gettext("This recording has no moving picture. Film your hands to have them judged.")
NO_HANDS = gettext(
    "No hand showed clearly for long enough. Film with both hands in the picture, in good light."
)
NO_TEACHERS_HANDS = gettext(
    "The reference doesn't show the teacher's hands clearly, so there is nothing to compare with."
)
NO_NOTES = gettext("Fingering is told from the notes that are heard, and none could be followed.")
OTHER_PITCH = gettext(
    "This sounds in another key than the reference, so its notes don't tell which keys went down. "
    "Record on a piano that is tuned like the reference's, and not transposed."
)


def judge_by_sight(
    take: Performance,
    reference: Performance,
    alignment: Alignment | None,
    baselines: Mapping[Side, Baseline],
) -> dict[str, Verdict]:
    is_film = take.sight and len(take.sight.times) > 1
    unseen: Verdict = Measure(reason=NO_HANDS if is_film else NO_PICTURE), []
    verdicts = dict.fromkeys(("motion", "hand_shape", "fingering"), unseen)
    if is_film and take.sight and len(take.sight.frame):
        verdicts["fingering"] = (
            judge_fingering(alignment.slots, take, reference)
            if alignment and alignment.shift % 12 == 0
            else (Measure(reason=OTHER_PITCH if alignment else NO_NOTES), [])
        )
    if hands := hands_of(take):
        teachers = hands_of(reference)
        pairings = pair_hands(
            hands,
            teachers,
            alignment.passages if alignment else None,
            sides_are_known=_keys_show_sides(take, reference),
        )
        verdicts["motion"] = (
            judge_motion(pairings) if teachers else Measure(reason=NO_TEACHERS_HANDS),
            [],
        )
        notes = played_notes(alignment) if alignment else None
        verdicts["hand_shape"] = judge_hand_shape(hands, pairings, notes=notes, baselines=baselines)
    return verdicts


def curves_report(take: Performance, reference: Performance) -> dict[str, Any]:
    passages = None
    if take.sound and take.sound.heard and reference.sound and has_piano(reference.sound):
        alignment = align(take.sound, reference.sound)
        passages = alignment.passages if alignment else None
    return joint_curves(
        pair_hands(
            hands_of(take),
            hands_of(reference),
            passages,
            sides_are_known=_keys_show_sides(take, reference),
        )
    )


def baselines_in(performance: Performance) -> dict[Side, Baseline]:
    if not (baselines := baselines_of(hands_of(performance))):
        raise UnusableFileError(gettext("No hand shows clearly from the side in this recording."))
    return baselines


def hands_of(performance: Performance) -> dict[Side, HandSeries]:
    return players_hands(performance.sight) if performance.sight else {}


def _keys_show_sides(*performances: Performance) -> bool:
    return all(
        one.sight and one.sight.keyboard and one.sight.keyboard.is_numbered for one in performances
    )


def played_notes(alignment: Alignment) -> list[Note]:
    return [replace(slot.played, hand=slot.wanted.hand) for slot in alignment.slots if slot.played]
