"""`toccata notes`, `hands`, `assess` and `dexterity`. They need no database and no server.

Each loads only what it needs: seeing and judging take longer to load than a short take to hear.
"""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ml.pipeline.perceiving import JUDGING_FPS, perceive
from ml.types import Performance, UnusableFileError
from toccata import plain_reports

if TYPE_CHECKING:
    from ml.pipeline.briefs import Brief

Report = dict[str, Any]
NOTE_FIELDS = ("onset", "offset", "pitch", "velocity", "confidence")


def notes(options: Namespace) -> int:
    def report(file: Path) -> Report:
        if not (sound := _perceive(file, fps=None).sound):
            raise UnusableFileError("This file has no sound track.")
        heard = [{name: getattr(note, name) for name in NOTE_FIELDS} for note in sound.heard]
        return {"tuning_cents": sound.tuning_cents, "notes": heard}

    return _for_each_file(options, report, plain_reports.notes)


def hands(options: Namespace) -> int:
    from ml.pipeline import reports

    def report(file: Path) -> Report:
        if not (sight := _perceive(file, fps=options.fps).sight):
            raise UnusableFileError("This file has no picture.")
        return reports.hands_report(sight)

    return _for_each_file(options, report, plain_reports.hands)


def assess(options: Namespace) -> int:
    from ml.pipeline import assessing, overlay, references, reports

    reference = brief = None
    if not (refusal := _overlay_trouble(options)):
        try:
            what = "reference"
            reference = references.combined([_perceive(file) for file in options.reference])
            what = "baseline"
            brief = _brief(options)
        except UnusableFileError as error:
            refusal = f"The {what} can't be used: {str(error)[0].lower()}{str(error)[1:]}"

    def report(file: Path) -> Report:
        if not (reference and brief):
            raise UnusableFileError(refusal)
        take = _perceive(file)
        assessment = assessing.assess(take, reference, brief)
        if options.overlay:
            if not take.sight:
                raise UnusableFileError("This take has no picture to draw an overlay on.")
            try:
                overlay.write_overlay(
                    file, options.overlay, sight=take.sight, findings=assessment.findings
                )
            except OSError as error:
                raise UnusableFileError(
                    f"The overlay can't be written: {str(error.strerror).lower()}."
                ) from error
        return reports.assessment_report(assessment)

    return _for_each_file(options, report, plain_reports.assessment)


def dexterity(options: Namespace) -> int:
    from ml.pipeline.finger_tests import measure

    def report(file: Path) -> Report:
        return measure(file, _perceive(file, fps=options.finger and JUDGING_FPS), options.finger)

    return _for_each_file(options, report, plain_reports.dexterity)


def _brief(options: Namespace) -> "Brief":
    from ml.pipeline.briefs import FINGERING_WEIGHT, WEIGHTS, Brief
    from ml.pipeline.watching import baselines_in

    weights = WEIGHTS | {"fingering": FINGERING_WEIGHT * options.count_fingering}
    return Brief(weights, baselines_in(_perceive(options.baseline)) if options.baseline else {})


def _overlay_trouble(options: Namespace) -> str | None:
    if not (target := options.overlay):
        return None
    if len(options.files) > 1:
        return "--overlay names one file, so give it one take at a time."
    if target.exists() and any(
        file.exists() and target.samefile(file)
        for file in [*options.files, *options.reference, *filter(None, [options.baseline])]
    ):
        return "The overlay would overwrite the take or the reference, so give it another name."
    return (
        None
        if target.parent.is_dir() and not target.is_dir()
        else f"The overlay can't be written to {target}."
    )


def _perceive(file: Path, *, fps: float | None = JUDGING_FPS) -> Performance:
    if not sys.stderr.isatty():
        return perceive(file, fps=fps)
    try:
        return perceive(
            file,
            fps=fps,
            progress=lambda share: print(f"\r{share:4.0%}", end="", file=sys.stderr),
        )
    finally:
        print("\r    \r", end="", file=sys.stderr)


def _for_each_file(
    options: Namespace, report: Callable[[Path], Report], in_words: Callable[[Report], list[str]]
) -> int:
    status = 0
    for file in options.files:
        try:
            result = report(file)
        except UnusableFileError as error:
            result, status = {"error": str(error)}, 1
        try:
            if options.json:
                print(json.dumps(result), flush=True)
            elif "error" in result:
                print(f"{file}: {result['error']}", file=sys.stderr)
            else:
                print(file, *in_words(result), sep="\n  ", flush=True)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would flush once more on leaving.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
    return status
