"""Prints basic-pitch's notes for each sound file named on the command line."""

import json
import sys
from contextlib import redirect_stdout

from basic_pitch import ICASSP_2022_MODEL_PATH
from basic_pitch.inference import Model, predict


def main() -> None:
    model = Model(ICASSP_2022_MODEL_PATH)
    for file in sys.argv[1:]:
        with redirect_stdout(sys.stderr):
            events = predict(file, model)[2]
        notes = [
            {"onset": float(onset), "offset": float(offset), "pitch": int(pitch)}
            for onset, offset, pitch, *_ in events
        ]
        print(json.dumps({"notes": notes}))


if __name__ == "__main__":
    main()
