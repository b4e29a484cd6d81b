"""The `toccata` command. Each subcommand loads only what it needs."""

import argparse
import importlib
import os
from pathlib import Path


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    # Our arrays are small: threads that wait for work cost more than they give.
    for library in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(library, "1")
    return getattr(importlib.import_module(f"toccata.{options.module}"), options.command)(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="toccata", description="Sees and hears piano playing.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(module=module)
        return command

    notes = add("notes", "file_commands", "list the notes in recordings")
    hands = add("hands", "file_commands", "find the hands in videos or photos")
    assess = add("assess", "file_commands", "judge takes against a reference")
    dexterity = add("dexterity", "file_commands", "time ten quick strokes of one key")
    dexterity.add_argument(
        "--finger",
        choices=[hand + finger for hand in "LR" for finger in "12345"],
        help="check it on video",
    )
    for command in (notes, hands, assess, dexterity):
        command.add_argument("files", nargs="+", type=Path, metavar="FILE")
        command.add_argument("--json", action="store_true", help="print one JSON object a line")
    hands.add_argument(
        "--fps",
        type=_positive,
        default=float("inf"),
        help="look at no more frames a second than this",
    )
    assess.add_argument(
        "--reference",
        required=True,
        action="append",
        type=Path,
        metavar="REF",
        help="video, audio, MIDI or MusicXML; give it twice for a recording with its score",
    )
    assess.add_argument(
        "--overlay",
        type=Path,
        metavar="OUT.mp4",
        help="write the take with its hands and findings drawn",
    )
    assess.add_argument(
        "--baseline",
        type=Path,
        metavar="VIDEO",
        help="the same pupil from the side, in good posture",
    )
    assess.add_argument(
        "--count-fingering", action="store_true", help="count fingering in the overall score"
    )

    demo = add("demo", "server_commands", "serve a sample school, from a folder of its own")
    serve = add("serve", "server_commands", "serve your school, with its data in TOCCATA_HOME")
    for command in (demo, serve):
        command.add_argument("--port", type=int, default=8000)
        command.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    worker = add("worker", "server_commands", "analyse uploads")
    worker.add_argument("--concurrency", type=int, help="analyses at once (default: one a core)")
    worker.add_argument("--without-scheduler", action="store_true", help="if one runs elsewhere")
    add("scheduler", "server_commands", "wake the workers for mail, expiry and lost jobs")
    backup = add("backup", "server_commands", "write the database and media to one file")
    restore = add("restore", "server_commands", "fill an empty installation from a backup")
    for command in (backup, restore):
        command.add_argument("file", type=Path, metavar="FILE.zip")
    manage = add("manage", "server_commands", "run a management command, such as enrol")
    manage.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser


def _positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(text)
