"""Installs the peers on first use, and gives the commands that run them."""

import subprocess
import venv
from pathlib import Path

FOLDER = Path(__file__).parents[2] / ".cache" / "peers"
PYTHON = FOLDER / "bin" / "python"
INSTALLS = (
    "mediapipe==0.10.21 av onnxruntime librosa mir_eval pretty_midi resampy<0.4.3 setuptools<80",
    # Its own requirements would bring TensorFlow, which is slower here than its ONNX model.
    "--no-deps basic-pitch==0.4.0",
)


def peer_command(script: str) -> list[str]:
    """`script` is mediapipe_hands or basic_pitch_notes. Both print what `toccata --json` would."""
    installed = FOLDER / "installed"
    if not installed.exists():
        venv.create(FOLDER, with_pip=True)
        for packages in INSTALLS:
            subprocess.run([PYTHON, "-m", "pip", "install", "-q", *packages.split()], check=True)
        installed.touch()
    return [str(PYTHON), "-I", str(Path(__file__).with_name(f"{script}.py"))]
