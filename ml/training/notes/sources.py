"""What other programs give the pack: sound fonts' keys, simulated rooms, speech and scores."""

import io
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import mido
import music21
import numpy as np
import pyroomacoustics
import soundfile
from numpy.random import Generator
from scipy import signal

from ml.hearing.spectrum import KEYS, SAMPLE_RATE
from ml.scores.files import read_score
from ml.training.folders import DATA
from ml.training.notes.pianos import PITCHES
from ml.types import Float32, Floats, Note, UnusableFileError

SOUND_FONTS = (
    Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"),
    Path("/usr/share/sounds/sf2/TimGM6mb.sf2"),
    Path("/usr/share/sounds/sf3/MuseScore_General.sf3"),
)
SPOKEN = (
    "ready one two three four again from the top oh no sorry wait is it recording well done slowly"
    " now mind your left hand mum dinner hello I am playing my piece yeah um okay la la"
)
CORPUS = Path(music21.__file__).with_name("corpus")
COMPOSERS = ("bach", "cpebach", "joplin", "mozart", "schubert", "schumann_clara", "schumann_robert")
FILES_EACH, LARGEST_BYTES = 6, 45_000


def sound_font_keys(font: Path) -> dict[int, list[Float32]]:
    """Has FluidSynth play each key softly and loudly, one every five seconds."""
    velocities, slot = (50, 100), 5 * SAMPLE_RATE
    track = mido.MidiTrack()
    for pitch in PITCHES:
        for velocity in velocities:
            track.append(mido.Message("note_on", note=pitch, velocity=velocity))
            track.append(mido.Message("note_off", note=pitch, time=8 * 480))
            track.append(mido.Message("control_change", control=120, time=2 * 480))
    with tempfile.TemporaryDirectory() as folder:
        keys, wave = f"{folder}/keys.mid", f"{folder}/keys.wav"
        mido.MidiFile(tracks=[track]).save(keys)
        options = ["-niq", "-R0", "-C0", "-r48000", "-Ofloat", "-F", wave]
        subprocess.run(["fluidsynth", *options, font, keys], check=True)
        sound = signal.resample_poly(soundfile.read(wave, dtype="float32")[0][:, 0], 1, 3)
    slots = sound[: KEYS * len(velocities) * slot].reshape(KEYS, len(velocities), slot)
    return {pitch: list(slots[index, :, : 4 * SAMPLE_RATE]) for index, pitch in enumerate(PITCHES)}


def small_room(rng: Generator) -> Floats:
    size = rng.uniform([3, 3, 2.3], [9, 7, 3.6])
    walls = pyroomacoustics.Material(rng.uniform(0.1, 0.45))
    room = pyroomacoustics.ShoeBox(size, fs=SAMPLE_RATE, materials=walls, max_order=28)
    room.add_source(size * rng.uniform(0.1, 0.9, 3))
    room.add_microphone(size * rng.uniform(0.1, 0.9, 3))
    room.compute_rir()
    return np.asarray(room.rir[0][0])


def speech(rng: Generator) -> Floats:
    voice = (
        f"{rng.choice(['en', 'de', 'fr', 'es'])}+{rng.choice(['m1', 'm3', 'f1', 'f2', 'f4', 'f5'])}"
    )
    manner = ["-v", voice, "-p", str(rng.integers(20, 99)), "-s", str(rng.integers(90, 190))]
    words = " ".join(rng.choice(SPOKEN.split(), size=rng.integers(4, 20)))
    wave = subprocess.run(
        ["espeak-ng", "--stdout", *manner, words], capture_output=True, check=True
    )
    sound, rate = soundfile.read(io.BytesIO(wave.stdout))
    return signal.resample_poly(
        sound / sound.std(), SAMPLE_RATE, 100 * round(rate * rng.uniform(0.9, 1.3) / 100)
    )


def load_pieces() -> list[tuple[Note, ...]]:
    files = sorted((DATA / "scores").glob("*.mxl"))
    for composer in COMPOSERS:
        small = (
            file
            for file in (CORPUS / composer).rglob("*.mxl")
            if file.stat().st_size < LARGEST_BYTES
        )
        files += sorted(small)[:FILES_EACH]
    pieces = []
    for file in files:
        with suppress(UnusableFileError):
            if sound := read_score(file).sound:
                pieces.append(sound.notes)
    return pieces
