"""How quickly one finger strikes one key ten times."""

from dataclasses import dataclass

import numpy as np

from ml.hearing.strokes import Strokes
from ml.judging.evidence import OVERTONES, is_demanded
from ml.judging.touches import Touch, fingertips
from ml.text import gettext
from ml.types import Note, Performance

FINGERS = tuple(f"{hand}{finger}" for hand in "LR" for finger in range(1, 6))
STROKES = 10
# The paper's score ends this many deviations over the mean: at 2041 ms, with its own norms.
LAST_DEVIATIONS = (2041 - 1469) / 180
# Another finger is named only on so many strokes, and this share of those that showed.
FEWEST_SEEN, MOSTLY = 5, 0.8
NO_STROKES = gettext("No piano was heard. Put the phone nearer, and strike one key ten times.")
TOO_FEW = gettext(
    "We heard {count} of the ten strokes. Try again, and keep going a little past ten."
)
SEVERAL_KEYS = gettext("More than one key was played. Stay on one key, with one finger.")
ANOTHER_FINGER = gettext("It looks as if {seen} played, and this test is for {named}.")


@dataclass(frozen=True)
class Norms:
    """Of the milliseconds from the first stroke to the tenth."""

    mean: float = 1469
    deviation: float = 180

    def uncapped(self, milliseconds: float) -> float:
        late = (milliseconds - self.mean) / self.deviation
        return 0.0 if late > LAST_DEVIATIONS else 1.06 * (5 - late) ** 2 + 40.46

    def score(self, milliseconds: float) -> float:
        return round(min(100, self.uncapped(milliseconds)), 2)


@dataclass(frozen=True)
class Dexterity:
    keystrokes: int
    milliseconds: int | None = None
    # By the paper's norms.
    score: float | None = None
    reason: str | None = None
    # Where the video shows it.
    finger_seen: str | None = None


def judge_dexterity(strokes: Strokes, take: Performance, *, finger: str | None = None) -> Dexterity:
    count, counted = len(strokes.onsets), strokes.onsets[:STROKES]
    if not count or strokes.pitch is None:
        return Dexterity(0, reason=NO_STROKES)
    if _has_other_keys(strokes, take):
        return Dexterity(count, reason=SEVERAL_KEYS)
    if count < STROKES:
        return Dexterity(count, reason=TOO_FEW.format(count=count))
    seen = _finger_seen(
        [Note(onset, onset + 0.06, strokes.pitch, 64) for onset in counted.tolist()], take
    )
    if finger and seen and seen != finger:
        return Dexterity(
            count, reason=ANOTHER_FINGER.format(seen=seen, named=finger), finger_seen=seen
        )
    milliseconds = round(1000 * float(counted[-1] - counted[0]))
    return Dexterity(count, milliseconds, Norms().score(milliseconds), finger_seen=seen)


def _has_other_keys(strokes: Strokes, take: Performance) -> bool:
    """A note an octave away, on one of the strokes, is as likely that key misheard."""
    assert take.sound and strokes.pitch is not None
    first, last = strokes.onsets[0], strokes.onsets[:STROKES][-1]
    last = last if len(strokes.onsets) >= STROKES else np.inf
    others = [
        note
        for note in take.sound.notes
        if note.pitch != strokes.pitch
        and is_demanded(note)
        and first - 0.3 < note.onset < last + 0.03
        and (take.sound.is_exact or abs(note.pitch - strokes.pitch) not in OVERTONES)
    ]
    return len(others) >= (1 if take.sound.is_exact else 2)


def _finger_seen(notes: list[Note], take: Performance) -> str | None:
    touches = (
        [touch for touch in tips.touches(notes) if touch]
        if (tips := fingertips(take.sight))
        else []
    )
    usual: Touch | None = max(touches, key=touches.count, default=None)
    if usual and touches.count(usual) >= max(FEWEST_SEEN, MOSTLY * len(touches)):
        return f"{usual.hand[0].upper()}{usual.finger}"
    return None
