"""Prints MediaPipe's hands for each photo or video named on the command line."""

import json
import sys
from typing import Any

import av
import cv2
from mediapipe.python.solutions.hands import Hands


def describe(model: Hands, picture: Any) -> list[dict[str, Any]]:
    height, width = picture.shape[:2]
    found = model.process(picture)
    hands = []
    for marks, sides in zip(
        found.multi_hand_landmarks or [], found.multi_handedness or [], strict=True
    ):
        side = sides.classification[0]
        hands.append(
            {
                # MediaPipe expects a mirrored picture.
                "side": "right" if side.label == "Left" else "left",
                "confidence": side.score,
                "points": [[mark.x * width, mark.y * height] for mark in marks.landmark],
                "depths": [mark.z * width for mark in marks.landmark],
            }
        )
    return hands


def main() -> None:
    for_photos = Hands(static_image_mode=True, max_num_hands=4)
    for file in sys.argv[1:]:
        if cv2.haveImageReader(file):
            frames = [describe(for_photos, cv2.imread(file, cv2.IMREAD_COLOR_RGB))]
        else:
            with av.open(file) as video, Hands() as model:
                pictures = (frame.to_ndarray(format="rgb24") for frame in video.decode(video=0))
                frames = [describe(model, picture) for picture in pictures]
        print(json.dumps({"frames": [{"hands": hands} for hands in frames]}))


if __name__ == "__main__":
    main()
