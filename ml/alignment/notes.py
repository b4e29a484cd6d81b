"""Aligns a take's notes with a reference's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.alignment.chords import Chords, between
from ml.alignment.following import Follower, Path
from ml.alignment.matching import NEAR_SECONDS, Passage, Slot, match_passage
from ml.types import HEARD, SIDES, Indices, Note, Side, Sound

# A piano a semitone out of tune, or hands in the wrong octave. A tie goes to the earliest.
SHIFTS = (0, -1, 1, -12, 12, -24, 24)
PLAIN = 0.7
# The shift is chosen on this many chords from the middle of the take.
SAMPLE_CHORDS = 150
# Fewer chords than this at either end of the piece were missed, and not left out.
FEW_CHORDS = 3
# It is the same piece if this share of the take, or of the reference, was followed.
SAME_PIECE_SHARE = 0.5
# With this share of the notes played, both hands were.
NEARLY_ALL = 0.92
# Bass lines are much alike, so more of the take must fit one.
ONE_HAND_SHARE, FEWEST_IN_A_PART, MIDDLE_C = 0.8, 8, 60
# For each right note. A simple tune can be picked out of most long pieces, but only at poor odds.
LEAST_LOG_ODDS = 0.45
# In all. A sound full of echoes has poor odds note by note, yet holds most of the piece in order.
STRONG_LOG_ODDS, MOST_OF_IT = 70, 0.8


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
    whole = Follower(wanted)
    path, shift = _followed(played, whole)
    passages = passages_along(path, take.notes, played, wanted, shift)
    best = (
        Alignment(wanted, passages, shift) if _is_same_piece(passages, take, wanted, path) else None
    )
    if best and np.mean([bool(slot.played) for slot in best.slots]) > NEARLY_ALL:
        return best
    # One hand alone passes over so many of the other's chords that it is followed by itself.
    score = path.score if best else 0
    for part in hand_parts(reference.heard):
        path, shift = _followed(played, Follower(part, usual_keys=whole.usual_keys))
        passages = passages_along(path, take.notes, played, part, shift)
        if path.score > score and _is_same_piece(passages, take, part, path, is_one_hand=True):
            passages = passages_along(path, take.notes, played, wanted, shift, part=part)
            best, score = Alignment(wanted, passages, shift), path.score
    return best


def _followed(played: Chords, follower: Follower) -> tuple[Path, int]:
    shift = _likeliest_shift(follower, played)
    path = follower.follow(played, shift=shift)
    return follower.follow(played, shift=shift, paces=follower.paces(played, path)), shift


def side_of(note: Note) -> Side:
    """By the score's staves, or else on each side of middle C."""
    return note.hand or SIDES[note.pitch >= MIDDLE_C]


def hand_parts(notes: list[Note]) -> list[Chords]:
    parts = ([note for note in notes if side_of(note) == side] for side in SIDES)
    return [Chords.of(part) for part in parts if FEWEST_IN_A_PART <= len(part) < len(notes)]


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


def passages_along(
    path: Path,
    notes: Sequence[Note],
    played: Chords,
    wanted: Chords,
    shift: int,
    *,
    part: Chords | None = None,
) -> list[Passage]:
    """`part` is the hand's part of `wanted` that the path goes through, if not all of it."""
    visited, stretches = path.places, _joined(path)
    if part:
        firsts = [chord[0].onset for chord in wanted.notes]
        places = np.searchsorted(firsts, [chord[0].onset for chord in part.notes], "right") - 1
        visited = places[visited]
    # Each stroke belongs to one stretch at most.
    borders = [-np.inf, *(played.times[1:] + played.times[:-1]) / 2, np.inf]
    passages = []
    for stretch in stretches:
        places, times = visited[stretch], played.times[stretch]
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


def _is_same_piece(
    passages: list[Passage], take: Sound, wanted: Chords, path: Path, *, is_one_hand: bool = False
) -> bool:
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
    covered = len({(slot.chord, slot.wanted.pitch) for slot in right})
    if path.score < LEAST_LOG_ODDS * len(right):
        return not is_one_hand and path.score > STRONG_LOG_ODDS and covered >= MOST_OF_IT * total
    if is_one_hand:
        return len(right) >= ONE_HAND_SHARE * heard
    return len(right) >= SAME_PIECE_SHARE * heard or covered >= SAME_PIECE_SHARE * total
