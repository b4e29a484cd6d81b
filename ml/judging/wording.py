"""Findings in words that a child understands, and the few most worth practising."""

from collections import defaultdict
from dataclasses import dataclass, replace

from ml.types import Finding

NOTE_NAMES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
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
        "You played {pitch} instead of {expected}.",
        "Play that spot slowly, three times right.",
        "Wrong notes",
    ),
    "semitone_slip": Kind(
        "notes",
        3,
        "You played {pitch}, the key next to {expected}.",
        "Check the sharps and flats, then play it slowly.",
        "Sharps and flats",
    ),
    "missed_note": Kind(
        "notes",
        2,
        "We didn't hear the {expected}.",
        "Play that spot slowly, and listen for every note.",
        "Missed notes",
    ),
    "extra_note": Kind(
        "notes", 1, "An extra {pitch} crept in.", "Aim for the middle of each key.", "Extra notes"
    ),
    "wrong_rhythm": Kind(
        "rhythm",
        2.5,
        "The rhythm was different here.",
        "Listen to it, clap it, then play it.",
        "Wrong rhythms",
    ),
    "hesitation": Kind(
        "rhythm",
        2,
        "You paused here.",
        "Practise going across that spot without stopping.",
        "Pauses",
    ),
    "rushing": Kind(
        "rhythm", 2.5, "You sped up here.", "Count aloud to keep the beat steady.", "Rushing"
    ),
    "dragging": Kind(
        "rhythm",
        2,
        "You slowed down here.",
        "Try the whole piece at the speed you can play this part.",
        "Dragging",
    ),
    "slow_tempo": Kind("practice", 0, "You took it slower than it goes. That is good practice."),
    "fast_tempo": Kind("practice", 0, "You took it faster than it goes."),
    "hands_apart": Kind(
        "rhythm",
        2,
        "Your hands didn't land together.",
        "Go slowly, and drop both hands at once.",
        "Hands not together",
    ),
    "too_loud": Kind(
        "dynamics", 1.5, "This part should be softer.", "Use less weight here.", "Too loud"
    ),
    "too_soft": Kind(
        "dynamics",
        1.5,
        "This part should be louder.",
        "Let your arm's weight into the keys.",
        "Too soft",
    ),
    "too_detached": Kind(
        "dynamics",
        1.5,
        "These notes should be joined up.",
        "Hold each key until the next goes down.",
        "Notes not joined",
    ),
    "too_joined": Kind(
        "dynamics",
        1.5,
        "These notes should be short.",
        "Let each key bounce back up.",
        "Notes not short",
    ),
    "flat_fingers": Kind(
        "hand_shape",
        3.5,
        "Your {hand} hand's fingers were flat.",
        "Curve them, as if you were holding a ball.",
        "Flat fingers",
    ),
    "curled_fingers": Kind(
        "hand_shape",
        3.5,
        "Your {hand} hand's fingers were curled tight.",
        "Open them a little, and play on the pads.",
        "Curled fingers",
    ),
    "collapsed_knuckles": Kind(
        "hand_shape",
        3.5,
        "Your {hand} hand's big knuckles caved in.",
        "Keep them the highest part of your hand, like a bridge.",
        "Collapsed knuckles",
    ),
    "collapsed_palm": Kind(
        "hand_shape",
        3.5,
        "Your {hand} palm sank towards the keys.",
        "Leave room for a mouse under your hand.",
        "Collapsed palm",
    ),
    "dropped_wrist": Kind(
        "hand_shape",
        3.5,
        "Your {hand} wrist dropped.",
        "Float it level with your knuckles. Is your seat high enough?",
        "Dropped wrist",
    ),
    "raised_wrist": Kind(
        "hand_shape",
        3.5,
        "Your {hand} wrist was high.",
        "Let it sink level with your knuckles, and drop your shoulders.",
        "Raised wrist",
    ),
    "unstable_hand": Kind(
        "hand_shape",
        3,
        "Your {hand} wrist bobbed up and down.",
        "Let the fingers do the work, as if a coin lay on your hand.",
        "Unstable hand",
    ),
    "wrong_hand_shape": Kind(
        "hand_shape",
        2,
        "Your {hand} hand lost its round shape.",
        "Rest it on your knee, and bring that shape to the keys.",
        "Wrong hand shape",
    ),
    "wrong_fingering": Kind(
        "fingering",
        1,
        "You played {pitch} with {hand} finger {finger} instead of {expected_finger}.",
        "Say the finger numbers aloud as you play it slowly.",
        "Fingering",
    ),
    "sideways_stroke": Kind(
        "fingering",
        2.5,
        "Your {hand} hand's fingers swept sideways across the keys.",
        "Put each finger over its key first, then press straight down.",
        "Sideways strokes",
    ),
    "third_hand": Kind("practice", 0, "Somebody else's hand was at the keys. We didn't judge it."),
    "went_back": Kind(
        "practice", 1.5, "You went back to {place}.", "Practise from there until it runs on."
    ),
    "started_again": Kind("practice", 0, "You started again."),
    "started_late": Kind(
        "practice", 1, "You started at {place}.", "Next time, try it from the beginning."
    ),
    "stopped_early": Kind(
        "practice", 5, "You stopped before {place}.", "Practise from there to the end."
    ),
    "skipped": Kind(
        "practice", 5, "You jumped over the part from {place}.", "Practise that part on its own."
    ),
    "skipped_repeat": Kind("practice", 0, "You left out the repeat from {place}."),
    "one_hand": Kind(
        "practice",
        1,
        "You played with your {hand} hand alone.",
        "When it feels easy, add the other hand.",
    ),
    "octave_too_high": Kind(
        "practice",
        6,
        "You played too high up the keyboard.",
        "Find middle C, then your first note.",
    ),
    "octave_too_low": Kind(
        "practice",
        6,
        "You played too low down the keyboard.",
        "Find middle C, then your first note.",
    ),
}
POSTURE_KINDS = [name for name, kind in KINDS.items() if kind.group == "hand_shape"]


def note_name(pitch: int) -> str:
    return f"{NOTE_NAMES[pitch % 12]}{pitch // 12 - 1}"


def worded(finding: Finding) -> Finding:
    pitch, expected = (note_name(key or 0) for key in (finding.pitch, finding.expected))
    message = KINDS[finding.kind].what.format_map(
        vars(finding) | {"pitch": pitch, "expected": expected}
    )
    return replace(finding, message=message)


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
        again = f" That happened {times} times." if times > 1 else ""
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
    amount = "about a semitone" if abs(cents) > 80 else f"{abs(cents):.0f} cents"
    way = "flat" if cents < 0 else "sharp"
    return f"This piano is {amount} {way}. That doesn't count against you."
