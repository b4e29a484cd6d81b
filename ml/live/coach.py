"""Turns one pupil's pictures and sound into the messages that docs/live.md describes."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from ml.hearing.dropouts import Dropouts
from ml.hearing.notes import Listener
from ml.hearing.spectrum import SAMPLE_RATE
from ml.judging.evidence import has_piano
from ml.judging.filming import DARK, judge_filming
from ml.judging.hands import shows_clearly
from ml.judging.places import placed
from ml.judging.wording import note_name, worded
from ml.live.lessons import Lesson
from ml.live.notes import Call, NoteJudge
from ml.live.posture import WINDOW_SECONDS, PostureJudge
from ml.live.stream import Picture, Resampler, Samples
from ml.media.decoding import Frame
from ml.pipeline.reports import drawn_hand
from ml.pipeline.watching import hands_of
from ml.seeing.keyboard import find_keyboard
from ml.seeing.tracking import HandTracker
from ml.types import HEARD, Finding, Note, Sound
from ml.weights.runner import using_weights

Message = dict[str, Any]
FRAMING_SECONDS, FRAMING_WINDOW = 1.0, 2.0
SETTLING_SECONDS, POSTURE_SECONDS = 1.0, 2.0


class Coach:
    """What the framing check and the playing share: hands for each picture, and recent notes."""

    def __init__(self, *, remembers: float, weights: Path | None, heard: float = 0) -> None:
        self._weights = weights
        self._tracker, self._listener = HandTracker(remembers=remembers), Listener(live=True)
        self._resample, self._dropouts = Resampler(SAMPLE_RATE), Dropouts(remembers=20)
        self._began = self._heard = heard
        self._notes: deque[Note] = deque(maxlen=200)
        self._done_at: dict[str, float] = {}

    def hear(self, sounds: list[Samples]) -> Iterator[Message]:
        self._heard += sum(sound.seconds for sound in sounds)
        samples = np.concatenate([self._resample(sound) for sound in sounds])
        self._dropouts.listen(samples)
        struck = self._listener.listen(samples)
        struck = struck and self._dropouts.doubting(struck)
        notes = [replace(note, onset=note.onset + self._began) for note in struck]
        self._notes.extend(
            replace(note, offset=note.onset + 0.5) for note in notes if note.confidence >= HEARD
        )
        yield from self._after_notes(notes)

    def see(self, picture: Picture) -> Iterator[Message]:
        frame = picture.frame()
        with using_weights(self._weights):
            hands = [drawn_hand(hand.is_left, hand.points) for hand in self._tracker.see(frame)]
        yield {"type": "hands", "time": picture.time, "hands": hands}
        yield from self._after_frame(frame)

    def _after_notes(self, notes: list[Note]) -> Iterator[Message]:
        yield from ()

    def _after_frame(self, frame: Frame) -> Iterator[Message]:
        yield from ()

    def _is_due(self, task: str, now: float, every: float) -> bool:
        if is_due := now - self._done_at.get(task, -inf) >= every:
            self._done_at[task] = now
        return is_due


class Framing(Coach):
    def __init__(self, weights: Path | None = None) -> None:
        super().__init__(remembers=FRAMING_WINDOW, weights=weights)
        self._keys_at = -inf

    def _after_frame(self, frame: Frame) -> Iterator[Message]:
        if not (
            self._is_due("framing", frame.time, FRAMING_SECONDS)
            and (sight := self._tracker.finish())
        ):
            return
        if frame.time - self._keys_at > FRAMING_WINDOW and find_keyboard(frame.picture):
            self._keys_at = frame.time
        filming = judge_filming(sight)
        yield {
            "type": "framing",
            "hands": len(set(sight.frame[shows_clearly(sight)])) >= len(sight.times) / 2,
            "keys": frame.time - self._keys_at < 3 * FRAMING_WINDOW,
            "light": (sight.brightness or 0) >= DARK,
            "piano": has_piano(Sound(tuple(self._notes)[-12:])),
            "view": filming.view,
            "advice": filming.advice,
        }


class Playing(Coach):
    def __init__(self, lesson: Lesson, *, heard: float) -> None:
        super().__init__(remembers=WINDOW_SECONDS, weights=lesson.weights, heard=heard)
        self._landmarks, sound = lesson.reference.landmarks, lesson.reference.sound
        self._judge = NoteJudge(sound) if sound and has_piano(sound) else None
        self._span = (
            (sound.heard[0].onset, sound.heard[-1].onset) if sound and self._judge else None
        )
        self._posture = PostureJudge(hands_of(lesson.reference), lesson.baselines)

    def _after_notes(self, notes: list[Note]) -> Iterator[Message]:
        judge = self._judge
        unjudged = [Call(note, "unsure") for note in notes if note.confidence >= HEARD]
        if calls := judge.hear(notes) if judge else unjudged:
            yield {"type": "notes", "notes": list(map(_called, calls)), "place": self._place()}
        if judge and self._is_due("settling", self._heard, SETTLING_SECONDS):
            before, found = judge.settled_until, judge.settle(self._heard)
            if judge.settled_until > before:
                mistakes = [_mistake(worded(placed(one, self._landmarks))) for one in found]
                yield {"type": "settled", "until": judge.settled_until, "mistakes": mistakes}

    def _after_frame(self, frame: Frame) -> Iterator[Message]:
        if self._is_due("posture", frame.time, POSTURE_SECONDS) and (
            sight := self._tracker.finish()
        ):
            before = self._posture.hint
            alignment = self._judge.alignment() if self._judge else None
            new = self._posture.look(sight, alignment, self._notes)
            if new or self._posture.hint != before:
                hint = self._posture.hint
                words = hint and f"{hint.message} {hint.advice}"
                yield {"type": "posture", "hint": words, "new_faults": new}

    def _place(self) -> Message | None:
        if not (self._judge and self._span and (chord := self._judge.place)):
            return None
        time, (first, last) = chord[0].onset, self._span
        return {
            "time": round(time, 3),
            "share": round((time - first) / max(last - first, 1e-3), 3),
            "name": placed(Finding("", 0, 0, reference_time=time), self._landmarks).place,
            "ids": [note.id for note in chord if note.id],
        }


def _called(call: Call) -> Message:
    pitch = call.note.pitch
    return {
        "time": call.note.onset,
        "pitch": pitch,
        "name": note_name(pitch),
        "verdict": call.verdict,
    }


def _mistake(finding: Finding) -> Message:
    names = ("kind", "time", "pitch", "expected", "note_id", "place", "message")
    return {name: getattr(finding, name) for name in names}
