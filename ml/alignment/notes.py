"""Aligns a take's notes with a reference's."""

from dataclasses import dataclass

import numpy as np

from ml.alignment.chords import Chords, between
from ml.alignment.following import Follower, Path
from ml.alignment.matching import NEAR_SECONDS, Passage, Slot, match_passage
from ml.types import HEARD, Indices, Note, Sound

# A piano a semitone out of tune, or hands in the wrong octave. A tie goes to the earliest.
SHIFTS = (0, -1, 1, -12, 12, -24, 24)
PLAIN = 0.7
# The shift is chosen on this many chords from the middle of the take.
SAMPLE_CHORDS = 150
# Fewer chords than this at either end of the piece were missed, and not left out.
FEW_CHORDS = 3
# It is the same piece if this share of the take, or of the reference, was followed.
SAME_PIECE_SHARE = 0.5
# For each right note. A simple tune can be picked out of most long pieces, but only at poor odds.
LEAST_LOG_ODDS = 0.45


@dataclass(frozen=True)
class Alignment:
    reference: Chords
    passages: list[Passage]
    # Semitones from the reference up to the take.
    shift: int

    @property
    def slots(self) -> list[Slot]:
        return [slot for passage in self.passages for slot in passage.slots]


def align(take: Sound, reference: Sound) -> Alignment | None:
    """None if the take isn't this piece."""
    played, wanted = Chords.of(take.heard), Chords.of(reference.heard)
    follower = Follower(wanted)
    shift = _likeliest_shift(follower, played)
    path = follower.follow(played, shift=shift)
    path = follower.follow(played, shift=shift, paces=follower.paces(played, path))
    passages = _passages(take.notes, played, wanted, path, shift)
    return (
        Alignment(wanted, passages, shift) if _is_same_piece(passages, take, wanted, path) else None
    )


def _plainest(take: Sound) -> list[Note]:
    """Echoes, thumps and voices give unsure notes, which say nothing of what piece it is."""
    plain = [note for note in take.notes if note.confidence >= PLAIN]
    return plain if len(plain) > 0.3 * len(take.heard) else take.heard


def _likeliest_shift(follower: Follower, played: Chords) -> int:
    start = max(0, (len(played) - SAMPLE_CHORDS) // 2)
    part = slice(start, start + SAMPLE_CHORDS)
    sample = Chords(played.times[part], played.notes[part])
    return max(
        SHIFTS, key=lambda shift: follower.follow(sample, shift=shift).score - 3 * bool(shift)
    )


def _passages(
    notes: tuple[Note, ...], played: Chords, wanted: Chords, path: Path, shift: int
) -> list[Passage]:
    stretches = _joined(path)
    # Each stroke belongs to one stretch at most.
    borders = [-np.inf, *(played.times[1:] + played.times[:-1]) / 2, np.inf]
    passages = []
    for stretch in stretches:
        places, times = path.places[stretch], played.times[stretch]
        first, last = int(places[0]), int(places[-1])
        if stretch is stretches[0] and first < FEW_CHORDS:
            first = 0
        if stretch is stretches[-1] and len(wanted) - 1 - last < FEW_CHORDS:
            last = len(wanted) - 1
        begin = max(borders[stretch[0]], times[0] - NEAR_SECONDS - 3 * (first < places[0]))
        end = min(borders[stretch[-1] + 1], times[-1] + NEAR_SECONDS + 3 * (last > places[-1]))
        within = between(notes, begin, end)
        anchors = _anchors(
            places.tolist(), [played.notes[index] for index in stretch], wanted, shift
        )
        passages.append(
            match_passage(
                within or notes, wanted, span=range(first, last + 1), anchors=anchors, shift=shift
            )
        )
    return passages


def _joined(path: Path) -> list[Indices]:
    """A pupil who struggled on through some chords didn't skip them, however little was right."""
    joined: list[Indices] = []
    for stretch in path.stretches():
        passed = path.places[stretch[0]] - path.places[joined[-1][-1]] if joined else 0
        if passed > 0 and (passed <= FEW_CHORDS or stretch[0] - joined[-1][-1] > passed / 2):
            joined[-1] = np.concatenate([joined[-1], stretch])
        else:
            joined.append(stretch)
    return joined


def _anchors(
    places: list[int], strokes: list[list[Note]], wanted: Chords, shift: int
) -> dict[int, float]:
    """For each chord that was visited, the time of the stroke that is most like it."""
    best: dict[int, tuple[int, float]] = {}
    for place, stroke in zip(places, strokes, strict=True):
        right = len(
            {note.pitch - shift for note in stroke} & {note.pitch for note in wanted.notes[place]}
        )
        if right > best.get(place, (-1,))[0]:
            best[place] = right, stroke[0].onset
    return {place: time for place, (_, time) in best.items()}


def _is_same_piece(passages: list[Passage], take: Sound, wanted: Chords, path: Path) -> bool:
    """Any two pieces share a few scraps, so only a passage of some length is evidence."""
    heard, total = len(_plainest(take)), sum(map(len, wanted.notes))
    least_chords = min(12, 0.4 * len(wanted))
    right = [
        slot
        for passage in passages
        if len(passage.chords) >= least_chords
        for slot in passage.slots
        if slot.played and slot.played.confidence >= HEARD
    ]
    if path.score < LEAST_LOG_ODDS * len(right):
        return False
    covered = len({(slot.chord, slot.wanted.pitch) for slot in right})
    return len(right) >= SAME_PIECE_SHARE * heard or covered >= SAME_PIECE_SHARE * total
