"""Names the view, and says how to move the phone when the filming is the trouble."""

import numpy as np

from ml.judging.hand_shape import LEAST_TURN
from ml.judging.hands import SMALLEST_PIXELS, hand_sizes, is_players
from ml.seeing.geometry import side_on
from ml.text import gettext
from ml.types import Filming, Sight

# Radians from straight above the hands.
ABOVE, SIDE = LEAST_TURN - 0.15, LEAST_TURN + 0.3
DARK = 0.35
# A trouble is worth a word when it spoils this share of the hands seen.
OFTEN = 0.3
# Towards each edge of the picture: left, top, right, bottom.
TOWARDS = (
    gettext("Point the phone a little to the left."),
    gettext("Point the phone a little up."),
    gettext("Point the phone a little to the right."),
    gettext("Point the phone a little down."),
)
# Picture diagonals between one look at the keys and the next.
SHAKY = 0.01


def judge_filming(sight: Sight) -> Filming:
    is_mirrored = bool(sight.keyboard and sight.keyboard.is_mirrored)
    advice = []
    if sight.brightness is not None and sight.brightness < DARK:
        advice.append(gettext("The picture is dark. Turn on a lamp that shines on the keys."))
    rows = is_players(sight)
    if len(np.unique(sight.frame[rows])) < OFTEN * len(sight.times):
        advice.append(
            gettext(
                "The hands were mostly out of sight. Point the phone at the middle of the keys."
            )
        )
    if not rows.any():
        return Filming(None, is_mirrored, advice)
    points = sight.points[rows, :, :2]
    beyond = np.hstack([points.min(axis=1) < 0, points.max(axis=1) > [sight.width, sight.height]])
    if (edges := np.flatnonzero(beyond.mean(axis=0) > OFTEN)).size:
        way = (
            TOWARDS[edges[0]]
            if len(edges) == 1 and not is_mirrored
            else gettext("Move the phone further away.")
        )
        advice += [gettext("The edge of the picture cuts the hands off."), way]
    elif np.median(hand_sizes(sight)[rows]) < 1.5 * SMALLEST_PIXELS:
        advice.append(gettext("The hands are small in the picture. Move the phone nearer."))
    if sight.keyboard and len(sight.keyboard.times) > 4:
        moves = np.linalg.norm(np.diff(sight.keyboard.corners.mean(axis=1), axis=0), axis=1)
        if np.mean(moves > SHAKY * np.hypot(sight.width, sight.height)) > OFTEN:
            advice.append(gettext("The picture moves about. Stand the phone on something."))
    turn = np.median(np.arcsin(side_on(sight.points[rows])))
    return Filming(
        "above" if turn < ABOVE else "side" if turn > SIDE else "oblique", is_mirrored, advice
    )
