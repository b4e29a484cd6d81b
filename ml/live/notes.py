"""Follows the piece as it is played: a word on each note at once, and a settled one soon after."""

from collections import deque
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ml.alignment.chords import TOGETHER_SECONDS, Chords, between
from ml.alignment.following import OFF_THE_PIECE, PAUSE_SECONDS, Follower, Walk
from ml.alignment.matching import NEAR_SECONDS
from ml.alignment.notes import MIDDLE_C, SHIFTS, Alignment, hand_parts, passages_along, side_of
from ml.judging.coverage import judge_coverage
from ml.judging.evidence import OVERTONES, RINGING_SECONDS, TO_CALL_EXTRA, is_demanded
from ml.judging.notes import judge_notes
from ml.types import HEARD, SIDES, Finding, Note, Sound

REMEMBERED_STROKES, REMEMBERED_NOTES = 60, 600
# Each stroke leaves this much of the weight of those before it, when readings are compared.
FADING = 0.93
# A reading in another key or octave, or of one hand, has to be this much better than the plain one.
HANDICAP = 3.0
# The place is shown from this much recent evidence, and notes are called wrong from this much.
TO_SHOW, TO_ACCUSE = 1.0, 4.0
# A note is called wrong at once only after this many chords in a row were right.
IN_STEP = 3
# A stroke is settled once so many have followed it, or after a silence of so many seconds.
SETTLING_STROKES, SETTLING_SECONDS = 4, 2.5
# A passage with fewer right notes than this, or this share of its strokes, may be a coincidence.
FEWEST_RIGHT, LEAST_SHARE = 5, 0.6


@dataclass(frozen=True)
class Call:
    note: Note
    verdict: Literal["right", "wrong", "unsure"]


class NoteJudge:
    def __init__(self, reference: Sound) -> None:
        self._reference, self._wanted = reference, Chords.of(reference.heard)
        whole = Follower(self._wanted)
        hands = [
            Follower(part, usual_keys=whole.usual_keys) for part in hand_parts(reference.heard)
        ]
        # The whole piece at each shift, and then each hand alone.
        readings = [(whole, shift) for shift in SHIFTS] + [(hand, 0) for hand in hands]
        self._walks = [
            Walk(follower, shift=shift, remembers=REMEMBERED_STROKES)
            for follower, shift in readings
        ]
        self._evidence = np.zeros(len(self._walks))
        self._handicaps = HANDICAP * (np.arange(len(self._walks)) > 0)
        self._chosen = self._in_step = 0
        self._strokes: deque[tuple[float, list[Note]]] = deque(maxlen=REMEMBERED_STROKES)
        self._notes: deque[Note] = deque(maxlen=REMEMBERED_NOTES)
        self._counted: deque[Finding] = deque(maxlen=REMEMBERED_STROKES)
        self.settled_until = -np.inf

    @property
    def place(self) -> list[Note] | None:
        """The reference's chord that was played last, while the piece is being followed."""
        walk = self._walks[self._chosen]
        is_followed = self._evidence[self._chosen] > TO_SHOW
        return walk.follower.reference.notes[walk.leader] if is_followed else None

    def hear(self, notes: list[Note]) -> list[Call]:
        # How long a note will ring isn't known yet, so it is taken to ring on.
        notes = sorted(
            (replace(note, offset=note.onset + RINGING_SECONDS) for note in notes),
            key=lambda note: note.onset,
        )
        self._notes.extend(notes)
        struck, calls = Chords.of([note for note in notes if note.confidence >= HEARD]), []
        for time, chord in zip(struck.times.tolist(), struck.notes, strict=True):
            # After a pause, a note that looks wrong may be part of a fresh start.
            self._in_step *= not self._is_after_a_pause(time)
            may_accuse = self._in_step >= IN_STEP and self._evidence[self._chosen] > TO_ACCUSE
            before = self._walks[self._chosen].leader
            self._step(chord, time)
            called = [self._call(note, may_accuse=may_accuse) for note in chord]
            moved = self._walks[self._chosen].leader - before
            is_right = any(call.verdict == "right" for call in called)
            self._in_step = self._in_step + moved if is_right and moved in (0, 1) else 0
            calls += called
        return calls

    def alignment(self) -> Alignment | None:
        """Of the strokes that are remembered, where they plainly follow the piece."""
        walk = self._walks[self._chosen]
        path = walk.path()
        if (path.places == OFF_THE_PIECE).all():
            return None
        times, chords = zip(*self._strokes, strict=True)
        notes = between(self._heard().notes, times[0] - NEAR_SECONDS, np.inf)
        played, part = Chords(np.array(times), list(chords)), walk.follower.reference
        passages = [
            passage
            for passage in passages_along(path, notes, played, self._wanted, walk.shift, part=part)
            if (right := sum(bool(slot.played) for slot in passage.slots)) >= FEWEST_RIGHT
            and right >= LEAST_SHARE * (right + len(passage.spare))
        ]
        alignment = Alignment(self._wanted, passages, walk.shift)
        return judge_coverage(alignment).alignment if passages else None

    def settle(self, now: float) -> list[Finding]:
        """The mistakes that later strokes can no longer explain away, each once."""
        if not self._strokes:
            return []
        times, since = [time for time, _ in self._strokes], self.settled_until
        if now - times[-1] > SETTLING_SECONDS:
            until = times[-1] + NEAR_SECONDS
        elif len(times) >= 2 * FEWEST_RIGHT:
            until = min(times[-1 - SETTLING_STROKES] + TOGETHER_SECONDS, now - 1)
        else:
            return []
        if until <= since:
            return []
        if len(times) == REMEMBERED_STROKES:
            # Around the oldest strokes, what came before is forgotten.
            since = max(since, times[SETTLING_STROKES] + NEAR_SECONDS)
        self.settled_until = until
        if not (alignment := self.alignment()):
            return []
        found = [
            finding
            for finding in judge_notes(alignment, self._heard(), self._reference)[1]
            if since < finding.time <= until
            and _is_amid_playing(finding, alignment)
            and not any(_are_one(finding, other) for other in self._counted)
        ]
        self._counted.extend(found)
        return found

    def _heard(self) -> Sound:
        return Sound(tuple(sorted(self._notes, key=lambda note: note.onset)))

    def _is_after_a_pause(self, time: float) -> bool:
        gaps = np.diff([*(time for time, _ in list(self._strokes)[-8:]), time])
        return len(gaps) < 2 or gaps[-1] > max(PAUSE_SECONDS, 1.5 * np.median(gaps))

    def _step(self, chord: list[Note], time: float) -> None:
        self._strokes.append((time, chord))
        self._evidence *= FADING
        for index, walk in enumerate(self._walks):
            before = walk.score
            walk.step(chord, time)
            self._evidence[index] += walk.score - before
        self._chosen = int((self._evidence - self._handicaps).argmax())

    def _call(self, note: Note, *, may_accuse: bool) -> Call:
        walk = self._walks[self._chosen]
        chords, key = walk.follower.reference, note.pitch - walk.shift
        if key in {wanted.pitch for wanted in chords.notes[walk.leader]}:
            return Call(note, "right" if self.place else "unsure")
        start, end = chords.times[[max(0, walk.leader - 1), min(walk.leader + 1, len(chords) - 1)]]
        near = between(self._reference.notes, start - NEAR_SECONDS, end + NEAR_SECONDS)
        is_excused = not any(map(is_demanded, near)) or any(
            key - wanted.pitch in (0, *OVERTONES)
            or (wanted.is_ornamented and abs(key - wanted.pitch) <= 2)
            for wanted in near
        )
        is_wrong = may_accuse and note.confidence >= TO_CALL_EXTRA and not is_excused
        return Call(note, "wrong" if is_wrong else "unsure")


def _is_amid_playing(finding: Finding, alignment: Alignment) -> bool:
    """A note isn't missed beyond a passage's ends, or by a hand that is resting throughout."""
    return finding.kind != "missed_note" or any(
        passage.take_times[0] <= finding.time <= passage.take_times[-1]
        and any(
            slot.played
            and slot.played.confidence >= HEARD
            and side_of(slot.wanted) == (finding.hand or SIDES[(finding.expected or 0) >= MIDDLE_C])
            for slot in passage.slots
        )
        for passage in alignment.passages
    )


def _are_one(first: Finding, second: Finding) -> bool:
    """A missed note's time is an estimate, which moves as more is heard."""
    is_one_note = (first.expected, first.reference_time) == (second.expected, second.reference_time)
    return bool(first.expected) and is_one_note and abs(first.time - second.time) < 1
