"""python -m ml.benchmarks [PART...]: prints Toccata's figures beside its peers'."""

import argparse
import importlib

from ml.benchmarks.running import EVAL

PARTS = (
    "hearing",
    "seeing",
    "tracking",
    "posture",
    "fingers",
    "ghost",
    "assessing",
    "mistakes",
    "pitch",
    "strokes",
    "speed",
    "scaling",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ml.benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if not EVAL.is_dir():
        parser.error(f"there is no {EVAL}; set TOCCATA_DATA to the folder that holds eval/")
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{'':62}{'Toccata':>10}{'Peer':>10}  Target")
    for part in parts:
        for row in importlib.import_module(f"ml.benchmarks.{part}").measure():
            ours, peer = (
                f"{cell:.3f}" if isinstance(cell, float) else cell for cell in (row.ours, row.peer)
            )
            print(f"{row.work:62}{ours:>10}{peer:>10}  {row.target}", flush=True)


if __name__ == "__main__":
    main()
