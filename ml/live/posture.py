"""One hint about posture at a time, and a count of the faults so far."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ml.alignment.notes import Alignment
from ml.judging.hand_shape import HABIT_SECONDS, judge_hand_shape
from ml.judging.hands import HandSeries, players_hands
from ml.judging.pairing import pair_hands
from ml.judging.wording import worded
from ml.pipeline.watching import played_notes
from ml.types import Baseline, Finding, Note, Side, Sight

WINDOW_SECONDS = HABIT_SECONDS + 4
# A hint stays up at least this long, and a fault that is back within it is the same one.
CALM_SECONDS = 6


class PostureJudge:
    def __init__(
        self, teachers: dict[Side, HandSeries], baselines: Mapping[Side, Baseline]
    ) -> None:
        self._teachers, self._baselines = teachers, baselines
        # When each hand last showed each fault.
        self._seen: dict[tuple[str, Side | None], float] = {}
        self.hint: Finding | None = None

    def look(self, sight: Sight, alignment: Alignment | None, notes: Sequence[Note]) -> int:
        """At the latest seconds. Returns how many faults are new."""
        now, before = float(sight.times[-1]), self._seen
        is_long_enough = now - sight.times[0] >= HABIT_SECONDS
        faults = self._faults(sight, alignment, notes) if is_long_enough else []
        before = {fault: time for fault, time in before.items() if now - time < CALM_SECONDS}
        self._seen = before | {(fault.kind, fault.hand): now for fault in faults}
        if not (self.hint and (self.hint.kind, self.hint.hand) in self._seen):
            longest = max(faults, key=lambda fault: fault.end - fault.time, default=None)
            self.hint = longest and worded(longest)
        return len(self._seen) - len(before)

    def _faults(
        self, sight: Sight, alignment: Alignment | None, notes: Sequence[Note]
    ) -> list[Finding]:
        # The judges' work grows with the clock, so it is set back to the window's start.
        start = float(sight.times[0])
        hands = players_hands(replace(sight, times=sight.times - start))
        played = [
            replace(note, onset=note.onset - start, offset=note.offset - start)
            for note in (played_notes(alignment) if alignment else notes)
        ]
        faults = judge_hand_shape(hands, notes=played, baselines=self._baselines)[1]
        if not (faults and self._teachers):
            return faults
        # The teacher's hand may excuse them, which can't be known off the piece.
        if not alignment:
            return []
        passages = [
            replace(passage, take_times=passage.take_times - start)
            for passage in alignment.passages
        ]
        pairings = pair_hands(hands, self._teachers, passages)
        return judge_hand_shape(hands, pairings, notes=played, baselines=self._baselines)[1]
