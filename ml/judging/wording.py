"""Findings in words that a child understands, and the few most worth practising."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ml.text import gettext
from ml.types import Finding

NOTE_NAMES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
HANDS = {"left": gettext("left"), "right": gettext("right")}
MOST_TO_PRACTISE = 3
NOTICEABLE_CENTS = 20


@dataclass(frozen=True)
class Kind:
    group: str
    # How much one of these is worth practising.
    weight: float
    what: str
    advice: str = ""
    # For a fault, its name in a list.
    title: str = ""


KINDS = {
    "wrong_note": Kind(
        "notes",
        3,
        gettext("You played {pitch} instead of {expected}."),
        gettext("Play that spot slowly, three times right."),
        gettext("Wrong notes"),
    ),
    "semitone_slip": Kind(
        "notes",
        3,
        gettext("You played {pitch}, the key next to {expected}."),
        gettext("Check the sharps and flats, then play it slowly."),
        gettext("Sharps and flats"),
    ),
    "missed_note": Kind(
        "notes",
        2,
        gettext("We didn't hear the {expected}."),
        gettext("Play that spot slowly, and listen for every note."),
        gettext("Missed notes"),
    ),
    "extra_note": Kind(
        "notes",
        1,
        gettext("An extra {pitch} crept in."),
        gettext("Aim for the middle of each key."),
        gettext("Extra notes"),
    ),
    "wrong_rhythm": Kind(
        "rhythm",
        2.5,
        gettext("The rhythm was different here."),
        gettext("Listen to it, clap it, then play it."),
        gettext("Wrong rhythms"),
    ),
    "hesitation": Kind(
        "rhythm",
        2,
        gettext("You paused here."),
        gettext("Practise going across that spot without stopping."),
        gettext("Pauses"),
    ),
    "rushing": Kind(
        "rhythm",
        2.5,
        gettext("You sped up here."),
        gettext("Count aloud to keep the beat steady."),
        gettext("Rushing"),
    ),
    "dragging": Kind(
        "rhythm",
        2,
        gettext("You slowed down here."),
        gettext("Try the whole piece at the speed you can play this part."),
        gettext("Dragging"),
    ),
    "slow_tempo": Kind(
        "practice", 0, gettext("You took it slower than it goes. That is good practice.")
    ),
    "fast_tempo": Kind("practice", 0, gettext("You took it faster than it goes.")),
    "hands_apart": Kind(
        "rhythm",
        2,
        gettext("Your hands didn't land together."),
        gettext("Go slowly, and drop both hands at once."),
        gettext("Hands not together"),
    ),
    "too_loud": Kind(
        "dynamics",
        1.5,
        gettext("This part should be softer."),
        gettext("Use less weight here."),
        gettext("Too loud"),
    ),
    "too_soft": Kind(
        "dynamics",
        1.5,
        gettext("This part should be louder."),
        gettext("Let your arm's weight into the keys."),
        gettext("Too soft"),
    ),
    "too_detached": Kind(
        "dynamics",
        1.5,
        gettext("These notes should be joined up."),
        gettext("Hold each key until the next goes down."),
        gettext("Notes not joined"),
    ),
    "too_joined": Kind(
        "dynamics",
        1.5,
        gettext("These notes should be short."),
        gettext("Let each key bounce back up."),
        gettext("Notes not short"),
    ),
    "flat_fingers": Kind(
        "hand_shape",
        3.5,
        gettext("Your {hand} hand's fingers were flat."),
        gettext("Curve them, as if you were holding a ball."),
        gettext("Flat fingers"),
    ),
    "curled_fingers": Kind(
        "hand_shape",
        3.5,
        gettext("Your {hand} hand's fingers were curled tight."),
        gettext("Open them a little, and play on the pads."),
        gettext("Curled fingers"),
    ),
    "collapsed_knuckles": Kind(
        "hand_shape",
        3.5,
        gettext("Your {hand} hand's big knuckles caved in."),
        gettext("Keep them the highest part of your hand, like a bridge."),
        gettext("Collapsed knuckles"),
    ),
    "collapsed_palm": Kind(
        "hand_shape",
        3.5,
        gettext("Your {hand} palm sank towards the keys."),
        gettext("Leave room for a mouse under your hand."),
        gettext("Collapsed palm"),
    ),
    "dropped_wrist": Kind(
        "hand_shape",
        3.5,
        gettext("Your {hand} wrist dropped."),
        gettext("Float it level with your knuckles. Is your seat high enough?"),
        gettext("Dropped wrist"),
    ),
    "raised_wrist": Kind(
        "hand_shape",
        3.5,
        gettext("Your {hand} wrist was high."),
        gettext("Let it sink level with your knuckles, and drop your shoulders."),
        gettext("Raised wrist"),
    ),
    "unstable_hand": Kind(
        "hand_shape",
        3,
        gettext("Your {hand} wrist bobbed up and down."),
        gettext("Let the fingers do the work, as if a coin lay on your hand."),
        gettext("Unstable hand"),
    ),
    "wrong_hand_shape": Kind(
        "hand_shape",
        2,
        gettext("Your {hand} hand lost its round shape."),
        gettext("Rest it on your knee, and bring that shape to the keys."),
        gettext("Wrong hand shape"),
    ),
    "wrong_fingering": Kind(
        "fingering",
        1,
        gettext("You played {pitch} with {hand} finger {finger} instead of {expected_finger}."),
        gettext("Say the finger numbers aloud as you play it slowly."),
        gettext("Fingering"),
    ),
    "sideways_stroke": Kind(
        "fingering",
        2.5,
        gettext("Your {hand} hand's fingers swept sideways across the keys."),
        gettext("Put each finger over its key first, then press straight down."),
        gettext("Sideways strokes"),
    ),
    "third_hand": Kind(
        "practice", 0, gettext("Somebody else's hand was at the keys. We didn't judge it.")
    ),
    "went_back": Kind(
        "practice",
        1.5,
        gettext("You went back to {place}."),
        gettext("Practise from there until it runs on."),
    ),
    "started_again": Kind("practice", 0, gettext("You started again.")),
    "started_late": Kind(
        "practice",
        1,
        gettext("You started at {place}."),
        gettext("Next time, try it from the beginning."),
    ),
    "stopped_early": Kind(
        "practice",
        5,
        gettext("You stopped before {place}."),
        gettext("Practise from there to the end."),
    ),
    "skipped": Kind(
        "practice",
        5,
        gettext("You jumped over the part from {place}."),
        gettext("Practise that part on its own."),
    ),
    "skipped_repeat": Kind("practice", 0, gettext("You left out the repeat from {place}.")),
    "one_hand": Kind(
        "practice",
        1,
        gettext("You played with your {hand} hand alone."),
        gettext("When it feels easy, add the other hand."),
    ),
    "octave_too_high": Kind(
        "practice",
        6,
        gettext("You played too high up the keyboard."),
        gettext("Find middle C, then your first note."),
    ),
    "octave_too_low": Kind(
        "practice",
        6,
        gettext("You played too low down the keyboard."),
        gettext("Find middle C, then your first note."),
    ),
}
POSTURE_KINDS = [name for name, kind in KINDS.items() if kind.group == "hand_shape"]


def note_name(pitch: int) -> str:
    return f"{NOTE_NAMES[pitch % 12]}{pitch // 12 - 1}"


def worded(finding: Finding) -> Finding:
    pitch, expected = (note_name(key or 0) for key in (finding.pitch, finding.expected))
    message = KINDS[finding.kind].what.format_map(
        vars(finding)
        | {"pitch": pitch, "expected": expected, "hand": HANDS.get(finding.hand or "")}
    )
    return replace(finding, message=message, advice=KINDS[finding.kind].advice)


def worth_practising(findings: list[Finding]) -> list[Finding]:
    """A mistake that keeps coming back is one thing to practise, and the more worth it."""
    habits = defaultdict(list)
    for finding in findings:
        if KINDS[finding.kind].weight:
            habits[finding.kind, finding.expected, finding.hand].append(finding)
    worth = {habit: KINDS[habit[0]].weight * len(cases) ** 0.5 for habit, cases in habits.items()}
    chosen: list[Finding] = []
    while worth and len(chosen) < MOST_TO_PRACTISE:
        best = max(worth, key=worth.__getitem__)
        first, times = habits[best][0], len(habits[best])
        again = gettext(" That happened {} times.").format(times) if times > 1 else ""
        chosen.append(replace(first, message=f"{first.message}{again} {KINDS[first.kind].advice}"))
        # Another kind of fault is better news than more of the same.
        worth = {
            habit: value / (1 + (habit[0] == best[0]))
            for habit, value in worth.items()
            if habit != best
        }
    return chosen


def tuning_remark(cents: float | None) -> str | None:
    if cents is None or abs(cents) < NOTICEABLE_CENTS:
        return None
    amount = (
        gettext("about a semitone")
        if abs(cents) > 80
        else gettext("{:.0f} cents").format(abs(cents))
    )
    way = gettext("flat") if cents < 0 else gettext("sharp")
    return gettext("This piano is {} {}. That doesn't count against you.").format(amount, way)
