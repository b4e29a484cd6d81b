"""Fingering and motion, on renders."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ml.benchmarks.rendered import Clip
from ml.benchmarks.running import Row
from ml.judging.motion import judge_motion
from ml.judging.pairing import pair_hands
from ml.judging.touches import Touch, fingertips
from ml.pipeline.perceiving import perceive
from ml.pipeline.watching import hands_of
from ml.types import Performance


@cache
def _seen(clip: Clip) -> Performance:
    return perceive(clip.file())


def measure() -> Iterator[Row]:
    above = [Clip(person, "above", tune=person, seconds=8) for person in range(12)]
    yield from fingering("from above", above, ("0.95", "0.85"))
    yield from fingering(
        "  on the two darkest skins", [clip for clip in above if clip.darkness > 0.7]
    )
    yield from fingering(
        "  at a slant", [Clip(person, "oblique", tune=person, seconds=8) for person in range(4)]
    )
    for how, view, offset in (
        ("same notes, same view", "above", 0),
        ("same notes, from the side", "side", 0),
        ("other notes, same view", "above", 1),
    ):
        pairs = [
            (Clip(6 + tune, view, tune=tune, seconds=8), above[tune + offset]) for tune in range(3)
        ]
        scores = [
            judge_motion(pair_hands(hands_of(_seen(ours)), hands_of(_seen(theirs)), None)).score
            for ours, theirs in pairs
        ]
        yield Row(
            f"Motion score of another player: {how}",
            float(np.mean([score for score in scores if score is not None])),
        )


def fingering(how: str, clips: list[Clip], targets: tuple[str, str] = ("", "")) -> Iterator[Row]:
    """At the onsets that were heard. A note that wasn't heard has no answer."""
    right = answered = 0
    for clip in clips:
        take = _seen(clip)
        if take.sound and (tips := fingertips(take.sight)):
            touches = list(zip(take.sound.heard, tips.touches(take.sound.heard), strict=True))
            for true in clip.notes:
                said = [
                    touch
                    for note, touch in touches
                    if touch and note.pitch == true.pitch and abs(note.onset - true.onset) < 0.06
                ]
                answered += bool(said)
                right += said[:1] == [Touch(true.hand or "right", true.finger or 0)]
    yield Row(
        f"Fingering {how}: right".replace("Fingering   ", "  "),
        right / max(answered, 1),
        target=targets[0],
    )
    yield Row("    answered", answered / sum(len(clip.notes) for clip in clips), target=targets[1])
