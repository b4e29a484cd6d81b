"""python -m ml.training.packing: makes what the pack lacks, from the training data."""

from collections.abc import Callable

import cv2
import numpy as np
import soundfile
from numpy.random import Generator

from ml.hearing.spectrum import SAMPLE_RATE
from ml.training import pack
from ml.training.folders import PACK, TRAINING_DATA
from ml.training.notes import pianos, rooms, sources
from ml.training.photos import QUALITY, labelled_photos
from ml.training.pictures import Photo
from ml.training.rendering.people import make_arms
from ml.types import Float32

PEOPLE, SIMULATED_ROOMS, VOICES = 160, 120, 60
# A sound font's other keys are made from the same samples as these.
FONT_KEY_STEP = 3


def _arms(rng: Generator) -> object:
    arms = make_arms(rng, count=PEOPLE)
    faces, weights = arms[0].faces, arms[0].weights
    return [(arm.vertices.astype(np.float16), faces, weights, arm.joints, arm.limb) for arm in arms]


def _backgrounds(rng: Generator) -> object:
    files = sorted((TRAINING_DATA / "backgrounds").glob("*.jpg"))
    pictures = (np.asarray(cv2.imread(str(file), cv2.IMREAD_COLOR_RGB)) for file in files)
    return [Photo.of(picture, [], quality=QUALITY, kind=".webp") for picture in pictures]


def _pianos(rng: Generator) -> object:
    def packed(keys: dict[int, list[Float32]], step: int = 1) -> dict[int, list[bytes]]:
        return {
            pitch: [pack.as_ogg(sound, compression=0.8) for sound in keys[pitch]]
            for pitch in sorted(keys)[::step]
        }

    folders = sorted((TRAINING_DATA / "piano-samples").iterdir())
    return (
        [packed(pianos.sampled_keys(each)) for each in folders if each.name != pianos.HELD_OUT],
        [packed(sources.sound_font_keys(font), FONT_KEY_STEP) for font in sources.SOUND_FONTS],
    )


def _rooms(rng: Generator) -> object:
    files = sorted((TRAINING_DATA / "room-responses").glob("*.flac"))
    measured = [soundfile.read(file)[0] for file in files if file.stem != rooms.HELD_OUT]
    simulated = [sources.small_room(rng) for _ in range(SIMULATED_ROOMS)]
    return [[pack.as_ogg(room, compression=0.2) for room in kind] for kind in (measured, simulated)]


def _voices(rng: Generator) -> object:
    return [
        pack.as_ogg(sources.speech(rng)[: 4 * SAMPLE_RATE], compression=1) for _ in range(VOICES)
    ]


def _pieces(rng: Generator) -> object:
    return [
        np.array([(note.onset, note.offset, note.pitch) for note in piece], np.float32)
        for piece in sources.load_pieces()
    ]


MAKERS: dict[str, Callable[[Generator], object]] = {
    "arms": _arms,
    "backgrounds": _backgrounds,
    "photos": lambda rng: list(labelled_photos()),
    "pianos": _pianos,
    "rooms": _rooms,
    "voices": _voices,
    "pieces": _pieces,
}


def main() -> None:
    for seed, part in enumerate(pack.PARTS):
        if not pack.has(part):
            pack.write(part, MAKERS[part](np.random.default_rng(seed)))
    print(f"{PACK}: {sum(file.stat().st_size for file in PACK.iterdir()) / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
