"""One pass over a file, to a Performance."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ml.hearing.dropouts import Dropouts
from ml.hearing.notes import Listener
from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.decoding import Frame, counted_duration, open_recording
from ml.media.kinds import is_score
from ml.scores.files import read_score
from ml.types import Performance
from ml.weights.runner import network

JUDGING_FPS = 30


def perceive(
    path: Path,
    *,
    fps: float | None = JUDGING_FPS,
    progress: Callable[[float], None] = lambda share: None,
    playable_copy: Path | None = None,
) -> Performance:
    """With `fps` None the picture isn't looked at. `progress` is told the share that is done.

    A recording's `playable_copy` is written from the frames that are looked at.
    """
    if is_score(path):
        return read_score(path)
    listener, tracker, copy, heard = Listener(), None, None, 0.0
    dropouts, begins = Dropouts(), None
    with open_recording(path) as recording, ExitStack() as stack:
        is_known = recording.is_photo or recording.states_its_length()
        duration = recording.declared_duration if is_known else counted_duration(path)
        # These take longer to load than a short take takes to hear.
        if fps and recording.video:
            from ml.seeing.numbering import numbered
            from ml.seeing.tracking import HandTracker

            tracker = HandTracker()
        if playable_copy:
            from ml.media import playable

            assert fps
            copy = stack.enter_context(playable.playable_copy(path, playable_copy))
        for part in recording.read(fps=fps, sample_rate=SAMPLE_RATE):
            if isinstance(part, Frame):
                assert tracker
                tracker.see(part)
                if copy:
                    copy.show(part)
            else:
                listener.listen(part)
                dropouts.listen(part)
                if begins is None and part.any():
                    begins = round(heard + int((part != 0).argmax()) / SAMPLE_RATE, 3)
                heard += len(part) / SAMPLE_RATE
            if duration:
                progress(min(1, recording.duration / duration))
    sound, sight = listener.finish(), tracker.finish() if tracker else None
    if sound:
        notes = tuple(dropouts.doubting(sound.notes))
        sound = replace(sound, notes=notes, begins=begins if sight and begins else 0.0)
    if sight:
        sight = numbered(sight, sound.heard if sound else ())
    used = ["notes"] * bool(sound) + ["detector", "keypoints"] * bool(sight)
    models = {name: network(name).version for name in used}
    return Performance(max(recording.duration, heard), sound, sight, models=models)
